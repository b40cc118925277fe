"""Parallel passes between a supply header and a drain header, solved as a hydraulic network.

Every route from the inlet through one pass to the outlet loses the same pressure. That sets each
pass's fraction of the flow. Arrays of these may have leading axes, which hold several trials.
Speeds are over that of the whole flow in one pass, and losses are in its ρv²/2 times the density.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.physics import ducts
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.hydraulics import junctions
from coolfront.physics.cold_plate.hydraulics.channel import Channel, Flow, Milling
from coolfront.physics.cold_plate.hydraulics.lid import lid_factor
from coolfront.physics.cold_plate.hydraulics.split import flow_split
from coolfront.physics.cold_plate.inputs.plate import END_WALL
from coolfront.physics.materials import Properties

CREEPING = 1e-9  # stands for no flow, at which loss coefficients would be infinite


@dataclass(frozen=True)
class Legs:
    """The coolant's mean state in each leg. The flux is the whole flow's in one pass."""

    flux_over_viscosity: Floats
    density: Floats
    viscosity_ratio: Floats

    def friction(
        self,
        legs: Indices,
        duct: ducts.Duct,
        speed: Floats,
        length: Floats | float,
        is_entrance: bool = False,
    ) -> Floats:
        """With the sign of the speed."""
        reynolds = self.flux_over_viscosity[legs] * duct.diameter * np.hypot(speed, CREEPING)
        distance = np.asarray(length) / duct.diameter
        if is_entrance:
            loss = ducts.friction_loss(reynolds, distance, duct.aspect)
        else:
            loss = ducts.darcy_friction(reynolds, duct.aspect) * distance
        loss *= ducts.wall_factor_on_friction(reynolds, self.viscosity_ratio[legs])
        return loss * speed * np.abs(speed) / self.density[legs]


class Manifold(ABC):
    """In each header, tee i joins pass i, and stretch i leads on to tee i + 1.

    A subclass adds the ports, and what they do to the flow.
    """

    def __init__(self, case: ColdPlate, refinement: float) -> None:
        self._duct, self._header = duct, header = case.duct, case.header
        self._pitch = case.plate_width / case.passes
        self._straight = case.plate_length - 2 * (END_WALL + case.header_width)
        self._area_ratio = duct.area / header.area
        self._lids = {duct: lid_factor(case, duct), header: lid_factor(case, header)}

        milling = Milling(case, refinement)
        _, near, straight, far, _ = milling.x.blocks
        lanes = milling.y.blocks[1::3]
        ribs = [range(lane.stop, beyond.start) for lane, beyond in pairwise(lanes)]
        passes = [milling.run(0, straight, lane, duct.height) for lane in lanes]
        tees = [[milling.junction(x, lane, header.height) for lane in lanes] for x in (near, far)]
        stretches = [[milling.run(1, rib, x, header.height) for rib in ribs] for x in (near, far)]
        for route in zip(tees[0], passes, tees[1], strict=True):
            milling.join(*route)
        for tee, stretch in zip(tees, stretches, strict=True):
            for route in zip(tee, stretch, tee[1:], strict=False):
                milling.join(*route)
        self._passes, self._tees, self._stretches = map(np.array, (passes, tees, stretches))
        self.channel = channel = self._with_ports(milling)
        self._in_header = np.isin(channel.leg, stretches) | channel.is_junction
        start = self._layer_before()
        self._layer_length = np.stack([start, start + channel.length])
        self._fractions = np.full(
            case.passes, 1 / case.passes
        )  # each answer starts the next search

    @abstractmethod
    def _with_ports(self, milling: Milling) -> Channel: ...

    @abstractmethod
    def _layer_before(self) -> Floats:
        """How long the thermal layer is where each segment starts."""

    @abstractmethod
    def _losses(self, legs: Legs, fractions: Floats) -> Floats:
        """Each route's pressure drop."""

    @abstractmethod
    def _carried(self, fractions: Floats) -> Floats:
        """The fraction of the flow in each leg; negative against the leg's direction."""

    @abstractmethod
    def _stirring(self, carried: Floats, reynolds: Floats) -> Floats:
        """The loss whose vortices enter each leg. `reynolds` is the whole flow's in one pass."""

    def flow(self, mass_flow: float, bulk: Properties, viscosity_ratio: Floats) -> Flow:
        flux = mass_flow / self._duct.area
        whole = np.maximum(flux / self._leg_mean(bulk.viscosity), CREEPING)
        legs = Legs(whole, self._leg_mean(bulk.density), self._leg_mean(viscosity_ratio))
        self._fractions = fractions = flow_split(partial(self._losses, legs), self._fractions)
        carried = self._carried(fractions)
        reynolds, film = self._heat_transfer(flux, carried, bulk)
        film *= ducts.wall_factor_on_nusselt(reynolds, viscosity_ratio)
        drop = float(self._losses(legs, fractions).mean()) * flux**2 / 2
        return Flow(mass_flow, mass_flow * carried, self._reported(reynolds), film, drop, fractions)

    def _reported(self, reynolds: Floats) -> Floats:
        return reynolds

    def _heat_transfer(
        self, flux: float, carried: Floats, bulk: Properties
    ) -> tuple[Floats, Floats]:
        """Each segment's Reynolds number and film coefficient.

        A pass starts like an inlet, since the flow contracts into it. A header's thermal layer
        grows along its whole length.
        """
        leg, length = self.channel.leg, self.channel.length
        losses = self._stirring(carried, flux * self._duct.diameter / bulk.viscosity[:1])
        reynolds, film = np.empty((2, leg.size))
        for duct, here in ((self._duct, ~self._in_header), (self._header, self._in_header)):
            at_unit_speed = flux * duct.diameter / bulk.viscosity[here]
            own = at_unit_speed * np.abs(carried[leg[here]]) * self._duct.area / duct.area
            prandtl, distance = bulk.prandtl[here], self._layer_length[:, here] / duct.diameter
            state = own, prandtl, distance, duct.aspect, self._lids[duct]
            if duct is self._header:
                plain = ducts.nusselt_after_restart(*state) * junctions.header_film(own)
            else:
                plain = ducts.nusselt_after_inlet(*state)
            stirring = losses[leg[here]] * at_unit_speed**2
            before, after = ducts.with_vortices(plain, stirring, prandtl, distance)
            reynolds[here] = own
            film[here] = (after - before) * bulk.conductivity[here] / length[here]
        return reynolds, film

    def _leg_mean(self, per_segment: Floats) -> Floats:
        leg, length = self.channel.leg, self.channel.length
        return np.bincount(leg, length * per_segment) / np.bincount(leg, length)
