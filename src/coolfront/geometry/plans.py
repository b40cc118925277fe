"""A part seen from above, in millimetres, as a DXF file of closed outlines and circles."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from coolfront.arrays import Floats

MM = 1e3


def rectangle(x_span: tuple[float, float], y_span: tuple[float, float]) -> Floats:
    """Its corners, from spans in m."""
    (left, right), (low, high) = x_span, y_span
    return np.multiply(MM, [(left, low), (right, low), (right, high), (left, high)], dtype=float)


def write_plan(
    path: Path,
    colours: Mapping[str, int],
    outlines: Mapping[str, Sequence[Floats]],
    circles: Mapping[str, tuple[Floats, float]],
) -> Path:
    """Each goes by layer: AutoCAD's index of a colour; corners; and centres with their diameter."""
    from ezdxf import units
    from ezdxf.filemanagement import new

    document = new(units=units.MM)
    for layer, colour in colours.items():
        document.layers.add(layer, color=colour)
    plan = document.modelspace()
    for layer, polygons in outlines.items():
        for corners in polygons:
            plan.add_lwpolyline(corners.round(6).tolist(), close=True, dxfattribs={"layer": layer})
    for layer, (centres, diameter) in circles.items():
        for centre in centres:
            plan.add_circle(centre, diameter / 2, dxfattribs={"layer": layer})
    document.saveas(path)
    return path
