"""Targets, weights, limits beside the baseline, batches and the end of a study."""

import numpy as np
import pytest
from studies import explore, plate, problem_of, write

from coolfront import InputError, Study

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
        ({"target": 50}, {"target": 55}, 6),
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


def test_a_weight_draws_the_runs_to_its_end_of_the_front():
    def coolest_half(weight):
        responses = {"t_max": {"goal": "min", "max": 60, "weight": weight}, "dp": {"goal": "min"}}
        made = explore(problem_of(VARIABLES, responses), plate, budget=10, verify=0)
        return np.median([results["t_max"] for _, results in made[4:]])

    assert coolest_half(8) < coolest_half(1 / 8) - 2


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
        ("baseline + dt", {}, "'dt' is not a name"),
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
