"""The error bands of the fins."""

import json
from pathlib import Path

import pytest

from coolfront.errors import SolverError
from coolfront.geometry.bezier import circle
from coolfront.physics.fins import MODEL, Fins, solve

REFERENCES = json.loads(Path(__file__).with_name("reference.json").read_text())
ONES = {"heat": 1.0, "pressure_drop": 1.0, "theta_max": 1.0, "energy_error": 0.001}


def accuracy_of(radius, outputs=ONES, **inputs):
    return MODEL.accuracy(Fins(outlines=[circle(radius)], **inputs).model_dump(), outputs)


@pytest.mark.parametrize("known", REFERENCES, ids=["one", "five", "shedding"])
def test_the_references_lie_inside_their_bands(known):
    case = Fins(**{name: known[name] for name in ("outlines", "reynolds", "prandtl", "sides")})
    found = solve(case).outputs
    accuracy = MODEL.accuracy(case.model_dump(mode="json"), found)
    assert (accuracy.basis, accuracy.bands.keys()) == ("checked", {"heat", "pressure_drop"})
    for name, band in accuracy.bands.items():
        assert abs(found[name] - known[name]) < band < 0.021 * found[name]


def test_the_band_grows_once_a_real_wake_would_be_three_dimensional():
    flat, just, far = (accuracy_of(2, reynolds=reynolds) for reynolds in (47, 48, 100))
    assert (flat.basis, just.basis) == ("checked", "correlations")
    assert just.bands["heat"] == pytest.approx(flat.bands["heat"], rel=0.05)
    assert far.bands["heat"] > 0.1
    assert "height 400; " in far.regime


def test_a_conducting_fins_band_is_on_its_temperature_and_follows_the_energy_error():
    bands = accuracy_of(1, ONES | {"energy_error": 0.04}, conductivity_ratio=20).bands
    assert bands == pytest.approx({"theta_max": 0.04, "pressure_drop": 0.04})


def test_a_turbulent_or_unresolved_wake_fails_by_name():
    with pytest.raises(SolverError, match=r"turbulent above Re 1,200.* height 2,000"):
        accuracy_of(10, reynolds=100)
    with pytest.raises(SolverError, match=r"energy_error is 0\.3"):
        accuracy_of(1, ONES | {"energy_error": 0.3})


def test_a_stored_shape_is_judged_as_the_tallest_of_its_family():
    stored = Fins(outlines=[circle(3)], reynolds=50).model_dump(exclude={"outlines"})
    assert MODEL.accuracy(stored, ONES).bands == pytest.approx(accuracy_of(3, reynolds=50).bands)
