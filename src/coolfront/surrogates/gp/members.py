"""A batch of b Gaussian processes on n runs, each with fixed hyperparameters.

A row of hyperparameters holds the kernel's scales, then the warp parameter. Each member's overall
variance is integrated out, so its predictions are Student's t in the warped response.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from coolfront.arrays import Floats, floats
from coolfront.surrogates.gp.kernel import Coded, Kernel
from coolfront.surrogates.gp.warp import Warp

# The prior on the overall variance is worth one run with a standardised value of 1.
_PRIOR_RUNS = 1.0
_PRIOR_SQUARES = 1.0
_WARP_STEP = 1e-6
# Runs far outside the bounds have variances so large that their rounding exceeds the noise.
_ROUNDING = 1e-12
_BLOCK = 256


@dataclass(frozen=True)
class Rows:
    """Coded runs, their values normalised to [0, 1], and extra noise for the outliers."""

    points: Coded
    normalised: Floats
    extra_noise: Floats


class Members:
    def __init__(self, rows: Rows, hyperparameters: Floats) -> None:
        self.rows, self.hyperparameters = rows, hyperparameters
        self.kernel = Kernel(hyperparameters[:, :-1])
        self.warp = Warp.fitted(hyperparameters[:, -1:], rows.normalised)
        self.targets = self.warp.forward(rows.normalised)
        covariance = self.kernel.between(rows.points, rows.points, is_lower=True)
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
    def _log_jacobian(self) -> Floats:
        return self._log_jacobian_of(self.warp)

    def log_likelihood(self) -> Floats:
        fit = self._log_determinant + self.freedom * np.log(self.variance)
        return np.asarray(self._log_jacobian - fit / 2)

    def gradients(self) -> tuple[Floats, Floats]:
        """The log likelihood's gradient, and Fisher's information: its expected curvature."""
        whiteners, (count, size) = self.whiteners[:, None], self.hyperparameters.shape
        whitened = whiteners @ self.kernel.gradients(self.rows.points) @ whiteners.mT
        flat, traces = whitened.reshape(count, size - 1, -1), whitened.trace(0, 2, 3)
        d_targets, d_jacobian = self._warp_gradients()
        scaled = np.stack([self.targets, d_targets], axis=2) / np.sqrt(self.variance)[:, None, None]
        misses, moved = np.moveaxis(self.whiteners @ scaled, 2, 0)

        outer = (misses[:, :, None] * misses[:, None, :]).reshape(count, 1, -1)
        by_scale = (np.vecdot(flat, outer) - traces) / 2
        gradient = np.c_[by_scale, d_jacobian - np.vecdot(misses, moved)]
        information = np.zeros((count, size, size))
        shared = traces[:, :, None] * traces[:, None, :] / (len(self.rows.normalised) + 2)
        information[:, :-1, :-1] = (flat @ flat.mT - shared) / 2
        information[:, -1, -1] = np.vecdot(moved, moved)
        return gradient, information

    def location(self, points: Coded) -> Floats:
        cross = self.kernel.between(self.rows.points, points)
        return floats(self.weights[:, None] @ cross)[:, 0]

    def predict(self, points: Coded, pending: Coded) -> tuple[Floats, Floats]:
        """The location and scale of the warped response, (b, m) each.

        The `pending` designs reduce the scale as if they had been observed (kriging believer).
        """
        kernel = self.kernel
        cross = kernel.between(self.rows.points, points)
        explained = self._whitened(cross)
        variance = kernel.own_variance(points) - np.einsum("bij,bij->bj", explained, explained)
        if len(pending):
            known = self._whitened(kernel.between(self.rows.points, pending))
            among = kernel.between(pending, pending) - known.mT @ known
            toward = kernel.between(pending, points) - known.mT @ explained
            among += kernel.noise[..., None] * np.eye(len(pending))
            variance -= np.einsum("bij,bij->bj", toward, np.linalg.inv(among) @ toward)
        scale = np.sqrt(self.variance[:, None] * (np.maximum(variance, 0) + kernel.noise))
        return (self.weights[:, None] @ cross)[:, 0], scale

    def _whitened(self, cross: Floats) -> Floats:
        """`whiteners @ cross` in blocks of rows, which skip the zeros above the diagonal."""
        ends = range(_BLOCK, cross.shape[1] + _BLOCK, _BLOCK)
        blocks = [self.whiteners[:, end - _BLOCK : end, :end] @ cross[:, :end] for end in ends]
        return np.concatenate(blocks, axis=1) if len(blocks) > 1 else floats(blocks[0])

    def _warp_gradients(self) -> tuple[Floats, Floats]:
        """The derivatives of the targets and of the log Jacobian by the warp parameter."""
        nudged = Warp.fitted(self.warp.parameter + _WARP_STEP, self.rows.normalised)
        d_targets = nudged.forward(self.rows.normalised) - self.targets
        d_jacobian = self._log_jacobian_of(nudged) - self._log_jacobian
        return d_targets / _WARP_STEP, d_jacobian / _WARP_STEP

    def _log_jacobian_of(self, warp: Warp) -> Floats:
        # The mean was estimated from these runs, which takes one degree of freedom.
        count, logs = len(self.rows.normalised), warp.log_derivatives(self.rows.normalised)
        return np.asarray(logs.sum(axis=1) * (count - 1) / count)
