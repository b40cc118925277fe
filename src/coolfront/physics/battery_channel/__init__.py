"""A prismatic cell beside a coolant gap. See docs/battery-channel.md."""

from collections.abc import Mapping
from typing import Any

from coolfront.physics.battery_channel.case import BatteryChannel
from coolfront.physics.evidence import judged
from coolfront.physics.fem.solution import FieldSolution
from coolfront.physics.model import Accuracy, Model, Unit

OUTPUTS = dict.fromkeys(
    ("nusselt", "theta_max", "pressure_drop", "mass_error", "energy_error"), Unit("")
)
MESH_ERROR = 0.002  # twice the most that halving the cells changes, at the corners of the ranges


def solve(case: BatteryChannel, *, mesh_refinement: int = 1) -> FieldSolution:
    """The steady, laminar flow, and the temperature of coolant and cell together."""
    # Checking a study needs no finite elements.
    from coolfront.physics.battery_channel import solver

    return solver.solve(case, mesh_refinement)


def accuracy(inputs: Mapping[str, Any], outputs: Mapping[str, float]) -> Accuracy:
    """The case admits only inputs at which the gap's flow is laminar and the mesh was checked."""
    names = ("nusselt", "theta_max", "pressure_drop")
    bands = {name: MESH_ERROR * abs(outputs[name]) for name in names}
    return judged([], bands, "a second code and a finer mesh")


MODEL = Model(
    version=1,
    case=BatteryChannel,
    outputs=OUTPUTS,
    solve=solve,
    accuracy=accuracy,
    refines_quickly=lambda inputs: True,
)

__all__ = ["MODEL", "BatteryChannel", "solve"]
