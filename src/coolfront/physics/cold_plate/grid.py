"""A box grid whose lines follow the channel's walls.

A change of any length stretches the grid and never snaps it, which keeps the outputs smooth. The
number of boxes depends on whole-number inputs alone, except round heat sources and along a path,
where a new box grows from nothing.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.inputs.path import leg_outlines
from coolfront.physics.cold_plate.inputs.plate import END_WALL
from coolfront.physics.quantities import ROUNDING

METAL = -1

BOXES_ALONG_PASS = 24
BOXES_ALONG_ALL_PASSES = 72  # at least, so that no segment takes much of the coolant's rise
BOXES_ACROSS_CHANNEL = 3
BOXES_ACROSS_ALL_RIBS = 40
BOXES_IN_END_WALL = 1
BOXES_IN_SKIN = 2
BOXES_ALONG_CELL = 1.6
BOXES_ACROSS_CELL = 4
BOXES_ACROSS_SOURCE = 20
GROWTH_FROM_SOURCE = 0.12  # of a box's size with its distance
GROWTH_FROM_PATH = 0.25
# Beyond this many of the finest boxes, little of the rise is left, and boxes grow faster.
NEAR_FIELD, FAR_GROWTH = 40, 4
# Beyond this many passes, each takes so little of the heat that its ribs are even across.
MANY_PASSES = 24

Focus = tuple[float, float, float, float]  # from, to, the size of the boxes between, and its growth


@dataclass(frozen=True)
class Grid:
    """Box edges along each axis, and the coolant segment that fills each box, or METAL."""

    x: Floats
    y: Floats
    z: Floats
    segment: Indices  # (nx, ny, nz)


@dataclass(frozen=True)
class Axis:
    """The boxes' edges, and the boxes of each block. The channel's walls lie between blocks."""

    edges: Floats
    blocks: list[range]

    def within(self, low: float, high: float) -> range:
        """The boxes between two of the edges."""
        return range(*np.searchsorted(self.edges, [low - ROUNDING, high - ROUNDING]))


def refined(boxes: float, refinement: float) -> int:
    return math.ceil(math.ceil(boxes) * refinement)


def axes(case: ColdPlate, refinement: float) -> tuple[Axis, Axis, Axis]:
    """The grid's axes, with `refinement` times the default boxes each way."""
    sources, fraction, growth = case.heat_sources, 1 / BOXES_ACROSS_SOURCE, GROWTH_FROM_SOURCE
    in_x = [(*source.x_span, fraction * source.length, growth) for source in sources]
    in_y = [(*source.y_span, fraction * source.width, growth) for source in sources]
    top = case.plate_thickness
    in_z = [(top, top, fraction * min(each.length, each.width) / 2, growth) for each in sources]
    z = _axis(_layers(case, refinement), in_z, refinement)
    if case.layout == "path":
        return _round_path(case, 0, in_x, refinement), _round_path(case, 1, in_y, refinement), z
    x, y = _along_passes(case, refinement), _across_passes(case, refinement)
    return _axis(x, in_x, refinement), _axis(y, in_y, refinement), z


def box_in_corner(case: ColdPlate, refinement: float) -> float:
    """The usual length of the boxes in the square of a corner."""
    return case.channel_width / refined(_crowding(case) * BOXES_ACROSS_CHANNEL, refinement)


def _crowding(case: ColdPlate) -> int:
    """A source drives its heat round the corners of the channel next to it."""
    return 2 if case.heat_sources else 1


