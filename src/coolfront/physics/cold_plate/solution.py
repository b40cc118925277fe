"""What a solve of the cold plate returns. Temperatures are in degC."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from coolfront.arrays import Floats
from coolfront.physics.cold_plate.grid import Grid
from coolfront.physics.model import Unit

OUTPUTS = {
    "t_max": Unit("degC"),
    "t_min": Unit("degC"),
    "t_mean": Unit("degC"),
    "t_spread": Unit("K"),
    "cell_spread": Unit("K"),
    "t_peak": Unit("degC"),
    "t_outlet": Unit("degC"),
    "pressure_drop": Unit("Pa"),
    "pump_power": Unit("W"),
    "mass": Unit("kg"),
    "energy_error": Unit(""),
}


@dataclass(frozen=True)
class Cells:
    """The cells' positions, and their mean temperatures at the end, shaped (len(x), len(y))."""

    x: Floats
    y: Floats
    diameter: float
    mean: Floats


@dataclass(frozen=True)
class History:
    """The hottest and coolest points of the cells, their mean, and the outlet, at each time."""

    time: Floats
    t_max: Floats
    t_min: Floats
    t_mean: Floats
    t_outlet: Floats


@dataclass(frozen=True)
class PlateSolution:
    """`top_face` is shaped like the grid's plan. Only a module has `cells` and a `history`."""

    outputs: Mapping[str, float]
    grid: Grid
    top_face: Floats
    cells: Cells | None = None
    history: History | None = None

    def draw(self, folder: Path) -> list[Path]:
        """Write PNG pictures into an existing folder and return their paths."""
        from coolfront.physics.cold_plate.pictures import draw

        return draw(self, folder)
