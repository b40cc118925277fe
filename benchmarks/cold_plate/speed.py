"""CPU time of the cold plate, beside OpenFOAM: `python benchmarks/cold_plate/speed.py [MESH]`.

MESH is that of the OpenFOAM example: coarse (the default; 1 CPU minute in all), medium or fine.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from common import WATER, cpu_seconds
from openfoam_runs import run_openfoam
from threadpoolctl import threadpool_limits

from coolfront.physics.cold_plate import ColdPlate, solve


def seconds(case: ColdPlate, repeats: int = 3, **refinement: float) -> float:
    return min(cpu_seconds(partial(solve, case, **refinement)) for _ in range(repeats))


def beside_openfoam(mesh: str) -> None:
    for layout in ("serpentine", "parallel"):
        design = {"layout": layout, "passes": 5, "inlet_velocity": 0.06}
        with tempfile.TemporaryDirectory() as scratch:
            run = run_openfoam(design | {"channel_width": 6, "mesh": mesh}, Path(scratch))
        peer, ours = float(run["cpu_seconds"]), seconds(ColdPlate(**design, coolant=WATER), 10)
        print(
            f"{layout}: {ours:.3f} s; OpenFOAM on {run['cells']} cells {peer:.1f} s, "
            f"{peer / ours:.0f} times as long"
        )


def ten_times_the_battery_cells() -> None:
    # The same flow for each cell.
    large = {"cell_rows": 15, "cells_per_row": 50, "plate_length": 1.1, "plate_width": 0.33}
    large |= {"passes": 15, "inlet_velocity": 1.0}
    for model in ("bars", "cells"):
        few = seconds(ColdPlate(load="module", cell_model=model))
        many = seconds(ColdPlate(load="module", cell_model=model, **large), repeats=1)
        print(f"75 and 750 cells as {model}: {few:.2f} and {many:.2f} s, {many / few:.1f} times")


def ten_times_the_mesh_cells() -> None:
    case = ColdPlate()
    few, many = (solve(case, mesh_refinement=mesh).boxes.size for mesh in (1, 2.01))
    fast, slow = seconds(case, 10), seconds(case, mesh_refinement=2.01)
    print(
        f"{few:,} and {many:,} boxes ({many / few:.1f} times): {fast:.3f} and {slow:.3f} s, "
        f"{slow / fast:.1f} times"
    )


def ten_times_the_channels() -> None:
    """Copper microchannels under a die, on a plate that widens with their number."""

    def plate(count: int) -> ColdPlate:
        sizes = {"channel_width": 2e-4, "channel_height": 0.003, "plate_thickness": 0.006}
        sizes |= {"plate_length": 0.055, "plate_width": count * 4e-4, "header_width": 0.005}
        sizes |= {"header_height": count * 5e-5, "port_diameter": 6e-4 * count**0.5}
        die = {"x": "27.5 mm", "y": f"{0.2 * count} mm", "length": "30 mm"}
        die |= {"width": f"{0.3 * count} mm", "power": 7 * count}
        others = {"plate_material": "copper", "flow_rate": count * 2.5e-7, "heat_sources": [die]}
        return ColdPlate(layout="parallel", passes=count, **sizes, **others)

    for count in (10, 30):
        few, many = seconds(plate(count)), seconds(plate(10 * count), repeats=2)
        print(
            f"{count} and {10 * count} channels: {few:.2f} and {many:.2f} s, {many / few:.1f} times"
        )


def a_path_beside_the_serpentine() -> None:
    serpentine = ColdPlate()
    path = ColdPlate(layout="path", path=serpentine.centreline.tolist())
    ours, peer = seconds(path, 10), seconds(serpentine, 10)
    print(f"the default plate as a path: {ours:.3f} s, {ours / peer:.1f} times the serpentine's")


if __name__ == "__main__":
    with threadpool_limits(1):
        beside_openfoam(sys.argv[1] if sys.argv[1:] else "coarse")
        ten_times_the_battery_cells()
        ten_times_the_mesh_cells()
        ten_times_the_channels()
        a_path_beside_the_serpentine()
