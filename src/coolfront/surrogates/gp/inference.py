"""Priors on the hyperparameters, and draws from their posterior."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag, cholesky
from scipy.optimize import minimize

from coolfront.arrays import Floats
from coolfront.problem.space import Space
from coolfront.surrogates.gp.member import Member, Rows
from coolfront.surrogates.gp.warp import Span

# No hyperparameter strays further from its prior mean than this many standard deviations.
_REACH = 4.5
_STEPS_BETWEEN_DRAWS = 8
_STEP_SIZE = 0.55

# The priors are normal in the logarithms. For (relevance, roughness): the covariance for one
# variable, since what matters to the trend tends to matter to the detail; then a shared part.
_OWN_COVARIANCE = np.array([[1.44, 0.6], [0.6, 1.0]])
_SHARED_COVARIANCE = np.diag([0.25, 0.81])
# For the quadratic, Matérn and noise variances, relative to the linear part.
_POWER_LAW_MEANS = (-2.0, -2.0, -9.0)
_FREE_FORM_MEANS = (-1.0, -0.5, -9.0)
_VARIANCE_SPREADS = (1.7, 2.0, 3.0)


@dataclass(frozen=True)
class Hypothesis:
    """A kind of response: which variables act through their logarithm, and how it is bent."""

    logged: tuple[bool, ...]
    bend: float
    bend_spread: float
    power_law: bool

    @cached_property
    def prior(self) -> tuple[Floats, Floats]:
        """The mean and a square root of the covariance of the hyperparameters."""
        count = len(self.logged)
        by_variable = np.kron(_OWN_COVARIANCE, np.eye(count))
        by_variable += np.kron(_SHARED_COVARIANCE, np.ones((count, count)))
        others = np.diag([*_VARIANCE_SPREADS, self.bend_spread]) ** 2
        # The more variables there are, the less each is expected to matter.
        scales = np.repeat(np.log([3 / count, 1.1 / count]), count)
        variances = _POWER_LAW_MEANS if self.power_law else _FREE_FORM_MEANS
        root = cholesky(block_diag(by_variable, others), lower=True)
        return np.array([*scales, *variances, self.bend]), root


def hypotheses(space: Space, designs: Floats, values: Floats, span: Span) -> list[Hypothesis]:
    """A power law, a power law above an offset, and a response of no special form."""
    variables = list(space.variables.values())
    positive = designs.min(axis=0) > 0
    can_log = tuple(bool(p and v.low > 0) for v, p in zip(variables, positive, strict=True))
    declared = tuple(v.scale == "log" and can for v, can in zip(variables, can_log, strict=True))
    if len(np.unique(values)) <= max(2, len(values) // 2):
        # Tied values reward any bend that pulls them apart from the rest.
        return [Hypothesis(declared, 0.0, 1e-3, power_law=False)]
    log_bend = span.log_bend if span.keeps_sign else 0.0
    found = [Hypothesis(declared, 0.0, 1.0, power_law=False)]
    found.append(Hypothesis(can_log, max(log_bend, 1.0) * (span.low > 0), 1.0, power_law=True))
    if span.keeps_sign:
        found.append(Hypothesis(can_log, log_bend, 0.1, power_law=True))
    return found


class Posterior:
    """The hyperparameters under one hypothesis, in coordinates where the prior is N(0, I)."""

    def __init__(self, hypothesis: Hypothesis, rows: Rows) -> None:
        self.hypothesis, self.rows = hypothesis, rows
        self._mean, self._root = hypothesis.prior
        size = len(self._mean)
        self._mode = minimize(
            self._cost,
            np.zeros(size),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-_REACH, _REACH)] * size,
            options={"maxiter": 40, "ftol": 1e-4},
        ).x
        self.best = self._member(self._mode)
        curvature = np.eye(size) + self._root.T @ self.best.information() @ self._root
        stiffness, self._axes = np.linalg.eigh(curvature)
        self._stiffness = np.maximum(stiffness, 1.0)
        # Laplace's approximation.
        self.log_evidence = float(
            self.best.log_likelihood()
            - self._mode @ self._mode / 2
            - np.log(self._stiffness).sum() / 2
        )

    def draws(self, rng: np.random.Generator) -> Iterator[Floats]:
        """A Metropolis chain whose proposals keep Laplace's approximation invariant (pCN)."""
        spread = self._axes / np.sqrt(self._stiffness) @ self._axes.T

        def log_weight(offset: Floats) -> float:
            position = self._mode + spread @ offset
            if np.abs(position).max() > _REACH + 1:
                return -np.inf
            return float(
                self._member(position).log_likelihood()
                + (offset @ offset - position @ position) / 2
            )

        offset = np.zeros(len(self._mode))
        current = log_weight(offset)
        while True:
            for _ in range(_STEPS_BETWEEN_DRAWS):
                trial = np.sqrt(1 - _STEP_SIZE**2) * offset + _STEP_SIZE * rng.normal(
                    size=len(offset)
                )
                proposed = log_weight(trial)
                if -rng.exponential() < proposed - current:
                    offset, current = trial, proposed
            yield self._mean + self._root @ (self._mode + spread @ offset)

    def _member(self, position: Floats) -> Member:
        return Member(self.rows, self._mean + self._root @ position)

    def _cost(self, position: Floats) -> tuple[float, Floats]:
        member = self._member(position)
        cost = float(position @ position / 2 - member.log_likelihood())
        return cost, position - self._root.T @ member.gradient()
