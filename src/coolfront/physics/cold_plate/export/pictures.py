"""Pictures of a solved cold plate."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch, Polygon
from matplotlib.ticker import MaxNLocator

from coolfront.arrays import Floats
from coolfront.geometry.plans import MM, rectangle
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.export.drawing import (
    bores,
    box_outlines,
    channel_outlines,
    has_ports_in_lid,
    port_centres,
)
from coolfront.physics.cold_plate.fields import Cells, History, PlateFields
from coolfront.physics.cold_plate.grid import centres

COLOURS = "RdYlBu_r"
INK = "#222222"
LABEL = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}


def draw(solution: PlateFields, folder: Path) -> list[Path]:
    """Write the plate's map, the split between parallel passes, and a module's map and history."""
    when = "" if solution.history is None else f" at {solution.history.time[-1]:.6g} s"
    figures = {"plate.png": _plate(solution, when)}
    if solution.case.has_headers:
        figures["flow.png"] = _split(solution, when)
    if solution.cells is not None:
        figures["cells.png"] = _cells(solution, solution.cells, when)
    if solution.history is not None:
        figures["history.png"] = _history(solution.history, solution.case.current_profile)
    for name, figure in figures.items():
        figure.savefig(folder / name, dpi=130, bbox_inches="tight")
    return [folder / name for name in figures]


def _plate(solution: PlateFields, when: str) -> Figure:
    grid, face = solution.grid, solution.top_face
    extremes = np.array([face.min(), face.max(), *solution.under_sources])
    figure, axes = _plan(solution.case, f"Top face of the plate{when}", extremes)
    # The sides are adiabatic, so the outermost values hold up to the edge.
    x, y = (np.r_[0, centres(edges), edges[-1]] * MM for edges in (grid.x, grid.y))
    bands = axes.contourf(x, y, np.pad(face, 1, mode="edge").T, levels=24, cmap=COLOURS)
    _outline(axes, channel_outlines(grid), INK, min(0.8, 20 / solution.fractions.size))
    for source, hottest in zip(solution.case.heat_sources, solution.under_sources, strict=True):
        _outline(axes, [rectangle(source.x_span, source.y_span)], INK, 1.8)
        place = source.x * MM, source.y_span[1] * MM
        axes.annotate(f"peak {hottest:.1f}", place, size=8, ha="center", va="center", bbox=LABEL)
    figure.colorbar(bands, ax=axes, label="°C", format="%.4g")
    return figure


def _split(solution: PlateFields, when: str) -> Figure:
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.add_subplot(title=f"Share of the flow in each pass{when}", ylabel="%")
    count = solution.fractions.size
    axes.bar(np.arange(1, count + 1), 100 * solution.fractions, color="#2166ac")
    axes.axhline(100 / count, color=INK, ls="--", lw=1, label="an even split")
    axes.set_xlabel("pass, counted along y")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside lower right", frameon=False)
    return figure


def _cells(solution: PlateFields, cells: Cells, when: str) -> Figure:
    figure, axes = _plan(solution.case, f"Mean temperature of each cell{when}", cells.mean)
    _outline(axes, channel_outlines(solution.grid), "grey", 0.6)
    case, places = solution.case, MM * cells.centres.reshape(-1, 2)
    shapes: list[Patch] = [Circle(place, MM * case.cell_diameter / 2) for place in places]
    shapes = shapes if case.is_cylinder else [Polygon(box) for box in box_outlines(case)]
    drawn = PatchCollection(shapes, cmap=COLOURS, edgecolors=INK, linewidths=0.4, zorder=3)
    drawn.set_array(cells.mean.ravel())
    axes.add_collection(drawn)
    for extreme in (cells.mean.argmin(), cells.mean.argmax()):
        label = f"{cells.mean.flat[extreme]:.1f}"
        axes.annotate(label, places[extreme], size=8, ha="center", va="center", bbox=LABEL)
    figure.colorbar(drawn, ax=axes, label="°C", format="%.4g")
    return figure


def _history(history: History, profile: list[list[float]] | None) -> Figure:
    figure = Figure(figsize=(7, 5 if profile else 4), layout="constrained")
    heights = [3, 1] if profile else [1]
    panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    axes, time = panels[0], history.time
    axes.set(title="Temperatures against time", ylabel="°C", xlim=(0, time[-1]))
    axes.plot(time, history.t_max, color="#b2182b", lw=2, label="hottest point of the cells")
    axes.plot(time, history.t_mean, color="#ef8a62", label="mean of the cells")
    axes.plot(time, history.t_min, color="#2166ac", label="coolest point of the cells")
    axes.plot(time, history.t_outlet, color="grey", ls="--", label="coolant at the outlet")
    if profile:
        panels[1].plot(*np.array(profile).T, color=INK, lw=1)
        panels[1].set_ylabel("current (A)")
    for panel in panels:
        panel.grid(alpha=0.3)
    panels[-1].set_xlabel("time (s)")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _plan(case: ColdPlate, title: str, field: Floats) -> tuple[Figure, Axes]:
    """Axes that show the plate from above, to scale, with its ports marked."""
    length, width = case.plate_length * MM, case.plate_width * MM
    height = float(np.clip(8 * width / length + 0.8, 2.5, 8))
    figure = Figure(figsize=(10, height), layout="compressed")
    axes = figure.add_subplot(xlim=(0, length), ylim=(0, width), aspect="equal")
    axes.set(xlabel="x (mm)", ylabel="y (mm)")
    ports = port_centres(case)
    headroom = 44 if np.isclose(ports[:, 1], width).any() else 6
    axes.set_title(f"{title}: {field.min():.1f} to {field.max():.1f} °C", pad=headroom)
    _outline(axes, bores(case), INK, 0.8)
    for name, port in zip(("in", "out"), ports, strict=True):
        if has_ports_in_lid(case):
            radius = MM * (case.port_diameter or 0) / 2
            axes.add_patch(Circle(port, radius, fill=False, ec=INK, ls="--", zorder=4))
            axes.annotate(name, port, ha="center", va="center", bbox=LABEL, zorder=5)
            continue
        outwards = np.isclose(port, (length, width)).astype(float) - np.isclose(port, 0)
        axes.annotate(
            name,
            port.clip(0, (length, width)),
            xytext=outwards * (44, 32),
            textcoords="offset points",
            ha="center",
            va="center",
            arrowprops={"arrowstyle": "->" if name == "in" else "<-", "color": INK},
        )
    return figure, axes


def _outline(axes: Axes, polygons: list[Floats], colour: str, width: float) -> None:
    lines = PolyCollection(polygons, facecolors="none", edgecolors=colour, linewidths=width)
    axes.add_collection(lines)
