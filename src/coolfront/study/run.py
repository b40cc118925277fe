"""A run as today's study sees it: in today's variables, responses and units."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Literal

import numpy as np

from coolfront.arrays import Floats
from coolfront.errors import InputError, at_entry
from coolfront.problem.problem import Problem
from coolfront.problem.space import Design
from coolfront.problem.units import Quantity, convert
from coolfront.search.strategy import Proposal, Role
from coolfront.simulators.base import Quantities
from coolfront.study.store import Solve, StoredDesign
from coolfront.surrogates.forecaster import Forecast, Interval

Status = Literal["done", "failed", "pending"]


@dataclass(frozen=True)
class Run:
    """`results` is empty unless the run is done. `forecast` was stored before the run was made."""

    id: str
    role: Role
    status: Status
    design: Design
    results: dict[str, float] = field(default_factory=dict)
    feasible: bool | None = None
    forecast: Forecast | None = None
    why: str = ""
    failure: str | None = None
    # A failure that says nothing about the design: it costs no budget and marks no region.
    excused: bool = False
    trusted: bool = False
    held_out: bool = False
    # The responses that were still drifting when the solver stopped.
    unsettled: tuple[str, ...] = ()
    # None for a row of a table.
    solve: Solve | None = field(default=None, repr=False)

    @property
    def may_be_wrong(self) -> bool:
        """A typed row may be a slip. A solver's settled result, however odd, is what it found."""
        return self.solve is None or bool(self.unsettled)

    @property
    def is_charged(self) -> bool:
        """Whether it counts against the budget, or will when it comes back."""
        return self.role != "imported" and not self.excused


@dataclass(frozen=True)
class Suggestion:
    """A design to run next. `gain` is the share of the front that it is expected to add."""

    design: Design
    role: Role
    why: str
    forecast: Forecast | None
    gain: float | None = None

    @classmethod
    def of(cls, problem: Problem, proposal: Proposal, forecast: Forecast | None) -> "Suggestion":
        design = problem.space.decode(proposal.design)
        return cls(design, proposal.role, proposal.why, forecast, proposal.gain)

    @classmethod
    def from_store(cls, problem: Problem, stored: StoredDesign, design: Design) -> "Suggestion":
        return cls(design, stored.role, stored.why, _recall_forecast(problem, stored), stored.gain)

    def to_store(self, problem: Problem, basis: str | None = None) -> StoredDesign:
        variables = {n: Quantity(v, problem.unit_of(n)) for n, v in self.design.items()}
        intervals = self.forecast.intervals if self.forecast else {}
        forecast = {n: Quantity(astuple(i), problem.unit_of(n)) for n, i in intervals.items()}
        chance = self.forecast.chance if self.forecast else None
        return StoredDesign(self.role, self.why, variables, forecast, chance, self.gain, basis)


def recall_design(problem: Problem, stored: Quantities) -> Design | None:
    """Stored inputs as a design in today's units; None if they do not make one."""
    design = {}
    for name, variable in problem.variables.items():
        if name not in stored or not stored[name].fits(variable.unit):
            return None
        with at_entry("variables", name):
            value = stored[name].to(variable.unit, variable.difference)
        try:
            design[name] = variable.decode(variable.encode(value))
        except InputError:
            return None
    return design


def results_of(runs: Sequence[Run], names: Mapping[str, object]) -> dict[str, Floats]:
    return {name: np.array([run.results[name] for run in runs], dtype=float) for name in names}


def _recall_forecast(problem: Problem, stored: StoredDesign) -> Forecast | None:
    intervals = {}
    for name, saved in stored.forecast.items():
        if name in problem.responses and saved.fits(unit := problem.unit_of(name)):
            with at_entry("responses", name):
                kind = problem.difference_of(name)
                intervals[name] = Interval(
                    *(convert(x, saved.unit, unit, kind) for x in saved.value)
                )
    return None if stored.chance is None else Forecast(intervals, stored.chance)
