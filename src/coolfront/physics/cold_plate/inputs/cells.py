"""The cells of a battery module: their shape, their places and their properties."""

import math
import tomllib
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from coolfront.physics.model import Case, OnlyWith, Unit
from coolfront.physics.quantities import (
    CONDUCTIVITY,
    MILLIMETRES,
    ROUNDING,
    Conductivity,
    Length,
    OptionalLength,
    mm,
)
from coolfront.physics.tabulated import Column, Rows, Tabulated

MODULE, BOXES = OnlyWith("load", ("module",)), OnlyWith("cell_shape", ("prismatic", "pouch"))
CYLINDERS = OnlyWith("cell_shape", ("cylinder",))
OHMS, VOLTS_PER_KELVIN = Unit("ohm", bare="mohm"), Unit("V/K", bare="mV/K")
USUAL_GAP = 0.001  # m
# The defaults are a 21700 cylinder's, so a box must give each of these.
OF_EVERY_BOX = (
    *("cell_length", "cell_width", "cell_height"),
    *("cell_capacity", "cell_heat_capacity", "cell_resistance"),
)

_CHARGE = Column("soc", Unit(""), "soc stateofcharge charge", highest=1, default=0.5)
RESISTANCE = Tabulated(
    (
        _CHARGE,
        Column("temperature", Unit("degC"), "temperature temp t", -60, 130, default=25),
        Column("resistance", OHMS, "resistance r dcir dcr r0 ri internalresistance"),
    ),
    may_be_a_number=True,
)
ENTROPIC = Tabulated(
    (
        Column("soc", Unit(""), _CHARGE.names, highest=1),
        Column("entropic", VOLTS_PER_KELVIN, "entropic dudt dvdt docvdt", -math.inf),
    ),
    may_be_a_number=True,
)


