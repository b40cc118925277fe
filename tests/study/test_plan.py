"""Rows without results are a plan: they are pending, and are what to run next."""

import pytest
from studies import (
    PLATE,
    calls,
    edit,
    function_study,
    plate,
    plate_rows,
    read_csv,
    table_study,
    verdict_of,
)
from verdicts import drafted, noted

from coolfront import Study
from coolfront.report.summary import headline

PLAN = [["A", 3, 0.5, "", ""], ["B", 6.126, 0.25, "-", "tbd"], ["C", 7, 0.9, "", ""]]
CONDITIONS = "[conditions.hot]\npower = 150\n[conditions.mild]\npower = 100\n"
TABLE = '[data]\ntables = ["runs.csv"]\n'


def states(verdict):
    return {run.id: run.status for run in verdict.runs}


def append(folder, *lines):
    with (folder / "runs.csv").open("a") as table:
        print(*lines, sep="\n", file=table)


def next_lines(study):
    return (study.out / "next.csv").read_text().splitlines()[1:]


def solved(folder):
    return [(inputs["width"], inputs["speed"]) for inputs in calls(folder)]


def test_a_half_run_plan_is_pending_and_comes_next(cli, tmp_path):
    verdict = drafted(cli, "planned_rows_failed", tmp_path, "t_max", "dp")
    assert [run["status"] for run in verdict["runs"]] == ["done"] + ["pending"] * 13
    assert [(s["of_run"], s["design"]) for s in verdict["next"]] == [
        (run["id"], run["design"]) for run in verdict["runs"][1:]
    ]
    assert "your 13 planned rows" in verdict["advice"]["text"]


def test_next_csv_has_the_plan_under_its_own_labels_and_then_new_designs(tmp_path):
    study = Study.load(table_study(tmp_path, [*plate_rows(6), *PLAN[:2]]))
    verdict = study.run()
    assert next_lines(study)[:2] == ["A,3,0.5,,", "B,6.126,0.25,,"]
    assert [s.role for s in verdict.next] == ["imported", "imported", "refine"]
    assert headline(verdict).startswith("Best so far")
    assert study.run().to_json() == verdict.to_json()
    edit(tmp_path / "runs.csv", "A,3,0.5,,", "A,3,0.5,{t_max},{dp}".format(**plate(3, 0.5)))
    edit(tmp_path / "runs.csv", "-,tbd", "failed,")
    after = study.verdict()
    assert (after.runs[6].forecast, after.spent) == (verdict.next[0].forecast, 0)
    assert headline(after).startswith("Build")


def test_the_search_counts_the_plan_as_under_way(tmp_path):
    wanted = Study.load(table_study(tmp_path / "bare", plate_rows(6))).ask(1)[0].design
    rows = [*plate_rows(6), ["A", *wanted.values(), "", ""]]
    planned, new = Study.load(table_study(tmp_path, rows)).ask(2)
    assert planned.design == wanted
    assert new.design != pytest.approx(wanted, rel=0.02)


@pytest.mark.parametrize("start", [0, 1], ids=["labelled", "unlabelled"])
def test_next_csv_can_be_pasted_back_with_or_without_results(tmp_path, start):
    header = ",".join(["case", "width", "speed", "t_max", "dp"][start:])
    study = Study.load(table_study(tmp_path, [row[start:] for row in PLAN], header))
    assert study.run().recommended is None
    first, second, third = next_lines(study)
    append(tmp_path, first, second.replace("6.126", "6.13").replace(",,", ",49,14"), third)
    verdict = study.run()
    assert [run.status for run in verdict.runs] == ["pending", "pending", "done"]
    assert start or list(states(verdict)) == ["A", "C", "B"]
    assert next_lines(study)[:2] == [first, third]


def test_a_repeat_under_another_label_is_planned_too(tmp_path):
    rows = [["R1", 3, 0.5, 49, 92], PLAN[0]]
    assert states(verdict_of(table_study(tmp_path, rows))) == {"R1": "done", "A": "pending"}


