"""Parallel passes whose ports have one channel's section, in line with the first and the last."""

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics import ducts
from coolfront.physics.cold_plate.hydraulics import junctions
from coolfront.physics.cold_plate.hydraulics.channel import INLET, Channel, Milling
from coolfront.physics.cold_plate.hydraulics.junctions import Speeds
from coolfront.physics.cold_plate.hydraulics.manifold import Legs, Manifold
from coolfront.physics.cold_plate.inputs.plate import END_WALL


class InlineManifold(Manifold):
    def _with_ports(self, milling: Milling) -> Channel:
        x, y, height = milling.x.blocks, milling.y.blocks, self._duct.height
        inlet, outlet = milling.run(0, x[0], y[1], height), milling.run(0, x[-1], y[-2], height)
        milling.join(INLET, inlet, self._tees[0, 0])
        milling.join(self._tees[1, -1], outlet)
        self._ports = np.array([inlet, outlet])
        return milling.finish({outlet: 1})

    def _layer_before(self) -> Floats:
        upstream = np.zeros(self.channel.leg.max() + 1)
        upstream[self._tees] = self._pitch * np.arange(self._passes.size) + [[END_WALL], [0]]
        upstream[self._stretches] = upstream[self._tees[:, :-1]] + self._duct.width
        upstream[self._ports[1]] = self._header.width
        return upstream[self.channel.leg] + self.channel.from_leg_start

    def _losses(self, legs: Legs, fractions: Floats) -> Floats:
        duct, header, (inlet, outlet) = self._duct, self._header, self._ports
        speeds, one = Speeds.of(fractions, self._area_ratio), np.ones(1)
        # The first and the last pass run straight on across one header.
        across_headers = np.zeros(self._passes.size)
        across_headers[[0, -1]] = header.width
        friction = (
            legs.friction(self._passes, duct, fractions, self._straight, is_entrance=True)
            + legs.friction(self._passes, duct, fractions, across_headers)
            + junctions.along_routes(
                legs.friction(self._stretches[0], header, speeds.supply, self._pitch),
                legs.friction(self._stretches[1], header, speeds.drain, self._pitch),
            )
            + legs.friction(inlet, duct, one, END_WALL, is_entrance=True)
            + legs.friction(outlet, duct, one, END_WALL)
        )
        reynolds: Floats = legs.flux_over_viscosity[outlet] * duct.diameter
        port = END_WALL / duct.width
        laminar = junctions.laminar_losses(speeds, reynolds, port)
        change = junctions.turbulent_losses(speeds) - laminar
        change += junctions.TURBULENT_OUTLET * junctions.outlet_loss(speeds, reynolds, port)
        tees = laminar + ducts.turbulence_in_fittings(reynolds) * change
        losses: Floats = friction + tees / legs.density[self._tees].mean()
        return losses

    def _carried(self, fractions: Floats) -> Floats:
        drained = np.cumsum(fractions[:-1])
        in_headers = np.stack([1 - drained, drained])
        carried = np.ones(self.channel.leg.max() + 1)
        carried[self._passes], carried[self._stretches] = fractions, in_headers
        # A tee has the flow of the stretch that it starts. The last has that of the one it ends.
        carried[self._tees] = np.column_stack([in_headers, in_headers[:, -1]])
        return carried

    def _stirring(self, carried: Floats, reynolds: Floats) -> Floats:
        losses, speeds = np.zeros(carried.size), Speeds.of(carried[self._passes], self._area_ratio)
        losses[self._passes] = junctions.pass_stirring(speeds)
        drain = np.append(self._tees[1], self._stretches[1])  # the jets from the passes stir it
        losses[drain] = junctions.DRAIN_STIRRING * (self._area_ratio * carried[drain]) ** 2
        # Turbulent tees stir more, and the jet's turbulence reaches both headers.
        weight = ducts.turbulence_in_fittings(reynolds)
        losses *= 1 + weight * (junctions.TURBULENT_TEE_STIRRING - 1)
        losses[np.append(self._tees, self._stretches)] += weight * junctions.TURBULENT_JET_STIRRING
        return losses
