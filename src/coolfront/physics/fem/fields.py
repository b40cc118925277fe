"""The solved fields, as cubic polynomials that pictures and ParaView can show."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.physics.fem.element import CENTRE, NODE_COUNT, NODES, pressures, shapes
from coolfront.physics.fem.flow import Flow
from coolfront.physics.fem.mesh import Mesh
from coolfront.physics.fem.space import Space


@dataclass(frozen=True)
class Fields:
    """Values at the `points`: the mesh's nodes, and then the centre of each cell.

    `velocity` is shaped (2, points). In a solid, it and pressure are 0.
    """

    mesh: Mesh
    points: Floats
    velocity: Floats
    pressure: Floats
    theta: Floats

    @classmethod
    def of(cls, flow: Flow, state: Floats, theta: Floats, rate: Floats | None = None) -> "Fields":
        """`rate` is that at which the state changes, if it does."""
        mesh, [at_centre] = flow.space.mesh, shapes(CENTRE)
        whole = Space(mesh, np.ones_like(mesh.solid))
        centres = at_centre[:NODE_COUNT] @ mesh.points[mesh.cells]
        velocity, theta = (
            np.hstack([field[..., mesh.twin], whole.local(field) @ at_centre])
            for field in (flow.carrier(state), theta)
        )
        # Pressure jumps a little between cells, so a node takes the mean of those around it.
        local = flow.pressure(state, rate) @ pressures(np.hstack([NODES, CENTRE])).T
        own = np.r_[mesh.twin, len(mesh.points) + np.arange(len(centres))]
        places = own[_with_centres(mesh)[~mesh.solid]].ravel()
        total, count = (np.bincount(places, w, len(own)) for w in (local.ravel(), None))
        pressure = (total / np.maximum(count, 1))[own]
        return cls(mesh, np.vstack([mesh.points, centres]), velocity, pressure, theta)

    @property
    def cells(self) -> Indices:
        """Each cell's ten points."""
        return _with_centres(self.mesh)

    def write_vtk(self, path: Path) -> None:
        """An unstructured grid of cubic triangles, for ParaView."""
        import meshio

        level = np.zeros_like(self.theta)
        meshio.Mesh(
            np.column_stack([self.points, level]),
            [("VTK_LAGRANGE_TRIANGLE", self.cells)],
            point_data={
                "velocity": np.column_stack([*self.velocity, level]),
                "pressure": self.pressure,
                "theta": self.theta,
            },
            cell_data={"solid": [self.mesh.solid.astype(np.uint8)]},
        ).write(path)


def _with_centres(mesh: Mesh) -> Indices:
    return np.column_stack([mesh.cells, len(mesh.points) + np.arange(len(mesh.cells))])
