"""Tests on real parts outrank the simulator."""

import numpy as np
import pytest
from guided_studies import guided
from studies import plate, plate_rows, read_csv, table_study, verdict_of, write
from verdicts import kinds

LEAST_DROP = {"t_max": {"unit": "degC", "max": 50}, "dp": {"unit": "Pa", "goal": "min"}}
TESTED = [(4, 0.5), (6, 0.25), (7.5, 0.4)]


def rig(folder, bias, designs=TESTED, noise=None, header="width,speed,t_max [degC]"):
    errors = np.zeros(len(designs)) if noise is None else noise.normal(0, 0.3, len(designs))
    rows = [
        f"{w},{v},{plate(w, v)['t_max'] + bias + e}"
        for (w, v), e in zip(designs, errors, strict=True)
    ]
    path = write(folder / "rig.csv", "\n".join([header, *rows]))
    return {"measured": [{"file": path, "uncertainty": {"t_max": "0.3 K"}}]}


def searched(folder, data, budget=9, **sections):
    return guided(folder, {}, budget, responses=LEAST_DROP, data=data, **sections)


@pytest.mark.parametrize("bias", [2, -2])
def test_the_search_and_the_pick_go_by_the_corrected_results(bias, tmp_path):
    verdict = (study := searched(tmp_path, rig(tmp_path, bias))).run()
    run = verdict.recommended
    truth, corrected = plate(**run.design)["t_max"] + bias, run.corrected["t_max"]
    assert (48.5 < truth <= 50, corrected.holds(truth), corrected.high <= 50) == (True, True, True)
    assert (run.results["t_max"], run.feasible) == (pytest.approx(truth - bias), True)
    assert [tuple(r.design.values()) in TESTED for r in verdict.runs[:4]] == [True] * 3 + [False]
    shown = verdict.to_json()
    assert shown["margins"]["t_max"]["spare"] == pytest.approx(50 - corrected.value)
    assert shown["runs"][0]["corrected"].keys() == {"t_max"}
    assert shown["headline"].startswith("Build")
    assert "t_max corrected [degC]" in read_csv(study.out / "runs.csv")[0]
    page = (study.out / "report.html").read_text(encoding="utf-8")
    assert f"a real part {'adds 2 K to' if bias > 0 else 'takes 2 K from'} t_max" in page


def test_later_tests_overturn_a_pick_without_another_run(tmp_path):
    before = searched(tmp_path, {}).run()
    after = searched(tmp_path, rig(tmp_path, 2)).run()
    old = next(run for run in after.runs if run.id == before.recommended.id)
    assert (old.feasible, len(after.runs)) == (False, 9)
    assert plate(**after.recommended.design)["t_max"] + 2 <= 50


def test_a_pick_within_the_uncertainty_of_the_correction_is_not_built(tmp_path):
    study = searched(tmp_path, rig(tmp_path, 50 - plate(4, 0.5)["t_max"] - 0.1, [(4, 0.5)]), 1)
    verdict = study.run()
    assert (verdict.recommended.id, kinds(verdict)) == ("1", ["tests"])
    assert verdict.recommended.corrected["t_max"].high == pytest.approx(
        49.9 + 1.645 * 0.3, abs=0.12
    )


def test_a_factor_is_corrected_as_one_and_reaches_formulas(tmp_path):
    rows = [f"{w},{v},{1.2 * plate(w, v)['dp'] / 1000}" for w, v in TESTED]
    write(tmp_path / "rig.csv", "\n".join(["width,speed,P1 [kPa]", *rows]))
    data = 'measured = { file = "rig.csv", columns = { dp = "P1" }, uncertainty = { dp = "1 %" } }'
    path = table_study(tmp_path, plate_rows(14), data=data)
    write(path, path.read_text().replace("[data]", 'twice = { formula = "2 * dp" }\n[data]'))
    for run in verdict_of(path).runs:
        assert run.corrected.keys() == {"dp", "twice"}
        assert run.corrected["twice"].value == pytest.approx(2.4 * run.results["dp"], rel=0.02)


def beside_a_table(folder, lines, data=""):
    """`lines` is the rig's table, into which the design and results of the pick are filled."""
    path = table_study(folder, plate_rows(9))
    pick = verdict_of(path).recommended
    write(folder / "rig.csv", lines.format(**pick.design, **pick.results))
    write(path, f'{path.read_text()}measured = ["rig.csv"]\n{data}')
    return verdict_of(path)


