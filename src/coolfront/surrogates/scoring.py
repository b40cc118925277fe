"""How well a kind of surrogate forecasts runs that it has not seen.

Each fold is fitted from scratch, so nothing is chosen on the rows that it is scored on.
"""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.problem.response import Response
from coolfront.surrogates.base import (
    GROSS_ERROR,
    Refittable,
    Surrogate,
    Training,
    predictive_interval,
)

_FOLDS = 8
_ENOUGH_SCORED_ROWS = 70


@dataclass(frozen=True)
class Score:
    """A surrogate's accuracy. None means unknown.

    `r2` is on the rows fitted, and the others are on `rows` held-out rows. For a response with
    `scale = "log"`, all are of its natural logarithm.
    """

    kind: str
    r2: float | None = None
    q2: float | None = None
    rmse: float | None = None
    mae: float | None = None
    coverage: float | None = None
    rows: int = 0
    details: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, kind: str, response: Response, seen: list[Floats], held: list[Floats]) -> Self:
        """From values and forecasts: of the rows `seen`, and with low and high of the others."""
        (actual, centre, low, high), scaled = held, response.scaled
        misses = scaled(actual) - scaled(centre)
        return cls(
            kind,
            r2=explained(*map(scaled, seen)),
            q2=explained(scaled(actual), scaled(centre)),
            rmse=float(np.sqrt(np.mean(misses**2))),
            mae=float(np.mean(np.abs(misses))),
            coverage=float(np.mean((low <= actual) & (actual <= high))),
            rows=len(actual),
        )

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "details"} | self.details


def score(
    fitted: Refittable,
    training: Training,
    seed: int,
    test: Training | None,
    singly_up_to: int,
    unscored: list[int],
) -> Score:
    """Score on the test rows if there are any, else by cross-validation."""
    least = max(len(training.space) + 2, training.response.least_runs, 4)
    if len(np.unique(training.designs, axis=0)) < least:
        return Score(fitted.kind)  # any model passes through so few runs
    if test is not None and len(test):
        actual, forecasts = test.values, predictive_interval(fitted, test.designs)
    else:
        folds, everything = _folds(training.designs, seed, singly_up_to), np.arange(len(training))
        folds = [fold for fold in (np.setdiff1d(fold, unscored) for fold in folds) if len(fold)]
        actual = training.values[np.concatenate(folds)]
        parts = []
        for fold in folds:
            model = fitted.fit(training.rows(np.delete(everything, fold)), seed)
            parts.append(predictive_interval(model, training.designs[fold]))
        forecasts = np.hstack(parts)
    training = training.rows(np.delete(np.arange(len(training)), unscored))
    seen = [training.values, fitted.predict(training.designs).centre]
    return Score.of(fitted.kind, training.response, seen, [actual, *forecasts])


def gross_outliers(fitted: Surrogate, training: Training) -> list[int]:
    """The outliers that miss by so many spans that they would dominate a score."""
    if not fitted.outliers:
        return []
    span = np.ptp(np.delete(training.values, list(fitted.outliers)))
    misses = {row: abs(training.values[row] - x) for row, x in fitted.outliers.items()}
    return [row for row, miss in misses.items() if miss > GROSS_ERROR * span]


def _folds(designs: Floats, seed: int, singly_up_to: int) -> list[Indices]:
    """The cross-validation folds. Repeats of a design share one, or they would leak its value."""
    distinct, group = np.unique(designs, axis=0, return_inverse=True)
    count = len(distinct) if len(distinct) <= singly_up_to else _FOLDS
    fold_of = np.random.default_rng(seed).permutation(len(distinct))[group.ravel()] % count
    fraction = 1 if count == len(distinct) else min(1, _ENOUGH_SCORED_ROWS / len(designs))
    return [np.flatnonzero(fold_of == fold) for fold in range(int(np.ceil(count * fraction)))]


def explained(actual: Floats, forecast: Floats) -> float | None:
    if np.ptp(actual) == 0:
        return None
    return float(1 - np.mean((actual - forecast) ** 2) / np.var(actual))
