"""Parallel passes whose headers are fed and drained through round ports of their own size.

Each header follows a momentum balance (Bajura and Jones, 1976). The supply regains pressure as it
slows, and the drain's pressure speeds up all that joins it. Flows in a header count towards +y.
"""

import math
from functools import cached_property

import numpy as np
from scipy.special import erf

from coolfront.arrays import Floats
from coolfront.physics import ducts
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.hydraulics.channel import Channel, Milling
from coolfront.physics.cold_plate.hydraulics.manifold import Legs, Manifold
from coolfront.physics.cold_plate.hydraulics.ports import CONTRACTION_LOSS, Port, step_loss

# The rows cannot tell the supply's regain from the loss of turning into a pass. This lies midway
# between none, which fits them best, and Bernoulli's.
SUPPLY_REGAIN = 0.5
LAMINAR_CONTRACTION = 0.15  # a judgement: what a sharp edge adds to a uniform inflow's loss

# Fitted by benchmarks/cold_plate/fit_resolved.py, to the rows with a port_diameter that are marked
# "fit" in tests/physics/data/cold_plate_resolved.csv.
DRAIN_MOMENTUM = 2.4
SIDE_ENTRY_LOSS = 1.8
SIDE_PORTS_LOSS = 1.7
STAGNATION = 1.0
PORT_STIRRING = 1.6
JETS_STIRRING = 260.0
JET_FADING = 280.0
PASS_STIRRING = 4.4


