"""What a solve of the cold plate returns. Temperatures are in degC."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from coolfront.arrays import Floats
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.drawing import write_dxf
from coolfront.physics.cold_plate.grid import Grid
from coolfront.physics.cold_plate.sections import Section
from coolfront.physics.model import Unit

# A transient gives the highest of each of these over time, and its last value as NAME_end.
WORST_AND_END = {
    "t_max": Unit("degC"),
    "t_spread": Unit("K"),
    "cell_spread": Unit("K"),
    "t_source": Unit("degC"),
    "t_wall": Unit("degC"),
    "t_outlet": Unit("degC"),
    "pressure_drop": Unit("Pa"),
    "pump_power": Unit("W"),
}
OUTPUTS = {
    **WORST_AND_END,
    "t_peak": Unit("degC"),
    "t_min": Unit("degC"),
    "t_min_lowest": Unit("degC"),
    "t_mean": Unit("degC"),
    "t_mean_peak": Unit("degC"),
    "film_drop": Unit("K"),
    "flow_imbalance": Unit(""),
    "least_flow": Unit(""),
    "reynolds": Unit(""),
    "mass": Unit("kg"),
    "energy_error": Unit(""),
    **{f"{name}_end": unit for name, unit in WORST_AND_END.items()},
}


@dataclass(frozen=True)
class Cells:
    """The cells' positions, and their temperatures at the end."""

    centres: Floats  # (cells_per_row, cell_rows, x and y)
    mean: Floats  # (cells_per_row, cell_rows)
    section: Section
    field: Floats  # (cells_per_row, cell_rows, levels from the foot up, patches of the section)


@dataclass(frozen=True)
class History:
    """The cells' hottest and coolest points and their mean, and the coolant, at each time."""

    time: Floats
    t_max: Floats
    t_min: Floats
    t_mean: Floats
    t_outlet: Floats
    pressure_drop: Floats


@dataclass(frozen=True)
class PlateSolution:
    """Only a module has `cells` and a `history`. Its fields are those at the end."""

    case: ColdPlate
    outputs: Mapping[str, float]
    grid: Grid
    boxes: Floats  # the temperature of each box of the grid, metal or coolant
    top_face: Floats  # shaped like the grid's plan
    shares: Floats  # of the whole flow, through each pass
    under_sources: list[float]  # the hottest point under each heat source
    cells: Cells | None = None
    history: History | None = None

    def draw(self, folder: Path) -> list[Path]:
        """Write pictures, VTK files and the channel's DXF into an existing folder."""
        from coolfront.physics.cold_plate.pictures import draw
        from coolfront.physics.cold_plate.vtk import write_vtk

        return [*draw(self, folder), *write_vtk(self, folder), *write_dxf(self.case, folder)]
