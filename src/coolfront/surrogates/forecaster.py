"""One surrogate for each measured response, joined into forecasts of the whole problem."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from coolfront.arrays import Floats, Mask
from coolfront.problem.problem import Problem, Results
from coolfront.surrogates.base import INTERVAL, Surrogate, Training, even_shares
from coolfront.surrogates.kinds import fit

_FORECAST_DRAWS = 2048
_FORECASTS_AT_ONCE = 512


@dataclass(frozen=True)
class Interval:
    """A forecast value, and the range that should hold nine results in ten."""

    value: float
    low: float
    high: float

    def holds(self, result: float) -> bool:
        return self.low <= result <= self.high


@dataclass(frozen=True)
class Forecast:
    intervals: dict[str, Interval]
    chance: float


@dataclass(frozen=True)
class Outlook:
    """Every response at m designs: the best single forecast (m,), and draws (s, m)."""

    centre: dict[str, Floats]
    draws: dict[str, Floats]


@dataclass(frozen=True)
class Forecaster:
    problem: Problem
    designs: Floats
    surrogates: Mapping[str, Surrogate]

    @classmethod
    def fit(
        cls,
        problem: Problem,
        designs: Floats,
        results: Results,
        trusted: Mask | None = None,
        seed: int = 0,
    ) -> Self:
        trusted = np.zeros(len(designs), dtype=bool) if trusted is None else trusted
        surrogates = {}
        for name, response in problem.measured.items():
            training = Training(problem.space, response, designs, results[name], trusted)
            surrogates[name] = fit(training, seed)
        return cls(problem, designs, surrogates)

    def believing(self, designs: Floats) -> Self:
        surrogates = {name: model.believing(designs) for name, model in self.surrogates.items()}
        return replace(self, surrogates=surrogates)

    def centre(self, designs: Floats) -> dict[str, Floats]:
        """The best single forecast of every response."""
        measured = {name: model.predict(designs).centre for name, model in self.surrogates.items()}
        return self.problem.complete(designs, measured)

    def outlook(self, designs: Floats, count: int) -> Outlook:
        """Formulas are computed draw by draw, so that they carry their parts' uncertainty."""
        centre, draws = {}, {}
        for index, (name, surrogate) in enumerate(self.surrogates.items()):
            distribution = surrogate.predict(designs)
            centre[name] = distribution.centre
            draws[name] = distribution.draw(_shuffled_shares(count, index))
        return Outlook(
            self.problem.complete(designs, centre), self.problem.complete(designs, draws)
        )

    def forecast(self, designs: Floats) -> list[Forecast]:
        forecasts = []
        for start in range(0, len(designs), _FORECASTS_AT_ONCE):
            outlook = self.outlook(designs[start : start + _FORECASTS_AT_ONCE], _FORECAST_DRAWS)
            for row, chance in enumerate(self.problem.feasible(outlook.draws).mean(axis=0)):
                intervals = {
                    name: _interval(centre[row], outlook.draws[name][:, row])
                    for name, centre in outlook.centre.items()
                    if np.isfinite(centre[row])
                }
                forecasts.append(Forecast(intervals, float(chance)))
        return forecasts

    def extrapolates(self, designs: Floats) -> Mask:
        """Which designs have a value beyond all the runs', or a choice that no run has."""
        beyond = np.zeros(len(designs), dtype=bool)
        variables = self.problem.variables.values()
        for variable, asked, seen in zip(variables, designs.T, self.designs.T, strict=True):
            nearest = np.clip(asked, seen.min(), seen.max())
            beyond |= ~np.isin(asked, seen) if variable.choices else ~variable.same(asked, nearest)
        return beyond


@cache
def _shuffled_shares(count: int, response_index: int) -> Floats:
    """Even shares in an order of the response's own, which makes the responses independent."""
    return np.random.default_rng(response_index).permutation(even_shares(count))


def _interval(centre: float, draws: Floats) -> Interval:
    low, high = np.quantile(np.append(draws[np.isfinite(draws)], centre), INTERVAL)
    return Interval(float(centre), float(min(low, centre)), float(max(high, centre)))
