"""What the tests of the finite elements share."""

import numpy as np
from scipy import sparse


def assembled(equation, term):
    """The whole matrix on the free entries, with nothing condensed."""
    entries = equation.unknowns.entries
    places = np.broadcast_arrays(entries[:, :, None], entries[:, None, :])
    whole = sparse.csc_array((term.ravel(), tuple(part.ravel() for part in places)))
    return whole[equation.free][:, equation.free]
