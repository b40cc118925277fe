"""b Gaussian processes on n runs, with fixed hyperparameters: the kernel's scales, then the bend.

Each one's overall variance is integrated out, so its forecasts are Student's t in the warped
response.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from coolfront.arrays import Floats
from coolfront.surrogates.gp.kernel import Coded, Kernel
from coolfront.surrogates.gp.warp import Warp

# The prior on the overall variance is worth one run with a standardised value of 1.
_PRIOR_RUNS = 1.0
_PRIOR_SQUARES = 1.0
_BEND_STEP = 1e-6
# Runs far outside the bounds have variances so large that their rounding exceeds the noise.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Rows:
    """Coded runs, their values as shares of the span, and extra noise for distrusted ones."""

    points: Coded
    shares: Floats
    extra_noise: Floats


class Members:
    def __init__(self, rows: Rows, hyperparameters: Floats) -> None:
        self.rows, self.hyperparameters = rows, hyperparameters
        self.kernel = Kernel(hyperparameters[:, :-1])
        self.warp = Warp.fitted(hyperparameters[:, -1:], rows.shares)
        self.targets = self.warp.forward(rows.shares)
        covariance = self.kernel.between(rows.points, rows.points)
        diagonal = np.einsum("bii->bi", covariance)
        diagonal += _ROUNDING * diagonal + self.kernel.noise + rows.extra_noise
        self._factors = np.linalg.cholesky(covariance)
        self._log_determinant = 2 * np.log(self._factors.diagonal(0, 1, 2)).sum(axis=1)
        pairs = zip(self._factors, self.targets, strict=True)
        self.weights = np.array([lapack.dpotrs(factor.T, targets)[0] for factor, targets in pairs])
        self.freedom = _PRIOR_RUNS + np.count_nonzero(rows.extra_noise == 0) - 1
        self.variance = (_PRIOR_SQUARES + np.vecdot(self.targets, self.weights)) / self.freedom

    @cached_property
    def whiteners(self) -> Floats:
        """The inverses of the Cholesky factors, which take the factors' place in memory."""
        factors = vars(self).pop("_factors")
        for factor in factors:
            factor[:] = lapack.dtrtri(factor.T, overwrite_c=True)[0].T
        return np.asarray(factors)

    @cached_property
    def _stretch(self) -> Floats:
        return self._log_stretch(self.warp)

    def log_likelihood(self) -> Floats:
        fit = self._log_determinant + self.freedom * np.log(self.variance)
        return np.asarray(self._stretch - fit / 2)

    def slopes(self) -> tuple[Floats, Floats]:
        """The log likelihood's gradient, and Fisher's information: its expected curvature."""
        whiteners, (count, size) = self.whiteners[:, None], self.hyperparameters.shape
        whitened = whiteners @ self.kernel.slopes(self.rows.points) @ whiteners.mT
        flat, traces = whitened.reshape(count, size - 1, -1), whitened.trace(0, 2, 3)
        bent, stretch = self._bend_slopes()
        scaled = np.stack([self.targets, bent], axis=2) / np.sqrt(self.variance)[:, None, None]
        misses, moved = np.moveaxis(self.whiteners @ scaled, 2, 0)

        outer = (misses[:, :, None] * misses[:, None, :]).reshape(count, 1, -1)
        gradient = np.c_[(np.vecdot(flat, outer) - traces) / 2, stretch - np.vecdot(misses, moved)]
        information = np.zeros((count, size, size))
        shared = traces[:, :, None] * traces[:, None, :] / (len(self.rows.shares) + 2)
        information[:, :-1, :-1] = (flat @ flat.mT - shared) / 2
        information[:, -1, -1] = np.vecdot(moved, moved)
        return gradient, information

    def predict(self, points: Coded, believed: Coded) -> tuple[Floats, Floats]:
        """The location and scale of the warped result, were the believed runs as forecast."""
        kernel = self.kernel
        cross = kernel.between(self.rows.points, points)
        explained = self.whiteners @ cross
        spread = kernel.own_variance(points) - np.einsum("bij,bij->bj", explained, explained)
        if len(believed):
            known = self.whiteners @ kernel.between(self.rows.points, believed)
            among = kernel.between(believed, believed) - known.mT @ known
            toward = kernel.between(believed, points) - known.mT @ explained
            among += kernel.noise[..., None] * np.eye(len(believed))
            spread -= np.einsum("bij,bij->bj", toward, np.linalg.inv(among) @ toward)
        scale = np.sqrt(self.variance[:, None] * (np.maximum(spread, 0) + kernel.noise))
        return (self.weights[:, None] @ cross)[:, 0], scale

    def _bend_slopes(self) -> tuple[Floats, Floats]:
        """Of the targets and of the log stretch, by the bend."""
        nudged = Warp.fitted(self.warp.bend + _BEND_STEP, self.rows.shares)
        bent = nudged.forward(self.rows.shares) - self.targets
        return bent / _BEND_STEP, (self._log_stretch(nudged) - self._stretch) / _BEND_STEP

    def _log_stretch(self, warp: Warp) -> Floats:
        # One run's worth goes to the mean, which was taken from the runs themselves.
        count = len(self.rows.shares)
        return np.asarray(warp.log_slopes(self.rows.shares).sum(axis=1) * (count - 1) / count)
