"""The reference triangle: its shape functions, tabulated at the quadrature points.

Nodes 0 to 2 are the corners, and nodes 3 to 5 the middles of the sides in `SIDES`.
"""

import numpy as np

from coolfront.arrays import Floats

SIDES = np.array([[0, 1], [1, 2], [2, 0]])
_CORNERS = np.array([[0.0, 1, 0], [0, 0, 1]])
NODES: Floats = np.hstack([_CORNERS, _CORNERS[:, SIDES].mean(axis=2)])
_LINEAR_SLOPES = np.array([[-1.0, 1, 0], [-1, 0, 1]])


def _linear(points: Floats) -> Floats:
    return np.column_stack([1 - points.sum(axis=0), *points])


def _quadratic(points: Floats) -> tuple[Floats, Floats]:
    """Values shaped (points, nodes) and slopes shaped (2, points, nodes)."""
    own, slopes, (start, end) = _linear(points), _LINEAR_SLOPES[:, None], SIDES.T
    of_sides = 4 * (own[:, start] * slopes[..., end] + own[:, end] * slopes[..., start])
    values = np.hstack([own * (2 * own - 1), 4 * own[:, start] * own[:, end]])
    return values, np.concatenate([(4 * own - 1) * slopes, of_sides], axis=2)


def _radon() -> tuple[Floats, Floats]:
    """Radon's seven points. Their degree, 5, is that of the convection term on a straight cell."""
    roots = np.sqrt(15) * np.array([1, -1])
    rings = [near + (1 - 3 * near) * _CORNERS for near in (6 + roots) / 21]
    weights = np.r_[9 / 80, np.repeat((155 + roots) / 2400, 3)]
    return np.hstack([np.full((2, 1), 1 / 3), *rings]), weights


POINTS, WEIGHTS = _radon()
QUADRATIC, SLOPES = _quadratic(POINTS)
SLOPES_AT_NODES = _quadratic(NODES)[1]
# At points a sixth of a side apart, to find a peak that lies between nodes.
_LATTICE = np.array([(i, j) for i in range(7) for j in range(7 - i)]).T / 6
SAMPLED = _quadratic(_LATTICE)[0]
# Padded with zeros, so that pressure shares the nodes and the sparsity pattern of velocity.
LINEAR = np.pad(_linear(POINTS), ((0, 0), (0, 3)))
