"""Held-out errors on real CFD runs, from a few of them with and without a guide.

    python benchmarks/search/guided_real.py [TWO_MESHES.csv]

The `auv` example's 21 Fluent runs are guided by the built-in plate. The optional table has a coarse
and a fine mesh's results for each design, as in github.com/toporefiona/coldplate-cfd.
"""

import csv
import sys
import tempfile
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from coolfront import Study, examples
from coolfront.data.store import Store
from coolfront.study.snapshot import Snapshot
from coolfront.surrogates import kinds
from coolfront.surrogates.base import predictive_interval

SPLITS = 60
AUV = Path(examples.__file__).parent / "auv"
PLATE = {
    "model": "cold_plate",
    "inputs": {"passes": "N", "channel_width": "w", "inlet_velocity": "v", "channel_height": "h"},
    "outputs": {"Tmax": "t_max", "dT": "t_spread", "dp": "pressure_drop"},
    "constants": {"load": "module"},
    "budget": 40,
}


def auv(folder):
    sections = tomllib.loads((AUV / "study.toml").read_text(encoding="utf-8"))
    sections["data"] = {"tables": [AUV / "runs.csv"]}
    return Study.create(folder, **sections, guides={"plate": PLATE})


def two_meshes(folder, path):
    with Path(path).open(encoding="utf-8") as table:
        header = next(csv.reader(table))
    fine = {name.split("_fine")[0]: name for name in header if "_fine" in name}
    return Study.create(
        folder,
        variables={"n_channels": {"range": [6, 16], "step": 1}, "u_in_m_s": {"range": [0.1, 0.3]}},
        responses={name: {"column": column, "goal": "min"} for name, column in fine.items()},
        data={"tables": [path]},
        guides={
            "coarse": {
                "table": path,
                "outputs": {n: c.replace("fine", "coarse") for n, c in fine.items()},
            }
        },
    )


def held_out(training, count):
    """The mean and the median over the splits of the RMSE, and the results inside intervals."""
    errors, inside = [], []
    for seed in range(SPLITS):
        order = np.random.default_rng(seed).permutation(len(training))
        seen, unseen = training.rows(order[:count]), training.rows(order[count:])
        value, low, high = predictive_interval(kinds.fit(seen, 0), unseen.designs)
        errors.append(np.sqrt(np.mean((value - unseen.values) ** 2)))
        inside.append(np.mean((low <= unseen.values) & (unseen.values <= high)))
    return np.mean(errors), np.median(errors), np.mean(inside)


def report(study):
    study.ask(1)
    trainings = Snapshot.take(study.spec, Store.read(study.out)).assessment.state.trainings
    print("| response | runs | mean RMSE alone | guided | ratio | of medians | inside | alone |")
    for name, training in trainings.items():
        for count in (3, 6):
            alone, guided = held_out(replace(training, guides=()), count), held_out(training, count)
            ratios = f"{guided[0] / alone[0]:.2f} | {guided[1] / alone[1]:.2f}"
            errors, inside = (
                f"{alone[0]:.3g} | {guided[0]:.3g}",
                f"{guided[2]:.0%} | {alone[2]:.0%}",
            )
            print(f"| {name} | {count} | {errors} | {ratios} | {inside} |")
    print({name: trust.weight for name, trust in study.verdict().guides.items()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        report(auv(Path(scratch) / "auv"))
        for path in sys.argv[1:]:
            report(two_meshes(Path(scratch) / "meshes", path))
