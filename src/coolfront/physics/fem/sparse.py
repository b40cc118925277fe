"""From the cells' matrices to sparse factors, with the ordering found once for a mesh."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spilu, splu

from coolfront.arrays import Floats, Indices
from coolfront.errors import SolverError

Matrix: TypeAlias = Any  # a scipy.sparse array


def elimination_ranks(cells: Indices, count: int) -> Indices:
    """Each node's place in a minimum-degree order."""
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
    return np.asarray(dropped.perm_c)


class Unknowns:
    """The entries of a state that are solved for.

    `shared` and `own` are each cell's entries: those that its neighbours have too, and the rest.
    `free` lists the shared ones that are not held, in the `order` given, and then the cells' own.
    """

    def __init__(self, shared: Indices, own: Indices, order: Indices, size: int) -> None:
        self.entries, self.free = np.hstack([shared, own]), np.r_[order, own.ravel()]
        self.count = len(order)
        number = np.full(size, self.count, np.int32)  # held entries go to one spare place
        number[order] = np.arange(self.count)
        self.places = number[shared]
        ones = np.ones(shared.size), self.places.ravel(), np.arange(shared.size + 1, dtype=np.int32)
        # It adds the cells' parts of a vector into the shared unknowns.
        self.summing = sparse.csc_array(ones, (self.count + 1, shared.size)).tocsr()[:-1]

    def transposed_sum(self, term: Floats) -> Matrix:
        """The transpose of the matrix that the cells make on their shared entries, as CSC."""
        width = self.places.shape[1]
        columns = np.repeat(self.places, width, axis=0).ravel()
        starts = np.arange(0, term.size + 1, width, dtype=np.int32)
        rows = term.transpose(0, 2, 1).ravel(), columns, starts
        whole = (self.summing @ sparse.csr_array(rows, (self.places.size, self.count + 1))).tocsc()
        return sparse.csc_array((whole.data, whole.indices, whole.indptr[:-1]), (self.count,) * 2)


class Factors:
    """Solves with the matrix that the cells' matrices add up to.

    Each cell's own unknowns are eliminated first (static condensation), and SuperLU does the rest.
    """

    def __init__(self, unknowns: Unknowns, term: Floats) -> None:
        self._unknowns, shared = unknowns, unknowns.places.shape[1]
        try:
            inverse = np.linalg.inv(term[:, shared:, shared:])
            self._back = inverse @ term[:, shared:, :shared]
            self._forth = np.hstack([term[:, :shared, shared:] @ inverse, inverse])
            condensed = term[:, :shared, :shared] - term[:, :shared, shared:] @ self._back
            # Pivoting off the diagonal would undo the ordering and multiply the fill. SuperLU
            # solves faster with the factors of the transpose.
            self._lu = splu(
                unknowns.transposed_sum(condensed),
                permc_spec="NATURAL",
                diag_pivot_thresh=0,
                relax=1,
                panel_size=4,
            )
        except (RuntimeError, np.linalg.LinAlgError) as error:
            raise SolverError(f"the discrete equations are singular ({error}).") from error

    def solve(self, right: Floats) -> Floats:
        """Both vectors are of the free entries."""
        count, places = self._unknowns.count, self._unknowns.places
        cells, width = places.shape
        passed = self._forth @ right[count:].reshape(cells, -1, 1)
        loads = right[:count] - self._unknowns.summing @ passed[:, :width].ravel()
        shared = np.append(self._lu.solve(loads, "T"), 0)
        own = passed[:, width:] - self._back @ shared.take(places)[..., None]
        return np.concatenate([shared[:-1], own.ravel()])
