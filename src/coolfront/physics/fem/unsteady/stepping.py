"""Implicit steps in time, of any length, by the third-order backward difference.

Second order is not enough: at 35 steps a period it put the mean pressure drop of a vortex street
3.5 % low.
"""

from functools import lru_cache

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.fem.iteration import Equation, iterate
from coolfront.physics.fem.sparse import Factors

PATIENCE = 10  # iterations on one factorisation
FACTORING = 20  # new factors cost as much as this many iterations
AHEAD = 4  # steps: factors are made for the middle of the time that they will serve
LEADING = 11 / 6  # the weight of the new state, once steps are of one length
FLOOR = 1e-8  # a correction this small ends the iteration, however little the state changes


class Stepper:
    """Marches an equation from a state that has been at rest until time 0.

    Each step iterates until the correction is below `precision` times the change over the step.
    """

    def __init__(self, equation: Equation, state: Floats, step: float, precision: float) -> None:
        self.equation, self.precision = equation, precision
        self.times, self.states = step * np.arange(0, -4, -1), np.tile(state, (4, 1))
        self.rate = np.zeros_like(state)
        self._factors: Factors | None = None
        self._step, self._costs = 0.0, [0]  # the iterations of each step on those factors

    @property
    def state(self) -> Floats:
        latest: Floats = self.states[0]
        return latest

    def reaction(self) -> Floats:
        """The residual with its inertia: zero, except where values are held."""
        return self.equation.residual(self.state, self.rate)

    def change(self, order: int = 1) -> float:
        """The root mean square of the latest difference of this order."""
        difference = np.diff(self.states[: order + 1], order, axis=0)[0].take(self.equation.free)
        weights = self.equation.weights
        return float(np.sqrt(difference**2 @ weights / weights.sum()))

    def advance(self, step: float) -> bool:
        """Take a step. If it does not converge, stay put and return False."""
        equation, times = self.equation, np.r_[self.times[0] + step, self.times]
        ago = tuple(np.round((times - times[0]) / step, 9))
        weights = _weights(ago[:4], 1) / step
        shift, history = weights[0], weights[1:] @ self.states[:3]

        def residual(state: Floats) -> Floats:
            return equation.residual(state, shift * state + history)

        state = _weights(ago[1:], 0) @ self.states
        tolerance = self.precision * self.change() + FLOOR
        # New factors pay once a step costs more than the average since the last ones were made.
        average = (FACTORING + sum(self._costs)) / len(self._costs)
        is_stale = step != self._step or self._costs[-1] > average
        for ahead in (AHEAD, 0, 0):
            if self._factors is None or is_stale:
                jacobian = equation.jacobian(state + ahead * (state - self.state), LEADING / step)
                self._factors = Factors(equation.unknowns, jacobian)
                self._step, self._costs = step, []
            state, error, used = iterate(
                equation, residual, self._factors, state, tolerance, PATIENCE
            )
            self._costs.append(used)
            if error < tolerance:
                self.times, self.states = times[:4], np.vstack([state, self.states[:3]])
                self.rate = shift * state + history
                return True
            is_stale = True
        return False


@lru_cache(maxsize=16)
def _weights(times: tuple[float, ...], derivative: int) -> Floats:
    """Those that give the value, or the slope, at time 0 of the polynomial through these times."""
    weights: Floats = np.linalg.inv(np.vander(times, increasing=True))[derivative]
    return weights
