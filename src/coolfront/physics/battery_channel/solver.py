"""The flow through the gap, and then the temperature of coolant and cell together."""

import numpy as np

from coolfront.arrays import Floats
from coolfront.errors import SolverError
from coolfront.physics.battery_channel.case import BatteryChannel
from coolfront.physics.battery_channel.grid import battery_mesh
from coolfront.physics.fem.balances import Ends
from coolfront.physics.fem.fields import Fields
from coolfront.physics.fem.flow import Flow, held_velocity
from coolfront.physics.fem.heat import Heat
from coolfront.physics.fem.mesh import Mesh
from coolfront.physics.fem.solution import FieldSolution
from coolfront.physics.fem.space import Space
from coolfront.physics.fem.steady import steady_flow


def solve(case: BatteryChannel, refinement: int) -> FieldSolution:
    mesh = battery_mesh(case, refinement)
    flow, state = _coolant_flow(case, mesh, refinement)
    velocity = flow.velocity(state)

    diffusivity, solid = 1 / (case.reynolds * case.prandtl), mesh.solid[:, None]
    in_cell = diffusivity * case.conductivity_ratio
    source = in_cell * case.heat_generation / case.half_thickness**2
    heat = Heat(
        Space(mesh, np.ones_like(mesh.solid)),
        np.where(solid, in_cell, diffusivity),
        held=mesh.nodes_on("inlet"),
        source=np.where(solid, source, 0),
    )
    heat.carry(flow.carrier(state))
    theta = heat.steady(np.zeros(heat.space.count))

    # All that the cell releases crosses its wetted wall, whose length is 1.
    released, ends = source * case.half_thickness, Ends(mesh)
    wall_gradient = released / diffusivity
    wall_theta = mesh.lengths_on("bodies") @ theta[: len(mesh.points)]
    leaving = ends.heat_leaving(velocity, theta, heat.residual(theta))
    outputs = {
        "nusselt": float(wall_gradient / wall_theta),
        "theta_max": heat.space.peak(theta),
        "pressure_drop": ends.pressure_drop(flow.residual(state)),
        "mass_error": abs(ends.mass_error(velocity)),
        "energy_error": abs(leaving / released - 1),
    }
    return FieldSolution(outputs, Fields.of(flow, state, theta), is_slender=True)


def _coolant_flow(case: BatteryChannel, mesh: Mesh, refinement: int) -> tuple[Flow, Floats]:
    gap = Space(mesh, ~mesh.solid)
    flow = Flow(gap, 1 / case.reynolds, held_velocity(mesh, ("inlet", "bodies"), ("mirrors",)))
    start = np.zeros(flow.size)
    flow.velocity(start)[0, np.setdiff1d(gap.nodes, mesh.nodes_on("bodies"))] = 1
    state = steady_flow(flow, start, refinement)
    if state is None:
        raise SolverError(
            f"the flow did not converge at reynolds {case.reynolds:g} and spacing {case.spacing:g}."
        )
    return flow, state
