"""Finds the split of a flow at which every route loses the same pressure."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import solve_banded

from coolfront.arrays import Floats
from coolfront.errors import SolverError

TOLERANCE = 1e-6  # on the last change of a flow; Newton's method leaves about its square
MOST_ITERATIONS = 100
LONGEST_STEP = 0.2
NUDGE = 1e-8


def flow_split(losses: Callable[[Floats], Floats], fractions: Floats) -> Floats:
    """By a damped Newton's method from these `fractions`, whose sum is kept.

    `losses` takes a row of them for each of several trials, and gives each route's loss in each.
    The unknowns are the flows round the loops between neighbouring passes. A loop feels only its
    neighbours, so three trials give every slope, however many passes there are.
    """
    loops = np.arange(fractions.size - 1)
    nudged = loops % 3 == np.arange(4)[:, None]  # the last trial is not nudged
    for _ in range(MOST_ITERATIONS):
        trials = losses(fractions + NUDGE * _in_passes(nudged))
        trials = trials / np.abs(trials).max()
        excess = -np.diff(trials)
        slopes = np.pad((excess[:-1] - excess[-1]) / NUDGE, ((0, 0), (1, 1)))
        bands = np.stack([slopes[loops % 3, loops + offset] for offset in range(3)])
        # Far from the answer, this acts as the inertia of the coolant in each pass.
        inertia = np.abs(trials[-1] - trials[-1].mean()).max() / LONGEST_STEP
        step = solve_banded((1, 1), bands + inertia * np.array([[-1], [2], [-1]]), -excess[-1])
        fractions = fractions + _in_passes(step)
        if np.abs(step).max() < TOLERANCE:
            return fractions
    raise SolverError(
        f"No steady split of the flow between the {fractions.size} passes was found. Use a wider "
        "header_width, fewer passes or less flow."
    )


def _in_passes(loop_flows: Floats) -> Floats:
    """A loop's flow goes out through one pass and back through the next."""
    return np.diff(loop_flows.astype(float), prepend=0, append=0)
