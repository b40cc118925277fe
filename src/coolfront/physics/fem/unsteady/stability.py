"""Whether a steady flow is stable: the growing mode of the linearised equations, if there is one.

A mode varies as exp(rate · t), where (J + rate · M) mode = 0. Arnoldi's method runs on
(J + shift · M)⁻¹ M, whose eigenvalues are 1 / (shift − rate). For a real, positive shift, those of
all growing modes lie outside a disc that holds all the others, whatever their frequency. They show
soonest where the frequency is near the shift.
"""

from typing import NamedTuple

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.fem.flow import Flow
from coolfront.physics.fem.sparse import Factors

FEWEST, MOST, BETWEEN_LOOKS = 20, 150, 5  # Arnoldi steps
BAND = 4  # one shift judges the modes whose rates are up to this many times as large
SHARP = 0.2  # a growth rate is known once its uncertainty is below this fraction of it


class Mode(NamedTuple):
    rate: complex  # growth rate + i · angular frequency
    shape: Floats  # a state: the mode at one instant


def growing_mode(
    flow: Flow, state: Floats, seed: Floats, lowest: float, highest: float
) -> Mode | None:
    """The fastest-growing mode that the first successful shift shows, or None for a stable flow.

    `seed` is a state that every mode has a part in. The shifts rise from `lowest` until they cover
    `highest`, the largest angular frequency that the flow may shed at. A mode that cannot be told
    from a growing one is returned too: only a march in time can decide.
    """
    shift = lowest
    while True:
        mode = _arnoldi(flow, state, seed, shift, min(BAND * shift, 2 * max(highest, shift)))
        if mode or (shift := 3 * shift) >= highest:
            return mode


def _arnoldi(flow: Flow, steady: Floats, seed: Floats, shift: float, reach: float) -> Mode | None:
    factors, state = Factors(flow.unknowns, flow.jacobian(steady, shift)), np.zeros_like(seed)

    def apply(vector: Floats) -> Floats:
        state[flow.free] = vector
        image: Floats = factors.solve(flow.inertia(state)[flow.free]) * flow.weights
        return image

    basis, hessenberg = np.empty((MOST + 1, len(flow.free))), np.zeros((MOST + 1, MOST))
    basis[0] = apply(seed[flow.free])
    basis[0] /= np.linalg.norm(basis[0])
    for steps in range(1, MOST + 1):
        known, new = basis[:steps], apply(basis[steps - 1])
        for _ in range(2):
            parts = known @ new
            new -= parts @ known
            hessenberg[:steps, steps - 1] += parts
        hessenberg[steps, steps - 1] = remainder = np.linalg.norm(new)
        basis[steps] = new / remainder
        if steps < FEWEST or steps % BETWEEN_LOOKS:
            continue
        values, vectors = np.linalg.eig(hessenberg[:steps, :steps])
        rates = shift - 1 / values
        residuals = remainder * np.abs(vectors[-1])
        doubt = residuals / np.abs(values) ** 2
        # Ritz values far from the shift belong to the mesh's finest, most damped modes.
        growth = np.where(np.abs(rates) < reach, rates.real, -np.inf)
        if not (growth + doubt > 0).any():
            return None
        lead = growth.argmax()
        if doubt[lead] < SHARP * growth[lead]:
            break
    if growth[lead] <= 0:
        return None
    state[flow.free] = vectors[:, lead].real @ known
    return Mode(complex(rates[lead].real, abs(rates[lead].imag)), state)
