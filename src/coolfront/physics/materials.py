"""Properties of plate metals and liquid coolants, in SI units with temperatures in degC."""

import math
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module, metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from coolfront.arrays import Floats
from coolfront.errors import nearest_hint
from coolfront.physics.model import Case

ZERO_CELSIUS = 273.15
ATMOSPHERE = 101_325.0
GRAVITY = 9.81
MOST_GLYCOL_PERCENT = 60  # where CoolProp's data for the mixtures end
GLYCOLS = {"glycol": ("MEG", 62.07), "propylene_glycol": ("MPG", 76.09)}  # CoolProp's name; g/mol
WATER_MOLAR_MASS = 18.015
BEYOND_GLYCOL_DATA = 30.0  # K; how far past CoolProp's 100 degC the properties are extrapolated


class Solid(Case):
    """The material of a plate or its lid."""

    density: Annotated[float, Field(gt=0)]
    conductivity: Annotated[float, Field(gt=0)]
    heat_capacity: Annotated[float, Field(gt=0)]


SOLIDS = {
    "aluminium": Solid(density=2719.0, conductivity=202.4, heat_capacity=871.0),
    "copper": Solid(density=8978.0, conductivity=387.6, heat_capacity=381.0),
    "stainless_steel": Solid(density=7900.0, conductivity=15.0, heat_capacity=480.0),
    "polycarbonate": Solid(density=1200.0, conductivity=0.2, heat_capacity=1200.0),
}


class FixedProperties(Case):
    """A coolant whose properties do not change with temperature."""

    density: Annotated[float, Field(gt=0)]
    viscosity: Annotated[float, Field(gt=0)]
    conductivity: Annotated[float, Field(gt=0)]
    heat_capacity: Annotated[float, Field(gt=0)]


@dataclass(frozen=True)
class Properties:
    """A liquid's properties at each of several temperatures."""

    density: Floats
    viscosity: Floats
    conductivity: Floats
    heat_capacity: Floats

    @property
    def prandtl(self) -> Floats:
        return self.viscosity * self.heat_capacity / self.conductivity


@dataclass(frozen=True)
class Liquid:
    """A coolant between its freezing and boiling points.

    `table` has a row per entry of `temperatures`: density, viscosity, conductivity, heat capacity.
    """

    name: str
    freezes: float
    boils: float
    temperatures: Floats
    table: Floats

    def at(self, temperature: ArrayLike) -> Properties:
        """Beyond the liquid range the values at its ends hold, so that an iteration may stray."""
        where = np.asarray(temperature, dtype=float)
        return Properties(*(np.interp(where, self.temperatures, column) for column in self.table.T))

    def mean_heat_capacity(self, start: Floats | float, end: Floats | float) -> Floats:
        """Between two temperatures, by Simpson's rule."""
        places = np.array([start, (start + end) / 2, end])
        return np.asarray([1, 4, 1] @ np.interp(places, self.temperatures, self.table[:, 3]) / 6)

    def enthalpy_rise(self, start: float, end: float) -> float:
        """In J/kg."""
        return (end - start) * float(self.mean_heat_capacity(start, end))


def solid(material: str | Solid) -> Solid:
    """The solid of that name, or the given properties. Raises ValueError if unknown."""
    if isinstance(material, Solid):
        return material
    if material not in SOLIDS:
        raise ValueError(
            f"'{material}' is not a known material. {nearest_hint(material, SOLIDS)} Any other "
            "is a table of density, conductivity and heat_capacity in SI units."
        )
    return SOLIDS[material]


def known_solid(material: Any) -> Any:
    """Validates an input. Choosing between name and table here gives one message, and not two."""
    if isinstance(material, Mapping):
        return Solid.model_validate(material)
    if not isinstance(material, Solid | None):
        solid(str(material))
    return material


def glycol_in(name: str) -> tuple[str, float]:
    """A named coolant's kind of glycol, and its mass fraction. Raises ValueError if unknown."""
    if name == "water":
        return "", 0.0
    match = re.fullmatch(rf"({'|'.join(GLYCOLS)})(\d+(?:\.\d+)?)", name)
    if match is None or not 0 < float(match[2]) <= MOST_GLYCOL_PERCENT:
        raise ValueError(
            f"'{name}' is not a known coolant. Use 'water'; 'glycol' (ethylene) or "
            f"'propylene_glycol' followed by a percentage by mass up to {MOST_GLYCOL_PERCENT}, "
            "such as 'glycol50'; or a table of density, viscosity, conductivity and heat_capacity "
            "in SI units."
        )
    return match[1], float(match[2]) / 100


