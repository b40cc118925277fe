"""The coolant as 1D streams that exchange heat with the channel's walls.

Temperatures are rises above the inlet. A segment's node holds the temperature at its exit.
"""

from functools import partial

import numpy as np
from scipy.sparse import coo_array

from coolfront.arrays import Floats, Indices
from coolfront.errors import SolverError
from coolfront.physics import ducts
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.hydraulics.channel import INLET, Flow, Layout
from coolfront.physics.cold_plate.hydraulics.pump import Pump
from coolfront.physics.cold_plate.plate import Plate
from coolfront.physics.materials import Properties


class Stream:
    """The coolant's nodes, numbered after the plate's in the order of the channel's segments."""

    def __init__(self, case: ColdPlate, plate: Plate, layout: Layout) -> None:
        self._liquid = case.liquid
        self._inlet = case.inlet_temperature
        self._walls, self._segment = plate.walls, plate.wall_segment
        self._layout, self._channel = layout, layout.channel
        self._wetted_area = self._per_segment(plate.walls.area)

        self.size = self._channel.length.size
        self.nodes = plate.size + np.arange(self.size)
        self._before = np.arange(self.size)  # a stirred junction is at its exit's temperature
        plain = ~self._channel.is_junction[self._channel.head]
        self._before[self._channel.head[plain]] = self._channel.tail[plain]

        at_inlet = self._liquid.at(self._inlet)
        self.density = float(at_inlet.density)
        self._mass_flow = self.density * case.volume_flow
        self._pump = Pump(case.pump_curve, self.density) if case.pump_curve else None
        self._outlets = np.flatnonzero(self._channel.drained)
        masses = at_inlet.density * self._channel.volume
        self.mass = float(masses.sum())
        self.capacity: Floats = masses * at_inlet.heat_capacity

    def flow(self, rise: Floats) -> Flow:
        """With the properties at `rise`."""
        bulk = self._bulk(rise)
        viscosity_ratio = self._liquid.at(self._inlet + self._wall(rise)).viscosity / bulk.viscosity
        plate = partial(self._layout.flow, bulk=bulk, viscosity_ratio=viscosity_ratio)
        return self._pump.operating_point(plate) if self._pump else plate(self._mass_flow)

    def exchange(self, rise: Floats) -> coo_array:
        """The matrix that takes temperatures to the heat lost by convection and with the flow.

        Properties are taken at `rise`.
        """
        nodes, flow = self.nodes, self.flow(rise)
        source, target, capacity_rate = self._links(rise, flow)
        conductance = self._conductance(flow)
        feeder, weight = self._mixing(source, target, capacity_rate, conductance)
        entry, exit_weight = feeder[self._segment], weight[self._segment]
        # The inlet has no node, because its rise is zero.
        entry_weight, fed = np.where(entry == INLET, 0, 1 - exit_weight), source != INLET

        wall, exit_ = self._walls.node, nodes[self._segment]
        entries = [
            (wall, wall, conductance),
            (wall, exit_, -conductance * exit_weight),
            (wall, nodes[entry.clip(min=0)], -conductance * entry_weight),
        ]
        entries += [(exit_, column, -value) for _, column, value in entries]
        entries += [(nodes[target], nodes[target], capacity_rate)]
        entries += [(nodes[target[fed]], nodes[source[fed]], -capacity_rate[fed])]
        rows, columns, values = (np.concatenate(parts) for parts in zip(*entries, strict=True))
        return coo_array((values, (rows, columns)), (rise.size, rise.size))

    def outlet_temperature(self, rise: Floats) -> float:
        return self._inlet + float(rise[self.nodes] @ self._channel.drained)

    def hottest_wall(self, rise: Floats) -> float:
        return self._inlet + float(rise[self._walls.node].max())

    def film_drop(self, rise: Floats, flow: Flow) -> float:
        """From wall to coolant, in K: the mean over the heat that crosses the film.

        If the film's resistance is 1 % off, the plate's temperatures are off by 1 % of this.
        """
        feeder, weight = self._mixing(*self._links(rise, flow), self._conductance(flow))
        exits = self._exits(rise)
        drop = np.abs(self._wall(rise) - weight * exits[:-1] - (1 - weight) * exits[feeder])
        heat = flow.film * self._wetted_area * drop
        return float(heat @ drop / heat.sum()) if heat.any() else 0.0

    def heat_removed(self, rise: Floats) -> float:
        """The enthalpy that leaves with the flow, in W."""
        mass_flow = self.flow(rise).total if self._pump else self._mass_flow
        leaving = self._inlet + rise[self.nodes[self._outlets]]
        enthalpies = [self._liquid.enthalpy_rise(self._inlet, outlet) for outlet in leaving]
        return mass_flow * float(self._channel.drained[self._outlets] @ enthalpies)

    def checked_flow(self, rise: Floats) -> Flow:
        """Raises SolverError unless the coolant is a liquid in a flow that the model covers."""
        coolant = self._liquid
        wetted = self._inlet + np.concatenate([self._exits(rise), rise[self._walls.node]])
        if wetted.min() < coolant.freezes:
            raise SolverError(
                f"The coolant freezes: it meets {wetted.min():.1f} degC, and {coolant.name} is "
                f"liquid only above {coolant.freezes:.1f} degC. Use more glycol, or raise "
                "inlet_temperature or initial_temperature."
            )
        if wetted.max() > coolant.boils:
            raise SolverError(
                f"The coolant may boil: it meets {wetted.max():.1f} degC, and {coolant.name} is "
                f"modelled only up to {coolant.boils:.0f} degC. Raise the flow or outlet_pressure, "
                "or lower the load or inlet_temperature."
            )
        prandtl, (lowest, highest) = self._bulk(rise).prandtl, ducts.PRANDTL_RANGE
        for extreme in (prandtl.min(), prandtl.max()):
            if not lowest <= extreme <= highest:
                raise SolverError(
                    f"The coolant's Prandtl number is {extreme:.3g}, and the correlations hold "
                    f"only from {lowest:g} to {highest:g}. Check that its properties are in SI "
                    "units."
                )
        flow = self.flow(rise)
        if flow.reynolds.max() > ducts.HIGHEST_REYNOLDS:
            raise SolverError(
                f"The Reynolds number reaches {flow.reynolds.max():.3g}, and the correlations "
                f"hold only up to {ducts.HIGHEST_REYNOLDS:.0e}. Lower the flow, or check the "
                "units of the flow and the viscosity."
            )
        return flow

    def check_pump(self, flow: Flow) -> None:
        if self._pump:
            self._pump.check(flow)

    def _links(self, rise: Floats, flow: Flow) -> tuple[Indices, Indices, Floats]:
        """For each link, the segments that its coolant leaves and enters, and its W/K."""
        channel, through = self._channel, flow.mass_flow[self._channel.carries]
        source = np.where(through < 0, channel.head, channel.tail)
        target = np.where(through < 0, channel.tail, channel.head)
        exits = self._inlet + self._exits(rise)
        heat_capacity = self._liquid.mean_heat_capacity(exits[source], exits[target])
        return source, target, np.abs(through) * heat_capacity

    def _conductance(self, flow: Flow) -> Floats:
        """Of each wall face, in W/K."""
        return self._walls.area / (1 / flow.film[self._segment] + self._walls.resistance)

    def _mixing(
        self, source: Indices, target: Indices, capacity_rate: Floats, conductance: Floats
    ) -> tuple[Indices, Floats]:
        """For each segment, the one that feeds it, and its own exit's weight in its mean."""
        feeder = np.arange(self.size)
        feeder[target] = source
        inflow = np.bincount(target, capacity_rate, self.size).astype(float)
        weight = _exit_weight(self._per_segment(conductance), inflow)
        return feeder, np.where(self._channel.is_junction, 1, weight)

    def _exits(self, rise: Floats) -> Floats:
        """Each segment's rise, and last the inlet's, where the index INLET finds it."""
        return np.append(rise[self.nodes], 0.0)

    def _bulk(self, rise: Floats) -> Properties:
        return self._liquid.at(self._inlet + self._coolant(rise))

    def _coolant(self, rise: Floats) -> Floats:
        """Each segment's mean rise."""
        exits = self._exits(rise)
        return (exits[:-1] + exits[self._before]) / 2

    def _wall(self, rise: Floats) -> Floats:
        """The mean rise of each segment's wall."""
        return self._per_segment(self._walls.area * rise[self._walls.node]) / self._wetted_area

    def _per_segment(self, per_face: Floats) -> Floats:
        return np.bincount(self._segment, per_face).astype(float)


def _exit_weight(conductance: Floats, capacity_rate: Floats) -> Floats:
    """The exit's weight in a segment's mean temperature; exact for walls of one temperature.

    It is 1/2 in fast flow and 1 in still coolant, so the coolant never overshoots the wall.
    """
    transfer_units = conductance / np.maximum(capacity_rate, 1e-12 * conductance)
    return -1 / np.expm1(-transfer_units) - 1 / transfer_units
