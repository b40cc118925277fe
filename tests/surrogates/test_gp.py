from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_t

from coolfront.problem.space import Space
from coolfront.problem.variable import Variable
from coolfront.surrogates.base import Training, even_shares
from coolfront.surrogates.gp import GaussianProcess
from coolfront.surrogates.gp.kernel import Coded
from coolfront.surrogates.gp.member import Member, Rows
from coolfront.surrogates.gp.warp import Span, Warp

SPACE = Space({"w": Variable(range=[2, 8]), "v": Variable(range=[0.1, 1], scale="log")})
MIXED = Space({**SPACE.variables, "c": Variable(choices=["a", "b", "c"])})
RNG = np.random.default_rng(0)
RUNS, NEW = (
    SPACE.from_shares(RNG.random((18, 2))),
    SPACE.from_shares(RNG.uniform(0.1, 0.9, (100, 2))),
)


def temperature(rows):
    return 25 + 20 / np.sqrt(rows[:, 0] * rows[:, 1])


def fit(rows, values):
    return GaussianProcess.fit(Training.of(SPACE, rows, values))


@pytest.fixture
def member():
    rng = np.random.default_rng(1)
    points = Coded.of(MIXED, MIXED.from_shares(rng.random((12, 3))), (True, False, False))
    return Member(Rows(points, rng.random(12), np.zeros(12)), rng.normal(-1, 0.7, 10))


def test_the_gradient_matches_finite_differences(member):
    def likelihood(hyperparameters):
        return Member(member.rows, hyperparameters).log_likelihood()

    numerical = approx_fprime(member.hyperparameters, likelihood, 1e-7)
    np.testing.assert_allclose(member.gradient(), numerical, rtol=1e-4, atol=1e-5)


def test_a_forecast_is_the_conditional_of_a_multivariate_t(member):
    from scipy.stats import t

    new = Coded.of(MIXED, np.array([[3.3, 0.4, 1.0]]), (True, False, False))
    both = replace(new, columns=np.vstack([member.rows.points.columns, new.columns]))
    shape = member.kernel.between(both, both) + member.kernel.noise * np.eye(13)
    # The member spends one degree of freedom on the mean, so the prior's one is left at zero.
    freedom = 1e-9
    joint, known = (multivariate_t(shape=m / freedom, df=freedom) for m in (shape, shape[:12, :12]))
    location, scale = member.predict(new, replace(new, columns=new.columns[:0]))
    for value in (-1.0, 0.3, 2.0):
        expected = joint.logpdf(np.append(member.targets, value)) - known.logpdf(member.targets)
        assert t.logpdf(value, member.freedom, location, scale) == pytest.approx(
            [expected], abs=1e-4
        )


def test_believing_equals_conditioning_on_the_forecast(member):
    extra = Coded.of(MIXED, np.array([[3.3, 0.4, 1.0], [7.0, 0.9, 0.0]]), (True, False, False))
    new = replace(extra, columns=extra.columns + 0.1)
    both = replace(new, columns=np.vstack([member.rows.points.columns, extra.columns]))
    kernel = member.kernel
    cross, among = kernel.between(both, new), kernel.between(both, both) + kernel.noise * np.eye(14)
    spread = np.diag(kernel.between(new, new) - cross.T @ np.linalg.solve(among, cross))
    expected = np.sqrt(member.variance * (spread + kernel.noise))
    np.testing.assert_allclose(member.predict(new, extra)[1], expected, rtol=1e-8)


def test_the_log_bend_is_the_logarithm():
    values = np.array([2.0, 30.0, 500.0, 2000.0])
    span = Span.of(values, may_cross_zero=False)
    warp = Warp.fitted(span.log_bend, span.inward(values))
    targets, logs = warp.forward(span.inward(values)), np.log(values)
    np.testing.assert_allclose(targets, (logs - logs.mean()) / logs.std(), rtol=1e-6)
    np.testing.assert_allclose(span.outward(warp.inverse(targets)), values, rtol=1e-6)


def test_a_power_law_is_found_from_six_runs():
    def drop(rows):
        return 900 * rows[:, 1] ** 1.7 / rows[:, 0]

    forecast = fit(RUNS[:6], drop(RUNS[:6])).predict(NEW).centre
    np.testing.assert_allclose(forecast, drop(NEW), rtol=0.03)


def test_the_unit_and_the_sign_change_nothing():
    values = temperature(RUNS)
    plain, turned = (
        fit(RUNS, x).predict(NEW).draw(even_shares(32)) for x in (values, -1e3 * values)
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


def test_a_surprise_that_a_neighbour_confirms_is_believed():
    rows = np.vstack([RUNS, RUNS[4] * 1.01])
    assert fit(rows, temperature(rows) - 8 * np.isin(np.arange(19), [4, 18])).outliers == {}


def test_two_rows_a_hair_apart_that_disagree_barely_move_forecasts_elsewhere():
    rows = np.vstack([RUNS, RUNS[3] + 1e-9])
    model = fit(rows, temperature(rows) + 0.3 * (np.arange(19) == 18))
    assert np.abs(model.predict(NEW).centre - temperature(NEW)).max() < 0.3
