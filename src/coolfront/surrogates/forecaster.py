"""One surrogate for each measured response and condition, joined into whole forecasts."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtr, stdtrit

from coolfront.arrays import Floats, Mask, unique_rows
from coolfront.problem.problem import Problem, Results
from coolfront.problem.service import scattered, tightest
from coolfront.surrogates.base import (
    FORECAST_DRAWS,
    LEAST_DESIGNS,
    Guide,
    Refittable,
    Surrogate,
    Training,
    even_quantiles,
    in_parts,
    interval_of,
)
from coolfront.surrogates.gp.mixture import PEAKED
from coolfront.surrogates.kinds import fit, ranked
from coolfront.surrogates.scoring import Score

_INFLATION = 4.0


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
    """One design's predictive intervals. `chance` is its probability of feasibility."""

    intervals: dict[str, Interval]
    chance: float


class PosteriorSamples(NamedTuple):
    """Every response at m designs: the point prediction (m,), and posterior samples (s, m)."""

    centre: dict[str, Floats]
    draws: dict[str, Floats]


Scatter = Mapping[str, tuple[Floats, Floats]]


def trainings_of(
    problem: Problem,
    designs: Floats,
    results: Results,
    trusted: Mask | None = None,
    guides: Mapping[str, tuple[Guide, ...]] | None = None,
) -> dict[str, Training]:
    """For each surrogate, the rows that have its result. A side response may have too few."""
    trainings, inputs = {}, problem.augmented(designs)
    trusted = np.zeros(len(designs), bool) if trusted is None else trusted
    for key, response in problem.fitted.items():
        own = guides.get(key, ()) if guides else ()
        training = Training(problem.augmented_space, response, inputs, results[key], trusted, own)
        training = training.rows(np.isfinite(training.values))
        if (
            problem.decides(key)
            or (own and response.kind == "gp")
            or len(unique_rows(training.designs)[0]) >= LEAST_DESIGNS
        ):
            trainings[key] = training
    return trainings


