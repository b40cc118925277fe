"""Where one solve lies among the cases that were checked. See docs/cold-plate-validation.md."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.hydraulics.ports import Port
from coolfront.physics.cold_plate.hydraulics.single import between_corners
from coolfront.physics.evidence import Figure
from coolfront.physics.materials import GRAVITY, Properties, solid

MOST_CHECKED_IMBALANCE = 3.4
FORCED_BELOW = 0.1  # the Richardson number under which buoyancy is negligible
USUAL_EXPANSION = 5e-4  # 1/K, between water's and an oil's, for a coolant of fixed properties
DENSEST_GAS = 100.0  # kg/m³


@dataclass(frozen=True)
class Regime:
    """The dimensionless figures of a solve, each with the range of tests/physics/data."""

    case: ColdPlate
    outputs: Mapping[str, float]

    @cached_property
    def coolant(self) -> Properties:
        """At the inlet."""
        return self.case.liquid.at(self.case.inlet_temperature)

    @property
    def is_gas(self) -> bool:
        return bool(self.coolant.density < DENSEST_GAS)

    @property
    def volume_flow(self) -> float:
        """A run that was stored without it had no pump."""
        return self.outputs.get("flow_rate", self.case.volume_flow)

    @property
    def is_ported(self) -> bool:
        """Whether it has headers that are fed through round ports."""
        return self.case.has_headers and self.case.port_diameter is not None

    @property
    def has_other_corners(self) -> bool:
        """Whether a corner is no part of a U-turn, on which the corners' laws were fitted."""
        if self.case.layout != "path":
            return False
        is_u_turn = np.pad(between_corners(self.case)[1], 1)
        return len(self.case.centreline) > 2 and not (is_u_turn[1:] | is_u_turn[:-1]).all()

    @property
    def pass_speed(self) -> float:
        return self.volume_flow / (self.branches * self.case.duct.area)

    @property
    def port_speed(self) -> float:
        """In its narrowest part."""
        case = self.case
        if case.port_diameter is None:
            return self.volume_flow / case.duct.area
        duct = case.header if case.has_headers else case.duct
        port = Port(case.port_diameter, duct, self.is_ported and case.port_position == "middle")
        return port.neck_speed * self.volume_flow / duct.area

    @property
    def port_pressure(self) -> float:
        """The dynamic pressure of a round port's jet, in Pa; 0 without one."""
        is_round = self.case.port_diameter is not None
        return is_round * float(self.coolant.density) * self.port_speed**2 / 2

    @property
    def branches(self) -> int:
        """How many passes share the flow."""
        return self.case.passes if self.case.has_headers else 1

    @property
    def film_drop(self) -> float:
        """In K. For a run that was stored without it, the most that it can be."""
        found = self.outputs
        coolant = (self.case.inlet_temperature + found["t_outlet"]) / 2
        return found.get("film_drop", abs(found["t_max"] - coolant))

    @property
    def reynolds(self) -> Figure:
        """Slower flow than was checked only nears the exact developed solution."""
        highest = 3700 if self.is_ported else 10_100 if self.case.has_headers else 15_000
        return Figure("Re", self.outputs["reynolds"], 0, highest)

    @property
    def prandtl(self) -> Figure:
        return Figure("Pr", float(self.coolant.prandtl), 2.9, 28)

    @property
    def richardson(self) -> Figure:
        """Buoyancy over inertia in a pass. The CFD has no gravity."""
        lift = GRAVITY * self._expansion * self.film_drop * self.case.duct.diameter
        inertia = self.pass_speed**2
        return Figure("Richardson number", lift / inertia if inertia else math.inf, 0, FORCED_BELOW)

    @property
    def conductivity(self) -> Figure:
        """The correlations take the wall to be at one temperature round the channel."""
        ratio = solid(self.case.plate_material).conductivity / float(self.coolant.conductivity)
        return Figure("plate/coolant conductivity", ratio, 300, math.inf)

    @property
    def shape(self) -> list[Figure]:
        case = self.case
        flatness = "channel_width/channel_height", case.channel_width / case.channel_height
        if self.is_ported:
            jet = self.port_pressure / (self.outputs["pressure_drop"] or 1)
            header = "header_width/header_height", case.header.width / case.header.height
            return [
                Figure(*flatness, 0.06, 1.7),
                Figure(*header, 1, 4),
                Figure("passes", case.passes, 6, 100),
                Figure("port's dynamic pressure/pressure_drop", jet, 0, 0.4),
            ]
        if case.has_headers:
            header = "header_width/channel_width", case.header_width / case.channel_width
            height = "header_height/channel_height", case.header.height / case.channel_height
            passes = Figure("passes", case.passes, 2, 8)
            return [
                Figure(*flatness, 0.6, 3),
                Figure(*header, 0.7, 3),
                Figure(*height, 1, 1),
                passes,
            ]
        figures, (clear, is_u_turn) = [Figure(*flatness, 0.18, 9)], between_corners(case)
        if is_u_turn.any():
            figures.append(Figure("rib/diameter", clear[is_u_turn].min(), 0.18, 23))
        if not is_u_turn.all():
            figures.append(Figure("sidestep/diameter", clear[~is_u_turn].min(), 1.8, math.inf))
        return figures

    @property
    def figures(self) -> list[Figure]:
        return [self.reynolds, self.prandtl, self.richardson, self.conductivity, *self.shape]

    @property
    def _expansion(self) -> float:
        """In 1/K, from the inlet to the wall at the outlet."""
        if not isinstance(self.case.coolant, str):
            return USUAL_EXPANSION
        cold = self.case.inlet_temperature
        span = max(abs(self.outputs["t_outlet"] - cold) + self.film_drop, 1)
        first, last = self.case.liquid.at([cold, cold + span]).density
        return float(abs(first / last - 1) / span)
