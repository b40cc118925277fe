"""The heat that the plate and the cells lose to the air round them."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import dia_array, diags_array

from coolfront.arrays import Floats
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.plate import Faces


class Ambient:
    """Its part of the balance of a network of `size` nodes is `heat` - `conduction` · rise."""

    def __init__(self, case: ColdPlate, exposed: Sequence[Faces], size: int) -> None:
        self._conductance = np.sum([f.conductance(size, case.ambient_h) for f in exposed], axis=0)
        self._rise = case.ambient_temperature - case.inlet_temperature
        self.heat: Floats = self._conductance * self._rise
        self.conduction: dia_array = diags_array(self._conductance)

    def loss(self, rise: Floats) -> float:
        """In W; negative where the air is warmer."""
        return float(self._conductance @ (rise - self._rise))
