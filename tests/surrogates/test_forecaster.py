import numpy as np
from studies import problem_of

from coolfront.surrogates.forecaster import Forecaster

VARIABLES = {name: {"range": [0, 1]} for name in "abc"}
RUNS = np.random.default_rng(0).random((12, 3))
NEW = np.array([[0.5, 0.5, 0.5], [0.9, 0.5, 0.5]])


def chances(responses, count):
    results = {"y": 10 + RUNS[:count].sum(axis=1)}
    model = Forecaster.fit(problem_of(VARIABLES, responses), RUNS[:count], results)
    return [forecast.chance for forecast in model.forecast(NEW)]


def test_three_runs_do_not_rule_out_a_limit_and_twelve_do():
    assert all(0.15 < chance < 0.5 for chance in chances({"y": {"max": 10}}, 3))
    assert chances({"y": {"max": 10}}, 12) == [0, 0]


def test_a_limit_on_a_formula_of_the_variables_is_certain_from_the_start():
    assert chances({"y": {}, "mass": {"formula": "2 * a", "max": 1.5}}, 3) == [1, 0]
