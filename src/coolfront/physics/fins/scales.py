"""The fins in real units: a size, a fluid, a speed and two temperatures."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from coolfront.physics.air import HEAT_CAPACITY, Air
from coolfront.physics.materials import (
    ATMOSPHERE,
    GRAVITY,
    ZERO_CELSIUS,
    FixedProperties,
    known_coolant,
    liquid,
)
from coolfront.physics.model import Case, Unit
from coolfront.physics.quantities import OptionalLength

OptionalTemperature = Annotated[float | None, Unit("degC"), Field(gt=-ZERO_CELSIUS)]

# By the dimensionless output that each is a multiple of.
REAL_OUTPUTS = {
    "heat": ("heat_per_height", Unit("W/m")),
    "pressure_drop": ("pressure_loss", Unit("Pa")),
}


class Scales(NamedTuple):
    """`heat` and `pressure_drop` are what 1 of those outputs stands for.

    `richardson` is buoyancy over inertia, Gr/Re², on a length of 1.
    """

    reynolds: float
    prandtl: float
    richardson: float
    heat: float
    pressure_drop: float

    def real(self, found: Mapping[str, float]) -> dict[str, float]:
        return {new: found[old] * getattr(self, old) for old, (new, _) in REAL_OUTPUTS.items()}


class RealUnits(Case):
    """All five are given, or none. `size` is the length of 1 in the outlines."""

    size: OptionalLength = None
    fluid: str | FixedProperties | None = None
    speed: Annotated[float | None, Unit("m/s"), Field(gt=0)] = None
    inlet_temperature: OptionalTemperature = None
    fin_temperature: OptionalTemperature = None

    @property
    def scales(self) -> Scales | None:
        size, speed = self.size, self.speed
        inlet, fin = self.inlet_temperature, self.fin_temperature
        if size is None or speed is None or inlet is None or fin is None or self.fluid is None:
            return None
        density, viscosity, conductivity, capacity = _at_the_film(self.fluid, inlet, fin)
        at_inlet, at_fin = (_at_the_film(self.fluid, end, end)[0] for end in (inlet, fin))
        return Scales(
            reynolds=density * speed * size / viscosity,
            prandtl=viscosity * capacity / conductivity,
            richardson=GRAVITY * abs(at_inlet - at_fin) / density * size / speed**2,
            heat=density * capacity * speed * size * abs(fin - inlet),
            pressure_drop=density * speed**2,
        )

    @field_validator("fluid", mode="before")
    @classmethod
    def _known_fluid(cls, fluid: Any) -> Any:
        if fluid in (None, "air"):
            return fluid
        return known_coolant(fluid, otherwise='The fins may also stand in "air".')

    @model_validator(mode="after")
    def _all_or_none(self) -> Self:
        missing = [name for name in RealUnits.model_fields if getattr(self, name) is None]
        if 0 < len(missing) < len(RealUnits.model_fields):
            raise ValueError(f"Fins in real units also need {', '.join(missing)}.")
        if not missing and self.inlet_temperature == self.fin_temperature:
            raise ValueError("fin_temperature equals inlet_temperature, so no heat flows.")
        return self


def _at_the_film(fluid: str | FixedProperties, inlet: float, fin: float) -> list[float]:
    """The density, viscosity, conductivity and heat capacity, midway between the temperatures."""
    film = (inlet + fin) / 2
    if fluid == "air":
        air = Air(film, ATMOSPHERE)
        return [*map(float, (air.density, air.viscosity, air.conductivity)), HEAT_CAPACITY]
    own = liquid(fluid)
    if min(inlet, fin) <= own.freezes or max(inlet, fin) >= own.boils:
        raise ValueError(
            f"inlet_temperature is {inlet:g} and fin_temperature {fin:g} degC, but {own.name} is "
            f"liquid only from {own.freezes:.3g} to {own.boils:.3g} degC."
        )
    return [float(value) for value in vars(own.at(film)).values()]
