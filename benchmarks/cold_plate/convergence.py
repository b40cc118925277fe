"""Bars against cells, meshes and time steps: `python benchmarks/cold_plate/convergence.py`.

It draws docs/cold-plate-meshes.png, and takes about 1 CPU minute.
"""

import numpy as np
from common import INLET, ROOT
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from coolfront.physics.cold_plate import MODEL, ColdPlate, PlateSolution, solve

MODULE = ColdPlate(load="module")
MESH_ORDER = 4 / 3  # the lowest there can be, set by the metal's corners round the channel
SOURCE = {"x": "50 mm", "y": "27 mm", "length": "10 mm", "width": "14 mm", "power": "200 W"}
PULSES = [[0, 4], [300, 4], [300, 30], [320, 30], [320, 4], [750, 0], [750, -9], [1200, -9]]
OTHER_MESHES = {
    "flux": ColdPlate(),
    "flux at 2 m/s": ColdPlate(inlet_velocity=2),
    "flux, parallel": ColdPlate(layout="parallel"),
    "flux, parallel, at 2 m/s": ColdPlate(layout="parallel", inlet_velocity=2),
    "a source at 1 m/s": ColdPlate(
        passes=3, plate_length=0.12, plate_width=0.06, inlet_velocity=1, heat_sources=[SOURCE]
    ),
}


def report(label: str, default: PlateSolution, fine: PlateSolution, order: float) -> None:
    """The default's error against Richardson's extrapolation."""
    names = ("t_peak", "t_mean")
    ours, finer = (np.array([s.outputs[name] - INLET for name in names]) for s in (default, fine))
    peak, mean = 100 * (ours / (finer + (finer - ours) / (2**order - 1)) - 1)
    print(f"{label:32} peak rise {peak:+.2f} %, mean rise {mean:+.2f} %")


def describe(label: str, solution: PlateSolution) -> None:
    names = ("t_max", "t_min", "t_mean", "cell_spread", "pressure_drop_end")
    points = solution.boxes.size + solution.cells.field.size
    print(f"{label:10}{points:8,}", *(f"{name} {solution.outputs[name]:.2f}" for name in names))


def draw_traces(meshes: dict[float, PlateSolution]) -> None:
    figure = Figure(figsize=(10, 5), layout="constrained")
    panels = figure.subplots(2, 2, sharex=True, height_ratios=[2, 1])
    traces = [("t_max", "hottest point (°C)", "K"), ("pressure_drop", "pressure drop (Pa)", "Pa")]
    for (above, below), (name, label, unit) in zip(panels.T, traces, strict=True):
        finest = getattr(meshes[max(meshes)].history, name)
        for (mesh, solution), style in zip(meshes.items(), [":", "-", "--"], strict=True):
            time, trace = solution.history.time, getattr(solution.history, name)
            above.plot(time, trace, style, label=f"mesh {mesh:g}")
            below.plot(time, trace - finest, style)
            print(f"mesh {mesh:g}: {name} is within {np.abs(trace - finest).max():.3f} {unit}")
        above.set(ylabel=label, xlim=(0, time[-1]))
        below.set(ylabel=f"less mesh {max(meshes):g} ({unit})", xlabel="time (s)")
    panels[0, 0].legend(frameon=False)
    figure.savefig(ROOT / "docs" / "cold-plate-meshes.png", dpi=90)


def main() -> None:
    meshes = {mesh: solve(MODULE, mesh_refinement=mesh) for mesh in MODEL.meshes}
    for mesh, solution in meshes.items():
        describe(f"bars {mesh:g}", solution)
    as_cells = ColdPlate(load="module", cell_model="cells")
    cells = {mesh: solve(as_cells, mesh_refinement=mesh) for mesh in (1, 2)}
    for mesh, solution in cells.items():
        describe(f"cells {mesh:g}", solution)
    draw_traces(meshes)

    report("mesh: module as bars", meshes[1], meshes[2], MESH_ORDER)
    report("mesh: module as cells", cells[1], cells[2], MESH_ORDER)
    for label, case in OTHER_MESHES.items():
        report(f"mesh: {label}", solve(case), solve(case, mesh_refinement=2), MESH_ORDER)
    report("time step: module", meshes[1], solve(MODULE, time_refinement=2), order=2)
    pulsed = ColdPlate(load="module", current_profile=PULSES)
    report("time step: pulses", solve(pulsed), solve(pulsed, time_refinement=2), order=2)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
