"""Designs that are solved at several operating points."""

import numpy as np
import pytest
from studies import (
    PLATE,
    calls,
    edit,
    function_study,
    plate,
    plate_rows,
    problem_of,
    read_csv,
    table_study,
    write,
)

from coolfront import CoolfrontError, InputError, Study, predict

HOT = '[conditions.hot]\npower = "0.15 kW"\n'
MILD = "[conditions.mild]\n"
BOTH = PLATE + HOT + MILD
POWERS = {"hot": 150, "mild": 100}


def solves(folder):
    return [(call["width"], call["speed"], call["power"]) for call in calls(folder)]


@pytest.mark.parametrize(
    ("response", "values", "expected"),
    [
        ({"goal": "min"}, [1, 5, 3], 5),
        ({"goal": "max"}, [1, 5, 3], 1),
        ({"min": 0}, [1, 5, 3], 1),
        ({"min": 0, "max": 5.5}, [1, 5, 3], 5),
        ({"goal": "min", "min": 2}, [1, 5, 3], 1),
        ({"goal": "min", "min": 0.5}, [1, 5, 3], 5),
        ({}, [1, 5, 3], 5),
        ({"max": 9}, [1, np.nan, 3], np.nan),
    ],
)
def test_the_worst_value(response, values, expected):
    problem = problem_of(
        {"x": {"range": [0, 1]}}, {"y": response}, conditions={c: {} for c in "abc"}
    )
    measured = {f"y@{c}": np.array([float(value)]) for c, value in zip("abc", values, strict=True)}
    np.testing.assert_equal(problem.complete(np.zeros((1, 1)), measured)["y"], [expected])


def test_a_formula_is_worked_out_at_each_condition_before_the_worst_is_taken():
    problem = problem_of(
        {"x": {"range": [0, 1]}},
        {
            "y": {},
            "first": {"output": "y", "condition": "a"},
            "product": {"formula": "y * k", "goal": "min"},
            "rise": {"formula": "y - first", "condition": "b"},
        },
        conditions={"a": {"k": 10}, "b": {"k": 1}},
    )
    measured = {"y@a": np.array([2.0]), "y@b": np.array([7.0]), "first": np.array([2.0])}
    results = problem.complete(np.zeros((1, 1)), measured)
    assert [results[name][0] for name in ("y", "product", "rise")] == [7, 20, 5]


def test_each_design_is_solved_at_every_condition_and_judged_by_its_worst(cli, tmp_path):
    entries = BOTH.replace(
        "[responses]", '[responses]\nidle = { unit = "degC", output = "t_max", condition = "mild" }'
    )
    reply = cli("run", function_study(tmp_path, 9, entries=entries), "--json", "--workers", 2)
    verdict = reply.json
    assert "18 solves to make for a budget of 9 designs at 2 conditions" in reply.err
    assert (verdict["spent"], verdict["solves"], len(set(solves(tmp_path)))) == (9, 18, 18)
    for run in verdict["runs"]:
        exact = {name: plate(**run["design"], power=power) for name, power in POWERS.items()}
        assert run["results"] == pytest.approx(exact["hot"] | {"idle": exact["mild"]["t_max"]})
        assert run["conditions"]["mild"]["results"]["t_max"] == pytest.approx(
            exact["mild"]["t_max"]
        )
        assert run["feasible"] == (exact["hot"]["t_max"] <= 60)
    assert verdict["margins"]["t_max"]["condition"] == "hot"
    assert set(verdict["models"]) == {"idle", "t_max@hot", "t_max@mild", "dp@hot", "dp@mild"}
    assert "to spare at hot" in cli("status", "study.toml").out
    [forecast] = predict("study.results", write(tmp_path / "new.csv", "width,speed\n5,0.5"))
    assert forecast.forecast.intervals["t_max"].value == pytest.approx(
        plate(5, 0.5, 150)["t_max"], rel=0.01
    )
    once = cli("simulate", "study.toml", "--condition", "mild", "--json").json
    assert once["inputs"]["power"] == 100


