"""The state of charge, and the heat that depends on it and on temperature."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from coolfront.errors import SolverError
from coolfront.physics.cold_plate import MODEL, ColdPlate, solve

CELL = {"load": "module", "cell_rows": 1, "cells_per_row": 1, "passes": 1, "pad_conductivity": 0}
CELL |= {"plate_length": 0.022, "plate_width": 0.022}
PROFILE = [[0, 10], [900, 10], [900, -4], [1500, -8], [1600, 6], [2000, 6]]


def solved(**inputs):
    return solve(ColdPlate(**CELL | inputs), mesh_refinement=0.3)


def resistance(soc, celsius):
    return (0.05 - 0.02 * soc) * np.exp(2000 * (1 / (celsius + 273.15) - 1 / 298.15))


def test_an_insulated_cell_follows_an_independent_integration_of_its_tables():
    def rates(time, state):
        current, (soc, celsius) = np.interp(time, *np.transpose(PROFILE)), state
        entropic = np.interp(soc, [0.4, 0.6, 1], [4e-4, -2e-4, 1e-4])
        heat = current**2 * resistance(soc, celsius) - current * (celsius + 273.15) * entropic
        return -current / 18_000, heat / 56

    exact = solve_ivp(rates, (0, 2000), [0.9, 2], max_step=1, rtol=1e-8, dense_output=True).sol
    # The cell starts below the table's temperatures, where Arrhenius's law goes on.
    table = [[soc, t, resistance(soc, t)] for t in (120, 20) for soc in (1, 0)]
    tables = {"cell_resistance": table, "cell_entropic": [[0.4, 4e-4], [1, 1e-4], [0.6, -2e-4]]}
    found = solved(**tables, current_profile=PROFILE, initial_soc=0.9, initial_temperature=2)
    assert found.history.t_mean == pytest.approx(exact(found.history.time)[1], abs=0.05)
    assert found.outputs["soc_end"] == pytest.approx(exact(2000)[0], abs=1e-4)
    assert found.outputs["energy_error"] < 1e-4


def test_above_a_tables_temperatures_its_last_resistance_holds():
    table = [[0.5, 0, 0.2], [0.5, 20, 0.02]]
    assert solved(cell_resistance=table).outputs["t_max"] == pytest.approx(25 + 2 * 1800 / 56)


def test_a_table_over_charge_alone_gives_its_mean_heat_in_a_whole_discharge():
    found = solved(cell_resistance=[[0, 0.03], [1, 0.01]]).outputs
    assert (found["t_max"], found["soc_end"]) == pytest.approx((25 + 2 * 1800 / 56, 0), abs=1e-4)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"initial_soc": 1, "duration": 3600}, "empties the cell after 180[01] s of 3600 s"),
        ({"cell": "lg_m50", "duration": 3600}, "empties.*would reach -1"),
        ({"cell": "lg_m50", "c_rate": -1}, "overfills the cell after 0 s.*Lower initial_soc"),
        # The charge is back at its start by the next row.
        ({"initial_soc": 0.9, "current_profile": [[0, -10], [1800, 10]]}, "overfills.*reach 1.15"),
    ],
)
def test_a_profile_that_empties_or_overfills_the_cell_fails_by_name(inputs, message):
    with pytest.raises(SolverError, match=message):
        solved(**inputs)


def test_an_untracked_charge_runs_on_and_is_remarked_upon():
    for duration, is_remarked in ((1800, False), (3600, True)):
        found = solved(duration=duration, pad_conductivity=3)
        regime = MODEL.accuracy(found.case.model_dump(), found.outputs).regime
        assert ("moves 2 times cell_capacity" in regime) == is_remarked
        assert "soc_end" not in found.outputs


def test_a_preset_gives_way_to_the_users_inputs_and_widens_the_band():
    preset = solved(cell="lg_m50", cell_heat_capacity=70, pad_conductivity=3)
    inputs = preset.case.model_dump()
    assert (inputs["cell_heat_capacity"], ColdPlate(**inputs)) == (70, preset.case)
    ours, own = (
        MODEL.accuracy(inputs | {"cell": c}, preset.outputs).bands for c in ("lg_m50", None)
    )
    assert own["t_max"] < 0.1 * (preset.outputs["t_max"] - 25) < ours["t_max"]


@pytest.mark.parametrize(
    ("inputs", "remark"),
    [
        ({"c_rate": -1, "initial_soc": 0.2}, "not measured on charge"),
        ({"c_rate": 1, "inlet_temperature": 2}, "not measured below 10 degC"),
    ],
)
def test_a_preset_beyond_its_measurements_says_so_with_a_wider_band(inputs, remark):
    found = solved(cell="lg_m50", **inputs)
    accuracy = MODEL.accuracy(found.case.model_dump(), found.outputs)
    assert accuracy.regime.endswith(remark)
    assert accuracy.bands["t_max"] > 0.3 * (found.outputs["t_max"] - found.case.inlet_temperature)
