from itertools import product

import numpy as np
import pytest
from pydantic import ValidationError

from coolfront.errors import SolverError
from coolfront.physics.battery_channel import MODEL, BatteryChannel, solve
from coolfront.physics.fem import steady

INPUTS = ("reynolds", "prandtl", "heat_generation", "coupling", "aspect_ratio", "spacing")


def outputs(*values, **inputs):
    return solve(BatteryChannel(**dict(zip(INPUTS, values, strict=False)), **inputs)).outputs


@pytest.mark.parametrize(
    ("inputs", "nusselt", "theta_max"),
    [  # from FEniCSx, Q2-Q1 on a graded grid
        ((250, 0.7, 0.5, 0.06, 10, 0.02), 6.3587, 2.6315),
        ((1000, 0.7, 0.5, 0.08, 20, 0.06), 26.832, 0.57196),
        ((2000, 7, 1, 0.1, 35, 0.14), 69.657, 0.70158),
    ],
)
def test_reference_table(inputs, nusselt, theta_max):
    found = outputs(*inputs)
    assert [found["nusselt"], found["theta_max"]] == pytest.approx([nusselt, theta_max], rel=1e-3)
    accuracy = MODEL.accuracy(dict(zip(INPUTS, inputs, strict=True)), found)
    assert accuracy.basis == "checked"
    for name, known in (("nusselt", nusselt), ("theta_max", theta_max)):
        assert abs(found[name] - known) < accuracy.bands[name] < 0.003 * known


def test_heat_generation_scales_the_temperature_and_not_the_nusselt_number():
    weak, strong = outputs(heat_generation=0.1), outputs(heat_generation=1)
    assert strong["nusselt"] == pytest.approx(weak["nusselt"], rel=1e-9)
    assert strong["theta_max"] == pytest.approx(10 * weak["theta_max"], rel=1e-9)


def test_a_narrow_gap_has_the_pressure_drop_of_parallel_plates():
    found = outputs(reynolds=100, spacing=0.01)
    assert found["pressure_drop"] == pytest.approx(12 / (100 * 0.02**2), rel=0.01)


def test_refinement_nests_the_grid_and_barely_moves_the_answer():
    coarse, fine = (solve(BatteryChannel(), mesh_refinement=k) for k in (1, 2))
    assert len(fine.fields.mesh.cells) == 4 * len(coarse.fields.mesh.cells)
    for name in ("nusselt", "theta_max", "pressure_drop"):
        assert coarse.outputs[name] == pytest.approx(fine.outputs[name], rel=1e-3)


@pytest.mark.parametrize(
    ("reynolds", "prandtl", "spacing"), list(product((100, 2500), (0.05, 7), (0.01, 0.2)))
)
def test_the_corners_of_the_range_balance(reynolds, prandtl, spacing):
    rng = np.random.default_rng(reynolds + int(100 * (prandtl + spacing)))
    found = outputs(reynolds, prandtl, 1, rng.choice([0.01, 1]), rng.choice([5, 50]), spacing)
    assert found["mass_error"] < 1e-8
    assert found["energy_error"] < 3e-3


def test_an_unsupported_input_is_refused_with_its_range():
    with pytest.raises(ValidationError, match=r"reynolds is 5000, but .* 100 to 2500"):
        BatteryChannel(reynolds=5000)


def test_no_convergence_is_a_named_failure(monkeypatch):
    monkeypatch.setattr(steady, "PATIENCE", 1)
    monkeypatch.setattr(steady, "FACTORISATIONS", 1)
    with pytest.raises(SolverError, match="did not converge at reynolds 1000"):
        outputs()
