from itertools import combinations, product

import numpy as np
import pytest
from studies import problem_of

from coolfront.search.sampling import planned_designs


def plan(variables, kind, count=0, **more):
    problem = problem_of(variables, {"y": {}}, **more)
    return planned_designs(problem, kind, count, np.random.default_rng(0))


@pytest.mark.parametrize("kind", ["lhs", "sobol"])
def test_each_variable_has_one_run_in_each_stratum(kind):
    designs = plan({name: {"range": [0, 8]} for name in "abc"}, kind, 8)
    assert (np.arange(8) == np.sort(designs.astype(int), axis=0).T).all()


def test_three_variables_give_the_fifteen_runs_of_a_face_centred_design():
    variables = {
        "n": {"levels": [3, 5, 7]},
        "w": {"range": [4, 8]},
        "v": {"range": [0.05, 0.2], "scale": "log"},
    }
    faces = [(3, 6, 0.1), (7, 6, 0.1), (5, 4, 0.1), (5, 8, 0.1), (5, 6, 0.05), (5, 6, 0.2)]
    expected = [(5, 6, 0.1), *faces, *product((3, 7), (4, 8), (0.05, 0.2))]
    np.testing.assert_allclose(sorted(plan(variables, "fccd").tolist()), sorted(expected))


@pytest.mark.parametrize(("size", "runs"), [(1, 3), (2, 9), (4, 25), (5, 27), (6, 45), (8, 81)])
def test_a_composite_design_of_any_size_determines_a_full_quadratic(size, runs):
    x = plan({f"x{n}": {"range": [-1, 1]} for n in range(size)}, "fccd").T
    columns = [np.ones(runs), *x, *x**2, *(a * b for a, b in combinations(x, 2))]
    assert np.linalg.matrix_rank(columns) == len(columns)


def test_a_corner_that_breaks_a_rule_moves_inside():
    designs = plan({name: {"range": [0, 1]} for name in "ab"}, "fccd", rules={"r": "a + b <= 1.6"})
    assert len(designs) == 9
    assert designs.sum(axis=1).max() == pytest.approx(1.6, abs=0.03)
