from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.stats import multivariate_t

from coolfront.problem.space import Space
from coolfront.problem.variable import Variable
from coolfront.surrogates.base import Training, even_quantiles
from coolfront.surrogates.gp import GaussianProcess
from coolfront.surrogates.gp.inference import Hypothesis, Posterior
from coolfront.surrogates.gp.kernel import Coded, Kernel
from coolfront.surrogates.gp.members import Members, Rows
from coolfront.surrogates.gp.mixture import Mixture
from coolfront.surrogates.gp.outliers import contradicted
from coolfront.surrogates.gp.warp import Span, Warp

SPACE = Space({"w": Variable(range=[2, 8]), "v": Variable(range=[0.1, 1], scale="log")})
MIXED = Space({**SPACE.variables, "c": Variable(choices=["a", "b", "c"])})
RNG = np.random.default_rng(0)
RUNS, NEW = (
    SPACE.from_unit_cube(RNG.random((18, 2))),
    SPACE.from_unit_cube(RNG.uniform(0.1, 0.9, (100, 2))),
)


def temperature(rows):
    return 25 + 20 / np.sqrt(rows[:, 0] * rows[:, 1])


def fit(rows, values):
    return GaussianProcess.fit(Training.of(SPACE, rows, values))


CODINGS = [(True, False, False), (False, False, False)]


@pytest.fixture
def members():
    rng = np.random.default_rng(1)
    points = Coded.of(MIXED, MIXED.from_unit_cube(rng.random((12, 3))), CODINGS)
    return Members(Rows(points, rng.random(12), np.zeros(12)), rng.normal(-1, 0.7, (2, 11)))


def joined(*points):
    return replace(points[0], columns=np.concatenate([p.columns for p in points], axis=1))


def test_the_matern_part_is_a_blend_of_the_two_textbook_kernels():
    points = Coded(np.array([[[0.0], [0.7]]]), np.array([0]))
    kernel = Kernel(np.log([[1e-300, 2.0, 1e-300, 1.0, 1e-300, 3.0]]))
    r = 0.7 * np.sqrt(5 * 2.0)
    expected = (0.25 * (1 + r + r**2 / 3) + 0.75 * (1 + r)) * np.exp(-r)
    assert (kernel.between(points, points) - kernel.constant)[0, 0, 1] == pytest.approx(expected)


def test_the_gradient_matches_finite_differences(members):
    def likelihoods(change):
        return Members(members.rows, members.hyperparameters + change).log_likelihood()

    numerical = approx_fprime(np.zeros(11), likelihoods, 1e-7)
    np.testing.assert_allclose(members.gradients()[0], numerical, rtol=1e-4, atol=1e-5)


def test_the_climb_ends_as_high_as_a_general_optimiser():
    rows = SPACE.from_unit_cube(np.random.default_rng(0).random((20, len(SPACE))))
    values = np.sin(rows[:, 0]) + rows[:, 1] ** 2
    kind = Hypothesis((False,) * len(SPACE), 0.0, 1.0, "free")
    known = Rows(
        Coded.of(SPACE, rows, [kind.logged]), Span.of(values, True).inward(values), 0 * values
    )
    mean, root = kind.prior

    def depth(position):
        return (
            position @ position / 2
            - Members(known, (mean + root @ position)[None]).log_likelihood()[0]
        )

    best = minimize(depth, 0 * mean, bounds=[(-4.5, 4.5)] * len(mean)).fun
    assert depth(np.linalg.solve(root, Posterior([kind], known).mode(0) - mean)) < best + 0.3


