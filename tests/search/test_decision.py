"""Targets, weights, limits beside the baseline, batches and the end of a study."""

import runpy
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from studies import explore, plate, problem_of, write

from coolfront import InputError, Study
from coolfront.search.front import distances_to_ideal

VARIABLES = {"width": {"range": [2, 8]}, "speed": {"range": [0.1, 1], "scale": "log"}}
LINE = {"x": {"range": [0, 10]}}


def told(folder, responses, rows, **sections):
    """A study of runs that are given as x and the responses."""
    lines = [["id", "x", *responses], *([f"R{n}", *row] for n, row in enumerate(rows))]
    table = write(folder / "runs.csv", "\n".join(",".join(map(str, line)) for line in lines))
    data = {"tables": [table]} | sections.pop("data", {})
    return Study.create(folder / "out", variables=LINE, responses=responses, data=data, **sections)


TRADE_OFF = [(x, 60 - 2 * x, 1 + x**2) for x in range(11)]


@pytest.mark.parametrize(
    ("t_max", "dp", "pick"),
    [
        ({}, {}, 6),
        ({"target": 45}, {}, 8),
        ({"target": 56}, {}, 2),
        ({}, {"target": 10}, 3),
        ({"target": 50}, {"target": 200}, 6),
        ({"target": 30}, {}, 10),
    ],
)
def test_the_pick_reaches_the_targets_and_pays_for_no_more(tmp_path, t_max, dp, pick):
    responses = {"t_max": {"goal": "min"} | t_max, "dp": {"goal": "min"} | dp}
    verdict = told(tmp_path, responses, TRADE_OFF).verdict()
    assert verdict.recommended.design == {"x": pick}
    assert len(verdict.front) == 11
    misses = [note for note in verdict.notes if "t_max misses its target by 10" in note]
    assert len(misses) == (t_max == {"target": 30})


def test_a_target_of_a_goal_to_maximise_is_a_floor(tmp_path):
    responses = {"t_max": {"goal": "max", "target": 55}, "dp": {"goal": "max"}}
    assert told(tmp_path, responses, TRADE_OFF).verdict().recommended.design == {"x": 2}


def test_a_target_needs_a_goal():
    with pytest.raises(ValueError, match="Add `goal`"):
        problem_of(LINE, {"t_max": {"max": 50, "target": 45}})


@pytest.mark.parametrize("batch", [1, 3])
def test_the_search_goes_for_the_cheapest_design_on_target(batch):
    responses = {"t_max": {"goal": "min", "target": 45, "max": 60}, "dp": {"goal": "min"}}
    made = explore(problem_of(VARIABLES, responses), plate, batch=batch, budget=10, verify=0)
    best = min(results["dp"] for _, results in made if results["t_max"] <= 45)
    assert best == pytest.approx(plate(8, 2.25 / 8)["dp"], rel=0.02)


def test_a_search_that_knows_the_weights_makes_a_better_pick():
    def costs(weight, seed):
        responses = {"t_max": {"goal": "min", "max": 60, "weight": weight}, "dp": {"goal": "min"}}
        made = explore(problem_of(VARIABLES, responses), plate, seed, budget=9, verify=0)
        return np.array([list(results.values()) for _, results in made])

    front = np.transpose(list(plate(8, np.geomspace(0.1, 1, 2000)).values()))
    front, regrets = front[front[:, 0] <= 60], []
    for weight, seed in product((6, 1 / 6), range(3)):
        weights = np.array([weight, 1]) / max(weight, 1)
        found = (costs(weight, seed), costs(1, seed), front)
        told, untold, best = (distances_to_ideal(x, front, weights).min() for x in found)
        regrets.append([told - best, untold - best])
    told, untold = np.mean(regrets, axis=0)
    assert told < 0.8 * untold


@pytest.mark.parametrize("seed", [108, 112])
def test_a_coolant_that_the_first_runs_tried_at_a_low_flow_gets_another_chance(seed):
    script = Path(__file__).parents[2] / "benchmarks" / "search" / "thermal_problems.py"
    case = runpy.run_path(str(script))["PROBLEMS"]["cold_plate"]
    keys = {"continuous": "range", "discrete": "levels", "categorical": "choices"}
    variables = {v.name: {keys[v.kind]: list(v.bounds or v.levels)} for v in case.variables}
    variables["flow_l_min"]["scale"] = "log"
    responses = {name: {"goal": "min"} for name in case.objectives} | {"dp_pa": {"max": 40e3}}
    responses["t_max_c"]["max"] = 55
    made = explore(problem_of(variables, responses), lambda **x: case.evaluate(x), seed, budget=15)
    assert min(results["t_max_c"] for _, results in made if results["dp_pa"] <= 40e3) < 37


def test_a_batch_holds_no_hopeless_run(tmp_path):
    rows = [(x, 60 - 2 * x, 1 + x**2) for x in (1, 2.5, 4, 7, 8.5, 10)]
    batch = told(tmp_path, {"t_max": {"max": 50}, "dp": {"goal": "min"}}, rows).ask(3)
    assert [suggestion.forecast.chance > 0.5 for suggestion in batch] == [True] * 3
    assert min(suggestion.design["x"] for suggestion in batch) == pytest.approx(5, abs=0.05)


