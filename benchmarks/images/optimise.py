"""What the search adds to the front of an example's whole data set, by the solver.

python benchmarks/images/optimise.py five_fins FOLDER [--workers N] [--least 0.3 0.1]
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from coolfront import Study
from coolfront.cli.terminal import progress_bar
from coolfront.examples import copy_example
from coolfront.search.front import knee, nondominated


def front_of(runs) -> np.ndarray:
    """Rows of heat and pressure drop, by rising heat."""
    points = np.array([[run.results["heat"], run.results["pressure_drop"]] for run in runs])
    front = points[nondominated(points * [-1, 1])]
    return front[np.argsort(front[:, 0])]


def knee_heat(front: np.ndarray) -> float:
    return front[knee(front * [-1, 1], np.ones(2), np.zeros(len(front))), 0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example", choices=["fins", "five_fins"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--least", type=float, nargs=2, default=(0, 0), help="thickness, radius")
    arguments = parser.parse_args()
    path, _ = copy_example(arguments.example, arguments.folder)
    least = "[4, 5], min_thickness = {}, min_tip_radius = {} }}".format(*arguments.least)
    path.write_text(path.read_text("utf-8").replace("[4, 5] }", least), "utf-8")
    with progress_bar() as watch:
        verdict = Study.load(path).run(workers=arguments.workers, watch=watch)
    given = [run for run in verdict.runs if run.role == "imported"]
    sought = [run for run in verdict.runs if run.role != "imported" and run.results]
    before, after = front_of(given), front_of(sought)
    for whose, front in (("the data set's", before), ("the new front's", after)):
        heat = knee_heat(front)
        # The data set's front is joined by straight lines, which favours it. Ours is one real run.
        # Beyond its most heat, it is charged only that shape's pressure drop.
        old = np.interp(heat, *before.T)
        new = after[after[:, 0] >= heat, 1].min()
        print(f"At {whose} knee, heat {heat:.3f}: {old:.4f} to {new:.4f} ({new / old - 1:+.1%})")
    print(f"Most heat: {before[-1, 0]:.3f} to {after[-1, 0]:.3f}")
    print(verdict.track_record, verdict.advice.text, *verdict.notes, sep="\n")

    figure = Figure(figsize=(7, 4.4), layout="constrained")
    axes = figure.subplots()
    for runs, colour, label in ((given, "#9aa5b1", "random"), (sought, "#1f6fb2", "searched")):
        points = [[run.results[name] for run in runs] for name in ("heat", "pressure_drop")]
        axes.plot(*points, ".", ms=3, color=colour, label=f"{len(runs):,} {label} shapes")
    axes.plot(*before.T, color="#5d6b79", lw=1, label="front of the random shapes")
    best = verdict.recommended.results
    axes.plot(best["heat"], best["pressure_drop"], "*", ms=14, color="#e08e0b", label="recommended")
    axes.set(xlabel="heat", ylabel="pressure drop")
    axes.legend()
    figure.savefig(arguments.folder / "front.png", dpi=100)
