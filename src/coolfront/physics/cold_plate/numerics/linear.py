"""Solves the network's linear equations at a cost that grows about as the number of nodes.

The plate is thin and its boxes are long, so the strong links lie within a cross-section, or within
a cell. Those form a narrow band of the matrix, which is solved exactly. What that leaves is smooth
through the thickness, and is solved exactly on a 2D network of groups of nodes. GMRES joins both.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.linalg import LinAlgError, cho_solve_banded, cholesky_banded
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, gmres, splu

from coolfront.arrays import Floats, Indices

Inverse = Callable[[Floats], Floats]

REDUCTION = 0.02  # of the error in one solve; the caller iterates on the properties in any case
# Before the exact factors, which take minutes round a small source on a thick plate.
ITERATIONS, RESTARTS = 100, 6


def factorise(matrix: csr_array) -> Inverse:
    # The matrix is diagonally dominant, so it needs no pivoting and can keep a symmetric ordering.
    options = {"SymmetricMode": True}
    factors = splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)
    solve: Inverse = factors.solve
    return solve


def two_level(matrix: csr_array, groups: Indices, bandwidth: int, negligible: float = 0) -> Inverse:
    """An inverse to within REDUCTION, which balances the heat of every group exactly.

    A first answer below `negligible`, in K, is not improved.
    """
    try:
        approximate = _band_then_groups(matrix, groups, bandwidth)
    except LinAlgError:  # the cells' heat rises with temperature faster than they can lose it
        return factorise(matrix)
    operator = LinearOperator(matrix.shape, lambda rise: approximate(matrix @ rise), dtype=float)
    exact = cache(lambda: factorise(matrix))

    def solve(heat: Floats) -> Floats:
        rise = approximate(heat)
        if np.abs(rise).max() < negligible:
            return rise
        rest = approximate(heat - matrix @ rise)
        allowed = REDUCTION * np.linalg.norm(rise)
        if np.linalg.norm(rest) > allowed:
            rest, failed = gmres(operator, rest, atol=allowed, restart=ITERATIONS, maxiter=RESTARTS)
            if failed:
                return exact()(heat)
        return rise + rest

    return solve


def _band_then_groups(matrix: csr_array, groups: Indices, bandwidth: int) -> Inverse:
    size = groups.size
    band, alone = np.zeros((bandwidth + 1, size)), np.bincount(groups)[groups] == 1
    band[0] = matrix.diagonal()
    for offset in range(1, bandwidth + 1):
        # The coolant's links are not symmetric. Its nodes are groups of their own.
        band[offset, :-offset] = np.where(alone[offset:], 0, matrix.diagonal(-offset))
    factor = cholesky_banded(band, lower=True, check_finite=False)

    spread = csr_array((np.ones(size), groups, np.arange(size + 1)))
    gathered = spread.T.tocsr() @ matrix
    coarse = factorise(gathered @ spread)

    def approximate(heat: Floats) -> Floats:
        rise: Floats = cho_solve_banded((factor, True), heat, check_finite=False)
        rise += coarse(np.bincount(groups, heat) - gathered @ rise)[groups]
        return rise

    return approximate