def test_a_forecast_is_the_conditional_of_a_multivariate_t(members):
    from scipy.stats import t

    new = Coded.of(MIXED, np.array([[3.3, 0.4, 1.0]]), CODINGS)
    both = joined(members.rows.points, new)
    shapes = members.kernel.between(both, both) + members.kernel.noise[..., None] * np.eye(13)
    forecasts = members.predict(new, replace(new, columns=new.columns[:, :0]))
    # A member spends one degree of freedom on the mean, so the prior's one is left at zero.
    freedom = 1e-9
    for shape, targets, *forecast in zip(shapes, members.targets, *forecasts, strict=True):
        joint, known = (
            multivariate_t(shape=m / freedom, df=freedom) for m in (shape, shape[:12, :12])
        )
        for value in (-1.0, 0.3, 2.0):
            expected = joint.logpdf(np.append(targets, value)) - known.logpdf(targets)
            assert t.logpdf(value, members.freedom, *forecast) == pytest.approx(
                [expected], abs=1e-4
            )


def test_believing_equals_conditioning_on_the_forecast(members):
    extra = Coded.of(MIXED, np.array([[3.3, 0.4, 1.0], [7.0, 0.9, 0.0]]), CODINGS)
    new, kernel = replace(extra, columns=extra.columns + 0.1), members.kernel
    both = joined(members.rows.points, extra)
    cross = kernel.between(both, new)
    among = kernel.between(both, both) + kernel.noise[..., None] * np.eye(14)
    spread = (kernel.between(new, new) - cross.mT @ np.linalg.solve(among, cross)).diagonal(0, 1, 2)
    expected = np.sqrt(members.variance[:, None] * (spread + kernel.noise))
    np.testing.assert_allclose(members.predict(new, extra)[1], expected, rtol=1e-7)


def test_the_log_bend_is_the_logarithm():
    values = np.array([2.0, 30.0, 500.0, 2000.0])
    span = Span.of(values, may_cross_zero=False)
    warp = Warp.fitted(np.array([[span.logarithm_parameter]]), span.inward(values))
    targets, logs = warp.forward(span.inward(values)), np.log(values)
    np.testing.assert_allclose(targets[0], (logs - logs.mean()) / logs.std(), rtol=1e-6)
    np.testing.assert_allclose(span.outward(warp.inverse(targets))[0], values, rtol=1e-6)


def test_a_power_law_is_found_from_six_runs():
    def drop(rows):
        return 900 * rows[:, 1] ** 1.7 / rows[:, 0]

    forecast = fit(RUNS[:6], drop(RUNS[:6])).predict(NEW).centre
    np.testing.assert_allclose(forecast, drop(NEW), rtol=0.03)


def test_the_unit_and_the_sign_change_nothing():
    values = temperature(RUNS)
    plain, turned = (
        fit(RUNS, x).predict(NEW).draw(even_quantiles(32)) for x in (values, -1e3 * values)
    )
    np.testing.assert_allclose(turned, -1e3 * plain, rtol=1e-9)


def test_clean_runs_have_no_outlier():
    assert fit(RUNS, temperature(RUNS)).outliers == {}


@pytest.mark.parametrize("rows", [[4], [4, 11]])
def test_rows_in_kelvin_are_named_and_barely_move_the_fit(rows):
    values = temperature(RUNS)
    values[rows] += 273.15
    model = fit(RUNS, values)
    assert sorted(model.outliers) == rows
    assert np.abs(model.predict(NEW).centre - temperature(NEW)).max() < 0.2


def test_a_trusted_row_is_no_outlier():
    values = temperature(RUNS) + 20 * (np.arange(18) == 4)
    training = replace(Training.of(SPACE, RUNS, values), trusted=np.arange(18) == 4)
    assert list(fit(RUNS, values).outliers) == [4]
    assert 4 not in GaussianProcess.fit(training).outliers


@pytest.mark.parametrize(
    ("place", "miss", "is_wrong"), [(0.15, 0.8, True), (1, 0.8, False), (1, 4, True)]
)
def test_a_run_far_from_a_crowd_must_miss_by_more_to_be_called_wrong(place, miss, is_wrong):
    rows = SPACE.from_unit_cube(np.vstack([0.3 * SPACE.to_unit_cube(RUNS), [place, place]]))
    training = Training.of(SPACE, rows, np.append(np.linspace(0, 1, 18), 1 + miss))
    zero, one = np.zeros((1, 1)), np.ones((1, 1))
    warp, moments = Warp(1e-12 * one, zero, one), (one, 0.1 * one)
    members = SimpleNamespace(
        warp=warp, freedom=18, location=lambda _: one, predict=lambda *_: moments
    )
    forecast = Mixture(Span(1, 0, 1, False), members, [None], None)
    assert bool(contradicted(training, np.array([18]), forecast)) == is_wrong


