"""Table 7 of the PAR-SSM paper: three optimisers on a study's model, against its dense scan.

python benchmarks/optimisers.py [STUDY] [--seeds 30] [--plot optimisers.png]
"""

import argparse
import time
from pathlib import Path

import moocore
import numpy as np
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

import coolfront.examples
from coolfront import Study
from coolfront.data.run import results_of
from coolfront.search.front import REFERENCE, hypervolume, widths
from coolfront.search.objectives import Objectives
from coolfront.search.optimisers import NAMES, optimise
from coolfront.search.optimisers.base import Result
from coolfront.search.scan import evaluator, scan

PAPER = Path(coolfront.examples.__file__).parent / "auv_paper" / "study.toml"
MEASURES = ("IGD", "hypervolume", "feasible ratio")


def indicators(result: Result, reference: np.ndarray) -> tuple[float, float, float]:
    """The `MEASURES`, with each goal scaled so that the reference front runs from 0 to 1."""
    ideal, width = reference.min(axis=0), widths(reference)
    found, wanted = (result.costs - ideal) / width, (reference - ideal) / width
    igd = moocore.igd(found, ref=wanted) if len(found) else np.inf
    return igd, hypervolume(found, np.full(len(ideal), REFERENCE)), result.feasible_ratio


def plot(measured: dict[str, np.ndarray], path: Path) -> None:
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    for column, axes in enumerate(figure.subplots(1, len(MEASURES))):
        for position, rows in enumerate(measured.values()):
            across = position + np.linspace(-0.25, 0.25, len(rows))
            axes.plot(across, rows[:, column], "o", markersize=3, alpha=0.7)
            axes.hlines(np.median(rows[:, column]), position - 0.35, position + 0.35, "k", lw=1)
        axes.set(title=MEASURES[column], yscale="linear" if column else "log")
        axes.set_xticks(range(len(measured)), list(measured))
    figure.supxlabel("a dot for each seed; the line is the median", fontsize=9)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?", type=Path, default=PAPER)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    study = Study.load(options.study)
    verdict = study.verdict()
    problem, space = verdict.problem, verdict.problem.space
    objectives = Objectives.of(
        problem, results_of([r for r in verdict.runs if r.results], problem.responses)
    )
    evaluate = evaluator(verdict.model, objectives)

    started = time.process_time()
    scanned = scan(verdict.model, objectives, study.spec.sections.search, seed=0)
    seconds = {"scan": time.process_time() - started}
    reference, layered = evaluate(scanned.front)[0], space.layer_positions()
    branches = np.unique(scanned.front[:, layered], axis=0)

    print("optimiser  IGD mean  median  HV mean  median  feasible  every branch  archive by branch")
    measured = {}
    for name in NAMES:
        started = time.process_time()
        results = [optimise(name, space, evaluate, seed=seed) for seed in range(options.seeds)]
        seconds[name] = (time.process_time() - started) / options.seeds
        rows = measured[name] = np.array([indicators(r, reference) for r in results])
        held = np.array(
            [np.all(r.designs[:, None, layered] == branches, axis=2).sum(0) for r in results]
        )
        mean, median = rows.mean(axis=0), np.median(rows, axis=0)
        print(
            f"{name:9}{mean[0]:10.4f}{median[0]:8.4f}{mean[1]:9.4f}{median[1]:8.4f}{mean[2]:10.3f}"
            f"{held.all(axis=1).sum():8} of {options.seeds}  {held.mean(axis=0).round(1)}"
        )
    print(f"\nThe scan has {scanned.points:,} points and a front of {len(reference)}.")
    for name, spent in seconds.items():
        print(f"{name:6}{spent:6.2f} CPU s, {spent / seconds['nsga2']:.2f} of pymoo's NSGA-II")
    if options.plot:
        plot(measured, options.plot)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
