"""Bézier fins in a 2D channel. See docs/fins.md."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from coolfront.geometry.drawings import write_drawings
from coolfront.physics.fem.solution import FieldSolution
from coolfront.physics.fins.accuracy import accuracy
from coolfront.physics.fins.case import Fins
from coolfront.physics.fins.scales import REAL_OUTPUTS
from coolfront.physics.model import Model, Unit

OUTPUTS = dict.fromkeys(
    ("heat", "pressure_drop", "theta_max", "shedding", "mass_error", "energy_error"), Unit("")
) | dict(REAL_OUTPUTS.values())


def solve(case: Fins, *, mesh_refinement: int = 1) -> FieldSolution:
    """The steady answer where the flow is stable, and time averages where it sheds vortices."""
    from coolfront.physics.fins import solver  # checking a study needs no finite elements

    found, scales = solver.solve(case, mesh_refinement), case.scales
    real = scales.real(found.outputs) if scales else {}
    return replace(found, outputs={**found.outputs, **real})


def export(case: Fins, folder: Path) -> list[Path]:
    return write_drawings(folder, case.curves)


def compare(case: Fins) -> tuple[str, bytes]:
    from coolfront.physics.fins.plain import beside_plain_fins

    return beside_plain_fins(case)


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
    compare=compare,
    paint=FieldSolution.paint,
)

__all__ = ["MODEL", "Fins", "solve"]