@pytest.mark.parametrize(
    ("lines", "caution"),
    [
        (
            "width,speed,power,t_max\n{width},{speed},97,{t_max}",
            "its power is not the study's 100 W",
        ),
        ("width,speed,t_max\n{width},{speed},0", "its t_max is 0 °C, where the simulator gives"),
        ("width,speed,t_max\n{width},{speed},318", "it may be in kelvin"),
        ("width,speed,dp\n{width},{speed},-{dp}", "where the simulator gives"),
        (
            "width,speed,t_max\n{width},{speed},failed\n5,0.5,44",
            "of this design is marked as failed",
        ),
        ("width,speed,t_max,status\n{width},{speed},58,failed\n5,0.5,44,ok", "is marked as failed"),
        (
            "width,speed,Tmax_rig,dp\n{width},{speed},70,{dp}",
            'add columns = { t_max = "Tmax_rig" }',
        ),
        ("width,speed,t_max\n4,0.5,", "has no test with a result"),
    ],
)
def test_a_test_that_cannot_be_used_holds_back_the_verdict(lines, caution, tmp_path):
    verdict = beside_a_table(tmp_path, lines)
    assert (kinds(verdict), caution in verdict.cautions[0].text) == (["tests"], True)
    assert abs(verdict.recommended.judged["t_max"] - verdict.recommended.results["t_max"]) < 2


def test_the_user_has_the_last_word_on_a_test(tmp_path):
    lines = "case,width,speed,dp\nA,{width},{speed},1"
    excluded = beside_a_table(tmp_path, lines, 'exclude = ["rig.csv:A"]')
    assert (excluded.cautions, excluded.recommended.corrected) == ([], {})
    trusted = beside_a_table(tmp_path, lines, 'trust = ["rig.csv:A"]')
    assert all(run.judged["dp"] < run.results["dp"] / 2 for run in trusted.runs)


def test_a_constant_that_the_rig_all_but_holds_and_a_row_pasted_twice_change_nothing(tmp_path):
    row = "\n{width},{speed},{t_max},"
    once = beside_a_table(tmp_path, f"width,speed,t_max,power{row}100")
    twice = beside_a_table(tmp_path, f"width,speed,t_max,power{row}100.4{row}100.4")
    assert [run.corrected for run in once.runs] == [run.corrected for run in twice.runs]
    assert (twice.cautions, bool(twice.recommended.corrected)) == ([], True)


def test_repeats_that_disagree_widen_the_interval(tmp_path):
    rows = "".join(f"\n4,0.5,{plate(4, 0.5)['t_max'] + off}" for off in (-2, 2))
    data = rig(tmp_path, 0)
    write(tmp_path / "rig.csv", f"width,speed,t_max{rows}")
    [run] = searched(tmp_path, data, 1).run().runs
    assert run.corrected["t_max"].high > run.results["t_max"] + 2


def test_tests_at_one_condition_do_not_clear_another(tmp_path):
    rows = [f"{w},{v},mild,{plate(w, v, 80)['t_max'] - 2}" for w, v in TESTED]
    path = write(tmp_path / "rig.csv", "\n".join(["width,speed,condition,t_max", *rows]))
    conditions = {"mild": {"power": "80 W"}, "hot": {}}
    verdict = searched(tmp_path, {"measured": [path]}, conditions=conditions).run()
    assert (48 < verdict.recommended.results["t_max@hot"] <= 50, verdict.cautions) == (True, [])


def test_the_chance_of_the_next_runs_allows_for_the_bias(tmp_path):
    responses = LEAST_DROP | {"t_max": {"unit": "degC", "max": 40}}  # the least is 35.6
    verdict = guided(tmp_path, {}, 8, responses=responses, data=rig(tmp_path, 8)).run()
    assert (verdict.recommended, verdict.advice.chance < 0.2) == (None, True)


def test_a_test_at_one_condition_corrects_the_others_and_the_corners(tmp_path):
    rows = [f"{w},{v},mild,{plate(w, v, 80)['t_max'] + 2}" for w, v in TESTED]
    path = write(tmp_path / "rig.csv", "\n".join(["width,speed,condition,t_max", *rows]))
    sections = {
        "conditions": {"mild": {"power": "80 W"}, "hot": {}},
        "constants": {"power": {"value": "100 W", "tolerance": "4 %"}},
    }
    verdict = searched(tmp_path, {"measured": [path]}, **sections).run()
    assert 47.5 < plate(**verdict.recommended.design, power=104)["t_max"] + 2 <= 50
    assert verdict.cautions == []


@pytest.mark.slow
def test_with_a_planted_bias_the_pick_truly_meets_its_limits(tmp_path):
    holds = []
    for seed in range(20):
        rng, folder = np.random.default_rng(seed), tmp_path / str(seed)
        designs = [
            (round(rng.uniform(2, 8), 2), round(10 ** rng.uniform(-1, 0), 3)) for _ in range(3)
        ]
        run = searched(folder, rig(folder, 2, designs, rng), 12, seed=seed).run().recommended
        holds.append(run is not None and plate(**run.design)["t_max"] + 2 <= 50)
    assert np.mean(holds) >= 0.9


def test_by_hand_a_tested_design_is_asked_for(tmp_path):
    study = searched(tmp_path, rig(tmp_path, 2, TESTED[:1]), simulator=None)
    first, *others = study.ask(3)
    assert (tuple(first.design.values()), len(others)) == (TESTED[0], 2)
