"""The kinds of input that the models share."""

from typing import Annotated

from pydantic import Field

from coolfront.physics.materials import ZERO_CELSIUS
from coolfront.physics.model import Unit

ROUNDING = 1e-9  # lengths that differ by less than this, in m, are equal

MILLIMETRES = Unit("m", bare="mm")
CONDUCTIVITY = Unit("W/(m*K)")

Length = Annotated[float, MILLIMETRES, Field(gt=0)]
OptionalLength = Annotated[float | None, MILLIMETRES, Field(gt=0)]
Conductivity = Annotated[float, CONDUCTIVITY, Field(gt=0)]
Temperature = Annotated[float, Unit("degC"), Field(gt=-ZERO_CELSIUS)]


def mm(metres: float) -> str:
    return f"{metres * 1e3:.6g} mm"
