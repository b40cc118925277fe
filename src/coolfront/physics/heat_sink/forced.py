"""Air in a duct: how it divides between the fins and the clearances, and what that costs.

Every passage starts from the duct's total pressure and ends at one static pressure. Behind the
sink the streams mix, and regain the pressure that their momentum allows.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from coolfront.arrays import Floats, floats
from coolfront.physics.air import HEAT_CAPACITY, Air, pressure_at
from coolfront.physics.heat_sink.case import HeatSink
from coolfront.physics.heat_sink.fans import Fan
from coolfront.physics.heat_sink.passages import Passage, passages_of

# The mass fluxes, in kg/(m² s), at which the passages' laws are tabulated.
_FLUXES = np.geomspace(1e-9, 1e4, 1200)
# The warming of the air, in K, fades out towards this. Hotter air fails the solve anyway, and would
# give a pressure drop that falls as the flow rises.
_WARMEST = 400.0


class Stream(NamedTuple):
    """`air` is at its mean temperature in the passage."""

    passage: Passage
    flux: Floats
    air: Air

    @property
    def mass_flow(self) -> Floats:
        return self.flux * self.passage.area

    @property
    def momentum(self) -> Floats:
        factor = self.passage.momentum_factor(self.flux, self.air)
        return factor * self.mass_flow * self.flux / self.air.density

    @property
    def head(self) -> Floats:
        """The duct's total pressure, above the static pressure at the passage's end."""
        return self.flux**2 / (2 * self.air.density) * (1 + self.passage.loss(self.flux, self.air))


@dataclass(frozen=True)
class Airway:
    """Flows are volumes at the inlet's density."""

    sink: HeatSink

    @cached_property
    def inlet(self) -> Air:
        return Air(self.sink.inlet_temperature, pressure_at(self.sink.altitude))

    @cached_property
    def fan(self) -> Fan | None:
        curve = self.sink.fan_curve
        return Fan.of(curve, self.sink.fans, float(self.inlet.density)) if curve else None

    def operating_flow(self) -> float:
        if self.fan is not None:
            return self.fan.operating_point(self.pressure_drop)
        return self.sink.air_flow or (self.sink.air_velocity or 0) * self.sink.duct_area

    def streams(self, flow: Floats) -> list[Stream]:
        """That through the fins comes first. Together they carry exactly this flow."""
        found = self._beside(np.exp(self._through_fins(np.log(flow))))
        scale = flow * self.inlet.density / sum(stream.mass_flow for stream in found)
        return [stream._replace(flux=stream.flux * scale) for stream in found]

    def pressure_drop(self, flow: Floats) -> Floats:
        """From the empty duct ahead of the sink to where the streams have mixed again."""
        streams, area = self.streams(flow), self.sink.duct_area
        flux = flow * self.inlet.density / area
        momentum = sum(stream.momentum for stream in streams) / area
        mixed = flux * sum(s.mass_flow / s.air.density for s in streams) / area
        return streams[0].head - flux**2 / (2 * self.inlet.density) - (momentum - mixed)

    @cached_property
    def _passages(self) -> list[Passage]:
        return passages_of(self.sink)

    def _beside(self, flux: Floats) -> list[Stream]:
        """The streams that go with this mass flux through the fins."""
        fins, *clearances = self._passages
        rise = self.sink.total_power / (flux * fins.area * HEAT_CAPACITY)
        mean = self.inlet.temperature + _WARMEST * np.tanh(rise / _WARMEST) / 2
        first = Stream(fins, flux, Air(mean, self.inlet.pressure))
        if not clearances:
            return [first]
        head = np.log(first.head)
        pairs = zip(clearances, self._by_head, strict=True)
        return [first, *(Stream(own, np.exp(law(head)), self.inlet) for own, law in pairs)]

    @cached_property
    def _by_head(self) -> list["_Inverse"]:
        heads = (Stream(own, _FLUXES, self.inlet).head for own in self._passages[1:])
        return [_Inverse(head) for head in heads]

    @cached_property
    def _through_fins(self) -> "_Inverse":
        mass_flows = sum(stream.mass_flow for stream in self._beside(_FLUXES))
        return _Inverse(floats(mass_flows / self.inlet.density))


class _Inverse:
    """The logarithm of the flux at which a rising law has a value, from that value's logarithm."""

    def __init__(self, values: Floats) -> None:
        self._ends = np.log(values[[0, -1]])
        self._spline = CubicSpline(np.log(values), np.log(_FLUXES))

    def __call__(self, logarithms: Floats) -> Floats:
        inside = np.clip(logarithms, *self._ends)
        return np.asarray(self._spline(inside) + self._spline(inside, 1) * (logarithms - inside))
