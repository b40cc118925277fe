"""One channel along a right-angled path, of which the serpentine is a special case."""

import numpy as np

from coolfront.arrays import Floats, Mask
from coolfront.physics import ducts
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.grid import box_in_corner
from coolfront.physics.cold_plate.hydraulics.channel import INLET, Flow, Milling
from coolfront.physics.cold_plate.hydraulics.lid import lid_factor
from coolfront.physics.cold_plate.hydraulics.ports import Port
from coolfront.physics.cold_plate.inputs.path import leg_outlines
from coolfront.physics.materials import Properties


class SingleChannel:
    """The squares at the corners belong to the even legs, which are a serpentine's passes."""

    def __init__(self, case: ColdPlate, refinement: float) -> None:
        milling, legs, points = Milling(case, refinement), [], case.centreline
        steps = np.diff(points, axis=0)
        for number, outline in enumerate(leg_outlines(points, case.channel_width)):
            axis = int(steps[number, 1] != 0)
            way = int(np.sign(steps[number, axis]))
            if number % 2:
                corners = np.array([1, -1 * (number + 1 < len(steps))])
                outline[::way, axis] += way * case.channel_width * corners
            boxes = milling.x.within(*outline[:, 0]), milling.y.within(*outline[:, 1])
            legs.append(milling.run(axis, boxes[axis][::way], boxes[1 - axis], case.channel_height))
        milling.join(INLET, *legs)
        self.channel = channel = milling.finish({legs[-1]: 1})

        self._passes = 1 if case.layout == "path" else case.passes
        self._duct = duct = case.duct
        self._lid = lid_factor(case, duct)
        self._port = Port(case.port_diameter, duct) if case.port_diameter else None
        # A corner is half of a U-turn with the nearer of its neighbours, whichever way that turns.
        ribs = np.pad(between_corners(case)[0], 1, constant_values=np.inf)
        self._ribs = np.minimum(ribs[:-1], ribs[1:])[: len(legs) - 1]
        self._rib_before = np.append(np.inf, self._ribs)[channel.leg]
        self._corners = np.searchsorted(channel.leg, legs[1:])
        ends = np.stack([0 * channel.length, channel.length])
        self._from_inlet = (channel.from_inlet + ends) / duct.diameter
        from_corner = channel.from_leg_start + ends
        # The film is infinite where a leg starts, and a corner's end wall takes its first box's.
        # That is a mean over a whole box, also where another leg's wall cuts off a sliver.
        has_end_wall = (channel.leg > 0) & (channel.leg % 2 == 0)
        at_least = np.maximum(from_corner, has_end_wall * box_in_corner(case, refinement))
        self._from_corner = at_least / duct.diameter
        self._reached = np.divide(from_corner, at_least, np.ones_like(ends), where=at_least > 0)

    def flow(self, mass_flow: float, bulk: Properties, viscosity_ratio: Floats) -> Flow:
        duct, channel = self._duct, self.channel
        reynolds = mass_flow * duct.diameter / (duct.area * bulk.viscosity)
        state = (reynolds, bulk.prandtl, self._from_corner, duct.aspect)
        before, after = self._reached * np.where(
            channel.leg == 0,
            ducts.nusselt_after_inlet(*state, self._lid),
            ducts.nusselt_after_corner(*state, self._rib_before, self._lid),
        )
        film = (after - before) * bulk.conductivity / channel.length
        film *= ducts.wall_factor_on_nusselt(reynolds, viscosity_ratio)
        head = (mass_flow / duct.area) ** 2 / (2 * bulk.density)
        drop = float(self._loss(reynolds, viscosity_ratio) @ head) if mass_flow else 0.0
        legs = np.full(self._corners.size + 1, mass_flow)
        return Flow(mass_flow, legs, reynolds, film, drop, fractions=np.ones(self._passes))

    def _loss(self, reynolds: Floats, viscosity_ratio: Floats) -> Floats:
        """Of each segment, in dynamic pressures."""
        duct, corners = self._duct, self._corners
        before, after = ducts.friction_loss(reynolds, self._from_inlet, duct.aspect)
        loss: Floats = (after - before) * ducts.wall_factor_on_friction(reynolds, viscosity_ratio)
        width = duct.width / duct.diameter
        loss[corners] += ducts.u_turn_loss(reynolds[corners], self._ribs, duct.aspect, width) / 2
        if port := self._port:
            loss[0] += port.entry_loss + port.exit_loss
            loss[0] += port.friction(reynolds[0] / duct.diameter, reynolds[-1] / duct.diameter)
        return loss


def between_corners(case: ColdPlate) -> tuple[Floats, Mask]:
    """For each leg with two corners: the diameters between them, and whether they turn one way."""
    steps = np.diff(case.centreline, axis=0)
    clear = (np.abs(steps[1:-1]).sum(axis=1) - case.channel_width) / case.duct.diameter
    return clear, (steps[:-2] * steps[2:]).sum(axis=1) < 0
