"""How the run that a verdict is about stands up in service: its margins and its corners."""

import math
from dataclasses import dataclass, field
from typing import Self

from coolfront.analysis.assessment import Assessment
from coolfront.analysis.corners import unchecked
from coolfront.data.corners import fails_at, results_at, returned
from coolfront.data.run import Run, judged_results
from coolfront.problem.problem import Problem
from coolfront.problem.service import Scenario, scattered
from coolfront.search.margins import margin_costs
from coolfront.search.strategies.sample import needs_first_runs
from coolfront.surrogates.scatter import yield_of
from coolfront.wording import described, listed

_MOST_YIELDS = 60


@dataclass(frozen=True)
class Margin:
    """A limited response where it is tightest: over conditions, corners and repeated runs.

    `spare` is its distance to the limit itself.
    """

    value: float
    spare: float
    condition: str | None


@dataclass(frozen=True)
class Corner:
    """`inputs` holds the entries that were moved. `results` are at that condition."""

    condition: str | None
    inputs: dict[str, float]
    results: dict[str, float]
    feasible: bool
    failure: str | None

    @property
    def state(self) -> str:
        return "failed" if self.failure else "holds" if self.feasible else "breaks a limit"

    def place(self, problem: Problem) -> str:
        return " at ".join(filter(None, [described(problem, {**self.inputs}), self.condition]))


@dataclass(frozen=True)
class Service:
    """`margin_costs` gives each goal's best forecast with the margins and without.

    `corners` and `yields`, the forecast fractions of parts within the limits, go by run id.
    """

    margins: dict[str, Margin] = field(default_factory=dict)
    margin_costs: dict[str, tuple[float, float]] = field(default_factory=dict)
    corners: dict[str, list[Corner]] = field(default_factory=dict)
    yields: dict[str, float] = field(default_factory=dict)
    is_checked: bool = True

    @classmethod
    def of(cls, assessment: Assessment) -> Self:
        problem, state, selection = assessment.problem, assessment.state, assessment.selection
        if (pick := selection.pick) is None:
            return cls()
        margins = {name: _margin(problem, pick, name, x) for name, x in selection.tightest.items()}
        done, costs, yields = assessment.dataset.having("done"), {}, {}
        if not needs_first_runs(state) and state.can_forecast and state.forecaster.scan_points:
            costs = margin_costs(state.forecaster, state.seed)
        if problem.needs_corners and state.can_forecast:
            shown = done if len(done) <= _MOST_YIELDS else [pick, *selection.front[:_MOST_YIELDS]]
            for run, design in zip(shown, assessment.dataset.designs(shown), strict=True):
                yields[run.id] = yield_of(
                    state.forecaster, design, judged_results([run], problem.keys)
                )
        corners = {run.id: _corners(problem, run) for run in done}
        return cls(margins, costs, corners, yields, not unchecked(assessment, pick))

    def runs_with(self, state: str) -> dict[str, Corner]:
        """The ids of the runs that have a corner in that state, each with one such corner."""
        found = ((run, corner) for run, own in self.corners.items() for corner in own)
        return {run: corner for run, corner in found if corner.state == state}

    def notes(self, problem: Problem) -> list[str]:
        """Why runs that meet the limits as drawn are not recommended."""
        notes = []
        if broken := listed(list(self.runs_with("breaks a limit"))):
            notes.append(f"Not recommended, as it breaks a limit at a corner: run {broken}.")
        if crashed := self.runs_with("failed"):
            run, corner = next(iter(crashed.items()))
            notes.append(
                f"Not recommended, as the solver failed at a corner: run {listed(list(crashed))}. "
                "If the design was not at fault, solve it again (--retry-failed). "
                f"Run {run} at {corner.place(problem)}: {corner.failure}"
            )
        return notes


def _margin(problem: Problem, run: Run, name: str, worst: float) -> Margin:
    """`worst` is over the run's corners and repeats too, and is NaN if one failed to solve."""
    response, keys = problem.responses[name], problem.keys_of(name)
    value = problem.tightest_of(run.judged)[scattered(name)] if math.isnan(worst) else worst
    condition = min(keys, key=lambda at: abs(run.judged[keys[at]] - value))
    return Margin(value, response.spare(value), condition or None)


def _corners(problem: Problem, run: Run) -> list[Corner]:
    broken = fails_at(problem, run)

    def corner(scenario: Scenario) -> Corner:
        failure, moved = run.corners[scenario].failure, problem.moved(run.design, scenario)
        found = {} if failure else results_at(problem, run, scenario)
        results = problem.at_condition(found, scenario.condition)
        return Corner(scenario.condition or None, moved, results, scenario not in broken, failure)

    return list(map(corner, returned(run)))