def _along_passes(case: ColdPlate, refinement: float) -> list[Floats]:
    """End wall, link, straight, link, end wall. A link is a header or a U-turn."""
    cells = case.cells_per_row if case.load == "module" else 0
    along = max(BOXES_ALONG_PASS, BOXES_ALONG_ALL_PASSES // case.passes, BOXES_ALONG_CELL * cells)
    ends = np.array([END_WALL, case.link_width])
    if case.passes == 1:  # it has no link, and may be too short for one
        ends *= min(1, case.plate_length / (4 * ends.sum()))
    counts = BOXES_IN_END_WALL, _crowding(case) * BOXES_ACROSS_CHANNEL
    end = [_even(size, refined(n, refinement)) for size, n in zip(ends, counts, strict=True)]
    return [
        *end,
        _graded(case.plate_length - 2 * ends.sum(), refined(along, refinement)),
        *end[::-1],
    ]


def _across_passes(case: ColdPlate, refinement: float) -> list[Floats]:
    """Half rib, channel, half rib, for each pass."""
    rows = case.cell_rows if case.load == "module" else 0
    in_half_rib = max(BOXES_ACROSS_ALL_RIBS, BOXES_ACROSS_CELL * rows) / (2 * case.passes)
    across, least = _crowding(case) * BOXES_ACROSS_CHANNEL, 2
    if case.passes > MANY_PASSES:
        across, least = 2, 1
    half_rib = (case.plate_width / case.passes - case.channel_width) / 2
    rib = _widening(half_rib, refined(max(least, in_half_rib), refinement))
    return [rib[::-1], _even(case.channel_width, refined(across, refinement)), rib] * case.passes


def _layers(case: ColdPlate, refinement: float) -> list[Floats]:
    """The lid, what only the deeper of headers and channel cuts, what both cut, and the base."""
    header = case.header.height if case.has_headers else case.channel_height
    deepest = case.channel_height + case.lid
    both, either = sorted([case.channel_height, min(header, deepest)])
    skin = refined(_crowding(case) * BOXES_IN_SKIN, refinement)
    # The ribs of a fine pitch are fins, down which the temperature falls steeply.
    has_fins = case.passes > MANY_PASSES or (case.has_headers and case.port_diameter)
    across = refined((2 if has_fins else _crowding(case)) * BOXES_ACROSS_CHANNEL, refinement)
    blocks = [
        _widening(deepest - either, skin)[::-1],
        _even(either - both, refined(BOXES_IN_SKIN, refinement)),
        _even(both, across),
        _widening(case.base, skin),
    ]
    return [sizes for sizes in blocks if sizes.sum() > ROUNDING]


def _round_path(case: ColdPlate, axis: int, foci: list[Focus], refinement: float) -> Axis:
    """A block between each two walls, with boxes that are smallest across the channel."""
    side, width = (case.plate_length, case.plate_width)[axis], case.channel_width
    spans = leg_outlines(case.centreline, width)[:, :, axis]
    walls = np.unique([0, *spans.ravel(), side])
    walls = walls[np.diff(walls, prepend=-1) > ROUNDING]
    length = np.abs(np.diff(case.centreline, axis=0)).sum()
    longest = min(side / BOXES_ALONG_PASS, length / BOXES_ALONG_ALL_PASSES)
    if case.load == "module":
        longest = min(longest, case.footprint[axis] / BOXES_ALONG_CELL)
    size = width / (_crowding(case) * BOXES_ACROSS_CHANNEL)
    crossed = spans[np.diff(case.centreline[:, axis]) == 0]
    foci = [*foci, (0, side, longest, 0), *((a, b, size, GROWTH_FROM_PATH) for a, b in crossed)]
    return _axis([np.array([high - low]) for low, high in pairwise(walls)], foci, refinement)


def centres(edges: Floats) -> Floats:
    return (edges[1:] + edges[:-1]) / 2


def _axis(blocks: Sequence[Floats], foci: list[Focus], refinement: float) -> Axis:
    edges, ranges = [0.0], []
    for sizes in blocks:
        block = edges[-1] + np.concatenate([[0], np.cumsum(sizes)])
        block = _focused(block, foci, refinement) if foci else block
        ranges.append(range(len(edges) - 1, len(edges) + block.size - 2))
        edges += block[1:].tolist()
    return Axis(np.array(edges), ranges)


def _focused(edges: Floats, foci: list[Focus], refinement: float) -> Floats:
    """Edges no further apart than these, nor than any focus asks. The last box takes the rest."""
    samples = 256
    count = np.linspace(0, edges.size - 1, samples * (edges.size - 1) + 1)
    places = np.interp(count, np.arange(edges.size), edges)
    middle, (low, high, size, growth) = centres(places), np.array(foci).T[..., None]
    distance = np.abs(middle - np.clip(middle, low, high))
    wanted = size + growth * distance * np.clip(distance / (NEAR_FIELD * size), 1, FAR_GROWTH)
    boxes = np.maximum(1 / samples, refinement * np.diff(places) / wanted.min(axis=0))
    count = np.concatenate([[0], np.cumsum(boxes)])
    return np.append(np.interp(np.arange(0, count[-1] - 1e-4), count, places), edges[-1])


def _even(length: float, count: int) -> Floats:
    return np.full(count, length / count)


def _widening(length: float, count: int) -> Floats:
    """Sizes that grow away from the channel, round whose corners the heat crowds."""
    return length * np.diff(np.linspace(0, 1, count + 1) ** 1.35)


def _graded(length: float, count: int) -> Floats:
    """Sizes that shrink towards both ends, where heat transfer changes fastest."""
    even = np.linspace(0, 1, count + 1)
    return length * np.diff(even - 0.7 * np.sin(2 * np.pi * even) / (2 * np.pi))
