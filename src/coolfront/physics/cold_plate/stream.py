"""The coolant as a 1D stream that exchanges heat with the channel's walls.

Temperatures are rises above the inlet. A segment's node holds the temperature at its exit.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from coolfront.arrays import Floats
from coolfront.errors import SolverError
from coolfront.physics import ducts
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.grid import Path
from coolfront.physics.cold_plate.plate import Plate
from coolfront.physics.materials import Properties, liquid


@dataclass(frozen=True)
class _State:
    bulk: Properties
    reynolds: Floats
    viscosity_ratio: Floats  # at the wall over in the bulk


class Stream:
    """The coolant's nodes, numbered after the plate's, from inlet to outlet."""

    def __init__(self, case: ColdPlate, plate: Plate, path: Path) -> None:
        width, height = case.channel_width, case.channel_height
        self._liquid = liquid(case.coolant)
        self._inlet = case.inlet_temperature
        self._walls, self._segment, self._path = plate.walls, plate.wall_segment, path
        self._section = width * height
        self._diameter = 2 * width * height / (width + height)
        self._aspect = min(width, height) / max(width, height)
        self._rib = path.rib / self._diameter
        self._wetted_area = self._per_segment(plate.walls.area)

        self.size = path.length.size
        self.nodes = plate.size + np.arange(self.size)
        at_inlet = self._liquid.at(self._inlet)
        self._mass_flow = float(at_inlet.density) * case.volume_flow
        masses = at_inlet.density * self._section * path.length
        self.mass = float(masses.sum())
        self.capacity: Floats = masses * at_inlet.heat_capacity

    def exchange(self, rise: Floats) -> coo_array:
        """The matrix that takes temperatures to the heat lost by convection and with the flow.

        Properties are taken at `rise`.
        """
        state = self._state(rise)
        film = self._film_coefficient(state)[self._segment]
        conductance = self._walls.area / (1 / film + self._walls.resistance)
        capacity_rate = self._mass_flow * state.bulk.heat_capacity
        exit_weight = _exit_weight(self._per_segment(conductance), capacity_rate)[self._segment]

        wall, exit_, entry = self._walls.node, self.nodes[self._segment], self.nodes - 1
        # The first segment's entry is the inlet, which has no node because its rise is zero.
        entry_weight = np.where(self._segment > 0, 1 - exit_weight, 0)
        entries = [
            (wall, wall, conductance),
            (wall, exit_, -conductance * exit_weight),
            (wall, entry[self._segment], -conductance * entry_weight),
        ]
        entries += [(exit_, column, -value) for _, column, value in entries]
        entries += [(self.nodes, self.nodes, capacity_rate)]
        entries += [(self.nodes[1:], entry[1:], -capacity_rate[1:])]
        rows, columns, values = (np.concatenate(parts) for parts in zip(*entries, strict=True))
        return coo_array((values, (rows, columns)), (rise.size, rise.size))

    def outlet_temperature(self, rise: Floats) -> float:
        return self._inlet + float(rise[self.nodes[-1]])

    def heat_removed(self, rise: Floats) -> float:
        """The enthalpy that leaves with the flow, in W."""
        outlet = self.outlet_temperature(rise)
        return self._mass_flow * self._liquid.enthalpy_rise(self._inlet, outlet)

    def pressure_drop(self, rise: Floats) -> float:
        if self._mass_flow == 0:
            return 0.0
        state, path = self._state(rise), self._path
        start = path.from_inlet / self._diameter
        ends = np.stack([start, start + path.length / self._diameter])
        before, after = ducts.friction_loss(state.reynolds, ends, self._aspect)
        loss = (after - before) * ducts.wall_factor_on_friction(
            state.reynolds, state.viscosity_ratio
        )
        turns = np.searchsorted(path.leg, np.arange(1, path.leg[-1], 2))
        loss[turns] += ducts.u_turn_loss(state.reynolds[turns], self._rib, self._aspect)
        return float(loss @ ((self._mass_flow / self._section) ** 2 / (2 * state.bulk.density)))

    def check(self, rise: Floats) -> None:
        """Raise SolverError unless the coolant is a liquid in a flow that the model covers."""
        coolant = self._liquid
        wetted = self._inlet + np.concatenate([[0], rise[self.nodes], rise[self._walls.node]])
        if wetted.min() < coolant.freezes:
            raise SolverError(
                f"The coolant freezes: it meets {wetted.min():.1f} degC, and {coolant.name} is "
                f"liquid only above {coolant.freezes:.1f} degC. Use more glycol, or raise "
                "inlet_temperature or initial_temperature."
            )
        if wetted.max() > coolant.boils:
            raise SolverError(
                f"The coolant may boil: it meets {wetted.max():.1f} degC, and {coolant.name} is "
                f"modelled only up to {coolant.boils:.0f} degC. Raise the flow, or lower the load "
                "or inlet_temperature."
            )
        state = self._state(rise)
        if state.reynolds.max() > ducts.HIGHEST_REYNOLDS:
            raise SolverError(
                f"The Reynolds number reaches {state.reynolds.max():.3g}, and the correlations "
                f"hold only up to {ducts.HIGHEST_REYNOLDS:.0e}. Lower the flow, or check the "
                "units of the flow and the viscosity."
            )
        lowest, highest = ducts.PRANDTL_RANGE
        for prandtl in (state.bulk.prandtl.min(), state.bulk.prandtl.max()):
            if not lowest <= prandtl <= highest:
                raise SolverError(
                    f"The coolant's Prandtl number is {prandtl:.3g}, and the correlations hold "
                    f"only from {lowest:g} to {highest:g}. Check that its properties are in SI "
                    "units."
                )

    def _state(self, rise: Floats) -> _State:
        exits = rise[self.nodes]
        bulk = self._liquid.at(self._inlet + (exits + np.concatenate([[0], exits[:-1]])) / 2)
        wall = self._per_segment(self._walls.area * rise[self._walls.node]) / self._wetted_area
        return _State(
            bulk,
            reynolds=self._mass_flow * self._diameter / (self._section * bulk.viscosity),
            viscosity_ratio=self._liquid.at(self._inlet + wall).viscosity / bulk.viscosity,
        )

    def _film_coefficient(self, state: _State) -> Floats:
        """The mean over each segment, in W/(m² K)."""
        start, length = self._path.from_corner, self._path.length
        ends = np.stack([start, start + length]) / self._diameter
        flow = (state.reynolds, state.bulk.prandtl, ends, self._aspect)
        before, after = np.where(
            self._path.leg == 0,
            ducts.nusselt_after_inlet(*flow),
            ducts.nusselt_after_corner(*flow, self._rib),
        )
        film: Floats = (after - before) * state.bulk.conductivity / length
        return film * ducts.wall_factor_on_nusselt(state.reynolds, state.viscosity_ratio)

    def _per_segment(self, per_face: Floats) -> Floats:
        return np.bincount(self._segment, per_face).astype(float)


def _exit_weight(conductance: Floats, capacity_rate: Floats) -> Floats:
    """The exit's share in a segment's mean temperature; exact for walls of one temperature.

    It is 1/2 in fast flow and 1 in still coolant, so the coolant never overshoots the wall.
    """
    transfer_units = conductance / np.maximum(capacity_rate, 1e-12 * conductance)
    return -1 / np.expm1(-transfer_units) - 1 / transfer_units
