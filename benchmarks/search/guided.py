"""Studies with a flawed cheap model as their guide. `guided_tables.py` reports on them.

    python benchmarks/search/guided.py [--methods coolfront-6,BoTorch] [--grades close]

Those that are in results/guided already are not made again. Delete a file to measure it anew.
"""

import argparse
import json
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
from cheap_models import GRADES, cheap
from ours import study_of
from run import RESULTS, records
from score import PROBLEMS, THERMAL, shares, solve
from threadpoolctl import threadpool_limits

from coolfront.data.store import Store

GUIDED = RESULTS / "guided"
GUIDE_RUNS = 100
# Our search plans by its budget, so each budget is a study of its own.
METHODS = {
    "coolfront-6": ["close"],
    "coolfront-8": ["rough"],
    "coolfront-15": [*GRADES, "none"],
    "coolfront-30": ["misleading", "none"],
    "BoTorch-15": ["close", "rough"],
}


def guided_study(problem, grade, seed, budget, folder):
    """The guide's outputs are numbered as the responses are. The grade "none" has no guide."""
    if grade == "none":
        return study_of(problem, seed, "refine", budget, folder)
    model, names = (
        cheap(problem, grade, seed),
        dict.fromkeys([*problem.objectives, *problem.limits]),
    )

    def guide(inputs):
        results = model({name: np.array([value]) for name, value in inputs.items()})
        return {f"y{number}": results[name] for number, name in enumerate(names)}

    guides = {"cheap": {"python": guide, "budget": GUIDE_RUNS}}
    return study_of(problem, seed, "refine", budget, folder, guides=guides)


def guide_designs(problem, grade, seed, budget):
    """Where our guide is run before the reference's first run."""
    with tempfile.TemporaryDirectory() as folder:
        guided_study(problem, grade, seed, budget, Path(folder)).ask(1)
        trials = Store.read(Path(folder)).trials
    guides = (trials[key] for key in sorted(trials, reverse=True) if key < 0)
    return [{name: given.value for name, given in trial.variables.items()} for trial in guides]


def ours(problem, grade, seed, budget):
    designs, results, seconds, inside = [], [], [], []
    with tempfile.TemporaryDirectory() as folder:
        study = guided_study(problem, grade, seed, budget, Path(folder))
        while len(designs) < budget:
            started = time.process_time()
            [suggestion] = study.ask(1)
            seconds.append(round(time.process_time() - started, 3))
            designs.append(suggestion.design)
            results.append(found := solve(problem, suggestion.design))
            told = found and {f"y{number}": x for number, x in enumerate(found.values())}
            study.tell(suggestion, told, failure=None if found else "it failed")
            if found and suggestion.forecast:
                inside += [i.holds(told[n]) for n, i in suggestion.forecast.intervals.items()]
        verdict = study.verdict()
    return {
        "shares": shares(problem, designs, results),
        "seconds": seconds,
        "inside": [sum(inside), len(inside)],
        "weights": [w for guide in verdict.guides.values() for w in guide.weight.values()],
        "not_followed": any("was not followed" in note for note in verdict.notes),
        "suspects": len(verdict.suspect),
    }


def botorch(problem, grade, seed, budget):
    from guided_peers import multi_task_study

    lead = guide_designs(problem, grade, seed, budget)
    designs, results = multi_task_study(problem, cheap(problem, grade, seed), lead, seed, budget)
    return {"shares": shares(problem, designs, results)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", default=",".join(METHODS))
    parser.add_argument("--grades", help="by default, those of each method in the tables")
    parser.add_argument("--problems", default=",".join(THERMAL))
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 10), metavar=("FROM", "UP_TO"))
    parser.add_argument("--out", type=Path, default=GUIDED)
    arguments = parser.parse_args()
    arguments.out.mkdir(exist_ok=True, parents=True)
    pairs = [
        (method, grade)
        for method in arguments.methods.split(",")
        for grade in (arguments.grades.split(",") if arguments.grades else METHODS[method])
    ]
    names = arguments.problems.split(",")
    for seed, (method, grade), name in product(range(*arguments.seeds), pairs, names):
        case, (tool, budget) = {"problem": name, "grade": grade, "seed": seed}, method.split("-")
        is_made = any(case.items() <= r.items() for r in records(method, arguments.out))
        if is_made or (tool, grade) == ("BoTorch", "none"):
            continue
        with threadpool_limits(1):
            found = (ours if tool == "coolfront" else botorch)(
                PROBLEMS[name], grade, seed, int(budget)
            )
        with (arguments.out / f"{method}.jsonl").open("a") as log:
            print(json.dumps(case | found), file=log)
        print(method, name, grade, seed, found["shares"][-1], flush=True)
