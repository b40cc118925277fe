"""A liquid-cooled plate, alone or under a battery module. See docs/cold-plate.md."""

from collections.abc import Mapping
from typing import Any

from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.export.drawing import write_dxf
from coolfront.physics.cold_plate.solution import OUTPUTS, PlateSolution
from coolfront.physics.cold_plate.solver import solve
from coolfront.physics.cold_plate.validity.accuracy import accuracy
from coolfront.physics.model import Model

_FEW_PASSES = 12


def _outdated(version: int, inputs: Mapping[str, Any]) -> str:
    if version != 2:
        return "the model's answers have changed"
    if inputs.get("load") == "module":
        return "the model gave a transient's values at its end, and gives the worst over time"
    return ""


def _refines_quickly(inputs: Mapping[str, Any]) -> bool:
    """A transient, or a plate of many channels, takes most of a gigabyte on the finer mesh."""
    return inputs.get("load") != "module" and inputs.get("passes", 0) <= _FEW_PASSES


MODEL = Model(
    version=3,
    case=ColdPlate,
    outputs=OUTPUTS,
    solve=solve,
    accuracy=accuracy,
    outdated=_outdated,
    # A 3D mesh four times finer has 64 times the nodes, so a mesh study starts from a coarser one.
    meshes=(0.5, 1, 2),
    refines_quickly=_refines_quickly,
    export=write_dxf,
)

__all__ = ["MODEL", "ColdPlate", "PlateSolution", "solve"]