def test_a_surprise_that_a_neighbour_confirms_is_believed():
    rows = np.vstack([RUNS, RUNS[4] * 1.01])
    assert fit(rows, temperature(rows) - 8 * np.isin(np.arange(19), [4, 18])).outliers == {}


def test_two_rows_a_hair_apart_that_disagree_barely_move_forecasts_elsewhere():
    rows = np.vstack([RUNS, RUNS[3] + 1e-9])
    model = fit(rows, temperature(rows) + 0.3 * (np.arange(19) == 18))
    assert np.abs(model.predict(NEW).centre - temperature(NEW)).max() < 0.3


def test_an_exact_plane_is_known_to_be_from_six_runs():
    def clearance(rows):
        return rows[:, 0] - 4 * rows[:, 1] - 3

    draws = fit(RUNS[:6], clearance(RUNS[:6])).predict(NEW).draw(even_quantiles(64))
    assert np.abs(draws[np.argsort(draws[:, 0])[[8, 55]]] - clearance(NEW)).max() < 0.005


def test_the_middle_half_of_a_forecast_is_only_somewhat_wide_on_smooth_results():
    """A chance near 0.7 rests on this, as the 90 % interval does on the tails."""
    rng, inside = np.random.default_rng(1), []
    for a, b, c in rng.uniform(0.3, 1.5, (60, 3)):
        rows = SPACE.from_unit_cube(rng.random((28, 2)))
        values = 25 + 20 / rows[:, 0] ** a / rows[:, 1] ** b + 3 * c / np.sqrt(rows[:, 1])
        draws = fit(rows[:8], values[:8]).predict(rows[8:]).draw(even_quantiles(128))
        low, high = np.quantile(draws, [0.25, 0.75], axis=0)
        inside.append(np.mean((low < values[8:]) & (values[8:] < high)))
    assert 0.45 < np.mean(inside) < 0.78


@pytest.mark.parametrize("factor", [1e3, 1e4, 1e6])
def test_runs_far_outside_the_bounds_can_be_fitted(factor):
    forecast = fit(RUNS * factor, temperature(RUNS)).predict(NEW * factor).centre
    np.testing.assert_allclose(forecast, temperature(NEW), rtol=0.1)


def test_many_runs_are_predicted_as_by_the_dense_formulas():
    rng = np.random.default_rng(0)
    points, new = (Coded(rng.uniform(-1, 1, (1, n, 2)), np.arange(2)) for n in (600, 5))
    members = Members(Rows(points, rng.random(600), np.zeros(600)), rng.normal(-1, 0.7, (1, 9)))
    kernel, [cross] = members.kernel, members.kernel.between(points, new)
    solved = np.linalg.solve(kernel.between(points, points)[0] + kernel.noise * np.eye(600), cross)
    left = kernel.own_variance(new) - np.sum(cross * solved, axis=0)
    location, scale = members.predict(new, replace(new, columns=new.columns[:, :0]))
    np.testing.assert_allclose([location, members.location(new)], [members.targets @ solved] * 2)
    np.testing.assert_allclose(scale**2 / members.variance - kernel.noise, left, rtol=1e-6)


def test_rows_that_are_all_given_twice_forecast_as_well_as_once():
    def drop(rows):
        return 900 * rows[:, 1] ** 1.7 / rows[:, 0]

    twice = np.tile(RUNS[:6], (2, 1))
    assert fit(twice, drop(twice)).predict(NEW).centre == pytest.approx(drop(NEW), rel=0.05)
