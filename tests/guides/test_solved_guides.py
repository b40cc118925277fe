"""Guides that coolfront runs: functions, commands, built-in models and the study's own solver."""

import json
import sys

import pytest
from guided_studies import backwards, exact, guided, rough, solves_of
from studies import PLATE, SECTIONS, calls, edit, function_study, plate, read_csv, write
from verdicts import noted

import coolfront
from coolfront import Study
from coolfront.data.store import Store
from coolfront.errors import CoolfrontError, InputError

CHEAP = """
import json, pathlib

def estimate(inputs):
    with pathlib.Path(__file__).with_name("estimates.jsonl").open("a") as log:
        print(json.dumps(inputs), file=log)
    width, speed = inputs["width"], inputs["speed"]
    return dict(t_max=25 + 36 / (width * speed) ** 0.55, dp=700 * speed**1.8 / width)

if __name__ == "__main__":
    json.dump(estimate(json.load(open("design.json"))), open("results.json", "w"))
"""
GUIDE = '[guides.cheap]\npython = "cheap.py:estimate"\nbudget = 12\n'


def given_to(study, source):
    solves = (o for o in Store.read(study.out).observations if o.source == source)
    return [{name: given.value for name, given in solve.inputs.items()} for solve in solves]


def test_a_guide_leads_from_the_first_run_at_no_cost(tmp_path):
    verdict = (study := guided(tmp_path, {"rough": rough})).run()
    assert [(run.id, run.role) for run in verdict.runs] == [
        (f"{n}", "refine") for n in (1, 2, 3, 4)
    ]
    assert (verdict.spent, verdict.solves, verdict.state) == (4, 4, "finished")
    assert all(run.results == pytest.approx(plate(**run.design)) for run in verdict.runs)
    assert len(verdict.front) >= 3
    for key, interval in verdict.runs[-1].forecast.intervals.items():
        assert interval.value == pytest.approx(verdict.runs[-1].results[key], rel=0.03)
    [(name, shown)] = verdict.to_json()["guides"].items()
    assert (name, shown["runs"] <= 16, min(shown["weight"].values()) > 0.8) == ("rough", True, True)
    misses = [
        rough(run.design | {"power": 100})["t_max"] - run.results["t_max"] for run in verdict.runs
    ]
    assert shown["error"]["t_max"] == pytest.approx(
        (sum(x * x for x in misses) / 4) ** 0.5, rel=0.05
    )
    assert len(read_csv(study.out / "runs.csv")) == 4
    assert "<td>followed</td>" in (study.out / "report.html").read_text(encoding="utf-8")


def test_a_guide_is_spread_then_gathered_then_run_where_the_reference_is(tmp_path):
    verdict = (study := guided(tmp_path, {"rough": {"python": rough, "budget": 32}}, 2)).run()
    trials = Store.read(study.out).trials
    own = [trials[key] for key in sorted(trials, reverse=True) if key < 0]
    assert [t.role for t in own][:30] == ["initial"] * 15 + ["refine"] * 15
    widths = [t.variables["width"].value for t in own]
    # Both goals gain from a wide channel, so the front lies at the widest.
    assert (sum(widths[:15]) / 15 < 5.5, sum(widths[15:30]) / 15 > 7.5) == (True, True)
    designs = [{n: q.value for n, q in t.variables.items()} for t in own]
    assert all(run.design in designs for run in verdict.runs)


def test_a_misleading_guide_is_dropped_and_the_space_filled(tmp_path):
    verdict = guided(tmp_path, {"wrong": backwards}, budget=8).run()
    assert max(verdict.guides["wrong"].weight.values()) < 0.1
    assert noted(verdict, "The guide wrong was not followed for t_max, dp")
    assert "initial" in [run.role for run in verdict.runs]
    assert verdict.recommended.design["width"] > 7.5


def test_trust_is_learnt_for_each_guide_and_response(tmp_path):
    def half(inputs):
        return {"t_max": backwards(inputs)["t_max"], "dp": rough(inputs)["dp"]}

    def other_half(inputs):
        return {"t_max": rough(inputs)["t_max"]}

    verdict = guided(tmp_path, {"a": half, "b": other_half}, budget=6).run()
    first, second = verdict.guides["a"].weight, verdict.guides["b"].weight
    assert (first["t_max"] < 0.1, first["dp"] > 0.8, second["t_max"] > 0.8) == (True, True, True)
    assert ("dp" in second, noted(verdict, "The guide b does not cover dp.")) == (False, True)


