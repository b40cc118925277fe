"""The plate, its channel and its ports."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from coolfront.arrays import Floats
from coolfront.physics.cold_plate.inputs.path import PATH, check_fit, corners_of
from coolfront.physics.ducts import Duct
from coolfront.physics.materials import Solid, known_solid
from coolfront.physics.model import Case, OnlyWith
from coolfront.physics.quantities import ROUNDING, Length, OptionalLength, mm
from coolfront.physics.tabulated import Rows

END_WALL = 0.005  # metal between a U-turn or a header and the end of the plate, in m
MOST_PASSES = 300

ON_A_PATH, WITH_HEADERS = OnlyWith("layout", ("path",)), OnlyWith("layout", ("parallel",))


class PlateInputs(Case):
    """x runs along the passes and y across them. z runs up, from the lid to the heated face."""

    layout: Literal["serpentine", "parallel", "path"] = "serpentine"
    passes: Annotated[int, Field(ge=1, le=MOST_PASSES)] = 5
    path: Annotated[Rows | None, PATH, PATH.reader, PATH.writer, ON_A_PATH] = None
    least_rib: Annotated[Length, ON_A_PATH] = 0.0005
    channel_width: Length = 0.006
    channel_height: Length = 0.005
    header_width: Length = 0.010
    header_height: Annotated[OptionalLength, WITH_HEADERS] = None
    port_diameter: OptionalLength = None
    port_position: Annotated[Literal["middle", "opposite", "same_side"], WITH_HEADERS] = "middle"
    plate_length: Length = 0.330
    plate_width: Length = 0.110
    plate_thickness: Length = 0.008
    base_thickness: OptionalLength = None
    plate_material: str | Solid = "aluminium"
    lid_material: str | Solid | None = None

    @property
    def has_headers(self) -> bool:
        """A single pass is a straight duct in either layout."""
        return self.layout == "parallel" and self.passes > 1

    @property
    def link_width(self) -> float:
        """Of the headers or the U-turns."""
        return self.header_width if self.has_headers else self.channel_width

    @property
    def duct(self) -> Duct:
        return Duct(self.channel_width, self.channel_height)

    @property
    def header(self) -> Duct:
        return Duct(self.header_width, self.header_height or self.channel_height)

    @property
    def port_area(self) -> float:
        return math.pi * self.port_diameter**2 / 4 if self.port_diameter else self.duct.area

    @property
    def base(self) -> float:
        """The thickness of the metal between the heated face and the channel."""
        return self.base_thickness or (self.plate_thickness - self.channel_height) / 2

    @property
    def lid(self) -> float:
        """The thickness of what closes the channel on its other side."""
        return self.plate_thickness - self.base - self.channel_height

    @property
    def under_header(self) -> float:
        """The height of a header's floor above the lid's outside. That of a tank is negative."""
        return self.plate_thickness - self.base - self.header.height

    @property
    def centreline(self) -> Floats:
        """From the inlet through each corner to the outlet, for a plate without headers."""
        if self.layout == "path":
            return np.array(self.path)
        turn = END_WALL + self.channel_width / 2
        x = np.resize([turn, *[self.plate_length - turn] * 2, turn], 2 * self.passes)
        x[0], x[-1] = 0, self.plate_length * (self.passes % 2)
        y = (np.arange(self.passes) + 0.5) * self.plate_width / self.passes
        return np.column_stack([x, y.repeat(2)])

    _known_material = field_validator("plate_material", "lid_material", mode="before")(known_solid)

    @field_validator("path")
    @classmethod
    def _right_angled(cls, points: Rows | None) -> Rows | None:
        return points and corners_of(points)

    @model_validator(mode="after")
    def _depth_fits(self) -> Self:
        if self.lid < ROUNDING:
            base = f" under base_thickness {mm(self.base)}" if self.base_thickness else ""
            raise ValueError(
                f"channel_height {mm(self.channel_height)}{base} leaves no wall in plate_thickness "
                f"{mm(self.plate_thickness)}, which includes the lid. Use a lower channel or a "
                "thicker plate."
            )
        return self

    @model_validator(mode="after")
    def _ports_have_a_size(self) -> Self:
        if self.port_position != "middle" and self.port_diameter is None:
            raise ValueError(
                f"port_position is '{self.port_position}', but only round ports can be placed. "
                "Give port_diameter too."
            )
        return self

    @model_validator(mode="after")
    def _plan_fits(self) -> Self:
        if self.layout == "path":
            if self.path is None:
                raise ValueError(
                    "layout is 'path', and there is no path. Give its points from the inlet to "
                    'the outlet, as in path = [["0 mm", "20 mm"], ["330 mm", "20 mm"]].'
                )
            plan = np.array([self.plate_length, self.plate_width])
            check_fit(self.centreline, self.channel_width, self.least_rib, plan)
            return self
        if self.passes * self.channel_width > self.plate_width - ROUNDING:
            raise ValueError(
                f"{self.passes} passes of channel_width {mm(self.channel_width)} leave no wall "
                f"in plate_width {mm(self.plate_width)}. Use fewer passes, a wider plate or a "
                f"channel_width below {mm(self.plate_width / self.passes)}."
            )
        shortest = 2 * (END_WALL + self.link_width)
        if self.passes > 1 and self.plate_length < shortest + ROUNDING:
            links = "headers of header_width" if self.has_headers else "U-turns of channel_width"
            raise ValueError(
                f"plate_length {mm(self.plate_length)} has no room for {links} "
                f"{mm(self.link_width)} that stay {mm(END_WALL)} from its ends. Make them "
                f"narrower, or use a plate_length above {mm(shortest)}."
            )
        return self
