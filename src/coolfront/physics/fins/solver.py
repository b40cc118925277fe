"""From a case to its answer: the steady flow if that is stable, or else time averages."""

import numpy as np

from coolfront.arrays import Floats
from coolfront.errors import SolverError
from coolfront.physics.fem.fields import Fields
from coolfront.physics.fem.solution import FieldSolution
from coolfront.physics.fem.steady import steady_flow
from coolfront.physics.fins.case import Fins
from coolfront.physics.fins.channel import Channel, Reading
from coolfront.physics.fins.shedding import guessed_mode, instability, march_until_settled

ROUNDS = 3  # an unstable steady flow may give way to another steady one, which needs its own check
NEARBY = 4  # factorisations find the steady flow that a dying oscillation is close to


def solve(case: Fins, refinement: int) -> FieldSolution:
    channel = Channel(case, refinement)
    state = channel.stream
    averaged: FieldSolution | None = None
    earlier: Floats | None = None
    for _ in range(ROUNDS):
        steady = steady_flow(channel.flow, state, refinement, NEARBY if averaged else None)
        if steady is None:
            mode = guessed_mode(channel)
        else:
            growing = instability(channel, steady)
            has_returned = earlier is not None and np.allclose(steady, earlier, atol=1e-3)
            if growing is None or has_returned:
                return steady_solution(channel, steady)
            state, earlier, mode = steady, steady, growing
        if averaged:
            break
        state, rate, theta, average = march_until_settled(channel, state, mode, refinement)
        if average:
            outputs = _outputs(Reading(*average.means), shedding=True)
            fields = Fields.of(channel.flow, state, theta, rate)
            averaged = FieldSolution(outputs, fields, average.period)
            # With no unstable steady flow behind it, an oscillation may just be dying slowly.
            if steady is not None:
                break
    if averaged is None:
        raise SolverError(
            f"at reynolds {case.reynolds:g} the flow comes to rest, but no stable steady flow was "
            "found there. It is on the verge of a change: move reynolds slightly."
        )
    return averaged


def steady_solution(channel: Channel, state: Floats) -> FieldSolution:
    theta = channel.steady_theta(state)
    reading = channel.read(state, channel.flow.residual(state), theta)
    return FieldSolution(_outputs(reading, shedding=False), Fields.of(channel.flow, state, theta))


def _outputs(reading: Reading, shedding: bool) -> dict[str, float]:
    return {
        "heat": float(reading.heat),
        "pressure_drop": float(reading.pressure_drop),
        "theta_max": float(reading.theta_max),
        "shedding": shedding,
        "mass_error": abs(float(reading.mass_error)),
        "energy_error": abs(float(reading.heat_unaccounted / reading.heat)),
    }
