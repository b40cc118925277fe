"""How a lid of another material changes the heat transfer at the channel's other three walls."""

import math

from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.ducts import Duct, developed_nusselt
from coolfront.physics.materials import solid


def lid_factor(case: ColdPlate, duct: Duct) -> float:
    """On the developed laminar Nusselt number. The lid is a fin that spans the duct."""
    if case.lid_material is None:
        return 1.0
    four_walls = developed_nusselt(duct.aspect)
    film = four_walls * float(case.liquid.at(case.inlet_temperature).conductivity) / duct.diameter
    # Heat spreads into a thick lid only about as deep as the lid's span.
    conduction = solid(case.lid_material).conductivity * min(case.lid, duct.width / 2)
    reach = duct.width / 2 * math.sqrt(film / conduction)
    efficiency = math.tanh(reach) / reach
    return efficiency + (1 - efficiency) * duct.three_wall_nusselt / four_walls
