"""What a recommendation rests on, and when the verdict withholds "Build"."""

import html
import re
from datetime import date

import numpy as np
import pytest
from studies import (
    PLATE,
    calls,
    edit,
    function_study,
    plate,
    plate_rows,
    table_study,
    verdict_of,
    write,
)
from verdicts import case, drafted, failed, kinds, noted

from coolfront import CoolfrontError, Study

COOLEST = PLATE.replace('"Pa", goal = "min"', '"Pa", max = 100')
BUILT_IN = """
[variables]
inlet_velocity = { range = [0.05, 0.6], unit = "m/s" }
[responses]
t_max = { unit = "degC", max = LIMIT }
pressure_drop = { unit = "kPa" }
pumping = { unit = "W", goal = "min", formula = "pressure_drop * inlet_velocity * area" }
[constants]
area = "30 mm^2"
[simulator]
model = "cold_plate"
[search]
budget = 6
"""


def with_table(folder, rows, budget, data="", entries=COOLEST):
    table_study(folder, rows)
    search = f'[data]\ntables = ["runs.csv"]\n{data}'
    return function_study(folder, budget, search=search, entries=entries)


def report_of(folder):
    page = (folder / "study.results/report.html").read_text(encoding="utf-8")
    return html.unescape(page.partition("<script")[0])


def test_terminal_json_and_report_agree_on_a_caution(cli, tmp_path):
    study = table_study(tmp_path, [*plate_rows(14), ["X", 5, 0.3, 42, 20]])
    printed, verdict = cli("run", study).out, cli("status", study, "--json").json
    [caution] = verdict["cautions"]
    assert (caution["run"], caution["kind"]) == (verdict["recommended"], "suspect")
    assert "Run X would be recommended" in caution["text"]
    assert verdict["headline"].startswith("Best so far")
    for text in (printed, report_of(tmp_path), repr(verdict_of(study))):
        assert verdict["headline"] in text
        assert caution["text"] in " ".join(re.sub("</?code>", "`", text).split())
        assert "Build" not in text
    edit(study, "[data]", '[data]\nexclude = ["X"]')
    assert cli("status", study, "--json").json["cautions"] == []


def test_a_solvers_odd_best_run_is_a_caution(tmp_path):
    study = Study.load(function_study(tmp_path, entries=COOLEST))
    for _, width, speed, t_max, dp in [*plate_rows(14), ["X", 5, 0.3, 30, 20]]:
        study.tell({"width": width, "speed": speed}, {"t_max": t_max, "dp": dp})
    verdict = study.verdict()
    assert (verdict.recommended.id, kinds(verdict)) == ("15", ["suspect"])


@pytest.mark.parametrize(("width", "trust"), [(6, ""), (6, 'trust = ["again"]'), (6.001, "")])
def test_a_design_is_judged_by_its_worst_credible_result(tmp_path, width, trust):
    entries = PLATE.replace('goal = "min", max = 60', "max = 60")
    rows = [["A", 3, 0.5, 45, 90], ["B", 4, 0.2, 80, 9], ["best", 6, 0.3, 59.9, 20]]
    verdict = verdict_of(
        table_study(tmp_path, [*rows, ["again", width, 0.3, 60.1, 20]], data=trust, entries=entries)
    )
    assert (verdict.recommended.id, verdict.cautions) == ("A", [])
    assert noted(verdict, "same design breaks a limit", "best (run again)")


def test_a_margin_within_the_scatter_of_repeats_is_a_caution(tmp_path):
    entries = PLATE.replace('goal = "min", max = 60', "max = 60")
    rows = [["best", 6, 0.15, 59.9, 5]]
    for label, width, speed, t_max, dp in plate_rows(4):
        rows += [[f"{label}{n}", width, speed, t_max + n / 2, dp + 9] for n in (-1, 0, 1)]
    assert kinds(verdict_of(table_study(tmp_path, rows, entries=entries))) == ["scatter"]


def test_a_table_that_disagrees_with_the_simulator_only_guides(tmp_path):
    verdict = Study.load(case("table_disagrees_with_solver", tmp_path)).run()
    assert not verdict.recommended.is_a_row
    assert verdict.recommended.results["t_max"] <= 25
    assert noted(verdict, "cheap.csv and the simulator disagree", "t_max")
    assert (verdict.spent, verdict.solves) == (7, 47)


