"""Bézier fins in a 2D channel. See docs/fins.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from coolfront.geometry.drawings import write_drawings
from coolfront.physics.fins.accuracy import accuracy
from coolfront.physics.fins.case import Fins
from coolfront.physics.fins.solution import OUTPUTS, FinsSolution
from coolfront.physics.model import Model


def solve(case: Fins, *, mesh_refinement: int = 1) -> FinsSolution:
    """The steady answer where the flow is stable, and time averages where it sheds vortices."""
    from coolfront.physics.fins import solver  # checking a study needs no finite elements

    return solver.solve(case, mesh_refinement)


def export(case: Fins, folder: Path) -> list[Path]:
    return write_drawings(folder, case.curves)


def symmetries(inputs: Mapping[str, Any]) -> tuple[str, ...]:
    return ("mirror", "slide") if inputs.get("sides", "periodic") == "periodic" else ("mirror",)


MODEL = Model(
    version=1,
    case=Fins,
    outputs=OUTPUTS,
    solve=solve,
    accuracy=accuracy,
    export=export,
    symmetries=symmetries,
)

__all__ = ["MODEL", "Fins", "FinsSolution", "solve"]
