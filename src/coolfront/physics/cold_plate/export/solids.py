"""The metal and the coolant as STEP solids, in millimetres. z runs up from the lid's outside."""

from dataclasses import astuple
from itertools import groupby
from pathlib import Path

import shapely

from coolfront.geometry.plans import MM
from coolfront.geometry.solids import Cylinder, Piece, Prism, can_write_step, write_step
from coolfront.physics.cold_plate.bores import bore_of
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.export.drawing import (
    bare_grid,
    bores,
    has_ports_in_lid,
    plan_of,
    port_centres,
    write_dxf,
)
from coolfront.physics.cold_plate.grid import METAL
from coolfront.physics.quantities import ROUNDING


def write_for_cad(case: ColdPlate, folder: Path) -> list[Path]:
    """channel.dxf and, with the extra `cad`, the solids. A lid of its own material is apart."""
    files = write_dxf(case, folder)
    if not can_write_step():
        return files
    coolant = [*_channel(case), *_bores(case)]
    outline = shapely.box(0, 0, MM * case.plate_length, MM * case.plate_width)
    joint = 0.0 if case.lid_material is None else MM * case.lid
    parts = {"metal": (joint, MM * case.plate_thickness)} | ({"lid": (0.0, joint)} if joint else {})
    for name, heights in parts.items():
        files.append(write_step(folder / f"{name}.step", [Prism(outline, *heights)], coolant))
    return [*files, write_step(folder / "coolant.step", coolant)]


def _channel(case: ColdPlate) -> list[Piece]:
    """From the solver's own grid. A header that is a tank reaches below the plate."""
    grid, pieces = bare_grid(case), list[Piece]()
    is_wet, heights = grid.segment != METAL, MM * grid.z
    if case.has_headers and case.under_header < -ROUNDING:
        heights[0] = MM * case.under_header
    for _, alike in groupby(range(is_wet.shape[2]), key=lambda k: is_wet[:, :, k].tobytes()):
        layers = list(alike)
        if (wet := is_wet[:, :, layers[0]]).any():
            pieces.append(Prism(plan_of(grid, wet), heights[layers[0]], heights[layers[-1] + 1]))
    return pieces


def _bores(case: ColdPlate) -> list[Piece]:
    if (bore := bore_of(case)) is None:
        return []
    width, depth, length, level = (MM * size for size in astuple(bore)[:4])
    is_in_lid = has_ports_in_lid(case)
    if not bore.is_round:
        heights = (0.0, length) if is_in_lid else (level - depth / 2, level + depth / 2)
        return [Prism(shapely.Polygon(corners), *heights) for corners in bores(case)]
    if is_in_lid:
        return [Cylinder((x, y, 0), (0, 0, 1), length, width) for x, y in port_centres(case)]
    return [
        Cylinder((x, y, level), (0, -1 if y else 1, 0), length, width)
        for x, y in port_centres(case)
    ]
