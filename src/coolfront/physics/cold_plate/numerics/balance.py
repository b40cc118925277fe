"""The heat balance of the whole network, solved for its steady state or for one implicit step.

    capacity · d(rise)/dt = heat(rise) - (conduction + exchange(rise)) · rise

The coolant's exchange and the cells' heat depend on temperature only weakly, so one factorisation
serves many iterations and many steps.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array, csr_array, diags_array

from coolfront.arrays import Floats
from coolfront.errors import SolverError
from coolfront.physics.cold_plate.numerics.linear import Inverse

TOLERANCE = 2e-3  # K, on the last change; the error that is left is about twenty times smaller
MOST_ITERATIONS = 100
SWINGING = 0.7  # halve the changes when one turns back by more than this fraction of the one before
SLOW_CONVERGENCE = 0.3  # refactor when a change is more than this fraction of the one before


def conduction(size: int, first: ArrayLike, second: ArrayLike, conductance: ArrayLike) -> csr_array:
    """The matrix that takes temperatures to the heat that leaves each node through these links.

    The three arrays are broadcast against each other.
    """
    a, b, g = (part.ravel() for part in np.broadcast_arrays(first, second, conductance))
    rows, columns = np.concatenate([a, b, a, b]), np.concatenate([a, b, b, a])
    return coo_array((np.concatenate([g, g, -g, -g]), (rows, columns)), (size, size)).tocsr()


@dataclass(frozen=True)
class Heat:
    """What each node releases, in W: `base`, `slope` for each K of its rise, and the `rest`."""

    base: Floats
    slope: Floats
    rest: Callable[[Floats], Floats | float] = lambda rise: 0.0

    def at(self, rise: Floats) -> Floats:
        return self.base + self.slope * rise + self.rest(rise)


class Balance:
    """Backward-Euler steps of one length. An infinite step gives the steady state."""

    def __init__(
        self,
        capacity: Floats,
        conduction: csr_array,
        exchange: Callable[[Floats], coo_array],
        invert: Callable[[csr_array], Inverse],
        step: float = math.inf,
    ) -> None:
        self._inertia = capacity / step
        self._fixed = (conduction + diags_array(self._inertia)).tocsr()
        self._exchange, self._invert = exchange, invert
        self._inverse: Inverse | None = None

    def solve(self, heat: Heat, start: Floats, guess: Floats) -> Floats:
        """The rises one step after `start`."""
        stored = self._inertia * start
        rise, relaxation = guess, 1.0
        last_change, last_correction = math.inf, np.zeros(rise.size)
        for _ in range(MOST_ITERATIONS):
            exchange = self._exchange(rise)
            if self._inverse is None:
                self._inverse = self._invert(self._fixed + exchange - diags_array(heat.slope))
            lost = self._fixed @ rise + exchange @ rise
            correction = self._inverse(heat.at(rise) + stored - lost)
            change = float(np.abs(correction).max())
            if change < TOLERANCE:
                return rise + correction
            # Parallel passes can swing: a warm one is thinner, draws more flow, and cools.
            if change > SWINGING * last_change and correction @ last_correction < 0:
                relaxation /= 2
            rise = rise + relaxation * correction
            if change > SLOW_CONVERGENCE * last_change:
                self._inverse = None
            last_change, last_correction = change, correction
        raise SolverError(
            f"The temperatures still change by {last_change:.2g} K after {MOST_ITERATIONS} "
            "iterations on the coolant's properties. Raise the flow or lower the load, or give "
            "the coolant as a table of fixed properties."
        )
