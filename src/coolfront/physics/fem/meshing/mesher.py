"""A body-fitted mesh of a rectangular channel around closed outlines.

Its boundaries are "inlet", "outlet", "bottom", "top" and "bodies". A box is [[left, bottom],
[right, top]].
"""

from collections.abc import Callable
from itertools import chain

import numpy as np
import shapely
from scipy.spatial import Delaunay, KDTree
from scipy.spatial.distance import cdist

from coolfront.arrays import Floats, Indices, Mask
from coolfront.errors import SolverError
from coolfront.geometry.bezier import points_at
from coolfront.physics.fem.element import ALONG, SIDES
from coolfront.physics.fem.mesh import Mesh, cubic_mesh, edge_keys, links
from coolfront.physics.fem.meshing.lattice import graded_points
from coolfront.physics.fem.meshing.spacing import Sizing, along_outlines, equidistribute

WALLS = ("bottom", "top", "inlet", "outlet")
STANDOFF = 0.6  # interior points keep this many edge lengths from the middle of a boundary edge
SPLITS = 16  # rounds of halving boundary edges that the triangulation misses


def channel_mesh(
    box: Floats,
    outlines: list[Floats],
    sizing: Sizing,
    *,
    periodic: bool = False,
    solid: bool = False,
) -> Mesh:
    """With `solid`, the bodies are meshed too. With `periodic`, the top is the bottom."""
    border = _Border(box, outlines, along_outlines(outlines, box, sizing))
    size_at = _size_field(border, sizing)
    border.space_walls(size_at)
    interior = graded_points(box, sizing.lattice, size_at)
    if not solid:
        interior = interior[~border.encloses(interior)]

    vertices, triangles = _conforming(border, interior)
    vertices, triangles = _conforming(border, _smoothed(vertices, triangles, border.count))
    is_solid = border.encloses(vertices[triangles].mean(axis=1))
    kept = ~is_solid | solid
    return cubic_mesh(
        vertices,
        triangles[kept],
        is_solid[kept],
        border.edges(),
        {"bodies": border.on_bodies(ALONG)},
        ("bottom", "top") if periodic else None,
    )


class _Border:
    """The vertices on the boundaries. The top has them at the same places as the bottom."""

    def __init__(self, box: Floats, outlines: list[Floats], parameters: list[Floats]) -> None:
        self.box, self.outlines, self.parameters = box, outlines, parameters
        self.x, self.ys = box[:, 0], [box[:, 1]] * 2  # the inlet's, and the outlet's

    @property
    def count(self) -> int:
        return sum(self._counts)

    @property
    def _counts(self) -> list[int]:
        ends, bodies = (len(y) - 2 for y in self.ys), (len(t) - 1 for t in self.parameters)
        return [len(self.x), len(self.x), *ends, *bodies]

    def space_walls(self, size_at: Callable[[Floats], Floats]) -> None:
        # Closer toward the corners, where the size may change fastest.
        fractions = (1 - np.cos(np.linspace(0, np.pi, 150))) / 2
        x, y = (np.interp(fractions, [0, 1], ends) for ends in self.box.T)
        bottom, top, *ends = map(size_at, self._walls(x, [y, y]))
        self.x = equidistribute(x, np.minimum(bottom, top))
        self.ys = [equidistribute(y, sizes) for sizes in ends]

    def vertices(self) -> Floats:
        return np.vstack([*self._walls(self.x, [y[1:-1] for y in self.ys]), *self._polygons()])

    def edges(self) -> dict[str, Indices]:
        starts = np.cumsum(self._counts)[:-1]
        bottom, top, left, right, *bodies = np.split(np.arange(self.count), starts)
        chains = bottom, top, np.r_[bottom[0], left, top[0]], np.r_[bottom[-1], right, top[-1]]
        walls = {name: links(c) for name, c in zip(WALLS, chains, strict=True)}
        return walls | {"bodies": np.vstack([links(np.append(ring, ring[0])) for ring in bodies])}

    def on_bodies(self, fractions: Floats) -> Floats:
        """The outlines' points at these fractions of each edge, shaped (edges, fractions, 2)."""
        pairs = zip(self.outlines, self.parameters, strict=True)
        points = [points_at(outline, _by_length(outline, t, fractions)) for outline, t in pairs]
        return np.vstack(points).reshape(-1, len(fractions), 2)

    def split(self, missed: dict[str, Mask]) -> None:
        self.x = _halved(self.x, missed["bottom"] | missed["top"])
        self.ys = list(map(_halved, self.ys, (missed["inlet"], missed["outlet"])))
        by_body = np.split(missed["bodies"], np.cumsum([len(t) - 1 for t in self.parameters])[:-1])
        self.parameters = [_halved(*pair) for pair in zip(self.parameters, by_body, strict=True)]

    def encloses(self, points: Floats) -> Mask:
        bodies = shapely.MultiPolygon([shapely.Polygon(corners) for corners in self._polygons()])
        shapely.prepare(bodies)
        inside: Mask = shapely.contains_xy(bodies, *points.T)
        return inside

    def _walls(self, x: Floats, ys: list[Floats]) -> list[Floats]:
        rows = [np.column_stack([x, np.full_like(x, y)]) for y in self.box[:, 1]]
        ends = zip(self.box[:, 0], ys, strict=True)
        return rows + [np.column_stack([np.full_like(y, end), y]) for end, y in ends]

    def _polygons(self) -> list[Floats]:
        return [points_at(o, t[:-1]) for o, t in zip(self.outlines, self.parameters, strict=True)]


