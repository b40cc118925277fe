"""CPU time and error of steady solves, mesh included, beside FEniCSx on a ladder of meshes.

    python benchmarks/fins/speed.py PYTHON_WITH_FENICSX

Errors are against FEniCSx's P3-P2 elements on a fine mesh. The two codes take turns on each shape,
and each time is the least of three.
"""

import sys
import time

import numpy as np
from common import REFERENCE, errors, fenicsx, shape, steady
from threadpoolctl import threadpool_limits

from coolfront.physics.fins import Fins, solve

SHAPES = 6
LADDERS = {2: (1.0, 0.8, 0.65), 3: (2.2, 1.9, 1.7, 1.3)}  # by degree, the scales of the cell sizes


def quickest(solver, *arguments):
    return min((solver(*arguments) for _ in range(3)), key=lambda answer: answer["seconds"])


def checked(case):
    started = time.process_time()
    solution = solve(case)
    seconds = time.process_time() - started
    return {**solution.outputs, "cells": len(solution.fields.mesh.cells), "seconds": seconds}


def stable_cases(fins):
    cases = (Fins(outlines=shape(fins, index), sides="symmetry") for index in range(100))
    stable = (case for case in cases if not solve(case).outputs["shedding"])
    return [next(stable) for _ in range(SHAPES)]


def compare(fins, peer):
    rows = {}
    for case in stable_cases(fins):
        exact = peer(case, **REFERENCE)
        answers = {"coolfront": quickest(steady, case), "with stability": quickest(checked, case)}
        for degree, scales in LADDERS.items():
            answers |= {(degree, scale): quickest(peer, case, scale, degree) for scale in scales}
        for name, answer in answers.items():
            squared = np.mean(np.square(errors(answer, exact)))
            rows.setdefault(name, []).append([answer["cells"], answer["seconds"], squared])
    table = {name: np.mean(row, axis=0) ** [1, 1, 0.5] for name, row in rows.items()}

    print(f"\n{fins} fin(s)\n{'':24}{'cells':>8}{'CPU s':>8}{'rms error %':>13}")
    for name, (cells, seconds, error) in table.items():
        label = name if isinstance(name, str) else f"FEniCSx P{name[0]} scale {name[1]}"
        print(f"{label:24}{cells:8.0f}{seconds:8.3f}{error:13.3f}")
    (_, ours, our_error), (_, with_check, _) = table["coolfront"], table["with stability"]
    for degree, scales in LADDERS.items():
        _, seconds, error = np.log([table[degree, scale] for scale in scales]).T
        # Beyond the ladder this takes its nearest rung.
        equal = np.exp(np.interp(np.log(our_error), np.sort(error), seconds[np.argsort(error)]))
        ratios = f"{equal / ours:.2f} times as long, and {equal / with_check:.2f} with our check"
        print(f"P{degree} at equal error: {equal:.3f} s, {ratios}")


if __name__ == "__main__":
    with threadpool_limits(1), fenicsx(sys.argv[1]) as solver:
        for count in (1, 5):
            compare(count, solver)