def test_a_row_that_says_it_failed_is_no_plan(tmp_path):
    rows = [[*PLAN[0], "diverged"], [*PLAN[1], "obsolete"], ["C", 7, 0.9, "#N/A", "#N/A", ""]]
    verdict = verdict_of(table_study(tmp_path, rows, "case,width,speed,t_max,dp,status"))
    assert states(verdict) == dict.fromkeys("ABC", "failed")


def test_a_rule_or_a_filter_takes_a_row_out_of_the_plan_and_the_bounds_do_not(tmp_path):
    rows = [[*PLAN[0], "old"], [*PLAN[1], ""], [*PLAN[2], "new"], ["D", 9, 0.2, "", "", "new"]]
    entries, where = PLATE + '[rules]\nslow = "speed < 0.8"\n', "where = \"series == 'new'\""
    path = table_study(tmp_path, rows, "case,width,speed,t_max,dp,series", where, entries)
    verdict = verdict_of(path)
    assert [s.of_run for s in verdict.next] == ["B", "D", None]
    assert noted(verdict, "breaking the rule 'slow': C")
    assert noted(verdict, "outside the bounds", ": D")


def test_ask_gives_the_plan_at_every_condition_until_it_is_told(tmp_path):
    rows = [[label, at, *rest] for (label, *rest), at in zip(PLAN, ["", "mild", ""], strict=True)]
    header, budget = "case,condition,width,speed,t_max,dp", "[search]\nbudget = 0"
    study = Study.load(table_study(tmp_path, rows, header, budget, PLATE + CONDITIONS))
    study.run()
    written = [(row["case"], row["condition"]) for row in read_csv(study.out / "next.csv")]
    assert written == [(label, at) for label in "ABC" for at in ("hot", "mild")]
    append(tmp_path, *next_lines(study))
    for label in "ABC":
        for suggestion in study.ask(1):
            assert suggestion.of_run == label
            study.tell(suggestion, plate(**suggestion.inputs))
    assert (study.ask(), states(study.verdict())) == ([], dict.fromkeys("ABC", "done"))


def test_a_simulator_solves_the_plan_first_within_the_budget_and_once(tmp_path):
    table_study(tmp_path, [*PLAN[:2], ["A2", *PLAN[0][1:]], ["D", 9, 0.2, "", ""]])
    entries = PLATE + TABLE + "baseline = 'B'\n"
    short = Study.load(function_study(tmp_path, 2, entries=entries)).run(workers=1)
    assert states(short) == {"A": "done", "B": "done", "D": "pending"}
    assert noted(short, "A2 (run A)")
    assert short.baseline.results == plate(6.126, 0.25)
    assert short.advice.text == "Raise `budget` and run again, to solve the 1 planned row left."
    whole = Study.load(function_study(tmp_path, 4, entries=entries)).run(workers=1)
    assert solved(tmp_path)[:3] == [(3, 0.5), (6.126, 0.25), (9, 0.2)]
    assert (len(solved(tmp_path)), whole.spent, whole.state) == (4, 4, "finished")
    edit(tmp_path / "study.toml", "baseline = 'B'", "exclude = ['B']")
    edit(tmp_path / "runs.csv", "D,9,0.2,,\n", "")
    later = verdict_of(tmp_path / "study.toml")
    assert (list(states(later)), later.spent) == (["A", "3", "4"], 4)


def test_a_simulator_solves_a_planned_repeat_of_a_finished_row(tmp_path):
    table_study(tmp_path, [["R1", 3, 0.5, 49, 92], PLAN[0]])
    verdict = Study.load(function_study(tmp_path, 1, entries=PLATE + TABLE)).run(workers=1)
    assert (states(verdict), solved(tmp_path)) == ({"R1": "done", "A": "done"}, [(3, 0.5)])


def test_a_row_that_is_deleted_before_its_turn_is_not_solved(tmp_path, monkeypatch):
    table_study(tmp_path, PLAN)
    study = Study.load(function_study(tmp_path, 3, entries=PLATE + TABLE))
    monkeypatch.setattr("coolfront.study.api.open_executors", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        study.run()
    edit(tmp_path / "runs.csv", "A,3,0.5,,\n", "")
    verdict = study.verdict()
    assert {run.id: run.stored[0].status for run in verdict.runs} == {
        "B": "pending",
        "C": "pending",
    }
