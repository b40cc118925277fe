"""The cross-section of a cell, cut into patches: a box, a disc, or a disc's equivalent bar."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.grid import refined

COLUMNS_ACROSS_BAR = 3
COLUMNS_ACROSS_BOX = 5
RINGS = 2  # round a core
SECTORS = 6
SIDES_OF_SECTOR = 4  # of the polygon that stands for its arc; even, so that the core has quads


@dataclass(frozen=True)
class Section:
    """Patches, drawn as quadrilaterals round the cell's axis, and the links between them.

    Distances are those that would have the same resistance at `cell_k_radial`. The cell's four
    sides face -x, +x, -y and +y.
    """

    quads: Floats  # (quads, 4 corners, x and y), anticlockwise
    patch: Indices  # that each quad belongs to
    first: Indices
    second: Indices
    shape_factor: Floats  # of each link: the length of the shared side over the distance
    rim: Floats  # (sides, patches): the length of the cell's outline that each patch has
    depth: Floats  # (sides,): the distance from the outermost patches' middles to the outline

    @property
    def area(self) -> Floats:
        """Of each patch."""
        x, y = self.quads.T
        shoelace = (x * np.roll(y, -1, axis=0) - y * np.roll(x, -1, axis=0)).sum(axis=0) / 2
        return np.bincount(self.patch, shoelace).astype(float)


def section_of(case: ColdPlate, refinement: float) -> Section:
    if case.is_cylinder:
        return (bar if case.cell_model == "bars" else disc)(case, refinement)
    lengthwise = (case.cell_k_lengthwise or case.cell_k_axial) / case.cell_k_radial
    relative = (lengthwise, 1.0) if case.stack_axis else (1.0, lengthwise)
    return _rectangle(case.footprint, relative, refined(COLUMNS_ACROSS_BOX, refinement))


def bar(case: ColdPlate, refinement: float) -> Section:
    """One pitch long, with the cylinder's area and its circumference."""
    length = case.cell_diameter + case.gap
    sizes = length, case.cell_section / length
    section = _rectangle(sizes, (1.0, 1.0), refined(COLUMNS_ACROSS_BAR, refinement))
    rim = section.rim / section.rim.sum(axis=1, keepdims=True) * math.pi * case.cell_diameter / 4
    return replace(section, rim=rim)


def _rectangle(sizes: tuple[float, float], relative: tuple[float, float], columns: int) -> Section:
    """`relative` are the conductivities along x and y, over `cell_k_radial`."""
    (length, width), cuts = sizes, np.linspace(-0.5, 0.5, columns + 1)
    points = np.stack(np.meshgrid(length * cuts, width * cuts, indexing="ij"), axis=-1)
    patch = np.arange(columns**2).reshape(columns, columns)
    links = [
        (patch[:-1], patch[1:], relative[0] * width / length),
        (patch.T[:-1], patch.T[1:], relative[1] * length / width),
    ]
    outermost = np.stack([patch[0], patch[-1], patch.T[0], patch.T[-1]])
    rim = np.zeros((4, patch.size))
    np.put_along_axis(rim, outermost, np.repeat([[width], [length]], 2, axis=0) / columns, axis=1)
    depth = np.divide(sizes, relative).repeat(2) / (2 * columns)
    return Section(_quads(points), patch.ravel(), *_flattened(links), rim, depth)


def disc(case: ColdPlate, refinement: float) -> Section:
    """A core, which is patch 0, and rings of sectors whose middles are evenly spaced."""
    rings, sectors = refined(RINGS, refinement), refined(SECTORS, refinement)
    step, angle = case.cell_diameter / (2 * rings + 1), 2 * math.pi / sectors
    radii = step * (np.arange(rings + 1) + 0.5)
    patch = 1 + np.arange(rings * sectors).reshape(rings, sectors)
    inner = np.vstack([np.zeros(sectors, dtype=int), patch[:-1]])
    links = [
        (inner, patch, radii[:-1, None] * angle / step),
        (patch, np.roll(patch, -1, axis=1), np.log(radii[1:] / radii[:-1])[:, None] / angle),
    ]

    side = angle / SIDES_OF_SECTOR
    turns = side * np.arange(sectors * SIDES_OF_SECTOR + 1)
    # The polygon has the circle's area.
    circle = math.sqrt(side / math.sin(side)) * np.column_stack([np.cos(turns), np.sin(turns)])
    points = radii[:, None, None] * circle
    rim = points[0]
    core = np.stack([0 * rim[1::2], rim[:-1:2], rim[1::2], rim[2::2]], axis=1)
    owners = np.append(np.zeros(len(core), dtype=int), patch.repeat(SIDES_OF_SECTOR))
    quads = np.concatenate([core, _quads(points)])

    # Each side is the quarter of the circle that faces its way.
    starts = angle * np.arange(sectors) - math.pi * np.array([[0.75], [-0.25], [1.25], [0.25]])
    starts = (starts + math.pi) % (2 * math.pi) - math.pi
    arcs = (starts + angle).clip(0, math.pi / 2) - starts.clip(0, math.pi / 2)
    outline = np.zeros((4, patch.size + 1))
    outline[:, patch[-1]] = arcs * case.cell_diameter / 2
    return Section(quads, owners, *_flattened(links), outline, np.full(4, step / 2))


def _quads(points: Floats) -> Floats:
    """Between the neighbours in a lattice of points."""
    corners = [points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]]
    return np.stack(corners, axis=2).reshape(-1, 4, 2)


def _flattened(
    links: Sequence[tuple[Indices, Indices, Floats | float]],
) -> tuple[Indices, Indices, Floats]:
    columns = zip(*(np.broadcast_arrays(*link) for link in links), strict=True)
    first, second, factor = (np.concatenate(column, axis=None) for column in columns)
    return first, second, factor
