"""The share of the true front that the default search finds, beside Sobol points.

python benchmarks/search/run.py [SEEDS]
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from thermal_problems import PROBLEMS, Problem

from coolfront import Study
from coolfront.search.front import hypervolume

FRONTS = json.loads(Path(__file__).with_name("thermal_fronts.json").read_text())
METHODS = {"coolfront": "", "Sobol": 'strategy = "sample"\ninitial = "sobol"'}
BUDGETS = (15, 30)


def study_text(problem: Problem, seed: int, budget: int, method: str) -> str:
    lines = [f"seed = {seed}", "[search]", f"budget = {budget}", METHODS[method]]
    for variable in problem.variables:
        key = {"continuous": "range", "discrete": "levels", "categorical": "choices"}[variable.kind]
        lines += [
            f"[variables.{variable.name}]",
            f"{key} = {list(variable.bounds or variable.levels)}",
        ]
        lines += ['scale = "log"'] * variable.log
    for name in dict.fromkeys([*problem.objectives, *problem.limits]):
        lines += [f"[responses.{name}]", 'goal = "min"' * (name in problem.objectives)]
        lines += [f"max = {problem.limits[name]}"] if name in problem.limits else []
    return "\n".join(lines)


def search(problem: Problem, seed: int, budget: int, method: str) -> tuple[float, list[bool]]:
    """The share of the front, and whether each result fell inside its forecast interval."""
    feasible, held = [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "study.toml")
        path.write_text(study_text(problem, seed, budget, method))
        study = Study.load(path)
        while suggestions := study.ask(1):
            for suggestion in suggestions:
                results = problem.evaluate(suggestion.design)
                study.tell(suggestion, results)
                intervals = suggestion.forecast.intervals if suggestion.forecast else {}
                held += [interval.holds(results[name]) for name, interval in intervals.items()]
                if problem.feasible(results):
                    feasible.append([results[name] for name in problem.objectives])
    true = FRONTS[problem.name]
    ideal, nadir = np.array(true["ideal"]), np.array(true["nadir"])
    scaled = (np.reshape(feasible, (-1, len(ideal))) - ideal) / (nadir - ideal)
    return hypervolume(scaled, np.full(len(ideal), 1.1)) / true["hv"], held


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 5)
    print(
        f"{'method':10} budget"
        + "".join(f"{name:>16}" for name in PROBLEMS)
        + "    mean  in interval"
    )
    for method in METHODS:
        for budget in BUDGETS:
            outcomes = [
                [search(p, seed, budget, method) for seed in seeds] for p in PROBLEMS.values()
            ]
            shares = np.array([[share for share, _ in row] for row in outcomes])
            held = [hit for row in outcomes for _, hits in row for hit in hits]
            cells = [
                f"{row.mean():8.3f} ± {row.std(ddof=1) / len(row) ** 0.5:.3f}" for row in shares
            ]
            inside = f"{np.mean(held):13.0%}" if held else ""
            print(f"{method:10}{budget:7}{''.join(cells)}{shares.mean():8.3f}{inside}", flush=True)
