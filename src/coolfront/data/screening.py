"""Failing the solves whose results cannot be true, before anything learns from them."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.data.observation import Cause, Observation
from coolfront.data.placeholders import copied_rows, diverged, look_alikes, placeholders
from coolfront.data.run import Run, results_of
from coolfront.errors import EntryError
from coolfront.problem.problem import Problem
from coolfront.problem.response import Response
from coolfront.problem.units import convert, is_temperature
from coolfront.surrogates.base import Training
from coolfront.wording import amount

# Only a solver that has diverged gives results of this size.
_DIVERGED = 1e30
# A response in kelvin that is typically above this is a temperature, and no difference.
_WARM_IN_KELVIN = 150


def screened(problem: Problem, runs: list[Run]) -> list[Run]:
    """The runs with their formulas and feasibility; failed, if a deciding result is not real."""
    by_condition: defaultdict[str, list[tuple[int, Observation]]] = defaultdict(list)
    for row, run in enumerate(runs):
        for observation in (o for o in run.observations.values() if o.has_results):
            by_condition[observation.scenario.condition].append((row, observation))
    judged = list(runs)
    for found in by_condition.values():
        screen = _Screen(problem, [observation for _, observation in found])
        screen.judge([runs[row] for row, _ in found])
        for (row, old), new in zip(found, screen.observations, strict=True):
            if new is not old:
                judged[row] = judged[row].joined(problem, [*judged[row].observations.values(), new])
    return _completed(problem, judged)


@dataclass
class _Screen:
    """The results at one condition. Each test sees only those that passed the last."""

    problem: Problem
    observations: list[Observation]
    _columns: dict[str, Training] = field(default_factory=dict)

    def judge(self, runs: list[Run]) -> None:
        problem, trusted = self.problem, np.array([run.trusted for run in runs])
        designs = problem.space.encode(run.design for run in runs)
        found = [observation.results for observation in self.observations]
        for name, response in problem.measured.items():
            values = np.array([results.get(name, math.nan) for results in found])
            if not len(rows := np.flatnonzero(~np.isnan(values))):
                continue
            for row, reason in impossible(name, response, values[rows]).items():
                self._reject(rows[row], name, reason)
            if name in problem.deciding:
                self._columns[name] = Training(problem.space, response, designs, values, trusted)
        for name, column in self._columns.items():
            rows = self._standing(name)
            for row in rows[diverged(column.rows(rows))] if len(rows) else ():
                value = amount(column.values[row], column.response.unit)
                reason = f"{name} is {value}, many orders of magnitude beyond the other runs."
                self._reject(row, name, reason, "implausible")
        while self._reject_placeholders():
            pass

    def _reject_placeholders(self) -> bool:
        """Reject those of the first response that has any, and say whether there were some.

        One at a time, since a crash that shows in one response may pass for a floor in another.
        """
        standing = {name: rows for name in self._columns if len(rows := self._standing(name))}
        copies = np.zeros(len(self.observations), dtype=bool)
        alike = np.zeros(len(self.observations))  # in how many responses a row looks like one
        if len(standing) > 1 and len(whole := self._standing(*standing)):
            copies[whole] = copied_rows([self._columns[name].rows(whole) for name in standing])
        columns = {name: self._columns[name].rows(rows) for name, rows in standing.items()}
        groups = {name: look_alikes(columns[name], copies[rows]) for name, rows in standing.items()}
        groups = {name: own for name, own in groups.items() if own}
        for name, own in groups.items():
            alike[standing[name]] += np.any(own, axis=0)
        found = {
            n: placeholders(columns[n], own, alike[standing[n]] == len(columns), len(columns))
            for n, own in groups.items()
        }
        for name, judged in found.items():
            for row in standing[name][judged.certain]:
                value = amount(self._columns[name].values[row], columns[name].response.unit)
                reason = f"{name} is {value}, which looks like a placeholder for a crashed run."
                self._reject(row, name, reason, "implausible")
            if judged.certain.any():
                return True
        for name, judged in found.items():
            for row in standing[name][judged.unclear]:
                self.observations[row] = replace(self.observations[row], maybe_placeholder=name)
        return False

    def _standing(self, *names: str) -> Indices:
        """The rows that have passed so far, and have these results."""
        return np.flatnonzero([all(n in o.results for n in names) for o in self.observations])

    def _reject(self, row: int, name: str, reason: str, cause: Cause = "design") -> None:
        observation = self.observations[row]
        if observation.has_results and name in self.problem.deciding:
            self.observations[row] = observation.failed(reason, cause)
        elif observation.has_results:
            results = {**observation.results, name: math.nan}
            self.observations[row] = replace(observation, results=results)


def impossible(name: str, response: Response, values: Floats) -> dict[int, str]:
    """The reason, by row, for each value that nothing could have."""
    reasons = {}
    if is_temperature(unit := response.unit) and not response.difference and "delta" not in unit:
        kelvin = (values - convert(0.0, "K", unit, False)) * convert(1.0, unit, "K", True)
        is_absolute = response.is_on_a_scale or response.difference is False
        if is_absolute or _is_warm(kelvin[kelvin > 0]):
            for row in np.flatnonzero(kelvin <= 1e-6):
                where = "below" if kelvin[row] < -1e-6 else "at"
                reasons[int(row)] = f"{name} is {amount(values[row], unit)}, {where} absolute zero."
    if response.scale == "log" and np.median(values) > 0:
        for row in np.flatnonzero(values < 0):
            reasons[int(row)] = f"{name} is {amount(values[row], unit)}, which has no logarithm."
    for row in np.flatnonzero(np.abs(values) >= _DIVERGED):
        reasons[int(row)] = _unphysical(name, values[row])
    return reasons


def _is_warm(kelvin: Floats) -> bool:
    return bool(len(kelvin) and np.quantile(kelvin, 0.25) > _WARM_IN_KELVIN)


def _unphysical(name: str, value: float) -> str:
    return f"{name} is {value:g}, which is no physical value."


def _completed(problem: Problem, runs: list[Run]) -> list[Run]:
    """Add the formulas to each finished run, and say whether it meets the limits."""
    rows = [index for index, run in enumerate(runs) if run.status == "done"]
    done, judged = [runs[index] for index in rows], list(runs)
    designs = problem.space.encode(run.design for run in done)
    results = problem.complete(designs, results_of(done, problem.fitted))
    feasible = problem.feasible(results)
    logged = [key for key, response in problem.fitted.items() if response.scale == "log"]
    for position, (index, run) in enumerate(zip(rows, done, strict=True)):
        values = {key: float(column[position]) for key, column in results.items()}
        unlogged = [key for key in logged if values[key] <= 0]
        if key := next(filter(problem.decides, unlogged), None):
            reason = f"run {run.id} gave {values[key]:g}, which has no logarithm. Remove `scale`."
            raise EntryError(("responses", problem.keys[key], "scale"), reason)
        unusable = unlogged + [key for key, value in values.items() if not abs(value) < _DIVERGED]
        if key := next(filter(problem.decides, unusable), None):
            failure = _unphysical(key, values[key])
            judged[index] = replace(run, status="failed", results={}, failure=failure)
        else:
            values |= dict.fromkeys(unusable, math.nan)
            judged[index] = replace(run, results=values, feasible=bool(feasible[position]))
    return judged