def known_coolant(coolant: Any, otherwise: str = "") -> Any:
    """A name or a table, checked here to give one message instead of one for each kind.

    `otherwise` is added to the message about an unknown name.
    """
    if isinstance(coolant, Mapping):
        return FixedProperties.model_validate(coolant)
    if not isinstance(coolant, FixedProperties):
        try:
            glycol_in(str(coolant))
        except ValueError as error:
            raise ValueError(f"{error} {otherwise}".rstrip()) from None
    return coolant


@lru_cache
def liquid(coolant: str | FixedProperties, pressure: float = ATMOSPHERE) -> Liquid:
    """The coolant of that name at an absolute pressure in Pa, or one with fixed properties."""
    if isinstance(coolant, str):
        return _water(pressure) if coolant == "water" else _glycol(coolant, pressure)
    row = [coolant.density, coolant.viscosity, coolant.conductivity, coolant.heat_capacity]
    return Liquid("the coolant", -ZERO_CELSIUS, math.inf, np.zeros(1), np.array([row]))


def _water(pressure: float) -> Liquid:
    state, boils = _coolprop().AbstractState("IF97", "Water"), _boiling_point(pressure)
    return Liquid("water", 0.0, boils, *_tabulated(state, pressure, 0, boils))


def _glycol(name: str, pressure: float) -> Liquid:
    kind, fraction = glycol_in(name)
    coolprop, (fluid, molar_mass) = _coolprop(), GLYCOLS[kind]
    state = coolprop.AbstractState("INCOMP", fluid)
    state.set_mass_fractions([fraction])
    freezes, last = np.subtract(
        [state.keyed_output(coolprop.iT_freeze), state.Tmax()], ZERO_CELSIUS
    )
    temperatures, table = _tabulated(state, ATMOSPHERE, freezes, last)
    # Raoult's law: the vapour is water, whose pressure falls with its mole fraction.
    glycol_per_water = fraction / molar_mass * WATER_MOLAR_MASS / (1 - fraction)
    boils = min(_boiling_point(pressure * (1 + glycol_per_water)), last + BEYOND_GLYCOL_DATA)
    beyond = np.arange(1, BEYOND_GLYCOL_DATA + 1)
    exponents = np.log(table[-1] / table[-2]) / (temperatures[-1] - temperatures[-2])
    table = np.vstack([table, table[-1] * np.exp(np.outer(beyond, exponents))])
    return Liquid(name, freezes, boils, np.append(temperatures, temperatures[-1] + beyond), table)


def _boiling_point(pressure: float) -> float:
    """Of water."""
    state = _coolprop().AbstractState("IF97", "Water")
    state.update(_coolprop().PQ_INPUTS, pressure, 0)
    return float(state.T()) - ZERO_CELSIUS


def _tabulated(state: Any, pressure: float, first: float, last: float) -> tuple[Floats, Floats]:
    inputs = _coolprop().PT_INPUTS

    def properties(temperature: float) -> list[float]:
        state.update(inputs, pressure, temperature + ZERO_CELSIUS)
        return [state.rhomass(), state.viscosity(), state.conductivity(), state.cpmass()]

    # CoolProp refuses the end points themselves. 400 rows interpolate to better than 0.01 %.
    temperatures = np.linspace(first + 0.01, last - 0.01, 400)
    return temperatures, np.array([properties(temperature) for temperature in temperatures])


def _coolprop() -> ModuleType:
    """CoolProp's compiled core.

    Importing the package of version 8 parses every equation of state that it ships, which takes
    2 CPU s in each worker. Water and glycol need none of them, and the core alone loads in 0.02 s.
    """
    core, package = "CoolProp.CoolProp", find_spec("CoolProp")
    if package and core not in sys.modules and metadata.version("CoolProp").startswith("8."):
        spec = PathFinder.find_spec(core, package.submodule_search_locations)
        if spec and spec.loader:
            module = module_from_spec(spec)
            spec.loader.exec_module(module)
            sys.modules[core] = module
    return sys.modules.get(core) or import_module(core)
