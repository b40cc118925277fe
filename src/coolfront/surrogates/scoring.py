"""How well a kind of surrogate forecasts runs that it has not seen.

Each fold is fitted from scratch, so nothing is chosen on the rows that it is scored on.
"""

from dataclasses import dataclass

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.surrogates.base import Surrogate, Training, even_shares
from coolfront.surrogates.forecaster import INTERVAL, KINDS

_LEAVE_ONE_OUT_UP_TO = 32
_FOLDS = 8
_ENOUGH_SCORED_ROWS = 70
_DRAWS = 512


@dataclass(frozen=True)
class Score:
    """`r2` is on the rows fitted; the others are on `rows` held-out rows. None means unknown."""

    kind: str
    r2: float | None = None
    q2: float | None = None
    rmse: float | None = None
    mae: float | None = None
    coverage: float | None = None
    rows: int = 0


def score(
    kind: str, fitted: Surrogate, training: Training, seed: int, test: Training | None = None
) -> Score:
    """Score on the test rows if there are any, else by cross-validation."""
    if len(np.unique(training.designs, axis=0)) < max(len(training.space) + 2, 4):
        return Score(kind)  # any model passes through so few runs
    if test is not None and len(test):
        actual, forecasts = test.values, _forecast(fitted, test.designs)
    else:
        folds = _folds(training.designs, seed)
        actual = training.values[np.concatenate(folds)]
        everything = np.arange(len(training))
        models = (KINDS[kind].fit(training.rows(np.delete(everything, f)), seed) for f in folds)
        forecasts = np.hstack(
            [_forecast(m, training.designs[f]) for m, f in zip(models, folds, strict=True)]
        )
    centre, low, high = forecasts
    return Score(
        kind,
        r2=_explained(training.values, fitted.predict(training.designs).centre),
        q2=_explained(actual, centre),
        rmse=float(np.sqrt(np.mean((actual - centre) ** 2))),
        mae=float(np.mean(np.abs(actual - centre))),
        coverage=float(np.mean((low <= actual) & (actual <= high))),
        rows=len(actual),
    )


def _folds(designs: Floats, seed: int) -> list[Indices]:
    """Repeats of a design are held out together: one would give the others away."""
    distinct, group = np.unique(designs, axis=0, return_inverse=True)
    count = len(distinct) if len(distinct) <= _LEAVE_ONE_OUT_UP_TO else _FOLDS
    fold_of = np.random.default_rng(seed).permutation(len(distinct))[group.ravel()] % count
    needed = int(np.ceil(count * min(1, _ENOUGH_SCORED_ROWS / len(designs))))
    return [np.flatnonzero(fold_of == fold) for fold in range(needed)]


def _forecast(model: Surrogate, designs: Floats) -> Floats:
    distribution = model.predict(designs)
    bounds = np.quantile(distribution.draw(even_shares(_DRAWS)), INTERVAL, axis=0)
    return np.vstack([distribution.centre, bounds])


def _explained(actual: Floats, forecast: Floats) -> float | None:
    if np.ptp(actual) == 0:
        return None
    return float(1 - np.mean((actual - forecast) ** 2) / np.var(actual))
