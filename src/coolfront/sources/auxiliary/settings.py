"""The [guides.NAME] sections of a study."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from coolfront.data.guides import MOST_GUIDE_ROWS
from coolfront.errors import EntryError, InputError, nearest_hint
from coolfront.problem.constant import Constant
from coolfront.problem.entry import Entry, UnitText
from coolfront.sources.kinds import KINDS, settings_of
from coolfront.sources.simulator import SimulatorSettings
from coolfront.sources.table.settings import TableSettings

_SOLVER_KEYS = {key for kind in KINDS.values() for key in kind.Settings.model_fields} - {"finer"}
_ONLY_FOR_SOLVERS = ("constants", "budget", "cluster")


class GuideSettings(Entry):
    """`solver` gathers the keys that [simulator] has too. With no source, it is the study's own."""

    solver: SimulatorSettings | None = None
    table: TableSettings | None = None
    study: str | None = None
    inputs: dict[str, str] = {}
    outputs: dict[str, str] = {}
    constants: dict[str, Constant] = {}
    units: dict[str, UnitText] = {}
    budget: Annotated[int, Field(ge=0, le=MOST_GUIDE_ROWS)] | None = None
    cluster: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _gather_the_solver(cls, written: Any) -> Any:
        written = {"python": written} if callable(written) else written
        if not isinstance(written, dict):
            return written
        own = cls.model_fields.keys() - {"solver"}
        if unknown := [key for key in written if key not in own | _SOLVER_KEYS]:
            hint = nearest_hint(unknown[0], sorted(own | _SOLVER_KEYS))
            raise EntryError((unknown[0],), f"'{unknown[0]}' is not a known key. {hint}")
        sources = [key for key in (*KINDS, "table", "study") if key in written]
        if len(sources) > 1:
            raise InputError(f"it has both `{sources[0]}` and `{sources[1]}`. Make it two guides.")
        solver = {key: value for key, value in written.items() if key in _SOLVER_KEYS}
        if solver and KINDS.keys().isdisjoint(solver):
            reason = f"it goes with one of {', '.join(f'`{k}`' for k in KINDS)}. Remove it."
            raise EntryError((next(iter(solver)),), reason)
        rest = {key: value for key, value in written.items() if key not in solver}
        return rest | ({"solver": settings_of(solver)} if solver else {})

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if self.is_solved and self.solver is None and not self.constants:
            raise InputError(
                "name its source with `model`, `python`, `command`, `table` or `study`, or give "
                "other `constants` for the study's own solver."
            )
        for key in () if self.is_solved else self.model_fields_set & {*_ONLY_FOR_SOLVERS}:
            raise EntryError((key,), "it is for a guide that coolfront runs. Remove it.")
        return self

    @property
    def is_solved(self) -> bool:
        """Whether coolfront runs it, or else only reads its runs."""
        return self.table is None and self.study is None


def _well_named(guides: dict[str, GuideSettings]) -> dict[str, GuideSettings]:
    """Each name is also that of a folder."""
    for name in guides:
        if not re.fullmatch(r"\w[\w -]{0,39}(?<! )", name):
            reason = "a name has up to 40 letters, digits, inner spaces and dashes. Rename it."
            raise EntryError((name,), reason)
    return guides


Guides = Annotated[dict[str, GuideSettings], AfterValidator(_well_named)]