@pytest.mark.parametrize(
    ("limit", "pick"), [("baseline", 4), ("baseline - 3.5", 6), ("0.85 * baseline", 8)]
)
def test_a_limit_may_follow_the_baseline(tmp_path, limit, pick):
    responses = {"t_max": {"max": limit}, "dp": {"goal": "min"}}
    verdict = told(tmp_path, responses, TRADE_OFF, data={"baseline": "R4"}).run()
    assert verdict.recommended.design == {"x": pick}
    assert sum(run.feasible for run in verdict.runs) == 11 - pick


@pytest.mark.parametrize(
    ("limit", "data", "message"),
    [
        ("baseline", {}, "there is no baseline"),
        ("baseline", {"baseline": "R11"}, "R11, has no result for t_max"),
        ("baseline + dt", {}, "no formula of `baseline` and plain numbers"),
    ],
)
def test_a_limit_without_its_baseline_is_refused(tmp_path, limit, data, message):
    responses, rows = {"t_max": {"max": limit}, "dp": {"goal": "min"}}, [*TRADE_OFF, (0.5, "", "")]
    with pytest.raises(InputError, match=f"responses.t_max.max: .*{message}"):
        told(tmp_path, responses, rows, data=data).verdict()


def early(folder, responses, **sections):
    search = {"budget": 30, "stop_early": True}
    return Study.create(folder, variables=VARIABLES, responses=responses, search=search, **sections)


def test_a_study_that_may_stop_early_ends_when_it_is_advised_to(tmp_path):
    responses = {"t_max": {"max": 45}, "dp": {"goal": "min"}}
    study = early(tmp_path, responses, simulator=lambda inputs: plate(**inputs))
    verdict = study.run()
    assert (verdict.state, verdict.advice.more_runs) == ("finished", False)
    assert verdict.recommended.results["dp"] == pytest.approx(plate(8, 2.25 / 8)["dp"], rel=0.02)
    assert study.run().spent == verdict.spent < 15


def test_by_hand_nothing_is_asked_once_every_target_is_reached(tmp_path):
    study = early(tmp_path, {"t_max": {"goal": "min", "target": 40}})
    while suggestions := study.ask(1):
        study.tell(suggestions[0], {"t_max": plate(**suggestions[0].design)["t_max"]})
    verdict = study.verdict()
    assert verdict.spent < 8
    assert verdict.advice.text == "You can stop: every goal has reached its target."


@pytest.mark.parametrize("error", [0, 3])
def test_it_does_not_advise_to_stop_while_its_last_forecasts_miss(tmp_path, error):
    study = Study.create(tmp_path, variables=LINE, responses={"t": {"goal": "min"}})
    for number in range(9):
        [suggestion] = study.ask(1)
        study.tell(suggestion, {"t": 20 + 4 * suggestion.design["x"] + error * (number >= 7)})
    advice = study.verdict().advice
    assert advice.gain < 0.02
    assert (
        advice.more_runs
        == ("its last forecasts of t were off by about" in advice.text)
        == bool(error)
    )


def test_the_search_aims_at_a_target_as_the_tests_correct_it(tmp_path):
    designs = (4, 0.3), (6, 0.5), (8, 0.25)
    rows = [f"{w},{v},{plate(w, v)['t_max'] + 3}" for w, v in designs]
    rig = write(tmp_path / "rig.csv", "\n".join(["width,speed,t_max", *rows]))
    responses = {"t_max": {"unit": "degC", "goal": "min", "target": 48}, "dp": {"goal": "min"}}
    study = early(
        tmp_path / "out", responses, simulator=lambda x: plate(**x), data={"measured": [rig]}
    )
    assert study.run().recommended.results["dp"] == pytest.approx(plate(8, 2.25 / 8)["dp"], rel=0.1)


def test_by_hand_the_corners_are_asked_for_before_an_early_end(tmp_path):
    variables = VARIABLES | {"speed": VARIABLES["speed"] | {"tolerance": 0.01}}
    responses, search = (
        {"t_max": {"max": 45}, "dp": {"goal": "min"}},
        {"budget": 30, "stop_early": True},
    )
    study = Study.create(tmp_path, variables=variables, responses=responses, search=search)
    while suggestions := study.ask(1):
        study.tell(suggestions[0], plate(**suggestions[0].design))
    verdict = study.verdict()
    assert (verdict.state, verdict.cautions, verdict.spent < 20) == ("finished", [], True)


@pytest.mark.parametrize("order", [("hot", "cold"), ("cold", "hot")])
def test_a_limit_follows_the_baselines_worst_condition(tmp_path, order):
    rows = "id,x,condition,dp\nB,1,hot,38\nB,1,cold,60\nC,2,hot,40\nC,2,cold,59"
    study = Study.create(
        tmp_path / "out",
        variables=LINE,
        constants={"load": 1},
        conditions={name: {"load": len(name)} for name in order},
        responses={"dp": {"max": "baseline"}},
        data={"tables": [write(tmp_path / "runs.csv", rows)], "baseline": "B"},
    )
    assert study.verdict().problem.responses["dp"].max == 60


def test_a_suspect_baseline_is_a_caution(tmp_path):
    rows = [(x, t_max + 9 * (x == 4), dp) for x, t_max, dp in TRADE_OFF]
    responses = {"t_max": {"max": "baseline - 2"}, "dp": {"goal": "min"}}
    verdict = told(tmp_path, responses, rows, data={"baseline": "R4"}).verdict()
    assert any("follows the baseline, R4" in caution.text for caution in verdict.cautions)
