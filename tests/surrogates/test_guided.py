"""The guided process against plain dense algebra, and what it makes of good and bad guides."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from coolfront.problem.space import Space
from coolfront.problem.variable import Variable
from coolfront.surrogates.base import Guide, Training, even_quantiles, predictive_interval
from coolfront.surrogates.bias import Bias, Points
from coolfront.surrogates.gp import GaussianProcess
from coolfront.surrogates.guided import GuidedProcess
from coolfront.surrogates.guided.emulator import Emulator
from coolfront.surrogates.guided.links import Links

SPACE = Space({"a": Variable(range=[1, 3]), "b": Variable(range=[1, 3])})


def truth(designs):
    a, b = designs.T
    return 20 + 8 / (a * b) + 2 * np.sin(3 * a) * np.cos(2 * b)


def points(count, seed):
    return np.random.default_rng(seed).uniform(1, 3, (count, 2))


def training(count, cheap=lambda x: 1.1 * truth(x) + 0.2 * x[:, 0], seed=1):
    guide = Guide("g", (0, 1), sites := points(50, 0), cheap(sites), 50)
    return replace(Training.of(SPACE, x := points(count, seed), truth(x)), guides=(guide,))


def links(rows):
    emulator = Emulator.fit(rows.guides[0], SPACE, rows.response, 0)
    return Links.of(SPACE, emulator, rows.designs, rows.values).members(np.arange(0, 480, 37))


def error(model, designs):
    return np.sqrt(np.mean((model.predict(designs).centre - truth(designs)) ** 2))


def test_a_members_evidence_is_a_multivariate_t_density():
    own = links(training(6))
    covariances = own._covariance(own._runs, own._runs)
    for member, covariance in enumerate(covariances):
        shape = covariance + np.diag(own._noise(own._runs)[member])
        density = stats.multivariate_t(shape=shape, df=1, allow_singular=False)
        expected = density.logpdf(own._residuals[member]) + own._log_jacobians[member].sum()
        found = own.log_posterior[member] - own.priors.log_prior[member]
        assert found == pytest.approx(expected, abs=0.02)


def test_the_left_out_formulas_match_a_fit_without_the_run():
    own = links(training(7))
    log_posteriors, expected, _ = own.left_out()
    for row in range(7):
        without = own.rows(np.delete(np.arange(7), row))
        assert log_posteriors[:, row] == pytest.approx(without.log_posterior, abs=1e-3)
        forecast = without.outward(without.location(own.designs[[row]]), np.s_[:])
        assert expected[:, row] == pytest.approx(forecast[:, 0], rel=1e-5)


def test_the_emulator_passes_through_a_later_run_beyond_all_the_others():
    sites = np.vstack([1.5 + points(15, 0) / 3, [[1.0, 3.0]]])
    values = 6 + 100 * sites[:, 1] ** 2 / sites[:, 0]
    rows = training(1)
    emulator = Emulator.fit(Guide("g", (0, 1), sites, values, early=15), SPACE, rows.response, 0)
    assert emulator.centre(sites) == pytest.approx(values, rel=0.01)


def test_four_runs_with_a_guide_beat_twelve_without():
    others = points(200, 9)
    assert error(GuidedProcess.fit(training(4)), others) < 0.2 * error(
        GaussianProcess.fit(training(12)), others
    )


def test_intervals_hold_about_nine_results_in_ten():
    others, inside = points(60, 9), []
    for seed in range(12):
        waves = np.random.default_rng(seed).normal(size=2)
        rows = training(6, lambda x, w=waves: truth(x) + 0.3 * np.sin(2 * x @ w), seed + 1)
        _, low, high = predictive_interval(GuidedProcess.fit(rows), others)
        inside.append(np.mean((low <= truth(others)) & (truth(others) <= high)))
    assert 0.7 < np.mean(inside) < 0.98


def test_a_guide_that_the_runs_refute_leaves_the_ordinary_process():
    rows, others = training(25, lambda x: 20 + np.sin(7 * x[:, 0] * x[:, 1])), points(50, 9)
    model = GuidedProcess.fit(rows)
    assert model.weights(others) == {"g": pytest.approx(0, abs=0.01)}
    assert np.array_equal(
        model.predict(others).centre, GaussianProcess.fit(rows).predict(others).centre
    )


@pytest.mark.parametrize("count", [0, 1, 5])
def test_the_saved_form_gives_the_same_draws(count):
    model, others, levels = GuidedProcess.fit(training(count)), points(5, 9), even_quantiles(64)
    loaded = GuidedProcess.from_data(SPACE, json.loads(json.dumps(model.to_data())))
    assert loaded.predict(others).draw(levels) == pytest.approx(model.predict(others).draw(levels))


def test_a_believer_is_narrower_at_its_designs_and_no_different_on_average():
    model, pending = GuidedProcess.fit(training(6)), points(1, 9)
    before, after = (
        predictive_interval(m, pending)[:, 0] for m in (model, model.kriging_believer(pending))
    )
    assert after[0] == pytest.approx(before[0])
    assert after[2] - after[1] < 0.7 * (before[2] - before[1])


@pytest.mark.parametrize("sign", [1, -1])
def test_forecasts_keep_the_sign_of_the_runs(sign):
    rows = training(1, lambda x: sign * np.exp(-3 * x[:, 0]))
    rows = replace(rows, values=sign * np.exp(-3 * rows.designs[:, 0]) / 50)
    assert (
        sign * GuidedProcess.fit(rows).predict(points(50, 9)).draw(even_quantiles(256))
    ).min() > 0


def test_the_bias_of_equal_tests_at_one_design_is_their_mean_with_its_standard_error():
    tests, differences = Points(np.zeros((4, 1)), np.zeros(4)), np.array([1.7, 2.3, 1.9, 2.1])
    bias = Bias(tests, differences, np.full(4, 0.3**2), np.ones(4), spread=5.0)
    mean, draws = bias.draw(
        Points(np.array([[0.0], [1.0]]), np.array([0.0, 5.0])), even_quantiles(2000)
    )
    assert (mean[0], draws[:, 0].std()) == pytest.approx((2.0, 0.15), rel=0.05)
    assert draws[:, 1].std() > 3 * draws[:, 0].std()
