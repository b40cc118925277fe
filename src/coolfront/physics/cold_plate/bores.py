"""The holes from round ports to their headers, for the drawings and the mass. The grid has none."""

import math
from dataclasses import dataclass

import numpy as np

from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.materials import solid
from coolfront.physics.quantities import ROUNDING

# Of its header. A round bore that touched the walls would leave edges that no mesher can take.
_WIDEST = 0.95


@dataclass(frozen=True)
class Bore:
    """`width` is along x, and `depth` the section's other side. `level` is its middle's height.

    A port too large for its header narrows to the rectangle that its pressure loss assumes.
    """

    width: float
    depth: float
    length: float
    level: float
    is_round: bool

    def area_below(self, height: float) -> float:
        """Of the section of a bore from the plate's edge."""
        reach = float(np.clip(2 * (height - self.level) / self.depth, -1, 1))
        if not self.is_round:
            return self.width * self.depth * (1 + reach) / 2
        angle = 2 * math.acos(-reach)
        return self.width**2 / 8 * (angle - math.sin(angle))


def bore_of(case: ColdPlate) -> Bore | None:
    if not (case.has_headers and (diameter := case.port_diameter)):
        return None
    rim = (case.plate_width / case.passes - case.channel_width) / 2
    room, length = case.header.height, rim
    if case.port_position == "middle":
        room, length = case.plate_width - 2 * rim, case.under_header
    level, side = case.under_header + case.header.height / 2, diameter * math.sqrt(math.pi) / 2
    if length < ROUNDING:
        return None  # the port is in a tank's own wall
    if diameter <= _WIDEST * min(room, case.header_width):
        return Bore(diameter, diameter, length, level, is_round=True)
    return Bore(min(side, case.header_width), min(side, room), length, level, is_round=False)


def mass_of_bores(case: ColdPlate, coolant_density: float) -> float:
    """That of their coolant, less the solid whose place it takes."""
    if (bore := bore_of(case)) is None:
        return 0.0
    area = bore.area_below(math.inf)
    if case.port_position == "middle":
        in_lid, outside = area * min(case.lid / bore.length, 1), 0.0
    else:
        outside = bore.area_below(0)
        in_lid = bore.area_below(case.lid) - outside
    plate, lid = (solid(own or case.plate_material).density for own in (None, case.lid_material))
    removed = in_lid * lid + (area - outside - in_lid) * plate
    return 2 * bore.length * (area * coolant_density - removed)
