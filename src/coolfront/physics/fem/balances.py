"""What crosses the ends of a channel. A reaction is an equation's residual, inertia included."""

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.fem.element import SIDE_MASS
from coolfront.physics.fem.mesh import Mesh


class Ends:
    def __init__(self, mesh: Mesh) -> None:
        self._inlet = mesh.nodes_on("inlet")
        self._inflow, self._outflow = mesh.lengths_on("inlet"), mesh.lengths_on("outlet")
        edges = mesh.boundaries["outlet"]
        self._outlet, self._lengths = mesh.twin[edges], np.ptp(mesh.points[edges, 1], axis=1)

    def pressure_drop(self, reaction: Floats) -> float:
        """Mean inlet less mean outlet pressure.

        Over an end, ∂u/∂x = −∂v/∂y integrates to zero. So the natural outlet has a mean pressure
        of zero, and the force on the inlet is all pressure. That force converges faster than the
        pressure field does.
        """
        return float(reaction[self._inlet].sum() / self._inflow.sum())

    def mass_error(self, velocity: Floats) -> float:
        """Outflow less inflow, as a fraction of the inflow."""
        return float((self._outflow @ velocity[0]) / (self._inflow @ velocity[0]) - 1)

    def heat_leaving(self, velocity: Floats, theta: Floats, reaction: Floats) -> float:
        """Carried through the outlet, and conducted back through an inlet held at θ = 0."""
        flux = ((velocity[0, self._outlet] @ SIDE_MASS) * theta[self._outlet]).sum(axis=1)
        return float(self._lengths @ flux - reaction[self._inlet].sum())
