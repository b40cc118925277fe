"""Newton's method with old factors, sped up by Anderson mixing."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from scipy.linalg.lapack import dposv

from coolfront.arrays import Floats, Indices
from coolfront.physics.fem.sparse import Factors, Unknowns


class Equation(Protocol):
    """residual(state, ∂state/∂t) = 0, at the `free` entries of the state."""

    unknowns: Unknowns
    free: Indices
    weights: Floats  # 1 for each free entry that counts in a test of convergence, else 0

    def residual(self, state: Floats, rate: Floats | None = None) -> Floats: ...

    def jacobian(self, state: Floats, shift: float = 0.0) -> Floats: ...


class Attempt(NamedTuple):
    state: Floats
    error: float  # the root mean square of the last correction
    iterations: int


def iterate(
    equation: Equation,
    residual: Callable[[Floats], Floats],
    factors: Factors,
    start: Floats,
    tolerance: float,
    patience: int,
) -> Attempt:
    """The best state found: at the tolerance, or once `patience` iterations cannot reach it."""
    free, weights = equation.free, equation.weights
    state, count = start.copy(), weights.sum()
    targets, steps = np.empty((2, patience, len(free)))
    errors = np.empty(patience)
    best = Attempt(start, np.inf, 0)
    for i in range(patience):
        step = factors.solve(residual(state)[free])
        targets[i], steps[i] = state[free] - step, step * weights
        errors[i] = error = float(np.sqrt(steps[i] @ steps[i] / count))
        if not error < 3 * best.error:
            break
        state[free] = _mixed(targets[: i + 1], steps[: i + 1]) if i else targets[0]
        if error < best.error:
            best = Attempt(state.copy(), error, i + 1)
        expected = error * (error / errors[i - 4]) ** ((patience - i) / 4) if i > 4 else 0
        if error < tolerance or expected > 10 * tolerance:
            break
    return best._replace(iterations=i + 1)


def _mixed(targets: Floats, steps: Floats) -> Floats:
    """The affine combination of the targets whose combined step is shortest."""
    gram = steps @ steps.T
    gram.flat[:: len(gram) + 1] *= 1 + 1e-10
    _, weights, singular = dposv(gram, np.ones(len(gram)))
    mixed: Floats = targets[-1] if singular else (weights / weights.sum()) @ targets
    return mixed
