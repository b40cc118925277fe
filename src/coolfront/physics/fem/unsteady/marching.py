"""Flow and heat marched together, with steps that follow the flow's own pace."""

from collections.abc import Callable, Iterator

import numpy as np

from coolfront.arrays import Floats
from coolfront.errors import SolverError
from coolfront.physics.fem.flow import Flow
from coolfront.physics.fem.heat import Heat
from coolfront.physics.fem.unsteady.stepping import Stepper

ANGLE = 0.16  # radians of the flow's oscillation in one step
# Of each step's iteration, as a fraction of the step's change. The flow's sets the steps too.
PRECISION, PRECISION_OF_HEAT = 0.08, 0.2
REVIEW = 16  # steps between changes of the step's length, each of which costs new factors


def march(
    flow: Flow,
    heat: Heat,
    start: tuple[Floats, Floats],
    frequency: float,
    fineness_at: Callable[[float], float] = lambda time: 1,
) -> Iterator[tuple[Stepper, Stepper]]:
    """The flow and the temperature after each step, without end.

    `frequency` is a guess at the angular frequency. `fineness_at` says how many times shorter than
    usual the steps are, at each time.
    """
    fineness = fineness_at(0)
    first = step = 0.8 * ANGLE / fineness / frequency
    moving = Stepper(flow, start[0], step, PRECISION / fineness)
    warming = Stepper(heat, start[1], step, PRECISION_OF_HEAT / fineness)
    while True:
        changes = np.zeros(2)
        for count in range(1, round(REVIEW * fineness) + 1):
            while not moving.advance(step):
                if (step := step / 2) < first / 200:
                    raise _stalled("flow", moving, 2 * step)
            heat.carry(flow.carrier(moving.state))
            if not warming.advance(step):
                raise _stalled("temperature", warming, step)
            yield moving, warming
            if count % 4 == 0:
                changes += moving.change(1), moving.change(2)
        # In an oscillation, the second difference over the first is the angle of a step.
        fineness = fineness_at(moving.times[0])
        stretch = ANGLE / fineness * changes[0] / changes[1] if changes[1] else 1.0
        if not 0.85 < stretch < 1.35:
            step = min(step * min(max(stretch, 0.5), 1.5), 4 * first)


def _stalled(field: str, stepper: Stepper, step: float) -> SolverError:
    return SolverError(
        f"the {field} did not converge at time {stepper.times[0]:.4g}, with steps of {step:.2g}."
    )
