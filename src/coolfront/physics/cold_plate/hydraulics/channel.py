"""The channel as a graph of short segments, and what a layout must say about the flow in it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import numpy as np

from coolfront.arrays import Floats, Indices, Mask
from coolfront.errors import SolverError
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.grid import METAL, Grid, axes
from coolfront.physics.materials import Properties

INLET = -1
MOST_BOXES = 4_000_000  # a solve needs about 1 kB for each

Boxes = Sequence[int]  # along one axis, in the order in which the coolant meets them


@dataclass(frozen=True)
class Channel:
    """Segments, and the links between them.

    A leg is a straight run of segments with one flow, or a junction: one stirred segment. A round
    port's opening into a junction counts as a leg without segments.
    """

    grid: Grid
    length: Floats
    volume: Floats
    leg: Indices
    is_junction: Mask
    tail: Indices  # of each link: the segment, or INLET, that a positive flow leaves
    head: Indices
    carries: Indices  # the leg whose flow passes through each link
    drained: Floats  # the fraction of the whole flow that leaves the plate from each segment

    @property
    def from_inlet(self) -> Floats:
        """The length of all the segments before each one."""
        return np.cumsum(self.length) - self.length

    @property
    def from_leg_start(self) -> Floats:
        return self.from_inlet - self.from_inlet[np.searchsorted(self.leg, self.leg)]


@dataclass(frozen=True)
class Flow:
    """The answer of a layout for one state of the coolant."""

    total: float  # in kg/s
    mass_flow: Floats  # through each leg, in kg/s; negative if against the leg's direction
    reynolds: Floats  # along the channel
    film: Floats  # the heat transfer coefficient of each segment, in W/(m² K)
    pressure_drop: float
    fractions: Floats  # of the whole flow, through each pass


class Layout(Protocol):
    channel: Channel

    def flow(self, mass_flow: float, bulk: Properties, viscosity_ratio: Floats) -> Flow:
        """From each segment's properties, and its viscosity at the wall over that in the bulk."""


class Milling:
    """Cuts a channel into the grid, leg by leg. Each cut returns the number of its leg."""

    def __init__(self, case: ColdPlate, refinement: float) -> None:
        self.x, self.y, self._z = axes(case, refinement)
        boxes = math.prod(axis.edges.size - 1 for axis in (self.x, self.y, self._z))
        if boxes > MOST_BOXES:
            raise SolverError(
                f"The mesh needs {boxes:,} boxes, and the limit is {MOST_BOXES:,}. Merge small "
                "heat_sources that lie close together, or solve a part of the plate."
            )
        self._sizes = [np.diff(axis.edges) for axis in (self.x, self.y)]
        self._segment = np.full([axis.edges.size - 1 for axis in (self.x, self.y, self._z)], METAL)
        self._ceiling = case.plate_thickness - case.base
        self._segments: list[tuple[float, float, int, bool]] = []
        self._links: list[tuple[int, int, int]] = []
        self._ends: list[tuple[int, int]] = []  # each leg's first and last segment

    def run(self, axis: int, along: Boxes, across: Boxes, height: float) -> int:
        """A leg along x (axis 0) or y, with a segment for each box along it."""
        pieces = [(across, [box]) if axis else ([box], across) for box in along]
        return self._cut(pieces, axis, height)

    def junction(self, columns: Boxes, rows: Boxes, height: float) -> int:
        """Where a pass meets a header."""
        return self._cut([(columns, rows)], 1, height, is_junction=True)

    def opening(self, junction: int) -> int:
        """From the inlet straight into a junction."""
        self._links.append((INLET, self._ends[junction][0], len(self._ends)))
        self._ends.append(self._ends[junction])
        return len(self._ends) - 1

    def join(self, *legs: int) -> None:
        """Let each leg, or the INLET, feed the next."""
        for source, target in pairwise(legs):
            head = self._ends[target][0]
            tail = INLET if source == INLET else self._ends[source][1]
            self._links.append((tail, head, source if self._segments[head][3] else target))

    def finish(self, outlets: Mapping[int, float]) -> Channel:
        """`outlets` gives the legs from whose ends the flow leaves, and their fractions of it."""
        grid = Grid(self.x.edges, self.y.edges, self._z.edges, self._segment)
        columns = [*zip(*self._segments, strict=True), *zip(*self._links, strict=True)]
        drained = np.zeros(len(self._segments))
        drained[[self._ends[leg][1] for leg in outlets]] = list(outlets.values())
        length, volume, leg, is_junction, tail, head, carries = map(np.array, columns)
        return Channel(grid, length, volume, leg, is_junction, tail, head, carries, drained)

    def _cut(
        self,
        pieces: Sequence[tuple[Boxes, Boxes]],
        axis: int,
        height: float,
        is_junction: bool = False,
    ) -> int:
        """A cut deeper than the plate is a tank below it, whose walls are left out."""
        leg, first = len(self._ends), len(self._segments)
        layers = self._z.within(self._ceiling - height, self._ceiling)
        for piece in pieces:
            boxes = [slice(min(part), max(part) + 1) for part in piece]
            self._segment[*boxes, layers.start : layers.stop] = len(self._segments)
            sides = [float(size[part].sum()) for size, part in zip(self._sizes, boxes, strict=True)]
            self._segments.append((sides[axis], sides[0] * sides[1] * height, leg, is_junction))
        last = len(self._segments) - 1
        self._links += [(segment, segment + 1, leg) for segment in range(first, last)]
        self._ends.append((first, last))
        return leg