def test_a_design_that_a_trusted_row_contradicts_is_not_recommended(tmp_path):
    study = case("table_disagrees_with_solver", tmp_path)
    edit(study, '["cheap.csv"]', '["rig.csv"]\ntrust = ["rig1", "rig2", "rig3"]')
    verdict = Study.load(study).run()
    [rig] = [run for run in verdict.runs if run.id == "rig2"]
    [twin] = [run for run in verdict.runs if not run.is_a_row and run.design == rig.design]
    assert twin.feasible
    assert twin not in verdict.front
    assert (kinds(verdict), "1.2 K worse" in verdict.cautions[0].text) == (["disagreement"], True)


def test_a_test_made_after_the_search_overrules_its_pick(tmp_path):
    study = function_study(tmp_path, budget=6, entries=COOLEST)
    pick = Study.load(study).run().recommended
    width, speed = (float(f"{x:.3g}") for x in pick.design.values())
    write(tmp_path / "rig.csv", f"id,width,speed,t_max,dp\nrig,{width},{speed},45,104\n")
    edit(study, "[search]", '[data]\ntables = ["rig.csv"]\ntrust = ["rig"]\n[search]')
    verdict = Study.load(study).run()
    assert verdict.recommended.id != pick.id
    assert noted(verdict, f"{pick.id} (run rig)")


def test_a_row_is_recommended_once_the_simulator_has_confirmed_it(tmp_path):
    rows = [*plate_rows(8), ["best", 8, 0.93, *plate(8, 0.93).values()]]
    study = with_table(tmp_path, rows, budget=0)
    before = Study.load(study).run()
    assert (before.recommended, noted(before, "best", "Raise `budget`")) == (None, True)
    edit(study, "budget = 0", "budget = 1")
    after = Study.load(study).run()
    assert (after.recommended.id, after.cautions, after.suspect) == ("best", [], {})
    assert [(call["width"], call["speed"]) for call in calls(tmp_path)] == [(8, 0.93)]


def test_a_simulator_that_agrees_on_one_row_vouches_for_the_others(tmp_path):
    study = with_table(tmp_path, plate_rows(9), budget=1)
    first = Study.load(study).run().recommended
    edit(study, "max = 100", f"max = {first.results['dp'] - 1}")
    verdict = verdict_of(study)
    assert verdict.recommended.id != first.id
    assert verdict.recommended.is_a_row
    assert noted(verdict, "agrees with runs.csv")


def test_a_row_that_the_simulator_contradicts_is_not_recommended(tmp_path):
    rows = [[*row[:4], 0.2 * row[4]] for row in plate_rows(9)]
    verdict = Study.load(with_table(tmp_path, rows, budget=1)).run()
    assert (verdict.recommended, noted(verdict, "disagree", "dp")) == (None, True)


def test_the_pick_keeps_its_limit_by_more_than_the_models_error(cli, tmp_path):
    study = write(tmp_path / "study.toml", BUILT_IN.replace("LIMIT", "35"))
    verdict = cli("run", study, "--json").json
    runs = {run["id"]: run for run in verdict["runs"]}
    pick = runs[verdict["recommended"]]
    band, spare = pick["bands"]["t_max"], verdict["margins"]["t_max"]["spare"]
    assert (0 < band <= spare < 1.3 * band, verdict["cautions"]) == (True, [])
    relative = [pick["bands"][n] / pick["results"][n] for n in ("pressure_drop", "pumping")]
    assert relative[0] == pytest.approx(relative[1], rel=1e-9)
    assert verdict["regime"] in report_of(tmp_path)

    edit(study, "max = 35", f"max = {pick['results']['t_max'] + band / 2}")
    tighter = verdict_of(study)
    assert (tighter.recommended.id != pick["id"], tighter.cautions) == (True, [])
    assert noted(tighter, "kept off the front", pick["id"])

    coolest = min(run["results"]["t_max"] for run in runs.values())
    write(study, BUILT_IN.replace("LIMIT", str(coolest + 0.01)))
    assert kinds(verdict_of(study)) == ["unchecked"]


