"""The plate seen from above, in millimetres: outlines for the pictures, and a DXF file for CAD."""

from pathlib import Path
from typing import Any

import numpy as np
import shapely

from coolfront.arrays import Floats, Mask
from coolfront.geometry.plans import MM, rectangle, write_plan
from coolfront.physics.cold_plate.bores import bore_of
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.grid import METAL, Grid
from coolfront.physics.cold_plate.hydraulics.layouts import layout_of
from coolfront.physics.cold_plate.inputs.plate import END_WALL

# AutoCAD's indices.
LAYER_COLOURS = {"PLATE": 7, "CHANNEL": 5, "HEAT_SOURCES": 1, "CELLS": 8, "PORTS": 4}


def bare_grid(case: ColdPlate) -> Grid:
    """That of the plate without its load, which has the fewest boxes."""
    unloaded = case.model_copy(update={"heat_sources": [], "load": "flux"})
    return layout_of(unloaded, refinement=1).channel.grid


def plan_of(grid: Grid, boxes: Mask) -> Any:
    """The polygon that these boxes of the plan cover."""
    i, j = np.nonzero(boxes)
    x, y = grid.x * MM, grid.y * MM
    return shapely.union_all(shapely.box(x[i], y[j], x[i + 1], y[j + 1]))


def channel_outlines(grid: Grid) -> list[Floats]:
    """The corners of the channel's outer wall, then those of each rib that it surrounds."""
    channel = plan_of(grid, (grid.segment != METAL).any(axis=2))
    return [_corners(shapely.get_coordinates(ring)[:-1]) for ring in shapely.get_rings(channel)]


def box_outlines(case: ColdPlate) -> list[Floats]:
    """Of prismatic or pouch cells."""
    reach = np.outer(case.footprint, [-0.5, 0.5])
    return [rectangle(*(centre[:, None] + reach)) for centre in case.cell_centres.reshape(-1, 2)]


def has_ports_in_lid(case: ColdPlate) -> bool:
    return bool(case.has_headers and case.port_diameter and case.port_position == "middle")


def port_centres(case: ColdPlate) -> Floats:
    """Where the inlet and the outlet meet the plate's outside."""
    length, width = case.plate_length, case.plate_width
    if not case.has_headers:
        return np.multiply(MM, case.centreline[[0, -1]], dtype=float)
    if not case.port_diameter:
        inset = width / (2 * case.passes)
        return np.multiply(MM, [(0, inset), (length, width - inset)], dtype=float)
    inset = END_WALL + case.header_width / 2
    y = {"middle": (width / 2, width / 2), "opposite": (0, width), "same_side": (0, 0)}
    return np.multiply(MM, [(inset, length - inset), y[case.port_position]], dtype=float).T


def bores(case: ColdPlate) -> list[Floats]:
    """Those that are rectangles from above: all but a round one through the lid."""
    if (bore := bore_of(case)) is None or (has_ports_in_lid(case) and bore.is_round):
        return []
    half, found = bore.width / 2, []
    for x, y in port_centres(case) / MM:
        across = (y - bore.length, y) if y else (0, bore.length)
        across = (y - bore.depth / 2, y + bore.depth / 2) if has_ports_in_lid(case) else across
        found.append(rectangle((x - half, x + half), across))
    return found


def write_dxf(case: ColdPlate, folder: Path) -> list[Path]:
    """Write channel.dxf: closed outlines on the layers of LAYER_COLOURS."""
    outlines = {
        "PLATE": [rectangle((0, case.plate_length), (0, case.plate_width))],
        "CHANNEL": channel_outlines(bare_grid(case)),
        "HEAT_SOURCES": [rectangle(source.x_span, source.y_span) for source in case.heat_sources],
        "CELLS": box_outlines(case) if case.load == "module" and not case.is_cylinder else [],
        "PORTS": bores(case),
    }
    circles = {}
    if has_ports_in_lid(case) and not outlines["PORTS"]:
        circles["PORTS"] = port_centres(case), MM * (case.port_diameter or 0)
    if case.load == "module" and case.is_cylinder:
        circles["CELLS"] = MM * case.cell_centres.reshape(-1, 2), MM * case.cell_diameter
    return [write_plan(folder / "channel.dxf", LAYER_COLOURS, outlines, circles)]


def _corners(ring: Floats) -> Floats:
    """Without the points at which the ring runs straight on."""
    diagonal = np.roll(ring, 1, axis=0) != np.roll(ring, -1, axis=0)
    corners: Floats = ring[diagonal.all(axis=1)]
    return corners
