"""The finished solves that do not hold for today's study, and what the user is told of them."""

from dataclasses import dataclass

from coolfront.study.store import Solve
from coolfront.study.wording import counted


@dataclass(frozen=True)
class SetAside:
    by_reason: dict[str, list[Solve]]

    @property
    def solves(self) -> list[Solve]:
        return [solve for group in self.by_reason.values() for solve in group]

    @property
    def notes(self) -> list[str]:
        return [
            f"{counted(len({s.design_id for s in group}), 'earlier run')} set aside, not deleted: "
            f"{reason}. If that does not change the results, run once with --keep-runs."
            for reason, group in self.by_reason.items()
        ]
