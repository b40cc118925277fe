"""How close the pick comes to the best design for a target or a weight on the first goal.

    python benchmarks/search/preferences.py [FIRST_SEED LAST_SEED]

The best design is the pick among those of the true front. The regret is the length of what a pick
lacks of it in each goal, with the true front scaled to [0, 1]. A search that is told the preference
is set beside one that is not, whose runs are then picked from by the same rule.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from ours import study_of
from score import THERMAL, evolved_front, solve
from threadpoolctl import threadpool_limits

from coolfront.search.front import knee, nondominated

TARGETS = (0.15, 0.3, 0.5)  # along the first goal, from its best value on the front to its worst
WEIGHTS = (4, 0.25)


def searched(problem, seed, budget, preference):
    """The goals of the feasible runs."""
    costs = []
    with tempfile.TemporaryDirectory() as folder:
        study = study_of(problem, seed, "refine", budget, Path(folder), preference)
        while suggestions := study.ask(1):
            found = solve(problem, suggestions[0].design)
            study.tell(suggestions[0], {f"y{n}": x for n, x in enumerate(found.values())})
            costs += [[found[n] for n in problem.objectives]] * bool(problem.feasible(found))
    return np.reshape(costs, (-1, len(problem.objectives)))


def pick(costs, preference):
    weights = np.ones(costs.shape[1])
    weights[0] = preference.get("weight", 1)
    traded = slice(int("target" in preference), None)
    costs = costs[costs[:, 0] <= max(preference.get("target", np.inf), costs[:, 0].min())]
    costs = costs[nondominated(costs[:, traded])]
    return costs[knee(costs[:, traded], weights[traded], np.zeros(len(costs)))]


def regret(costs, front, preference):
    if not len(costs):
        return 1.0
    lack = (pick(costs, preference) - pick(front, preference)) / np.ptp(front, axis=0)
    return min(np.linalg.norm(lack.clip(min=0)), 1.0)


if __name__ == "__main__":
    first, last = map(int, sys.argv[1:] or (0, 4))
    print("| preference | problem | told, 12 runs | not told, 12 runs | not told, 24 runs |")
    with threadpool_limits(1):
        for name, problem in THERMAL.items():
            front, found = evolved_front(problem), {"target": [], "weight": []}
            levels = front[:, 0].min() + np.ptp(front[:, 0]) * np.array(TARGETS)
            preferences = [{"target": x} for x in levels.tolist()] + [
                {"weight": x} for x in WEIGHTS
            ]
            for seed in range(first, last + 1):
                plain = [searched(problem, seed, budget, {}) for budget in (12, 24)]
                for preference in preferences:
                    studies = searched(problem, seed, 12, preference), *plain
                    found[next(iter(preference))].append(
                        [regret(x, front, preference) for x in studies]
                    )
            for kind, regrets in found.items():
                cells = (f"{mean:.3f}" for mean in np.mean(regrets, axis=0))
                print("|", " | ".join([kind, name, *cells]), "|", flush=True)
