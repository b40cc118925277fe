"""A batch of b Gaussian processes of the reference, each linked to one guide by one hypothesis.

With z the warped and standardised guide, and e the error of its emulator, a member's prior is

    mean = slope * z
    covariance = slope_spread² z z' + bias² + slope² cov(e, e') + size² discrepancy(x, x')

The covariance has an overall factor of about 1, which is integrated out.

Shapes: b members, n runs of the reference, m designs to forecast.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import gammaln, logsumexp, stdtr

from coolfront.arrays import Floats, Indices, floats
from coolfront.problem.space import Space
from coolfront.surrogates.gp.kernel import Coded, Kernel
from coolfront.surrogates.gp.warp import Span, Warp
from coolfront.surrogates.guided.emulator import Emulated, Emulator
from coolfront.surrogates.guided.hypotheses import Hypotheses, hypotheses

# The least ratio of a warp's slope at the guide's nearest run to that at a design beyond the runs.
_LEAST_SLOPE_RATIO = 0.1
# The prior on the covariance's overall factor is worth one run.
_PRIOR_RUNS = 1.0
# For forecasts, that run's residual is this: the mixture's wider members supply the rest.
_PRIOR_RESIDUAL = 0.5
_IMPOSSIBLE = -1e4  # a log density that can still be subtracted


@dataclass(frozen=True)
class _Sites:
    """Designs as the members see them. `stretch` is the derivative of z by the emulator's scale."""

    points: Coded
    emulated: Emulated
    z: Floats
    stretch: Floats