def test_a_guide_of_some_responses_leaves_the_first_runs_to_fill_the_space(tmp_path):
    verdict = guided(tmp_path, {"dp": lambda inputs: {"dp": rough(inputs)["dp"]}}, budget=5).run()
    assert [run.role for run in verdict.runs] == ["initial"] * 4 + ["refine"]


def test_other_names_and_units(tmp_path):
    def foreign(inputs):
        own = rough(inputs | {"width": 1000 * inputs["w"], "speed": inputs["q"] / inputs["width"]})
        return {"T": own["t_max"] + 273.15, "dp": own["dp"] / 1000}

    guide = {
        "python": foreign,
        "inputs": {"w": "width", "q": "speed * width"},
        "outputs": {"t_max": "T"},
        "units": {"w": "m", "T": "K", "dp": "kPa"},
        "budget": 16,
    }
    responses = {n: r | {"difference": False} for n, r in SECTIONS["responses"].items()}
    found = guided(tmp_path / "a", {"g": guide}, 3, responses=responses).run().guides["g"]
    alike = guided(tmp_path / "b", {"g": rough}, 3, responses=responses).run().guides["g"]
    assert found.error == pytest.approx(alike.error, rel=0.02)


def test_a_guide_in_an_undeclared_unit_is_still_followed(tmp_path):
    def kilopascal(inputs):
        return rough(inputs) | {"dp": rough(inputs)["dp"] / 1000}

    verdict = guided(tmp_path, {"g": kilopascal}, 5).run()
    last = verdict.runs[-1]
    assert last.forecast.intervals["dp"].value == pytest.approx(last.results["dp"], rel=0.1)


@pytest.mark.parametrize("widest", [6.5, 0])
def test_a_guide_that_fails_stops_nothing(widest, tmp_path):
    def frail(inputs):
        if inputs["width"] > widest:
            raise ValueError("out of range")
        return rough(inputs)

    verdict = guided(tmp_path, {"frail": frail}, budget=5).run()
    assert [run.status for run in verdict.runs] == ["done"] * 5
    assert noted(verdict, "The guide frail failed at", "guide-frail/", "out of range")
    assert noted(verdict, "too few results") == (not widest)
    assert verdict.recommended.design["width"] > 6.5


def test_a_guide_whose_worker_dies_once_leads_to_the_same_runs(tmp_path):
    dies_once = """def estimate(inputs):
    if (fuse := pathlib.Path(__file__).with_name("fuse")).exists():
        fuse.unlink()
        os.kill(os.getpid(), signal.SIGTERM)"""
    code = "import os, signal\n" + CHEAP.replace("def estimate(inputs):", dies_once)
    fuse, made = write(tmp_path / "troubled" / "fuse", ""), []
    for folder in (tmp_path / "calm", fuse.parent):
        write(folder / "cheap.py", code)
        path = function_study(folder, budget=2)
        write(path, path.read_text() + GUIDE)
        made.append([(run.design, run.forecast) for run in Study.load(path).run().runs])
    assert not fuse.exists()
    assert made[0] == made[1]


def test_a_guide_that_cannot_be_started_stops_the_study_before_any_cost(tmp_path):
    study = guided(tmp_path, {"lost": {"command": ["no-such-program"]}})
    with pytest.raises(CoolfrontError, match="Run 1 of the guide lost could not be made"):
        study.run()
    assert study.verdict().runs == []


def test_an_output_that_never_comes_is_refused_before_any_run_of_the_reference(tmp_path):
    study = guided(tmp_path, {"g": {"python": rough, "outputs": {"dp": "dpp"}, "budget": 8}})
    with pytest.raises(InputError, match=r"guides.g.outputs.dp: .*'dpp'. Did you mean 'dp'"):
        study.run()
    made = solves_of(study, "guide-g")
    assert solves_of(study, "cases") == []
    mended = guided(tmp_path, {"g": {"python": rough, "budget": 8}}, budget=1)
    assert mended.run().guides["g"].runs == len(solves_of(mended, "guide-g")) >= len(made) > 0


def test_nothing_is_solved_twice_and_an_edited_guide_is_run_anew(tmp_path):
    write(tmp_path / "cheap.py", CHEAP)
    path = function_study(tmp_path, budget=3, search=GUIDE)
    first = Study.load(path).run()
    made = len((tmp_path / "estimates.jsonl").read_text().splitlines())
    assert (made, len(calls(tmp_path))) == (first.guides["cheap"].runs, 3)
    edit(tmp_path / "cheap.py", "import json", "# a comment\nimport json")
    assert Study.load(path).run().guides["cheap"].runs == made
    assert len((tmp_path / "estimates.jsonl").read_text().splitlines()) == made
    edit(tmp_path / "cheap.py", "700", "900")
    assert Study.load(path).verdict().guides["cheap"].runs == 0
    edit(path, "budget = 3", "budget = 4")
    again = Study.load(path).run()
    assert (len(calls(tmp_path)), again.guides["cheap"].runs > 8) == (4, True)
    assert again.guides["cheap"].error["dp"] != first.guides["cheap"].error["dp"]


