"""The hyperparameters' priors, MAP fit, Laplace evidence and posterior samples."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np
from scipy.linalg import block_diag, cholesky
from scipy.special import gammaln, logsumexp

from coolfront.arrays import Floats, Indices
from coolfront.problem.space import Space
from coolfront.surrogates.gp.members import Members, Rows
from coolfront.surrogates.gp.warp import Span

# No hyperparameter strays further from its prior mean than this many standard deviations.
_BOUND = 4.5
_MOST_MAP_STEPS = 20
_LONGEST_STEP = 3.0
# In the log posterior: a fit stops when a step promises less than the tolerance, or when it cannot
# come within the gap of the best hypothesis.
_TOLERANCE = 0.1
_ABANDON_GAP = 8.0
_CHAIN_STEPS = 6
_STEP_SIZE = 0.7

# The priors are normal in the logarithms. For (relevance, roughness): the covariance for one
# variable, since what matters to the trend tends to matter to the detail; then a shared part.
_OWN_COVARIANCE = np.array([[1.44, 0.6], [0.6, 1.0]])
_SHARED_COVARIANCE = np.diag([0.25, 0.81])
# For the quadratic, Matérn and noise variances, relative to the linear part. The spreads are wide,
# since results range from exact formulas to rough CFD.
_VARIANCE_MEANS = {
    "power law": (-7.0, -2.0, -13.0),
    "free": (-1.0, -0.5, -13.0),
    "polynomial": (-4.0, -18.0, -20.0),
}
_VARIANCE_SPREADS = (3.2, 2.7, 5.0)
_KINK_MEAN, _KINK_SPREAD = -4.0, 3.0


@dataclass(frozen=True)
class Hypothesis:
    """A prior for one form of response: the inputs taken by their logarithm, and the warp."""

    logged: tuple[bool, ...]
    warp_mean: float
    warp_spread: float
    form: Literal["power law", "free", "polynomial"]

    @property
    def prior(self) -> tuple[Floats, Floats]:
        """The mean and a square root of the covariance of the hyperparameters."""
        count = len(self.logged)
        # The more variables there are, the less each is expected to matter.
        scales = np.repeat(np.log([3 / count, 1.1 / count]), count)
        variances = _VARIANCE_MEANS[self.form]
        mean = np.array([*scales, *variances, _KINK_MEAN, self.warp_mean])
        return mean, _prior_root(count, self.warp_spread)


@cache
def _prior_root(count: int, warp_spread: float) -> Floats:
    by_variable = np.kron(_OWN_COVARIANCE, np.eye(count))
    by_variable += np.kron(_SHARED_COVARIANCE, np.ones((count, count)))
    others = np.diag([*_VARIANCE_SPREADS, _KINK_SPREAD, warp_spread]) ** 2
    return np.asarray(cholesky(block_diag(by_variable, others), lower=True))


def hypotheses(space: Space, designs: Floats, values: Floats, span: Span) -> list[Hypothesis]:
    """The competing priors: no special form, two power laws, and an exact polynomial.

    One power law has an offset. The polynomial suits a mass or a clearance, whose exactness the
    other priors would take many runs to learn.
    """
    variables = list(space.variables.values())
    positive = designs.min(axis=0) > 0
    can_log = tuple(bool(p and v.low > 0) for v, p in zip(variables, positive, strict=True))
    declared = tuple(v.scale == "log" and can for v, can in zip(variables, can_log, strict=True))
    if len(np.unique(values)) <= max(2, len(np.unique(designs, axis=0)) // 2):
        # Designs that tie reward any warp that pulls them apart from the rest. Repeats are no ties.
        return [Hypothesis(declared, 0.0, 1e-3, "free")]
    has_logarithm = span.keeps_sign and span.low > 0
    logarithm_parameter = span.logarithm_parameter if has_logarithm else 0.0
    found = [Hypothesis(declared, 0.0, 1.0, "free")]
    offset_mean = max(logarithm_parameter, 1.0) * (span.low > 0)
    found.append(Hypothesis(can_log, offset_mean, 1.0, "power law"))
    if has_logarithm:
        found.append(Hypothesis(can_log, logarithm_parameter, 0.1, "power law"))
    return [*found, Hypothesis((False,) * len(variables), 0.0, 1e-6, "polynomial")]


class Posterior:
    """The hyperparameters' posterior under each hypothesis, whitened to a prior of N(0, I)."""

    def __init__(self, hypotheses: list[Hypothesis], rows: Rows) -> None:
        self._rows, self._all = rows, np.arange(len(hypotheses))
        self._means, self._roots = map(np.array, zip(*(h.prior for h in hypotheses), strict=True))
        self._modes, log_posteriors, curvatures = self._map_fit()
        precisions, axes = np.linalg.eigh(curvatures)
        precisions = np.maximum(precisions, 1.0)
        self._spreads = axes / np.sqrt(precisions)[:, None] @ axes.mT
        # Laplace's approximation.
        self.log_evidence: Floats = log_posteriors - np.log(precisions).sum(axis=1) / 2

    @property
    def log_marginal_likelihood(self) -> float:
        """Over all the hypotheses, with the constant of Student's t that `log_evidence` omits."""
        count = len(self._rows.normalised)
        constant = gammaln((count + 1) / 2) - (count + 1) / 2 * np.log(np.pi * count)
        return float(logsumexp(self.log_evidence) - np.log(len(self._all)) + constant)

    def mode(self, hypothesis: int) -> Floats:
        offset = self._roots[hypothesis] @ self._modes[hypothesis]
        return np.asarray(self._means[hypothesis] + offset)

    def draws(self, owners: Indices, rng: np.random.Generator) -> Floats:
        """One posterior sample for each hypothesis in `owners`, by a chain from its mode.

        The Metropolis proposals are preconditioned Crank-Nicolson (pCN), and keep Laplace's
        approximation invariant.
        """
        offsets, current = np.zeros_like(self._modes[owners]), np.full(len(owners), -np.inf)
        found = offsets.copy()
        for step in range(1 + _CHAIN_STEPS):
            innovation = _STEP_SIZE * rng.normal(size=offsets.shape) * bool(step)
            trial = np.sqrt(1 - _STEP_SIZE**2) * offsets + innovation
            positions = self._modes[owners] + np.vecdot(self._spreads[owners], trial[:, None])
            members = self._members(owners, positions.clip(-_BOUND - 1, _BOUND + 1))
            weights = members.log_likelihood() + (trial**2 - positions**2).sum(axis=1) / 2
            taken = -rng.exponential(size=len(owners)) < weights - current
            taken &= np.abs(positions).max(axis=1) <= _BOUND + 1
            offsets[taken], current[taken] = trial[taken], weights[taken]
            found[taken] = members.hyperparameters[taken]
        return found

    def _map_fit(self) -> tuple[Floats, Floats, Floats]:
        """Each hypothesis's mode, with the log posterior and its expected curvature there.

        The steps are Fisher scoring, within a trust radius that shrinks when one fails.
        """
        positions, radii = np.zeros_like(self._means), np.full(len(self._all), _LONGEST_STEP)
        log_posteriors, gradients, curvatures = self._log_posterior(self._all, positions)
        for _ in range(_MOST_MAP_STEPS):
            is_pinned = (np.abs(positions) >= _BOUND) & (positions * gradients > 0)
            pins = 1e9 * is_pinned[..., None] * np.eye(positions.shape[1])
            steps = np.linalg.solve(curvatures + pins, gradients[..., None])[..., 0]
            lengths = np.linalg.norm(steps, axis=1)
            steps *= (radii / np.maximum(lengths, radii))[:, None]
            predicted_rise = np.vecdot(steps, gradients)
            active = self._all[
                (predicted_rise > _TOLERANCE)
                & (log_posteriors + 4 * predicted_rise > log_posteriors.max() - _ABANDON_GAP)
            ]
            if not len(active):
                break
            trial = (positions + steps)[active].clip(-_BOUND, _BOUND)
            found = self._log_posterior(active, trial)
            is_better = found[0] > log_posteriors[active]
            rejected = active[~is_better]
            radii[rejected] = np.minimum(radii, lengths)[rejected] / 3
            state = positions, log_posteriors, gradients, curvatures
            for known, new in zip(state, (trial, *found), strict=True):
                known[active[is_better]] = new[is_better]
        return positions, log_posteriors, curvatures

    def _log_posterior(self, owners: Indices, positions: Floats) -> tuple[Floats, Floats, Floats]:
        """The log posterior, its gradient and its expected curvature."""
        members, roots = self._members(owners, positions), self._roots[owners]
        log_posteriors = members.log_likelihood() - (positions**2).sum(axis=1) / 2
        gradients, information = members.gradients()
        curvatures = np.eye(positions.shape[1]) + roots.mT @ information @ roots
        return log_posteriors, (gradients[:, None] @ roots)[:, 0] - positions, curvatures

    def _members(self, owners: Indices, positions: Floats) -> Members:
        rows = replace(self._rows, points=self._rows.points.part(owners))
        offsets = np.vecdot(self._roots[owners], positions[:, None])
        return Members(rows, self._means[owners] + offsets)