def test_one_failed_solve_loses_no_other_and_is_all_that_is_retried(tmp_path):
    extra = 'assert not (power > 120 and width > 6.4 and os.path.exists("down")), "diverged"'
    (tmp_path / "down").touch()
    study = Study.load(function_study(tmp_path, 5, extra, 'strategy = "sample"', entries=BOTH))
    verdict = study.run()
    failed = [run for run in verdict.runs if run.status == "failed"]
    assert failed
    assert all(run.failure.startswith("at hot: ") for run in failed)
    rows = {key: len(model.values) for key, model in verdict.model.surrogates.items()}
    assert (rows["t_max@mild"], rows["t_max@hot"]) == (5, 5 - len(failed))
    (tmp_path / "down").unlink()
    assert {run.status for run in study.run(retry_failed=True).runs} == {"done"}
    assert solves(tmp_path)[10:] == [(*run.design.values(), 150) for run in failed]


@pytest.mark.parametrize(
    ("before", "after", "added"),
    [
        ("", HOT + MILD, [150]),
        (MILD, MILD + HOT, [150]),
        ("", HOT + "[conditions.idle]\npower = 5\n", [5, 150]),
    ],
    ids=["to none", "to one", "in place of the old point"],
)
def test_adding_a_condition_keeps_the_runs_and_solves_only_what_is_missing(
    before, after, added, tmp_path
):
    first = Study.load(function_study(tmp_path, 6, entries=PLATE + before)).run()
    study = Study.load(function_study(tmp_path, 6, entries=PLATE + after))
    assert study.verdict().state == "waiting"
    second = study.run()
    assert [(r.id, r.role, r.design) for r in second.runs] == [
        (r.id, r.role, r.design) for r in first.runs
    ]
    wanted = [(*run.design.values(), power) for run in first.runs for power in added]
    assert sorted(solves(tmp_path)[6:]) == sorted(wanted)
    assert (second.state, second.spent) == ("finished", 6)
    assert not any("set aside" in note for note in second.notes)
    back = Study.load(function_study(tmp_path, 6, entries=PLATE + before)).run()
    assert [run.results for run in back.runs] == [run.results for run in first.runs]
    assert len(solves(tmp_path)) == 6 + len(wanted)


def test_a_renamed_condition_keeps_its_solves_and_a_changed_one_does_not(tmp_path):
    path = function_study(tmp_path, 4, entries=BOTH)
    Study.load(path).run()
    edit(path, "conditions.hot", "conditions.peak")
    assert Study.load(path).run().solves == len(solves(tmp_path)) == 8
    edit(path, "0.15 kW", "0.16 kW")
    verdict = Study.load(path).run()
    assert [power for *_, power in solves(tmp_path)[8:]] == [160] * 4
    assert verdict.runs[0].results["t_max"] == plate(**verdict.runs[0].design, power=160)["t_max"]
    edit(tmp_path / "sim.py", "rest=2", "rest=3")
    assert Study.load(path).verdict().runs == []
    assert len(Study.load(path).run(keep_runs=True).runs) == 4
    assert len(solves(tmp_path)) == 12


def test_a_rule_holds_at_every_condition(tmp_path):
    entries = BOTH + '[rules]\nflux = "power / width <= 30"\n'
    Study.load(function_study(tmp_path, 6, entries=entries)).run()
    assert min(width for width, *_ in solves(tmp_path)) >= 5


def condition_rows(count, named=True):
    return [
        [
            f"{label}{name}",
            name.upper() if named else power,
            *design[:2],
            *plate(*design[:2], power).values(),
        ]
        for label, *design in plate_rows(count)
        for name, power in POWERS.items()
    ]