def test_a_guide_and_the_reference_may_share_a_file_that_keeps_logs(tmp_path):
    path = function_study(tmp_path, budget=3, search=GUIDE.replace("cheap.py", "sim.py"))
    write(tmp_path / "sim.py", (tmp_path / "sim.py").read_text() + CHEAP)
    first, again = Study.load(path).run(), Study.load(path).run()
    assert (len(calls(tmp_path)), again.spent, noted(again, "set aside")) == (3, 3, False)
    assert (
        len((tmp_path / "estimates.jsonl").read_text().splitlines()) == first.guides["cheap"].runs
    )


def test_the_own_solver_gets_other_constants_in_its_own_units(tmp_path):
    def meshed(inputs):
        return {name: x * (1 + 0.01 * inputs["cell"]) for name, x in exact(inputs).items()}

    constants = {"power": "100 W", "cell": "1 mm"}
    coarse = {"constants": {"cell": "0.4 cm"}, "budget": 12}
    study = guided(tmp_path, {"coarse": coarse}, 3, simulator=meshed, constants=constants)
    verdict = study.run(workers=2)
    assert {inputs["cell"] for inputs in given_to(study, "guide coarse")} == {4}
    assert {inputs["cell"] for inputs in given_to(study, "simulator")} == {1}
    assert verdict.guides["coarse"].relative_error["dp"] == pytest.approx(0.03 / 1.01, rel=0.05)


def test_by_hand_the_guide_chooses_the_first_runs(tmp_path):
    write(tmp_path / "cheap.py", CHEAP)
    study = Study.load(write(tmp_path / "study.toml", PLATE + GUIDE))
    waiting = study.verdict()
    assert (waiting.next, waiting.state, study.out.exists()) == ([], "waiting", False)
    assert "`coolfront run` runs the guide cheap" in waiting.advice.text
    verdict = study.run()
    assert [s.role for s in verdict.next] == ["refine"] * 3
    assert [s.design for s in study.ask()] == [s.design for s in verdict.next]
    assert all(s.design["width"] > 7 and s.forecast for s in verdict.next)
    assert len(read_csv(study.out / "next.csv")) == 3
    for suggestion in verdict.next:
        study.tell(suggestion, plate(**suggestion.design))
    after = study.run()
    assert after.guides["cheap"].runs > verdict.guides["cheap"].runs
    assert (after.track_record.total, after.recommended is not None) == (6, True)


def test_the_saved_model_forecasts_without_the_guide(tmp_path):
    write(tmp_path / "cheap.py", CHEAP)
    verdict = Study.load(function_study(tmp_path, budget=3, search=GUIDE)).run()
    (tmp_path / "cheap.py").unlink()
    table = write(tmp_path / "new.csv", "width,speed\n3,0.8")
    [found] = coolfront.predict(tmp_path / "study.results", table)
    [before] = verdict.model.forecast(verdict.problem.space.encode([found.design]))
    assert found.forecast == before
    assert found.forecast.intervals["dp"].value == pytest.approx(plate(3, 0.8)["dp"], rel=0.15)


def test_conditions_tolerances_and_batches(tmp_path):
    sections = {
        "constants": {"power": {"value": "100 W", "tolerance": "5 %"}},
        "conditions": {"hot": {"power": "110 W"}, "mild": {"power": "60 W"}},
        "search": {"budget": 4, "batch": 2},
    }
    verdict = (study := guided(tmp_path, {"rough": rough}, **sections)).run()
    weights = verdict.guides["rough"].weight
    assert set(weights) == {"t_max@hot", "t_max@mild", "dp@hot", "dp@mild"}
    assert min(weights.values()) > 0.8
    powers = {inputs["power"] for inputs in given_to(study, "guide rough")}
    assert powers == {57, 60, 63, 104.5, 110, 115.5}
    assert plate(**verdict.recommended.design, power=115.5)["t_max"] <= 60
    assert (verdict.cautions, verdict.spent) == ([], 4)


