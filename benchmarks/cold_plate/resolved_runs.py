"""Solve plates by resolved CFD, and add them to cold_plate_resolved.csv.

`python benchmarks/cold_plate/resolved_runs.py [RUN ...]` runs the rows that the table lacks.
Delete a row to have it run again. It needs OpenFOAM and pyamg.
"""

import csv
import json
import math
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from resolved.flow import AVERAGED, solve_flow
from resolved.heat import solve_heat
from resolved.mesh import mesh_of
from resolved.plates import PLATES

TABLE = Path(__file__).parents[2] / "tests" / "physics" / "data" / "cold_plate_resolved.csv"
INLET = 25.0
TURBULENT_FROM = 1500
INPUTS = (
    *("layout", "passes", "path", "channel_width", "channel_height", "header_width"),
    *("header_height", "port_diameter", "port_position", "plate_length", "plate_width"),
    *("plate_thickness", "base_thickness", "lid_conductivity", "inlet_velocity", "power"),
    *("density", "viscosity", "conductivity", "heat_capacity"),
)
RESULTS = ("pressure_drop", "t_max", "t_mean", "t_min", "shares", "drift", "cells", "cpu_seconds")


def run(plate, folder):
    """`plate` has the inlet's Reynolds number. The power warms the coolant by 2 K."""
    width, height = plate["channel_width"], plate["channel_height"]
    diameter = plate.get("port_diameter", 2 * width * height / (width + height))
    area = math.pi * diameter**2 / 4 if "port_diameter" in plate else width * height
    viscosity, reynolds = plate["viscosity"] / plate["density"], plate["reynolds"]
    speed = round(reynolds * viscosity / diameter, 3)
    power = round(2 * plate["density"] * plate["heat_capacity"] * speed * area, 1)
    plate = {"inlet_velocity": speed, "power": power} | plate

    mesh = plate_mesh(plate, diameter)
    started, iterations = sum(os.times()[:4]), 300 if "port_diameter" in plate else 400
    is_turbulent = reynolds >= TURBULENT_FROM
    flow = solve_flow(mesh, speed, diameter, viscosity, is_turbulent, iterations, folder)
    rises, areas, carried = solve_heat(mesh, flow, plate)
    if abs(carried - 1) > 0.01:
        raise RuntimeError(f"the coolant carries away {carried:.1%} of the heat")

    earlier, drop = flow.drops[-2 * AVERAGED :].reshape(2, -1).mean(axis=1)
    temperatures = rises.max(), np.average(rises, weights=areas), rises.min()
    found = [plate["density"] * drop, *(INLET + rise for rise in temperatures)]
    results = [f"{value:.5g}" for value in found]
    results += [" ".join(f"{share:.4g}" for share in shares_of(plate, mesh, flow))]
    results += [f"{drop / earlier - 1:.4f}", flow.cells, round(sum(os.times()[:4]) - started)]
    inputs = plate | {"path": json.dumps(plate["path"]) if "path" in plate else ""}
    return [inputs.get(name, "") for name in INPUTS] + results


def plate_mesh(plate, diameter):
    """In developed flow the first cell's centre lies at y+ = 0.5, or at 2 behind round ports."""
    width, height = plate["channel_width"], plate["channel_height"]
    at_inlet = viscous_length(diameter, plate["reynolds"])
    wall_sizes = [min(at_inlet, width / 42, height / 42)] * 3
    if "port_diameter" in plate:
        reynolds = plate["reynolds"] * math.pi * diameter / (2 * plate["passes"] * (width + height))
        in_pass = viscous_length(2 * width * height / (width + height), reynolds)
        viscous = 4 * np.array([at_inlet, in_pass, min(at_inlet, in_pass)])
        wall_sizes = np.minimum(viscous, [diameter / 45, width / 9, height / 22])
    refinement = plate.get("refinement", 1)
    return mesh_of(plate, np.divide(wall_sizes, refinement), growth=1.45 ** (1 / refinement))


def viscous_length(diameter, reynolds):
    """By Blasius's friction."""
    return diameter / (reynolds * math.sqrt(0.316 / 8 * reynolds**-0.25))


def shares_of(plate, mesh, flow):
    if plate["layout"] != "parallel":
        return []
    cut = flow.fluxes[0][np.searchsorted(mesh.edges[0], plate["plate_length"] / 2)].sum(axis=1)
    edges = np.linspace(0, plate["plate_width"], plate["passes"] + 1)
    return np.histogram(mesh.centres[1], edges, weights=cut)[0] / cut.sum()


def main(wanted):
    for name in wanted or PLATES:
        if any(line.startswith(f"{name},") for line in TABLE.read_text().splitlines()):
            continue
        role, plate = PLATES[name]
        with tempfile.TemporaryDirectory() as scratch:
            row = [name, role, *run(plate, Path(scratch))]
        with TABLE.open("a", newline="") as table:
            csv.writer(table, lineterminator="\n").writerow(row)
        print(*row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
