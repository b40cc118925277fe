"""What a solve of the cold plate returns. Temperatures are in degC."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from coolfront.files import made_folder
from coolfront.physics.cold_plate.export.drawing import write_dxf
from coolfront.physics.cold_plate.fields import PlateFields
from coolfront.physics.model import Unit

# A transient gives the worst of each of these over time, and its last value as NAME_end.
WORST_AND_END = {
    "t_max": Unit("degC"),
    "t_spread": Unit("K"),
    "cell_spread": Unit("K"),
    "t_source": Unit("degC"),
    "t_wall": Unit("degC"),
    "t_outlet": Unit("degC"),
    "pressure_drop": Unit("Pa"),
    "pump_power": Unit("W"),
    "flow_rate": Unit("m^3/s", bare="L/min"),
}
OUTPUTS = {
    **WORST_AND_END,
    "t_peak": Unit("degC"),
    "t_min": Unit("degC"),
    "t_min_lowest": Unit("degC"),
    "t_mean": Unit("degC"),
    "t_mean_peak": Unit("degC"),
    "soc_end": Unit(""),
    "ambient_loss": Unit("W"),
    "film_drop": Unit("K"),
    "flow_imbalance": Unit(""),
    "least_flow": Unit(""),
    "reynolds": Unit(""),
    "mass": Unit("kg"),
    "energy_error": Unit(""),
    **{f"{name}_end": unit for name, unit in WORST_AND_END.items()},
}


@dataclass(frozen=True, kw_only=True)
class PlateSolution(PlateFields):
    outputs: Mapping[str, float]

    def draw(self, folder: Path | str) -> list[Path]:
        """Write pictures, VTK files and the channel's DXF into a folder."""
        from coolfront.physics.cold_plate.export.pictures import draw
        from coolfront.physics.cold_plate.export.vtk import write_vtk

        folder = made_folder(folder)
        return [*draw(self, folder), *write_vtk(self, folder), *write_dxf(self.case, folder)]
