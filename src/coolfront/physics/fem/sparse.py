"""Sparse factors, with the ordering found once for a mesh instead of once for each matrix."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spilu, splu

from coolfront.arrays import Floats, Indices
from coolfront.errors import SolverError

Matrix: TypeAlias = Any  # a scipy.sparse array


def elimination_order(cells: Indices, count: int) -> Indices:
    """The nodes in minimum-degree order."""
    # The ordering is that of the matrix plus its transpose, so each pair of nodes is needed once.
    rows, columns = (cells[:, side].ravel() for side in np.triu_indices(cells.shape[1], 1))
    diagonal = np.arange(count)
    places = np.r_[np.minimum(rows, columns), diagonal], np.r_[np.maximum(rows, columns), diagonal]
    graph = sparse.csc_array((np.r_[np.zeros(len(rows)), np.ones(count)], places), (count, count))
    # SciPy shows its ordering only on a factorisation, so ask for one that drops everything.
    dropped = spilu(
        graph,
        drop_tol=1.0,
        fill_factor=1,
        relax=1,
        panel_size=1,
        permc_spec="MMD_AT_PLUS_A",
        options={"SymmetricMode": True},
    )
    return np.argsort(dropped.perm_c)


class Factors:
    """The LU factors of a CSR matrix whose unknowns are in elimination order."""

    def __init__(self, matrix: Matrix) -> None:
        try:
            # Pivoting off the diagonal would undo the ordering and multiply the fill. The transpose
            # needs no conversion, and SuperLU solves with it 30 % faster.
            self._lu = splu(
                matrix.T, permc_spec="NATURAL", diag_pivot_thresh=0, relax=1, panel_size=4
            )
        except RuntimeError as error:
            raise SolverError(f"the discrete equations are singular ({error}).") from error

    def solve(self, right: Floats) -> Floats:
        solution: Floats = self._lu.solve(right, "T")
        return solution
