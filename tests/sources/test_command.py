import json
import shutil
import sys

import pytest
from studies import PLATE, calls, edit, is_alive, plate, verdict_of, wait_for, write

from coolfront import CoolfrontError, InputError, SolverError, Study
from coolfront.study.running import dispatch

SOLVER = """
import json, os, pathlib, subprocess, sys, time
design = json.load(open("design.json"))
with open(os.environ["HOME_OF_TEST"] + "/calls.jsonl", "a") as log:
    print(json.dumps(design), file=log)
count = len(open(os.environ["HOME_OF_TEST"] + "/calls.jsonl").readlines())
width, speed = {{ width }}, {{speed}}
results = dict(t_max=25 + 30 / (width * speed) ** 0.5, dp=900 * speed**1.7 / width)
EXTRA
json.dump(results, open("results.json", "w"))
"""
MONITOR = """os.makedirs("post/0")
rows = "".join(f"{n} {300 + width * (1 - RATE**n)} {speed}\\n" for n in range(50))
pathlib.Path("post/0/value.dat").write_text("# Time max(T) U\\n" + rows)"""
READ = 'read = { file = "post/*/value.dat", column = "max(T)", unit = "K" }, difference = false'


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME_OF_TEST", str(tmp_path))
    monkeypatch.setattr(dispatch, "_FIRST_PAUSE_SECONDS", 0.0)

    def make(extra="", settings="", budget=2, entries=PLATE, arguments=()):
        write(tmp_path / "case/solve.py", SOLVER.replace("EXTRA", extra))
        command = json.dumps([sys.executable, "solve.py", *arguments])
        simulator = f'[simulator]\ncommand = {command}\ntemplate = "case"\n{settings}\n'
        search = f'[search]\nbudget = {budget}\nstrategy = "sample"'
        return write(tmp_path / "study.toml", entries + simulator + search)

    return make


def run(path, **options):
    return Study.load(path).run(**options)


def test_each_run_gets_a_filled_copy_of_the_template(study, tmp_path):
    path = study("print('solving')")
    (tmp_path / "case/empty").mkdir()
    (tmp_path / "case/mesh.bin").write_bytes(b"\0{{ width }}")
    for made in run(path).runs:
        folder = tmp_path / "study.results" / made.stored[0].folder
        assert made.results == pytest.approx(plate(**made.design))
        assert json.loads((folder / "design.json").read_text()) == made.design | {"power": 100}
        assert (folder / "log.txt").read_text() == "solving\n"
        assert (folder / "mesh.bin").read_bytes() == b"\0{{ width }}"
        assert (folder / "empty").is_dir()


def test_values_reach_the_command_as_text_and_no_shell(study, tmp_path):
    text = "a b; $(touch made) {{ width }}"
    entries = PLATE.replace("[constants]", f'[constants]\nname = "{text}"')
    path = study(
        "json.dump(sys.argv[1:], open('seen', 'w'))", entries=entries, arguments=["-n={{ name }}"]
    )
    folder = Study.load(path).simulate().folder
    assert json.loads((folder / "seen").read_text()) == [f"-n={text}"]
    assert not list(tmp_path.rglob("made"))


def test_a_misspelt_placeholder_is_caught_before_any_run(study):
    with pytest.raises(InputError, match=r"solve.py, line 9.*'widht'.*Did you mean 'width'"):
        Study.load(study("# {{ widht }}"))


def test_a_placeholder_may_be_in_any_script(study):
    with pytest.raises(InputError, match=r"solve.py, line 9.*'宽度'"):
        Study.load(study("# {{ 宽度 }}"))


def test_results_that_ignore_the_design_stop_the_study(study, tmp_path):
    with pytest.raises(CoolfrontError, match="ignore the design"):
        run(study("results = dict(t_max=40, dp=3)", budget=20))
    assert len(calls(tmp_path)) == 4


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        ("sys.exit(0)", "without writing results.json"),
        (
            "json.dump(results, open('results.json', 'w')); sys.exit('bad mesh')",
            "status 1. It said: bad mesh",
        ),
        ("open('results.json', 'w').write('{'); sys.exit(0)", "not a JSON object"),
    ],
)
def test_an_old_result_in_the_template_is_never_the_answer(study, tmp_path, extra, reason):
    path = study(extra)
    write(tmp_path / "case/results.json", '{"t_max": 1, "dp": 1}')
    with pytest.raises(SolverError, match=reason):
        Study.load(path).simulate()


