"""The least pump power within the limits: `python benchmarks/search/one_goal.py [METHOD ...]`.

It makes the studies of those methods that results/one_goal lacks, and prints the table.
"""

import json
import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from ours import study_of
from peers import PEERS
from run import RESULTS, records
from score import FRONTS, PROBLEMS, solve
from threadpoolctl import threadpool_limits

FOLDER = RESULTS / "one_goal"
NAMES = ("plate_fin", "microchannel", "cold_plate", "built_in_plate", "failing", "hot_spot")
SEEDS = {"coolfront-10": 10, "coolfront-15": 10, "BoTorch-15": 5, "Optuna-15": 5}
CLOSE = 1.05


def ours(problem, seed, budget):
    with tempfile.TemporaryDirectory() as folder:
        study = study_of(problem, seed, "refine", budget, Path(folder))
        while suggestions := study.ask(1):
            found = yield suggestions[0].design
            told = found and {f"y{number}": x for number, x in enumerate(found.values())}
            study.tell(suggestions[0], told, failure=None if found else "it failed")


def shares(method, name, seed):
    """After each run: the optimum over the best feasible result, and 0 while there is none."""
    problem = replace(PROBLEMS[name], objectives=PROBLEMS[name].objectives[-1:])
    (tool, budget), [goal] = method.split("-"), problem.objectives
    proposer = PEERS[tool](problem, seed) if tool in PEERS else ours(problem, seed, int(budget))
    found, values = None, []
    for _ in range(int(budget)):
        found = solve(problem, proposer.send(found))
        values.append(found[goal] if found and problem.feasible(found) else np.inf)
    return (FRONTS[name]["ideal"][-1] / np.minimum.accumulate(values)).round(4).tolist()


def table(runs):
    methods = f"coolfront-{runs}", "BoTorch-15", "Optuna-15"
    print(f"| {runs} runs | coolfront | BoTorch | Optuna |\n|---|---|---|---|")
    found = [
        [
            [r["shares"][runs - 1] for r in records(m, FOLDER) if r["problem"] == name]
            for m in methods
        ]
        for name in NAMES
    ]
    for name, columns in zip(NAMES, found, strict=True):
        cells = (f"{np.mean(x):.3f} ± {np.std(x, ddof=1) / len(x) ** 0.5:.3f}" for x in columns)
        print("|", " | ".join([name, *cells]), "|")
    pooled = [np.concatenate(column) for column in zip(*found, strict=True)]
    print("| mean |", " | ".join(f"{x.mean():.3f}" for x in pooled), "|")
    print("| within 5 % |", " | ".join(f"{np.mean(x >= 1 / CLOSE):.0%}" for x in pooled), "|\n")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for method, name in product(sys.argv[1:], NAMES):
        made = {r["seed"] for r in records(method, FOLDER) if r["problem"] == name}
        for seed in sorted(set(range(SEEDS[method])) - made):
            with threadpool_limits(1):
                record = {"problem": name, "seed": seed, "shares": shares(method, name, seed)}
            with (FOLDER / f"{method}.jsonl").open("a") as log:
                print(json.dumps(record), file=log)
    table(10)
    table(15)
