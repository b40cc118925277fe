"""Results that cannot be true, results that only look so, and results that decide nothing."""

import numpy as np
import pytest
from studies import (
    PLATE,
    edit,
    function_study,
    plate,
    plate_rows,
    read_csv,
    table_study,
    verdict_of,
)
from verdicts import case, drafted, failed, kinds

from coolfront import Study, predict

QUIET = "[search]\nbudget = 0"


def judged(folder, rows, entries=PLATE, header="case,width,speed,t_max,dp", data=""):
    return verdict_of(table_study(folder, rows, header, f"{data}\n{QUIET}", entries))


def test_runs_below_absolute_zero_fail(tmp_path):
    verdict = Study.load(case("diverged_below_zero", tmp_path)).run()
    assert failed(verdict).keys() == {run.id for run in verdict.runs if run.design["v"] > 0.35}
    assert all("below absolute zero" in reason for reason in failed(verdict).values())
    assert failed(verdict)
    assert verdict.recommended.results["t"] == pytest.approx(30, abs=0.5)
    assert (verdict.suspect, verdict.cautions) == ({}, [])


@pytest.mark.parametrize(
    ("unit", "shift", "value", "fails"),
    [
        ("K", 273.15, -4, True),
        ("K", 273.15, 0, True),
        ("degF", 0, -470, True),
        ("K", -40, -4, False),
    ],
)
def test_absolute_zero_is_known_in_every_unit_but_not_for_a_difference(
    tmp_path, unit, shift, value, fails
):
    rows = [[*row[:3], row[3] + shift, row[4]] for row in plate_rows(4)]
    rows[0][3] = value
    entries = PLATE.replace("degC", unit).replace(", max = 60", "")
    assert ("absolute zero" in failed(judged(tmp_path, rows, entries)).get("R1", "")) == fails


def test_values_orders_of_magnitude_out_fail_however_many_there_are(tmp_path):
    rows = plate_rows(11)
    for row, value in zip(rows, [-3e9, 7e12, 2e8, -4e20, 5e9, 8e15], strict=False):
        row[4] = value
    verdict = judged(tmp_path, rows)
    assert list(failed(verdict)) == [f"R{n}" for n in range(1, 7)]
    assert "orders of magnitude" in failed(verdict)["R1"]


def test_two_coolants_orders_of_magnitude_apart_are_both_real(tmp_path):
    entries = PLATE.replace("[constants]", 'fluid = { choices = ["air", "oil"] }\n[constants]')
    rows = [
        [*r[:4], r[4] * (1e6 if n % 2 else 1), ["air", "oil"][n % 2]]
        for n, r in enumerate(plate_rows(12))
    ]
    verdict = judged(tmp_path, rows, entries, "case,width,speed,t_max,dp,fluid")
    assert (failed(verdict), verdict.suspect) == ({}, {})


def test_rows_of_zeros_are_placeholders(cli, tmp_path):
    verdict = drafted(cli, "zero_rows_recommended", tmp_path, "t_max", "dp")
    assert (verdict["suspect"], verdict["recommended"]) == (["line4", "line7", "line11"], "line3")
    assert (verdict["cautions"], verdict["headline"][:15]) == ([], "Build run line3")
    assert (verdict["models"]["dp"]["rows"], verdict["models"]["t_max"]["rmse"] < 0.01) == (
        11,
        True,
    )


@pytest.mark.parametrize(
    ("count", "t_max", "dp"),
    [
        (10, 0, 0),
        (1, 0, 0),
        (4, -999, -999),
        (5, 1000, 1e5),
        (4, None, 0),
        (3, 25, None),
        (3, None, 1e-30),
    ],
)
def test_placeholders_of_any_kind_and_number(tmp_path, count, t_max, dp):
    rows = plate_rows(14)
    clean = judged(tmp_path, rows[count:])
    for row in rows[:count]:
        row[3:] = (row[3] if t_max is None else t_max), (row[4] if dp is None else dp)
    verdict = judged(tmp_path, rows)
    assert list(failed(verdict)) == [row[0] for row in rows[:count]]
    assert (verdict.recommended.id, verdict.models) == (clean.recommended.id, clean.models)


def test_trust_overrules_a_placeholder(tmp_path):
    rows = [*plate_rows(10), ["X", 4, 0.5, 45, 0]]
    assert "placeholder" in failed(judged(tmp_path, rows))["X"]
    assert "X" in [run.id for run in judged(tmp_path, rows, data='trust = ["X"]').front]


def test_zeros_that_too_few_other_runs_can_judge_are_a_caution(tmp_path):
    entries = PLATE.replace('unit = "degC", ', "")
    rows = [[*row[:3], 0, 0] for row in plate_rows(3)] + [["R4", 4, 0.4, 48, 30]]
    assert kinds(judged(tmp_path, rows, entries)) == ["placeholder"]
    assert kinds(judged(tmp_path, rows, entries, data='trust = ["R1"]')) == []


