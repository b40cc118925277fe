"""The plate, the coolant and the heat on the top face, and the outputs that any load has."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from coolfront.arrays import Floats
from coolfront.errors import SolverError
from coolfront.physics.cold_plate.bores import mass_of_bores
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.fields import Cells, History
from coolfront.physics.cold_plate.grid import METAL
from coolfront.physics.cold_plate.hydraulics.channel import Flow
from coolfront.physics.cold_plate.hydraulics.layouts import layout_of
from coolfront.physics.cold_plate.hydraulics.stream import Stream
from coolfront.physics.cold_plate.plate import Plate
from coolfront.physics.cold_plate.solution import OUTPUTS, WORST_AND_END, PlateSolution
from coolfront.physics.cold_plate.top_face import hottest_under, top_heat, uncovered

LARGEST_ENERGY_ERROR = 1e-3


class Assembly:
    """The network's first `size` nodes: the metal's, then the coolant's."""

    def __init__(self, case: ColdPlate, refinement: float) -> None:
        layout = layout_of(case, refinement)
        self._case, self._grid = case, layout.channel.grid
        self.plate = plate = Plate(case, self._grid)
        self.stream = Stream(case, plate, layout)
        self.size = plate.size + self.stream.size
        self.capacity = np.concatenate([plate.capacity, self.stream.capacity])
        coolant = plate.half_column.max() + 1 + np.arange(self.stream.size)
        self.groups = np.concatenate([plate.half_column, coolant])  # for the linear solver
        self.heat = np.zeros(self.size)
        self.heat[plate.top.node] = top_heat(case, self._grid)
        bare_top = replace(plate.top, area=plate.top.area * uncovered(case, self._grid))
        self.exposed = [plate.bottom_and_edges, bare_top]

    def top_face(self, rise: Floats) -> Floats:
        """In degC, shaped like the grid's plan."""
        top = self.plate.top
        above_node = self.heat[top.node] / top.area * top.resistance
        return self._case.inlet_temperature + rise[top.node] + above_node

    def under_sources(self, rise: Floats) -> list[float]:
        """The hottest point of the top face under each heat source, in degC."""
        face = self.top_face(rise)
        return [hottest_under(source, self._grid, face) for source in self._case.heat_sources]

    def figures(self, rise: Floats, flow: Flow) -> dict[str, float]:
        """The outputs of one instant that do not depend on the load."""
        stream, under_sources = self.stream, self.under_sources(rise)
        flow_rate = flow.total / stream.density
        return ({"t_source": max(under_sources)} if under_sources else {}) | {
            "t_wall": stream.hottest_wall(rise),
            "t_outlet": stream.outlet_temperature(rise),
            "film_drop": stream.film_drop(rise, flow),
            "pressure_drop": flow.pressure_drop,
            "pump_power": flow.pressure_drop * flow_rate / self._case.pump_efficiency,
            "flow_rate": flow_rate,
            "flow_imbalance": float(np.ptp(flow.fractions) / flow.fractions.mean()),
            "least_flow": float(flow.fractions.min() / flow.fractions.mean()),
            "reynolds": float(flow.reynolds.max()),
        }

    def solution(
        self,
        rise: Floats,
        end: Mapping[str, float],
        worst: Mapping[str, float],
        energy_error: float,
        cells: Cells | None = None,
        history: History | None = None,
    ) -> PlateSolution:
        """From the figures at the `end`, and those that were `worst` before it.

        Raises SolverError if energy is not conserved.
        """
        case, grid, stream = self._case, self._grid, self.stream
        flow, face = stream.flow(rise), self.top_face(rise)
        if not energy_error <= LARGEST_ENERGY_ERROR:
            raise SolverError(
                f"The energy balance is off by {energy_error:.2%}, more than the "
                f"{LARGEST_ENERGY_ERROR:.1%} allowed. Check the inputs for a value in the wrong "
                "unit."
            )
        found = {"t_min_lowest": end["t_min"], "t_mean_peak": end["t_mean"], **end, **worst}
        found |= {f"{name}_end": end[name] for name in WORST_AND_END if name in end}
        mass = self.plate.mass + stream.mass + mass_of_bores(case, stream.density)
        found |= {"t_peak": found["t_max"], "mass": mass}
        found["energy_error"] = energy_error
        outputs = {name: found[name] for name in OUTPUTS if name in found}
        under_sources = self.under_sources(rise)
        boxes = rise[stream.nodes[grid.segment]]
        boxes[grid.segment == METAL] = rise[: self.plate.size]
        boxes += case.inlet_temperature
        return PlateSolution(
            case, grid, boxes, face, flow.fractions, under_sources, cells, history, outputs=outputs
        )


def temperatures(field: Floats, weights: Floats, peaks: Sequence[float] = ()) -> dict[str, float]:
    """`peaks` are temperatures between the field's points."""
    lowest, highest = float(field.min()), max([float(field.max()), *peaks])
    mean = float(np.average(field, weights=weights))
    return {"t_max": highest, "t_min": lowest, "t_mean": mean, "t_spread": highest - lowest}
