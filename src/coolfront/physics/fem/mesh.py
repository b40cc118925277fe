"""A mesh of cubic triangles in a rectangular channel."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from coolfront.arrays import Floats, Indices, Mask
from coolfront.physics.fem.element import (
    ALONG,
    NODE_COUNT,
    SIDE_MASS,
    SIDE_NODES,
    SIDES,
    lattice,
    slopes,
)
from coolfront.physics.fem.sparse import elimination_ranks

# A curved side is eased until its cell's Jacobian is nowhere below this times the straight one's.
FLATTEST = 0.2
_SAMPLED_SLOPES = slopes(lattice(6)).transpose(0, 2, 1)[:, :NODE_COUNT]


@dataclass(frozen=True)
class Mesh:
    """Nodes are numbered in an order in which sparse factors stay small.

    `cells` is shaped (cells, 9), anticlockwise. A boundary is shaped (edges, 4): two ends, then the
    nodes between. `twin` is the node that holds a node's value: itself, except on a periodic side.
    """

    points: Floats
    cells: Indices
    solid: Mask
    boundaries: Mapping[str, Indices]
    twin: Indices

    def nodes_on(self, *names: str) -> Indices:
        return np.unique(self.twin[np.concatenate([self.boundaries[name] for name in names])])

    def lengths_on(self, name: str) -> Floats:
        """Weights by node: `lengths @ values` integrates along a straight boundary."""
        edges = self.boundaries[name]
        length = np.linalg.norm(self.points[edges[:, 1]] - self.points[edges[:, 0]], axis=1)
        weights = np.outer(length, SIDE_MASS.sum(axis=0))
        totals = np.bincount(self.twin[edges].ravel(), weights.ravel(), len(self.points))
        return np.asarray(totals, float)


def cubic_mesh(
    vertices: Floats,
    triangles: Indices,
    solid: Mask,
    boundaries: Mapping[str, Indices],
    curves: Mapping[str, Floats] | None = None,
    periodic: tuple[str, str] | None = None,
) -> Mesh:
    """Add nodes to every side of anticlockwise triangles.

    A boundary is shaped (edges, 2). A curved one has the places of its added nodes in `curves`. The
    edges of two `periodic` boundaries face each other in order. Unused vertices are dropped.
    """
    count, each = len(vertices), len(ALONG)
    sides = np.unique(edge_keys(triangles[:, SIDES], count))

    def between(ends: Indices) -> Indices:
        """A side's nodes are numbered from its lower vertex."""
        first = count + each * np.searchsorted(sides, edge_keys(ends, count))[..., None]
        steps = np.arange(each)
        return first + np.where(ends[..., :1] < ends[..., 1:], steps, steps[::-1])

    cells = np.hstack([triangles, between(triangles[:, SIDES]).reshape(len(triangles), -1)])
    start, end = vertices[sides // count, None], vertices[sides % count, None]
    straight = np.vstack([vertices, (start + ALONG[:, None] * (end - start)).reshape(-1, 2)])
    edges = {name: np.hstack([ends, between(ends)]) for name, ends in boundaries.items()}
    curved = straight.copy()
    for name, places in (curves or {}).items():
        curved[edges[name][:, 2:]] = places
    twin = np.arange(len(straight))
    if periodic:
        twin[edges[periodic[1]]] = edges[periodic[0]]

    # The nodes of a side have the same neighbours, so they are ordered as one.
    group = np.r_[np.arange(count), count + np.arange(len(sides)).repeat(each)]
    groups = group[twin[cells[:, np.r_[:3, SIDE_NODES[:, 2]]]]]
    order = np.argsort(elimination_ranks(groups, group[-1] + 1)[group], kind="stable")
    order = order[np.bincount(cells.ravel(), minlength=len(order))[order] > 0]
    number = np.empty_like(twin)
    number[order] = np.arange(len(order))
    return Mesh(
        _untangled(straight, curved, cells)[order],
        number[cells],
        solid,
        {name: number[nodes] for name, nodes in edges.items()},
        number[twin[order]],
    )


def edge_keys(edges: Indices, count: int) -> Indices:
    """One integer for each edge between `count` vertices, the same in either direction."""
    first, second = edges[..., 0], edges[..., 1]
    keys: Indices = np.minimum(first, second) * count + np.maximum(first, second)
    return keys


def jacobians(points: Floats, cells: Indices) -> Floats:
    """The determinant of each cell's map, at points all over it."""
    (x_r, x_s), (y_r, y_s) = points.T[:, None, cells] @ _SAMPLED_SLOPES
    determinant: Floats = x_r * y_s - x_s * y_r
    return determinant


def _untangled(straight: Floats, curved: Floats, cells: Indices) -> Floats:
    bulge = curved - straight
    cells = cells[bulge[cells].any(axis=(1, 2))]
    least = FLATTEST * jacobians(straight, cells)
    for factor in (0.7, 0.7, 0.5, 0.5, 0.0, 0.0, 0.0):
        tangled = (jacobians(straight + bulge, cells) < least).any(axis=1)
        if not tangled.any():
            break
        bulge[cells[tangled]] *= factor
    return straight + bulge


def links(chain: Indices) -> Indices:
    """The edges between a chain's nodes."""
    return np.column_stack([chain[:-1], chain[1:]])
