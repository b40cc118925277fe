"""Whether the fins shed vortices, and the averages over them when they do."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from coolfront.arrays import Floats
from coolfront.errors import SolverError
from coolfront.geometry.bezier import bounds
from coolfront.physics.fem.unsteady.averaging import Average, settled_average
from coolfront.physics.fem.unsteady.marching import march
from coolfront.physics.fem.unsteady.stability import Mode, growing_mode
from coolfront.physics.fins.case import CHANNEL, WIDTH, Fins
from coolfront.physics.fins.channel import SETTLING, Channel

LOWEST_FREQUENCY = 0.2  # the sides keep a wider body from shedding more slowly
AT_REST = 1e-5  # the root mean square of ∂u/∂t below which a march has found a steady flow
MOST_STEPS = 20_000
START_UP = np.ptp(CHANNEL[:, 0])  # the stream's first passage, which is in no average


class Marched(NamedTuple):
    """The last states. Without an `average` of the readings, the flow has come to rest."""

    state: Floats
    rate: Floats
    theta: Floats
    average: Average | None


def instability(channel: Channel, steady: Floats) -> Mode | None:
    lowest, highest = max(_frequency(channel.case), 0.3), _highest_frequency(channel.case)
    return growing_mode(channel.flow, steady, _seed(channel), lowest, highest)


def guessed_mode(channel: Channel) -> Mode:
    """A disturbance for a flow whose steady state is not known."""
    return Mode(complex(0.02, _frequency(channel.case)), _seed(channel))


def march_until_settled(channel: Channel, base: Floats, mode: Mode, refinement: int) -> Marched:
    flow, case = channel.flow, channel.case
    frequency = max(mode.rate.imag, _frequency(case) / 2)
    # The final amplitude rises from onset as a square root (Landau). The factors are rough fits
    # that only shorten the march.
    excess = mode.rate.real / frequency
    push = min((2.2 + 8 * excess) * np.sqrt(excess), 0.8)
    start = base + push * mode.shape / np.abs(flow.velocity(mode.shape)).max()

    def fineness(time: float) -> float:
        """Vortices that outlive the channel carry the errors of the steps to its outlet."""
        care = max(case.reynolds / 10, 1) ** 0.2 if time > START_UP else 1
        return float(refinement * care)

    steps = march(flow, channel.heat, (start, channel.steady_theta(base)), frequency, fineness)

    probe, stride = flow.inertia(mode.shape), 2
    rows: list[tuple[float, ...]] = []
    for moving, warming in islice(steps, 0, MOST_STEPS * refinement, stride):
        reading = channel.read(moving.state, moving.reaction(), warming.state, warming.rate)
        rows.append((moving.times[0], float(probe @ moving.state), *reading))
        if len(rows) % (4 + len(rows) // 100):
            continue
        if np.sqrt(np.mean(flow.velocity(moving.rate) ** 2)) < AT_REST:
            return Marched(moving.state, moving.rate, warming.state, None)
        record = np.array(rows)
        times, signal, readings = record[:, 0], record[:, 1], record[:, 2:]
        average = settled_average(times, signal, readings, SETTLING, 2 * mode.rate.real)
        # The exact θ is never negative. Wiggles from the start may still wash out.
        lowest = warming.state[: len(channel.mesh.points)].min()
        if -lowest > reading.theta_max * (1 if average else 100):
            raise SolverError(
                f"the mesh cannot follow the temperature, which fell to {lowest:.3g}. "
                f"Lower reynolds ({case.reynolds:g}) or prandtl ({case.prandtl:g})."
            )
        if average:
            return Marched(moving.state, moving.rate, warming.state, average)
    raise SolverError(
        f"the time averages had not settled by time {rows[-1][0]:.4g}. The flow is too irregular "
        f"at reynolds {case.reynolds:g}: lower it."
    )


def _seed(channel: Channel) -> Floats:
    """A lopsided sideways push around the fins, where the wake is most sensitive."""
    extent = bounds(channel.case.curves)
    x, y = ((channel.mesh.points - extent.mean(axis=0)) / np.ptp(extent, axis=0).max()).T
    push, seed = np.zeros((2, len(channel.stream)))
    channel.flow.velocity(push)[1] = (1 + x + 2 * y) / (1 + 2 * ((x - 0.3) ** 2 + y**2)) ** 3
    seed[channel.flow.free] = push[channel.flow.free]
    return np.asarray(seed)


def _frequency(case: Fins) -> float:
    """The angular frequency of shedding from the fins as one body, at a Strouhal number of 0.16."""
    width, height = np.ptp(bounds(case.curves), axis=0)
    return float(max(1 / max(height, width / 4, 30 / case.reynolds), LOWEST_FREQUENCY))


def _highest_frequency(case: Fins) -> float:
    """That of the smallest fin to shed.

    A fin of height D in a stream U sheds at about 0.8 U/D, and only if reynolds · U · D > 40.
    """
    smallest = min(np.ptp(bounds([curve])[:, 1]) for curve in case.curves)
    speed = min(WIDTH / (WIDTH - np.ptp(bounds(case.curves)[:, 1])), 3)
    return float(0.8 * speed / max(smallest, 40 / (case.reynolds * speed)))
