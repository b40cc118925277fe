"""DXF drawings. One drawing unit is one unit of length, and z is ignored."""

from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from pathlib import Path

import numpy as np
from ezdxf.entities.dxfentity import DXFEntity
from ezdxf.entities.insert import Insert
from ezdxf.entities.spline import Spline
from ezdxf.filemanagement import new, readfile
from ezdxf.lldxf.const import DXFError
from ezdxf.math import Vec3
from ezdxf.path import Curve3To, Curve4To, LineTo, make_path

from coolfront.arrays import Floats
from coolfront.errors import InputError
from coolfront.geometry.bezier import line, quadratic

CURVES = {"ARC", "CIRCLE", "ELLIPSE", "LINE", "LWPOLYLINE", "POLYLINE", "SPLINE"}


def read_strokes(path: Path) -> list[Floats]:
    """Text, dimensions, hatching and whatever the drawing does not show are left out."""
    try:
        document = readfile(path)
        frozen = {layer.dxf.name.lower() for layer in document.layers if layer.is_frozen()}
        off = {layer.dxf.name.lower() for layer in document.layers if layer.is_off()}
        strokes = [_segments(curve) for curve in _shown(document.modelspace(), frozen, off)]
    except (DXFError, ValueError, IndexError, StopIteration, RecursionError) as error:
        reason = str(error).strip() or "it ends too soon"
        raise InputError(f"it is not valid DXF ({reason}). Export it again.") from error
    return [np.array(stroke) for stroke in strokes if stroke]


def render(outlines: Sequence[Floats]) -> str:
    """Each outline is one cubic spline, exactly."""
    document = new(units=0)
    for outline in outlines:
        controls = np.vstack([outline[:, :3].reshape(-1, 2), outline[-1, 3]])
        knots = [0, *np.repeat(np.arange(len(outline) + 1), 3).tolist(), len(outline)]
        document.modelspace().add_open_spline(controls.tolist(), degree=3, knots=knots)
    text = StringIO()
    document.write(text)
    return text.getvalue()


def _shown(
    entities: Iterable[DXFEntity], frozen: set[str], off: set[str], inherited: str = "0"
) -> Iterator[DXFEntity]:
    """The visible curves, with blocks placed.

    What a block has on layer 0 takes the layer of its insert. Freezing that layer hides the whole
    block, but switching it off leaves the block's other layers in view.
    """
    for entity in entities:
        if entity.dxftype() not in {*CURVES, "INSERT"} or entity.dxf.invisible:
            continue
        layer = inherited if entity.dxf.layer == "0" else entity.dxf.layer.lower()
        if layer in frozen:
            continue
        if isinstance(entity, Insert):
            for placed in entity.multi_insert() if entity.mcount > 1 else [entity]:
                yield from _shown(placed.virtual_entities(), frozen, off, layer)
        elif layer not in off:
            yield entity


def _segments(entity: DXFEntity) -> list[Floats]:
    if isinstance(entity, Spline):
        spline = entity.construction_tool()
        if spline.degree == 3 and spline.is_clamped and not spline.is_rational:
            return [_xy(*controls) for controls in spline.bezier_decomposition()]
    # Two cubics to a quarter turn keep an arc within 5 parts in a million.
    path = make_path(entity, segments=8)
    segments, start = [], path.start
    for piece in path.commands():
        if isinstance(piece, Curve4To):
            segments.append(_xy(start, piece.ctrl1, piece.ctrl2, piece.end))
        elif isinstance(piece, Curve3To):
            segments.append(quadratic(*_xy(start, piece.ctrl, piece.end)))
        elif isinstance(piece, LineTo):
            segments.append(line(*_xy(start, piece.end)))
        start = piece.end
    return segments


def _xy(*points: Vec3) -> Floats:
    return np.array([(point.x, point.y) for point in points])