def _halved(nodes: Floats, chosen: Mask) -> Floats:
    return np.sort(np.r_[nodes, ((nodes[1:] + nodes[:-1]) / 2)[chosen]])


def _by_length(outline: Floats, t: Floats, fractions: Floats) -> Floats:
    """The parameters that divide each edge by length, which an uneven speed in t would not."""
    fine = np.r_[np.linspace(t[:-1], t[1:], 16, endpoint=False, axis=1).ravel(), t[-1]]
    s = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points_at(outline, fine), axis=0), axis=1))]
    wanted = s[:-1:16, None] + fractions * np.diff(s[::16])[:, None]
    return np.asarray(np.interp(wanted.ravel(), s, fine))


def _size_field(border: _Border, sizing: Sizing) -> Callable[[Floats], Floats]:
    start, seeds, end = border.on_bodies(np.array([0, 0.5, 1])).swapaxes(0, 1)
    sizes = np.linalg.norm(end - start, axis=1)

    def size_at(points: Floats) -> Floats:
        chunks = np.array_split(points, 1 + len(points) * len(seeds) // 100_000)
        grown = [(sizes + sizing.growth * cdist(chunk, seeds)).min(axis=1) for chunk in chunks]
        size: Floats = np.minimum(np.concatenate(grown), sizing.background(points))
        return size

    return size_at


def _conforming(border: _Border, interior: Floats) -> tuple[Floats, Indices]:
    """A Delaunay triangulation that has every boundary edge."""
    for _ in range(SPLITS):
        vertices, edges = border.vertices(), border.edges()
        pairs = np.vstack(list(edges.values()))
        start, end = vertices[pairs.T]
        reach = STANDOFF * np.linalg.norm(end - start, axis=1)
        crowding = KDTree(interior, balanced_tree=False).query_ball_point((start + end) / 2, reach)
        interior = np.delete(interior, list(chain.from_iterable(crowding)), axis=0)
        vertices = np.vstack([vertices, interior])
        triangles = Delaunay(vertices).simplices.astype(np.intp)
        present = np.sort(edge_keys(triangles[:, SIDES], len(vertices)), axis=None)
        wanted = edge_keys(pairs, len(vertices))
        missed = present.take(present.searchsorted(wanted), mode="clip") != wanted
        if not missed.any():
            return vertices, triangles
        parts = np.split(missed, np.cumsum([len(part) for part in edges.values()])[:-1])
        border.split(dict(zip(edges, parts, strict=True)))
    x, y = start[missed][0]
    raise SolverError(
        f"no mesh follows the outline near ({x:.3g}, {y:.3g}), where it all but touches itself."
    )


def _smoothed(vertices: Floats, triangles: Indices, fixed: int) -> Floats:
    """The interior points, each drawn toward the mean of its neighbours."""
    here, there = triangles[:, SIDES].reshape(-1, 2).T
    degree = np.maximum(np.bincount(here, minlength=len(vertices)), 1)
    moved = vertices.T.copy()
    for _ in range(3):
        for axis in moved:
            axis[fixed:] = (np.bincount(here, axis[there], len(axis)) / degree)[fixed:]
    return moved.T[fixed:]
