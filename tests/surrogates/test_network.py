from dataclasses import replace

import numpy as np
import pytest
from studies import explore, plate, problem_of

from coolfront.problem.architecture import Architecture
from coolfront.problem.space import Space
from coolfront.problem.variable import Variable
from coolfront.surrogates.base import Training
from coolfront.surrogates.network import selection
from coolfront.surrogates.network.marquardt import epochs, first_epoch
from coolfront.surrogates.network.perceptron import Perceptron

RNG = np.random.default_rng(0)
INPUTS, UNSEEN = RNG.uniform(-1, 1, (2, 120, 3))


def wave(inputs):
    return np.sin(2 * inputs[:, 0]) + inputs[:, 1] * inputs[:, 2]


def trained(architecture, targets, **changes):
    net = Perceptron(architecture, 3)
    start = replace(first_epoch(net, INPUTS, np.random.default_rng(0)), **changes)
    *_, last = epochs(net, INPUTS, targets, start)
    return net, last


@pytest.mark.parametrize("activation", selection.ACTIVATIONS)
def test_the_jacobian_matches_finite_differences(activation):
    net = Perceptron(Architecture(layers=[4, 2, 3], activation=activation, slope=1.7), 3)
    weights = np.random.default_rng(1).normal(0, 0.7, net.size)
    steps = 1e-6 * np.eye(net.size)
    numerical = [(net(weights + h, INPUTS) - net(weights - h, INPUTS)) / 2e-6 for h in steps]
    np.testing.assert_allclose(net.jacobian(weights, INPUTS).T, numerical, atol=1e-7)


@pytest.mark.parametrize(
    ("activation", "expected"),
    [
        ("sigmoid", 1 / (1 + np.exp(-1))),
        ("tanh", np.tanh(1)),
        ("gaussian", np.exp(-1 / 8)),
        ("linear", 1),
    ],
)
def test_the_slope_enters_each_activation_as_published(activation, expected):
    net = Perceptron(Architecture(layers=[1], activation=activation, slope=2.0), 1)
    assert net(np.array([1.0, 0, 1, 0]), np.array([[0.5]])) == pytest.approx(expected)


def test_a_deep_linear_network_is_linear_regression():
    net, last = trained(Architecture(layers=[7] * 3, activation="linear"), wave(INPUTS), decay=0.0)
    plane = np.linalg.lstsq(np.column_stack([INPUTS, np.ones(120)]), wave(INPUTS))[0]
    np.testing.assert_allclose(net(last.weights, UNSEEN), UNSEEN @ plane[:3] + plane[3], atol=1e-6)


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "gaussian"])
@pytest.mark.parametrize("layers", [[8], [5] * 6])
def test_shallow_and_deep_networks_learn(activation, layers):
    net, last = trained(
        Architecture(layers=layers, activation=activation, epochs=150), wave(INPUTS)
    )
    assert np.std(net(last.weights, UNSEEN) - wave(UNSEEN)) < 0.1 * np.std(wave(UNSEEN))


def test_regularisation_finds_the_noise_and_stops_overfitting():
    noisy, large = (
        wave(INPUTS) + np.random.default_rng(2).normal(0, 0.2, 120),
        Architecture(layers=[20]),
    )
    (net, tamed), (_, wild) = trained(large, noisy), trained(large, noisy, decay=0.0)
    errors = [np.std(net(last.weights, UNSEEN) - wave(UNSEEN)) for last in (tamed, wild)]
    assert tamed.noise**0.5 == pytest.approx(0.2, rel=0.25)
    assert errors[0] < min(0.2, errors[1] / 2)


def test_the_grid_is_the_papers():
    shapes = {(len(a.layers), a.layers[0]) for a in selection.GRID}
    assert len(selection.GRID) == 4 * len(shapes) == 4 * (10 + 8 * 7)


def test_the_search_drops_poor_candidates_early(monkeypatch):
    grid = [Architecture(layers=[n], activation=a) for n in (1, 2, 9) for a in ("linear", "tanh")]
    monkeypatch.setattr(selection, "GRID", grid)
    monkeypatch.setattr(selection, "PUBLISHED", grid[:1])
    monkeypatch.setitem(selection._ROUNDS, "pruned", [(6, 1, 10), (1, 3, 40)])
    space = Space({name: Variable(range=[-1, 1]) for name in "abc"})
    rows = (Training.of(space, inputs, wave(inputs)) for inputs in (INPUTS, UNSEEN))
    found = selection.search_architectures(*rows, "pruned", seed=0)
    assert [c.net.architecture.label for c in found[:2]] == ["tanh 1 x 9", "linear 1 x 1"]
    assert [len(c.starts) for c in found] == [3, 3, 1, 1, 1, 1]


def test_a_network_can_drive_a_study():
    variables = {"width": {"range": [2, 8]}, "speed": {"range": [0.1, 1], "scale": "log"}}
    network = {"surrogate": "network", "network": {"layers": [3], "epochs": 60}}
    problem = problem_of(
        variables, {"t_max": {"max": 45, **network}, "dp": {"goal": "min", **network}}
    )
    best = min(r["dp"] for _, r in explore(problem, plate, budget=16) if r["t_max"] <= 45)
    assert best == pytest.approx(plate(8, 2.25 / 8)["dp"], rel=0.1)