@pytest.mark.parametrize("column", ["Condition", "power"])
def test_a_table_gives_each_row_its_condition(column, cli, tmp_path):
    header, rows = f"case,{column},width,speed,t_max,dp", condition_rows(8, column != "power")
    lacking = rows.pop()
    verdict = cli("run", table_study(tmp_path, rows, header, entries=BOTH), "--json").json
    assert [run["status"] for run in verdict["runs"]] == ["done"] * 7 + ["pending"]
    assert verdict["runs"][0]["results"]["t_max"] == rows[0][4]
    first, *new = read_csv("study.results/next.csv")
    assert (first[column].upper(), float(first["width"])) == (str(lacking[1]), lacking[2])
    assert (len(new), len({row["width"] + row["speed"] for row in new})) == (6, 3)
    for row, power in zip(new[:2], POWERS.values(), strict=True):
        design = float(row["width"]), float(row["speed"])
        rows.append([row["case"], row[column], *design, *plate(*design, power).values()])
    table_study(tmp_path, [*rows, lacking], header, entries=BOTH)
    verdict = cli("run", "study.toml", "--json").json
    assert [run["status"] for run in verdict["runs"]] == ["done"] * 9
    assert (verdict["runs"][-1]["role"], verdict["spent"]) == ("refine", 1)


def test_a_table_that_does_not_say_its_conditions_is_refused(tmp_path):
    with pytest.raises(InputError, match="Add a column 'condition' with one of: hot, mild"):
        Study.load(table_study(tmp_path, plate_rows(4), entries=BOTH)).verdict()


def test_the_solver_completes_the_designs_of_a_table(tmp_path):
    rows = [row for row in condition_rows(4) if row[1] == "MILD"]
    table_study(tmp_path, rows, "case,condition,width,speed,t_max,dp")
    entries = BOTH + '[data]\ntables = ["runs.csv"]\n'
    for budget, made in ((0, 0), (4, 4 + 8), (4, 4 + 8)):
        verdict = Study.load(function_study(tmp_path, budget, entries=entries)).run()
        assert (len(solves(tmp_path)), verdict.state) == (made, "finished")
    assert [run.id for run in verdict.runs[:4]] == [row[0] for row in rows]
    assert [run.status for run in verdict.runs] == ["done"] * 8


def test_ask_and_tell_go_solve_by_solve(tmp_path):
    study, told = Study.load(write(tmp_path / "s.toml", BOTH + "[search]\nbudget = 6")), 0
    while suggestions := study.ask():
        for suggestion in suggestions[:3]:
            study.tell(suggestion, plate(**suggestion.inputs))
            told += 1
    verdict = study.verdict()
    assert (told, verdict.spent, verdict.state) == (12, 6, "finished")
    with pytest.raises(InputError, match="Name the `condition`"):
        study.tell({"width": 3, "speed": 0.3}, plate(3, 0.3))


def test_replacing_the_conditions_by_hand_costs_no_budget(tmp_path):
    found = []
    for sections in ("", HOT):
        study = Study.load(write(tmp_path / "s.toml", f"{PLATE}{sections}[search]\nbudget = 3"))
        while suggestions := study.ask():
            study.tell(suggestions[0], plate(**suggestions[0].inputs))
        found.append([(run.id, run.status) for run in study.verdict().runs])
    assert found[0] == found[1]
    assert [status for _, status in found[1]] == ["done"] * 3


def test_runs_that_were_paid_for_are_completed_under_a_lower_budget(tmp_path):
    Study.load(function_study(tmp_path, 3)).run()
    verdict = Study.load(function_study(tmp_path, 1, entries=BOTH)).run()
    assert [run.status for run in verdict.runs] == ["done"] * 3


