"""Small studies that several test modules share."""

import csv
import json
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from textwrap import dedent

import numpy as np
import psutil

from coolfront import Study
from coolfront.problem.problem import Problem
from coolfront.search.strategies.catalogue import strategy_for
from coolfront.search.strategy import Learner, SearchSettings, SearchState
from coolfront.search.suggest import suggest
from coolfront.surrogates.forecaster import trainings_of

PLATE = """
[variables]
width = { range = [2, 8], unit = "mm" }
speed = { range = [0.1, 1.0], unit = "m/s", scale = "log" }

[constants]
power = "100 W"

[responses]
t_max = { unit = "degC", goal = "min", max = 60 }
dp = { unit = "Pa", goal = "min" }
"""

SECTIONS = tomllib.loads(PLATE)

FUNCTION = """
import json, os, pathlib, time

def simulate(inputs):
    with pathlib.Path(__file__).with_name("calls.jsonl").open("a") as log:
        print(json.dumps(inputs), file=log)
    width, speed, power = inputs["width"], inputs["speed"], inputs["power"]
    {extra}
    t_max = 25 + 0.3 * power / (width * speed) ** 0.5
    return dict(t_max=t_max, dp=900 * speed**1.7 / width, rest=2)
"""


def plate(width, speed, power=100):
    return {"t_max": 25 + 0.3 * power / (width * speed) ** 0.5, "dp": 900 * speed**1.7 / width}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text), encoding="utf-8")
    return path


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def function_study(folder, budget=6, extra="pass", search="", simulator="", entries=PLATE):
    write(folder / "sim.py", FUNCTION.format(extra=extra))
    sections = (
        f'[simulator]\npython = "sim.py:simulate"\n{simulator}\n[search]\nbudget = {budget}\n'
    )
    return write(folder / "study.toml", entries + sections + search)


def calls(folder):
    log = folder / "calls.jsonl"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def plate_rows(count, seed=0):
    rng = np.random.default_rng(seed)
    shares = (np.argsort(rng.random((count, 2)), axis=0) + 0.5) / count
    designs = [(round(2 + 6 * a, 3), round(0.1 * 10**b, 4)) for a, b in shares.tolist()]
    return [[f"R{n}", *design, *plate(*design).values()] for n, design in enumerate(designs, 1)]


def table_study(folder, rows, header="case,width,speed,t_max,dp", data="", entries=PLATE):
    lines = [header, *(",".join(map(str, row)) for row in rows)]
    write(folder / "runs.csv", "\n".join(lines) + "\n")
    return write(folder / "study.toml", f'{entries}[data]\ntables = ["runs.csv"]\n{data}\n')


def verdict_of(path):
    return Study.load(path).verdict()


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def start(*arguments, **options):
    """The command in a process of its own."""
    command = [sys.executable, "-m", "coolfront", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, **pipes, **options)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def problem_of(variables, responses, **more):
    return Problem.model_validate({"variables": variables, "responses": responses, **more})


def explore(problem, solve, seed=0, batch=1, learner=None, **settings):
    """Run a strategy without a store. Returns each suggestion with its results, None if failed."""
    settings, made = SearchSettings(**settings), []
    while True:
        done = [(s, results) for s, results in made if results is not None]
        designs = problem.space.encode(s.design for s, _ in done)
        measured = {n: np.array([r[n] for _, r in done], dtype=float) for n in problem.measured}
        state = SearchState(
            problem,
            settings,
            strategy_for(settings, problem.space),
            seed,
            designs,
            problem.complete(designs, measured),
            trainings=trainings_of(problem, designs, measured),
            pending=designs[:0],
            failed=problem.space.encode(s.design for s, results in made if results is None),
            skipped=designs[:0],
            spent=len(made),
            refined=sum(s.role == "refine" for s, _ in made),
            learner=learner or Learner(),
        )
        if not (suggestions := suggest(state, batch)):
            return made
        made += [(s, solve(**s.design)) for s in suggestions]


def small_plate(budget):
    return f"""[variables]
        channel_width = {{ range = [5, 8], unit = "mm" }}
        [responses]
        t_max = {{ goal = "min" }}
        [simulator]
        model = "cold_plate"
        finer = false
        [search]
        budget = {budget}"""
