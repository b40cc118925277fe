"""What each rule for outliers earns: `python benchmarks/search/outlier_rules.py`.

The runs are those of searches and of random tables, clean or with errors planted in them.
"""

from contextlib import ExitStack
from itertools import product
from unittest.mock import patch

import numpy as np
from ablations import study
from ours import sections_of
from score import PROBLEMS, solve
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
SEEDS, RUNS, TABLE_ROWS = range(1000, 1004), (14, 28), 60
WITHOUT = {
    "nothing": {},
    "far values": {"outliers._FAR_OUT": np.inf},
    "small misses": {"outliers._FALSE_ALARM_RATES": {0.1: 0.02}},
    "leverage": {"outliers._FAR_LEVERAGE": np.inf},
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
        designs = space.from_unit_cube(np.random.default_rng(seed).random((TABLE_ROWS, len(space))))
        results = [solve(PROBLEMS[name], space.decode(design)) for design in designs]
        for values in np.transpose([list(found.values()) for found in results]):
            yield space, designs, values


def named(space, designs, values, factors):
    """The outliers, when the rows among `factors` are so many times too large."""
    values = values * [factors.get(row, 1) for row in range(len(values))]
    return GaussianProcess.fit(Training.of(space, designs, values)).outliers.keys()


def outcomes(table, rng):
    a, b = rng.permutation(np.flatnonzero(table[2]))[:2].tolist()
    return [
        100 * len(named(*table, {})),
        100 * (a in named(*table, {a: 1.2})),
        50 * len(named(*table, {a: 1000, b: 1000}) & {a, b}),
        100 * (a in named(*table, {a: 1.2, b: 1000})),
    ]


if __name__ == "__main__":
    print(
        "| without | false alarms in 100 tables | 20 % off | wrong unit | 20 % off, beside that |"
    )
    with threadpool_limits(1):
        made = list(tables())
        for name, changes in WITHOUT.items():
            with ExitStack() as patches:
                for target, value in changes.items():
                    patches.enter_context(patch(f"coolfront.surrogates.gp.{target}", value))
                rng = np.random.default_rng(0)
                means = np.mean([outcomes(table, rng) for table in made], axis=0)
            print(f"| {name} |", " | ".join(f"{x:.1f}" for x in means), "|", flush=True)
    print(len(made), "tables")
