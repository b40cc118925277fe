"""Convergence and smoothness of the cold plate."""

from functools import partial
from typing import Any

import numpy as np
import pytest
from scipy.sparse import coo_array, csr_array

from coolfront.physics.cold_plate import ColdPlate, grid, solve, solver
from coolfront.physics.cold_plate.battery.schedule import growing_blocks
from coolfront.physics.cold_plate.numerics import linear
from coolfront.physics.cold_plate.numerics.balance import Balance, Heat
from coolfront.physics.cold_plate.numerics.stepping import march

TEMPERATURES = ("t_max", "t_mean", "t_min", "t_outlet")
SMALL_MODULE: dict[str, Any] = {
    "passes": 3,
    "cell_rows": 3,
    "plate_width": 0.066,
    "cells_per_row": 6,
}
LOWEST_MESH_ORDER = 4 / 3  # set by the re-entrant corners of the metal round the channel


def rises(case: ColdPlate, **refinements: int) -> np.ndarray:
    outputs = solve(case, **refinements).outputs
    return np.array([outputs[name] - case.inlet_temperature for name in TEMPERATURES])


@pytest.mark.parametrize(
    "inputs",
    [
        {"passes": 3, "plate_width": 0.066},
        {},
        {"layout": "parallel"},
        {"layout": "parallel", "passes": 3, "header_width": 0.025, "inlet_velocity": 1.0},
        {"passes": 3, "inlet_velocity": 2.0},
        pytest.param({"load": "module", "duration": 200}, marks=pytest.mark.slow),
    ],
)
def test_the_default_mesh_is_within_one_percent_of_converged(inputs: dict[str, Any]) -> None:
    case = ColdPlate(**inputs)
    default, fine = rises(case), rises(case, mesh_refinement=2)
    converged = fine + (fine - default) / (2**LOWEST_MESH_ORDER - 1)
    assert default[:2] == pytest.approx(converged[:2], rel=0.01)


def test_the_mesh_converges_nearly_at_second_order(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("ALONG_PASS", "ALONG_ALL_PASSES", "ACROSS_ALL_RIBS"):
        monkeypatch.setattr(grid, f"BOXES_{name}", 4)
    for name in ("ACROSS_CHANNEL", "IN_SKIN"):
        monkeypatch.setattr(grid, f"BOXES_{name}", 1)
    case = ColdPlate(passes=2, plate_width=0.044, plate_length=0.1, inlet_velocity=1.0)
    coarse, medium, fine = (rises(case, mesh_refinement=n)[1] for n in (1, 2, 4))
    assert LOWEST_MESH_ORDER < np.log2((coarse - medium) / (medium - fine)) < 2.2


def test_time_steps_converge_at_second_order() -> None:
    # One node with a time constant of 100 s.
    node = np.full(1, 100.0), csr_array([[1.0]]), lambda _: coo_array((1, 1))
    balance_for, heat = partial(Balance, *node, linear.factorise), Heat(np.ones(1), np.zeros(1))

    def error(refinement: int) -> float:
        intervals = list(growing_blocks(20, 300, refinement))
        *_, last = march(balance_for, lambda _: heat, np.zeros(1), intervals)
        assert last.time == pytest.approx(300)
        return float(abs(last.rise[0] - (1 - np.exp(-3))))

    errors = [error(refinement) for refinement in (1, 2, 4)]
    assert -np.diff(np.log2(errors)) == pytest.approx([2, 2], abs=0.1)
    assert errors[0] < 5e-4


@pytest.mark.parametrize(
    "inputs",
    [
        {"inlet_velocity": 0.02, "layout": "parallel"},
        {"plate_thickness": 0.04, "plate_length": 0.03},  # the boxes are short, not long
        {"load": "module", "cell_model": "cells", "duration": 100},
    ],
)
def test_the_iterative_solver_agrees_with_a_factorisation(
    inputs: dict[str, Any], monkeypatch: pytest.MonkeyPatch
) -> None:
    case = ColdPlate(**SMALL_MODULE | inputs)
    iterated = rises(case)
    monkeypatch.setattr(linear, "ITERATIONS", 1)
    monkeypatch.setattr(linear, "RESTARTS", 1)
    fallen_back = rises(case)
    monkeypatch.setattr(solver, "two_level", lambda matrix, **_: linear.factorise(matrix))
    direct = rises(case)
    assert iterated == pytest.approx(direct, abs=1e-3)
    assert fallen_back == pytest.approx(direct, abs=1e-3)


def test_the_default_time_step_is_converged() -> None:
    case = ColdPlate(load="module", **SMALL_MODULE)
    assert rises(case) == pytest.approx(rises(case, time_refinement=3), rel=1e-3)


@pytest.mark.parametrize(
    ("name", "low", "high", "load"),
    [
        ("channel_width", 0.004, 0.008, "flux"),
        pytest.param("plate_length", 0.25, 0.4, "flux", marks=pytest.mark.slow),
        ("duration", 150, 260, "module"),  # crosses the end of a block of time steps
        pytest.param("channel_width", 0.005, 0.007, "module", marks=pytest.mark.slow),
        pytest.param("cell_pitch", 0.021, 0.022, "module", marks=pytest.mark.slow),
    ],
)
def test_outputs_are_smooth_in_the_inputs(name: str, low: float, high: float, load: str) -> None:
    values = np.linspace(low, high, 12 if load == "flux" else 7)
    fixed: dict[str, Any] = {"load": load, **SMALL_MODULE}
    swept = np.array([rises(ColdPlate(**fixed | {name: value})) for value in values])
    for curve in swept.T:
        trend = np.polynomial.Polynomial.fit(np.log(values), curve, 3 if load == "module" else 4)
        assert np.abs(curve - trend(np.log(values))).max() < 0.01


def test_more_flow_always_cools_and_costs_from_laminar_to_turbulent() -> None:
    velocities = np.geomspace(0.15, 1.5, 16)
    swept = [solve(ColdPlate(inlet_velocity=velocity)).outputs for velocity in velocities]

    def exponents(name: str, datum: float) -> np.ndarray:
        logs = np.log([outputs[name] - datum for outputs in swept])
        return np.diff(logs) / np.diff(np.log(velocities))

    cooling, cost = exponents("t_max", 25), exponents("pressure_drop", 0)
    assert np.all((cooling > -1.8) & (cooling < -0.5))
    # In the transition, Cornish measured a pressure drop that rose as the flow to the power 3.
    assert np.all((cost > 1) & (cost < 3))
