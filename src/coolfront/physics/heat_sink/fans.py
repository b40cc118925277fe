"""A fan's curve, and the point at which it meets the sink's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import brentq

from coolfront.arrays import Floats
from coolfront.errors import SolverError
from coolfront.physics.evidence import number
from coolfront.physics.model import Unit
from coolfront.physics.tabulated import Column, Rows, Tabulated, by_rising_flow

AIR_FLOW = Unit("m^3/s", bare="m^3/h")
FAN_CURVE = Tabulated(
    (
        Column("flow", AIR_FLOW, "flow airflow flowrate volumeflow volumeflowrate airvolume q"),
        Column(
            "pressure",
            Unit("Pa", bare="Pa"),
            "pressure staticpressure airpressure pressurerise dp δp ps sp p",
        ),
    ),
    may_hold_several=True,
)
RATED_DENSITY = 1.2  # kg/m³, that of data sheets
# A rise of less than this part of the greatest pressure is the wobble of a digitised curve.
_LEAST_RISE = 0.01


def checked_curve(rows: Rows | None) -> Rows | None:
    if rows is None:
        return None
    rows = by_rising_flow(rows, "fan_curve", _flow)
    if rows[0][1] <= rows[-1][1]:
        raise ValueError(
            "fan_curve must give more pressure at its least flow than at its greatest. Check that "
            "each row is [flow, pressure]."
        )
    return rows


@dataclass(frozen=True)
class Fan:
    """The fans together, at their rated speed. The curve is linear between its rows."""

    flows: Floats
    pressures: Floats

    @classmethod
    def of(cls, rows: Rows, count: int, density: float) -> Self:
        flows, pressures = np.transpose(rows)
        return cls(count * flows, pressures * density / RATED_DENSITY)

    @property
    def stall(self) -> float:
        """The flow of the last peak that follows a dip. Below it the blades are stalled."""
        rises = self.pressures - np.minimum.accumulate(self.pressures)
        is_top = (
            np.r_[np.diff(self.pressures) <= 0, True] & np.r_[False, np.diff(self.pressures) > 0]
        )
        peaks = is_top & (rises > _LEAST_RISE * self.pressures.max())
        return float(self.flows[peaks].max(initial=0))

    def operating_point(self, drop: Callable[[Floats], Floats]) -> float:
        """The flow at which it gives this pressure drop. It must be the only one, and stable."""

        def surplus(flows: Floats) -> Floats:
            return np.interp(flows, self.flows, self.pressures) - drop(flows)

        least = max(self.flows[0], 1e-4 * self.flows[-1])
        tried = np.union1d(np.linspace(least, self.flows[-1], 200), self.flows[self.flows > least])
        is_ahead = surplus(tried) > 0
        ends = np.flatnonzero(np.diff(is_ahead))
        if not len(ends):
            side, end, fix = ("last", -1, "no pressure") if is_ahead[0] else ("first", 0, "no flow")
            raise SolverError(
                f"The sink does not meet fan_curve, whose {side} row is at "
                f"{_flow(self.flows[end])}, where the sink takes {number(float(drop(tried[end])))} "
                f"Pa. Add the curve's rows towards {fix}, or check their units."
            )
        found = [brentq(surplus, *tried[end : end + 2], xtol=1e-30, rtol=1e-12) for end in ends]
        remedy = "Use a more open sink, or a fan of higher pressure."
        if found[-1] > 1.02 * found[0]:  # any closer are one point of a wobbling curve
            raise SolverError(
                f"The sink crosses fan_curve more than once, at {', '.join(map(_flow, found))}: "
                f"the fan may hunt in and out of stall. {remedy}"
            )
        if found[0] < self.stall:
            raise SolverError(
                f"The sink crosses fan_curve at {_flow(found[0])}, in its stall region below "
                f"{_flow(self.stall)}. {remedy}"
            )
        return float(found[0])


def _flow(flow: float) -> str:
    return f"{number(3600 * flow)} m³/h"
