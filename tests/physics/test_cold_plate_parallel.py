"""The parallel layout: the split of the flow, and the heat that each pass carries."""

from typing import Any

import numpy as np
import pytest
from scipy.optimize import brentq

from coolfront.errors import SolverError
from coolfront.physics.cold_plate import ColdPlate, PlateSolution, solve
from coolfront.physics.cold_plate.hydraulics import junctions, split
from coolfront.physics.cold_plate.hydraulics.layouts import layout_of
from coolfront.physics.materials import liquid

WATER = {"density": 998.2, "viscosity": 1.003e-3, "conductivity": 0.6, "heat_capacity": 4182}
STEEL = {"density": 8000, "conductivity": 16, "heat_capacity": 500}
# So short and so many that the jet along the first pass pushes coolant back through the next.
REVERSING: dict[str, Any] = {"passes": 10, "plate_length": 0.06, "coolant": WATER, "power": 50}


def solved(refinement: float = 1, **inputs: Any) -> PlateSolution:
    return solve(ColdPlate(layout="parallel", **inputs), mesh_refinement=refinement)


def test_creeping_flow_splits_as_in_a_ladder_of_resistors() -> None:
    def conductance(width: float, fre: float, length: float) -> float:
        diameter = 2 * width * 0.004 / (width + 0.004)
        return width * 0.004 * diameter**2 / (2 * fre * 1.003e-3 * length)

    # Nodes 0-4 are the supply header's tees and 5-9 the drain's. The last is at no pressure.
    links = [
        (n, n + 5, conductance(0.004, 14.227, 0.312 if n % 4 == 0 else 0.304)) for n in range(5)
    ]
    links += [(n, n + 1, conductance(0.008, 15.548, 0.2)) for n in range(9) if n != 4]
    matrix = np.zeros((10, 10))
    for a, b, link in links:
        matrix[np.ix_([a, b], [a, b])] += link * np.array([[1, -1], [-1, 1]])
    pressure = np.append(np.linalg.solve(matrix[:9, :9], np.eye(9)[0]), 0)
    shares = [link * (pressure[a] - pressure[b]) for a, b, link in links[:5]]
    resistance = pressure[0] + 2 / conductance(0.004, 14.227, 0.005)

    sizes = {"channel_width": 0.004, "channel_height": 0.004, "header_width": 0.008}
    found = solved(**sizes, plate_width=1.0, inlet_velocity=1e-5, power=0, coolant=WATER)
    assert found.fractions == pytest.approx(shares, rel=2e-3)
    assert found.outputs["pressure_drop"] == pytest.approx(resistance * 1e-5 * 16e-6, rel=2e-3)
    assert found.outputs["flow_imbalance"] == pytest.approx(5 * np.ptp(shares), rel=5e-3)


def test_turbulent_tees_add_up_along_each_route() -> None:
    # Two passes and headers of one section; a quarter of the flow takes the first pass.
    first, second = junctions.turbulent_losses(junctions.Speeds.of(np.array([0.25, 0.75]), 1))
    run_on, elbow, into_port = 0.4 * 0.75**2, 2 * 0.25**2, 0.55 * (1 + 0.25**2 - 2 * 0.75**2)
    assert first == pytest.approx(run_on + elbow + into_port)
    turn_off, elbow, run_on = 1 + 0.3 * 0.75**2, 2 * 0.75**2, 1.55 * 0.25 - 0.25**2
    assert second == pytest.approx(turn_off + elbow + run_on)


@pytest.mark.parametrize("inputs", [{}, REVERSING | {"inlet_velocity": 0.15}])
def test_mass_is_conserved_at_every_segment(inputs: dict[str, Any]) -> None:
    layout = layout_of(ColdPlate(layout="parallel", **inputs), 1)
    channel, ones = layout.channel, np.ones(layout.channel.length.size)
    through = layout.flow(0.004, liquid("water").at(25 * ones), ones).mass_flow[channel.carries]
    inflow = np.bincount(channel.head, through)
    outflow = np.bincount(channel.tail[channel.tail >= 0], through[channel.tail >= 0])
    assert inflow == pytest.approx(np.append(outflow, 0.004), abs=1e-12)


