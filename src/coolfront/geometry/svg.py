"""SVG drawings. One user unit is one unit of length, and y is negated, since SVG's points down."""

import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import shapely
import svgelements

from coolfront.arrays import Floats
from coolfront.errors import InputError
from coolfront.geometry.bezier import line, quadratic
from coolfront.geometry.raster import Frame

_FLIP = np.array([1, -1])
_SHOWN_ONLY_BY_REFERENCE = ("marker", "mask", "symbol")


def read_strokes(path: Path) -> list[Floats]:
    try:
        root = ElementTree.fromstring(path.read_bytes())
        page = _page(root)
        # Without these, coordinates stay in user units instead of being scaled to screen pixels.
        for name in ("viewBox", "width", "height"):
            root.attrib.pop(name, None)
        _prepare(root)
        prepared = BytesIO(ElementTree.tostring(root))
        drawing = svgelements.SVG.parse(prepared, reify=False, on_error="raise")
        if not isinstance(drawing, svgelements.SVG):
            raise ValueError("its root is not <svg>")
        shapes = list(_shown(drawing))
        # Beside painted shapes, one with no fill and no stroke is an editor's bounding box.
        shapes = [shape for shape in shapes if _is_painted(shape)] or shapes
        shapes = [shape for shape in shapes if not _is_backdrop(shape, page)] or shapes
        strokes = [stroke for shape in shapes for stroke in _strokes(shape)]
    except (ElementTree.ParseError, ValueError, TypeError, IndexError, RecursionError) as error:
        reason = str(error) or "bad path data"
        raise InputError(
            f"it is not valid SVG ({reason}). Export it again as plain SVG."
        ) from error
    return [np.array(stroke) * _FLIP for stroke in strokes if stroke]


def read_page(path: Path) -> Frame | None:
    """What the page of a valid drawing shows, if it says."""
    return _page(ElementTree.fromstring(path.read_bytes()))


def _page(root: ElementTree.Element) -> Frame | None:
    view = svgelements.Viewbox(root.get("viewBox", ""))
    x, y = view.x or 0.0, view.y or 0.0
    width = view.width or svgelements.Length(root.get("width", 0)).value(ppi=96)
    height = view.height or svgelements.Length(root.get("height", 0)).value(ppi=96)
    if not all(isinstance(side, float | int) and side > 0 for side in (width, height)):
        return None
    return Frame(x, -y - height, x + width, -y)


def render(outlines: Sequence[Floats]) -> str:
    flipped = [outline * _FLIP + 0.0 for outline in outlines]
    points = np.vstack(flipped).reshape(-1, 2)
    margin = 0.05 * np.ptp(points, axis=0).max()
    view = _numbers(np.r_[points.min(axis=0) - margin, np.ptp(points, axis=0) + 2 * margin])
    root = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=view)
    for outline in flipped:
        curves = " ".join(f"C {_numbers(segment[1:])}" for segment in outline)
        ElementTree.SubElement(root, "path", d=f"M {_numbers(outline[0, 0])} {curves} Z")
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _prepare(root: ElementTree.Element) -> None:
    """The parser draws masks and the like in place, and applies a style only to what follows it."""
    for parent in list(root.iter()):
        for position, child in enumerate(parent):
            if child.tag.rpartition("}")[2] in _SHOWN_ONLY_BY_REFERENCE:
                parent[position] = ElementTree.Element("defs")
                parent[position].append(child)
        if "style" in parent.attrib:
            parent.set("style", parent.attrib["style"].replace("!important", ""))
    sheets = "".join(style.text or "" for style in root.iterfind(".//{*}style"))
    for style in root.iterfind(".//{*}style"):
        style.clear()
    root.insert(0, ElementTree.Element("style"))
    root[0].text = sheets.replace("!important", "")


def _shown(item: Any) -> Iterator[Any]:
    """The parser has left out `display: none`. Unlike that, a child may undo `visibility`."""
    if re.fullmatch(r"[0.]+%?", str(item.values.get("opacity", "")).strip()):
        return
    if isinstance(item, svgelements.Shape):
        if item.values.get("visibility", "").strip() not in ("hidden", "collapse"):
            yield item
    elif isinstance(item, svgelements.Group | svgelements.Use):
        for child in item:
            yield from _shown(child)


def _is_painted(shape: Any) -> bool:
    return any(shape.values.get(paint, "none") != "none" for paint in ("fill", "stroke"))


def _is_backdrop(shape: Any, page: Frame | None) -> bool:
    """Whether it is a rectangle that covers the page."""
    if isinstance(shape, svgelements.Rect) and shape.values.get("width") == "100%":
        return bool(shape.values.get("height") == "100%")
    strokes = [stroke for stroke in _strokes(shape) if stroke]
    if page is None or len(strokes) != 1:
        return False
    corners = np.array(strokes[0])[:, [0, 3]].reshape(-1, 2) * _FLIP
    inset = 1e-3 * (page.right - page.left)
    box = shapely.box(page.left + inset, page.bottom + inset, page.right - inset, page.top - inset)
    return len(corners) <= 10 and bool(shapely.multipoints(corners).convex_hull.covers(box))


def _strokes(shape: Any) -> Iterator[list[Floats]]:
    # Control points transform exactly, which arcs under a skew do not.
    m = shape.transform
    linear, offset = np.array([[m.a, m.b], [m.c, m.d]], float), np.array([m.e, m.f], float)
    stroke: list[Floats] = []
    for piece in shape.segments(transformed=False):
        if isinstance(piece, svgelements.Move):
            yield stroke
            stroke = []
        else:
            stroke += [segment @ linear + offset for segment in _cubics(piece)]
    yield stroke


def _cubics(piece: Any) -> list[Floats]:
    if isinstance(piece, svgelements.Arc):
        return [cubic for part in piece.as_cubic_curves() for cubic in _cubics(part)]
    if isinstance(piece, svgelements.CubicBezier):
        return [_xy(piece.start, piece.control1, piece.control2, piece.end)]
    if isinstance(piece, svgelements.QuadraticBezier):
        return [quadratic(*_xy(piece.start, piece.control, piece.end))]
    return [line(*_xy(piece.start, piece.end))]


def _xy(*points: Any) -> Floats:
    if any(point is None for point in points):
        raise ValueError("a path lacks a point")
    return np.array([(point.x, point.y) for point in points], float)


def _numbers(values: Floats) -> str:
    return " ".join(f"{value:.12g}" for value in values.flat)
