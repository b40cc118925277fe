"""The time steps of a transient solve. They depend on the cells and their duty alone.

Few different lengths are used, because each needs a factorisation.
"""

from collections.abc import Iterator

import numpy as np

from coolfront.physics.cold_plate.battery.duty import Duty
from coolfront.physics.cold_plate.numerics.stepping import GAMMA, Interval

STEPS_PER_BLOCK = 8
GROWTH = 4
# Second-order schemes overshoot after a sudden start, such as cold coolant entering a warm plate.
# A few backward-Euler stages damp that first.
DAMPING_STAGES = 4
# A step releases its heat evenly. This is how far that may stray from the profile, as a fraction of
# the most heat that the profile releases within one time constant.
HEAT_TOLERANCE = 0.003


def schedule(duty: Duty, time_constant: float, refinement: int) -> list[Interval]:
    """With about `refinement` times the default steps."""
    if duty.is_constant:
        return list(growing_blocks(time_constant, duty.duration, refinement))
    first, *rest = _halved_to_fit(duty, time_constant, refinement)
    length = first.length / DAMPING_STAGES
    return [Interval(n * length, length, damped=True) for n in range(DAMPING_STAGES)] + rest


def growing_blocks(first: float, duration: float, refinement: int) -> Iterator[Interval]:
    """Each block's steps are longer than the last's, because the fast transients have died.

    The last block shrinks to fit, so the answer is continuous in `first` and `duration`.
    """
    time, block, steps, damping = 0.0, first, refinement * STEPS_PER_BLOCK, DAMPING_STAGES
    while time < duration * (1 - 1e-9):
        step = min(block, duration - time) / (steps + damping * GAMMA)
        for length, damped in [(GAMMA * step, True)] * damping + [(step, False)] * steps:
            yield Interval(time, length, damped)
            time += length
        block, damping = GROWTH * block, 0


def _halved_to_fit(duty: Duty, time_constant: float, refinement: int) -> Iterator[Interval]:
    """Halve the duration until each step's heat is nearly even, and has been for a while."""
    times = np.union1d(duty.times, np.linspace(0, duty.duration, 4097))
    times = times[times <= duty.duration]
    heat = duty.released(times)
    earlier = duty.released((times - time_constant).clip(min=0))
    tolerance = HEAT_TOLERANCE * np.abs(heat - earlier).max() / refinement**2 + 1e-9
    always_short_enough = min(time_constant, duty.duration) / (STEPS_PER_BLOCK * refinement)
    memory = 4 * refinement  # in steps; the transient after a change of heat takes this long

    def unevenness(start: float, end: float) -> float:
        rows = times[slice(*np.searchsorted(times, [start, end]))]
        when = np.union1d(rows, np.linspace(start, end, 5))
        released = duty.released(when)
        even = np.interp(when, [start, end], released[[0, -1]])
        return float(np.abs(released - even).max())

    def fits(start: float, length: float) -> bool:
        end, past = start + length, start - memory * length
        settled = length <= always_short_enough or (
            past >= 0 and unevenness(past, end) <= (memory + 1) ** 2 * tolerance
        )
        return settled and unevenness(start, end) <= tolerance

    def steps(start: float, length: float) -> Iterator[Interval]:
        if fits(start, length):
            yield Interval(start, length)
        else:
            yield from steps(start, length / 2)
            yield from steps(start + length / 2, length / 2)

    return steps(0.0, duty.duration)
