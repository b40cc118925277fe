"""Where the nodes go along a boundary."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from coolfront.arrays import Floats, Indices
from coolfront.geometry.bezier import flatten, points_at

SAMPLES = 64  # on each segment, to measure length and turning
TIPS_PER_EDGE = 5.5  # no edge is longer than this many of the shortest, however small the body
KINK = np.radians(10)  # a joint that turns by more than this gets a node
SHARP_KINK = np.radians(35)  # and the smallest edges, since stress and heat flux are singular there
KINK_IN_A_GAP = 0.04  # such an edge is also at most this fraction of what the gap beside it allows


@dataclass(frozen=True)
class Sizing:
    """How large cells may be.

    On an outline, an edge is at most `wall` long, spans at most `gap` times the distance to another
    body, and turns by at most `turn` radians, unless that takes it below `tip` times the perimeter.
    Away from it, sizes rise by `growth` per unit of distance, up to `background(points)`. The
    interior lattice has a spacing of `lattice` times a power of two.
    """

    wall: float
    gap: float
    turn: float
    tip: float
    growth: float
    lattice: float
    background: Callable[[Floats], Floats]

    def refined(self, k: float) -> "Sizing":
        """Every cell k times smaller."""
        sizes = self.wall, self.gap, self.turn, self.tip, self.growth, self.lattice
        wall, gap, turn, tip, growth, lattice = (size / k for size in sizes)
        return Sizing(wall, gap, turn, tip, growth, lattice, lambda at: self.background(at) / k)


def along_outlines(outlines: list[Floats], box: Floats, sizing: Sizing) -> list[Floats]:
    """The parameters of the nodes on each outline, rising, and closed by the first once more."""
    polygons = [flatten(outline, SAMPLES) for outline in outlines]
    parameters = []
    for i, (outline, samples) in enumerate(zip(outlines, polygons, strict=True)):
        room = np.minimum(samples - box[0], box[1] - samples).min(axis=1)
        if others := [other[::4] for other in polygons[:i] + polygons[i + 1 :]]:
            reach = sizing.wall / sizing.gap
            apart, _ = KDTree(np.vstack(others)).query(samples, distance_upper_bound=reach)
            room = np.minimum(room, apart)
        parameters.append(_along_outline(outline, sizing.gap * room, sizing))
    return parameters


def equidistribute(places: Floats, sizes: Floats) -> Floats:
    """Nodes from the first place to the last, about `sizes` apart."""
    density = 1 / sizes
    cells = np.r_[0, np.cumsum(np.diff(places) * (density[1:] + density[:-1]) / 2)]
    count = max(int(np.ceil(cells[-1] - 0.25)), 1)
    nodes: Floats = np.interp(np.linspace(0, cells[-1], count + 1), cells, places)
    return nodes


def _along_outline(outline: Floats, largest: Floats, sizing: Sizing) -> Floats:
    # Three laps, of which the middle one is used, spare the arithmetic from wrapping around.
    t = np.arange(-len(largest), 2 * len(largest) + 1) / SAMPLES
    steps = np.diff(points_at(outline, t) @ np.array([1, 1j]))
    moves = np.abs(steps) > 1e-12
    t, steps, largest = t[:-1][moves], steps[moves], np.tile(largest, 3)[moves]
    s = np.r_[0, np.cumsum(np.abs(steps))][:-1]
    turns = np.r_[0, np.abs(np.angle(steps[1:] / steps[:-1]))]
    turned = np.cumsum(turns) - turns / 2

    smallest = min(sizing.tip * s[-1] / 3, sizing.wall)
    ladder = np.geomspace(smallest, min(TIPS_PER_EDGE * smallest, sizing.wall), 16)[:, None]
    turning = np.interp(s + ladder / 2, s, turned) - np.interp(s - ladder / 2, s, turned)
    sizes = np.minimum(np.where(turning <= sizing.turn, ladder, smallest).max(axis=0), largest)
    lap = np.flatnonzero((t >= 0) & (t < len(outline)))
    is_kink = (t % 1 == 0) & (turns > KINK) & (turns > 2 * np.roll(turns, 1))
    # A true corner gets a node even right beside another; a rounded tip needs only one.
    apart = np.where(is_kink, smallest / 20, smallest)
    sharpness = np.where(is_kink, np.pi + turns, turning[0])
    corners = _corners(lap, np.where(sharpness > sizing.turn, sharpness, 0), s, apart)
    is_sharp = is_kink & (turns > SHARP_KINK)
    sizes[is_sharp] = np.minimum(smallest, KINK_IN_A_GAP * largest[is_sharp])

    rise = sizing.growth * s
    forward = np.minimum.accumulate(sizes - rise) + rise
    sizes = np.minimum.accumulate((forward + rise)[::-1])[::-1] - rise
    ends = np.r_[corners, corners[0] + len(lap)]
    nodes = [equidistribute(s[a : b + 1], sizes[a : b + 1])[1:] for a, b in pairwise(ends)]
    parameters: Floats = np.interp(np.r_[s[ends[0]], np.concatenate(nodes)], s, t)
    return parameters


def _corners(lap: Indices, sharpness: Floats, s: Floats, apart: Floats) -> Indices:
    """The samples that must be nodes: the sharpest of each sharp stretch, and at least one."""
    perimeter = s[lap[0] + len(lap)] - s[lap[0]]
    peaks = (sharpness > np.roll(sharpness, 1)) & (sharpness >= np.roll(sharpness, -1))
    candidates = lap[peaks[lap]]
    corners: list[int] = []
    for sample in candidates[np.argsort(-sharpness[candidates], kind="stable")]:
        distance = np.abs(s[corners] - s[sample])
        if (np.minimum(distance, perimeter - distance) > apart[sample]).all():
            corners.append(sample)
    return np.sort(corners or lap[:1])
