"""Replay the paper's fits at 15, 16 and 21 runs, and let the term search try to find its equations.

The paper's Q² is leave-one-out with the terms held fixed. For searched terms, the honest Q² repeats
the search without each run in turn.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from coolfront import Study
from coolfront.surrogates.base import Training
from coolfront.surrogates.kinds import ranked

STAGES = (15, 16, 21)
TOLERANCES = {"Tmax": 0.02, "dT": 0.02, "dp": 0.002}


def replay(training: Training, name: str) -> str:
    paper = training.response
    free = {"terms": None, "q2_tolerance": TOLERANCES[name], "scale": paper.scale or "linear"}
    [(_, fixed)] = ranked(["rsm"], training, seed=0)
    [(model, honest)] = ranked(
        ["rsm"], replace(training, response=paper.model_copy(update=free)), seed=0
    )
    found, wanted = model.details(name), set(paper.terms or [])
    differences = [f"+{term}" for term in found["terms"] if term not in wanted]
    differences += [f"-{term}" for term in paper.terms or [] if term not in found["terms"]]
    return (
        f"{len(training):4}  {name:5}{fixed.r2:8.3f}{fixed.q2:8.3f}{found['searched_q2']:11.3f}"
        f"{honest.q2:9.3f}  {'no: ' + ' '.join(differences) if differences else 'yes'}"
    )


def main() -> None:
    verdict = Study.load(Path(__file__).with_name("study.toml")).verdict()
    space = verdict.problem.space
    print("           paper's terms     searched terms")
    print("runs  of         R2      Q2  Q2 as seen   honest  finds the paper's terms?")
    for count in STAGES:
        runs = verdict.runs[:count]
        designs = space.encode(run.design for run in runs)
        for name, response in verdict.problem.measured.items():
            values = np.array([run.results[name] for run in runs])
            print(replay(Training.of(space, designs, values, response), name))


if __name__ == "__main__":
    main()
