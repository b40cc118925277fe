"""Incompressible Navier-Stokes on cubic triangles, each of which conserves mass.

    ∂u/∂t + (u · ∇)u − ν ∇²u + ∇p = f        ∇ · u = 0

A state holds u at every node, then v, and then each cell's mean pressure. Where velocity is not
held, the boundary condition is the natural one, ν ∂u/∂n = p n.
"""

from collections.abc import Sequence

import numpy as np

from coolfront.arrays import Floats, Mask
from coolfront.physics.fem import forms
from coolfront.physics.fem.backflow import Backflow
from coolfront.physics.fem.mesh import Mesh
from coolfront.physics.fem.space import Space
from coolfront.physics.fem.sparse import Unknowns
from coolfront.physics.fem.velocities import Velocities

# A trace of it lets each cell eliminate its pressure. The residual has none, so the answer is not
# touched.
COMPRESSIBILITY = 1e-7


def held_velocity(mesh: Mesh, given: Sequence[str], sliding: Sequence[str] = ()) -> Mask:
    """Both components on the `given` boundaries, and v on the level, `sliding` ones."""
    held = np.zeros((len(mesh.points), 2), bool)
    held[mesh.nodes_on(*given)] = True
    held[mesh.nodes_on(*given, *sliding), 1] = True
    return held


class Flow:
    """`held` is shaped (nodes, 2): the velocity components that keep their starting values.

    `subgrid` is the coefficient of that diffusion in each cell. A state has `size` entries.
    """

    def __init__(
        self,
        space: Space,
        viscosity: float,
        held: Mask,
        *,
        subgrid: Floats | None = None,
        force: Floats | float = 0.0,
    ) -> None:
        self.space = s = space
        self._velocities = Velocities(s)
        self._viscous, self._mass = forms.diffusion(s, viscosity), forms.mass(s)
        if subgrid is not None and subgrid.any():
            self._viscous += forms.subgrid_diffusion(s, subgrid)
        self._force = force
        self._backflow = Backflow(s.mesh)

        self._nodal, self.size = held.size, held.size + len(s.nodes)
        is_free = np.zeros_like(held)
        is_free[s.nodes] = True
        node, axis = np.nonzero(is_free & ~held)
        pressures = np.arange(self._nodal, self.size)[:, None]
        order = node + axis * len(held)
        self.unknowns = Unknowns(self._velocities.entries, pressures, order, self.size)
        self.free = self.unknowns.free
        self.weights = (self.free < self._nodal).astype(float)

    def velocity(self, state: Floats) -> Floats:
        """Shaped (2, nodes); a view."""
        return state[: self._nodal].reshape(2, -1)

    def carrier(self, state: Floats) -> Floats:
        """The velocity as two fields, bubbles included."""
        fields = np.zeros((2, self.space.count))
        fields[:, self.space.entries] = self._velocities.local(state)
        return fields

    def pressure(self, state: Floats, rate: Floats | None = None) -> Floats:
        """Each cell's coefficients of the element's `pressures`."""
        return self._velocities.pressure(self._forces(state, rate), state[self._nodal :])

    def inertia(self, rate: Floats) -> Floats:
        forces = forms.applied(self._mass, self._velocities.local(rate))
        return np.concatenate([self._velocities.summed(forces), np.zeros(self.size - self._nodal)])

    def residual(self, state: Floats, rate: Floats | None = None) -> Floats:
        """At a held node it is the force of the wall on the fluid."""
        own = self._velocities
        momentum = own.summed(self._forces(state, rate), state[self._nodal :, None])
        momentum += self._backflow.force(self.velocity(state)).ravel()
        return np.concatenate([momentum, -np.vecdot(own.outflow, state.take(own.entries))])

    def jacobian(self, state: Floats, shift: float = 0.0, *, picard: bool = False) -> Floats:
        """The residual's derivative plus `shift` times the mass. Picard's lags the velocity."""
        s, own, local = self.space, self._velocities, self._velocities.local(state)
        transport = self._viscous + forms.convection(s, s.in_reference(local)) + shift * self._mass
        drag, nodes = self._backflow.lumped(self.velocity(state)), np.arange(s.nodes.shape[1])
        transport[:, nodes, nodes] += drag[s.nodes] / np.bincount(s.nodes.ravel())[s.nodes]
        strain = None
        if not picard:
            rows = s.gradient(local).swapaxes(0, 1)
            strain = np.block([[forms.mass(s, slope) for slope in row] for row in rows])
        cells, width = self.unknowns.entries.shape
        term = np.empty((cells, width, width))
        term[:, :-1, :-1] = own.term(transport, strain)
        term[:, -1, :-1] = term[:, :-1, -1] = -own.outflow
        term[:, -1, -1] = -COMPRESSIBILITY * s.dx.sum(axis=1)
        return term

    def _forces(self, state: Floats, rate: Floats | None) -> Floats:
        """All but the pressure's, on each function of each cell."""
        s, local = self.space, self._velocities.local(state)
        acceleration = forms.convected(s, s.in_reference(local), local)
        acceleration -= self._force
        if rate is not None:
            acceleration += s.values(self._velocities.local(rate))
        return s.load(acceleration) + forms.applied(self._viscous, local)
