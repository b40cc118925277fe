"""What each heuristic earns: `python benchmarks/search/ablations.py [NAME ...]`.

Each is taken out in turn, on seeds that had no part in any choice. It makes those of the named
studies that results/ablations lacks, or all of them, and prints the table.
"""

import json
import sys
from contextlib import ExitStack
from itertools import product
from unittest.mock import patch

import numpy as np
from ours import sections_of
from run import RESULTS, records
from score import PROBLEMS, shares, solve
from threadpoolctl import threadpool_limits

from coolfront.problem.problem import Problem
from coolfront.search.strategies.refine import STRATEGY
from coolfront.search.strategy import SearchSettings, SearchState
from coolfront.search.suggest import suggest
from coolfront.surrogates.forecaster import trainings_of
from coolfront.surrogates.gp.mixture import deviates_at

FOLDER = RESULTS / "ablations"
SEEDS = range(1000, 1006)
# The first six had no part in tuning. The others are those that a heuristic was made for.
BUDGETS = dict.fromkeys(("i_beam", "exchanger", "kursawe", "hot_area", "overshoot", "dry_out"), 20)
BUDGETS |= {"cold_plate": 15, "branin_currin": 30, "failing": 20, "hot_spot": 20}
# These guard against a rare failure, which takes more seeds to see.
RARELY = {"untried-options": "cold_plate", "exploration": "branin_currin"}
MORE_SEEDS = range(1000, 1040)
REFINE, GP = "search.strategies.refine", "surrogates.gp"
WITHOUT = {
    "nothing": {},
    "untried-options": {f"{REFINE}._UNTRIED_OPTION_WEIGHT": 1},
    "exploration": {f"{REFINE}._GreedyBatch._exploration_step": lambda *_: None},
    "sharpening": {f"{REFINE}._PICK_WEIGHT": 0},
    "front-generations": {f"{REFINE}._FRONT_STEP_SIZES": ()},
    "acquisition-generations": {f"{REFINE}._ACQUISITION_STEP_SIZES": ()},
    "exclusion-radius": {f"{GP}.ensemble.GaussianProcess.exclusion_radius": 1e-9},
    "d-optimal-start": {"search.sampling._HYPERCUBE_TRIALS": 1},
    "hyperplanes": {"search.failures._hyperplane_classifier": lambda *_: None},
    "ensemble": {f"{GP}.ensemble._MOST_MEMBERS": 1},
    "kinks": {f"{GP}.inference._KINK_MEAN": -30},
    "peaked-tails": {f"{GP}.mixture.PEAKED": 1e3},
    "floor": {f"{GP}.{module}.has_floor": lambda _: False for module in ("floor", "ensemble")},
    "outliers": {f"{GP}.ensemble._OUTLIER_PASSES": 0},
}


def study(case, seed, budget):
    """The strategy alone, without a store: its trials, and their results."""
    problem, settings = Problem(**sections_of(case)), SearchSettings(budget=budget)
    trials, results = [], []
    while len(trials) < budget:
        designs = problem.space.encode(trial.design for trial in trials)
        failed = np.array([found is None for found in results], dtype=bool)
        held = np.array([trial.role == "verify" for trial in trials], dtype=bool) & ~failed
        known = designs[seen := ~failed & ~held]
        rows = [list(results[row].values()) for row in np.flatnonzero(seen)]
        columns = np.reshape(rows, (-1, len(problem.responses))).T
        found = problem.complete(known, dict(zip(problem.responses, columns, strict=True)))
        learnt = known, found, trainings_of(problem, known, found)
        others = designs[held], designs[failed], designs[:0], len(trials)
        [trial] = suggest(SearchState(problem, settings, STRATEGY, seed, *learnt, *others), 1)
        trials.append(trial)
        results.append(solve(case, trial.design))
    return trials, results


def scored(case, trials, results):
    inside, errors = [], []
    for trial, result in zip(trials, results, strict=True):
        if result and (forecast := trial.forecast):
            pairs = zip(forecast.intervals.values(), result.values(), strict=True)
            inside += [interval.holds(value) for interval, value in pairs]
            errors.append((forecast.chance - case.feasible(result)) ** 2)
    share = shares(case, [trial.design for trial in trials], results)[-1]
    return {"share": share, "inside": round(np.mean(inside), 3), "brier": round(np.mean(errors), 4)}


def make(name, problems, seeds):
    made = {(record["problem"], record["seed"]) for record in records(name, FOLDER)}
    with ExitStack() as patches, threadpool_limits(1):
        for target, value in WITHOUT[name].items():
            patches.enter_context(patch(f"coolfront.{target}", value))
        deviates_at.cache_clear()
        for problem, seed in sorted(set(product(problems, seeds)) - made):
            found = scored(case := PROBLEMS[problem], *study(case, seed, BUDGETS[problem]))
            with (FOLDER / f"{name}.jsonl").open("a") as log:
                print(json.dumps({"problem": problem, "seed": seed} | found), file=log)


def figures(name, key):
    found = {(r["problem"], r["seed"]): r[key] for r in records(name, FOLDER)}
    return np.array([[found.get((p, seed), np.nan) for seed in SEEDS] for p in BUDGETS])


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:] or WITHOUT:
        make(name, BUDGETS, SEEDS)
    for name, problem in RARELY.items():
        for own in ("nothing", name):
            make(own, [problem], MORE_SEEDS)
            found = [r["share"] for r in records(own, FOLDER) if r["problem"] == problem]
            print(
                f"{problem} without {own}: {np.sum(np.less(found, 0.8))} of {len(found)} below 0.8"
            )
    print("| without | change of the score | most on | inside | Brier score |")
    for name in WITHOUT:
        change = figures(name, "share") - figures("nothing", "share")
        means, error = change.mean(axis=1), change.std(ddof=1) / change.size**0.5
        worst = f"{list(BUDGETS)[means.argmin()]} {means.min():+.3f}"
        inside, brier = (figures(name, key).mean() for key in ("inside", "brier"))
        print(
            f"| {name} | {means.mean():+.3f} ± {error:.3f} | {worst} | {inside:.1%} | {brier:.3f} |"
        )