def test_a_model_without_skill_says_so_and_promises_nothing(cli, tmp_path):
    verdict = drafted(cli, "no_skill_unsaid", tmp_path, "t_max")
    assert verdict["advice"]["gain"] is None
    assert "no better than the mean" in verdict["advice"]["text"]
    assert any("Q² -0.68" in note for note in verdict["notes"])


@pytest.mark.parametrize(("aim", "promises"), [("", True), ("max = 2", False)])
def test_only_a_deciding_response_without_skill_stops_the_promise(tmp_path, aim, promises):
    noise = np.random.default_rng(3).normal(size=10).tolist()
    rows = [[*row, x] for row, x in zip(plate_rows(10), noise, strict=True)]
    entries = PLATE + f"z = {{ {aim} }}\n"
    verdict = verdict_of(
        table_study(tmp_path, rows, "case,width,speed,t_max,dp,z", entries=entries)
    )
    assert (verdict.advice.gain is not None, noted(verdict, "z no better")) == (promises, True)


@pytest.mark.parametrize(("limit", "words"), [(37, "expects a design"), (30, "little hope")])
def test_the_hope_of_a_feasible_design_comes_with_its_chance(tmp_path, limit, words):
    verdict = verdict_of(
        table_study(tmp_path, plate_rows(7), entries=PLATE.replace("60", str(limit)))
    )
    assert (verdict.recommended, words in verdict.advice.text) == (None, True)
    assert verdict.advice.chance == max(s.forecast.chance for s in verdict.next)
    assert re.search(r"chance of [<>]?\d+%", verdict.advice.text)


def test_the_margin_of_a_toleranced_design_is_that_of_its_worst_corner(cli, tmp_path):
    entries = COOLEST.replace('unit = "mm"', 'unit = "mm", tolerance = 0.3')
    study = function_study(tmp_path, budget=6, entries=entries)
    printed, verdict = cli("run", study).out, verdict_of(study)
    width, speed = verdict.recommended.design.values()
    spare = 100 - plate(width - 0.3, speed)["dp"]
    assert verdict.service.margins["dp"].spare == pytest.approx(spare)
    assert (f"{spare:.2g} Pa to spare" in printed, verdict.cautions) == (True, [])


def test_corners_that_have_not_been_solved_are_a_caution(tmp_path):
    entries = COOLEST.replace('unit = "mm"', 'unit = "mm", tolerance = 0.3')
    assert kinds(verdict_of(table_study(tmp_path, plate_rows(7), entries=entries))) == ["corners"]


def test_a_solve_shows_the_forecast_of_its_own_condition(tmp_path):
    entries = PLATE + '[conditions.hot]\npower = "100 W"\n[conditions.cold]\npower = "10 W"\n'
    rows = [
        [f"{label}{power}", w, v, *plate(w, v, power).values(), power]
        for label, w, v, *_ in plate_rows(7)
        for power in (100, 10)
    ]
    study = table_study(tmp_path, rows, "case,width,speed,t_max,dp,power", entries=entries)
    upcoming = verdict_of(study).next
    assert {s.condition for s in upcoming} == {"hot", "cold"}
    for s in upcoming:
        expected = plate(**s.inputs)["t_max"]
        assert s.forecast.intervals["t_max"].value == pytest.approx(expected, rel=0.03)


def test_a_run_that_stops_with_an_error_withdraws_the_report(tmp_path):
    study = function_study(tmp_path, budget=4)
    days = {date.today().isoformat()}
    assert failed(Study.load(study).run()) == {}
    assert "Build run" in report_of(tmp_path)
    assert any(day in report_of(tmp_path) for day in days | {date.today().isoformat()})
    edit(tmp_path / "sim.py", "pass", "raise OSError('no <b>licence')")
    with pytest.raises(CoolfrontError):
        Study.load(study).run()
    assert "Build" not in report_of(tmp_path)
    assert not (tmp_path / "study.results/front.csv").exists()
    assert "no <b>licence" in report_of(tmp_path)
    assert "<b>" not in (tmp_path / "study.results/report.html").read_text(encoding="utf-8")


