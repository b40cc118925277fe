"""A pump's curve and efficiency, and the pressure at the outlet."""

import numpy as np
import pytest
from common import WATER
from pydantic import ValidationError

from coolfront.errors import SolverError
from coolfront.physics.cold_plate import MODEL, ColdPlate, solve

SMALL = {"load": "module", "cell_rows": 2, "cells_per_row": 3, "passes": 2, "duration": 300}
SMALL |= {"plate_length": 0.066, "plate_width": 0.044}


def curve(pressure, flow):
    return [[0, pressure], [0.6 * flow, 0.7 * pressure], [flow, 0]]


def outputs(**inputs):
    return solve(ColdPlate(**inputs), mesh_refinement=0.4).outputs


@pytest.mark.parametrize(
    "inputs",
    [
        {"pump_curve": curve(500, 1e-5)},
        {"pump_curve": curve(3500, 1e-2)},  # nearly level, in the transition
        {"pump_curve": curve(1e7, 1e-5)},  # nearly a fixed flow
        {"pump_curve": curve(5e3, 1e-4), "layout": "parallel", "port_diameter": 0.008},
    ],
)
def test_the_flow_is_where_the_curve_meets_the_plate(inputs):
    found = outputs(**inputs)
    near = np.array([1.0001, 0.9999])
    lowest, highest = (
        np.interp(found["flow_rate"] * near, *np.transpose(inputs["pump_curve"])) / near
    )
    assert lowest < found["pressure_drop"] < highest
    fixed = outputs(**inputs | {"pump_curve": None}, flow_rate=found["flow_rate"])
    assert found == pytest.approx(fixed, rel=1e-3, abs=1e-4)


def test_a_creeping_flow_has_the_exact_operating_point():
    duct = {"passes": 1, "channel_width": 0.001, "channel_height": 0.001, "plate_length": 1}
    resistance = 2 * 14.227 * 1.003e-3 / 0.001**4
    found = outputs(**duct, coolant=WATER, power=0, pump_curve=[[0, 100], [1e-8, 0]])
    assert found["flow_rate"] == pytest.approx(100 / (resistance + 1e10), rel=1e-3)


def test_a_cold_start_has_less_flow_at_first_and_conserves_energy():
    cold = {"coolant": "glycol50", "initial_temperature": -20, "pump_curve": curve(500, 2e-5)}
    found = outputs(**SMALL, **cold)
    assert found["flow_rate"] < 0.5 * found["flow_rate_end"]
    assert found["energy_error"] < 2e-4


def test_the_bands_hold_what_a_wrong_pressure_drop_would_do_to_the_flow():
    case = ColdPlate(pump_curve=curve(300, 1e-4))
    found = solve(case).outputs
    bands = MODEL.accuracy(case.model_dump(), found).bands
    weaker = solve(ColdPlate(pump_curve=curve(300 / 1.05, 1e-4))).outputs
    for name in ("flow_rate", "t_outlet"):
        assert 0.5 * bands[name] < abs(weaker[name] - found[name]) < bands[name]


def test_the_pumps_power_is_over_its_efficiency():
    found = outputs(pump_efficiency=0.25)
    assert found["pump_power"] == pytest.approx(4 * found["pressure_drop"] * 3e-6)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[0, 5e3], [3e-6, 4e3]], "last row is at 0.18 L/min"),
        ([[3e-5, 400], [1e-4, 0]], "first row"),
    ],
)
def test_a_curve_that_the_plate_does_not_meet_fails_by_name(rows, message):
    with pytest.raises(SolverError, match=f"does not meet pump_curve.*{message}"):
        outputs(pump_curve=rows)


@pytest.mark.parametrize("coolant", ["water", "glycol50", "propylene_glycol25"])
def test_the_outlets_pressure_sets_the_boiling_point(coolant):
    hot = {"coolant": coolant, "inlet_temperature": 98}
    with pytest.raises(SolverError, match=r"may boil.*outlet_pressure"):
        outputs(**hot)
    assert outputs(**hot, outlet_pressure=2.5e5)["t_wall"] > 110


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"pump_curve": curve(1e3, 1e-4), "flow_rate": 1e-5}, "and pump_curve each set the flow"),
        ({"pump_curve": [[0, 0], [1e-4, 1e3]]}, "more pressure at its least flow"),
        ({"pump_curve": [[0, 9], [0, 8], [1, 0]]}, "two rows at 0 L/min"),
        ({"pump_curve": [[0, 9], [1, -1]]}, "in row 2, the pressure is -1"),
        ({"pump_curve": [[0, 9], [1]]}, r"not a row of \[flow, pressure\]"),
        ({"outlet_pressure": 2e3}, "2 kPa, and must be from 20 to 2000 kPa. It is absolute"),
    ],
)
def test_an_impossible_loop_is_refused_by_name(inputs, message):
    with pytest.raises(ValidationError, match=message):
        ColdPlate(**inputs)
