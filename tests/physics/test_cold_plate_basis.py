"""Where the cold plate has no basis a solve fails by name, and nowhere else."""

import re
import shutil
from pathlib import Path

import pytest

from coolfront.errors import SolverError
from coolfront.physics.cold_plate import MODEL, ColdPlate, solve
from coolfront.problem.units import Quantity
from coolfront.sources.model.simulator import ModelSimulator

CASES = Path(__file__).parents[1] / "cases"
WATER = {"density": 998, "viscosity": 1e-3, "conductivity": 0.6, "heat_capacity": 4182}
AIR = {"density": 1.2, "viscosity": 1.8e-5, "conductivity": 0.026, "heat_capacity": 1005}
SMALL = {"load": "module", "passes": 2, "plate_length": 0.1, "plate_width": 0.044}
SMALL |= {"cell_rows": 2, "cells_per_row": 4}
HEATER = {"x": "50 mm", "y": "22 mm", "length": "40 mm", "width": "40 mm", "power": "2 kW"}
SHORT_PASSES = {"layout": "parallel", "passes": 4, "plate_length": 0.04, "power": 10}


def outcome(folder, inputs):
    simulator = ModelSimulator(name="cold_plate", directory=folder, mesh_refinement=0.5)
    return simulator.run({name: Quantity(value) for name, value in inputs.items()}, folder)


def test_forty_passes_behind_a_jet_are_not_built(cli, tmp_path):
    study = shutil.copytree(CASES / "unchecked_physics", tmp_path / "case") / "study.toml"
    reply = cli("run", study, "--workers=1")
    said = " ".join((reply.out + reply.err).split())
    assert "Build" not in said
    assert re.search(r"flow_imbalance is 1\d.* only up to 3\.4.* Re \d+,\d\d\d", said)


def test_microchannels_behind_a_tiny_port_name_every_figure(cli, tmp_path):
    study = shutil.copytree(CASES / "microchannels", tmp_path / "case") / "study.toml"
    reply = cli("simulate", study, "--set=flow_rate=1.5")
    said = " ".join(reply.err.split())
    assert reply.status != 0
    for figure in (
        "flow_imbalance is 39",
        "only up to 20 bar",
        "41.7 m/s",
        "passes 100",
        "port_diam",
    ):
        assert figure in said


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        (SMALL | {"pad_conductivity": 0.01, "c_rate": 4}, r"cells reach 4\d\d degC.* 130 degC"),
        (
            SMALL | {"pad_conductivity": 0, "cell_entropic": 0.005, "cell_resistance": 0},
            r"cells fall to -2\d\d degC.* -60 degC",
        ),
        ({"channel_width": 3e-4, "channel_height": 3e-4, "inlet_velocity": 10, "power": 5}, r"bar"),
        ({"passes": 1, "inlet_velocity": 20}, r"20 m/s, and a liquid may cavitate above 14"),
        ({"coolant": AIR, "inlet_velocity": 200}, r"only up to 0.1 bar.* a gas is compressed"),
        ({"coolant": AIR, "inlet_velocity": 2}, r"plate reaches 2,1\d\d degC"),
        (SMALL | {"heat_sources": [HEATER], "coolant": AIR, "duration": 30}, "plate reaches"),
        ({"coolant": WATER, "power": 1200}, r"coolant meets 15\d degC.* may boil"),
        ({"inlet_velocity": 2e-4, "power": 1}, r"Buoyancy .* Richardson number \d,\d\d\d"),
        (SHORT_PASSES | {"inlet_velocity": 0.1}, "A pass runs backwards"),
    ],
)
def test_nonsense_fails_by_name(tmp_path, inputs, words):
    assert re.search(f"no basis.*{words}", outcome(tmp_path, inputs).failure or "")


@pytest.mark.parametrize(
    "inputs",
    [
        SMALL | {"c_rate": 3.5},
        SMALL | {"inlet_velocity": 0, "duration": 900},
        {"inlet_velocity": 8},
        {"coolant": AIR, "inlet_velocity": 20, "power": 100},
        {"layout": "parallel", "passes": 6, "inlet_velocity": 0.5},
    ],
)
def test_a_poor_design_is_still_a_result(tmp_path, inputs):
    assert outcome(tmp_path, inputs).failure is None


def test_many_passes_with_an_even_split_rest_on_correlations():
    case = ColdPlate(
        layout="parallel", passes=20, channel_width=0.001, channel_height=0.001, power=5
    )
    found = solve(case, mesh_refinement=0.5).outputs
    accuracy = MODEL.accuracy(case.model_dump(), found)
    assert found["flow_imbalance"] < 1
    assert (accuracy.basis, "passes 20" in accuracy.regime) == ("correlations", True)
    assert accuracy.bands["pressure_drop"] > 0.2 * found["pressure_drop"]


def test_a_run_stored_with_fewer_outputs_is_caught_too():
    case = ColdPlate(coolant=WATER, power=1200)
    found = solve(case).outputs
    stored = {n: v for n, v in found.items() if n not in ("t_wall", "film_drop", "least_flow")}
    with pytest.raises(SolverError, match="may boil"):
        MODEL.accuracy(case.model_dump(mode="json"), stored)
