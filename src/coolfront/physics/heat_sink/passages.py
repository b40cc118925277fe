"""The ways by which air passes the sink: between plates, among pins, or through a clearance.

`flux` is the mass flow over a passage's `area`. Losses are in its dynamic pressure, flux² / 2ρ.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.interpolate import CubicSpline

from coolfront.arrays import Floats, floats
from coolfront.physics import ducts
from coolfront.physics.air import HEAT_CAPACITY, Air
from coolfront.physics.heat_sink.case import HeatSink

# The Reynolds numbers between which pins in line come to shed vortices, and mix their lanes.
SHEDDING = (200.0, 1000.0)
# Where Zukauskas's charts have a curve for every pitch and layout.
_CHARTED, _CHARTED_PITCHES = np.geomspace(100, 1e5, 7), (1.25, 2.5)


class Passage(Protocol):
    @property
    def area(self) -> float:
        """Its section, where the air leaves it."""

    @property
    def wetted(self) -> tuple[float, float]:
        """The areas of fin and of base that it cools."""

    def reynolds(self, flux: Floats, air: Air) -> Floats: ...

    def loss(self, flux: Floats, air: Air) -> Floats:
        """Of total pressure, from ahead of the sink to its end."""

    def momentum_factor(self, flux: Floats, air: Air) -> Floats | float:
        """The momentum of the air that leaves it, over that of an even stream."""

    def transfer_units(self, flux: Floats, air: Air, fractions: Floats) -> Floats:
        """h A / (ṁ c) from the inlet to these fractions of the length."""


@dataclass(frozen=True)
class Channels:
    """So many rectangular ducts side by side. `entry` is the loss at their inlet."""

    duct: ducts.Duct
    count: int
    length: float
    entry: float = 0.0
    wetted: tuple[float, float] = (0.0, 0.0)

    @property
    def area(self) -> float:
        return self.count * self.duct.area

    def reynolds(self, flux: Floats, air: Air) -> Floats:
        return flux * self.duct.diameter / air.viscosity

    def loss(self, flux: Floats, air: Air) -> Floats:
        reynolds, distance = self.reynolds(flux, air), self.length / self.duct.diameter
        return self.entry + ducts.short_duct_loss(reynolds, distance, self.duct.aspect)

    def momentum_factor(self, flux: Floats, air: Air) -> Floats | float:
        distance = self.length / self.duct.diameter
        return ducts.momentum_factor(self.reynolds(flux, air), distance, self.duct.aspect)

    def transfer_units(self, flux: Floats, air: Air, fractions: Floats) -> Floats:
        duct, distances = self.duct, fractions * self.length / self.duct.diameter
        nusselt = ducts.isothermal_nusselt(
            self.reynolds(flux, air), air.prandtl, distances, duct.aspect
        )
        perimeter = sum(self.wetted) / self.length
        return nusselt * air.conductivity * perimeter / (flux * self.area * HEAT_CAPACITY)


@dataclass(frozen=True)
class PinBank:
    """A bank of tubes between two walls. Its `area` is that of its face."""

    sink: HeatSink

    @property
    def area(self) -> float:
        return self.sink.base_width * self.sink.fin_height

    @property
    def wetted(self) -> tuple[float, float]:
        sink = self.sink
        pins = 4 * sink.solidity * sink.fin_height / sink.pin_diameter
        return pins * sink.base_area, (1 - sink.solidity) * sink.base_area

    @property
    def pitch_ratios(self) -> tuple[float, float]:
        """Over the diameter: a, across the flow, and b, along it."""
        along, across = self.sink.pitches
        return across / self.sink.pin_diameter, along / self.sink.pin_diameter

    @property
    def rows(self) -> float:
        return self.sink.base_length / self.sink.pitches[0]

    def reynolds(self, flux: Floats, air: Air) -> Floats:
        """Of a pin, at the speed between two of a row."""
        return flux * self._speeding * self.sink.pin_diameter / air.viscosity

    def loss(self, flux: Floats, air: Air) -> Floats:
        sink, is_staggered = self.sink, self.sink.pin_layout == "staggered"
        of_a_pin = self.reynolds(flux, air)
        drag = _drag_of_a_row(of_a_pin, *self.pitch_ratios, is_staggered)
        drag *= np.exp(self._to_zukauskas(np.log(np.clip(of_a_pin, *_CHARTED[[0, -1]]))) / 2)
        # The floor and the ceiling, as a flat duct whose air runs at its mean speed among the pins.
        diameter, speeding = 2 * sink.fin_height, 1 / (1 - sink.solidity)
        reynolds = flux * speeding * diameter / air.viscosity
        walls = ducts.short_duct_loss(reynolds, sink.base_length / diameter, 0)
        return self.rows * drag * self._speeding**2 + walls * speeding**2

    def momentum_factor(self, flux: Floats, air: Air) -> Floats | float:
        return 1.0  # the drag is measured after the wakes have mixed

    def transfer_units(self, flux: Floats, air: Air, fractions: Floats) -> Floats:
        """Until they shed vortices, pins in line hide in each other's wakes."""
        bank = self._as_a_tube_bank(flux, air, fractions)
        if self.sink.pin_layout == "staggered":
            return bank
        lanes = np.minimum(self._as_lanes(flux, air, fractions), bank)
        onset, mixed = np.log(SHEDDING)
        shedding = ducts.smooth_step((np.log(self.reynolds(flux, air)) - onset) / (mixed - onset))
        return lanes + shedding * (bank - lanes)

    def _as_lanes(self, flux: Floats, air: Air, fractions: Floats) -> Floats:
        """Each line of pins as a plate of the same volume."""
        sink = self.sink
        lane = ducts.Duct(sink.pin_pitch * (1 - sink.solidity), sink.fin_height)
        faces = (2 * lane.height + lane.width) * sink.base_length
        channel = Channels(lane, 1, sink.base_length, wetted=(faces, 0.0))
        return channel.transfer_units(flux / (1 - sink.solidity), air, fractions)

    def _as_a_tube_bank(self, flux: Floats, air: Air, fractions: Floats) -> Floats:
        """Gnielinski's method, in which the first row is a row alone."""
        from ht import Nu_HEDH_tube_bank  # slow to import

        (a, b), around = self.pitch_ratios, math.pi / 2 * self.sink.pin_diameter
        # ht tells the layout from the pitches, which says nothing where they are equal.
        reynolds = float(flux * around / air.viscosity)
        alone = Nu_HEDH_tube_bank(reynolds, float(air.prandtl), 1, 1, b, a)
        voids = 1 - math.pi / (4 * a)
        in_line = 0.7 / voids**1.5 * (b / a - 0.3) / (b / a + 0.7) ** 2
        deeper = 2 / (3 * b) if self.sink.pin_layout == "staggered" else in_line
        rows = fractions * self.rows
        weighted = fractions + deeper * (rows + np.expm1(-rows)) / self.rows
        film = alone * air.conductivity / around
        return floats(film * sum(self.wetted) * weighted / (flux * self.area * HEAT_CAPACITY))

    @cached_property
    def _to_zukauskas(self) -> CubicSpline:
        """The logarithm of his drag over Gaddis and Gnielinski's, by that of Re.

        Below Re 1,000 they differ by up to a factor of two, so the drag is their geometric mean.
        """
        from ht import dP_Zukauskas  # slow to import

        a = float(np.clip(self.pitch_ratios[0], *_CHARTED_PITCHES))
        is_staggered = self.sink.pin_layout == "staggered"
        b = a * (1 + 1e-9 * is_staggered)  # ht takes unequal pitches for a staggered bank
        charted = [dP_Zukauskas(reynolds, 1, a, b, D=1, rho=2, Vmax=1) for reynolds in _CHARTED]
        ratios = charted / _drag_of_a_row(_CHARTED, a, a, is_staggered)
        return CubicSpline(np.log(_CHARTED), np.log(ratios), bc_type="clamped")

    @property
    def _speeding(self) -> float:
        return self.sink.pin_pitch / self.sink.gap


