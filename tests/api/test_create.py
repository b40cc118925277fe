"""A study that is built in code, with a function in memory as its simulator."""

import math
import runpy
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pytest
from matplotlib.figure import Figure
from studies import SECTIONS, function_study, plate, read_csv, start, wait_for, write
from verdicts import noted

from coolfront import CoolfrontError, InputError, Study


def solve(inputs):
    return plate(**inputs)


def created(folder, simulator=solve, budget=3, **changes):
    sections = SECTIONS | {"simulator": simulator, "search": {"budget": budget}} | changes
    return Study.create(folder / "results", **sections)


def designs(verdict):
    return [run.design for run in verdict.runs]


def test_it_makes_the_runs_of_the_same_study_in_a_file(tmp_path):
    verdict = created(tmp_path, budget=7).run()
    from_a_file = Study.load(function_study(tmp_path / "file", budget=7)).run()
    assert designs(verdict) == designs(from_a_file)
    assert (verdict.recommended.id, verdict.title) == (from_a_file.recommended.id, "results")
    assert {"report.html", "runs.csv", "model"} <= {
        path.name for path in (tmp_path / "results").iterdir()
    }


def test_pythons_own_kinds_of_value_are_taken(tmp_path):
    variables = {
        "width": {"levels": np.arange(2, 5), "unit": "mm", "step": None},
        "speed": {"range": (np.float32(0.125), 1)},
    }
    verdict = created(tmp_path, budget=np.int64(2), variables=variables).run()
    assert [type(run.design["width"]) for run in verdict.runs] == [int, int]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"variabels": {}}, "^variabels: 'variabels' is not a known key. Did you mean 'variables'"),
        ({"variables": {"w": {"range": [3, 1]}}}, r"^variables.w: the range is \[3.0, 1.0\]"),
        (
            {"simulator": {"python": solve, "timeout": 5}},
            "^simulator.timeout: .* cannot be stopped",
        ),
        ({"simulator": 3}, "^simulator: found 3"),
        ({"simulator": lambda width, speed: {}}, "^simulator: .* one dict of inputs"),
        ({"search": {}}, "^search: a simulator needs a budget"),
        ({"cluster": {"scheduler": "local"}}, "cannot be sent to a cluster"),
    ],
)
def test_it_gets_the_checks_of_a_file(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        created(tmp_path, **changes).run()


@pytest.mark.parametrize("workers", [1, 2])
def test_an_interrupted_study_resumes_and_repeats_no_finished_run(tmp_path, workers):
    calls, state = [], {"count": 0, "factor": 1.0}

    def counting(inputs):
        calls.append(inputs)
        state["count"] += 1
        if len(calls) == 3:
            raise KeyboardInterrupt
        return plate(inputs["width"], inputs["speed"], state["factor"] * inputs["power"])

    with pytest.raises(KeyboardInterrupt):
        created(tmp_path, counting, 5).run(workers=workers)
    verdict = created(tmp_path, counting, 5).run(workers=workers)
    assert ([run.status for run in verdict.runs], len(calls)) == (["done"] * 5, 6)
    state["factor"] = 2.0
    assert noted(
        created(tmp_path, counting, 5).verdict(), "5 earlier runs", "state.factor has changed"
    )


def test_several_workers_call_it_at_once(tmp_path):
    both = threading.Barrier(2, timeout=30)

    def meeting(inputs):
        both.wait()
        return solve(inputs)

    assert [run.status for run in created(tmp_path, meeting, 2).run(workers=2).runs] == ["done"] * 2


def test_an_exception_fails_its_run_and_every_run_failing_stops_the_study(tmp_path):
    def broken(inputs):
        return {"t_max": math.log(-inputs["width"])}

    with pytest.raises(CoolfrontError, match=r"(?s)Every run so far failed.*math.log\(-inputs"):
        created(tmp_path, broken, 6).run()
    assert created(tmp_path, solve, 2).run().spent == 2


def test_one_simulation_needs_no_run(tmp_path):
    results = created(tmp_path).simulate({"width": "0.4 cm", "speed": 0.25}).results
    assert results["t_max"].value == pytest.approx(55)


CELL = """
import functools, json, math, pathlib
import numpy as np
import helpers
GAIN, TABLE, FOLDER = 0.3, np.array([1.0, 2.0]), pathlib.Path(".")

class Plate:
    exponent = 1.7
    def __init__(self, loss):
        self.loss = loss
    def drop(self, speed):
        return self.loss * speed**self.exponent

@functools.cache
def rise(width):
    return GAIN / math.sqrt(width) * (width not in {"a", "b", "c"})

def solve(inputs, ambient=25, *, plate=Plate(900)):
    '''The plate.'''
    load = json.loads((FOLDER / "load.json").read_text())
    t_max = ambient + load * rise(inputs["width"]) + helpers.offset() + sum(x for x in TABLE)
    return {"t_max": t_max, "dp": plate.drop(inputs["speed"])}
"""


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    """Gives the function of a cell, which has no file. Two runs of CELL's have been made."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "helpers", raising=False)
    write(tmp_path / "helpers.py", "OFFSET = 1\ndef offset():\n    return OFFSET\n")
    write(tmp_path / "load.json", "100")

    def run_cell(cell):
        exec(cell, namespace := {"__name__": "notebook"})
        return namespace["solve"]

    assert created(tmp_path, run_cell(CELL), 2).run().spent == 2
    yield run_cell
    del sys.modules["helpers"]


def test_a_cell_that_is_run_again_or_only_reworded_keeps_its_runs(notebook, tmp_path):
    reworded = CELL.replace("The plate.", "Ours.").replace("    load =", "    # in W\n\n    load =")
    for cell in (CELL, reworded, CELL + "sqrt = 3"):
        assert created(tmp_path, notebook(cell), 2).verdict().spent == 2


def test_any_edit_that_may_change_a_result_sets_the_runs_aside_by_name(notebook, tmp_path):
    for old, new, name in [
        ("0.3,", "0.4,", "GAIN"),
        ("2.0]", "2.5]", "TABLE"),
        ("math.sqrt(width)", "width", "rise"),
        ("ambient=25", "ambient=30", "ambient"),
        ("Plate(900)", "Plate(800)", "plate.loss"),
        ("= 1.7", "= 1.8", "plate.class"),
        ("self.loss *", "self.loss /", "drop"),
        ("for x in TABLE", "for x in TABLE if x > 1", "solve"),
    ]:
        verdict = created(tmp_path, notebook(CELL.replace(old, new)), 2).verdict()
        assert (verdict.runs, noted(verdict, f"{name} has changed")) == ([], True), name
    sys.modules["helpers"].OFFSET = 2
    write(tmp_path / "load.json", "130")
    study = created(tmp_path, notebook(CELL), 2)
    assert noted(study.verdict(), "helpers.OFFSET has changed", "load.json has changed")
    assert study.run(keep_runs_despite=["helpers.OFFSET", "load.json"]).runs[0].id == "1"


def test_the_runs_hold_in_another_process(notebook, tmp_path):
    study = f"Study.create('results', simulator=solve, **{SECTIONS!r})"
    script = f"{CELL}\nfrom coolfront import Study\nprint({study}.verdict().spent)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "2"


LAYER = (
    "class Layer{}:\n    thickness: float\n    def resistance(self): return 2 * self.thickness\n"
)
IMPORTS = """
import threading
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple
import numpy as np, pandas as pd
"""
INTERPOLATORS = "from scipy.interpolate import *\n"
LAYOUTS = {
    "objects in a list": (f"@dataclass\n{LAYER.format('')}x = [Layer(2.0)]", "x[0].resistance()"),
    "slots": (f"@dataclass(slots=True)\n{LAYER.format('')}x = Layer(3.0)", "x.resistance()"),
    "a named tuple": (f"{LAYER.format('(NamedTuple)')}x = Layer(3.0)", "x.resistance()"),
    "a class method": ("class X:\n    @classmethod\n    def y(cls): return 2", "X.y()"),
    "functions by number": ("x = {7: lambda: 2}", "x[7]()"),
    "a wrapper": ("x = np.vectorize(lambda y: 2 * y)", "float(x(1))"),
    "beside a lock": ("x = [SimpleNamespace(k=2, lock=threading.Lock())]", "x[0].k"),
    "an alias": (
        "a, b, c = [[1.0]], [[3.0]], [[5.0]]\nx = (a, b, c)[2 % 3]",
        "len(a + b + c) + x[0][0]",
    ),
    "a lazy cache": (
        INTERPOLATORS + "x = LinearNDInterpolator([[0, 0], [9, 0], [0, 9]], [2, 1, 1])",
        "x(1, 1)",
    ),
    "a spline": (INTERPOLATORS + "x = UnivariateSpline(range(5), [2, 1, 5, 9, 7], s=0)", "x(0.5)"),
    "a frame": ("x = pd.Series([2.0], pd.date_range('1999', periods=1))", "x['1999-01-01']"),
    "a path in pieces": (
        "Path('al.txt').write_text('2'); x = 'al'",
        "float(Path(f'{x}.txt').read_text())",
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_however_it_is_laid_out_a_cell_keeps_its_run_until_it_is_edited(
    layout, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    setting, result = LAYOUTS[layout]

    def study(setting, file):
        cell = write(
            tmp_path / file,
            f"{IMPORTS}{setting}\ndef solve(inputs):\n    return dict(t_max=40, dp={result})\n",
        )
        return created(tmp_path, runpy.run_path(cell, run_name="__main__")["solve"], 1)

    monkeypatch.setattr("coolfront.study.api.write_results", lambda verdict, *_: verdict)
    assert study(setting, "first.py").run().runs[0].status == "done"
    assert study(setting, "again.py").verdict().spent == 1
    assert study(setting.replace("2", "4", 1), "edited.py").verdict().spent == 0


def test_a_file_that_is_edited_during_the_study_stops_it(tmp_path):
    load = write(tmp_path / "load.txt", "100")

    def reading(inputs):
        return plate(inputs["width"], inputs["speed"], float(load.read_text()))

    def edit_after_a_run(progress):
        if progress.done == 1:
            load.write_text("130")

    with pytest.raises(CoolfrontError, match=r"load\.txt has changed"):
        created(tmp_path, reading, 4).run(watch=edit_after_a_run)


def test_calls_outside_the_study_and_a_figure_that_it_draws_on_change_nothing(tmp_path):
    calls, axes = [], Figure().subplots()

    def drawing(inputs):
        calls.append(axes.plot([inputs["width"]]))
        return solve(inputs)

    assert noted(created(tmp_path, drawing, 2).run(), "The function itself changes axes,")
    drawing({"width": 3, "speed": 0.3})
    assert created(tmp_path, drawing, 2).verdict().spent == 2


def test_the_arguments_of_a_partial_count(tmp_path):
    def scaled(factor, inputs):
        return plate(inputs["width"], inputs["speed"], factor * inputs["power"])

    created(tmp_path, partial(scaled, 1.0), 1).run()
    spent = [created(tmp_path, partial(scaled, x), 1).verdict().spent for x in (1.0, 1.5)]
    assert spent == [1, 0]


def test_a_result_can_be_told_for_a_solve_that_a_built_in_model_had_begun(tmp_path, monkeypatch):
    study = Study.create(
        tmp_path,
        variables={"passes": {"levels": [3, 5]}},
        responses={"pressure_drop": {"unit": "Pa", "goal": "min"}},
        simulator={"model": "cold_plate"},
        search={"budget": 1},
    )
    monkeypatch.setattr("coolfront.study.running.dispatch.Dispatcher._submit", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        study.run()
    [begun] = study.verdict().runs
    study.tell(begun.design, {"pressure_drop": 700})
    [told] = study.run().runs
    assert (told.id, told.role, told.results) == (begun.id, begun.role, {"pressure_drop": 700})


def test_results_can_be_told_and_added_while_the_study_runs(tmp_path):
    waits = "while not pathlib.Path('go').exists(): time.sleep(0.02)"
    path = function_study(tmp_path, budget=1, extra=waits)
    with start("run", path) as running:
        try:
            wait_for(lambda: (tmp_path / "calls.jsonl").exists())
            study = Study.load(path)
            study.tell({"width": 3, "speed": 0.3}, plate(3, 0.3))
            study.add([{"width": 4, "speed": 0.11, **plate(4, 0.11)}])
        finally:
            (tmp_path / "go").touch()
        running.communicate()
    runs = [(run.id, run.status) for run in study.verdict().runs]
    assert (running.returncode, runs) == (0, [("added1", "done"), ("1", "done"), ("2", "done")])
    assert len(read_csv(tmp_path / "study.results/runs.csv")) == 3
