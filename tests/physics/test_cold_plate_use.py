"""What a study sees of the cold plate: outputs, named failures and pictures."""

from typing import Any

import numpy as np
import pytest

from coolfront.errors import SolverError
from coolfront.physics.cold_plate import MODEL, ColdPlate, solve
from coolfront.physics.cold_plate.numerics import balance


def test_a_module_gives_every_declared_output_but_two_and_a_flux_no_cell_spread() -> None:
    module, flux = (
        MODEL.solve(ColdPlate(load=load, duration=60)).outputs for load in ("module", "flux")
    )
    assert module.keys() == MODEL.outputs.keys() - {"t_source", "t_source_end", "soc_end"}
    assert module.keys() == flux.keys() | {"cell_spread", "cell_spread_end"}
    assert "cell_spread" not in flux
    assert flux["t_peak"] == flux["t_max"]
    assert {type(value) for value in [*module.values(), *flux.values()]} == {float}


def test_the_coolest_cell_is_at_the_inlet_and_the_hottest_in_the_last_row() -> None:
    solution = solve(ColdPlate(load="module", duration=200))
    assert solution.cells is not None
    means = solution.cells.mean
    assert means.shape == (15, 5)
    assert means[0, 0] == means.min()
    assert solution.outputs["cell_spread"] == pytest.approx(means[:, -1].max() - means[0, 0])
    assert solution.outputs["t_mean"] == pytest.approx(means.mean())


def test_cells_in_a_row_do_not_conduct_to_each_other() -> None:
    row: dict[str, Any] = {"load": "module", "cell_rows": 1, "plate_width": 0.022, "duration": 200}
    row |= {"passes": 1, "inlet_velocity": 0.02}
    real, conductive = (solve(ColdPlate(**row, cell_k_radial=k)).outputs for k in (1.2, 1e4))
    assert conductive["cell_spread"] == pytest.approx(real["cell_spread"], rel=0.05)


def test_a_hot_start_peaks_at_once_and_never_undershoots_the_inlet() -> None:
    case = ColdPlate(load="module", c_rate=0, inlet_temperature=0.5, initial_temperature=90)
    solution = solve(case)
    assert solution.history is not None
    assert solution.outputs["t_peak"] == pytest.approx(90, abs=0.01)
    assert np.all(np.diff(solution.history.t_mean) < 0)
    assert 0.5 < solution.outputs["t_min"] < solution.outputs["t_max_end"] < 20


def test_warm_coolant_is_thinner() -> None:
    idle, loaded = (solve(ColdPlate(coolant="glycol50", power=power)).outputs for power in (0, 300))
    assert loaded["pressure_drop"] < 0.8 * idle["pressure_drop"]


def table(**changes: float) -> dict[str, float]:
    return {"density": 1e3, "viscosity": 1e-3, "conductivity": 0.6, "heat_capacity": 4e3} | changes


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"inlet_temperature": -5}, "freezes.*-5.0 degC.*water"),
        ({"inlet_temperature": -40, "coolant": "glycol50"}, "freezes.*above -36"),
        ({"load": "module", "initial_temperature": -10}, "freezes.*-10.0 degC"),
        ({"inlet_temperature": 120}, "boil.*120.0 degC"),
        ({"inlet_velocity": 0.01}, "boil"),
        ({"inlet_velocity": 1, "power": 7000}, "boil"),  # at the wall; the outlet is at 81 degC
        ({"load": "module", "c_rate": 6}, "boil"),
        ({"load": "module", "pad_conductivity": 0, "cell_entropic": -0.2}, "run away"),
        ({"inlet_velocity": 500}, "Reynolds number reaches"),
        ({"coolant": table(viscosity=1.0)}, "Prandtl number is 6.67e"),
        ({"coolant": table(heat_capacity=4.0)}, "Prandtl number is 0.00667"),
    ],
)
def test_a_case_beyond_the_model_fails_by_name(inputs: dict[str, Any], message: str) -> None:
    with pytest.raises(SolverError, match=message):
        solve(ColdPlate(**inputs))


def test_an_unconverged_iteration_is_a_failure(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(balance, "MOST_ITERATIONS", 2)
    with pytest.raises(SolverError, match="still change"):
        solve(ColdPlate())
