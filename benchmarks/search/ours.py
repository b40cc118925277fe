"""A coolfront study with default settings, through `ask` and `tell`."""

import tempfile
import time
from pathlib import Path

import numpy as np
from score import shares, solve

from coolfront import Study
from coolfront.data.store import Store
from coolfront.search.lookahead import RUNS_AHEAD, lookahead, total_improvement
from coolfront.study.snapshot import Snapshot

ADVICE_AFTER = (9, 12, 15, 18, 21, 24)
KEYS = {"continuous": "range", "discrete": "levels", "categorical": "choices"}


def sections_of(problem, first_goal=()):
    """It is told no units, and its responses are numbered, so that no name can help it."""
    variables = {
        v.name: {KEYS[v.kind]: list(v.bounds or v.levels), "scale": "log" if v.log else "linear"}
        for v in problem.variables
    }
    responses = {
        f"y{number}": ({"goal": "min"} if name in problem.objectives else {})
        | ({"max": problem.limits[name]} if name in problem.limits else {})
        for number, name in enumerate(dict.fromkeys([*problem.objectives, *problem.limits]))
    }
    responses["y0"].update(first_goal)
    return {"variables": variables, "responses": responses}


def study_of(problem, seed, strategy, budget, folder, first_goal=(), **more):
    search = {"strategy": strategy, "budget": budget}
    return Study.create(
        folder, seed=seed, search=search, **sections_of(problem, first_goal), **more
    )


def expected_gain(study):
    search_state = Snapshot.take(study.spec, Store.read(study.out)).assessment.state
    gains = [proposal.improvement for proposal in lookahead(search_state)]
    return None if None in gains else total_improvement(gains)


def study(problem, seed, strategy, budget):
    """With each result's interval, each run's chance, and the gain expected of further runs."""
    designs, results, seconds, inside, chances, advice = [], [], [], [], [], {}
    with tempfile.TemporaryDirectory() as folder:
        loaded = study_of(problem, seed, strategy, budget, Path(folder))
        while True:
            started = time.process_time()
            if not (suggestions := loaded.ask(1)):
                break
            seconds.append(time.process_time() - started)
            [suggestion] = suggestions
            designs.append(suggestion.design)
            results.append(found := solve(problem, suggestion.design))
            told = found and {f"y{number}": x for number, x in enumerate(found.values())}
            loaded.tell(suggestion, told, failure=None if found else "it failed")
            if found and suggestion.forecast:
                inside.append(
                    sum(i.holds(told[n]) for n, i in suggestion.forecast.intervals.items())
                )
                chances.append([round(suggestion.forecast.chance, 3), int(problem.feasible(found))])
            if strategy == "refine" and len(designs) in ADVICE_AFTER and budget == 30:
                advice[len(designs)] = expected_gain(loaded)
    curve = shares(problem, designs, results)
    return {
        "shares": curve,
        "seconds": round(float(np.mean(seconds[-15:])), 3),
        "inside": [sum(inside), len(inside) * len(loaded.spec.problem.responses)],
        "chances": chances,
        "advice": [
            [round(gain, 5), round(1 - curve[n - 1] / (curve[n - 1 + RUNS_AHEAD] or 1), 5)]
            for n, gain in advice.items()
            if gain is not None and curve[n - 1] > 0
        ],
    }