def test_an_output_may_be_missing_at_a_condition_that_does_not_need_it(tmp_path):
    extra = "if power > 120: return dict(t_max=50, dp=1, ice=width)"
    Study.load(function_study(tmp_path, 3, extra)).run()
    entries = BOTH.replace("[responses]", '[responses]\nice = { condition = "hot" }')
    runs = Study.load(function_study(tmp_path, 3, extra, entries=entries)).run().runs
    assert [run.results["ice"] for run in runs] == [run.design["width"] for run in runs]


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("[conditions.a]\nwidth = 3", "this is under \\[variables\\]"),
        ("[conditions.a]\npowr = 3\n[conditions.b]", "no value for powr.*Did you mean 'power'"),
        ('[conditions.a]\npower = "3 mm"', "mm cannot be converted to W"),
        ('[conditions.a]\npower = "high"', "'high' here, but 100 elsewhere"),
        ('[responses.x]\noutput = "dp"\nunit = "kPa"', "dp is the same output, in Pa"),
        ('[conditions."../a"]', "a name has up to 40 letters"),
        ('[conditions."a "]', "inner spaces"),
        ('[responses.x]\ncondition = "hott"\n' + HOT, "Did you mean 'hot'"),
    ],
)
def test_a_bad_condition_is_refused(section, message, tmp_path):
    with pytest.raises(InputError, match=f"line \\d+.*{message}"):
        Study.load(function_study(tmp_path, entries=f"{PLATE}{section}\n"))


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("0.15 kW", "0.2 kW", "power has changed"),
        ("conditions.hot", "conditions.summer", "the conditions have changed"),
        ('unit = "mm"', 'unit = "cm"', "width has changed"),
    ],
)
def test_a_suggestion_from_before_an_edit_is_not_filed_under_the_new_inputs(
    old, new, change, tmp_path
):
    path = write(tmp_path / "s.toml", BOTH)
    suggestion = Study.load(path).ask()[0]
    edit(path, old, new)
    with pytest.raises(InputError, match=change):
        Study.load(path).tell(suggestion, plate(**suggestion.inputs))
    assert not Study.load(path).verdict().runs
    write(path, BOTH.replace("0.15 kW", "150 W"))
    Study.load(path).tell(suggestion, plate(**suggestion.design, power=150))
    assert len(Study.load(path).verdict().runs) == 1


def test_the_solves_of_a_changed_condition_are_announced_and_can_still_be_kept(tmp_path):
    path = function_study(tmp_path, 3, entries=BOTH)
    Study.load(path).run()
    edit(path, "0.15 kW", "0.1501 kW")

    def stop_on_hearing(progress):
        if "--keep-runs" in (progress.notice or ""):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Study.load(path).run(watch=stop_on_hearing)
    assert Study.load(path).run(keep_runs=True).state == "finished"
    assert len(solves(tmp_path)) == 6


def test_runs_are_kept_across_a_new_simulator_and_a_new_name_at_once(tmp_path):
    path = function_study(tmp_path, 3, entries=BOTH)
    Study.load(path).run()
    edit(path, "conditions.hot", "conditions.summer")
    edit(tmp_path / "sim.py", "rest=2", "rest=3")
    assert Study.load(path).run(keep_runs=True).state == "finished"
    assert len(solves(tmp_path)) == 6


def test_an_outage_is_counted_in_designs_even_if_one_condition_breaks_alone(tmp_path):
    Study.load(
        function_study(
            tmp_path, 4, "if power > 120 and os.path.exists(__file__ + '.off'): 1 / 0", entries=BOTH
        )
    ).run()
    write(tmp_path / "sim.py.off", "")
    edit(tmp_path / "study.toml", "budget = 4", "budget = 14")
    with pytest.raises(CoolfrontError, match="The last 5 runs failed"):
        Study.load(tmp_path / "study.toml").run(workers=1)


def test_one_design_that_fails_at_five_conditions_is_no_outage(tmp_path):
    sections = "".join(f"[conditions.c{power}]\npower = '{power} W'\n" for power in range(90, 95))
    extra = "if 20 < len(open(log.name).readlines()) <= 25: 1 / 0"
    verdict = Study.load(function_study(tmp_path, 6, extra, entries=PLATE + sections)).run(
        workers=1
    )
    assert [run.status for run in verdict.runs[4:]] == ["failed", "done"]
