"""Composite cubic Bézier curves.

An outline is an array shaped (segments, 4, 2): four control points (x, y) for each segment. Each
segment starts where the one before it ends, and the last ends where the first starts. The
parameter t runs from 0 to the number of segments.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from coolfront.arrays import Floats


def points_at(outline: Floats, t: Floats) -> Floats:
    """The points at these parameters, which wrap around the outline."""
    whole = np.floor(t)
    u = (t - whole)[:, None]
    p0, p1, p2, p3 = outline[whole.astype(int) % len(outline)].transpose(1, 0, 2)
    points: Floats = (1 - u) ** 2 * ((1 - u) * p0 + 3 * u * p1) + u**2 * (3 * (1 - u) * p2 + u * p3)
    return points


def flatten(outline: Floats, per_segment: int = 64) -> Floats:
    """A polygon on the outline, with the first point not repeated."""
    return (_bernstein(per_segment) @ outline).reshape(-1, 2)


def bounds(outlines: Sequence[Floats]) -> Floats:
    """The box around the outlines: [[left, bottom], [right, top]]."""
    points = np.vstack([flatten(outline) for outline in outlines])
    return np.array([points.min(axis=0), points.max(axis=0)])


def area(outline: Floats) -> float:
    """The enclosed area, exact to rounding."""
    # Green's theorem; x dy is of degree 5 in t, which three Gauss points integrate exactly.
    nodes, weights = np.polynomial.legendre.leggauss(3)
    u = (nodes + 1) / 2
    x = points_at(outline, np.add.outer(np.arange(len(outline)), u).ravel())[:, 0].reshape(-1, 3)
    dy = 3 * np.diff(outline[:, :, 1]) @ np.array([(1 - u) ** 2, 2 * u * (1 - u), u**2])
    return abs(float(np.sum(x * dy * weights / 2)))


def line(start: ArrayLike, end: ArrayLike) -> Floats:
    """A straight segment."""
    return np.linspace(np.asarray(start, float), np.asarray(end, float), 4)


def quadratic(start: Floats, control: Floats, end: Floats) -> Floats:
    """A quadratic segment, written as a cubic."""
    return np.array([start, (start + 2 * control) / 3, (end + 2 * control) / 3, end])


def polygon(corners: ArrayLike) -> Floats:
    points = np.asarray(corners, float)
    return np.array([line(*ends) for ends in zip(points, np.roll(points, -1, axis=0), strict=True)])


def circle(radius: float, centre: ArrayLike = (0, 0)) -> Floats:
    """Eight arcs, whose radius is right to 5 parts in a million."""
    ends = np.exp(2j * np.pi * np.arange(8) / 8)
    handle = 4j / 3 * np.tan(np.pi / 16)
    following = np.roll(ends, -1)
    controls = np.stack([ends, ends * (1 + handle), following * (1 - handle), following], axis=1)
    outline: Floats = np.add(radius * np.stack([controls.real, controls.imag], axis=-1), centre)
    return outline


@cache
def _bernstein(count: int) -> Floats:
    """The weight of each control point at evenly spaced parameters."""
    u = np.arange(count) / count
    return np.column_stack([(1 - u) ** 3, 3 * u * (1 - u) ** 2, 3 * u**2 * (1 - u), u**3])
