"""Pictures of a solved cold plate."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from coolfront.arrays import Floats
from coolfront.physics.cold_plate.grid import METAL, Grid
from coolfront.physics.cold_plate.solution import Cells, History, PlateSolution

MM = 1e3
COLOURS = "RdYlBu_r"
INK = "#222222"


def draw(solution: PlateSolution, folder: Path) -> list[Path]:
    """Write the plate's map and, for a module, the cells' map and their history."""
    when = "" if solution.history is None else f" at {solution.history.time[-1]:.6g} s"
    figures = {"plate.png": _plate(solution.grid, solution.top_face, when)}
    if solution.cells is not None:
        figures["cells.png"] = _cells(solution.grid, solution.cells, when)
    if solution.history is not None:
        figures["history.png"] = _history(solution.history)
    for name, figure in figures.items():
        figure.savefig(folder / name, dpi=130, bbox_inches="tight")
    return [folder / name for name in figures]


def _plate(grid: Grid, face: Floats, when: str) -> Figure:
    figure, axes = _plan(grid, f"Top face of the plate{when}", face)
    # The sides are adiabatic, so the outermost values hold up to the edge.
    x, y = (np.r_[0, (edges[1:] + edges[:-1]) / 2, edges[-1]] * MM for edges in (grid.x, grid.y))
    bands = axes.contourf(x, y, np.pad(face, 1, mode="edge").T, levels=24, cmap=COLOURS)
    axes.add_collection(LineCollection(_channel_walls(grid), colors=INK, linewidths=0.8))
    figure.colorbar(bands, ax=axes, label="°C", format="%.4g")
    return figure


def _cells(grid: Grid, cells: Cells, when: str) -> Figure:
    figure, axes = _plan(grid, f"Mean temperature of each cell{when}", cells.mean)
    axes.add_collection(LineCollection(_channel_walls(grid), colors="grey", linewidths=0.6))
    centres = [(x * MM, y * MM) for x in cells.x for y in cells.y]
    circles = [Circle(centre, cells.diameter * MM / 2) for centre in centres]
    discs = PatchCollection(circles, cmap=COLOURS, edgecolors=INK, linewidths=0.4, zorder=3)
    discs.set_array(cells.mean.ravel())
    axes.add_collection(discs)
    for extreme in (cells.mean.argmin(), cells.mean.argmax()):
        label = f"{cells.mean.flat[extreme]:.1f}"
        axes.text(*centres[extreme], label, color="white", size=8, ha="center", va="center")
    figure.colorbar(discs, ax=axes, label="°C", format="%.4g")
    return figure


def _history(history: History) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot(title="Temperatures against time", xlabel="time (s)", ylabel="°C")
    axes.plot(
        history.time, history.t_max, color="#b2182b", lw=2, label="hottest point of the cells"
    )
    axes.plot(history.time, history.t_mean, color="#ef8a62", label="mean of the cells")
    axes.plot(history.time, history.t_min, color="#2166ac", label="coolest point of the cells")
    axes.plot(history.time, history.t_outlet, color="grey", ls="--", label="coolant at the outlet")
    axes.set_xlim(0, history.time[-1])
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _plan(grid: Grid, title: str, field: Floats) -> tuple[Figure, Axes]:
    """Axes that show the plate from above, to scale, with its ports marked."""
    length, width = grid.x[-1] * MM, grid.y[-1] * MM
    height = float(np.clip(8 * width / length + 0.8, 2.5, 8))
    figure = Figure(figsize=(10, height), layout="compressed")
    axes = figure.add_subplot(xlim=(0, length), ylim=(0, width), aspect="equal")
    axes.set(xlabel="x (mm)", ylabel="y (mm)")
    axes.set_title(f"{title}: {field.min():.1f} to {field.max():.1f} °C")
    segment = grid.segment.max(axis=2)
    for name, port in (("in", 0), ("out", segment.max())):
        i, j = np.nonzero(segment == port)
        x, outward = (0, -1) if i[0] == 0 else (length, 1)
        axes.annotate(
            name,
            (x, (grid.y[j.min()] + grid.y[j.max() + 1]) / 2 * MM),
            xytext=(outward * 44, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            arrowprops={"arrowstyle": "->" if name == "in" else "<-", "color": INK},
        )
    return figure, axes


def _channel_walls(grid: Grid) -> list[Floats]:
    """Lines between coolant and metal, seen from above."""
    wet = (grid.segment != METAL).any(axis=2)
    x, y = grid.x * MM, grid.y * MM
    across = [[(x[i + 1], y[j]), (x[i + 1], y[j + 1])] for i, j in np.argwhere(wet[1:] != wet[:-1])]
    along = [
        [(x[i], y[j + 1]), (x[i + 1], y[j + 1])] for i, j in np.argwhere(wet[:, 1:] != wet[:, :-1])
    ]
    return list(np.array(across + along))
