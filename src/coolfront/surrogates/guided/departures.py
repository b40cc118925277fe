"""Runs of the reference that depart far from a guide which the other runs follow."""

import numpy as np
from scipy.special import softmax

from coolfront.arrays import Floats
from coolfront.surrogates.base import LEAST_DESIGNS, Training
from coolfront.surrogates.guided.links import Links

# How often a study whose runs are all sound has one of them named.
_FALSE_ALARM_RATE = 0.002
# A departure counts from this fraction of the guide's standard deviation.
_LEAST_MISS = 0.5
# The other runs follow a guide if they give this probability to hypotheses that take it as it is.
_FOLLOWING = 0.8
_ROWS_PER_DEPARTURE = 4


def departures(guides: list[Links], training: Training) -> dict[int, float]:
    """The rows that depart, worst first, with the values that the other runs suggest."""
    found: dict[int, float] = {}
    rows = np.arange(len(training))
    while len(rows) > LEAST_DESIGNS and len(found) < len(training) // _ROWS_PER_DEPARTURE:
        own = [links.rows(rows) for links in guides] if found else guides
        tails, expected = _judged(own, training.rows(rows))
        if 2 * len(rows) * tails.min() > _FALSE_ALARM_RATE:
            break
        found[int(rows[tails.argmin()])] = float(expected[tails.argmin()])
        rows = np.delete(rows, tails.argmin())
    return found


def _judged(guides: list[Links], training: Training) -> tuple[Floats, Floats]:
    """Each row's tail probability, which is 1 where it may not be named, and its forecast."""
    log_posteriors, expected, below = np.concatenate([g.left_out() for g in guides], axis=1)
    shares = softmax(log_posteriors, axis=0)
    is_whole = np.concatenate([links.priors.slope == 1 for links in guides])
    is_followed = shares[is_whole].sum(axis=0) >= _FOLLOWING
    following = softmax(log_posteriors[is_whole], axis=0)
    forecast = expected[shares.argmax(axis=0), np.arange(len(training))]
    tails = (following * below[is_whole]).sum(axis=0)
    spread = min(float(np.std(links.emulator.process.values)) for links in guides)
    misses = np.abs(training.values - forecast)
    is_large = misses > _LEAST_MISS * np.minimum(spread, np.abs(forecast))
    is_large &= misses > training.response.noise(forecast, training.values)
    may_be_named = is_followed & is_large & ~training.trusted
    return np.where(may_be_named, np.minimum(tails, 1 - tails), 1.0), forecast
