"""The reference triangle: cubic shape functions, tabulated at the quadrature points.

Nodes 0 to 2 are the corners, and the others divide the `SIDES` in thirds. Three bubbles, which
vanish on the sides, complete the cubics and add two quartics. With those, a quadratic pressure may
jump between cells (Crouzeix and Raviart). Points are shaped (2, count), by their r and s.
"""

import numpy as np
from scipy.special import roots_sh_jacobi, roots_sh_legendre

from coolfront.arrays import Floats, Indices

NODE_COUNT, BUBBLES = 9, 3
SIDES = np.array([[0, 1], [1, 2], [2, 0]])
ALONG = np.array([1, 2]) / 3  # where a side has nodes between its ends
# Each side's nodes: its two ends, and then those between.
SIDE_NODES: Indices = np.column_stack([SIDES, np.arange(3, NODE_COUNT).reshape(3, -1)])
_CORNERS = np.array([[0.0, 1, 0], [0, 0, 1]])
NODES: Floats = np.hstack([_CORNERS, (_CORNERS[:, SIDES] @ [1 - ALONG, ALONG]).reshape(2, -1)])
CENTRE: Floats = _CORNERS.mean(axis=1, keepdims=True)


def lattice(parts: int) -> Floats:
    """The points that divide each side into so many parts."""
    steps = [(i, j) for i in range(parts + 1) for j in range(parts + 1 - i)]
    return np.asarray(np.transpose(steps) / parts, float)


def linear(points: Floats) -> Floats:
    """The corners' linear functions, shaped (points, 3)."""
    return np.column_stack([1 - points.sum(axis=0), *points])


def pressures(points: Floats) -> Floats:
    """The quadratic functions, with the constant first."""
    r, s = points
    return np.column_stack([np.ones_like(r), r, s, r * r, r * s, s * s])


def shapes(points: Floats) -> Floats:
    """The nodes' functions and then the bubbles, shaped (points, functions)."""
    corners, nodal = linear(points), _of_sides(points) @ np.linalg.inv(_of_sides(NODES))
    return np.hstack([nodal, 27 * corners.prod(axis=1, keepdims=True) * corners])


def cubics(points: Floats) -> Floats:
    """The functions of the nodes and of the centre, in which viewers expect a cubic."""
    nodal, bubbles = np.split(shapes(points), [NODE_COUNT], axis=1)
    centre = bubbles.sum(axis=1, keepdims=True)
    return np.hstack([nodal - centre * shapes(CENTRE)[:, :NODE_COUNT], centre])


def slopes(points: Floats) -> Floats:
    """Shaped (2, points, functions). An imaginary step differentiates without rounding."""
    return np.array([shapes(points + 1e-20j * axis[:, None]).imag * 1e20 for axis in np.eye(2)])


def on_a_side(fractions: Floats) -> Floats:
    """The functions of a side's nodes, at these fractions of its length."""
    return shapes(np.array([fractions, 0 * fractions]))[:, SIDE_NODES[0]]


def _of_sides(points: Floats) -> Floats:
    corners = linear(points)
    start, end = corners[:, SIDES[:, 0]], corners[:, SIDES[:, 1]]
    return np.hstack([corners, start * end, start * end * (end - start)])


def _quadrature(count: int) -> tuple[Floats, Floats]:
    """Gauss's points in a square with one side collapsed, exact to degree 2 count − 1."""
    (r, r_weights), (s, s_weights) = roots_sh_jacobi(count, 2, 1), roots_sh_legendre(count)
    points = np.array([np.repeat(r, count), np.outer(1 - r, s).ravel()])
    return points, np.outer(r_weights, s_weights).ravel()


POINTS, WEIGHTS = _quadrature(4)  # 25 points made the outputs no more accurate
SHAPES, SLOPES, PRESSURES = shapes(POINTS), slopes(POINTS), pressures(POINTS)

_FRACTIONS, SIDE_WEIGHTS = roots_sh_legendre(5)  # exact for a product of three cubics
SIDE_SHAPES = on_a_side(_FRACTIONS)
SIDE_MASS: Floats = (SIDE_SHAPES.T * SIDE_WEIGHTS) @ SIDE_SHAPES  # on a side of length 1
