"""A run: a trial with its observations, one for each scenario at which it was solved."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from coolfront.arrays import Floats
from coolfront.data.observation import REFERENCE, Observation, Status
from coolfront.data.trial import Trial
from coolfront.problem.problem import Problem
from coolfront.problem.service import Scenario
from coolfront.surrogates.forecaster import Interval


@dataclass(frozen=True, kw_only=True)
class Run(Trial):
    """A trial with its observations. One whose `source` is a table may have solves beside its rows.

    `results` holds every key, and is empty unless the run is done. Where tests show the simulator's
    bias, `corrected` has what a test of this design would give, and `feasible` goes by that.
    """

    id: str
    source: str
    observations: Mapping[Scenario, Observation] = field(default_factory=dict, repr=False)
    status: Status = "pending"
    results: dict[str, float] = field(default_factory=dict)
    feasible: bool | None = None
    failure: str | None = None
    trial_id: int | None = field(default=None, repr=False)  # in the store
    trusted: bool = False
    held_out: bool = False
    corrected: Mapping[str, Interval] = field(default_factory=dict, repr=False)

    def joined(self, problem: Problem, observations: Iterable[Observation]) -> "Run":
        """With the last of these observations at each scenario; done, once every condition is."""
        found = list(observations)
        # Once a design has come back at one scenario, its blank rows are just solves that it lacks.
        is_begun = not all(o.is_planned or o.is_excused for o in found)
        kept = {o.scenario: o for o in found if not (o.is_planned and is_begun)}
        if is_solved := any(o.status == "done" for o in found):
            kept = {at: o for at, o in kept.items() if o.cause != "setup"}  # it is yet to be made
        run = replace(self, observations=kept, status="pending", results={}, failure=None)
        statuses = [o.status for o in run.as_drawn]
        if "pending" in statuses:
            return run
        if failed := [o for o in run.as_drawn if o.status == "failed"]:
            place = f"at {failed[0].scenario.condition}: " * (len(failed) < len(problem.scenarios))
            return replace(run, status="failed", failure=f"{place}{failed[0].failure}")
        if statuses.count("done") == len(problem.scenarios):
            return replace(run, status="done", results=measured_in(problem, run.as_drawn))
        return replace(run, status="partial") if statuses and not is_solved else run

    @property
    def judged(self) -> dict[str, float]:
        """The results by which it is judged: as simulated, or as corrected by tests."""
        return self.results | {key: interval.value for key, interval in self.corrected.items()}

    @cached_property
    def as_drawn(self) -> list[Observation]:
        """The observations with no tolerance moved."""
        return [o for o in self.observations.values() if not o.scenario.corner]

    @cached_property
    def corners(self) -> dict[Scenario, Observation]:
        """The others, whether they have come back or not."""
        return {at: o for at, o in self.observations.items() if at.corner}

    @property
    def stored(self) -> list[Observation]:
        return [o for o in self.observations.values() if o.is_stored]

    @property
    def failed_solves(self) -> list[Observation]:
        return [solve for solve in self.stored if solve.status == "failed"]

    @property
    def is_a_row(self) -> bool:
        return self.source != REFERENCE

    @property
    def is_a_test(self) -> bool:
        """Whether it is a row listed under `trust`, which outranks a simulator."""
        return self.trusted and self.is_a_row

    @property
    def is_planned(self) -> bool:
        """Whether it is a row that waits for all of its results, and that no solver has."""
        is_blank = all(o.is_planned or o.is_excused for o in self.observations.values())
        return self.status == "pending" and self.trial_id is None and is_blank

    @property
    def is_begun(self) -> bool:
        """Whether a solver has finished a solve of it, even at a condition since removed."""
        is_carried_over = self.trial_id is not None and not self.observations
        return is_carried_over or any(o.outputs for o in self.stored)

    @property
    def is_awaited(self) -> bool:
        """Whether, if pending, it is on its way: a table's design may just lack a condition."""
        return self.is_charged or any(o.status == "pending" for o in self.observations.values())

    @property
    def is_excused(self) -> bool:
        """Whether it ended short through no fault of the design, and so marks no region."""
        causes = {o.cause for o in self.as_drawn if o.status == "failed"}
        return self.status == "partial" or (self.status == "failed" and causes == {"setup"})

    @property
    def is_charged(self) -> bool:
        """Whether it counts against the budget, or will when it comes back."""
        return self.role != "imported" and not self.is_excused

    @property
    def is_implausible(self) -> bool:
        return any(o.cause == "implausible" for o in self.as_drawn)

    @property
    def unsettled(self) -> list[str]:
        return list(dict.fromkeys(name for o in self.as_drawn for name in o.unsettled))

    @property
    def maybe_placeholder(self) -> str | None:
        return next(filter(None, (o.maybe_placeholder for o in self.as_drawn)), None)

    @property
    def may_be_wrong(self) -> bool:
        """A typed row may be a slip. A solver's settled result, however odd, is what it found."""
        return self.is_a_row or bool(self.unsettled)

    def has_asked(self, scenario: Scenario) -> bool:
        """Whether it has a solve there, ended or pending. A half-filled row does not count."""
        return scenario in self.observations and self.observations[scenario].status != "partial"

    def missing(self, problem: Problem) -> list[Scenario]:
        """The conditions that a pending run has yet to ask for."""
        wanted = problem.scenarios if self.status == "pending" else []
        return [scenario for scenario in wanted if not self.has_asked(scenario)]

    def known(self, problem: Problem) -> dict[str, float]:
        """Its results as drawn, by key. Unlike `results`, an unfinished run has some too."""
        measured = {k: np.array([x]) for k, x in measured_in(problem, self.as_drawn).items()}
        if not measured:
            return {}
        results = problem.complete(problem.space.encode([self.design]), measured)
        return {key: float(value) for key, [value] in results.items() if np.isfinite(value)}


def measured_in(problem: Problem, observations: Iterable[Observation]) -> dict[str, float]:
    """What they found, by the key of each response at their condition."""
    return {
        problem.keys_of(name)[observation.scenario.condition]: value
        for observation in observations
        for name, value in observation.results.items()
    }


def results_of(runs: Sequence[Run], keys: Iterable[str]) -> dict[str, Floats]:
    return {key: np.array([run.results[key] for run in runs], dtype=float) for key in keys}


def judged_results(runs: Sequence[Run], keys: Iterable[str]) -> dict[str, Floats]:
    judged = [run.judged if run.corrected else run.results for run in runs]
    return {key: np.array([own[key] for own in judged], dtype=float) for key in keys}


def finite(results: Mapping[str, float]) -> dict[str, float | None]:
    """With None where a side response has no value."""
    return {key: value if math.isfinite(value) else None for key, value in results.items()}
