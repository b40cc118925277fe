"""Rules that leave a thin set, or one without volume: the search finds it and stays on it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from studies import write

from coolfront import InputError, Study
from coolfront.problem.problem import Problem
from coolfront.search.sampling import neighbours, random_designs

UNIT = {"range": [0, 1]}
FRACTIONS = dict.fromkeys("abcdef", UNIT)
CURVE = {
    "variables": {"w": {"range": [4, 8], "unit": "mm"}, "v": {"range": [0.05, 0.4], "unit": "m/s"}},
    "constants": {"q": "1.37 mm*m/s"},
    "rules": {"flow": "w * v == q"},
}


def problem_of(variables, *rules):
    rules = {f"r{number}": text for number, text in enumerate(rules)}
    return Problem(variables=variables, responses={"y": {"goal": "min"}}, rules=rules)


def searched(folder, simulate, budget, **sections):
    responses, search = {"y": {"goal": "min"}}, {"budget": budget}
    study = Study.create(folder, responses=responses, search=search, **sections)
    while suggestions := study.ask(1):
        study.tell(suggestions[0], {"y": simulate(**suggestions[0].design)})
    verdict = study.verdict()
    return verdict, np.array([list(run.design.values()) for run in verdict.runs])


def test_nine_ordered_variables_are_searched(tmp_path):
    variables = {f"x{j}": UNIT for j in range(9)}
    rules = {f"r{j}": f"x{j} < x{j + 1}" for j in range(8)}

    def simulate(**design):
        return 1 + sum((x - j / 9) ** 2 for j, x in enumerate(design.values()))

    _, designs = searched(tmp_path, simulate, 14, variables=variables, rules=rules)
    assert len(designs) == 14
    assert (np.diff(designs) > 0).all()


def test_the_best_design_on_a_curve_is_found(tmp_path):
    verdict, designs = searched(tmp_path, lambda w, v: 1 + (w - 6) ** 2 + v, 8, **CURVE)
    assert designs.prod(axis=1) == pytest.approx([1.37] * 8, rel=1e-9)
    assert verdict.recommended.design["w"] == pytest.approx(6.02, abs=0.1)


def test_suggestions_that_come_back_with_three_digits_are_still_recommended(tmp_path):
    table, responses = write(tmp_path / "runs.csv", "w,v,y\n"), {"y": {"goal": "min"}}
    study = Study.create(tmp_path / "out", responses=responses, data={"tables": [table]}, **CURVE)
    asked = [suggestion.design for suggestion in study.run().next]
    write(table, "w,v,y\n" + "".join(f"{x['w']:.3g},{x['v']:.3g},{x['w']}\n" for x in asked))
    verdict = study.run()
    assert verdict.recommended.design == min(asked, key=lambda design: design["w"])
    assert not [note for note in verdict.notes if "outside today's" in note]


def test_a_row_that_was_rounded_still_meets_its_equality():
    problem = Problem(responses={"y": {}}, **CURVE)
    rows = np.array([[6, 0.228333], [6, 0.229]])
    assert problem.obeys(rows).tolist() == [True, False]
    assert not problem.obeys(rows, exactly=True).any()
    counts = problem_of({"n": {"range": [1, 1e6], "step": 1}}, "n == 100000")
    assert counts.obeys(np.array([[100_000.0], [100_001.0]])).tolist() == [True, False]


@pytest.mark.parametrize("rule", ["a + b + c + d + e + f == 1", "a + b + c + d + e + f - 1 == 0"])
def test_fractions_that_sum_to_one_are_spread_and_have_few_digits(rule):
    problem, rng = problem_of(FRACTIONS, rule), np.random.default_rng(0)
    designs = random_designs(problem, 300, rng)
    near = neighbours(problem, designs[:1], 100, 0.02, rng)
    assert (len(designs), len(near)) == (300, 100)
    assert np.vstack([designs, near]).sum(axis=1) == pytest.approx(1, rel=1e-9)
    assert designs == pytest.approx(designs.round(3), abs=1e-9)
    assert (np.ptp(designs, axis=0) > 0.5).all()
    assert np.median(np.linalg.norm(near - designs[0], axis=1)) < 0.1


MIXED = {
    "n": {"range": [1, 400], "step": 1},
    "m": {"range": [1, 400], "step": 1},
    "t": {"levels": [0.3, 0.5, 0.8, 1.2]},
    "gap": {"range": [0.05, 20], "scale": "log"},
    "fluid": {"choices": ["water", "oil"]},
}


@pytest.mark.parametrize(
    ("rules", "holds"),
    [
        (["n * t + (n - 1) * gap == 100"], lambda n, m, t, gap, _: n * t + (n - 1) * gap - 100),
        (["n * m == 391", "n > 1", "m > n"], lambda n, m, *_: [n - 17, m - 23]),
        (["not (gap < 3.1415 or gap > 3.1416)"], lambda n, m, t, gap, _: (gap - 3.14155).round(3)),
        (
            ["(fluid == 'oil' and gap * n == 7) or (fluid != 'oil' and gap * m == 900)"],
            lambda n, m, t, gap, is_oil: np.where(is_oil, gap * n - 7, gap * m - 900),
        ),
    ],
)
def test_steps_levels_and_choices_take_part(rules, holds):
    designs = random_designs(problem_of(MIXED, *rules), 50, np.random.default_rng(1))
    assert np.abs(holds(*designs.T)).max() < 1e-6
    assert (designs[:, :2] % 1 == 0).all()
    assert set(designs[:, 2]) <= {0.3, 0.5, 0.8, 1.2}


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        (["a < c", "a + b == 2.01"], "r1 cannot hold"),
        (["a < b", "c > 0.2", "b < a"], "r0, r2 cannot"),
    ],
)
def test_rules_without_a_solution_are_named(rules, named):
    with pytest.raises(InputError, match=f"no design within the bounds meets the rules: {named}"):
        random_designs(problem_of(dict.fromkeys("abc", UNIT), *rules), 1, np.random.default_rng(0))


def planted(rng):
    """Variables, and linear and product rules that a hidden design meets with little to spare."""
    size, variables, hidden = rng.integers(2, 10), {}, {}
    for name in (f"x{j}" for j in range(size)):
        low, is_whole = float(rng.integers(1, 5)), rng.random() < 0.25
        high = low + float(rng.choice([3, 20, 200]))
        variables[name] = {"range": [low, high], "scale": str(rng.choice(["linear", "log"]))}
        variables[name] |= {"step": 1} if is_whole else {}
        hidden[name] = round(rng.uniform(low, high), 0 if is_whole else 9)
    rules, equalities = [], sum("step" not in entry for entry in variables.values()) // 2
    for number in range(rng.integers(1, size + 3)):
        names = rng.choice(list(variables), rng.integers(2, min(size, 4) + 1), replace=False)
        values, factors = (
            np.array([hidden[n] for n in names]),
            rng.integers(-4, 5, len(names)) + 0.5,
        )
        text = " + ".join(f"{factor} * {name}" for factor, name in zip(factors, names, strict=True))
        text, value = (
            (text, factors @ values) if rng.random() < 0.5 else ("*".join(names), values.prod())
        )
        spare = (abs(value) + 1) * 10 ** rng.uniform(-4, -1)
        forms = f"{text} <= {value + spare}", f"{text} > {value - spare}"
        rules.append(f"{text} == {value}" if number < equalities else str(rng.choice(forms)))
    return problem_of(variables, *rules)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_a_solution_of_random_linear_and_product_rules_is_always_found(seed):
    problem = planted(rng := np.random.default_rng(seed))
    designs = random_designs(problem, 3, rng)
    assert problem.admits(designs, exactly=True).all()
    for variable, column in problem.space.columns(designs):
        assert not variable.step or (column % 1 == 0).all()
