"""The three architectures, and their training."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from shapes import fin_training_set
from torch import nn

from coolfront.errors import EntryError
from coolfront.surrogates.image import descent, runtime
from coolfront.surrogates.image.canvas import Canvas
from coolfront.surrogates.image.fitting import TrainingContext, train
from coolfront.surrogates.image.muon import orthogonalised
from coolfront.surrogates.image.recipe import TrainingSettings, trial_recipes
from coolfront.surrogates.image.split import TEST, TRAINING
from coolfront.surrogates.image.surrogate import ImageSurrogate
from coolfront.surrogates.image.trained import TrainedNetwork


def recipe(kind="sdfnet", **settings):
    return TrainingSettings(**{"size": 32, "epochs": 3} | settings).recipe(
        kind, symmetries=("mirror", "slide")
    )


def built(kind, side):
    network = runtime.build(recipe(kind), Canvas((side, side), False), 0, 1)
    layers = Counter(type(layer) for layer in network.modules())
    return network, layers, sum(weight.numel() for weight in network.parameters())


def test_cnn_has_the_papers_layers_and_weights():
    _, layers, weights = built("cnn", 253)
    assert (layers[nn.Conv2d], layers[nn.MaxPool2d], layers[nn.Linear]) == (11, 5, 2)
    assert weights == pytest.approx(1_160_305, rel=0.005)


def test_xception_has_the_published_weights_for_one_channel_and_one_output():
    # With three channels and 1,000 classes it has 22,855,952 (Chollet, 2017).
    assert built("xception", 64)[2] == 22_855_952 - 2 * 32 * 9 - 999 * 2049


@pytest.mark.parametrize(
    ("kind", "rows", "settings", "least"),
    [
        ("sdfnet", 400, {"epochs": 8}, 0.9),
        ("cnn", 400, {"epochs": 8}, 0.7),
        (
            "xception",
            240,
            {"epochs": 4, "train_share": 0.7, "batch": 12, "learning_rate": 3e-4},
            0.3,
        ),
    ],
)
def test_each_network_learns_the_solvers_heat(kind, rows, settings, least):
    training_set = fin_training_set(rows)
    network = train(training_set, recipe(kind, **settings))
    score = ImageSurrogate(training_set.space, network, "heat").score(
        training_set.responses["heat"]
    )
    assert score.q2 > least


def test_the_test_rows_change_no_weight_and_no_interval():
    training_set = fin_training_set(80)
    network = train(training_set, recipe())
    changed = np.where((network.ledger.parts == TEST)[:, None], 3, 1) * training_set.values
    other = train(replace(training_set, values=changed), recipe())
    ends = [
        ImageSurrogate(training_set.space, n, "heat")
        .predict(training_set.designs)
        .draw(np.array([0.05, 0.95]))
        for n in (network, other)
    ]
    np.testing.assert_array_equal(*ends)


@pytest.mark.parametrize("optimizer", ["muon", "sgd"])
def test_a_stopped_training_resumes_to_the_same_weights(optimizer, tmp_path, monkeypatch):
    monkeypatch.setattr(descent, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    training_set, plan, epochs = fin_training_set(60), recipe(epochs=4, optimizer=optimizer), []

    def stop_once(done, total):
        epochs.append(done)
        if len(epochs) == 3:
            raise KeyboardInterrupt

    context = TrainingContext(checkpoint=tmp_path / "state", watch=stop_once)
    with pytest.raises(KeyboardInterrupt):
        train(training_set, plan, context)
    resumed, whole = train(training_set, plan, context), train(training_set, plan)
    assert epochs == [0, 1, 2, 2, 3, 4]
    np.testing.assert_equal(resumed.weights, whole.weights)
    train(fin_training_set(61), plan, context)
    assert epochs[6] == 0


def test_intervals_among_sought_rows_follow_the_misses_made_on_them():
    first, more = train(fin_training_set(60), recipe()), fin_training_set(79)
    space, new = more.space, np.arange(79) >= 60
    name = next(iter(first.scalings))
    before = ImageSurrogate(space, first, name).predict(more.designs[new]).standardised
    misses = np.sort(abs(first.scalings[name].inward(more.values[new, 0]) - before))
    updated = train(replace(more, sought=new), recipe(), earlier=first)
    saved = TrainedNetwork.of_content(updated.content)
    found = ImageSurrogate(space, saved, name).predict(more.designs)
    [widths] = saved.spread(name, found.novelty, np.array([0.95]), found.is_sought)
    assert widths[new] == pytest.approx(np.full(19, misses[17]), rel=1e-5)
    assert found.is_sought[~new].mean() < 0.5


def test_a_few_new_rows_update_a_network_and_a_corrected_one_does_not():
    first, more = train(fin_training_set(60), recipe()), fin_training_set(70)
    more = replace(more, sought=np.arange(70) >= 60)
    assert train(fin_training_set(60), recipe(), earlier=first) is first
    updated = train(more, recipe(), earlier=first)
    assert updated.record.updates == 1
    assert updated.ledger.parts.tolist() == [*first.ledger.parts, *[TRAINING] * 10]
    seen = np.arange(70) == list(first.ledger.parts).index(TRAINING)
    for changed in (replace(more, values=more.values + seen[:, None]), replace(more, tested=seen)):
        assert train(changed, recipe(), earlier=first).record.updates == 0


def test_the_saved_form_gives_the_same_forecasts():
    training_set = fin_training_set(40)
    network = train(training_set, recipe("cnn", epochs=1))
    loaded = TrainedNetwork.of_content(network.content)
    forecast = ImageSurrogate(training_set.space, loaded, "pressure_drop").predict(
        training_set.designs
    )
    np.testing.assert_allclose(forecast.centre, network.ledger.forecasts[:, 1], rtol=1e-5)


def test_a_batch_too_large_for_memory_gives_the_same_step(monkeypatch):
    monkeypatch.setattr(descent, "half_precision", lambda device: None)
    plan = recipe("cnn", preset="paper-xception", epochs=1, learning_rate=0.01)
    whole = train(fin_training_set(40), plan)
    monkeypatch.setattr(runtime, "PIXELS_A_PASS", 5 * 32 * 32)
    parted = train(fin_training_set(40), plan)
    np.testing.assert_allclose(parted.weights["last.bias"], whole.weights["last.bias"], rtol=1e-3)


def test_half_floats_train_with_a_scaled_loss_as_on_an_older_gpu(monkeypatch):
    monkeypatch.setattr(descent, "half_precision", lambda device: torch.float16)
    curves = train(fin_training_set(40), recipe(size=16, epochs=25)).record.curves
    assert curves[-1][0] < 0.9 * curves[0][0]


def test_the_device_is_the_best_there_is(monkeypatch):
    for cuda, mps, expected in ((True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")):
        monkeypatch.setattr(torch.cuda, "is_available", lambda here=cuda: here)
        monkeypatch.setattr(torch.mps, "is_available", lambda here=mps: here)
        assert runtime.pick_device("auto").type == expected
    with pytest.raises(EntryError, match="no cuda here"):
        runtime.pick_device("cuda")


def test_the_presets_are_the_papers_tables():
    paper = TrainingSettings(preset="paper")
    made = (
        paper.recipe("cnn"),
        paper.recipe("xception"),
        paper.recipe("xception", 0, True, ["mirror"]),
    )
    assert [(r.optimizer, r.learning_rate, r.batch, r.size, r.mirror) for r in made] == [
        ("adam", 1e-3, 128, 253, False),
        ("sgd", 1e-3, 256, 506, False),
        ("adam", 1e-4, 256, 506, False),
    ]
    assert (made[0].decay, made[2].betas) == (5e-3, [0.5, 0.997])


def test_the_random_search_keeps_to_the_papers_ranges():
    _, *trials = trial_recipes(recipe("cnn"), 1000, "full")
    assert {len(trial.filters) for trial in trials} == set(range(4, 10))
    assert {len(trial.dense) + 1 for trial in trials} == {3, 4}
    assert all(8 < count < 96 for trial in trials for count in trial.filters)


def test_muon_makes_every_direction_about_equal():
    matrix = torch.tensor(np.random.default_rng(0).normal(size=(50, 8)) * np.geomspace(1, 30, 8))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    np.testing.assert_allclose(left.T @ orthogonalised(matrix) @ right.T, np.eye(8), atol=0.35)
