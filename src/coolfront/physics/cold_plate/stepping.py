"""Time stepping by Alexander's two-stage, L-stable, second-order Runge-Kutta scheme.

Steps come in blocks of one length, so that a block needs one factorisation. Each block's steps
are longer than the last's, because the fast transients have died by then.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from coolfront.arrays import Floats
from coolfront.physics.cold_plate.balance import Balance

GAMMA = 1 - math.sqrt(0.5)  # the length of a stage, in steps
STEPS_PER_BLOCK = 8
GROWTH = 4
# Second-order schemes overshoot after a sudden start, such as cold coolant entering a warm plate.
# A few backward-Euler stages damp that first.
DAMPING_STAGES = 4


@dataclass(frozen=True)
class Step:
    """The state at `time`, and the states and weights (in s) that integrate over the step."""

    time: float
    rise: Floats
    quadrature: list[tuple[Floats, float]]


def march(
    balance_for: Callable[[float], Balance],
    heat: Floats,
    rise: Floats,
    block_ends: list[float],
    refinement: int,
) -> Iterator[Step]:
    """Step from time 0 to the last of `block_ends`. `balance_for` takes a stage's length."""
    time, slope = 0.0, 0 * rise
    steps, damping = refinement * STEPS_PER_BLOCK, DAMPING_STAGES
    for end in block_ends:
        step = (end - time) / (steps + damping * GAMMA)
        stage = GAMMA * step
        balance = balance_for(stage)
        for _ in range(damping):
            time, rise = time + stage, balance.solve(heat, rise, rise)
            yield Step(time, rise, [(rise, stage)])
        for _ in range(steps):
            middle = balance.solve(heat, rise, rise + stage * slope)
            slope = (middle - rise) / stage
            start = rise + (step - stage) * slope
            time, rise = time + step, balance.solve(heat, start, start + stage * slope)
            slope = (rise - start) / stage
            yield Step(time, rise, [(middle, step - stage), (rise, stage)])
        damping = 0


def block_ends(first: float, duration: float) -> list[float]:
    """The last block shrinks to fit, so the answer is continuous in both arguments."""
    ends, end, length = [], first, first
    while end < duration * (1 - 1e-9):
        ends.append(end)
        length *= GROWTH
        end += length
    return [*ends, duration]
