"""The OpenFOAM example with and without its guide: the share of the best known front, run by run.

That front is of all the studies' runs together.
"""

import tempfile
import tomllib
from pathlib import Path

import numpy as np

from coolfront import Study, examples
from coolfront.search.front import hypervolume_ratio, nondominated

EXAMPLE = Path(examples.__file__).parent / "openfoam_cold_plate"
SEEDS, BUDGETS = 3, {"guided": 8, "alone": 16}


def costs_of(way, seed, folder):
    """Of each run in turn, and infinite where it is not feasible."""
    sections = tomllib.loads((EXAMPLE / "guided.toml").read_text(encoding="utf-8"))
    sections["simulator"] |= {"template": EXAMPLE / "case", "finer": None}
    sections |= {"seed": seed, "search": {"budget": BUDGETS[way]}}
    sections["guides"] = sections["guides"] if way == "guided" else None
    verdict = Study.create(folder, **sections).run(workers=1)
    goals = verdict.problem.goals
    return np.array([[r.results[n] if r.feasible else np.inf for n in goals] for r in verdict.runs])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        studies = {
            way: [costs_of(way, seed, Path(scratch) / f"{way}{seed}") for seed in range(SEEDS)]
            for way in BUDGETS
        }
    every = np.vstack([costs for own in studies.values() for costs in own])
    every = every[np.isfinite(every).all(axis=1)]
    front, spread = every[nondominated(every)], np.ptp(every, axis=0)
    for way, own in studies.items():
        for runs in range(1, BUDGETS[way] + 1):
            share = np.mean([hypervolume_ratio(costs[:runs], front, spread) for costs in own])
            print(f"| {way} | {runs} | {share:.3f} |")
