"""A drag on flow that comes back strongly through the outlet.

A natural outlet lets such flow draw in energy without bound. The gentle backflow of a long wake is
left alone: damping that too moved a steady pressure drop by 0.4 %.
"""

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.fem.element import SIDE_SHAPES, SIDE_WEIGHTS
from coolfront.physics.fem.mesh import Mesh

GENTLE = 0.4


class Backflow:
    """It is integrated along each edge, since flow between the nodes draws in energy too."""

    def __init__(self, mesh: Mesh) -> None:
        edges = mesh.boundaries["outlet"]
        self._nodes, self._count = mesh.twin[edges].ravel(), len(mesh.points)
        self._lengths = np.outer(np.ptp(mesh.points[edges, 1], axis=1), SIDE_WEIGHTS)

    def force(self, velocity: Floats) -> Floats:
        """On each node, shaped like the velocity."""
        along = self._along(velocity)
        return np.array([self._load(part) for part in self._drag(along) * along])

    def lumped(self, velocity: Floats) -> Floats:
        """The force on each node for a speed of 1."""
        return self._load(self._drag(self._along(velocity)))

    def _along(self, velocity: Floats) -> Floats:
        found: Floats = velocity[:, self._nodes].reshape(2, len(self._lengths), -1) @ SIDE_SHAPES.T
        return found

    def _drag(self, along: Floats) -> Floats:
        return np.asarray(np.maximum(-along[0] - GENTLE, 0) * self._lengths)

    def _load(self, density: Floats) -> Floats:
        return np.asarray(np.bincount(self._nodes, (density @ SIDE_SHAPES).ravel(), self._count))
