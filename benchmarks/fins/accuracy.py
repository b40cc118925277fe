"""The error of the default mesh over the supported range, in per cent.

    python benchmarks/fins/accuracy.py steady PYTHON_WITH_FENICSX
    python benchmarks/fins/accuracy.py shedding

Steady flows, stable or not, are held against FEniCSx's P3-P2 elements. Time averages are held
against this solver with every cell and step halved.
"""

import sys
import time

import numpy as np
from common import errors, fenicsx, shape, steady
from threadpoolctl import threadpool_limits

from coolfront.physics.fins import Fins, solve

STEADY = [(1, 0.05), (1, 10), (5, 0.7), (10, 10), (20, 0.7), (20, 10)]  # reynolds, prandtl
STEADY_SHAPES = [(1, 101), (1, 102), (1, 103), (5, 101)]  # none was used to choose the mesh
SHEDDING = [(1, 4, 10), (1, 7, 10), (1, 11, 10), (1, 1, 30), (5, 1, 25)]  # fins, shape, reynolds
SHEDDING += [(1, 0, 100), (1, 5, 100), (1, 7, 100)]  # only the first was used to choose the mesh


def against_fenicsx(python):
    print("reynolds prandtl  worst error: heat, pressure_drop")
    with fenicsx(python) as peer:
        for reynolds, prandtl in STEADY:
            inputs = {"reynolds": reynolds, "prandtl": prandtl, "sides": "symmetry"}
            cases = [Fins(outlines=shape(*key), **inputs) for key in STEADY_SHAPES]
            found = [errors(steady(case), peer(case, scale=0.6, degree=3)) for case in cases]
            heat, drop = np.abs(found).max(axis=0)
            print(f"{reynolds:8g}{prandtl:8g}{heat:10.2f}{drop:8.2f}", flush=True)


def against_refinement():
    print("fins shape reynolds  error: heat, pressure_drop; energy_error %, CPU s")
    for fins, index, reynolds in SHEDDING:
        case, started = Fins(outlines=shape(fins, index), reynolds=reynolds), time.process_time()
        found = solve(case).outputs
        seconds = time.process_time() - started
        heat, drop = errors(found, solve(case, mesh_refinement=2).outputs)
        figures = f"{heat:10.2f}{drop:8.2f}{100 * found['energy_error']:8.2f}{seconds:8.1f}"
        print(f"{fins:4}{index:6}{reynolds:9}{figures}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        against_fenicsx(sys.argv[2]) if sys.argv[1] == "steady" else against_refinement()