def test_a_solver_that_returns_a_penalty_is_steered_around(tmp_path):
    extra = "if speed > 0.6: return dict(t_max=0.0, dp=0.0)"
    verdict = Study.load(function_study(tmp_path, budget=9, extra=extra)).run()
    assert (
        failed(verdict).keys() == {r.id for r in verdict.runs if r.design["speed"] > 0.6} != set()
    )
    assert (verdict.recommended.design["speed"] <= 0.6, verdict.cautions) == (True, [])


def test_many_rows_in_the_wrong_unit_are_all_suspect(tmp_path):
    rows = plate_rows(15)
    for row in rows[:5]:
        row[3] += 273.15
    verdict = judged(tmp_path, rows)
    assert sorted(verdict.suspect) == [row[0] for row in rows[:5]]


def test_a_response_that_is_never_negative_is_not_forecast_so(tmp_path):
    verdict = verdict_of(case("negative_forecast", tmp_path))
    assert (failed(verdict), verdict.suspect, verdict.cautions) == ({}, {}, [])
    assert verdict.recommended.results["hot_area"] == 0
    assert [s.forecast.intervals["hot_area"].low for s in verdict.next] == [0, 0, 0]
    assert verdict.advice.gain < 0.05


@pytest.mark.parametrize(("kind", "sign"), [("gp", 1), ("gp", -1), ("rsm", 1)])
def test_a_saved_model_keeps_the_floor(tmp_path, kind, sign):
    rows = [[*row, sign * max(row[3] - 48, 0)] for row in plate_rows(14)]
    entries = PLATE + f'over = {{ {"max" if sign > 0 else "min"} = 0, surrogate = "{kind}" }}\n'
    study = Study.load(
        table_study(tmp_path, rows, "case,width,speed,t_max,dp,over", QUIET, entries)
    )
    assert study.run().recommended.results["over"] == 0
    forecasts = [p.forecast.intervals["over"] for p in predict(study.out, tmp_path / "runs.csv")]
    assert min(sign * x for found in forecasts for x in (found.low, found.high)) == 0


def test_a_side_column_vetoes_nothing(cli, tmp_path):
    verdict = drafted(cli, "side_column_vetoes_best", tmp_path, "t_max")
    assert (verdict["recommended"], verdict["suspect"], verdict["cautions"]) == ("line11", [], [])
    assert not any("suspect" in suggestion["why"] for suggestion in verdict["next"])


def test_side_columns_may_hold_anything(cli, tmp_path):
    rows, junk = plate_rows(8), ["", "#N/A", "see log", 1e200, 0, -5, 7, 9]
    expected = verdict_of(table_study(tmp_path, rows)).to_json()
    entries = PLATE.replace("[responses]", '[responses]\ncpu = { scale = "log" }\nempty = {}')
    entries += 'ratio = { formula = "1 / (cpu - 7)" }\n'
    rows = [[*row, cell, ""] for row, cell in zip(rows, junk, strict=True)]
    study = table_study(tmp_path, rows, "case,width,speed,t_max,dp,cpu,empty", entries=entries)
    verdict = cli("run", study, "--json").json
    assert [run["results"]["cpu"] for run in verdict["runs"]] == [None] * 6 + [7, 9]
    for key in ("front", "recommended", "suspect", "advice"):
        assert verdict[key] == expected[key]
    assert [s["design"] for s in verdict["next"]] == [s["design"] for s in expected["next"]]
    assert read_csv(tmp_path / "study.results/runs.csv")[0]["cpu"] == ""
    assert cli("fit", study).status == cli("predict", "study.results", "runs.csv").status == 0


def test_a_solver_may_leave_out_a_side_output_but_not_a_part_of_a_goal(tmp_path):
    extra = "if width > 5: return dict(t_max=50 + speed, dp=9 * width, rest=float('nan'))"
    study = function_study(tmp_path, budget=4, extra=extra, entries=PLATE + "rest = {}\n")
    assert failed(Study.load(study).run()) == {}
    edit(study, "rest = {}", 'rest = {}\nsum = { formula = "rest + 1", max = 9 }')
    assert len(failed(verdict_of(study))) == 2


def test_repeats_that_scatter_are_noise(cli, tmp_path):
    assert drafted(cli, "noisy_repeats_suspect", tmp_path, "t_max")["suspect"] == []


def test_one_slip_stands_out_from_repeats_that_scatter_in_proportion(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        [f"{label}.{n}", width, speed, t_max + rng.normal(0, 0.5), dp * rng.normal(1, 0.05)]
        for label, width, speed, t_max, dp in plate_rows(6)
        for n in range(3)
    ]
    assert judged(tmp_path, rows).suspect == {}
    rows[4][3] += 6
    assert list(judged(tmp_path, rows).suspect) == ["R2.1"]


