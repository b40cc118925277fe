"""One Gaussian process with fixed hyperparameters: the kernel's scales, then the bend.

Its overall variance is integrated out, so its forecasts are Student's t in the warped response.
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


@dataclass(frozen=True)
class Rows:
    """Coded runs, their values as shares of the span, and extra noise for distrusted ones."""

    points: Coded
    shares: Floats
    extra_noise: Floats


class Member:
    def __init__(self, rows: Rows, hyperparameters: Floats) -> None:
        self.rows, self.hyperparameters = rows, hyperparameters
        self.kernel = Kernel(hyperparameters[:-1])
        self.warp = Warp.fitted(float(hyperparameters[-1]), rows.shares)
        self.targets = self.warp.forward(rows.shares)
        covariance = self.kernel.between(rows.points, rows.points)
        covariance.flat[:: len(covariance) + 1] += self.kernel.noise + rows.extra_noise
        self._factor = np.linalg.cholesky(covariance)
        self._log_determinant = 2 * np.log(self._factor.diagonal()).sum()
        self.weights = lapack.dpotrs(self._factor.T, self.targets)[0]
        self.freedom = _PRIOR_RUNS + np.count_nonzero(rows.extra_noise == 0) - 1
        self.variance = (_PRIOR_SQUARES + self.targets @ self.weights) / self.freedom

    @cached_property
    def whitener(self) -> Floats:
        """The inverse of the Cholesky factor, which takes the factor's place in memory."""
        return np.asarray(lapack.dtrtri(vars(self).pop("_factor").T, overwrite_c=True)[0].T)

    def precision(self) -> Floats:
        return self.whitener.T @ self.whitener

    def log_likelihood(self) -> float:
        stretch = self._log_stretch(self.warp)
        return float(stretch - (self._log_determinant + self.freedom * np.log(self.variance)) / 2)

    def gradient(self) -> Floats:
        misfit = np.outer(self.weights, self.weights) / self.variance - self.precision()
        by_scales = np.tensordot(self._covariance_slopes, misfit) / 2
        target_slopes, stretch_slope = self._bend_slopes()
        return np.append(by_scales, stretch_slope - self.weights @ target_slopes / self.variance)

    def information(self) -> Floats:
        """Fisher's information on the hyperparameters: the expected curvature of the likelihood."""
        whitened = self.whitener @ self._covariance_slopes @ self.whitener.T
        flat, traces = whitened.reshape(len(whitened), -1), np.einsum("kii->k", whitened)
        information = np.zeros((len(flat) + 1, len(flat) + 1))
        information[:-1, :-1] = (
            flat @ flat.T - np.outer(traces, traces) / (len(self.targets) + 2)
        ) / 2
        information[-1, -1] = np.sum((self.whitener @ self._bend_slopes()[0]) ** 2) / self.variance
        return information

    def predict(self, points: Coded, believed: Coded) -> tuple[Floats, Floats]:
        """The location and scale of the warped result, were the believed runs as forecast."""
        cross = self.kernel.between(self.rows.points, points)
        explained = self.whitener @ cross
        spread = self.kernel.own_variance(points) - np.einsum("ij,ij->j", explained, explained)
        if count := len(believed.columns):
            known = self.whitener @ self.kernel.between(self.rows.points, believed)
            among = self.kernel.between(believed, believed) - known.T @ known
            toward = self.kernel.between(believed, points) - known.T @ explained
            among += self.kernel.noise * np.eye(count)
            spread -= np.einsum("ij,ij->j", toward, np.linalg.solve(among, toward))
        scale = np.sqrt(self.variance * (np.maximum(spread, 0) + self.kernel.noise))
        return self.weights @ cross, scale

    @cached_property
    def _covariance_slopes(self) -> Floats:
        return self.kernel.slopes(self.rows.points)

    def _bend_slopes(self, step: float = 1e-4) -> tuple[Floats, float]:
        shares = self.rows.shares
        below, above = (Warp.fitted(self.warp.bend + offset, shares) for offset in (-step, step))
        targets = above.forward(shares) - below.forward(shares)
        return targets / (2 * step), (self._log_stretch(above) - self._log_stretch(below)) / (
            2 * step
        )

    def _log_stretch(self, warp: Warp) -> float:
        # One run's worth goes to the mean, which was taken from the runs themselves.
        return float(warp.log_slopes(self.rows.shares).mean() * (len(self.targets) - 1))