@pytest.mark.parametrize("passes", [2, 7, 18])
@pytest.mark.parametrize("velocity", [1e-4, 0.1, 3.0])
def test_the_coolant_carries_off_the_power(passes: int, velocity: float) -> None:
    found = solved(coolant=WATER, passes=passes, inlet_velocity=velocity).outputs
    assert found["t_outlet"] - 25 == pytest.approx(150 / (998.2 * velocity * 30e-6 * 4182))
    assert 25 < found["t_min"] < found["t_mean"] < found["t_max"] > found["t_outlet"]


def test_a_pass_turns_back_without_a_jump() -> None:
    def at(velocity: float) -> PlateSolution:
        return solved(0.5, **REVERSING, inlet_velocity=velocity)

    standstill = brentq(lambda velocity: at(velocity).fractions.min(), 0.04, 0.16, xtol=1e-7)
    before, after = at(standstill - 1e-6), at(standstill + 1e-6)
    assert before.fractions.min() > 0 > after.fractions.min()
    assert after.top_face == pytest.approx(before.top_face, abs=0.01)
    turned = at(0.16)
    assert turned.boxes.min() > 25
    assert turned.outputs["energy_error"] < 1e-9


def test_more_flow_always_cools_and_costs_from_laminar_to_turbulent() -> None:
    velocities = np.geomspace(0.1, 5, 30)
    swept = [solved(0.5, inlet_velocity=velocity) for velocity in velocities]
    assert swept[0].outputs["reynolds"] < 1000 < 20_000 < swept[-1].outputs["reynolds"]
    logs = np.log([(s.outputs["t_max"] - 25, s.outputs["pressure_drop"]) for s in swept])
    cooling, cost = np.diff(logs.T) / np.diff(np.log(velocities))
    # Only where the flow turns turbulent may the film grow faster than the flow.
    assert np.all((cooling > -1.1) & (cooling < -0.3))
    assert np.all((cost > 1.3) & (cost < 2.1))
    assert np.abs(np.diff([solution.fractions for solution in swept], axis=0)).max() < 0.025


def test_wider_headers_even_the_split_and_cost_less() -> None:
    narrow, wide = (solved(header_width=width).outputs for width in (0.005, 0.03))
    assert wide["flow_imbalance"] < 0.5 * narrow["flow_imbalance"]
    assert wide["pressure_drop"] < narrow["pressure_drop"]


def test_a_warm_pass_is_thinner_and_draws_more() -> None:
    strip = {"x": "165 mm", "y": "55 mm", "length": "330 mm", "width": "20 mm"}
    glycol = {"coolant": "glycol50", "inlet_temperature": -10, "plate_material": STEEL}
    idle, warm = (solved(0.25, **glycol, heat_sources=[strip | {"power": p}]) for p in (0, 60))
    assert warm.fractions[2] > 1.2 * idle.fractions[2]
    assert warm.outputs["energy_error"] < 1e-5


def test_a_single_pass_is_a_straight_duct_in_either_layout() -> None:
    assert solved(passes=1).outputs == solve(ColdPlate(passes=1)).outputs


@pytest.mark.parametrize("velocity", [0, 0.1])
def test_a_module_balances_its_energy(velocity: float) -> None:
    module = {"load": "module", "cell_rows": 2, "cells_per_row": 3, "duration": 150}
    found = solved(0.5, **module, coolant="glycol30", inlet_velocity=velocity).outputs
    assert found["energy_error"] < 1e-5
    assert (found["pressure_drop"] > 0) == (velocity > 0)


def test_the_mass_is_that_of_the_drawing() -> None:
    channel = 0.005 * (5 * 0.006 * 0.3 + 2 * 0.01 * 0.094 + 2 * 0.005 * 0.006)
    exact = 2719 * (0.33 * 0.11 * 0.008 - channel) + 998.2 * channel
    assert solved(coolant=WATER).outputs["mass"] == pytest.approx(exact)


def test_a_split_that_is_not_found_is_a_failure(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(split, "MOST_ITERATIONS", 1)
    with pytest.raises(SolverError, match="No steady split of the flow between the 5 passes"):
        solved()
