"""Heat in a moving fluid and in solids, with temperature and flux continuous between them.

    ∂θ/∂t + u · ∇θ − ∇ · (α ∇θ) = q

A state is the field θ. Where θ is not held, no heat is conducted through the boundary.
"""

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.physics.fem import forms
from coolfront.physics.fem.space import Space
from coolfront.physics.fem.sparse import Factors, Unknowns

# No temperature is given for what flows back through the outlet, and wiggles there grow unless
# diffusion sets it. So a cell's diffusivity is raised to keep that flow's Péclet number below this.
BACKFLOW_PECLET = 2


class Heat:
    """`held` lists the nodes that keep their starting values. Set the velocity with `carry`."""

    def __init__(
        self,
        space: Space,
        diffusivity: Floats | float,
        held: Indices,
        *,
        subgrid: Floats | None = None,
        source: Floats | float = 0.0,
    ) -> None:
        self.space = space
        order = np.setdiff1d(space.nodes, held)
        self.unknowns = Unknowns(space.nodes, space.bubbles, order, space.count)
        self.free = self.unknowns.free
        self.weights = np.ones(len(self.free))
        self._conduction = forms.diffusion(space, diffusivity)
        on_outlet = np.isin(space.nodes, space.mesh.nodes_on("outlet"))
        self._last = last = np.flatnonzero(on_outlet.any(axis=1))
        self._peclets = ((space.cell_size / diffusivity) * on_outlet)[last]  # for a speed of 1
        self._molecular = self._conduction[last]
        if subgrid is not None and subgrid.any():
            self._conduction += forms.subgrid_diffusion(space, subgrid)
        self._without_backflow = self._conduction[last]
        self._source, self._velocity = source, np.zeros_like(space.x)

    def carry(self, velocity: Floats) -> None:
        self._velocity = self.space.in_reference(self.space.local(velocity))
        backflow = -velocity[0, self.space.nodes[self._last]] * self._peclets
        excess = np.maximum(backflow.max(axis=1) / BACKFLOW_PECLET - 1, 0)[:, None, None]
        self._conduction[self._last] = self._without_backflow + excess * self._molecular

    def residual(self, state: Floats, rate: Floats | None = None) -> Floats:
        """At a held node it is the heat that the wall gives off."""
        s, local = self.space, self.space.local(state)
        taken = forms.convected(s, self._velocity, local) - self._source
        if rate is not None:
            taken += s.values(s.local(rate))
        return s.summed(s.load(taken) + forms.applied(self._conduction, local))

    def jacobian(self, state: Floats, shift: float = 0.0) -> Floats:
        term = self._conduction + forms.convection(self.space, self._velocity)
        return term + forms.mass(self.space, shift) if shift else term

    def steady(self, start: Floats) -> Floats:
        state, factors = start.copy(), Factors(self.unknowns, self.jacobian(start))
        state[self.free] -= factors.solve(self.residual(start)[self.free])
        return state
