"""The inputs of the heat sink, and the checks that its parts fit together.

x runs along the base with the air, and y across it. z runs up from the heated face.
"""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from coolfront.physics.heat_sink.fans import AIR_FLOW, FAN_CURVE, checked_curve
from coolfront.physics.heat_sources import HeatSource, check_on_the_face
from coolfront.physics.materials import Solid, known_solid
from coolfront.physics.model import Case, OnlyWith, Unit, within
from coolfront.physics.quantities import (
    MILLIMETRES,
    ROUNDING,
    Length,
    OptionalLength,
    Temperature,
    mm,
)
from coolfront.physics.tabulated import Rows

PLATES, PINS = OnlyWith("fin_shape", ("plate",)), OnlyWith("fin_shape", ("pin",))
Clearance = Annotated[float, MILLIMETRES, Field(ge=0)]

LEAST_GAP = 1e-4  # m
# The base over its smallest source, along either side. The series has terms in proportion.
MOST_SPREAD = 200


class HeatSink(Case):
    """With no `air_velocity`, `air_flow` or `fan_curve`, it stands in still air with x upwards."""

    fin_shape: Literal["plate", "pin"] = "plate"
    base_length: Length = 0.100
    base_width: Length = 0.100
    base_thickness: Length = 0.005
    material: str | Solid = "aluminium"
    fin_height: Length = 0.030
    fins: Annotated[int, Field(ge=2, le=2000), PLATES] = 12
    fin_thickness: Annotated[Length, PLATES] = 0.001
    pin_diameter: Annotated[Length, PINS] = 0.0025
    pin_pitch: Annotated[Length, PINS] = 0.005
    row_pitch: Annotated[OptionalLength, PINS] = None
    pin_layout: Annotated[Literal["inline", "staggered"], PINS] = "inline"

    top_clearance: Clearance = 0.0
    side_clearance: Clearance = 0.0
    air_velocity: Annotated[float | None, Unit("m/s"), Field(gt=0)] = None
    air_flow: Annotated[float | None, AIR_FLOW, Field(gt=0)] = None
    fan_curve: Annotated[Rows | None, FAN_CURVE, FAN_CURVE.reader, FAN_CURVE.writer] = None
    fans: Annotated[int, Field(ge=1, le=100)] = 1
    fan_efficiency: Annotated[float, Field(gt=0, le=1)] = 1.0
    inlet_temperature: Annotated[Temperature, within(-60, 150)] = 25.0
    altitude: Annotated[float, Unit("m"), within(-500, 20_000)] = 0.0
    emissivity: Annotated[float, Field(ge=0, le=1)] = 0.1

    power: Annotated[float, Unit("W"), Field(ge=0)] = 20.0
    heat_sources: list[HeatSource] = []

    @property
    def is_forced(self) -> bool:
        return bool(self.air_velocity or self.air_flow or self.fan_curve)

    @property
    def gap(self) -> float:
        """Across the flow, between two fins or pins. The outer plates are flush with the base."""
        if self.fin_shape == "pin":
            return self.pin_pitch - self.pin_diameter
        return (self.base_width - self.fins * self.fin_thickness) / (self.fins - 1)

    @property
    def pitches(self) -> tuple[float, float]:
        """Of the pins, along the flow and across it."""
        return self.row_pitch or self.pin_pitch, self.pin_pitch

    @property
    def solidity(self) -> float:
        """The fraction of the base on which fins stand. Pins count in fractions of a pin."""
        if self.fin_shape == "pin":
            return math.pi / 4 * self.pin_diameter**2 / math.prod(self.pitches)
        return self.fins * self.fin_thickness / self.base_width

    @property
    def base_area(self) -> float:
        return self.base_length * self.base_width

    @property
    def duct_area(self) -> float:
        """The base lies flush with the duct's floor."""
        return (self.base_width + 2 * self.side_clearance) * (self.fin_height + self.top_clearance)

    @property
    def total_power(self) -> float:
        return self.power + sum(source.power for source in self.heat_sources)

    @model_validator(mode="before")
    @classmethod
    def _sources_replace_the_even_power(cls, inputs: Any) -> Any:
        has_sources = isinstance(inputs, dict) and inputs.get("heat_sources")
        return {"power": 0.0, **inputs} if has_sources else inputs

    _known_material = field_validator("material", mode="before")(known_solid)
    _by_rising_flow = field_validator("fan_curve")(checked_curve)

    @model_validator(mode="after")
    def _has_one_flow(self) -> Self:
        given = [n for n in ("air_velocity", "air_flow", "fan_curve") if getattr(self, n)]
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} each set the flow. Give only one of them.")
        if self.fans > 1 and not self.fan_curve:
            raise ValueError(f"fans is {self.fans}, and there is no fan_curve. Give one.")
        if not given and self.fin_shape == "pin":
            raise ValueError(
                "Nothing sets the flow, and natural convection is modelled only on plate fins. "
                "Give air_velocity, air_flow or fan_curve."
            )
        return self

    @model_validator(mode="after")
    def _fins_fit(self) -> Self:
        if self.fin_shape == "plate" and self.gap < LEAST_GAP:
            raise ValueError(
                f"{self.fins} fins of fin_thickness {mm(self.fin_thickness)} leave no gap of "
                f"{mm(LEAST_GAP)} on base_width {mm(self.base_width)}. Use fewer or thinner fins."
            )
        sides = ("base_length", "base_width")
        for side, pitch in zip(sides, self.pitches, strict=True) if self.fin_shape == "pin" else ():
            if pitch - self.pin_diameter < LEAST_GAP:
                raise ValueError(
                    f"A pitch of {mm(pitch)} must leave a gap of {mm(LEAST_GAP)} beyond "
                    f"pin_diameter {mm(self.pin_diameter)}. Use thinner pins, or a wider pitch."
                )
            if getattr(self, side) < 2 * pitch - ROUNDING:
                raise ValueError(
                    f"{side} {mm(getattr(self, side))} has no room for two pins at a pitch of "
                    f"{mm(pitch)}. Use a closer pitch, or a larger base."
                )
        return self

    @model_validator(mode="after")
    def _load_fits(self) -> Self:
        check_on_the_face(self, self.heat_sources, "base_length", "base_width")
        for number, source in enumerate(self.heat_sources, start=1):
            if max(self.base_length / source.length, self.base_width / source.width) > MOST_SPREAD:
                raise ValueError(
                    f"Heat source {number} is under 1/{MOST_SPREAD} of the base's side. Make it "
                    "the size of its package's slug, or model a smaller base."
                )
        if not self.total_power:
            raise ValueError("The sink has no heat. Raise power, or that of a heat source.")
        return self
