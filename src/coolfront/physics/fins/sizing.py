"""The mesh for a case: how fine it is on the fins, in their wake and far away.

The sizes are those for a fin 4 across at reynolds 10 and prandtl 0.7. They were chosen on random
shapes, against finer meshes, for an error of about 0.03 %.
"""

from dataclasses import replace

import numpy as np

from coolfront.arrays import Floats
from coolfront.geometry.bezier import bounds
from coolfront.physics.fem.mesh import Mesh
from coolfront.physics.fem.meshing.mesher import channel_mesh
from coolfront.physics.fem.meshing.spacing import Sizing
from coolfront.physics.fins.case import CHANNEL, INLET_LAYER, Fins

WALL, WAKE, FAR = 0.8, 2.9, 7.0
TURN, TIP, GROWTH = 0.45, 0.0065, 0.75


def fins_mesh(case: Fins, refinement: int) -> Mesh:
    curves = case.curves
    extent = bounds(curves)
    # Periodic sides may be cut anywhere. Centred, the same fins get the same mesh wherever they
    # are, and the cut stays clear of them.
    axis = np.array([0, extent[:, 1].mean() if case.sides == "periodic" else 0])
    mesh = channel_mesh(
        CHANNEL,
        [np.round(curve - axis, 9) for curve in curves],
        _sizing(case, extent - axis).refined(refinement),
        periodic=case.sides == "periodic",
        solid=case.conductivity_ratio is not None,
    )
    return replace(mesh, points=mesh.points + axis)


def vortex_scale(case: Fins) -> float:
    """The size of the wake's vortices over that behind a fin 4 across, and at most 1.

    They are as large as the fin that sheds them, and no fin below 40 / reynolds does.
    """
    largest = max(max(np.ptp(bounds([curve]), axis=0) * [0.5, 1]) for curve in case.curves)
    return float(min(max(largest, 40 / case.reynolds) / 4, 1.0))


def _sizing(case: Fins, extent: Floats) -> Sizing:
    # Boundary layers thin as Re^(-1/2), and the thermal one by a further Pr^(-1/3).
    layer = (10 / case.reynolds) ** 0.5
    thinnest = layer * min(1.0, (0.7 / case.prandtl) ** (1 / 3))
    care, vortex = min(thinnest, 1.0) ** 0.3, vortex_scale(case)
    wake = WAKE * min(layer**0.75, 1.2) * vortex**0.6
    # Stronger vortices keep their cores to the outlet, and the pressure drop then hangs on their
    # exact spacing: at reynolds 100, 0.5 % in the period was 5 % in the pressure drop.
    fading = min(10 / (case.reynolds * vortex), 1.0)
    (front, low), (back, high) = extent

    def background(points: Floats) -> Floats:
        x, y = points.T
        behind = np.maximum(x - back, 0)
        aside = np.maximum(np.maximum(low - y, y - high) - 2 * vortex - 0.1 * behind, 0)
        outside = np.hypot(aside, np.maximum(front - x, 0))
        far = behind / vortex
        # Vortices roll up close behind the fins, where they are smallest.
        rolling_up = 0.75 * fading**0.27 + 0.05 * far
        fading_away = 0.75 + fading * (0.02 * far - 0.15)
        in_wake = wake * np.minimum(rolling_up, fading_away)
        size: Floats = np.minimum(in_wake + GROWTH * outside, FAR)
        if case.sides == "wall":
            from_wall = CHANNEL[1, 1] - np.abs(y)
            from_corner = np.hypot(x - CHANNEL[0, 0], from_wall)
            size = np.min([size, 2 * layer + from_wall, INLET_LAYER / 3 + GROWTH * from_corner], 0)
        return size

    return Sizing(
        wall=WALL * min(thinnest**0.8, 1.4) * fading**0.16,
        gap=1.5,
        turn=TURN * care,
        tip=TIP * care,
        growth=GROWTH * min(care, fading**0.31),
        lattice=wake,
        background=background,
    )