@dataclass(frozen=True)
class Links:
    """`pending` designs reduce the variance as if they had been run (kriging believer)."""

    space: Space
    emulator: Emulator
    priors: Hypotheses
    designs: Floats
    values: Floats
    pending: Floats

    @classmethod
    def of(cls, space: Space, emulator: Emulator, designs: Floats, values: Floats) -> "Links":
        is_known = tuple(column in emulator.columns for column in range(len(space)))
        priors = hypotheses(is_known, len(_warp_parameters(emulator)))
        return cls(space, emulator, priors, designs, values, designs[:0])

    def members(self, kept: Indices) -> "Links":
        return replace(self, priors=self.priors.rows(kept))

    def rows(self, kept: Indices) -> "Links":
        return replace(self, designs=self.designs[kept], values=self.values[kept])

    @property
    def _freedom(self) -> float:
        """Of the estimate of the covariance's overall factor."""
        return _PRIOR_RUNS + len(self.values)

    @cached_property
    def log_posterior(self) -> Floats:
        """The log of each member's prior probability times its density of the runs' values."""
        logs = np.log(self._whiteners.diagonal(0, 1, 2)) + self._log_jacobians
        return np.asarray(
            self.priors.log_prior + logs.sum(axis=1) + _log_student(self._squares, len(self.values))
        )

    def left_out(self) -> tuple[Floats, Floats, Floats]:
        """Each run as the other runs see it, (b, n) each.

        These are the log posterior without it, its forecast, and the probability of a lower value.
        """
        precisions, count = self._precisions, len(self.values)
        misses, squares = self._weights / precisions, self._squares[:, None]
        others = np.maximum(squares - misses**2 * precisions, 0)
        own = _log_student(squares, count) - _log_student(others, count - 1)
        own += np.log(precisions) / 2 + self._log_jacobians
        deviates = misses * np.sqrt(precisions * (self._freedom - 1) / (_PRIOR_RUNS + others))
        expected = self.outward(self._residuals - misses + self._means(self._runs), np.s_[:])
        below = np.where(self._log_jacobians > _IMPOSSIBLE, stdtr(self._freedom - 1, deviates), 0)
        return self.log_posterior[:, None] - own, expected, below

    def location(self, designs: Floats) -> Floats:
        return self._conditioned(self._sites(designs))[0]

    def predict(self, designs: Floats) -> tuple[Floats, Floats]:
        """The location and scale of the warped reference, (b, m) each."""
        location, cross = self._conditioned(sites := self._sites(designs))
        explained = self._whiteners @ cross
        variance = self._own_variance(sites) - np.einsum("bij,bij->bj", explained, explained)
        return location, np.sqrt(self._factor * (np.maximum(variance, 0) + self._noise(sites)))

    def outward(self, warped: Floats, members: Indices | slice) -> Floats:
        """From the scale of these members, one for each row, to the response's own."""
        return self._span.outward(self._warp.of_members(members).inverse(warped))

    @cached_property
    def _span(self) -> Span:
        """The guide's, without the floor that its least run sets: the reference may be far less."""
        return replace(self.emulator.process.span, keeps_sign=False)

    @cached_property
    def _warp(self) -> Warp:
        parameters = np.array(_warp_parameters(self.emulator))[:, None]
        guide = self._span.inward(self.emulator.process.values).clip(0, 1)
        return Warp.fitted(parameters, guide).of_members(self.priors.warp)

    @cached_property
    def _kernel(self) -> Kernel:
        return Kernel(self.priors.scales)

    @cached_property
    def _runs(self) -> _Sites:
        return self._sites(np.vstack([self.designs, self.pending]))

    @cached_property
    def _whiteners(self) -> Floats:
        """The inverse Cholesky factors of the covariance of the runs, and then the pending ones."""
        covariance = self._covariance(self._runs, self._runs)
        diagonal = np.einsum("bii->bi", covariance)
        diagonal += self._noise(self._runs) + 1e-11 * diagonal
        return np.linalg.inv(np.linalg.cholesky(covariance))

    @cached_property
    def _residuals(self) -> Floats:
        """A value beyond a member's offset has no warp. It stands at the mean, with no density."""
        with np.errstate(all="ignore"):
            warped = self._warp.forward(self._span.inward(self.values))
        residuals = warped - self._means(self._runs)[:, : len(self.values)]
        return np.where(np.isfinite(residuals), residuals, 0.0)

    @cached_property
    def _log_jacobians(self) -> Floats:
        with np.errstate(all="ignore"):
            logs = self._warp.log_derivatives(self._span.inward(self.values))
        return np.where(np.isfinite(logs), logs - np.log(self._span.width), _IMPOSSIBLE)

    @cached_property
    def _weights(self) -> Floats:
        whiteners = self._whiteners[:, : len(self.values), : len(self.values)]
        return np.asarray(whiteners.mT @ (whiteners @ self._residuals[..., None]))[..., 0]

    @cached_property
    def _squares(self) -> Floats:
        return np.asarray(np.vecdot(self._residuals, self._weights))

    @cached_property
    def _precisions(self) -> Floats:
        """Of each run, given the others."""
        whiteners = self._whiteners[:, : len(self.values), : len(self.values)]
        return np.asarray(np.einsum("bij,bij->bj", whiteners, whiteners))

    @cached_property
    def _factor(self) -> Floats:
        """The covariance's overall factor for forecasts, from the leave-one-out residuals.

        The likelihood's own estimate is too large where the discrepancy is smoother than assumed.
        """
        squares = np.sum(self._weights**2 / self._precisions, axis=1, keepdims=True)
        freedom = max(self._freedom - 2, 1)  # the bias and the slope take one each
        return np.asarray((_PRIOR_RUNS * _PRIOR_RESIDUAL**2 + squares) / freedom)

    def _sites(self, designs: Floats) -> _Sites:
        variables, emulated = self.space.variables.values(), self.emulator.at(designs)
        declared = tuple(variable.scale == "log" for variable in variables)
        logged = tuple(variable.low > 0 for variable in variables)
        points = Coded.of(self.space, designs, [declared, logged])
        own, warp = self.emulator.process.members.warp, self._warp
        [normalised] = own.inverse(emulated.location)
        # Beyond the guide's runs, its forecast might pass the offset of another warp.
        growth = np.expm1(warp.parameter)
        least = _LEAST_SLOPE_RATIO * np.minimum(1 + growth, 1)
        inside = np.where(1 + growth * normalised < least, (least - 1) / growth, normalised)
        with np.errstate(divide="ignore"):
            stretch = np.exp(warp.log_derivatives(inside) - own.log_derivatives(normalised))
        points = points.part(self.priors.is_logged.astype(int))
        return _Sites(points, emulated, warp.forward(inside), stretch)

    def _means(self, sites: _Sites) -> Floats:
        return self.priors.slope[:, None] * sites.z

    def _conditioned(self, sites: _Sites) -> tuple[Floats, Floats]:
        """The posterior mean, and the covariance with the runs."""
        cross = self._covariance(self._runs, sites)
        change = (self._weights[:, None] @ cross[:, : len(self.values)])[:, 0]
        return self._means(sites) + change, cross

    def _covariance(self, first: _Sites, second: _Sites) -> Floats:
        priors = self.priors
        covariance = self._kernel.between(first.points, second.points)
        covariance *= priors.size[:, None, None] ** 2
        covariance += priors.bias[:, None, None] ** 2
        covariance += (priors.slope_spread[:, None] ** 2 * first.z)[..., None] * second.z[:, None]
        errors = (priors.slope[:, None] ** 2 * first.stretch)[..., None] * second.stretch[:, None]
        covariance += errors * self.emulator.covariance(first.emulated, second.emulated)
        return covariance

    def _own_variance(self, sites: _Sites) -> Floats:
        priors = self.priors
        variance = priors.size[:, None] ** 2 * self._kernel.own_variance(sites.points)
        variance += priors.bias[:, None] ** 2 + (priors.slope_spread[:, None] * sites.z) ** 2
        error = (priors.slope[:, None] * sites.stretch) ** 2
        return floats(variance + error * self.emulator.variance(sites.emulated))

    def _noise(self, sites: _Sites) -> Floats:
        """The reference's own, and the guide's, which may be roughness that the two share."""
        priors = self.priors
        own = priors.noise[:, None] ** 2 + priors.size[:, None] ** 2 * self._kernel.noise
        return floats(own + (priors.slope[:, None] * sites.stretch) ** 2 * self.emulator.noise)


def _log_student(squares: Floats, count: int) -> Floats:
    """The log density of so many whitened values, with their common variance integrated out."""
    prior, freedom = _PRIOR_RUNS, _PRIOR_RUNS + count
    constant = gammaln(freedom / 2) - gammaln(prior / 2) - count / 2 * np.log(np.pi * prior)
    return np.asarray(constant - freedom / 2 * np.log1p(squares / prior))


def _warp_parameters(emulator: Emulator) -> list[float]:
    """The warp that the guide's runs chose, twice; the plain logarithm, if there is one; none."""
    span, [(_, hyperparameters)] = emulator.process.span, emulator.process.settings
    own = float(hyperparameters[-1])
    return [own, own, span.logarithm_parameter if span.low > 0 else own, 0.0]


def log_evidence(links: list[Links]) -> float:
    """With equal prior probability for each guide."""
    return float(logsumexp([each.log_posterior for each in links]) - np.log(len(links)))
