"""Outlines from and to SVG and DXF files, chosen by the file's suffix."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np
import shapely

from coolfront.arrays import Floats
from coolfront.errors import InputError
from coolfront.files import replace_file
from coolfront.geometry.bezier import flatten
from coolfront.geometry.raster import Frame

SUFFIXES = (".svg", ".dxf")
LARGEST_FILE = 5_000_000  # bytes
MEETING = 1e-4  # ends this close, as a fraction of the drawing's size, are joined


def read_outlines(path: Path) -> list[Floats]:
    """Every closed outline in a drawing. Loose strokes are joined where their ends meet."""
    reader = _format(path).read_strokes
    try:
        if (size := path.stat().st_size) > LARGEST_FILE:
            raise InputError(f"it has {size:,} bytes. Save only the outlines, in a smaller file.")
        return _closed(reader(path))
    except OSError as error:
        reason = error.strerror or str(error).rstrip(".")
        raise InputError(f"cannot read {path}: {reason}. Check the path and the file.") from error
    except InputError as error:
        raise InputError(f"cannot use {path}: {error}") from error


def read_page(path: Path) -> Frame | None:
    """What the page of a readable drawing shows. A DXF file has no page."""
    return _format(path).read_page(path) if path.suffix.lower() == ".svg" else None


def write_outlines(path: Path, outlines: Sequence[Floats]) -> None:
    replace_file(path, _format(path).render(outlines))


def write_drawings(folder: Path, outlines: Sequence[Floats]) -> list[Path]:
    """The outlines in every format."""
    paths = [folder / f"fins{suffix}" for suffix in SUFFIXES]
    for path in paths:
        write_outlines(path, outlines)
    return paths


def _format(path: Path) -> ModuleType:
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise InputError(f"'{path.name}' is not a drawing. Name a file that ends in .svg or .dxf.")
    return import_module(f"coolfront.geometry{suffix}")


def _closed(strokes: list[Floats]) -> list[Floats]:
    """Strokes are open or closed runs of segments."""
    if not strokes:
        raise InputError("it holds no lines or curves. Draw each fin as a closed outline.")
    if not all(np.isfinite(stroke).all() for stroke in strokes):
        raise InputError("it has a coordinate that is not a finite number. Export it again.")
    near = MEETING * np.ptp(np.vstack(strokes).reshape(-1, 2), axis=0).max()
    waiting, outlines = list(strokes), []
    while waiting:
        run = waiting.pop(0)
        while np.linalg.norm(run[-1, 3] - run[0, 0]) > near:
            run = np.vstack([run, _take_next(waiting, run[-1, 3], near)])
        run = run[np.ptp(run, axis=1).max(axis=1) > near / 100]
        if len(run):
            run[:, 3] = np.roll(run[:, 0], -1, axis=0)
            outlines.append(run)
    return _each_once(outlines, near)


def _each_once(outlines: list[Floats], near: float) -> list[Floats]:
    """Programs often draw an outline twice: to fill it, and to stroke it."""
    rings = np.array([shapely.linearrings(flatten(outline, 8)) for outline in outlines], object)
    corners = shapely.points(shapely.bounds(rings).reshape(-1, 4)[:, :2])
    pairs = shapely.STRtree(corners).query(corners, "dwithin", near)
    first, second = pairs[:, pairs[0] < pairs[1]]
    repeats = set(second[shapely.hausdorff_distance(rings[first], rings[second]) <= near])
    return [outline for number, outline in enumerate(outlines) if number not in repeats]


def _take_next(waiting: list[Floats], end: Floats, near: float) -> Floats:
    ends = np.array([[stroke[0, 0], stroke[-1, 3]] for stroke in waiting]).reshape(-1, 2, 2)
    distance = np.linalg.norm(ends - end, axis=2)
    if not (distance <= near).any():
        raise InputError(
            f"an outline is open at ({end[0]:.4g}, {end[1]:.4g}). "
            "Close it, or remove the stray line."
        )
    index, is_reversed = divmod(int(distance.argmin()), 2)
    stroke = waiting.pop(index)
    return stroke[::-1, ::-1] if is_reversed else stroke
