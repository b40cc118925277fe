"""The steady flow, stable or not."""

from coolfront.arrays import Floats
from coolfront.physics.fem.flow import Flow
from coolfront.physics.fem.iteration import iterate
from coolfront.physics.fem.sparse import Factors

TOLERANCE = 1e-5  # root mean square of the last correction, for a speed of about 1
FACTORISATIONS = 12
PATIENCE = 20  # iterations on one factorisation, which costs about as much
DAMPING = 2.0


def steady_flow(
    flow: Flow, start: Floats, refinement: float = 1, factorisations: int | None = None
) -> Floats | None:
    """The state, or None where the iteration finds none. `start` carries the boundary values.

    The first matrix is Picard's. The rest are Newton's, damped as by a step in time that lengthens
    as the corrections shrink (pseudo-transient continuation). The tolerance follows the error of
    a mesh with this `refinement`.
    """
    state, shift, tolerance = start, 0.0, TOLERANCE / refinement**3
    for attempt in range(factorisations or FACTORISATIONS):
        factors = Factors(flow.unknowns, flow.jacobian(state, shift, picard=attempt == 0))
        state, error, _ = iterate(flow, flow.residual, factors, state, tolerance, PATIENCE)
        if error < tolerance:
            return state
        if error > 1:  # as large as the flow itself: it diverges
            break
        shift = min(DAMPING * error, 0.5)
    return None
