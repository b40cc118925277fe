"""The tables of docs/benchmarks.md, from results/."""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from other_problems import FRESH, KINKED, OTHERS, UNSEEN
from run import RESULTS, records
from thermal_problems import PROBLEMS as THERMAL

from coolfront.search.lookahead import WORTHWHILE

METHODS = ("coolfront", "BoTorch", "Optuna", "NSGA-II", "Sobol", "par-ssm")
LEAST_IN_A_BIN = 50
FOLDER = Path(sys.argv[1]) if sys.argv[1:] else RESULTS


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |")


def shares(method, name, runs):
    own = "coolfront-15" if (method, runs) == ("coolfront", 15) else method
    found = records(own, FOLDER if own.startswith("coolfront") else RESULTS)
    return np.array([r["shares"][:runs][-1] for r in found if r["problem"] == name])


def error(values):
    return values.std(ddof=1) / len(values) ** 0.5


def share_table(names, runs, methods=METHODS):
    """`lead` is ours less the best peer's, in standard errors of that difference."""
    row(f"{runs} runs", *methods, "lead")
    row(*["---"] * (len(methods) + 2))
    found = {name: [shares(method, name, runs) for method in methods] for name in names}
    for name, (ours, *peers) in found.items():
        best = max(peers, key=np.mean)
        lead = (ours.mean() - best.mean()) / np.hypot(error(ours), error(best))
        row(name, *(f"{x.mean():.3f} ± {error(x):.3f}" for x in (ours, *peers)), f"{lead:+.1f}")
    means = np.mean([[x.mean() for x in columns] for columns in found.values()], axis=0)
    row("mean", *(f"{mean:.3f}" for mean in means), "")
    print()


def calibration(studies):
    inside, total = np.sum([study["inside"] for study in studies], axis=0)
    print(f"{inside / total:.1%} of {total} results fell inside their 90 % interval")
    for name in dict.fromkeys(study["problem"] for study in studies):
        inside, total = np.sum([s["inside"] for s in studies if s["problem"] == name], axis=0)
        print(f"  {name} {inside / total:.0%}", end="")
    chances = np.array([pair for study in studies for pair in study["chances"]])
    print("\n")
    row("stated chance", "runs", "mean", "feasible")
    row(*["---"] * 4)
    edges = [0, 0.2, 0.4, 0.6, 0.8, 0.95, 1]
    bins = np.digitize(chances[:, 0], edges[1:-1])
    for index in np.unique(bins):
        stated, met = chances[bins == index].mean(axis=0)
        count = f"{(bins == index).sum()}" + " (few)" * int((bins == index).sum() < LEAST_IN_A_BIN)
        row(f"{edges[index]} to {edges[index + 1]}", count, f"{stated:.2f}", f"{met:.2f}")
    print()


def advice(studies):
    expected, real = np.array([pair for study in studies for pair in study["advice"]]).T
    row("expected gain", "times", "its median", "real median", "real mean", "real gain over 2 %")
    row(*["---"] * 6)
    edges = [0, WORTHWHILE / 2, WORTHWHILE, 2 * WORTHWHILE, 0.1, np.inf]
    for low, high in pairwise(edges):
        own = (low <= expected) & (expected < high)
        figures = np.median(expected[own]), np.median(real[own]), real[own].mean()
        worthwhile = f"{np.mean(real[own] >= WORTHWHILE):.0%}"
        row(f"{low:.0%} to {high:.0%}", own.sum(), *(f"{x:.1%}" for x in figures), worthwhile)
    print(f"The advice was right {np.mean((expected >= WORTHWHILE) == (real >= WORTHWHILE)):.0%}")


if __name__ == "__main__":
    share_table(THERMAL, 15, (*METHODS[:2], "Ax", *METHODS[2:-1]))
    share_table(THERMAL, 30, (*METHODS[:2], "Ax", *METHODS[2:]))
    for problem in (*THERMAL, "branin_currin", *(problem.name for problem in KINKED + FRESH)):
        early, late = (shares("coolfront", problem, runs) for runs in (15, 30))
        print(f"{problem}: {early.mean():.3f}, at worst {early.min():.2f}; then {late.mean():.3f}")
    share_table([problem.name for problem in OTHERS], 30)
    share_table(unseen := [problem.name for problem in UNSEEN], 30)
    ours = records("coolfront", FOLDER) + records("coolfront-15", FOLDER)
    calibration(ours)
    calibration([study for study in ours if study["problem"] in unseen])
    advice(ours)