def test_a_new_condition_costs_the_guide_only_its_own_solves(tmp_path):
    first = guided(tmp_path, {"g": rough}, 1, conditions={"a": {"power": "90 W"}})
    runs = first.run().guides["g"].runs
    both = guided(tmp_path, {"g": rough}, 1, conditions={"a": {"power": "90 W"}, "b": {}})
    assert (both.run().guides["g"].runs, len(solves_of(both, "guide-g"))) == (runs, 2 * runs)


def test_conditions_that_a_guide_cannot_tell_apart_share_its_solves(tmp_path):
    guide = {"python": rough, "constants": {"power": "100 W"}, "budget": 8}
    study = guided(tmp_path, {"g": guide}, 1, conditions={"a": {"power": "90 W"}, "b": {}})
    trust = study.run().guides["g"]
    assert (len(solves_of(study, "guide-g")), len(trust.weight)) == (trust.runs, 4)


@pytest.mark.skipif(sys.platform == "win32", reason="batch jobs are shell scripts")
def test_on_a_cluster_a_function_runs_here_and_a_command_is_queued(tmp_path):
    write(tmp_path / "cheap.py", CHEAP)
    command = json.dumps([sys.executable, "-I", "-S", "cheap.py"])
    cluster = '[cluster]\nscheduler = "local"\nmax_running = 3\n'
    path = function_study(tmp_path, budget=2, search=GUIDE + cluster)
    after_a_round = Study.load(path).run(once=True)
    assert [run.role for run in after_a_round.runs] == ["refine"] * 2
    write(path, path.read_text() + f"[guides.queued]\ncommand = {command}\nbudget = 3\n")
    edit(path, "budget = 2", "budget = 3")
    study = Study.load(path)
    assert study.run().guides["queued"].runs == 3
    queued = {solve.source for solve in Store.read(study.out).observations if solve.job_id}
    assert queued == {"simulator", "guide queued"}


def test_a_built_in_model_takes_names_formulas_and_units(tmp_path):
    guide = {
        "model": "battery_channel",
        "inputs": {"reynolds": "speed * scale"},
        "outputs": {"heat": "nusselt"},
        "budget": 4,
    }
    sections = {
        "constants": {"scale": "1000 s/m"},
        "responses": {"heat": {"goal": "max"}},
        "simulator": None,
    }
    verdict = (study := guided(tmp_path, {"channel": guide}, **sections)).run(workers=1)
    trials = Store.read(study.out).trials
    speeds = sorted(1000 * t.variables["speed"].value for key, t in trials.items() if key < 0)
    assert sorted(x["reynolds"] for x in given_to(study, "guide channel")) == pytest.approx(speeds)
    assert noted(verdict, "The guide channel does not see width.")


def test_a_run_that_departs_from_a_followed_guide_is_suspect(tmp_path):
    designs = [(3, 0.3), (5, 0.8), (7, 0.2), (8, 0.5), (6, 0.4)]
    suspects = {}
    for name, guides in {"guided": {"g": rough}, "alone": {}}.items():
        study = guided(tmp_path / name, guides, 10, simulator=None)
        for width, speed in designs:
            power = 60 if width == 6 else 100  # a wrong set-up
            study.tell({"width": width, "speed": speed}, plate(width, speed, power))
        suspects[name] = study.run().suspect
    assert (list(suspects["guided"]), suspects["alone"]) == (["5"], {})
    assert "the guide" in suspects["guided"]["5"]


def test_a_run_far_from_the_others_is_sound_if_the_guide_foretells_it(tmp_path):
    def solve(inputs):
        return {"dp": 900 * inputs["speed"] ** 1.7 / inputs["width"] / 2 + 3 * inputs["width"]}

    def cheap(inputs):
        return {"dp": 0.9 * solve(inputs)["dp"]}

    study = guided(tmp_path, {"g": cheap}, 10, simulator=None, responses={"dp": {"max": 60}})
    designs = [(8, 0.3837), (8, 0.4254), (2, 1), (7.816, 0.3526), (7.98, 0.2912), (2.033, 0.1)]
    for design in ({"width": width, "speed": speed} for width, speed in designs):
        study.tell(design, solve(design))
    assert study.run().suspect == {}


@pytest.mark.parametrize("kind", ["rsm", "auto"])
def test_beside_another_kind_of_surrogate(kind, tmp_path):
    responses = SECTIONS["responses"] | {"dp": {"goal": "min", "surrogate": kind}}
    verdict = guided(tmp_path, {"g": rough}, 5, responses=responses).run()
    assert (verdict.spent, verdict.guides["g"].weight["t_max"] > 0.8) == (5, True)
    assert noted(verdict, "is not used for dp") == (kind == "rsm")
