"""The inputs of the cold plate, and the checks that its parts fit together."""

from collections.abc import Mapping, Sized
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from coolfront.arrays import Floats
from coolfront.physics.cold_plate.inputs.cells import CellInputs
from coolfront.physics.cold_plate.inputs.coolant import CoolantInputs
from coolfront.physics.cold_plate.inputs.duty import DutyInputs
from coolfront.physics.cold_plate.inputs.plate import PlateInputs
from coolfront.physics.heat_sources import HeatSource, check_on_the_face
from coolfront.physics.model import OnlyWith, Unit
from coolfront.physics.quantities import Temperature

STILL_AIR = 5.0  # W/(m² K)

# Giving the input on the left changes the defaults on the right.
REPLACES: dict[str, dict[str, float | None]] = {
    "flow_rate": {"inlet_velocity": None},
    "pump_curve": {"inlet_velocity": None},
    "current_profile": {"c_rate": None, "duration": None},
    "heat_sources": {"power": 0.0},
    "cell_gap": {"cell_pitch": None},
    "ambient_temperature": {"ambient_h": STILL_AIR},
}


class ColdPlate(DutyInputs, CellInputs, CoolantInputs, PlateInputs):
    """A plate with a channel, its coolant, its load and its surroundings."""

    load: Literal["flux", "module"] = "flux"
    power: Annotated[float, Unit("W"), Field(ge=0), OnlyWith("load", ("flux",))] = 150.0
    heat_sources: list[HeatSource] = []
    ambient_temperature: Temperature = 25.0
    ambient_h: Annotated[float, Unit("W/(m^2*K)"), Field(ge=0)] = 0.0

    @property
    def volume_flow(self) -> float:
        """At the inlet, in m³/s, unless a pump's curve sets it."""
        if self.inlet_velocity is None:
            return self.flow_rate or 0.0
        return self.inlet_velocity * self.port_area

    @property
    def starting_soc(self) -> float | None:
        """None where nothing depends on the charge, which is then not tracked."""
        return 1.0 if self.initial_soc is None and self.has_cell_tables else self.initial_soc

    @property
    def cell_centres(self) -> Floats:
        """Shaped (cells_per_row, cell_rows, x and y). The module is centred on the plate."""
        counts, pitch = (self.cells_per_row, self.cell_rows), np.add(self.footprint, self.gap)
        places = np.moveaxis(np.indices(counts), 0, -1) - np.subtract(counts, 1) / 2
        centres: Floats = np.array([self.plate_length, self.plate_width]) / 2 + pitch * places
        return centres

    @property
    def module_spans(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """From where to where the cells reach, along x and along y."""
        half = np.divide(self.footprint, 2)
        low, high = self.cell_centres[0, 0] - half, self.cell_centres[-1, -1] + half
        return (low[0], high[0]), (low[1], high[1])

    @model_validator(mode="before")
    @classmethod
    def _withdraw_replaced_defaults(cls, inputs: Any) -> Any:
        for name, withdrawn in REPLACES.items():
            given = inputs.get(name) if isinstance(inputs, Mapping) else None
            if given is not None and not (isinstance(given, Sized) and len(given) == 0):
                inputs = {**withdrawn, **inputs}
        return inputs

    @model_validator(mode="after")
    def _has_a_steady_state(self) -> Self:
        if self.load == "flux" and self.volume_flow == 0 and self.pump_curve is None:
            name = "inlet_velocity" if self.flow_rate is None else "flow_rate"
            raise ValueError(
                f"{name} is 0, and without flow a plate under load = 'flux' has no steady "
                f"temperature. Raise {name}, or use load = 'module'."
            )
        return self

    @model_validator(mode="after")
    def _sources_fit(self) -> Self:
        check_on_the_face(self, self.heat_sources, "plate_length", "plate_width")
        return self

    @model_validator(mode="after")
    def _module_fits(self) -> Self:
        if self.load == "module":
            self.check_module_fits(self.plate_length, self.plate_width)
        return self
