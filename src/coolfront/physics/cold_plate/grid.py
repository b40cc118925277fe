"""A box grid whose lines follow the channel's walls, and the coolant's path through it.

The number of boxes depends on whole-number inputs alone. A change of any length stretches the
grid and never snaps it, which keeps the outputs smooth.
"""

import math
from dataclasses import dataclass

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.physics.cold_plate.case import END_WALL, ColdPlate

METAL = -1

BOXES_ALONG_PASS = 24
BOXES_ALONG_ALL_PASSES = 72  # at least, so that no segment takes much of the coolant's rise
BOXES_ACROSS_CHANNEL = 3
BOXES_ACROSS_ALL_RIBS = 40
BOXES_IN_END_WALL = 1
BOXES_IN_SKIN = 2


@dataclass(frozen=True)
class Grid:
    """Box edges along each axis, and the coolant segment that fills each box, or METAL."""

    x: Floats
    y: Floats
    z: Floats
    segment: Indices  # (nx, ny, nz)


@dataclass(frozen=True)
class Path:
    """The coolant's segments, from inlet to outlet.

    A leg is a straight stretch. Even legs are the passes; odd legs link them in the U-turns.
    """

    length: Floats
    leg: Indices
    rib: float  # the metal between two passes

    @property
    def from_inlet(self) -> Floats:
        """Distance along the centreline to the start of each segment."""
        return np.cumsum(self.length) - self.length

    @property
    def from_corner(self) -> Floats:
        """Distance from the start of its leg to the start of each segment."""
        return self.from_inlet - self.from_inlet[np.searchsorted(self.leg, self.leg)]


def refined(boxes: int, refinement: float) -> int:
    return math.ceil(boxes * refinement)


def serpentine(case: ColdPlate, refinement: float) -> tuple[Grid, Path]:
    """The grid and path of a serpentine, with `refinement` times the default boxes each way."""
    wall, across = refined(BOXES_IN_END_WALL, refinement), refined(BOXES_ACROSS_CHANNEL, refinement)
    half_rib = refined(max(2, math.ceil(BOXES_ACROSS_ALL_RIBS / (2 * case.passes))), refinement)
    along = refined(max(BOXES_ALONG_PASS, BOXES_ALONG_ALL_PASSES // case.passes), refinement)
    skin = refined(BOXES_IN_SKIN, refinement)

    width = case.channel_width
    end = [_even(END_WALL, wall), _even(width, across)]
    straight = _graded(case.plate_length - 2 * (END_WALL + width), along)
    rib = _widening((case.plate_width / case.passes - width) / 2, half_rib)
    cover = _widening((case.plate_thickness - case.channel_height) / 2, skin)
    dx = np.concatenate([*end, straight, *end[::-1]])
    dy = np.concatenate([rib[::-1], _even(width, across), rib] * case.passes)
    dz = np.concatenate([cover[::-1], _even(case.channel_height, across), cover])

    segment = np.full((dx.size, dy.size, dz.size), METAL)
    channel = segment[:, :, skin:-skin]
    lengths: list[float] = []
    legs: list[int] = []

    def add(boxes: Indices, length: float, leg: int) -> None:
        boxes[...] = len(lengths)
        lengths.append(length)
        legs.append(leg)

    for number in range(case.passes):
        last = number == case.passes - 1
        low = number * (2 * half_rib + across) + half_rib
        downstream = range(dx.size)[:: -1 if number % 2 else 1]
        columns = downstream[wall if number else 0 : None if last else -wall]
        for i in columns:
            add(channel[i, low : low + across], dx[i], 2 * number)
        if not last:
            left = min(columns[-across:])
            for j in range(low + across, low + across + 2 * half_rib):
                add(channel[left : left + across, j], dy[j], 2 * number + 1)

    path = Path(np.array(lengths), np.array(legs), rib=2 * float(rib.sum()))
    return Grid(_edges(dx), _edges(dy), _edges(dz), segment), path


def _even(length: float, count: int) -> Floats:
    return np.full(count, length / count)


def _widening(length: float, count: int) -> Floats:
    """Sizes that grow away from the channel, round whose corners the heat crowds."""
    return length * np.diff(np.linspace(0, 1, count + 1) ** 1.35)


def _graded(length: float, count: int) -> Floats:
    """Sizes that shrink towards both ends, where heat transfer changes fastest."""
    even = np.linspace(0, 1, count + 1)
    return length * np.diff(even - 0.7 * np.sin(2 * np.pi * even) / (2 * np.pi))


def _edges(sizes: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(sizes)])
