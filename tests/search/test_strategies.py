"""What every strategy must do."""

import pytest
from studies import explore, plate, problem_of

pytestmark = pytest.mark.parametrize("strategy", ["refine", "par-ssm", "sample"])

VARIABLES = {"width": {"range": [2, 8], "step": 0.1}, "speed": {"range": [0.1, 1], "scale": "log"}}
RESPONSES = {"t_max": {"goal": "min", "max": 60}, "dp": {"goal": "min"}}


def designs(made):
    return [tuple(suggestion.design.values()) for suggestion, _ in made]


def test_it_spends_the_budget_on_new_designs_that_meet_the_rules(strategy):
    problem = problem_of(VARIABLES, RESPONSES, rules={"fits": "width + 5 * speed <= 9"})
    made = designs(explore(problem, plate, strategy=strategy, budget=14, batch=3, grid=31))
    assert len(made) == len(set(made)) == 14
    assert all(width + 5 * speed <= 9 + 1e-9 for width, speed in made)
    assert all(2 <= width <= 8 and width == round(width, 1) for width, _ in made)


def test_three_by_three_levels_give_nine_runs_and_a_stop(strategy):
    levels = {"width": {"levels": [3, 5, 7]}, "speed": {"levels": [0.2, 0.4, 0.8]}}
    made = designs(explore(problem_of(levels, RESPONSES), plate, strategy=strategy, budget=12))
    assert sorted(made) == [(w, v) for w in (3, 5, 7) for v in (0.2, 0.4, 0.8)]


def test_the_seed_alone_decides(strategy):
    problem, settings = (
        problem_of(VARIABLES, RESPONSES),
        {"budget": 7, "initial": "lhs", "grid": 31},
    )
    first, again, other = (
        designs(explore(problem, plate, seed, strategy=strategy, **settings)) for seed in (1, 1, 2)
    )
    assert first == again != other
