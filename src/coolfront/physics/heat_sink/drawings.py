"""The sink for CAD, in millimetres: its plan as DXF and, with the extra `cad`, its solid."""

from pathlib import Path

import numpy as np
import shapely

from coolfront.arrays import Floats
from coolfront.geometry.plans import MM, rectangle, write_plan
from coolfront.geometry.solids import Cylinder, Piece, Prism, can_write_step, write_step
from coolfront.physics.heat_sink.case import HeatSink


def fin_outlines(sink: HeatSink) -> list[Floats]:
    starts = (sink.gap + sink.fin_thickness) * np.arange(sink.fins * (sink.fin_shape == "plate"))
    return [rectangle((0, sink.base_length), (y, y + sink.fin_thickness)) for y in starts]


def pin_centres(sink: HeatSink) -> Floats:
    """In m: the whole pins nearest in number to the model's, centred on the base."""
    if sink.fin_shape != "pin":
        return np.empty((0, 2))

    def count(side: float, pitch: float) -> int:
        return min(round(side / pitch), int((side - sink.pin_diameter) / pitch + 1e-9) + 1)

    def places(number: int, side: float, pitch: float) -> Floats:
        return side / 2 + pitch * (np.arange(number) - (number - 1) / 2)

    (along, across), length, width = sink.pitches, sink.base_length, sink.base_width
    rows = [places(columns := count(width, across), width, across)]
    if sink.pin_layout == "staggered":
        # Rows that are shifted either way keep their pins, if the outer ones still fit.
        fits = rows[0][0] - across / 4 >= sink.pin_diameter / 2 - 1e-12
        shifted = [rows[0] - across / 4, rows[0] + across / 4]
        rows = shifted if fits else [rows[0], places(columns - 1, width, across)]
    xs = enumerate(places(count(length, along), length, along))
    return np.vstack([np.column_stack(np.broadcast_arrays(x, rows[n % len(rows)])) for n, x in xs])


def write_dxf(sink: HeatSink, folder: Path) -> Path:
    outlines = {
        "BASE": [rectangle((0, sink.base_length), (0, sink.base_width))],
        "FINS": fin_outlines(sink),
        "HEAT_SOURCES": [rectangle(source.x_span, source.y_span) for source in sink.heat_sources],
    }
    circles = {"FINS": (MM * pin_centres(sink), MM * sink.pin_diameter)}
    return write_plan(
        folder / "sink.dxf", {"BASE": 7, "FINS": 5, "HEAT_SOURCES": 1}, outlines, circles
    )


def write_for_cad(sink: HeatSink, folder: Path) -> list[Path]:
    files = [write_dxf(sink, folder)]
    if not can_write_step():
        return files
    root, height, diameter = MM * sink.base_thickness, MM * sink.fin_height, MM * sink.pin_diameter
    pieces: list[Piece] = [
        Prism(shapely.box(0, 0, MM * sink.base_length, MM * sink.base_width), 0, root)
    ]
    pieces += [Prism(shapely.Polygon(fin), root, root + height) for fin in fin_outlines(sink)]
    pieces += [
        Cylinder((x, y, root), (0, 0, 1), height, diameter) for x, y in MM * pin_centres(sink)
    ]
    return [*files, write_step(folder / "sink.step", pieces)]