def passages_of(sink: HeatSink) -> list[Passage]:
    """That through the fins, and then any clearances."""
    length, height, width = sink.base_length, sink.fin_height, sink.base_width
    face = length * height * (sink.fin_shape == "plate")
    found: list[Passage] = [PinBank(sink)]
    if sink.fin_shape == "plate":
        gaps, openness = sink.fins - 1, 1 - sink.solidity
        wetted = 2 * gaps * face, openness * sink.base_area
        found = [
            Channels(ducts.Duct(sink.gap, height), gaps, length, _entry_loss(openness), wetted)
        ]
    if sink.top_clearance:
        found.append(Channels(ducts.Duct(width, sink.top_clearance), 1, length))
    if sink.side_clearance:
        beside = ducts.Duct(sink.side_clearance, height + sink.top_clearance)
        found.append(Channels(beside, 2, length, wetted=(2 * face, 0.0)))
    return found


def _entry_loss(openness: float) -> float:
    """A sudden contraction (Kays and London)."""
    return 0.42 * (1 - openness**2)


def _drag_of_a_row(reynolds: Floats, a: float, b: float, is_staggered: bool) -> Floats:
    """Gaddis and Gnielinski (1985), in dynamic pressures between two pins of a row."""
    laminar = 280 * math.pi * ((b**0.5 - 0.6) ** 2 + 0.75) / (4 * a * b - math.pi) / a**1.6
    if is_staggered:
        shape = 2.5 + 1.2 / (a - 0.85) ** 1.08 + 0.4 * (b / a - 1) ** 3 - 0.01 * (a / b - 1) ** 3
        turbulent = shape / reynolds**0.25 * -np.expm1(-(reynolds + 200) / 1000)
    else:
        shape = (0.22 + 1.2 * (1 - 0.94 / b) ** 0.6 / (a - 0.85) ** 1.3) * 10 ** (
            0.47 * (b / a - 1.5)
        )
        shape += 0.03 * (a - 1) * (b - 1)
        turbulent = shape / reynolds ** (0.1 * b / a) * -np.expm1(-(reynolds + 1000) / 2000)
    return floats(laminar / reynolds + turbulent)
