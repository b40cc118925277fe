"""The pictures that go with a run, inside the page: what its solver drew, or its own image."""

import io
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from PIL import Image, ImageOps

from coolfront.analysis.verdict import Verdict
from coolfront.data.run import Run
from coolfront.problem.problem import Problem
from coolfront.problem.quantities import digest
from coolfront.problem.service import Scenario
from coolfront.wording import file_stem

_SUFFIXES = (".png", ".jpg", ".jpeg")
_MOST_A_RUN = 12
_MOST_RUNS = 150
_MOST_CHARACTERS = 8_000_000
_LONGEST_SIDE = 900


@dataclass(frozen=True)
class Gallery:
    """A run's pictures as data addresses with captions, and words on any without room."""

    shown: Sequence[tuple[str, str]] = ()
    others: str = ""
    can_be_drawn: bool = False


def drawn_folder(problem: Problem, run: Run, scenario: Scenario) -> Path:
    """Where `simulate --run` draws it. A table's row may be edited, so the name has its inputs."""
    inputs = digest(problem.inputs(run.design, scenario))[:8]
    return Path("simulations", f"run-{file_stem(run.id)[:40]}-{inputs}")


def galleries(verdict: Verdict, out: Path, within: Sequence[Path] = ()) -> dict[str, Gallery]:
    """By run id: the recommended run's, the front's, then the others', while there is room.

    With `within`, no picture is read from outside those folders.
    """
    first = [verdict.selection.pick] if verdict.selection.pick else []
    runs = {run.id: run for run in (*first, *verdict.front, *verdict.runs[::-1])}
    drawn = any(out.glob("simulations/run-*"))
    found, room = {}, _MOST_CHARACTERS
    for place, run in enumerate(runs.values()):
        paths = list(captions := _solver_pictures(verdict.problem, run, out, drawn))
        most = _MOST_A_RUN * (room > 0 and place < _MOST_RUNS)
        files = [*(_own_pictures(verdict.problem, run) if most else []), *paths[:most]]
        files = [file for file in files if _is_within(file, within)]
        shown = [(address, captions.get(f, "")) for f in files for address in embedded(f)]
        room -= sum(len(address) for address, _ in shown)
        others = ""
        if rest := paths[most:]:
            others = f"{len(rest)} more in {Path(rest[0]).parent.relative_to(out).as_posix()}"
        is_drawable = verdict.has_a_model and bool(run.results) and not paths
        found[run.id] = Gallery(shown, others, is_drawable)
    return found


def embedded(path: Path | IO[bytes]) -> list[str]:
    """The picture as a data address; nothing, if it cannot be read."""
    unreadable = suppress(OSError, SyntaxError, ValueError, Image.DecompressionBombError)
    with unreadable, Image.open(path, formats=("PNG", "JPEG")) as picture:
        picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        ImageOps.exif_transpose(picture).convert("RGBA").save(encoded := io.BytesIO(), "PNG")
        return ["data:image/png;base64," + b64encode(encoded.getvalue()).decode()]
    return []


def _solver_pictures(problem: Problem, run: Run, out: Path, any_drawn: bool) -> dict[Any, str]:
    """By path, with where each was solved. Those of `simulate --run` take the place of its own."""
    folders = {at: out / o.folder for at, o in run.observations.items() if o.folder}
    drawn = {at: out / drawn_folder(problem, run, at) for at in problem.scenarios if any_drawn}
    folders |= {at: folder for at, folder in drawn.items() if folder.is_dir()}
    return {
        path: ", ".join(filter(None, [at.condition, "at a corner" * bool(at.corner)]))
        for at, folder in folders.items()
        for path in sorted(folder.glob("*"))
        # A link may lead to a file that was never meant for a report.
        if path.suffix.lower() in _SUFFIXES and not path.is_symlink()
    }


def _own_pictures(problem: Problem, run: Run) -> list[Path | IO[bytes]]:
    return [file for name, x in run.design.items() for file in problem.variables[name].pictures(x)]


def _is_within(file: Path | IO[bytes], folders: Sequence[Path]) -> bool:
    if not (folders and isinstance(file, Path)):
        return True
    return any(file.resolve().is_relative_to(folder.resolve()) for folder in folders)
