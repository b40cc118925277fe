"""The three image networks on one split of an example's shapes, each timed beside the solver.

    python benchmarks/images/networks.py five_fins FOLDER [--epochs cnn=30,xception=4] [--size 64]

Trained networks are kept in FOLDER, and the same command resumes.
"""

import argparse
import time
import tomllib
from pathlib import Path

import numpy as np

from coolfront import Study
from coolfront.cli.terminal import progress_bar
from coolfront.examples import copy_example
from coolfront.geometry.family import outlines_of
from coolfront.physics.fins import Fins, solve
from coolfront.study.spec import StudySpec
from coolfront.studyfile.origin import Origin
from coolfront.surrogates.kinds import IMAGE_KINDS

FORECASTS = {"sdfnet": 2000, "cnn": 500, "xception": 128}
SOLVES = 20


def cpu_ms_each(work, items) -> float:
    started = time.process_time()
    work(items)
    return 1e3 * (time.process_time() - started) / len(items)


def forecast_ms(model, count: int) -> float:
    """From anchors to intervals and the novelty flag, on shapes that have not been drawn yet."""
    space, rng = model.problem.space, np.random.default_rng(1)
    warm_up, designs = (space.from_unit_cube(rng.random((n, 1))) for n in (64, count))
    model.forecast(warm_up)
    return cpu_ms_each(lambda rows: (model.forecast(rows), model.extrapolates(rows)), designs)


def solver_ms(model) -> float:
    space = model.problem.space
    shapes = [space.decode(design)["shape"] for design in model.designs[: SOLVES + 1]]
    cases = [Fins(outlines=outlines_of(shape)) for shape in shapes]
    solve(cases.pop())
    return cpu_ms_each(lambda all_cases: [solve(case) for case in all_cases], cases)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example", choices=["fins", "five_fins"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kinds", default=",".join(IMAGE_KINDS))
    parser.add_argument("--epochs", default="", help="KIND=N,... in place of the defaults")
    parser.add_argument("--size", type=int, help="of the pictures, in pixels")
    arguments = parser.parse_args()
    epochs = dict(pair.split("=") for pair in arguments.epochs.split(",") if pair)
    path, _ = copy_example(arguments.example, arguments.folder)
    print(
        "| network | pixels | epochs | weights | training, min | test R² | mean error, % | "
        "inside 90 % | ms a forecast | times faster than the solver |"
    )
    for kind in arguments.kinds.split(","):
        written = tomllib.loads(path.read_text())
        written["training"] |= {"epochs": int(epochs[kind])} if kind in epochs else {}
        written["training"] |= {"size": arguments.size}
        study = Study(StudySpec.of(written, Origin(path.parent)), path.with_suffix(".results"))
        with progress_bar() as watch:
            comparison = study.fit([kind], watch=watch)
        scores = list(comparison.models.values())
        details, each = scores[0].details, forecast_ms(comparison.model, FORECASTS[kind])
        cells = [
            *(kind, details["size"][0], details["epochs"], f"{details['weights']:,}"),
            f"{details['training_seconds'] / 60:.1f}",
            ", ".join(f"{score.q2:.4f}" for score in scores),
            ", ".join(f"{score.details['percent_error']:.2f}" for score in scores),
            ", ".join(f"{score.coverage:.0%}" for score in scores),
            *(f"{each:.2g}", f"{solver_ms(comparison.model) / each:.0f}"),
        ]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
