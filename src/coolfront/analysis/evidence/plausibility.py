"""Whether two results for one design are too far apart for a mesh or a bias to explain."""

import numpy as np

from coolfront.arrays import Floats
from coolfront.problem.response import Response
from coolfront.problem.units import convert, is_temperature

_KELVIN = 10.0
_FACTOR = 2.0


def is_far_off(response: Response, value: float, simulated: float, runs: Floats) -> bool:
    """Beyond this, a dead sensor or a slip of the unit is likelier than an error of the simulator.

    That is 10 K in a temperature and a factor of 2 in a size. Where zero is an ordinary value, it
    is the span of the `runs`.
    """
    miss, runs = abs(value - simulated), runs[np.isfinite(runs)]
    if is_temperature(response.unit):
        if miss > convert(_KELVIN, "K", response.unit, difference=True):
            return True
        if response.is_on_a_scale:
            return False
    if response.may_cross_zero or not ((runs * simulated) > 0).all():
        return bool(miss > max(np.ptp(np.append(runs, simulated)), abs(simulated) / _FACTOR))
    return not 1 / _FACTOR <= value / simulated <= _FACTOR
