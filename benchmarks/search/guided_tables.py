"""The tables of guided studies, from results/guided.

    python benchmarks/search/guided_tables.py [time] [forecasts]

`time` also measures a suggestion beside an unguided one, and `forecasts` ours beside SMT's MFK.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from cheap_models import GRADES, cheap
from guided import GUIDED, guide_designs, guided_study
from guided_peers import evaluated, mfk_forecasts
from ours import study_of
from peers import design_at
from run import records
from score import THERMAL, solve
from threadpoolctl import threadpool_limits

from coolfront.data.store import Store

SEEDS, FORECAST_FROM, FORECASTS, TIMED_AFTER = 3, 6, 200, 12


def cell(method, grade, runs):
    found = [r for r in records(method, GUIDED) if r["grade"] == grade]
    if not found:
        return ""
    by_seed = [[r["shares"][runs - 1] for r in found if r["seed"] == s] for s in range(10)]
    means = [np.mean(shares) for shares in by_seed if len(shares) == len(THERMAL)]
    return f"{np.mean(means):.3f} ± {np.std(means, ddof=1) / len(means) ** 0.5:.3f}"


def stored_tables():
    print("| guide | 6 runs | 8 | 15 | 30 | inside | weight | said not to be followed |")
    for grade in (*GRADES, "none"):
        found = [r for n in (6, 8, 15, 30) for r in records(f"coolfront-{n}", GUIDED)]
        found = [r for r in found if r["grade"] == grade]
        inside, total = np.sum([r["inside"] for r in found], axis=0)
        weight = np.mean([weight for r in found for weight in r["weights"]] or [0])
        cells = [cell(f"coolfront-{n}", grade, n) for n in (6, 8, 15, 30)]
        said = f"{sum(r['not_followed'] for r in found)} of {len(found)}"
        print("|", " | ".join([grade, *cells, f"{inside / total:.1%}", f"{weight:.2f}", said]), "|")
    print("| guide | runs | coolfront | BoTorch |")
    for grade, runs in ((grade, runs) for grade in ("close", "rough") for runs in (6, 15)):
        both = (cell(f"{tool}-15", grade, runs) for tool in ("coolfront", "BoTorch"))
        print("|", " | ".join([grade, str(runs), *both]), "|")


def told(study, problem, designs):
    results = [solve(problem, design) for design in designs]
    for design, found in zip(designs, results, strict=True):
        study.tell(design, {f"y{number}": x for number, x in enumerate(found.values())})
    return np.array([list(found.values()) for found in results])


def forecast_errors(problem, grade, seed, folder):
    """From random runs, at other random designs: the RMSE of the logarithm, ours and MFK's."""
    units = np.random.default_rng(seed).random((FORECAST_FROM + FORECASTS, len(problem.variables)))
    designs = [design_at(problem, unit) for unit in units]
    seen, others = designs[:FORECAST_FROM], designs[FORECAST_FROM:]
    study = guided_study(problem, grade, seed, FORECAST_FROM + 1, folder)
    results, model = told(study, problem, seen), study.run().model
    trials = (trial for key, trial in Store.read(folder).trials.items() if key < 0)
    lead = [{n: q.value for n, q in t.variables.items()} for t in trials if t.role != "verify"]
    true = np.array([list(solve(problem, design).values()) for design in others])
    ours = np.column_stack(list(model.centre(model.problem.space.encode(others)).values()))
    peer = mfk_forecasts(problem, cheap(problem, grade, seed), lead, seen, results, others)
    return [np.sqrt(np.mean(np.log(x / true) ** 2, axis=0)) for x in (ours, peer)]


def suggestion_seconds(problem, grade, folder, as_a_table=False):
    """The CPU time of `ask` in a study under way. A function is also run at the last design."""
    study, seconds = guided_study(problem, grade, 0, 30, folder), []
    if as_a_table:
        designs, path = guide_designs(problem, grade, 0, 1), folder.with_suffix(".csv")
        results = evaluated(problem, cheap(problem, grade), designs).tolist()
        rows = [[*designs[0], *study.spec.problem.responses]]
        rows += [[*design.values(), *own] for design, own in zip(designs, results, strict=True)]
        path.write_text("\n".join(",".join(map(str, row)) for row in rows))
        study = study_of(problem, 0, "refine", 30, folder, guides={"cheap": {"table": path}})
    for _ in range(TIMED_AFTER + 6):
        started = time.process_time()
        [suggestion] = study.ask(1)
        seconds.append(time.process_time() - started)
        told(study, problem, [suggestion.design])
    return np.mean(seconds[TIMED_AFTER:])


if __name__ == "__main__":
    stored_tables()
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        folders = (Path(scratch) / str(n) for n in range(1000))
        for name, problem in THERMAL.items() if "time" in sys.argv else ():
            ways = ("none", False), ("close", True), ("close", False)
            alone, *guided = (suggestion_seconds(problem, g, next(folders), t) for g, t in ways)
            ratios = " | ".join(f"{seconds / alone:.2f}" for seconds in guided)
            print(f"| {name} | {alone:.2f} | {ratios} |", flush=True)
        for grade in GRADES if "forecasts" in sys.argv else ():
            cases = ((problem, seed) for problem in THERMAL.values() for seed in range(SEEDS))
            ours, peer = np.hstack([forecast_errors(p, grade, s, next(folders)) for p, s in cases])
            wins = f"{np.sum(ours <= peer)} of {len(ours)}"
            print(
                f"| {grade} | {np.median(ours):.3f} | {np.median(peer):.3f} | {wins} |", flush=True
            )
