"""A rectangle on a plate or a sink that releases heat evenly, such as a power module."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainSerializer

from coolfront.physics.model import Case
from coolfront.physics.quantities import ROUNDING, mm
from coolfront.physics.tabulated import in_unit

SMALLEST_SIDE = 1e-4  # m


def _in_metres(written: Any) -> float:
    # A study's bare lengths are in mm and Python's are in m, so neither is guessed here.
    if not isinstance(written, str):
        raise ValueError(f'{written!r} has no unit. Write it in quotes, like "{written} mm".')
    return in_unit(written, "m")


def _side_in_metres(written: Any) -> float:
    if (side := _in_metres(written)) < SMALLEST_SIDE:
        raise ValueError(f"'{written}' is too small. A side must be at least 0.1 mm.")
    return side


def _in_watts(written: Any) -> Any:
    return in_unit(written, "W") if isinstance(written, str) else written


_AS_WRITTEN = PlainSerializer(lambda metres: f"{metres!r} m")
Position = Annotated[float, BeforeValidator(_in_metres), _AS_WRITTEN]
Side = Annotated[float, BeforeValidator(_side_in_metres), _AS_WRITTEN]


class HeatSource(Case):
    """Centred at (x, y), with its length along x. Lengths are given as text and held in m."""

    x: Position
    y: Position
    length: Side
    width: Side
    power: Annotated[float, BeforeValidator(_in_watts), Field(ge=0)]

    @property
    def x_span(self) -> tuple[float, float]:
        return self.x - self.length / 2, self.x + self.length / 2

    @property
    def y_span(self) -> tuple[float, float]:
        return self.y - self.width / 2, self.y + self.width / 2


def check_on_the_face(case: Case, sources: Sequence[HeatSource], length: str, width: str) -> None:
    """`length` and `width` name the case's inputs that give the face's sides."""
    for number, source in enumerate(sources, start=1):
        for axis, (low, high), side in (("x", source.x_span, length), ("y", source.y_span, width)):
            if low < -ROUNDING or high > getattr(case, side) + ROUNDING:
                raise ValueError(
                    f"Heat source {number} reaches from {axis} = {mm(low)} to {mm(high)}, off a "
                    f"{side.partition('_')[0]} whose {side} is {mm(getattr(case, side))}. Its "
                    f"{axis} is its centre, from the inlet's corner. Move it, or raise {side}."
                )