class CellInputs(Case):
    cell: Annotated[Literal["lg_m50"] | None, MODULE] = None
    cell_shape: Annotated[Literal["cylinder", "prismatic", "pouch"], MODULE] = "cylinder"
    cell_rows: Annotated[int, Field(ge=1), MODULE] = 5
    cells_per_row: Annotated[int, Field(ge=1), MODULE] = 15
    cell_pitch: Annotated[OptionalLength, MODULE] = 0.022
    cell_gap: Annotated[float | None, MILLIMETRES, Field(ge=0), MODULE] = None
    gap_conductivity: Annotated[float, CONDUCTIVITY, Field(ge=0), MODULE, BOXES] = 0.026
    cell_model: Annotated[Literal["bars", "cells"], MODULE, CYLINDERS] = "bars"
    cell_diameter: Annotated[Length, MODULE, CYLINDERS] = 0.021
    cell_length: Annotated[OptionalLength, MODULE, BOXES] = None
    cell_width: Annotated[OptionalLength, MODULE, BOXES] = None
    cell_height: Annotated[Length, MODULE] = 0.070
    cell_capacity: Annotated[float, Unit("A*h"), Field(gt=0), MODULE] = 5.0
    cell_heat_capacity: Annotated[float, Unit("J/K"), Field(gt=0), MODULE] = 56.0
    cell_k_axial: Annotated[Conductivity, MODULE] = 25.0
    cell_k_radial: Annotated[Conductivity, MODULE] = 1.2
    cell_k_lengthwise: Annotated[float | None, CONDUCTIVITY, Field(gt=0), MODULE, BOXES] = None
    cell_resistance: Annotated[
        float | Rows, OHMS, RESISTANCE, RESISTANCE.reader, RESISTANCE.writer, MODULE
    ] = 0.033
    cell_entropic: Annotated[
        float | Rows, VOLTS_PER_KELVIN, ENTROPIC, ENTROPIC.reader, ENTROPIC.writer, MODULE
    ] = 0.0
    pad_thickness: Annotated[Length, MODULE] = 0.001
    pad_conductivity: Annotated[float, CONDUCTIVITY, Field(ge=0), MODULE] = 3.0

    @property
    def is_cylinder(self) -> bool:
        return self.cell_shape == "cylinder"

    @property
    def has_cell_tables(self) -> bool:
        return isinstance(self.cell_resistance, list) or isinstance(self.cell_entropic, list)

    @property
    def stack_axis(self) -> int:
        """Boxes stand face to face in the direction that has more cells: 0 for x and 1 for y.

        Those that lie flat have their long side along x.
        """
        lies_flat = self.cell_height < min(self.cell_length or 0, self.cell_width or 0)
        return int(lies_flat or self.cell_rows > self.cells_per_row)

    @property
    def footprint(self) -> tuple[float, float]:
        """One cell's extent along x and y."""
        if self.is_cylinder:
            return self.cell_diameter, self.cell_diameter
        thin, long = sorted([self.cell_length or 0.0, self.cell_width or 0.0])
        return (long, thin) if self.stack_axis else (thin, long)

    @property
    def gap(self) -> float:
        """Between neighbours, along x and y alike."""
        if self.cell_pitch is not None:
            return self.cell_pitch - min(self.footprint)
        return USUAL_GAP if self.cell_gap is None else self.cell_gap

    @property
    def cell_section(self) -> float:
        return math.prod(self.footprint) * (math.pi / 4 if self.is_cylinder else 1)

    @field_validator("cell_resistance", "cell_entropic")
    @classmethod
    def _one_value_at_each_state(cls, rows: float | Rows) -> float | Rows:
        if not isinstance(rows, list):
            return rows
        [(state, count)] = Counter(tuple(row[:-1]) for row in rows).most_common(1)
        if count > 1:
            where = f"soc {state[0]:g}" + "".join(f" and {value:g} degC" for value in state[1:])
            raise ValueError(f"the table has {count} rows at {where}. Keep one, or their mean.")
        return sorted(rows)

    @model_validator(mode="before")
    @classmethod
    def _with_the_cells_own_defaults(cls, inputs: Any) -> Any:
        if not isinstance(inputs, Mapping):
            return inputs
        if (shape := inputs.get("cell_shape")) in BOXES.values:
            if inputs.get("cell") is not None:
                raise ValueError(f"cell '{inputs['cell']}' is not {shape}. Remove one of the two.")
            if missing := [name for name in OF_EVERY_BOX if inputs.get(name) is None]:
                raise ValueError(
                    f"A {shape} cell needs {', '.join(missing)}, since the defaults are those of "
                    "a small cylinder."
                )
            return {"cell_pitch": None, **inputs}
        return {**_presets().get(str(inputs.get("cell")), {}), **inputs}

    @model_validator(mode="after")
    def _one_spacing(self) -> Self:
        if self.cell_pitch is not None and self.cell_gap is not None:
            raise ValueError("cell_pitch and cell_gap both space the cells. Give only one of them.")
        return self

    def check_module_fits(self, plate_length: float, plate_width: float) -> None:
        if self.gap < -ROUNDING:
            measure = "cell_diameter" if self.is_cylinder else "thickness"
            raise ValueError(
                f"Cells of {measure} {mm(min(self.footprint))} overlap at cell_pitch "
                f"{mm(self.cell_pitch or 0)}. Raise cell_pitch to at least that."
            )
        for count, size, side, room in (
            ("cell_rows", self.footprint[1], "plate_width", plate_width),
            ("cells_per_row", self.footprint[0], "plate_length", plate_length),
        ):
            # A cylinder's bar is a whole pitch long.
            needed = getattr(self, count) * (size + self.gap) - self.gap * (not self.is_cylinder)
            if needed > room + ROUNDING:
                raise ValueError(
                    f"{count} = {getattr(self, count)} with cells of {mm(size)}, {mm(self.gap)} "
                    f"apart, needs {mm(needed)}, but {side} is {mm(room)}. Lower {count} or raise "
                    f"{side}."
                )


@cache
def _presets() -> dict[str, dict[str, Any]]:
    files = (Path(__file__).parent / "presets").glob("*.toml")
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}
