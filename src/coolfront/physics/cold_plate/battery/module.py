"""A battery module: rows of cells that stand on a thermal pad.

Cylinders do not conduct to each other, because there is air between them. That holds for the
stretches of an equivalent bar too. Boxes conduct through whatever fills their gaps.
"""

import math

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import csr_array

from coolfront.arrays import Floats, Indices
from coolfront.errors import SolverError
from coolfront.physics.cold_plate.battery.sections import section_of
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.grid import refined
from coolfront.physics.cold_plate.numerics.balance import conduction
from coolfront.physics.cold_plate.plate import Faces, Plate
from coolfront.physics.materials import ZERO_CELSIUS

Polygons = NDArray[np.object_]

LAYERS = 8
# Far beyond any real cell. It stops entropic heat that feeds itself before it outruns the steps.
HOTTEST_CELL = 1000.0


class Module:
    """The cells' nodes, numbered from `first`.

    `nodes` has the shape (cells_per_row, cell_rows, levels, patches). The lowest and highest
    levels lie on the cell's ends, where its extreme temperatures are.
    """

    def __init__(self, case: ColdPlate, plate: Plate, first: int, refinement: float) -> None:
        self._case, self._plate = case, plate
        self.section = section_of(case, refinement)
        layers, self._area = refined(LAYERS, refinement), self.section.area
        shape = (case.cells_per_row, case.cell_rows, layers + 1, self._area.size)
        self.nodes = first + np.arange(math.prod(shape)).reshape(shape)
        self.cell = (self.nodes.ravel() - first) // self.nodes[0, 0].size  # of each node

        self._dz = case.cell_height / layers
        self._level_height = np.array([0.5, *[1.0] * (layers - 1), 0.5]) * self._dz
        volume = np.outer(self._level_height, self._area)
        self.fraction: Floats = np.broadcast_to(volume / volume.sum(), shape)  # of a cell's volume
        self.capacity: Floats = case.cell_heat_capacity * self.fraction.ravel()

    def conduction(self, size: int) -> csr_array:
        """The cells' and the pad's part of the conduction matrix of a network of `size` nodes."""
        case, nodes, section = self._case, self.nodes, self.section
        sideways = case.cell_k_radial * np.outer(self._level_height, section.shape_factor)
        upwards = case.cell_k_axial * self._area / self._dz
        return (
            conduction(size, nodes[..., section.first], nodes[..., section.second], sideways)
            + conduction(size, nodes[:, :, :-1], nodes[:, :, 1:], upwards)
            + self._pad(size)
            + self._gaps(size)
        )

    @property
    def exposed(self) -> list[Faces]:
        """The module's outside: the cells' tops, and the sides that face no other cell."""
        tops = np.broadcast_arrays(self.nodes[:, :, -1], self._area, 0.0)
        outermost = self.nodes[0], self.nodes[-1], self.nodes[:, 0], self.nodes[:, -1]
        sides = [self._side(nodes, side) for side, nodes in enumerate(outermost)]
        return [Faces(*tops), *sides]

    def cell_means(self, rise: Floats) -> Floats:
        """Shaped (cells_per_row, cell_rows)."""
        means: Floats = (rise[self.nodes] * self.fraction).sum(axis=(2, 3))
        return means

    def check(self, rise: Floats) -> None:
        """Raise SolverError if the cells have run away."""
        cells = self._case.inlet_temperature + rise[self.nodes]
        if not -ZERO_CELSIUS < cells.min() <= cells.max() < HOTTEST_CELL:
            raise SolverError(
                f"The cells run away to beyond {HOTTEST_CELL:.0f} degC. Lower the current or the "
                "duration, or check the units of cell_resistance, cell_entropic and the pad."
            )

    def _side(self, nodes: Indices, side: int) -> Faces:
        """The faces on one side of these cells."""
        patches = np.flatnonzero(self.section.rim[side])
        area = np.outer(self._level_height, self.section.rim[side, patches])
        resistance = self.section.depth[side] / self._case.cell_k_radial
        return Faces(*np.broadcast_arrays(nodes[..., patches], area, resistance))

    def _gaps(self, size: int) -> csr_array:
        case, matrix = self._case, csr_array((size, size))
        for axis in () if case.is_cylinder or not case.gap_conductivity else (0, 1):
            cells = self.nodes.swapaxes(0, axis)
            low, high = self._side(cells[:-1], 2 * axis + 1), self._side(cells[1:], 2 * axis)
            resistance = low.resistance + case.gap / case.gap_conductivity + high.resistance
            matrix += conduction(size, low.node, high.node, low.area / resistance)
        return matrix

    def _pad(self, size: int) -> csr_array:
        """Joins each patch to each box under it, over the area that they share."""
        case, grid, top = self._case, self._plate.grid, self._plate.top
        boxes = shapely.box(grid.x[:-1, None], grid.y[:-1], grid.x[1:, None], grid.y[1:]).ravel()
        feet = self._footprints().ravel()
        foot, box = shapely.STRtree(boxes).query(feet)
        are_boxes = case.cell_model == "bars" or not case.is_cylinder
        area = _shared_area(feet[foot], boxes[box], are_boxes)
        pad = case.pad_conductivity / case.pad_thickness
        conductance = area * pad / (1 + pad * top.resistance.ravel()[box])
        lowest = self.nodes[:, :, 0].ravel()
        return conduction(size, lowest[foot], top.node.ravel()[box], conductance)

    def _footprints(self) -> Polygons:
        """Polygons, shaped (cells_per_row, cell_rows, patches)."""
        quads, owner = shapely.polygons(self.section.quads), self.section.patch
        axes = self._case.cell_centres[:, :, None]
        patches = (shapely.union_all(quads[owner == patch]) for patch in range(self._area.size))
        outlines = (shapely.get_coordinates(patch) for patch in patches)
        return np.stack([shapely.polygons(axes + outline) for outline in outlines], axis=-1)


def cell_time_constant(case: ColdPlate) -> float:
    """About the time that a cell takes to follow the plate, in s, and at most 300."""
    section = case.cell_section
    within_cell = case.cell_height / (3 * case.cell_k_axial * section)
    pad = case.pad_conductivity * section / case.pad_thickness
    rate = pad / (1 + pad * within_cell) / case.cell_heat_capacity
    return 1 / max(rate, 1 / 300)


def _shared_area(feet: Polygons, boxes: Polygons, are_boxes: bool) -> Floats:
    if not are_boxes:
        return np.asarray(shapely.area(shapely.intersection(feet, boxes)))
    # Clipping polygons would add a tenth to the time of the whole solve.
    bounds = shapely.bounds(np.stack([feet, boxes]))
    sides = bounds[..., 2:].min(axis=0) - bounds[..., :2].max(axis=0)
    return np.asarray(sides.clip(min=0).prod(axis=1))
