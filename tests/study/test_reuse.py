"""A run is reused only for the same problem, and `--keep-runs` takes back only what it is told."""

import json
import sys

import pytest
from studies import PLATE, calls, edit, function_study, verdict_of, write

from coolfront import CoolfrontError, InputError, Study

STUDY = """
[variables]
w = { range = [4, 8], unit = "mm" }
[constants]
power = "100 W"
cores = 4
load_file = "load.json"
[responses]
t_max = { unit = "degC", max = 52 }
dp = { unit = "Pa", goal = "min" }
[search]
budget = 2
strategy = "sample"
[simulator]
python = "sim.py:simulate"
"""
SOLVER = """
import json
R = 0.6
def simulate(x):
    power = x["power"] * json.load(open(x["load_file"]))["share"]
    return {"t_max": 25 + power * R / x["w"] ** 0.5, "dp": 20 * x["w"] ** 1.5}
"""
AS_COMMAND = 'json.dump(simulate(json.load(open("design.json"))), open("results.json", "w"))'
EDITS = {
    "comment": ("sim.py", "import json", "import json  # a note"),
    "print": ("sim.py", "R =", "print('solving')\nR ="),
    "resistance": ("sim.py", "0.6", "0.8"),
    "power": ("study.toml", "100 W", "130 W"),
    "cores": ("study.toml", "cores = 4", "cores = 8"),
    "share": ("load.json", "1}", "1.3}"),
}


class Folder:
    """A study whose runs are told, and that stops where it would begin to solve."""

    def __init__(self, path):
        write(path / "sim.py", SOLVER)
        write(path / "load.json", '{"share": 1}')
        self.path, self.file = path, write(path / "study.toml", STUDY)

    def change(self, *names):
        for name, old, new in map(EDITS.get, names):
            edit(self.path / name, old, new)

    def undo(self, *names):
        for name, old, new in map(EDITS.get, names):
            edit(self.path / name, new, old)

    def tell(self, w):
        Study.load(self.file).tell({"w": w}, {"t_max": 50, "dp": 200})

    def held(self):
        return [run.design["w"] for run in verdict_of(self.file).runs if run.status == "done"]

    def note(self):
        return " ".join(note for note in verdict_of(self.file).notes if "set aside" in note)

    def begin(self, **options):
        def stop(progress):
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            Study.load(self.file).run(watch=stop, **options)
        return self.held()


