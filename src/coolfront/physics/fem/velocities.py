"""Velocities whose bubbles follow from their nodes, so that each cell has an even divergence.

All of a cell's pressure but its mean acts within the cell, where it holds the bubbles to this. The
rule is linear, so the bubbles and that pressure are eliminated once for a mesh.
"""

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.fem import forms
from coolfront.physics.fem.element import BUBBLES, NODE_COUNT, PRESSURES, SHAPES, WEIGHTS
from coolfront.physics.fem.space import Space

_BUBBLES = SHAPES[:, NODE_COUNT:]
# Turns the push of a pressure q on the bubbles into the bubble that points along ∇q. These include
# the cubic bubbles, so no cubic velocity without divergence is lost.
_ALONG_GRADIENTS = np.linalg.inv((_BUBBLES.T * WEIGHTS / _BUBBLES.sum(axis=1)) @ _BUBBLES)


class Velocities:
    """A nodal vector has every node's value along x, and then every node's along y.

    `entries` are each cell's places in it, and `outflow` is what each carries out of the cell. A
    local velocity or force is shaped (2, cells, functions).
    """

    def __init__(self, space: Space) -> None:
        nodes, cells = len(space.mesh.points), len(space.nodes)
        self.entries, self._size = np.hstack([space.nodes, space.nodes + nodes]), 2 * nodes
        parts = np.split(forms.divergence(space), [NODE_COUNT], axis=3)
        of_nodes, of_bubbles = (np.concatenate(part, axis=2) for part in parts)
        self.outflow: Floats = of_nodes[:, 0]
        # The other rows are those of the uneven pressures, each less its mean.
        self._means = space.dx @ PRESSURES[:, 1:] / space.dx.sum(axis=1, keepdims=True)
        uneven = of_nodes[:, 1:] - self._means[..., None] * of_nodes[:, :1]
        pushes = of_bubbles[:, 1:]
        chosen = (pushes.reshape(-1, BUBBLES) @ _ALONG_GRADIENTS).reshape(pushes.shape)
        self._balancing = np.linalg.inv(chosen @ pushes.mT) @ chosen
        self._bubbles = -self._balancing.mT @ uneven
        self._basis = np.empty((cells, 2, NODE_COUNT + BUBBLES, 2 * NODE_COUNT))
        self._basis[:, :, :NODE_COUNT] = np.eye(2 * NODE_COUNT).reshape(2, NODE_COUNT, -1)
        self._basis[:, :, NODE_COUNT:] = self._bubbles.reshape(cells, 2, BUBBLES, -1)

    def local(self, nodal: Floats) -> Floats:
        own = nodal.take(self.entries)
        local = np.empty((2, len(own), NODE_COUNT + BUBBLES))
        local[..., :NODE_COUNT] = _by_component(own)
        local[..., NODE_COUNT:] = _by_component(self._bubbles @ own[..., None])
        return local

    def summed(self, forces: Floats, pressure: Floats | float = 0.0) -> Floats:
        """The nodal vector of these forces, with those of the cells' mean pressures."""
        passed = np.hstack([*forces[..., NODE_COUNT:]])[:, None] @ self._bubbles
        own = np.hstack([*forces[..., :NODE_COUNT]]) + passed[:, 0] - pressure * self.outflow
        return np.asarray(np.bincount(self.entries.ravel(), own.ravel(), self._size), float)

    def term(self, alike: Floats, coupling: Floats | None = None) -> Floats:
        """On the cells' entries, a term that treats each component alike, plus one of both."""
        basis = self._basis.reshape(len(alike), -1, 2 * NODE_COUNT)
        acted = (alike[:, None] @ self._basis).reshape(basis.shape)
        if coupling is not None:
            acted += coupling @ basis
        term: Floats = basis.mT @ acted
        return term

    def pressure(self, forces: Floats, means: Floats) -> Floats:
        """The coefficients of `PRESSURES` in each cell that balance these forces on its bubbles."""
        uneven = np.vecdot(self._balancing, np.hstack([*forces[..., NODE_COUNT:]])[:, None])
        return np.column_stack([means - np.vecdot(self._means, uneven), uneven])


def _by_component(side_by_side: Floats) -> Floats:
    return side_by_side.reshape(len(side_by_side), 2, -1).swapaxes(0, 1)