class PortedManifold(Manifold):
    def __init__(self, case: ColdPlate, refinement: float) -> None:
        diameter, count = case.port_diameter or 0.0, case.passes
        self._port = Port(diameter, case.header, is_sideways=case.port_position == "middle")
        # The place of the inlet and of the outlet, counted in passes.
        middle, last = (count - 1) / 2, count - 1
        places = {"middle": [middle, middle], "opposite": [0, last], "same_side": [0, 0]}
        self._from_ports = np.abs(np.arange(count) - np.array(places[case.port_position])[:, None])
        self._opened: Floats = (1 - self._from_ports).clip(min=0)  # each tee's part of each port
        # A port's flow arrives along the header, unless it opens onto a tee from the side.
        self._arrivals = self._opened * (not (self._port.is_sideways and count % 2))
        # The part of a header's side that the passes open.
        self._openness = min(1, case.duct.area * count / (case.plate_width * case.header.height))
        super().__init__(case, refinement)

    def _with_ports(self, milling: Milling) -> Channel:
        fed, drained = (np.flatnonzero(parts) for parts in self._opened)
        self._openings = [milling.opening(self._tees[0, n]) for n in fed]
        return milling.finish({self._tees[1, n]: self._opened[1, n] for n in drained})

    def _layer_before(self) -> Floats:
        """The supply's layer starts at the port, and the drain's at its closed ends."""
        channel, upstream = self.channel, np.zeros(self.channel.leg.max() + 1)
        at_tees = np.stack([self._from_ports[0], self._from_ports[1].max() - self._from_ports[1]])
        upstream[self._tees] = self._pitch * at_tees
        upstream[self._stretches] = self._pitch * (at_tees[:, 1:] + at_tees[:, :-1]) / 2
        return upstream[channel.leg] + np.where(self._in_header, 0, channel.from_leg_start)

    def _losses(self, legs: Legs, fractions: Floats) -> Floats:
        ratio, flows = self._area_ratio, self._in_headers(fractions)
        friction = legs.friction(self._passes, self._duct, fractions, self._straight, True)
        for side, downhill in enumerate((1, -1)):
            drops = legs.friction(
                self._stretches[side], self._header, ratio * flows[side], self._pitch
            )
            fallen = np.cumsum(np.insert(drops, 0, 0, axis=-1), axis=-1)
            friction += downhill * (fallen - (fallen @ self._opened[side])[..., None])
        inlet, outlet = legs.flux_over_viscosity[self._tees[[0, 1], self._opened.argmax(axis=1)]]
        ends = self._port.friction(ratio * inlet, ratio * outlet) + self._at_the_ports

        supply, drain = self._at_tees(flows)
        in_headers = ends + SUPPLY_REGAIN * supply - DRAIN_MOMENTUM * drain
        # The coolant contracts into a pass. In laminar flow Hagenbach's loss holds most of that.
        reynolds = legs.flux_over_viscosity[self._passes] * self._duct.diameter / self._passes.size
        entering = LAMINAR_CONTRACTION + (
            CONTRACTION_LOSS - LAMINAR_CONTRACTION
        ) * ducts.turbulence_in_fittings(reynolds)
        # Its jet widens to the header's side (Borda and Carnot), and then loses its speed.
        closed = 1 - self._openness
        in_passes = (closed * entering + closed**2 + self._openness**2) * np.abs(fractions)
        losses: Floats = ratio**2 * in_headers + (in_passes + self._turning(supply)) * fractions
        return friction + losses / float(legs.density[self._tees].mean())

    def _turning(self, supply_squared: Floats) -> Floats:
        """The loss of turning out of the supply into a pass, over the speed in the pass."""
        return SIDE_ENTRY_LOSS * self._area_ratio * np.sqrt(supply_squared)

    @cached_property
    def _at_the_ports(self) -> Floats:
        """Each route's loss at both ports, in dynamic pressures of the whole flow in a header."""
        port, y = self._port, self._pitch * self._from_ports[0]
        neck, speed = port.neck_speed, 0.5 if port.is_sideways else 1.0
        # What the momentum balances count from: the supply's first speed and the drain's last.
        datums = (DRAIN_MOMENTUM - SUPPLY_REGAIN) * speed**2
        if port.is_sideways:
            # The jet strikes the base, and its stagnation drives the passes under the port.
            edges = (y + self._duct.width * np.array([[-0.5], [0.5]])) / (port.diameter / 2)
            under = math.sqrt(math.pi) / 2 * np.diff(erf(edges), axis=0)[0] / (edges[1] - edges[0])
            turns = (SIDE_PORTS_LOSS - STAGNATION * under) * neck**2
            necks = step_loss(port.speed, neck) + step_loss(neck, port.speed)
            return np.asarray(datums + turns + necks)
        # The first pass lies beside a jet that has not yet widened and regained its pressure.
        unregained = 2 * (neck - 1) * self._opened[0]
        return np.asarray(datums + port.entry_loss + port.exit_loss + unregained)

    def _in_headers(self, fractions: Floats) -> Floats:
        """The flow in each stretch of the supply, and of the drain."""
        gained = np.stack([self._opened[0] - fractions, fractions - self._opened[1]])
        return np.cumsum(gained[..., :-1], axis=-1)

    def _at_tees(self, flows: Floats) -> Floats:
        """The mean square of the flows on the two sides of each tee, in both headers."""
        below, above = (np.insert(flows, at, 0, axis=-1) for at in (0, flows.shape[-1]))
        arrivals = self._arrivals.reshape(2, *[1] * (flows.ndim - 2), -1)
        squares: Floats = (below**2 + above**2 + arrivals**2) / 2
        return squares

    def _carried(self, fractions: Floats) -> Floats:
        flows, carried = self._in_headers(fractions), np.zeros(self._openings[-1] + 1)
        carried[self._passes], carried[self._stretches] = fractions, flows
        carried[self._tees] = np.sqrt(self._at_tees(flows))
        carried[self._openings] = self._opened[0][self._opened[0] > 0]
        return carried

    def _stirring(self, carried: Floats, reynolds: Floats) -> Floats:
        """Each port stirs its header, each turn its pass, and the passes' jets the drain."""
        losses, jet = np.zeros(carried.size), self._area_ratio * self._port.neck_speed
        # A narrow jet fades on its way across the drain, and a slow one dies before the far wall.
        breadth, count = self._duct.diameter / self._header.width, self._passes.size
        from_passes = (
            breadth / count**2 * -np.expm1(-((reynolds / count * breadth / JET_FADING) ** 2))
        )
        by_header = PORT_STIRRING * jet**2 + np.vstack([0, JETS_STIRRING * from_passes])
        losses[self._tees], losses[self._stretches] = by_header, by_header
        turning = self._turning(carried[self._tees[0]] ** 2) * np.abs(carried[self._passes])
        losses[self._passes] = PASS_STIRRING * turning
        return losses

    def _reported(self, reynolds: Floats) -> Floats:
        """Those of the passes, which carry the heat."""
        return reynolds[~self._in_header]
