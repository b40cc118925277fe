"""Integration over some cells of a mesh.

Shapes: a field is (..., count), with the nodes' values and then every cell's bubbles. A value at
the quadrature points is (..., cells, points), and a local one is (..., cells, functions). A term of
a weak form is (cells, tests, trials): each cell's own matrix, so terms add as in an equation.
"""

import numpy as np

from coolfront.arrays import Floats, Mask
from coolfront.physics.fem.element import (
    BUBBLES,
    NODE_COUNT,
    SHAPES,
    SLOPES,
    WEIGHTS,
    lattice,
    shapes,
)
from coolfront.physics.fem.mesh import Mesh

_VALUES = np.ascontiguousarray(SHAPES.T)
_SLOPES = np.ascontiguousarray(SLOPES.transpose(0, 2, 1))
_SAMPLED = shapes(lattice(12)).T  # to find a peak that lies between nodes


class Space:
    """`entries` are each cell's places in a field. `inverse[a, r]` is ∂r/∂x along the axis a."""

    def __init__(self, mesh: Mesh, chosen: Mask) -> None:
        self.mesh, self.count = mesh, len(mesh.points) + BUBBLES * len(mesh.cells)
        self.nodes = mesh.twin[mesh.cells[chosen]]
        self.bubbles = np.arange(len(mesh.points), self.count).reshape(-1, BUBBLES)[chosen]
        self.entries = np.hstack([self.nodes, self.bubbles])
        places = mesh.points.T[:, mesh.cells[chosen]]
        self.x: Floats = places @ _VALUES[:NODE_COUNT]
        (x_r, x_s), (y_r, y_s) = places[:, None] @ _SLOPES[:, :NODE_COUNT]
        determinant = x_r * y_s - x_s * y_r
        self.dx: Floats = determinant * WEIGHTS
        self.inverse: Floats = np.array([[y_s, -y_r], [-x_s, x_r]]) / determinant

    @property
    def cell_size(self) -> Floats:
        """The side of an equilateral triangle of each cell's area, shaped (cells, 1)."""
        size: Floats = np.sqrt(self.dx.sum(axis=1, keepdims=True) * 4 / np.sqrt(3))
        return size

    def local(self, field: Floats) -> Floats:
        return field.take(self.entries, axis=-1)

    def summed(self, local: Floats) -> Floats:
        """The vector to which each cell adds its own part."""
        return np.asarray(np.bincount(self.entries.ravel(), local.ravel(), self.count), float)

    def values(self, local: Floats) -> Floats:
        return local @ _VALUES

    def peak(self, field: Floats) -> float:
        return float((self.local(field) @ _SAMPLED).max())

    def slopes(self, local: Floats) -> Floats:
        """Shaped (2, ..., cells, points): the derivatives along r and along s."""
        found: Floats = local.reshape(-1, local.shape[-1]) @ _SLOPES
        return found.reshape(2, *local.shape[:-1], -1)

    def gradient(self, local: Floats) -> Floats:
        """Shaped (2, ..., cells, points): the derivatives along x and along y."""
        along_r, along_s = self.slopes(local)
        return np.array([r * along_r + s * along_s for r, s in self.inverse])

    def in_reference(self, local: Floats) -> Floats:
        """A velocity's components along r and s, at the quadrature points."""
        found: Floats = np.einsum("arcp,acp->rcp", self.inverse, self.values(local))
        return found

    def integral(self, test: Floats, weight: Floats | float, trial: Floats) -> Floats:
        """The term ∫ test · weight · trial dx, summed over any leading axes of the three.

        The functions are those of the reference triangle, so all cells take one matrix product.
        """
        products, weights = test[..., :, None] * trial[..., None, :], weight * self.dx
        by_cell = np.moveaxis(weights, -2, 0).reshape(len(self.dx), -1)
        local: Floats = by_cell @ products.reshape(by_cell.shape[1], -1)
        return local.reshape(-1, *products.shape[-2:])

    def load(self, density: Floats | float) -> Floats:
        """Each cell's ∫ v · density dx."""
        local: Floats = (density * self.dx) @ SHAPES
        return local
