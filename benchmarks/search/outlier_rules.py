"""What each rule for outliers earns: `python benchmarks/search/outlier_rules.py`.

The runs are those of searches, clean or with errors planted in them.
"""

from contextlib import ExitStack
from itertools import product
from unittest.mock import patch

import numpy as np
from ablations import study
from ours import sections_of
from score import PROBLEMS
from threadpoolctl import threadpool_limits

from coolfront.problem.problem import Problem
from coolfront.surrogates.base import Training
from coolfront.surrogates.gp import GaussianProcess

NAMES = (
    "plate_fin",
    "cold_plate",
    "hot_spot",
    "noisy",
    "i_beam",
    "exchanger",
    "dry_out",
    "hot_area",
)
SEEDS, RUNS = range(1000, 1004), (14, 28)
WITHOUT = {
    "nothing": {},
    "far values": {"outliers._FAR_OUT": np.inf},
    "small misses": {"outliers._FALSE_ALARM_RATES": {0.1: 0.02}},
    "leverage": {"outliers._FAR_LEVERAGE": np.inf},
    "further outliers": {"outliers._FURTHER_OUTLIER_FACTOR": 1},
    "neighbours": {"outliers.CONFIRMING_DISTANCE": -1},
    "more passes": {"ensemble._OUTLIER_PASSES": 1},
}


def tables():
    for name, seed in product(NAMES, SEEDS):
        space = Problem(**sections_of(PROBLEMS[name])).space
        trials, results = study(PROBLEMS[name], seed, max(RUNS))
        designs = space.encode(trial.design for trial in trials)
        for values, runs in product(np.transpose([list(r.values()) for r in results]), RUNS):
            yield space, designs[:runs], values[:runs]


def outliers(space, designs, values, rows, factor):
    """How many of these rows are named when they are so many times too large, and of the others."""
    values = values * np.where(np.isin(np.arange(len(values)), rows), factor, 1)
    named = set(GaussianProcess.fit(Training.of(space, designs, values)).outliers)
    return len(named & set(rows)) / max(len(rows), 1), len(named - set(rows))


if __name__ == "__main__":
    print("| without | clean tables with an alarm | one run 20 % off | two runs in a wrong unit |")
    with threadpool_limits(1):
        made = list(tables())
        for name, changes in WITHOUT.items():
            rng, found = np.random.default_rng(0), []
            with ExitStack() as patches:
                for target, value in changes.items():
                    patches.enter_context(patch(f"coolfront.surrogates.gp.{target}", value))
                for table in made:
                    rows = rng.permutation(np.flatnonzero(table[2]))[:2].tolist()
                    off, slipped = outliers(*table, rows[:1], 1.2), outliers(*table, rows, 1000)
                    found.append([outliers(*table, [], 1)[1] > 0, off[0], slipped[0]])
            print(
                f"| {name} |",
                " | ".join(f"{x:.0%}" for x in np.mean(found, axis=0)),
                "|",
                flush=True,
            )
    print(len(made), "tables")
