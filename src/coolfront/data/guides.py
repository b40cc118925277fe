"""What a guide has found: its runs, and the rows that they give the surrogates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from coolfront.data.observation import Status
from coolfront.data.run import Run
from coolfront.surrogates.base import Guide

# An exact fit of more rows would slow every suggestion, and a guide is only roughly right anyway.
MOST_GUIDE_ROWS = 500


@dataclass(frozen=True)
class GuideData:
    """`rows` are by the key of each response that it covers. `finished` counts its whole runs.

    A guide that coolfront runs has a `budget` and `runs`. A run's role is `initial` if it spreads
    the guide over the space, `refine` near the guide's front, and `verify` at a reference's design.
    """

    name: str
    rows: Mapping[str, Guide]
    finished: int
    budget: int = 0
    runs: Sequence[Run] = ()
    notes: Sequence[str] = ()
    # For a name of the study that it lacks, an unused one of its own that looks like it.
    look_alikes: Mapping[str, str] = field(default_factory=dict)

    def having(self, status: Status) -> list[Run]:
        return [run for run in self.runs if run.status == status]