def test_a_pressure_gets_no_hint_about_kelvin(cli, tmp_path):
    reasons = drafted(cli, "kelvin_hint_on_pressure", tmp_path, "pressure_drop")["suspect_reasons"]
    assert reasons == {"line8": "pressure_drop is 4502, where the other runs suggest 4212."}


@pytest.mark.parametrize(
    ("unit", "slip", "hint"),
    [
        ("K", lambda t: t, "it may be in °C for kelvin"),
        ("degC", lambda t: 1.8 * t + 32, "it may be in °F for °C"),
        ("degC", lambda t: 1000 * t, None),
    ],
)
def test_a_hint_names_a_unit_of_the_quantity(tmp_path, unit, slip, hint):
    rows = [[*r[:3], r[3] + 273.15 * (unit == "K"), r[4]] for r in plate_rows(14)]
    rows[5][3] = slip(plate(*rows[5][1:3])["t_max"])
    reason = judged(tmp_path, rows, PLATE.replace("degC", unit).replace(", max = 60", "")).suspect[
        "R6"
    ]
    assert hint in reason if hint else "may be in" not in reason


def test_an_absolute_pressure_gives_the_front_of_a_gauge_pressure(tmp_path):
    absolute = Study.load(case("absolute_pressure", tmp_path / "absolute")).run()
    study = case("absolute_pressure", tmp_path / "gauge")
    edit(study.with_name("sim.py"), "101325", "0")
    gauge = Study.load(study).run()
    assert len(absolute.front) == len(gauge.front) == 9
    # The two searches make slightly different runs round the knee.
    assert absolute.recommended.design == pytest.approx(gauge.recommended.design, rel=0.05)
    assert absolute.recommended.results["p"] - 101_325 == pytest.approx(69, abs=1)


def test_an_offset_hides_no_gain_in_a_single_goal(tmp_path):
    entries = 'variables.x = { range = [0, 1] }\nresponses.y = { goal = "min", unit = "Pa" }\n'
    verdicts = [
        verdict_of(
            table_study(
                tmp_path,
                [[x, offset + 8 * x] for x in (0.1, 0.3, 0.5, 0.7, 1)],
                "x,y",
                entries=entries,
            )
        )
        for offset in (20, 101_325)
    ]
    assert [v.next[0].design for v in verdicts] == [{"x": 0}] * 2
    assert all(v.advice.text.endswith("improve y by about 0.8 Pa.") for v in verdicts)


def stopped_at_their_start(rows):
    for n, row in enumerate(rows[:4]):
        row[3:] = 26.85 + 0.02 * n, 0.3 + 0.1 * n


def one_diverged_among_few(rows):
    rows[:] = [*rows[:3], ["X", 4, 0.5, -250, 30]]


def mostly_one_penalty(rows):
    for row in rows[3:]:
        row[3:] = 45, 1


def a_negative_pressure_drop(rows):
    for row in rows:
        row[4] -= 30


@pytest.mark.parametrize(
    "spoil",
    [stopped_at_their_start, one_diverged_among_few, mostly_one_penalty, a_negative_pressure_drop],
)
def test_wrong_runs_that_cannot_be_named_are_not_built(tmp_path, spoil):
    rows = plate_rows(14)
    spoil(rows)
    verdict = judged(tmp_path, rows, PLATE.replace('goal = "min", max = 60', "max = 99"))
    pick = verdict.recommended
    assert verdict.cautions or pick.results == pytest.approx(plate(**pick.design), rel=1e-3)


def test_a_true_zero_that_begins_with_a_jump_stays_a_result(tmp_path):
    rows = [[*row, row[3] - 25 if row[3] > 48 else 0] for row in plate_rows(14)]
    entries = PLATE + "hot = { max = 0 }\n"
    verdict = judged(tmp_path, rows, entries, "case,width,speed,t_max,dp,hot")
    assert (failed(verdict), verdict.recommended.results["hot"]) == ({}, 0)


def test_one_negative_value_on_a_log_scale_fails_only_its_run(tmp_path):
    rows = [*plate_rows(5), ["X", 4, 0.5, 45, -50]]
    verdict = judged(tmp_path, rows, PLATE.replace('"Pa"', '"Pa", scale = "log"'))
    assert list(failed(verdict)) == ["X"]


def test_runs_that_crowd_together_do_not_rule_out_distant_ones(tmp_path):
    speeds = [0.9985, 0.1548, 0.4948, 0.4927, 0.4764, 0.4703]
    rows = list(zip(speeds, [43.01, 65.89, 49.156, 49.219, 49.708, 49.891], strict=True))
    entries = '[variables]\nspeed = { range = [0.1, 1] }\n[responses]\nt_max = { goal = "min" }\n'
    verdict = verdict_of(table_study(tmp_path, rows, "speed,t_max", entries=entries))
    assert (verdict.suspect, verdict.recommended.design) == ({}, {"speed": 0.9985})
