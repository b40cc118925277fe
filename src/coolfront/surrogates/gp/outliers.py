"""Outlier detection: screening by leave-one-out residuals, then a test by a refit."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from coolfront.arrays import Floats, Indices, Mask
from coolfront.surrogates.base import CONFIRMING_DISTANCE, GROSS_ERROR, Training
from coolfront.surrogates.gp.members import Members
from coolfront.surrogates.gp.mixture import Mixture

# From a residual's least size, as a fraction of the span, to the false alarm rate that it must
# beat. A small residual does little harm, so it needs far stronger evidence.
_FALSE_ALARM_RATES = {0.1: 0.02, 0.01: 1e-6}
_SCREENING_RATE = 0.1
_FAR_OUT = 15.0
_ROWS_PER_OUTLIER = 15
_FAR_LEVERAGE = 0.5
_RIDGE = 1e-3


def suspect_rows(members: Members, training: Training, most: int) -> Indices:
    """At most `most` rows with a large leave-one-out residual, or a value far from all others."""
    # A few rows in the wrong unit hide each other from a leave-one-out test, but not from this one.
    deviation = np.abs(training.values - np.median(training.values))
    far = (deviation > _FAR_OUT * np.quantile(deviation, 0.7)) & ~training.trusted

    whitener, weights = members.whiteners[0], members.weights[0].copy()  # the likeliest member's
    # The precision matrix is whitener.T @ whitener, of which only the diagonal is kept.
    precisions, freedom = np.einsum("ij,ij->j", whitener, whitener), members.freedom
    squares = members.variance[0] * freedom
    surprise = -ndtri(_SCREENING_RATE / len(training))
    open_rows = np.flatnonzero(~training.trusted & ~far).tolist()
    found: list[int] = np.flatnonzero(far).tolist() if far.sum() <= most else []
    # Among few runs, any two or three can be made to look wrong by a model that leaves them out.
    most = min(most, len(found) + max(1, len(training) // _ROWS_PER_OUTLIER))
    while open_rows and len(found) < most:
        misfits = weights[open_rows] ** 2 / precisions[open_rows]
        squares, freedom = squares - misfits.max(), freedom - 1
        # Each row taken out makes the rest look tighter, so later ones must stand out more.
        if misfits.max() < (surprise + bool(found)) ** 2 * squares / freedom:
            break
        found.append(row := open_rows.pop(int(misfits.argmax())))
        # Leaving the row out projects its column out of the whitener.
        influence = whitener[:, row] @ whitener / precisions[row]
        weights -= influence * weights[row]
        precisions -= influence**2 * precisions[row]
        whitener = whitener - np.outer(whitener[:, row], influence)
    return np.array(found, dtype=np.intp)


def contradicted(training: Training, rows: Indices, forecast: Mixture) -> dict[int, float]:
    """The outliers among `rows`, worst first, with the values predicted without them."""
    values, expected = training.values[rows], forecast.centre
    miss, span = np.abs(values - expected), forecast.span.width
    is_gross = miss > GROSS_ERROR * span
    # Runs that crowd along a front make a model overconfident far from it.
    widening = np.where(is_gross, 1, np.maximum(1, _leverage(training, rows) / _FAR_LEVERAGE))
    false_alarms = 2 * len(training) * forecast.tail(values, widening)
    tests = [(miss > x * span) & (false_alarms < rate) for x, rate in _FALSE_ALARM_RATES.items()]
    wrong = np.any(tests, axis=0) & (miss > training.response.noise(expected, training.values))
    wrong &= is_gross | ~_confirmed(training, rows, miss)
    return {int(rows[i]): float(expected[i]) for i in np.argsort(-miss) if wrong[i]}


def _leverage(training: Training, rows: Indices) -> Floats:
    """Each row's leverage under a linear model of the other rows."""
    positions = training.space.positions(training.designs)
    plane = np.column_stack([np.ones(len(training)), positions])
    others = np.delete(plane, rows, axis=0)
    information = others.T @ others + _RIDGE * np.eye(plane.shape[1])
    return np.asarray(np.vecdot(plane[rows], np.linalg.solve(information, plane[rows].T).T))


def _confirmed(training: Training, rows: Indices, miss: Floats) -> Mask:
    """Whether a run close by has much the same surprising value."""
    positions = training.space.positions(training.designs)
    close = cdist(positions[rows], positions) <= CONFIRMING_DISTANCE
    close[np.arange(len(rows)), rows] = False
    alike = np.abs(training.values - training.values[rows, None]) < 0.4 * miss[:, None]
    return np.asarray((close & alike).any(axis=1))
