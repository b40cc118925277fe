"""A transient's outputs are the worst over time."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.signal import lfilter
from studies import edit

from coolfront.physics.cold_plate import MODEL, ColdPlate, solve

CASES = Path(__file__).parents[1] / "cases"
# One cell over a channel as wide as the plate, whose coolant holds the wall at 25 degC.
ON_A_COLD_WALL = {
    "load": "module",
    "coolant": {"density": 1000, "viscosity": 1e-3, "conductivity": 1e7, "heat_capacity": 1e11},
    "passes": 1,
    "plate_width": 0.022,
    "channel_width": 0.0219,
    "channel_height": 0.00799,
    "cell_rows": 1,
    "cells_per_row": 1,
}
SMALL = {"load": "module", "passes": 2, "plate_length": 0.1, "plate_width": 0.044}
SMALL |= {"cell_rows": 2, "cells_per_row": 4}


def slab(profile, start):
    """The exact rise of the top, the foot and the mean of that cell, every 0.1 s, by its modes."""
    height, capacity, step = 0.07, 56, 0.1
    conductance, biot = 25 * math.pi * 0.021**2 / 4 / height, 3 / 0.001 * height / 25
    brackets = [(n * math.pi, (n + 0.5) * math.pi) for n in range(200)]
    roots = np.array([brentq(lambda r: r * np.sin(r) - biot * np.cos(r), *ab) for ab in brackets])
    times, current = np.transpose(profile)
    warming = (
        np.interp(np.arange(step / 2, times[-1], step), times, current) ** 2 * 0.033 / capacity
    )
    modes = []
    for root in roots:
        rate = root**2 * conductance / capacity
        kept = math.exp(-rate * step)
        mode = lfilter([1], [1, -kept], np.r_[start, warming * (1 - kept) / rate])
        modes.append(mode * 2 * np.sin(root) / (root + np.sin(root) * np.cos(root)))
    return np.array([np.ones(roots.size), np.cos(roots), np.sin(roots) / roots]) @ modes


@pytest.mark.parametrize(
    ("profile", "start"),
    [
        pytest.param([[0, 15], [333, 15], [333, 0], [1500, 0]], 0, id="a step"),
        pytest.param([[0, 0], [400, 20], [1500, 0]], 0, id="a ramp"),
        pytest.param([[0, 5], [1500, 5]], 20, id="a warm start"),
        pytest.param([[0, 0], [1500, 0]], 20, id="at the start"),
    ],
)
def test_a_slab_peaks_as_its_exact_solution_does(profile, start):
    case = ColdPlate(**ON_A_COLD_WALL, current_profile=profile, initial_temperature=25 + start)
    found, (top, foot, mean) = solve(case).outputs, slab(profile, start)
    assert top.max() > top[-1] + 10
    exact = {"t_max": 25 + top.max(), "t_max_end": 25 + top[-1], "t_mean_peak": 25 + mean.max()}
    exact |= {"t_spread": (top - foot).max(), "t_spread_end": (top - foot)[-1]}
    exact |= {"t_mean": 25 + mean[-1], "t_min": 25 + foot[-1], "t_min_lowest": 25 + foot.min()}
    assert {name: found[name] for name in exact} == pytest.approx(exact, abs=0.01 * top.max())
    assert found["t_peak"] == found["t_max"]


def test_a_peak_between_two_steps_counts():
    case = ColdPlate(**SMALL, initial_temperature=60, inlet_velocity=0.02)
    default, fine = (solve(case, mesh_refinement=0.5, time_refinement=n) for n in (1, 6))
    peak = fine.history.t_max.max()
    missed_by_the_steps = peak - default.history.t_max.max()
    assert abs(default.outputs["t_max"] - peak) < missed_by_the_steps / 2


def test_a_cold_start_has_the_pressure_drop_of_its_first_instant():
    glycol = {"coolant": "glycol50", "inlet_velocity": 0.2}
    found = solve(ColdPlate(**SMALL, **glycol, initial_temperature=-20, duration=600)).outputs
    plate = SMALL | {"load": "flux", "power": 0}
    cold = solve(ColdPlate(**plate, **glycol, inlet_temperature=-20)).outputs
    # The warm inlet's mass flow is 2 % lower at the same speed.
    assert found["pressure_drop"] == pytest.approx(cold["pressure_drop"], rel=0.03)
    assert found["pressure_drop"] > 3.5 * found["pressure_drop_end"]
    assert found["pump_power"] == pytest.approx(found["pressure_drop"] * 0.2 * 30e-6)
    assert found["t_min_lowest"] == pytest.approx(-20)


def test_a_pulse_leaves_its_mark_on_each_output_that_takes_a_limit():
    source = {"x": "50 mm", "y": "22 mm", "length": "30 mm", "width": "30 mm", "power": "5 W"}
    pulse = {"current_profile": [[0, 25], [120, 25], [120, 0], [900, 0]], "heat_sources": [source]}
    found = solve(ColdPlate(**SMALL, **pulse), mesh_refinement=0.5).outputs
    for name in ("t_max", "t_source", "t_wall", "t_outlet"):
        assert found[name] - 25 > 2 * (found[f"{name}_end"] - 25)
    for name in ("t_spread", "cell_spread"):
        assert found[name] > 1.5 * found[f"{name}_end"]


def test_a_steady_load_ends_as_it_is():
    found = solve(ColdPlate()).outputs
    for name in ("t_max", "t_spread", "pressure_drop"):
        assert found[f"{name}_end"] == found[name]


def test_only_steady_laminar_runs_of_earlier_versions_still_hold():
    steady, module = (ColdPlate(load=load).model_dump() for load in ("flux", "module"))
    assert MODEL.outdated(2, steady) == ""
    assert "worst over time" in MODEL.outdated(2, module)
    assert MODEL.outdated(1, steady)
    assert "above Re 1,000" in MODEL.outdated(2, steady | {"inlet_velocity": 0.2})
    assert "24 passes" in MODEL.outdated(2, steady | {"passes": 30, "channel_width": 0.001})


def test_a_fast_charge_that_ends_within_its_limits_still_breaks_them(cli, tmp_path):
    study = shutil.copytree(CASES / "peak_before_the_end", tmp_path / "case") / "study.toml"
    edit(study, "[2, 4, 6]", "[4, 5]")
    edit(study, "[1, 6]", "[2, 2.6]")
    edit(study, "budget = 7", "budget = 2")
    edit(study, "[simulator]", "t_max_end = {}\ncell_spread_end = {}\n[simulator]")
    verdict = cli("run", study, "--workers=1", "--json").json
    assert (len(verdict["runs"]), verdict["recommended"]) == (2, None)
    for run in verdict["runs"]:
        found = run["results"]
        assert found["t_max_end"] < 25 < 43 < found["t_max"]
        assert found["cell_spread_end"] < 3 < found["cell_spread"]
