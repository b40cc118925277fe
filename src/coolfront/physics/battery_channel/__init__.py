"""A prismatic cell beside a coolant gap. See docs/battery-channel.md."""

from coolfront.physics.battery_channel.case import BatteryChannel
from coolfront.physics.battery_channel.solution import OUTPUTS, BatterySolution
from coolfront.physics.model import Model


def solve(case: BatteryChannel, *, mesh_refinement: int = 1) -> BatterySolution:
    """The steady, laminar flow, and the temperature of coolant and cell together."""
    # Checking a study needs no finite elements.
    from coolfront.physics.battery_channel import solver

    return solver.solve(case, mesh_refinement)


MODEL = Model(version=1, case=BatteryChannel, outputs=OUTPUTS, solve=solve)

__all__ = ["MODEL", "BatteryChannel", "BatterySolution", "solve"]