@pytest.fixture
def fresh(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def study(fresh):
    fresh.tell(5)
    return fresh


def assert_true_for(runs, power, resistance=0.6):
    assert len(runs) >= 2
    for run in runs:
        truth = 25 + power * resistance / run["design"]["w"] ** 0.5
        assert run["results"]["t_max"] == pytest.approx(truth)


def test_runs_at_another_load_are_not_kept_with_a_comment(fresh, cli):
    cli("run", "study.toml")
    fresh.change("power", "comment")
    verdict = cli("run", "study.toml", "--keep-runs", "--json").json
    assert_true_for(verdict["runs"], 130)
    assert "power has another value (100 W then, 130 W now)" in verdict["notes"][0]


def test_kept_runs_keep_the_solvers_units(study):
    study.change("print")
    edit(study.file, '[4, 8], unit = "mm"', '[0.4, 0.8], unit = "cm"')
    edit(study.file, '"Pa"', '"kPa"')
    told, *solved = Study.load(study.file).run(keep_runs=True).runs
    assert (told.design, len(solved)) == ({"w": 0.5}, 2)
    for run in solved:
        assert run.results["dp"] == pytest.approx(0.02 * (10 * run.design["w"]) ** 1.5)


def test_another_load_in_a_file_leaves_the_solvers_units_alone(study):
    study.change("share")
    edit(study.file, '[4, 8], unit = "mm"', '[0.4, 0.8], unit = "cm"')
    assert "still works with w in mm" in verdict_of(study.file).notes[0]


def test_runs_are_not_kept_beside_ones_that_the_solver_got_in_other_units(study):
    study.change("print")
    edit(study.file, '[4, 8], unit = "mm"', '[0.4, 0.8], unit = "cm"')
    study.tell(0.6)
    with pytest.raises(InputError, match="other units for w"):
        Study.load(study.file).run(keep_runs=True)


def test_the_note_warns_when_an_edit_gives_the_solver_other_units(study):
    edit(study.file, '[4, 8], unit = "mm"', '[0.4, 0.8], unit = "cm"')
    edit(study.file, '"Pa"', '"kPa"')
    study.change("print")
    switch = "now gets w in cm where it got mm, and must give dp in kPa where it gave Pa. If"
    assert switch in study.note()
    assert "run once with --keep-runs before any of them ends" in study.note()
    study.tell(0.6)
    assert switch in study.note()
    assert study.note().endswith("the runs since the edit are wrong: undo the edit.")
    study.undo("print")
    assert study.held() == [0.5]


def test_an_edited_data_file_is_named_and_solved_again(fresh):
    first = Study.load(fresh.file).run().runs
    fresh.change("share")
    verdict = Study.load(fresh.file).run().to_json()
    assert_true_for(verdict["runs"], 130)
    assert "2 earlier runs set aside, not deleted: load.json has changed" in verdict["notes"][0]
    fresh.undo("share")
    assert verdict_of(fresh.file).runs == first


def test_an_edited_wrapped_script_is_named_and_solved_again(fresh):
    write(fresh.path / "run.sh", f'{sys.executable} "$(dirname "$0")/solver.py"')
    write(fresh.path / "solver.py", SOLVER.replace('open(x["load_file"])', "open(LOAD)"))
    edit(fresh.path / "solver.py", "R =", "LOAD = __file__.replace('solver.py', 'load.json')\nR =")
    edit(fresh.path / "solver.py", "1.5}\n", "1.5}\n" + AS_COMMAND)
    edit(fresh.file, 'python = "sim.py:simulate"', 'command = ["bash", "run.sh"]')
    Study.load(fresh.file).run()
    edit(fresh.path / "solver.py", "0.6", "0.8")
    verdict = Study.load(fresh.file).run().to_json()
    assert_true_for(verdict["runs"], 100, resistance=0.8)
    assert "solver.py has changed" in verdict["notes"][0]


def test_the_note_names_every_change_and_the_options_that_it_gives_work(study):
    study.change("print", "power", "cores", "share")
    assert study.note() == (
        "1 earlier run set aside, not deleted: sim.py has changed; load.json has changed; "
        "cores has another value (4 then, 8 now); power has another value (100 W then, 130 W now). "
        "If that does not change the results, run once with --keep-runs --keep-runs-despite "
        "load.json --keep-runs-despite cores --keep-runs-despite power."
    )
    assert study.begin(keep_runs=True, keep_runs_despite=["load.json", "cores", "power"]) == [5]


@pytest.mark.parametrize(
    ("changes", "options", "held"),
    [
        (["print"], {"keep_runs": True}, [5]),
        (["share"], {"keep_runs": True}, [5]),
        (["cores"], {"keep_runs_despite": ["cores"]}, [5]),
        (["power"], {"keep_runs": True}, []),
        (["print", "power"], {"keep_runs": True}, []),
        (["print", "share"], {"keep_runs": True}, []),
        (["comment", "share"], {"keep_runs": True}, []),
        (["cores", "power"], {"keep_runs": True, "keep_runs_despite": ["cores"]}, []),
        (["cores", "resistance"], {"keep_runs_despite": ["cores"]}, []),
    ],
)
def test_no_change_rides_along_with_another(study, changes, options, held):
    study.change(*changes)
    assert study.begin(**options) == held
    assert study.begin(**options) == held


@pytest.mark.parametrize(("changes", "held"), [(["cores"], [5]), (["power", "print"], [])])
def test_a_lone_constant_may_be_kept_in_answer_to_its_note(study, changes, held):
    study.change(*changes)
    study.begin()
    assert study.begin(keep_runs=True) == held


def test_that_answer_comes_too_late_once_the_study_has_gone_on(study):
    study.change("power")
    study.begin()
    study.tell(6)
    assert study.begin(keep_runs=True) == [6]


@pytest.mark.parametrize("real", ["resistance", "power", "share"])
def test_the_runs_of_an_older_problem_are_never_kept(study, real):
    study.change(real)
    study.tell(6)
    study.change("print")
    assert study.begin(keep_runs=True) == study.begin(keep_runs=True) == [6]


def test_nor_are_those_of_an_edit_that_was_undone(study):
    study.change("resistance")
    study.tell(6)
    study.undo("resistance")
    assert study.begin() == [5]
    study.change("print")
    assert study.begin(keep_runs=True) == [5]


def test_kept_runs_still_follow_every_later_change(study):
    study.change("print", "cores")
    study.begin(keep_runs=True, keep_runs_despite=["cores"])
    study.change("share")
    assert "deleted: load.json has changed. If" in study.note()
    study.undo("share", "print", "cores")
    assert study.held() == [5]


def test_runs_kept_under_another_files_name_follow_that_file(study):
    (study.path / "load.json").rename(study.path / "duty.json")
    edit(study.file, "load.json", "duty.json")
    assert study.begin(keep_runs_despite=["load_file"]) == [5]
    edit(study.path / "duty.json", "1", "2")
    assert "deleted: duty.json has changed. If" in study.note()


def test_a_misspelt_name_is_refused_before_anything_is_solved(study, cli):
    study.change("cores")
    reply = cli("run", "study.toml", "--keep-runs-despite", "core")
    assert (reply.status, "Did you mean 'cores'?" in reply.err) == (2, True)


def test_files_that_the_solver_writes_unseen_neither_stop_it_nor_set_runs_aside(tmp_path):
    extra = (
        "note = lambda name, mode: open(name, mode).write(repr(inputs))\n"
        "    note('tally.txt', 'a'), note('cache.json', 'w'), note(f'out/{width}.dat', 'w')"
    )
    write(tmp_path / "tally.txt", "an earlier line")
    (tmp_path / "out").mkdir()
    path = function_study(tmp_path, 4, extra, 'strategy = "sample"')
    assert [run.id for run in Study.load(path).run(workers=2).runs] == ["1", "2", "3", "4"]
    (tmp_path / "cache.json").unlink()
    write(tmp_path / "tally.txt", "cleared")
    assert (len(Study.load(path).run().runs), len(calls(tmp_path))) == (4, 4)


@pytest.mark.parametrize("during", [1, 2])
def test_an_edit_while_a_solver_runs_files_no_run_under_the_wrong_load(fresh, during):
    # The module keeps what it read, and the user saves another load in the middle of a solve.
    user = "getattr(pathlib.Path('load.json'), 'write' + '_text')(json.dumps({'share': 1.3}))"
    edit(
        fresh.path / "sim.py",
        "R =",
        "import pathlib\nKEPT, N = json.load(open('load.json')), []\nR =",
    )
    edit(fresh.path / "sim.py", 'json.load(open(x["load_file"]))', "KEPT")
    edit(
        fresh.path / "sim.py",
        "    power =",
        f"    N.append(x)\n    if len(N) * KEPT['share'] == {during}: {user}\n    power =",
    )
    edit(fresh.file, "budget = 2", "budget = 3")
    with pytest.raises(CoolfrontError, match=r"changed during the study: load\.json has changed"):
        Study.load(fresh.file).run()
    for share in (1.3, 1):
        write(fresh.path / "load.json", json.dumps({"share": share}))
        done = [run for run in verdict_of(fresh.file).runs if run.status == "done"]
        assert [run.id for run in done] == {(1, 1.3): ["2"], (2, 1): ["1"]}.get((during, share), [])
        for run in done:
            assert run.results["t_max"] == pytest.approx(25 + 60 * share / run.design["w"] ** 0.5)


def test_a_new_response_is_read_from_what_the_solver_left_and_never_from_an_old_copy(fresh):
    write(fresh.path / "case/run.sh", "mkdir post/5; printf 'n m\\n1 {{ w }}\\n' > post/5/m.dat")
    edit(
        fresh.path / "case/run.sh",
        "mkdir",
        'echo \'{"t_max": 50, "dp": {{ w }}}\' > results.json; mkdir',
    )
    for name in ("post/5000/m.dat", "never.dat"):
        write(fresh.path / "case" / name, "n m\n1 99\n")
    edit(fresh.file, 'python = "sim.py:simulate"', 'command = ["sh", "run.sh"]\ntemplate = "case"')
    Study.load(fresh.file).run()
    edit(fresh.file, "[search]", 'm = { max = 9, read = { file = "post/*/m.dat" } }\n[search]')
    runs = verdict_of(fresh.file).runs
    assert [run.results["m"] for run in runs] == [run.design["w"] for run in runs] != []
    edit(fresh.file, "post/*/m.dat", "never.dat")
    assert "never.dat is only the template's old copy" in fresh.note()


def test_a_scratch_file_from_an_earlier_trial_costs_no_run(tmp_path):
    # Both conditions of a design leave the same text in it.
    extra = "(lambda name, mode: open(name, mode).write(str(width)))('mesh.txt', 'w')"
    conditions = "[conditions.hot]\npower = 150\n[conditions.mild]\npower = 100\n"
    for name, more, solves in (("plain", "", 2), ("two", conditions, 4)):
        write(tmp_path / name / "mesh.txt", "trial")
        path = function_study(tmp_path / name, 2, extra, entries=PLATE + more)
        assert [run.status for run in Study.load(path).run().runs] == ["done"] * 2
        made = calls(tmp_path / name)
        assert len({str(inputs) for inputs in made}) == len(made) == solves
