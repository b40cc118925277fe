"""Solids for CAD, in millimetres. They need the extra `cad`, which is loaded on first use."""

from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import shapely


class Prism(NamedTuple):
    """A plan in x and y, which may have holes and several parts, between two heights."""

    plan: Any
    bottom: float
    top: float


class Cylinder(NamedTuple):
    start: tuple[float, float, float]
    direction: tuple[float, float, float]
    length: float
    diameter: float


Piece = Prism | Cylinder


def can_write_step() -> bool:
    return find_spec("build123d") is not None


def write_step(path: Path, pieces: Sequence[Piece], less: Sequence[Piece] = ()) -> Path:
    """The union of the pieces, without those in `less`. The part is named after the file."""
    import build123d

    first, *others = _solids(pieces)
    part: Any = first.fuse(*others) if others else first
    if less:
        part = build123d.Compound(part.solids()).cut(*_solids(less))
    solids = part.solids()
    whole = solids[0] if len(solids) == 1 else build123d.Compound(solids)
    whole.label = path.stem
    build123d.export_step(whole, path, unit=build123d.Unit.MM)
    return path


def _solids(pieces: Iterable[Piece]) -> list[Any]:
    from build123d import Face, Plane, Solid, Vector, Wire

    def wire(ring: Any, height: float) -> Any:
        return Wire.make_polygon([(x, y, height) for x, y in ring.coords[:-1]])

    solids = []
    for piece in pieces:
        if isinstance(piece, Cylinder):
            base = Plane(origin=piece.start, z_dir=piece.direction)
            solids.append(Solid.make_cylinder(piece.diameter / 2, piece.length, base))
            continue
        # Without the points at which an edge runs straight on, which would split its face.
        for polygon in shapely.get_parts(shapely.simplify(piece.plan, 1e-9)):
            outer, *holes = (wire(ring, piece.bottom) for ring in shapely.get_rings(polygon))
            solids.append(Solid.extrude(Face(outer, holes), Vector(0, 0, piece.top - piece.bottom)))
    return solids
