"""The mesh of the battery channel: a grid that closes in on the wall and on the cell's ends."""

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.battery_channel.case import BatteryChannel
from coolfront.physics.fem.mesh import Mesh, cubic_mesh, links
from coolfront.physics.fem.meshing.spacing import equidistribute

LEAD = 0.25  # of open gap before and after the cell
LONGEST = 0.2  # cell along x


def battery_mesh(case: BatteryChannel, refinement: int) -> Mesh:
    """Its boundaries are "inlet", "outlet", "bodies" (the wetted wall) and "mirrors"."""
    # At each end of the cell, stress and heat flux are singular within a viscous length.
    first = min(0.5 / case.reynolds, 0.05 * case.spacing)

    def graded(length: float, smallest: float, growth: float, largest: float) -> Floats:
        places = np.r_[0, np.geomspace(smallest / 4, length, 200)]
        nodes = equidistribute(places, np.minimum(smallest + growth * places, largest))
        return _subdivided(nodes, refinement)

    lead, half = graded(LEAD, first, 1.3, LONGEST), graded(0.5, first, 1.2, LONGEST)
    x = np.r_[-lead[:0:-1], half, 1 - half[-2::-1], 1 + lead[1:]]
    cell = graded(case.half_thickness, 4 * first, 1.3, case.half_thickness)
    y = np.r_[-cell[:0:-1], graded(case.spacing, first, 0.9, case.spacing / 2)]

    vertices = np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1).reshape(-1, 2)
    node = np.arange(len(vertices)).reshape(len(x), len(y))
    a, b, c, d = node[:-1, :-1], node[1:, :-1], node[1:, 1:], node[:-1, 1:]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    centre_x, centre_y = vertices[triangles].mean(axis=1).T
    kept = (centre_y > 0) | ((centre_x > 0) & (centre_x < 1))
    level, start, end = len(cell) - 1, len(lead) - 1, len(x) - len(lead)
    mirrors = node[: start + 1, level], node[end:, level], node[:, -1]
    boundaries = {
        "inlet": links(node[0, level:]),
        "outlet": links(node[-1, level:]),
        "bodies": links(node[start : end + 1, level]),
        "mirrors": np.vstack([links(chain) for chain in mirrors]),
    }
    return cubic_mesh(vertices, triangles[kept], centre_y[kept] < 0, boundaries)


def _subdivided(nodes: Floats, parts: int) -> Floats:
    count = len(nodes) - 1
    return np.interp(np.arange(count * parts + 1) / parts, np.arange(count + 1), nodes)
