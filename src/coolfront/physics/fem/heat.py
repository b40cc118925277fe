"""Heat in a moving fluid and in solids, with temperature and flux continuous between them.

    ∂θ/∂t + u · ∇θ − ∇ · (α ∇θ) = q

A state holds θ for each node. Where θ is not held, no heat is conducted through the boundary.
"""

from functools import cached_property

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.physics.fem import forms
from coolfront.physics.fem.space import Space
from coolfront.physics.fem.sparse import Factors, Matrix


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
        is_free = np.zeros(space.count, bool)
        is_free[space.cells], is_free[held] = True, False
        self.free = np.flatnonzero(is_free)
        self.weights = np.ones(len(self.free))
        self._conduction = forms.diffusion(space, diffusivity)
        if subgrid is not None and subgrid.any():
            self._conduction += forms.subgrid_diffusion(space, subgrid)
        self._linear = space.matrix(self._conduction)
        self._restricted = space.restriction(self.free)
        self._source = space.load(source)
        self._velocity = np.zeros_like(space.x)

    def carry(self, velocity: Floats) -> None:
        self._velocity = self.space.values(velocity)

    def inertia(self, rate: Floats) -> Floats:
        stored: Floats = self._mass_matrix @ rate
        return stored

    def residual(self, state: Floats) -> Floats:
        """Of the steady equation. At a held node it is the heat that the wall gives off."""
        carried = forms.convected(self.space, self._velocity, self.space.gradient(state))
        residual: Floats = self._linear @ state + carried - self._source
        return residual

    def jacobian(self, state: Floats, shift: float = 0.0) -> Matrix:
        terms = self._conduction + forms.convection(self.space, self._velocity)
        if shift:
            terms += forms.mass(self.space, shift)
        return self._restricted(terms)

    def steady(self, start: Floats) -> Floats:
        state = start.copy()
        state[self.free] -= Factors(self.jacobian(start)).solve(self.residual(start)[self.free])
        return state

    @cached_property
    def _mass_matrix(self) -> Matrix:
        return self.space.matrix(forms.mass(self.space))
