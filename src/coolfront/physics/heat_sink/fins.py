"""The fins and their air as the base feels them: an admittance, in W/(m² K).

The base is cut into n strips across the flow. An admittance is a matrix (n, n), which gives the
heat flux out of each strip from the temperatures of all of them above the inlet's.
"""

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.heat_sink.case import HeatSink
from coolfront.physics.materials import solid

_HARMONICS = np.arange(1, 41)


def to_warming_air(transfer_units: Floats) -> Floats:
    """The heat that a stream takes from each strip, for each W/K of its heat capacity rate.

    `transfer_units` are counted from the inlet to each of the n + 1 edges. Across a strip the air
    nears the wall's temperature exponentially, so what a strip gives is lost to those behind it.
    """
    taken = -np.expm1(-np.diff(transfer_units))
    between = np.minimum(transfer_units[1:] - transfer_units[:-1, None], 0)
    return np.asarray(np.diag(taken) - np.tril(np.outer(taken, taken) * np.exp(between), -1))


def admittance(sink: HeatSink, of_fins: Floats, of_base: Floats) -> Floats:
    """From the admittances that the fins' and the base's surfaces would have, were they isothermal.

    Along its height a fin obeys T'' = M T, so its root takes k M tanh(√M H) / √M. Plates also
    conduct along the flow.
    """
    conductivity, count = solid(sink.material).conductivity, len(of_fins)
    decay = of_fins / (sink.solidity * conductivity * sink.fin_height)
    if sink.fin_shape == "plate":
        steps = np.diff(np.eye(count), axis=0) * count / sink.base_length
        decay += steps.T @ steps
    roots = sink.solidity * conductivity * decay @ _effective_height(decay, sink.fin_height)
    return of_base + np.linalg.solve(np.eye(count) + constriction(sink) * roots, roots)


def constriction(sink: HeatSink) -> float:
    """In m² K/W, as the heat crowds from the base into the roots. A pin counts as a square."""
    if sink.fin_shape == "plate":
        waves = 2 * np.pi * _HARMONICS * sink.fins / sink.base_width
        weights = 2 * np.sinc(_HARMONICS * sink.solidity) ** 2
    else:
        orders, side = np.r_[0, _HARMONICS], np.sqrt(np.pi) / 2 * sink.pin_diameter
        x, y = (orders / pitch for pitch in sink.pitches)
        along, across = ((2 - (orders == 0)) * np.sinc(own * side) ** 2 for own in (x, y))
        waves = 2 * np.pi * np.hypot.outer(x, y).ravel()[1:]
        weights = np.outer(along, across).ravel()[1:]
    resistances = weights / (waves * np.tanh(waves * sink.base_thickness))
    return float(resistances.sum() / solid(sink.material).conductivity)


def _effective_height(decay: Floats, height: float) -> Floats:
    """tanh(√M H) / √M: from its series for a short piece, by doubling that again and again.

    tanh² is doubled by itself. Found anew from M at each step, it would amplify rounding.
    """
    reach = np.sqrt(np.abs(decay).sum(axis=1).max()) * height
    doublings, identity = max(0, int(np.log2(reach)) + 8), np.eye(len(decay))
    square = decay * (piece := height / 2**doublings) ** 2
    found = piece * (identity - square / 3 + 2 * square @ square / 15)
    tanh_squared = decay @ found @ found
    for _ in range(doublings):
        growth = 2 * np.linalg.inv(identity + tanh_squared)
        found, tanh_squared = growth @ found, growth @ tanh_squared @ growth
    return np.asarray(found)
