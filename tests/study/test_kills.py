"""Kills at random moments lose and repeat nothing, by the ledger that the solver itself keeps.

A command is never run twice. A function lives in its worker, and has finished once its outcome is
saved: only the call that a killed worker had in hand, and had not yet saved, may be made again.
"""

import json
import os
import random
import sqlite3
import sys
from collections import Counter
from contextlib import closing
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import checkpoints
import pytest
from killer import VICTIMS, Killer, draw_moments
from studies import PLATE, function_study, plate, read_csv, verdict_of, write

from coolfront import Study
from coolfront.data.store import Store
from coolfront.processes.outcome import Outcome
from coolfront.surrogates.saving import load_model

SOLVER = """
import fcntl, json, os, sys, time

def simulate(inputs):
    width, speed, mesh = inputs["width"], inputs["speed"], inputs.get("mesh", 0)
    call = dict(design=[width, speed], pid=os.getpid(), serial=time.monotonic_ns() // 1000)
    with open(os.path.join(os.environ["LEDGER"], f"{width} {speed} {mesh}"), "a") as ledger:
        try:
            fcntl.flock(ledger, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            call["overlaps"] = True
        print(json.dumps(call), file=ledger, flush=True)
        time.sleep(0.4 if round(1000 * width) % 4 == 0 else 0.02)  # some outlast a restart
    t_max, dp = 25 + 30 / (width * speed) ** 0.5, 900 * speed**1.7 / width
    return dict(t_max=t_max, dp=dp, serial=call["serial"])

if __name__ == "__main__":
    with open("design.json") as design, open("results.json", "w") as results:
        json.dump(simulate(json.load(design)), results)
"""
FUNCTION = 'python = "sim.py:simulate"'
COMMAND = f"command = {json.dumps([sys.executable, '-I', '-S', 'sim.py'])}"
BUDGET = 12
GUIDED = "finer = { mesh = 1 }\n[guides.coarse]\nconstants = { mesh = -1 }\nbudget = 12\n"


class Kind(NamedTuple):
    simulator: str
    workers: int
    strategy: str = ""
    is_guided: bool = False

    @property
    def is_repeatable(self):
        """With several workers, a search depends on the order in which their results arrive."""
        return self.workers == 1 or self.strategy

    def study(self, folder):
        write(folder / "sim.py", SOLVER)
        search = f"[search]\nbudget = {BUDGET}\n{self.strategy}\n"
        simulator = f"[simulator]\n{self.simulator}\n{GUIDED * self.is_guided}"
        entries = PLATE.replace("[constants]", "[constants]\nmesh = 0") if self.is_guided else PLATE
        return write(folder / "study.toml", entries + search + simulator)


KINDS = [
    Kind(FUNCTION, 1),
    Kind(COMMAND, 2, 'strategy = "sample"'),
    Kind(FUNCTION, 3, 'strategy = "sample"'),
    Kind(COMMAND, 3),
    Kind(FUNCTION, 1, is_guided=True),
    Kind(COMMAND, 2, is_guided=True),
]


@pytest.fixture
def survive(tmp_path, monkeypatch):
    """Kill and check one study after another, until so many kills have landed."""
    Study.load(function_study(tmp_path)).run()  # imports all that a coordinator will need
    write(tmp_path / "site" / "checkpoints.py", Path(checkpoints.__file__).read_text())
    write(tmp_path / "site" / "sitecustomize.py", "import checkpoints; checkpoints.in_a_worker()")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)

    def survive(kinds, wanted, per_study):
        kills, visits, calm = [], {}, {}
        for seed, kind in enumerate(cycle(kinds)):
            if len(kills) >= wanted and kind == kinds[0]:
                break
            path, rng = kind.study(tmp_path / f"seed{seed}" / "study"), random.Random(seed)
            (ledger := tmp_path / f"seed{seed}" / "ledger").mkdir()
            monkeypatch.setenv("LEDGER", str(ledger))
            # The first study of a kind is left in peace, and shows the checkpoints.
            moments = draw_moments(visits[kind], per_study, rng) if kind in visits else set()
            killer = Killer(path, kind.workers, moments, rng)
            killer.run()
            visits[kind] = killer.visits
            kills += killer.kills
            print(f"seed {seed}: {len(kills)} kills so far")
            verdict = verdict_of(path)
            check_solves(verdict, path, ledger, killer.kills if kind.simulator == FUNCTION else [])
            check_files(verdict, path.with_suffix(".results"))
            if kind.is_repeatable:
                assert summary(verdict) == calm.setdefault(kind, summary(verdict))
        return kills

    with TemporaryDirectory() as short_path:
        monkeypatch.setenv(checkpoints.ADDRESS, f"{short_path}/killer")
        yield survive


def check_solves(verdict, path, ledger, excusing_kills):
    runs = verdict.runs
    assert ([run.status for run in runs], verdict.spent) == (["done"] * BUDGET, BUDGET)
    for run in runs:
        assert run.results == pytest.approx(plate(**run.design))

    pages = [[*map(json.loads, page.read_text().splitlines())] for page in ledger.iterdir()]
    calls = sorted((call for page in pages for call in page), key=lambda call: call["serial"])
    assert [call for call in calls if "overlaps" in call] == []

    solves = [o for o in Store.read(path.with_suffix(".results")).observations if o.outputs]
    stored = {
        o.outputs["serial"].value: [o.inputs[n].value for n in runs[0].design] for o in solves
    }
    assert len(stored) == BUDGET + sum(g.runs for g in verdict.guides.values()) + len(verdict.finer)
    assert stored == {page[-1]["serial"]: page[-1]["design"] for page in pages}
    outcomes = filter(None, map(Outcome.find, path.with_suffix(".results").glob("*/0*")))
    assert {o.outputs["serial"].value for o in outcomes if not o.failure} == set(stored)

    last_of = {call["pid"]: call for call in calls}
    cut_short = [last_of.get(kill.worker) for kill in excusing_kills]
    assert [call for page in pages for call in page[:-1] if call not in cut_short] == []


def check_files(verdict, out):
    assert verdict.state == "finished"
    with closing(sqlite3.connect(out / "study.db")) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    for name, runs in {"runs.csv": verdict.runs, "front.csv": verdict.front}.items():
        assert [row["id"] for row in read_csv(out / name)] == [run.id for run in runs]
    assert f"{BUDGET} runs" in (out / "report.html").read_text(encoding="utf-8")
    load_model(out / "model")
    assert [*out.rglob("*.edited*")] == []


def summary(verdict):
    return [(run.role, run.design, run.results, run.forecast) for run in verdict.runs]


def test_twenty_kills_lose_and_repeat_nothing(survive):
    survive(KINDS[:2], wanted=20, per_study=15)


def test_kills_lose_and_repeat_no_run_of_a_guide_or_of_the_finer_mesh(survive):
    survive(KINDS[4:5], wanted=10, per_study=15)


@pytest.mark.slow
@pytest.mark.timeout(7200)
def test_a_thousand_kills_lose_and_repeat_nothing(survive):
    kills = survive(KINDS, wanted=1000, per_study=30)
    phases, victims = Counter(k.phase for k in kills), Counter(k.victim for k in kills)
    print(phases, victims, f"{len({kill.checkpoint for kill in kills})} checkpoints", sep="\n")
    assert min(phases[phase] for phase in checkpoints.PHASES) >= 50
    assert min(victims[victim] for victim in VICTIMS) >= 100