@pytest.mark.posix
def test_a_hanging_solver_is_ended_with_its_whole_tree(study):
    spawn = "subprocess.Popen(['sleep', '120'], start_new_session=True).pid"
    path = study(f"print(os.getpid(), {spawn}, flush=True); time.sleep(120)", 'timeout = "3 s"')
    with pytest.raises(SolverError, match="timed out") as failure:
        Study.load(path).simulate()
    pids = [int(word) for word in str(failure.value).split()[-2:]]
    wait_for(lambda: not any(map(is_alive, pids)), seconds=5)


def test_a_log_that_matches_retry_on_is_retried_at_no_cost(study, tmp_path):
    path = study("if count in (1, 2): sys.exit('No LICENSE is free')", 'retry_on = "license"')
    assert [made.status for made in run(path).runs] == ["done"] * 2
    first, second, third, _ = calls(tmp_path)
    assert first == second == third


def test_a_licence_that_never_comes_stops_the_study_at_no_cost(study, tmp_path):
    path = study("if count < 7: sys.exit('no license')", 'retry_on = "license"')
    with pytest.raises(CoolfrontError, match=r"(?s)cost no budget.*no license"):
        run(path)
    assert [made.status for made in run(path).runs] == ["done"] * 2


def test_a_command_that_does_not_exist_stops_at_once(study):
    path = study()
    edit(path, json.dumps(sys.executable), '"no-such-solver"')
    with pytest.raises(CoolfrontError, match=r"could not be started.*no-such-solver"):
        run(path)
    assert verdict_of(path).spent == 0


def test_a_changed_template_sets_the_runs_aside(study, tmp_path):
    path = study()
    run(path)
    edit(tmp_path / "case/solve.py", "25 +", "35 +")
    verdict = run(path)
    assert [made.id for made in verdict.runs] == ["3", "4"]
    assert "case/solve.py has changed" in verdict.notes[0]


def test_a_template_changed_during_the_study_stops_it(study):
    path = study("open(os.environ['HOME_OF_TEST'] + '/case/new', 'w').close()")
    with pytest.raises(CoolfrontError, match="changed during the study"):
        run(path)


def test_a_script_beside_the_study_needs_no_template(study, tmp_path):
    path = study()
    edit(path, 'template = "case"', "")
    write(tmp_path / "solve.py", "open('results.json', 'w').write('{\"t_max\": 50, \"dp\": 2}')")
    assert len(run(path).runs) == 2
    edit(tmp_path / "solve.py", "50", "51")
    assert verdict_of(path).runs == []


def test_a_new_response_is_filled_from_the_kept_folders(study, tmp_path):
    path = study(MONITOR.replace("RATE", "0.5"))
    run(path)
    edit(path, "[simulator]", f'probe = {{ unit = "degC", {READ} }}\n[simulator]')
    runs = run(path).runs
    assert [r.results["probe"] for r in runs] == pytest.approx(
        [26.85 + r.design["width"] for r in runs]
    )
    shutil.rmtree(tmp_path / "study.results/cases")
    assert (verdict_of(path).runs, len(calls(tmp_path))) == (runs, 2)
    edit(path, "max(T)", "U")
    assert "folders are gone" in verdict_of(path).notes[0]


def test_a_drifting_monitor_is_flagged_and_not_recommended(study):
    entries = PLATE + f'probe = {{ unit = "degC", max = 9999, {READ} }}\n'
    verdict = run(study(MONITOR.replace("RATE", "0.98").replace("width *", "9 *"), entries=entries))
    assert [reason[:22] for reason in verdict.suspect.values()] == ["it is unsettled: probe"] * 2
    assert verdict.recommended is None


def test_a_misspelt_column_is_an_error_and_the_runs_are_kept(study, tmp_path):
    entries = PLATE + f'probe = {{ unit = "degC", {READ.replace("max(T)", "maxx(T)")} }}\n'
    path = study(MONITOR.replace("RATE", "0.5"), budget=3, entries=entries)
    with pytest.raises(InputError, match=r"responses.probe.*Did you mean 'max\(T\)'"):
        run(path)
    edit(path, "maxx(T)", "max(T)")
    assert ([made.status for made in run(path).runs], len(calls(tmp_path))) == (["done"] * 3, 3)
