"""The equations of one case on its mesh, and the figures that are read off their states."""

from typing import NamedTuple

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.fem.balances import Ends
from coolfront.physics.fem.flow import Flow, held_velocity
from coolfront.physics.fem.heat import Heat
from coolfront.physics.fem.mesh import Mesh
from coolfront.physics.fem.space import Space
from coolfront.physics.fins.case import CHANNEL, INLET_LAYER, Fins
from coolfront.physics.fins.sizing import fins_mesh

SETTLING = 3  # the first readings, whose averages must settle


class Reading(NamedTuple):
    heat: float
    pressure_drop: float
    theta_max: float
    mass_error: float
    heat_unaccounted: float


class Channel:
    """`stream` and `unheated` are starting states that carry the boundary values."""

    def __init__(self, case: Fins, refinement: int = 1) -> None:
        self.case = case
        self.mesh = mesh = fins_mesh(case, refinement)
        self._fin_nodes, self._ends = mesh.nodes_on("bodies"), Ends(mesh)
        fluid = Space(mesh, ~mesh.solid)
        sides = ("bottom", "top")
        walls = ("bodies", *sides) if case.sides == "wall" else ("bodies",)
        held = held_velocity(mesh, ("inlet", *walls), sides if case.sides == "symmetry" else ())
        viscosity = 1 / case.reynolds
        subgrid = _subgrid(fluid, viscosity)
        self.flow = Flow(fluid, viscosity, held, subgrid=subgrid)
        self.stream = np.zeros(self.flow.size)
        speed = self.flow.velocity(self.stream)[0]
        speed[fluid.nodes] = 1
        speed[mesh.nodes_on(*walls)] = 0
        speed[mesh.nodes_on("inlet")] = _inflow(mesh, has_walls=case.sides == "wall")

        diffusivity = viscosity / case.prandtl
        self.unheated = np.zeros(fluid.count)
        if case.conductivity_ratio is None:
            self.unheated[self._fin_nodes] = 1
            given = mesh.nodes_on("inlet", "bodies")
            self.heat = Heat(fluid, diffusivity, given, subgrid=_subgrid(fluid, diffusivity))
        else:
            whole, solid = Space(mesh, np.ones_like(mesh.solid)), mesh.solid[:, None]
            self.heat = Heat(
                whole,
                diffusivity * np.where(solid, case.conductivity_ratio, 1),
                mesh.nodes_on("inlet"),
                subgrid=_subgrid(whole, diffusivity) * ~solid,
                source=np.where(solid, case.heat_source, 0),
            )
            self._solid = Space(mesh, mesh.solid)
            self._solid_volumes = self._solid.summed(self._solid.load(1.0))
        self._volumes = fluid.summed(fluid.load(1.0))

    def steady_theta(self, state: Floats) -> Floats:
        self.heat.carry(self.flow.carrier(state))
        return self.heat.steady(self.unheated)

    def read(
        self, state: Floats, forces: Floats, theta: Floats, warming: Floats | None = None
    ) -> Reading:
        """`forces` is the flow's reaction, and `warming` is ∂θ/∂t.

        The heat equation must carry this state's velocity.
        """
        velocity, fluxes = self.flow.velocity(state), self.heat.residual(theta, warming)
        if warming is None:
            warming = np.zeros_like(theta)
        if self.case.conductivity_ratio is None:
            # The residual gives the flux to twice the order of the gradient at the wall.
            heat, hottest = fluxes[self._fin_nodes].sum(), 1.0
        else:
            heat = self.case.heat_source * self._solid.dx.sum() - self._solid_volumes @ warming
            hottest = self._solid.peak(theta)
        taken = self._ends.heat_leaving(velocity, theta, fluxes) + self._volumes @ warming
        return Reading(
            float(heat),
            self._ends.pressure_drop(forces),
            float(hottest),
            self._ends.mass_error(velocity),
            float(taken - heat),
        )


def _inflow(mesh: Mesh, has_walls: bool) -> Floats:
    """The speed at the inlet's nodes, with a mean of 1."""
    inlet = mesh.nodes_on("inlet")
    if not has_walls:
        return np.ones(len(inlet))
    # A uniform stream that met the wall head on would have an infinite mean pressure.
    from_wall = (CHANNEL[1, 1] - np.abs(mesh.points[inlet, 1])) / INLET_LAYER
    profile = 1 - np.maximum(1 - from_wall, 0) ** 3
    speed: Floats = profile / np.average(profile, weights=mesh.lengths_on("inlet")[inlet])
    return speed


def _subgrid(space: Space, diffusivity: float) -> Floats:
    """What cells too coarse for this diffusivity need on top of it, for a speed of about 1."""
    # At a Péclet number of 700, a strength of 1 let wiggles beside the vortices grow without bound.
    strength = max(1 / (140 * diffusivity), 1.0)
    needed: Floats = 0.01 * strength * (space.cell_size - 0.6 / np.sqrt(strength))
    return np.maximum(needed - diffusivity, 0)
