"""The flow at which a pump's curve meets the plate's pressure drop."""

import math
from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq

from coolfront.errors import SolverError
from coolfront.physics.cold_plate.hydraulics.channel import Flow
from coolfront.physics.tabulated import Rows

TOLERANCE = 1e-5  # of the flow
MOST_ITERATIONS = 50
EXPONENTS = (1.0, 5.0)  # of a pressure drop in the flow: creeping, and across the transition


class Pump:
    """The curve is linear between its rows. Flows are volumes at the inlet's density."""

    def __init__(self, curve: Rows, density: float) -> None:
        self._flows, self._pressures = np.transpose(curve)
        self._density = density
        # Each answer starts the next search.
        self._flow, self._exponent = float(self._flows[-1]) / 2, 1.75

    def operating_point(self, plate: Callable[[float], Flow]) -> Flow:
        """`plate` takes a mass flow. Beyond the curve's ends, their pressures hold."""
        found = plate(self._density * self._flow)
        for _ in range(MOST_ITERATIONS):
            ratio = self._meeting(found.pressure_drop) / self._flow
            if abs(ratio - 1) < TOLERANCE:
                return found
            self._flow *= ratio
            before, found = found, plate(self._density * self._flow)
            exponent = math.log(found.pressure_drop / before.pressure_drop) / math.log(ratio)
            self._exponent = float(np.clip(exponent, *EXPONENTS))
        raise SolverError(
            "No single flow was found at which pump_curve meets the plate's pressure drop. Check "
            "that the curve's pressure falls as its flow rises."
        )

    def check(self, found: Flow) -> None:
        """Raise SolverError unless the flow lies on the part of the curve that was given."""
        flow, (first, last) = found.total / self._density, self._flows[[0, -1]]
        if not first * (1 - 2 * TOLERANCE) <= flow <= last * (1 + 2 * TOLERANCE):
            side, end, fix = (
                ("first", first, "no flow") if flow < first else ("last", last, "no pressure")
            )
            raise SolverError(
                f"The plate does not meet pump_curve, whose {side} row is at {end * 60e3:.3g} "
                f"L/min: it takes {found.pressure_drop / 1e3:.3g} kPa at {flow * 60e3:.3g} L/min. "
                f"Add the curve's rows towards {fix}, or check their units."
            )

    def _meeting(self, drop: float) -> float:
        """Where the curve meets a power law through this pressure drop at the present flow."""

        def surplus(flow: float) -> float:
            given = float(np.interp(flow, self._flows, self._pressures))
            return float(given - drop * (flow / self._flow) ** self._exponent)

        most = self._flow * (2 * self._pressures.max() / drop) ** (1 / self._exponent)
        return float(brentq(surplus, 0, most, xtol=1e-30, rtol=TOLERANCE / 100))
