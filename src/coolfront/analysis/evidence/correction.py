"""Correcting every run by what tests on real parts say of the simulator's bias."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from scipy.special import ndtri

from coolfront.analysis.evidence.evidence import Evidence
from coolfront.analysis.evidence.plausibility import is_far_off
from coolfront.arrays import Columns, Floats
from coolfront.data.dataset import Dataset
from coolfront.data.measurement import Measurement
from coolfront.data.run import results_of
from coolfront.problem.problem import Problem
from coolfront.problem.units import is_temperature
from coolfront.surrogates.base import INTERVAL, even_quantiles, interval_of, predictive_interval
from coolfront.surrogates.bias import Bias, Points
from coolfront.surrogates.forecaster import Interval

_DRAWS = 400
# At a condition that was not tested, one sample in so many has no bias, so that the interval
# holds the simulated value: tests elsewhere cannot clear a design that fails there.
_ONE_IN = 4
# Two conditions lie this far apart, where the space is 1 wide.
_BETWEEN_CONDITIONS = 1.0


@dataclass(frozen=True)
class Simulated(Columns):
    """The simulator's value at each test: a run's own, or else a forecast, or else NaN.

    `deviations` is the standard deviation of a forecast, and 0 for a run.
    """

    values: Floats
    deviations: Floats

    @classmethod
    def at(cls, evidence: Evidence, tests: Sequence[Measurement]) -> "Simulated":
        problem, dataset = evidence.problem, evidence.dataset
        # The simulator's own run of a design comes before a table's row.
        done = sorted(dataset.having("done"), key=lambda run: run.is_a_row)
        sites, designs = dataset.designs(done), problem.space.encode(t.design for t in tests)
        values, deviations = np.full(len(tests), np.nan), np.zeros(len(tests))
        keys = np.array([problem.keys_of(test.response)[test.condition] for test in tests])
        for row in np.flatnonzero(problem.space.distance_to_nearest(designs, sites) == 0):
            values[row] = done[problem.space.same(sites, designs[row]).argmax()].results[keys[row]]
        for key in set(keys[np.isnan(values)]) if evidence.state.can_forecast else ():
            if model := evidence.state.forecaster.surrogates.get(key):
                rows = (keys == key) & np.isnan(values)
                values[rows], low, high = predictive_interval(
                    model, problem.augmented(designs[rows])
                )
                deviations[rows] = (high - low) / np.ptp(ndtri(INTERVAL))
        return cls(values, deviations)


def corrected(evidence: Evidence) -> Dataset:
    """Each finished run gains the results that a test would likely give, and is judged by them."""
    dataset, problem = evidence.dataset, evidence.problem
    if not (done := dataset.having("done")):
        return dataset
    designs, simulated = dataset.designs(done), results_of(done, problem.fitted)
    centres, draws = dict(simulated), {}
    doubted: list[tuple[Measurement, float]] = []
    for index, (name, response) in enumerate(problem.measured.items()):
        if not (tests := [test for test in dataset.tests.measurements if test.response == name]):
            continue
        levels = np.random.default_rng(index).permutation(even_quantiles(_DRAWS))
        keys = problem.keys_of(name)
        own = np.concatenate([simulated[key] for key in keys.values()])
        at_tests = Simulated.at(evidence, tests)
        is_used = np.isfinite(at_tests.values) & np.isfinite(own).any()
        for row in np.flatnonzero(is_used):
            test, value = tests[row], float(at_tests.values[row])
            # A forecast is given the benefit of its own doubt.
            nearest = np.clip(test.value, *(value + at_tests.deviations[row] * ndtri(INTERVAL)))
            if not test.trusted and is_far_off(response, test.value, nearest, own):
                is_used[row] = False
                doubted += [(test, value)]
        if is_used.any():
            used = list(compress(tests, is_used)), at_tests.rows(is_used)
            correction = _Correction(problem, name, *used, own)
            for condition, key in keys.items():
                centres[key], draws[key] = correction(designs, condition, simulated[key], levels)
    dataset = replace(dataset, doubted_tests=doubted)
    if not draws:
        return dataset
    results, samples = (problem.complete(designs, centres | own) for own in ({}, draws))
    samples = {key: np.broadcast_to(x, (_DRAWS, len(done))) for key, x in samples.items()}
    intervals = {key: interval_of(samples[key], results[key]) for key in problem.keys}
    intervals = {key: x for key, x in intervals.items() if (x[1] < x[2]).any()}
    judged = {
        run.id: replace(
            run,
            corrected={
                k: Interval(*x[:, row].tolist())
                for k, x in intervals.items()
                if np.isfinite(x[0, row])
            },
            feasible=is_feasible,
        )
        for row, (run, is_feasible) in enumerate(
            zip(done, problem.feasible(results).tolist(), strict=True)
        )
    }
    return replace(dataset, runs=tuple(judged.get(run.id, run) for run in dataset.runs))


@dataclass(frozen=True)
class _Correction:
    """Of one response, over all its conditions. `runs` holds its simulated values."""

    problem: Problem
    name: str
    tests: list[Measurement]
    simulated: Simulated
    runs: Floats

    def __call__(
        self, designs: Floats, condition: str, values: Floats, levels: Floats
    ) -> tuple[Floats, Floats]:
        """The corrected values, and their samples."""
        points = self._points(designs, [condition] * len(designs), values)
        mean, draws = self._bias.draw(points, levels)
        if all(test.condition != condition for test in self.tests):
            draws[::_ONE_IN] = 0
        if self._is_relative:
            return values * np.exp(mean), values * np.exp(draws)
        return values + mean, values + draws

    @cached_property
    def _is_relative(self) -> bool:
        """A pressure drop is off by a factor, and a temperature by so many degrees."""
        response = self.problem.responses[self.name]
        values = np.hstack([self.runs, self.simulated.values, [t.value for t in self.tests]])
        is_a_size = not (is_temperature(response.unit) or response.may_cross_zero)
        return bool(is_a_size and np.nanmin(values) > 0)

    @cached_property
    def _bias(self) -> Bias:
        tests, simulated, deviations = self.tests, self.simulated.values, self.simulated.deviations
        measured = np.array([test.value for test in tests])
        stated = np.array([test.uncertainty or 0.0 for test in tests])
        if self._is_relative:
            stated, deviations = stated / measured, deviations / simulated
        designs = self.problem.space.encode(test.design for test in tests)
        return Bias(
            self._points(designs, [test.condition for test in tests], simulated),
            self._scaled(measured) - self._scaled(simulated),
            stated**2 + deviations**2,
            np.array([test.uncertainty is not None for test in tests], dtype=float),
            float(np.nanstd(self._scaled(self.runs))),
        )

    def _points(self, designs: Floats, conditions: list[str], values: Floats) -> Points:
        problem = self.problem
        is_at = np.array(conditions)[:, None] == problem.condition_names
        apart = is_at * _BETWEEN_CONDITIONS / np.sqrt(2)
        return Points(np.hstack([problem.space.positions(designs), apart]), self._scaled(values))

    def _scaled(self, values: Floats) -> Floats:
        return np.log(values) if self._is_relative else values
