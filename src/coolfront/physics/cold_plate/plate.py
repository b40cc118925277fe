"""Finite-volume conduction in the plate and its lid. Each solid box of the grid is one node."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from coolfront.arrays import Floats, Indices
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.grid import METAL, Grid, centres
from coolfront.physics.cold_plate.numerics.balance import conduction
from coolfront.physics.materials import solid


@dataclass(frozen=True)
class Faces:
    """Faces on a solid's surface."""

    node: Indices
    area: Floats
    resistance: Floats  # from the node to the face, in m² K/W

    def conductance(self, size: int, film: float) -> Floats:
        """From each of a network's nodes through these faces and a film on them, in W/K."""
        each = self.area * film / (1 + film * self.resistance)
        return np.bincount(self.node.ravel(), each.ravel(), size).astype(float)


class Plate:
    """The metal's nodes, numbered from 0, with its wetted faces and its top face."""

    def __init__(self, case: ColdPlate, grid: Grid) -> None:
        self.grid = grid
        metal, levels = grid.segment == METAL, centres(grid.z)
        materials = solid(case.plate_material), solid(case.lid_material or case.plate_material)
        density, conductivity, heat_capacity = np.array(
            [(m.density, m.conductivity, m.heat_capacity) for m in materials]
        )[(levels < case.lid).astype(int)].T
        self.size = int(metal.sum())
        node = np.cumsum(metal).reshape(metal.shape) - 1
        sides = np.meshgrid(np.diff(grid.x), np.diff(grid.y), np.diff(grid.z), indexing="ij")
        volume = sides[0] * sides[1] * sides[2]
        self.layers = metal.shape[2]
        # The nodes above each other share a number, on either side of the channel's middle.
        column = np.arange(metal[:, :, 0].size).reshape(*metal.shape[:2], 1)
        halves = 2 * column + (levels > case.lid + case.channel_height / 2)
        self.half_column: Indices = np.unique(halves[metal], return_inverse=True)[1]
        self.mass = float((density * volume)[metal].sum())
        self.capacity: Floats = (density * heat_capacity * volume)[metal]

        links, wetted, outer = [], [], []
        for axis, side in enumerate(sides):
            area, resistance = volume / side, side / (2 * conductivity)
            low = (slice(None),) * axis + (slice(None, -1),)
            high = (slice(None),) * axis + (slice(1, None),)
            inside = metal[low] & metal[high]
            conductance = area[low] / (resistance[low] + resistance[high])
            links.append([part[inside] for part in (node[low], node[high], conductance)])
            for here, there in ((low, high), (high, low)):
                wet = metal[here] & ~metal[there]
                face = (node[here], area[here], resistance[here], grid.segment[there])
                wetted.append([part[wet] for part in face])
            for end in (0,) if axis == 2 else (0, -1):
                rim = (slice(None),) * axis + (end,)
                outer.append([part[rim][metal[rim]] for part in (node, area, resistance)])

        self._links = [np.concatenate(parts) for parts in zip(*links, strict=True)]
        *walls, segments = (np.concatenate(parts) for parts in zip(*wetted, strict=True))
        self.walls = Faces(*walls)
        self.wall_segment: Indices = segments
        self.bottom_and_edges = Faces(
            *(np.concatenate(parts) for parts in zip(*outer, strict=True))
        )
        dx, dy, dz = (side[:, :, -1] for side in sides)
        self.top = Faces(node[:, :, -1], dx * dy, dz / (2 * conductivity[-1]))  # (nx, ny)

    def conduction(self, size: int) -> csr_array:
        """The metal's part of the conduction matrix of a network of `size` nodes."""
        return conduction(size, *self._links)