def test_an_interrupted_run_leaves_no_old_verdict(tmp_path):
    study = function_study(tmp_path, budget=3)
    Study.load(study).run()
    edit(study, '"100 W"', '"300 W"')

    def interrupt(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Study.load(study).run(watch=interrupt)
    assert ("Build" in report_of(tmp_path), "not finished" in report_of(tmp_path)) == (False, True)


def test_corners_typed_with_three_digits_clear_their_caution(tmp_path):
    entries = COOLEST.replace('scale = "log"', 'scale = "log", tolerance = "0.5 %"')
    rows = [*plate_rows(7), ["best", 8, 0.917, *plate(8, 0.917).values()]]
    study = table_study(tmp_path, rows, data="[search]\nbudget = 0", entries=entries)
    speeds = [float(f"{s.design['speed']:.3g}") for s in Study.load(study).run().next]
    rows += [[f"C{speed}", 8, speed, *plate(8, speed).values()] for speed in speeds]
    verdict = verdict_of(table_study(tmp_path, rows, data="[search]\nbudget = 0", entries=entries))
    assert (0.922 in speeds, verdict.next, verdict.cautions) == (True, [], [])


def test_a_table_that_holds_every_design_is_confirmed_too(tmp_path):
    entries = re.sub(r"range = \[0.1, 1.0\]", "levels = [0.2, 0.5]", COOLEST)
    entries = entries.replace("range = [2, 8]", "levels = [3, 6]")
    rows = [[f"{w}-{v}", w, v, *plate(w, v).values()] for w in (3, 6) for v in (0.2, 0.5)]
    verdict = Study.load(with_table(tmp_path, rows, budget=5, entries=entries)).run()
    assert (verdict.recommended.id, verdict.spent, verdict.state) == ("6-0.5", 1, "finished")


@pytest.mark.parametrize(
    ("row", "trust"),
    [(["rig", 8, 0.93, "", 104], ""), (["rig", 7.97, 0.93, "n/a", 104], 'trust = ["rig"]')],
)
def test_a_row_with_only_some_results_still_overrules_a_design(tmp_path, row, trust):
    rows = [*plate_rows(6), ["best", 8, 0.93, *plate(8, 0.93).values()], row]
    verdict = verdict_of(table_study(tmp_path, rows, data=trust, entries=COOLEST))
    assert (verdict.recommended.id != "best", noted(verdict, "best (run rig)")) == (True, True)


def test_a_test_elsewhere_is_a_caution_until_the_simulator_is_held_against_it(tmp_path):
    entries = PLATE.replace('goal = "min", max = 60', "max = 50")
    study = function_study(tmp_path, budget=6, entries=entries)
    assert Study.load(study).run().cautions == []
    hotter = plate(5, 0.5)["t_max"] + 3
    write(tmp_path / "rig.csv", f"id,width,speed,t_max,dp\nrig,5,0.5,{hotter},\n")
    edit(study, "[search]", '[data]\ntables = ["rig.csv"]\ntrust = ["rig"]\n[search]')
    assert kinds(verdict_of(study)) == ["disagreement"]
    edit(study, "budget = 6", "budget = 9")
    verdict = Study.load(study).run()
    assert (46 < verdict.recommended.results["t_max"] <= 47, verdict.cautions) == (True, [])


def test_only_a_test_at_every_condition_stands_in_for_the_models_error(tmp_path):
    conditions = "[conditions.idle]\npower = 20\n[conditions.hot]\npower = 150\n"
    text = BUILT_IN.replace("budget = 6", "budget = 0") + conditions
    study = write(tmp_path / "study.toml", text.replace("LIMIT", "99"))
    hot = Study.load(study).run(tries=[{"inlet_velocity": 0.1}]).recommended.results["t_max"]
    text = text.replace("LIMIT", str(hot + 0.01)).replace("budget = 0", "budget = 1")
    write(study, text + '[data]\ntables = ["rig.csv"]\ntrust = ["rig"]\n')
    table = "id,condition,inlet_velocity,t_max,pressure_drop\nrig,idle,0.1,26,0.2\n"
    write(tmp_path / "rig.csv", table)
    edit(study, "range = [0.05, 0.6]", "levels = [0.1]")
    assert kinds(Study.load(study).run()) == ["unchecked"]
    write(tmp_path / "rig.csv", table + f"rig2,hot,0.1,{hot - 0.5},0.2\n")
    assert kinds(verdict_of(study)) == []
