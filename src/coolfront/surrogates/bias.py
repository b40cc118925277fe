"""A simulator's bias against a few tests, at designs that were not tested.

    test(x) - simulated(x) = constant + size * (smooth(x) + slope * simulated(x)) + noise

Three tests cannot determine the size of the part that varies, so several compete by evidence.
Shapes: n tests, m points, b hypotheses.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ndtri, softmax

from coolfront.arrays import Columns, Floats

# The size of the varying part, as a fraction of the typical bias, with its prior probability.
_SIZES = {0.05: 0.3, 0.15: 0.3, 0.4: 0.25, 1.0: 0.15}
# The constant is all but free: tests outrank the simulator.
_CONSTANT = 10.0
# Tests that agree exactly still leave room for a bias of this fraction of the response's spread.
_LEAST_BIAS = 0.1
# The noise of a test with no stated uncertainty, as a fraction of the varying part's size.
_UNSTATED_NOISE = 0.3
# Parts and mountings may scatter beyond any stated uncertainty: by this fraction of the typical
# bias, with its prior probability.
_SCATTERS = {0.0: 0.95, 1.0: 0.05}


@dataclass(frozen=True)
class Points(Columns):
    """`positions` are in the unit cube, and `simulated` is on the scale of the bias."""

    positions: Floats
    simulated: Floats


@dataclass(frozen=True)
class Bias:
    """`variances` are those of the `differences`, and `is_stated` says which of them are known.

    `spread` is the standard deviation of the simulated response over the study's runs.
    """

    tests: Points
    differences: Floats
    variances: Floats
    is_stated: Floats
    spread: float

    def draw(self, points: Points, quantiles: Floats) -> tuple[Floats, Floats]:
        """The mean bias at each point, (m,), and a sample for each quantile level, (s, m)."""
        whiteners, whitened, probabilities = self._fit
        explained = whiteners @ self._covariance(self.tests, points)
        means = np.einsum("bi,bim->bm", whitened, explained)
        own = self._sizes[:, None] ** 2 * (1 + self._trend(points) ** 2) / 2 + self._constant**2
        own += self._scatters[:, None] ** 2
        deviations = np.sqrt(np.maximum(own - np.sum(explained**2, axis=1), 0))
        # The golden ratio deals the levels out evenly, so that each size's tails are sampled.
        deal = np.argsort(np.argsort(quantiles)) * (np.sqrt(5) - 1) / 2 % 1
        sizes = np.searchsorted(np.cumsum(probabilities)[:-1], deal)
        return probabilities @ means, means[sizes] + deviations[sizes] * ndtri(quantiles)[:, None]

    @cached_property
    def _typical(self) -> float:
        seen = np.sqrt(np.mean(self.differences**2 + self.variances))
        return max(float(seen), _LEAST_BIAS * self.spread) or 1e-12

    @property
    def _sizes(self) -> Floats:
        return np.array([self._typical * size for size, _ in product(_SIZES, _SCATTERS)])

    @property
    def _scatters(self) -> Floats:
        return np.array([self._typical * scatter for _, scatter in product(_SIZES, _SCATTERS)])

    @property
    def _constant(self) -> float:
        return _CONSTANT * self._typical

    @cached_property
    def _fit(self) -> tuple[Floats, Floats, Floats]:
        """For each size: the inverse Cholesky factor, the whitened tests, and its probability."""
        covariance = self._covariance(self.tests, self.tests)
        unstated = (_UNSTATED_NOISE * self._sizes[:, None]) ** 2 * (1 - self.is_stated)
        diagonal = np.einsum("bii->bi", covariance)
        diagonal += self.variances + unstated + self._scatters[:, None] ** 2 + 1e-10 * diagonal
        whiteners = np.linalg.inv(np.linalg.cholesky(covariance))
        whitened = whiteners @ self.differences
        evidence = np.sum(np.log(whiteners.diagonal(0, 1, 2)) - whitened**2 / 2, axis=1)
        return (
            whiteners,
            whitened,
            softmax(evidence + np.log(np.outer([*_SIZES.values()], [*_SCATTERS.values()])).ravel()),
        )

    def _trend(self, points: Points) -> Floats:
        centred = points.simulated - self.tests.simulated.mean()
        return np.asarray(centred / (max(self.spread, self.tests.simulated.std()) or np.inf))

    def _covariance(self, first: Points, second: Points) -> Floats:
        """The smooth part is Matérn 3/2, with the width of the space for its length."""
        distance = np.sqrt(3) * cdist(first.positions, second.positions)
        smooth = (1 + distance) * np.exp(-distance)
        varying = (smooth + np.outer(self._trend(first), self._trend(second))) / 2
        return np.asarray(self._constant**2 + self._sizes[:, None, None] ** 2 * varying)
