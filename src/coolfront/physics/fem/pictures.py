"""Pictures of temperature, speed and mesh."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.tri import Triangulation
from scipy.spatial import Delaunay

from coolfront.arrays import Floats, Indices
from coolfront.physics.fem.element import SIDE_NODES, cubics, lattice, on_a_side
from coolfront.physics.fem.fields import Fields
from coolfront.physics.fem.mesh import Mesh

INK = "#222222"
METAL = "#c8c8c8"
_SAMPLES = lattice(6)  # each cell is drawn as the small triangles between these points
_SAMPLED = cubics(_SAMPLES).T
_SMALL_TRIANGLES = Delaunay(_SAMPLES.T).simplices


def draw(fields: Fields, folder: Path, note: str, is_slender: bool) -> list[Path]:
    """Write three pictures, and the fields as VTK."""
    mesh, speed = fields.mesh, np.hypot(*fields.velocity)
    length, height = np.ptp(mesh.points, axis=0)
    stretch = round(0.4 * length / height) if is_slender else 1
    fluid, when = fields.cells[~mesh.solid], f" ({note})" if note else ""
    heat = _map(fields, fields.cells, fields.theta, f"Temperature θ{when}", "inferno", stretch)
    figures = {
        "temperature.png": heat,
        "speed.png": _map(fields, fluid, speed, f"Speed{when}", "viridis", stretch),
        "mesh.png": _wireframe(mesh, stretch, close_up=not is_slender),
    }
    for name, figure in figures.items():
        figure.savefig(folder / name, dpi=130, bbox_inches="tight")
    fields.write_vtk(folder / "fields.vtu")
    return [folder / name for name in (*figures, "fields.vtu")]


def paint_temperature(axes: Axes, fields: Fields) -> None:
    _paint(_plan(axes, fields.mesh, 1), fields, fields.cells, fields.theta, "inferno")


def _map(
    fields: Fields, cells: Indices, field: Floats, title: str, colours: str, stretch: int
) -> Figure:
    figure = Figure(figsize=(10, 6.4), layout="compressed")
    axes = _plan(figure.add_subplot(facecolor=METAL, title=title), fields.mesh, stretch)
    figure.colorbar(_paint(axes, fields, cells, field, colours), ax=axes, ticks=MaxNLocator(6))
    return figure


def _paint(
    axes: Axes, fields: Fields, cells: Indices, field: Floats, colours: str
) -> ScalarMappable:
    mesh = fields.mesh
    # The elements overshoot a little beside a steep rise; that should not set the scale.
    top = field[mesh.nodes_on("bodies")].max() or field.max()
    top = top if field.max() < 1.05 * top else field.max()
    x, y, field = (np.ravel(f[cells] @ _SAMPLED) for f in (*fields.points.T, field))
    firsts = np.arange(0, len(x), _SAMPLES.shape[1])[:, None, None]
    triangles = Triangulation(x, y, (firsts + _SMALL_TRIANGLES).reshape(-1, 3))
    levels = np.linspace(0, top * (1 + 1e-9), 33)
    bands = axes.tricontourf(triangles, np.clip(field, 0, top), levels=levels, cmap=colours)
    _trace(axes, mesh, mesh.boundaries["bodies"], INK, 0.7)
    return bands


def _wireframe(mesh: Mesh, stretch: int, close_up: bool) -> Figure:
    figure = Figure(figsize=(14 if close_up else 10, 6.4), layout="compressed")
    panels = figure.subplots(1, 2, width_ratios=[3, 2]) if close_up else [figure.subplots()]
    for axes in panels:
        _plan(axes, mesh, stretch)
        for cells, colour in ((~mesh.solid, "#2166ac"), (mesh.solid, "#b2182b")):
            _trace(axes, mesh, mesh.cells[cells][:, SIDE_NODES].reshape(-1, 4), colour, 0.3)
        _trace(axes, mesh, mesh.boundaries["bodies"], INK, 0.9)
    panels[0].set_title(f"Mesh: {len(mesh.cells):,} cubic triangles")
    if close_up:
        bodies = mesh.points[mesh.nodes_on("bodies")]
        x, y = (bodies.min(axis=0) + bodies.max(axis=0)) / 2
        reach = 0.65 * np.ptp(bodies, axis=0).max()
        panels[1].set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach), title="Close up")
    return figure


def _plan(axes: Axes, mesh: Mesh, stretch: int) -> Axes:
    (left, bottom), (right, top) = mesh.points.min(axis=0), mesh.points.max(axis=0)
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect=stretch, xlabel="x")
    axes.set_ylabel("y" if stretch == 1 else f"y (stretched {stretch:.2g} times)")
    return axes


def _trace(axes: Axes, mesh: Mesh, edges: Indices, colour: str, width: float) -> None:
    curves = list(on_a_side(np.linspace(0, 1, 10)) @ mesh.points[edges])
    axes.add_collection(LineCollection(curves, colors=colour, linewidths=width))