@dataclass(frozen=True)
class Forecaster:
    """The surrogates of a problem, which together predict every response and formula.

    `inflation` widens the posterior samples, and leaves the point predictions as they are. At 0,
    every sample is the point prediction.
    `rankings` holds the scored candidates of each response whose kind was chosen automatically.
    """

    problem: Problem
    designs: Floats
    surrogates: Mapping[str, Surrogate]
    inflation: float = 1.0
    rankings: Mapping[str, list[tuple[Refittable, Score]]] = field(default_factory=dict)

    @classmethod
    def fit(
        cls, problem: Problem, designs: Floats, trainings: Mapping[str, Training], seed: int = 0
    ) -> Self:
        rankings = {
            key: ranked(["auto"], rows, seed)
            for key, rows in trainings.items()
            if rows.response.kind == "auto"
        }
        surrogates = {
            key: rankings[key][0][0] if key in rankings else fit(rows, seed)
            for key, rows in trainings.items()
        }
        return cls(problem, designs, surrogates, rankings=rankings)

    @property
    def deciding(self) -> Self:
        """The model without the surrogates of side responses, whose forecasts are then NaN."""
        kept = {key: model for key, model in self.surrogates.items() if self.problem.decides(key)}
        return replace(self, surrogates=kept)

    @property
    def follows_guides(self) -> bool:
        return all(model.follows_a_guide for model in self.deciding.surrogates.values())

    @property
    def scan_points(self) -> int:
        """How many designs a sweep of the space may take; 0 if there is to be none."""
        return min((s.scan_points for s in self.surrogates.values()), default=Surrogate.scan_points)

    def kriging_believer(self, designs: Floats) -> Self:
        inputs = self.problem.augmented(designs)
        believers = {key: model.kriging_believer(inputs) for key, model in self.surrogates.items()}
        return replace(self, surrogates=believers)

    def with_inflated_variance(self) -> Self:
        """The same model, with posterior samples four times as wide."""
        return replace(self, inflation=_INFLATION)

    def centre(self, designs: Floats) -> dict[str, Floats]:
        """The best single forecast of every response."""
        inputs = self.problem.augmented(designs)
        measured = {key: model.predict(inputs).centre for key, model in self.surrogates.items()}
        return self.problem.complete(designs, measured)

    def sample_posterior(self, designs: Floats, count: int) -> PosteriorSamples:
        """`count` posterior samples of every response, marginal for each design.

        Formulas are computed sample by sample, so that they carry their inputs' uncertainty.
        """
        centre, draws, inputs = {}, {}, self.problem.augmented(designs)
        names = sorted(self.problem.measured, key=lambda name: name not in self.problem.deciding)
        for key, surrogate in self.surrogates.items():
            # One response's errors are correlated across conditions, so they use one order.
            levels = _shuffled_quantiles(count, names.index(self.problem.keys[key]), self.inflation)
            found = surrogate.predict(inputs)
            draws[key] = found.draw(levels) if self.inflation else np.tile(found.centre, (count, 1))
            centre[key] = found.centre
        return PosteriorSamples(*(self.problem.complete(designs, x) for x in (centre, draws)))

    def scatter(self, designs: Floats) -> Scatter:
        """How far below and above its value each key may go across the tolerances.

        Tolerances are small, so their effects are taken one at a time and added.
        """
        count = len(self.problem.toleranced)
        if not count:
            return {}
        offsets = np.vstack([np.zeros(count), np.eye(count), -np.eye(count)])
        parts = np.vstack([self.problem.displaced(designs, offset[None]) for offset in offsets])
        scatter = {}
        for key, values in self.centre(parts).items():
            values = values.reshape(len(offsets), len(designs))
            changes = (values[1:] - values[0]).reshape(2, count, len(designs))
            scatter[key] = changes.min(0).clip(max=0).sum(0), changes.max(0).clip(min=0).sum(0)
        return scatter

    def across_scatter(
        self, designs: Floats, results: Results, scatter: Scatter | None = None
    ) -> dict[str, Floats]:
        """The designs' results, with each limited response at its tightest across the scatter."""
        scatter, judged = scatter or self.scatter(designs), dict(results)
        for name, response in self.problem.limits.items() if scatter else ():
            keys = self.problem.keys_of(name).values()
            ends = [results[key] + change for key in keys for change in scatter[key]]
            judged[scattered(name)] = tightest(response, ends)
        return judged

    def forecast_arrays(self, designs: Floats) -> tuple[dict[str, Floats], Floats]:
        """Each key's value, low and high, (3, m), and the probability of feasibility, (m,).

        Every forecast that a user sees comes from here.
        """
        intervals, chances = [], []
        for part in in_parts(designs):
            centre, draws = self.sample_posterior(part, FORECAST_DRAWS)
            intervals.append([interval_of(draws[key], centre[key]) for key in self.problem.keys])
            chances.append(self._feasibility(part, draws))
        return dict(zip(self.problem.keys, np.dstack(intervals), strict=True)), np.hstack(chances)

    def forecast(self, designs: Floats) -> list[Forecast]:
        """The same for each design, without the keys that have no value there."""
        intervals, chances = self.forecast_arrays(designs)
        rows = {key: values.T.tolist() for key, values in intervals.items()}
        return [
            Forecast({k: Interval(*r[n]) for k, r in rows.items() if math.isfinite(r[n][0])}, p)
            for n, p in enumerate(chances.tolist())
        ]

    def _feasibility(self, designs: Floats, draws: Results) -> Floats:
        """Each design's probability of feasibility.

        With fewer than d + 2 runs the model is overconfident, so this is blended with the
        probability under variance inflation. That part counts only the hardest limit, since
        engineers tend to set limits that can all be met together.
        """
        probabilities = self.problem.feasible(draws).mean(axis=0)
        weight = 1 - len(self.designs) / (len(self.problem.space) + 2)
        if weight > 0 and self.problem.limits and not self.follows_guides:
            inflated = self.with_inflated_variance().sample_posterior(designs, FORECAST_DRAWS)
            slacks = self.problem.slacks(inflated.draws).values()
            hardest = np.min([(slack >= 0).mean(axis=0) for slack in slacks], axis=0)
            probabilities += weight * (hardest - probabilities)
        return np.asarray(probabilities)

    def extrapolates(self, designs: Floats) -> Mask:
        """Which designs lie beyond all the runs, or have a choice or an image unlike theirs."""
        beyond = np.zeros(len(designs), dtype=bool)
        for surrogate in self.surrogates.values():
            beyond |= surrogate.is_unfamiliar(designs)
        space = self.problem.space
        others, designs, runs = space.numeric, space.numbers(designs), space.numbers(self.designs)
        is_used, was_used = ~others.unused(designs), ~others.unused(runs)
        for j, variable in enumerate(others.variables.values()):
            asked, seen = designs[:, j], runs[was_used[:, j], j]
            is_known = np.isin(asked, seen)
            if len(seen) and not variable.choices:
                is_known = variable.same(asked, np.clip(asked, seen.min(), seen.max()))
            beyond |= is_used[:, j] & ~is_known
        return beyond


@cache
def _shuffled_quantiles(count: int, response_index: int, inflation: float) -> Floats:
    """Stratified quantile levels, shuffled for each response so that responses are independent.

    Inflation moves the levels into the tails instead of scaling the samples, which therefore keep a
    response's sign. A Gaussian process's samples widen by exactly that factor.
    """
    quantiles = stdtr(PEAKED, inflation * stdtrit(PEAKED, even_quantiles(count)))
    return np.random.default_rng(response_index).permutation(quantiles)
