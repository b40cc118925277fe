"""The solved fields on their mesh."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.fem.flow import Flow
from coolfront.physics.fem.mesh import Mesh


@dataclass(frozen=True)
class Fields:
    """Values at every node. `velocity` is shaped (2, nodes). In a solid, it and pressure are 0."""

    mesh: Mesh
    velocity: Floats
    pressure: Floats
    theta: Floats

    @classmethod
    def of(cls, flow: Flow, state: Floats, theta: Floats) -> "Fields":
        mesh = flow.space.mesh
        twin = mesh.twin
        return cls(mesh, flow.velocity(state)[:, twin], flow.pressure(state)[twin], theta[twin])

    def write_vtk(self, path: Path) -> None:
        """An unstructured grid of quadratic triangles, for ParaView."""
        import meshio

        level = np.zeros_like(self.theta)
        meshio.Mesh(
            np.column_stack([self.mesh.points, level]),
            [("triangle6", self.mesh.cells)],
            point_data={
                "velocity": np.column_stack([*self.velocity, level]),
                "pressure": self.pressure,
                "theta": self.theta,
            },
            cell_data={"solid": [self.mesh.solid.astype(np.uint8)]},
        ).write(path)
