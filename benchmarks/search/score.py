"""The problems, their true fronts, and the share of a front that some runs find.

python benchmarks/search/score.py NAME...   works out those true fronts again
"""

import json
import sys
from pathlib import Path

import numpy as np
from other_problems import FRESH, KINKED, OTHERS, UNSEEN
from scipy.interpolate import RectBivariateSpline
from thermal_problems import PROBLEMS as THERMAL

from coolfront.search.front import REFERENCE, hypervolume, nondominated

PROBLEMS = THERMAL | {problem.name: problem for problem in OTHERS + UNSEEN + KINKED + FRESH}
FRONTS_FILE = Path(__file__).with_name("fronts.json")
FRONTS = json.loads(FRONTS_FILE.read_text())


def solve(problem, design):
    """The results that count, or None if the run fails."""
    results = problem.evaluate(design)
    wanted = {name: results[name] for name in [*problem.objectives, *problem.limits]}
    return wanted if np.isfinite(list(wanted.values())).all() else None


def shares(problem, designs, results) -> list[float]:
    """After each run. A noisy run is scored by what its design truly gives."""
    if problem.name == "noisy":
        problem = THERMAL["plate_fin"]
        results = [solve(problem, design) for design in designs]
    true, costs = FRONTS[problem.name], np.full((len(results), len(problem.objectives)), np.inf)
    for row, found in enumerate(results):
        if found is not None and problem.feasible(found):
            costs[row] = [found[name] for name in problem.objectives]
    scaled = (costs - true["ideal"]) / np.subtract(true["nadir"], true["ideal"])
    reference = np.full(costs.shape[1], REFERENCE)
    return [
        round(hypervolume(scaled[: n + 1], reference) / true["hv"], 4) for n in range(len(costs))
    ]


def evolved_front(problem):
    """Half a million random designs, then as many again close to the best so far."""
    rng, size = np.random.default_rng(0), len(problem.variables)
    units, best = rng.uniform(-0.1, 1.1, (500_000, size)).clip(0, 1), np.empty((0, size))
    for reach in np.geomspace(0.3, 0.001, 60):
        units = np.vstack([best, units])
        results = problem.evaluate_many(problem.from_unit(units))
        costs = np.column_stack([results[name] for name in problem.objectives])
        kept = np.flatnonzero(problem.feasible(results))
        kept = kept[nondominated(costs[kept])]
        best, moves = units[kept], rng.normal(0, reach, (20_000, size))
        units = (rng.choice(best, 20_000) + moves * (rng.random(moves.shape) < 0.6)).clip(0, 1)
    return costs[kept]


def interpolated_front(problem):
    """The built-in plate is too slow to search densely, so splines stand between its solves."""
    passes, (widths, speeds) = problem.variables[0], (v.from_unit for v in problem.variables[1:])
    coarse, fine, fronts = (np.linspace(0, 1, 5), np.linspace(0, 1, 12)), np.linspace(0, 1, 400), []
    width, speed = np.meshgrid(widths(coarse[0]), speeds(coarse[1]), indexing="ij")
    for count in passes.levels:
        columns = np.full(width.size, count), width.ravel(), speed.ravel()
        solved = problem.evaluate_many(
            {v.name: c for v, c in zip(problem.variables, columns, strict=True)}
        )
        results = {
            name: np.exp(RectBivariateSpline(*coarse, np.log(y).reshape(width.shape))(fine, fine))
            for name, y in solved.items()
        }
        fronts.append(
            np.stack([results[n] for n in problem.objectives], -1)[problem.feasible(results)]
        )
    return np.vstack(fronts)[nondominated(np.vstack(fronts))]


if __name__ == "__main__":
    for name in sys.argv[1:]:
        front = (interpolated_front if name == "built_in_plate" else evolved_front)(PROBLEMS[name])
        ideal, nadir = front.min(axis=0), front.max(axis=0)
        volume = hypervolume((front - ideal) / (nadir - ideal), np.full(len(ideal), REFERENCE))
        FRONTS[name] = {"ideal": ideal.tolist(), "nadir": nadir.tolist(), "hv": volume}
        print(name, FRONTS[name])
    FRONTS_FILE.write_text(json.dumps(FRONTS, indent=1) + "\n")
