"""A battery module as one equivalent bar for each row of cells, standing on a thermal pad.

A cell's stretch of its bar is one pitch long and has the cell's cross-section, heat capacity and
heat. Stretches do not conduct to each other, because there is air between real cells.
"""

import math

import numpy as np
from scipy.sparse import csr_array

from coolfront.arrays import Floats
from coolfront.errors import SolverError
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.grid import refined
from coolfront.physics.cold_plate.network import conduction
from coolfront.physics.cold_plate.plate import Plate
from coolfront.physics.materials import ZERO_CELSIUS

COLUMNS_ACROSS_CELL = 3
LAYERS = 8
# Far beyond any real cell. It stops entropic heat that feeds itself before it outruns the steps.
HOTTEST_CELL = 1000.0


class Bars:
    """The cells' nodes, numbered from `first`.

    `nodes` has the shape (cells_per_row, columns, cell_rows, columns, levels). The lowest and
    highest levels lie on the cell's ends, where its extreme temperatures are.
    """

    def __init__(self, case: ColdPlate, plate: Plate, first: int, refinement: float) -> None:
        self._case, self._plate = case, plate
        columns, layers = refined(COLUMNS_ACROSS_CELL, refinement), refined(LAYERS, refinement)
        shape = (case.cells_per_row, columns, case.cell_rows, columns, layers + 1)
        self.size = math.prod(shape)
        self.nodes = first + np.arange(self.size).reshape(shape)

        section = math.pi * case.cell_diameter**2 / 4
        self.width = section / case.cell_pitch
        self.x = _centred(case.cells_per_row, case.cell_pitch, case.plate_length)
        self.y = _centred(case.cell_rows, case.cell_pitch, case.plate_width)
        self._dx, self._dy = case.cell_pitch / columns, self.width / columns
        self._dz = case.cell_height / layers
        self._level_height = np.array([0.5, *[1.0] * (layers - 1), 0.5]) * self._dz
        level_share = self._level_height / (case.cell_height * columns**2)
        self._share = np.broadcast_to(level_share, shape)  # of its cell's volume
        self.capacity: Floats = case.cell_heat_capacity * self._share.ravel()

    def bernardi_heat(self) -> tuple[Floats, Floats]:
        """I²R - I T dU/dT at each node: its value at the inlet temperature, and its slope in T."""
        case = self._case
        current = case.c_rate * case.cell_capacity
        slope = -current * case.cell_entropic
        heat = current**2 * case.cell_resistance + slope * (case.inlet_temperature + ZERO_CELSIUS)
        return heat * self._share.ravel(), slope * self._share.ravel()

    def conduction(self, size: int) -> csr_array:
        """The cells' and the pad's part of the conduction matrix of a network of `size` nodes."""
        case, nodes, dx, dy = self._case, self.nodes, self._dx, self._dy
        sideways = case.cell_k_radial * self._level_height
        upwards = case.cell_k_axial * dx * dy / self._dz
        return (
            conduction(size, nodes[:, :-1], nodes[:, 1:], sideways * dy / dx)
            + conduction(size, nodes[:, :, :, :-1], nodes[:, :, :, 1:], sideways * dx / dy)
            + conduction(size, nodes[..., :-1], nodes[..., 1:], upwards)
            + self._pad(size)
        )

    def cell_means(self, rise: Floats) -> Floats:
        """Shaped (cells_per_row, cell_rows)."""
        means: Floats = (rise[self.nodes] * self._share).sum(axis=(1, 3, 4))
        return means

    def check(self, rise: Floats) -> None:
        """Raise SolverError if the cells have run away."""
        cells = self._case.inlet_temperature + rise[self.nodes]
        if not -ZERO_CELSIUS < cells.min() <= cells.max() < HOTTEST_CELL:
            raise SolverError(
                f"The cells run away to beyond {HOTTEST_CELL:.0f} degC. Lower c_rate or duration, "
                "or check the units of cell_resistance, cell_entropic and the pad."
            )

    def _pad(self, size: int) -> csr_array:
        case, grid, top = self._case, self._plate.grid, self._plate.top
        columns = self.nodes.shape[1]
        along = _overlaps(self.x, case.cell_pitch, columns, grid.x)
        across = _overlaps(self.y, self.width, columns, grid.y)
        (foot_i, box_i), (foot_j, box_j) = along.nonzero(), across.nonzero()
        area = np.outer(along[foot_i, box_i], across[foot_j, box_j])
        feet = self.nodes[..., 0].reshape(len(along), len(across))[np.ix_(foot_i, foot_j)]
        boxes = np.ix_(box_i, box_j)
        pad = case.pad_conductivity / case.pad_thickness
        return conduction(
            size, feet, top.node[boxes], area * pad / (1 + pad * top.resistance[boxes])
        )


def _centred(count: int, pitch: float, room: float) -> Floats:
    return room / 2 + pitch * (np.arange(count) - (count - 1) / 2)


def _overlaps(centres: Floats, extent: float, columns: int, edges: Floats) -> Floats:
    """The length that each column of each cell shares with each interval between `edges`."""
    cuts = centres[:, None] + extent * np.linspace(-0.5, 0.5, columns + 1)
    low, high = cuts[:, :-1].reshape(-1, 1), cuts[:, 1:].reshape(-1, 1)
    shared: Floats = np.minimum(high, edges[1:]) - np.maximum(low, edges[:-1])
    return shared.clip(min=0)
