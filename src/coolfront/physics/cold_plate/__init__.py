"""A liquid-cooled plate, alone or under a battery module. See docs/cold-plate.md."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.export.solids import write_for_cad
from coolfront.physics.cold_plate.grid import MANY_PASSES
from coolfront.physics.cold_plate.solution import OUTPUTS, PlateSolution
from coolfront.physics.cold_plate.solver import solve
from coolfront.physics.cold_plate.validity.accuracy import accuracy
from coolfront.physics.ducts import UNSTEADY_ABOVE
from coolfront.physics.model import Model

_FEW_PASSES = 12


def _outdated(version: int, inputs: Mapping[str, Any]) -> str:
    """Of earlier runs, those of a steady, laminar plate with few passes hold."""
    if version < 2:
        return "the model's answers have changed"
    if inputs.get("load") == "module":
        if version == 2:
            return "the model gave a transient's values at its end, and gives the worst over time"
        return "the model's film has changed, in turbulent flow and for a coolant that is cooled"
    try:
        case = ColdPlate.model_validate(inputs)
    except ValidationError:  # it failed then too
        return ""
    if case.passes > MANY_PASSES:
        return f"the model's mesh has changed for more than {MANY_PASSES} passes"
    inlet = case.liquid.at(case.inlet_temperature)
    mass_flow = inlet.density * case.volume_flow
    power = case.power + sum(source.power for source in case.heat_sources)
    outlet = case.liquid.at(case.inlet_temperature + power / (mass_flow * inlet.heat_capacity))
    if mass_flow * case.duct.diameter / (case.duct.area * outlet.viscosity) > UNSTEADY_ABOVE:
        return f"the model's friction and film have changed above Re {UNSTEADY_ABOVE:,.0f}"
    return ""


def _refines_quickly(inputs: Mapping[str, Any]) -> bool:
    """A transient, or a plate of many channels, takes most of a gigabyte on the finer mesh."""
    passes = max(inputs.get("passes", 0), len(inputs.get("path") or ()) / 2)
    return inputs.get("load") != "module" and bool(passes <= _FEW_PASSES)


MODEL = Model(
    version=4,
    case=ColdPlate,
    outputs=OUTPUTS,
    solve=solve,
    accuracy=accuracy,
    outdated=_outdated,
    # A 3D mesh four times finer has 64 times the nodes, so a mesh study starts from a coarser one.
    meshes=(0.5, 1, 2),
    refines_quickly=_refines_quickly,
    export=write_for_cad,
)

__all__ = ["MODEL", "ColdPlate", "PlateSolution", "solve"]
