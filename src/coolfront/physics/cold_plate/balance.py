"""The heat balance of the whole network, solved for its steady state or for one implicit step.

    capacity · d(rise)/dt = heat - (conduction + exchange(rise)) · rise

Only the coolant's exchange depends on temperature, and weakly, so one factorisation serves many
iterations and many steps.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array
from scipy.sparse.linalg import splu

from coolfront.arrays import Floats
from coolfront.errors import SolverError

TOLERANCE = 2e-3  # K, on the last change; the error that is left is about twenty times smaller
MOST_ITERATIONS = 100
SLOW_CONVERGENCE = 0.3  # refactor when a change is more than this share of the one before


def factorise(matrix: csr_array) -> Callable[[Floats], Floats]:
    # The matrix is diagonally dominant, so it needs no pivoting and can keep a symmetric ordering.
    factors = splu(
        matrix.tocsc(),
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )
    solve: Callable[[Floats], Floats] = factors.solve
    return solve


class Balance:
    """Backward-Euler steps of one length. An infinite step gives the steady state."""

    def __init__(
        self,
        capacity: Floats,
        conduction: csr_array,
        exchange: Callable[[Floats], coo_array],
        step: float = math.inf,
    ) -> None:
        self._inertia = capacity / step
        self._fixed = (conduction + diags_array(self._inertia)).tocsr()
        self._exchange = exchange
        self._inverse: Callable[[Floats], Floats] | None = None

    def solve(self, heat: Floats, start: Floats, guess: Floats) -> Floats:
        """The rises one step after `start`."""
        supply = heat + self._inertia * start
        rise, last_change = guess, math.inf
        for _ in range(MOST_ITERATIONS):
            exchange = self._exchange(rise)
            if self._inverse is None:
                self._inverse = factorise(self._fixed + exchange)
            correction = self._inverse(supply - self._fixed @ rise - exchange @ rise)
            rise = rise + correction
            change = float(np.abs(correction).max())
            if change < TOLERANCE:
                return rise
            if change > SLOW_CONVERGENCE * last_change:
                self._inverse = None
            last_change = change
        raise SolverError(
            f"The temperatures still change by {last_change:.2g} K after {MOST_ITERATIONS} "
            "iterations on the coolant's properties. Raise the flow or lower the load, or give "
            "the coolant as a table of fixed properties."
        )
