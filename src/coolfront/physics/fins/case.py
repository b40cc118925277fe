"""The inputs of the fins, and the checks that the solver can answer for them."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from coolfront.arrays import Floats
from coolfront.geometry.bezier import bounds
from coolfront.geometry.validity import CLEARANCE, JOINT, fault
from coolfront.physics.fins.scales import RealUnits
from coolfront.physics.model import within

CHANNEL = np.array([[-15.0, -15.0], [30.0, 15.0]])
WIDTH = 30.0
INLET_LAYER = 0.2  # beside a wall, the inflow falls to zero over this distance
REYNOLDS = (1.0, 100.0)
REYNOLDS_OF_SEVERAL = (1.0, 25.0)
PRANDTL = (0.05, 10.0)

Point = tuple[float, float]
Outline = list[tuple[Point, Point, Point, Point]]


class Fins(RealUnits):
    """Fins in a stream of speed 1 along x. Real units, if given, set `reynolds` and `prandtl`."""

    outlines: list[Outline]
    reynolds: Annotated[float, within(*REYNOLDS)] = 10.0
    prandtl: Annotated[float, within(*PRANDTL)] = 0.7
    sides: Literal["periodic", "symmetry", "wall"] = "periodic"
    conductivity_ratio: Annotated[float | None, Field(gt=0, le=1e6)] = None
    heat_source: Annotated[float, Field(gt=0)] = 1.0

    @property
    def curves(self) -> list[Floats]:
        return [np.array(outline) for outline in self.outlines]

    @field_validator("outlines", mode="before")
    @classmethod
    def _control_points(cls, given: Any, info: ValidationInfo) -> Any:
        if isinstance(given, str | Path):
            from coolfront.geometry.drawings import read_outlines

            given = read_outlines(Path((info.context or {}).get("directory", "")) / given)
        if not isinstance(given, list | tuple | np.ndarray) or not len(given):
            raise ValueError(f"found {given!r}. {_FORM}")
        return [_segments(number, outline) for number, outline in enumerate(given, 1)]

    @field_validator("outlines")
    @classmethod
    def _separate_bodies(cls, outlines: list[Outline]) -> list[Outline]:
        if reason := fault([np.array(outline) for outline in outlines]):
            raise ValueError(reason)
        return outlines

    @model_validator(mode="after")
    def _inside_the_channel(self) -> Self:
        low, high = bounds(self.curves)
        if self.sides == "periodic" and high[1] - low[1] > (room := WIDTH - 2 * CLEARANCE) + JOINT:
            raise ValueError(
                f"outlines span {high[1] - low[1]:.6g} in y, and periodic sides leave room for "
                f"{room:g}. Scale them down or move them together."
            )
        for axis in (0,) if self.sides == "periodic" else (0, 1):
            least, most = CHANNEL[:, axis] + [CLEARANCE, -CLEARANCE]
            if low[axis] < least or high[axis] > most:
                raise ValueError(
                    f"outlines reach from {'xy'[axis]} = {low[axis]:.4g} to {high[axis]:.4g}, but "
                    f"must stay between {least:g} and {most:g}. Move them or scale them down."
                )
        return self

    @model_validator(mode="after")
    def _follows_the_real_units(self) -> Self:
        if (scales := self.scales) is None:
            return self
        if self.conductivity_ratio is not None:
            raise ValueError("Fins at a fin_temperature have no conductivity_ratio. Remove it.")
        supported = REYNOLDS if len(self.outlines) == 1 else REYNOLDS_OF_SEVERAL
        slowest, fastest = np.multiply(supported, (self.speed or 0) / scales.reynolds)
        for name, (low, high), fix in (
            ("reynolds", supported, f"size, or keep speed from {slowest:.3g} to {fastest:.3g} m/s"),
            ("prandtl", PRANDTL, "fluid or its temperatures"),
        ):
            value = getattr(scales, name)
            if name in self.model_fields_set and not math.isclose(value, getattr(self, name)):
                raise ValueError(f"The real units already set {name}, to {value:.4g}. Remove it.")
            if not low <= value <= high:
                raise ValueError(
                    f"The real units give {name} {value:.4g}, but the solver supports {low:g} to "
                    f"{high:g}. Change the {fix}."
                )
            object.__setattr__(self, name, value)  # the case is frozen
        return self

    @model_validator(mode="after")
    def _reynolds_suits_the_count(self) -> Self:
        low, high = REYNOLDS_OF_SEVERAL
        if len(self.outlines) > 1 and self.reynolds > high:
            raise ValueError(
                f"reynolds is {self.reynolds:g}, but with {len(self.outlines)} fins the solver "
                f"supports {low:g} to {high:g}. Lower reynolds, or use one fin."
            )
        return self

    @model_validator(mode="after")
    def _source_needs_conduction(self) -> Self:
        if self.conductivity_ratio is None and self.heat_source != 1:
            raise ValueError(
                f"heat_source is {self.heat_source:g}, but fins without a conductivity_ratio are "
                "held at θ = 1 and ignore it. Give conductivity_ratio, or remove heat_source."
            )
        return self


_FORM = (
    "Give the path of an SVG or DXF file, or a list of fins, each a list of segments, each four "
    "[x, y] points."
)


def _segments(number: int, outline: Any) -> Any:
    try:
        points = np.asarray(outline, float)
    except (TypeError, ValueError):
        raise ValueError(f"outline {number} is ragged or not all numbers. {_FORM}") from None
    if points.shape[1:] != (4, 2) or not len(points):
        raise ValueError(f"outline {number} is shaped {points.shape}, not (n, 4, 2). {_FORM}")
    if not (np.abs(points) < 1e6).all():
        worst = points.flat[np.abs(points).argmax()]
        raise ValueError(f"outline {number} has the coordinate {worst:g}. Keep it in the channel.")
    has_length = np.ptp(points, axis=1).max(axis=1) > JOINT  # a repeated corner has none
    return (points[has_length] if has_length.any() else points).tolist()
