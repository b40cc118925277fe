"""Dry air, in SI units with temperatures in degC."""

from dataclasses import dataclass
from functools import lru_cache

from coolfront.arrays import Floats
from coolfront.physics.materials import ZERO_CELSIUS

GAS_CONSTANT = 287.05
HEAT_CAPACITY = 1007.0  # within 1 % from -60 to 150 degC


@dataclass(frozen=True)
class Air:
    """The viscosity and the conductivity are those of the U.S. Standard Atmosphere of 1976."""

    temperature: Floats | float
    pressure: float

    @property
    def kelvin(self) -> Floats | float:
        return self.temperature + ZERO_CELSIUS

    @property
    def density(self) -> Floats | float:
        return self.pressure / GAS_CONSTANT / self.kelvin

    @property
    def viscosity(self) -> Floats | float:
        return 1.458e-6 * self.kelvin**1.5 / (self.kelvin + 110.4)

    @property
    def conductivity(self) -> Floats | float:
        return 2.64638e-3 * self.kelvin**1.5 / (self.kelvin + 245.4 * 10 ** (-12 / self.kelvin))

    @property
    def prandtl(self) -> Floats | float:
        return self.viscosity * HEAT_CAPACITY / self.conductivity


@lru_cache
def pressure_at(altitude: float) -> float:
    from fluids.atmosphere import ATMOSPHERE_1976  # slow to import

    return float(ATMOSPHERE_1976(altitude).P)
