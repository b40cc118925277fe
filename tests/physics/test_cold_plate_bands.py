"""The cold plate's error bands: wide enough for the references, and no wider than they need be."""

import re
from collections import defaultdict

import numpy as np
import pytest
from common import CFD_TABLES, errors_over_bands, read
from studies import write

from coolfront.physics import ducts
from coolfront.physics.cold_plate import MODEL, ColdPlate, solve
from coolfront.physics.cold_plate.validity import regime
from coolfront.physics.materials import liquid

SMALL = {"load": "module", "passes": 2, "plate_length": 0.1, "plate_width": 0.044}
SMALL |= {"cell_rows": 2, "cells_per_row": 4}
# What a solve gave before it had a film_drop.
RELEASED = (
    *("t_max", "t_min", "t_mean", "t_spread", "t_peak", "t_outlet", "pressure_drop"),
    *("pump_power", "flow_imbalance", "reynolds", "mass", "energy_error"),
)


def judged(**inputs):
    case = ColdPlate.model_validate(inputs)
    outputs = solve(case).outputs
    return outputs, MODEL.accuracy(case.model_dump(mode="json"), outputs)


@pytest.mark.parametrize(
    "roles",
    [
        pytest.param(("validation", "check", "reference", "beyond"), id="held out"),
        pytest.param(("fit",), id="fitted", marks=pytest.mark.slow),
    ],
)
def test_nine_in_ten_cfd_results_lie_inside_their_bands(monkeypatch, roles):
    monkeypatch.setattr(regime, "GRAVITY", 0)  # as in the CFD; buoyancy would widen the bands
    by_output = defaultdict(list)
    for row in (row for table in CFD_TABLES for row in read(table) if row["role"] in roles):
        accuracy, ratios = errors_over_bands(row)
        assert accuracy.basis == "checked", accuracy.regime
        for name, ratio in ratios.items():
            by_output[name].append(ratio)
    assert len(by_output) == 6
    for name, ratios in by_output.items():
        assert np.mean(np.less_equal(ratios, 1)) >= 0.9, name
        assert max(ratios) > 0.5, name


def test_nine_in_ten_measured_friction_losses_lie_inside_their_bands():
    duct, idle = ducts.Duct(0.01178, 0.00404), solve(ColdPlate(power=0)).outputs
    straight = ColdPlate(passes=1, channel_width=duct.width, channel_height=duct.height)
    inside = defaultdict(list)
    for row in read("duct_friction.csv"):
        water, speed = liquid("water").at(float(row["t_C"])), float(row["velocity_m_s"])
        reynolds = water.density * speed * duct.diameter / water.viscosity
        if abs(reynolds / float(row["Re_Dh"]) - 1) > 0.04:
            continue  # the four misprinted rows
        taps = np.array([row["first_tap_m"], row["last_tap_m"]], float) / duct.diameter
        loss = np.diff(ducts.friction_loss(reynolds, taps, duct.aspect))[0]
        drop = loss * water.density * speed**2 / 2
        outputs = idle | {"reynolds": float(reynolds), "pressure_drop": drop}
        band = MODEL.accuracy(straight.model_dump(), outputs).bands["pressure_drop"]
        kind = "laminar" if reynolds < 2000 else "turbulent" if reynolds > 4000 else "between"
        inside[kind].append(abs(drop - float(row["dp_Pa"])) <= band)
    assert (len(inside), sum(map(len, inside.values()))) == (3, 78)
    for kind, found in inside.items():
        assert np.mean(found) >= 0.9, kind


@pytest.mark.parametrize(
    "inputs",
    [
        SMALL | {"inlet_velocity": 0.45},
        {
            "heat_sources": [
                {"x": "8 cm", "y": "55 mm", "length": "14 mm", "width": "14 mm", "power": 90}
            ]
        },
    ],
    ids=["module", "source"],
)
def test_the_band_of_a_peak_is_what_the_films_error_would_do(monkeypatch, inputs):
    found, accuracy = judged(**inputs)
    error, exact = accuracy.bands["film_drop"] / found["film_drop"], ducts.wall_factor_on_nusselt
    monkeypatch.setattr(ducts, "wall_factor_on_nusselt", lambda *at: exact(*at) / (1 + error))
    moved = solve(ColdPlate.model_validate(inputs)).outputs["t_max"] - found["t_max"]
    assert moved < accuracy.bands["t_max"] < 1.6 * moved


def test_the_initial_temperature_and_the_energy_balance_have_no_error():
    found, cooling = judged(**SMALL, c_rate=0, initial_temperature=50, duration=600)
    assert (found["t_max"], cooling.bands["t_max"]) == (pytest.approx(50), 0)
    assert cooling.bands["t_max_end"] > 0
    assert not {"t_outlet", "mass", "reynolds"} & judged()[1].bands.keys()


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        (
            {"inlet_velocity": 3},
            r"alone at Re 18,\d\d\d; it was checked against CFD up to Re 15,000",
        ),
        ({"coolant": "glycol50", "inlet_temperature": -20}, r"at Pr \d\d\d; .* up to Pr 28"),
        ({"inlet_velocity": 0.01, "power": 50}, r"Richardson number 2\.\d+; "),
        ({"channel_width": 0.02, "channel_height": 0.001}, "channel_width/channel_height 20; "),
        (
            {"plate_material": {"density": 8000, "conductivity": 16, "heat_capacity": 500}},
            "down to plate/coolant conductivity 300",
        ),
    ],
)
def test_beyond_the_checks_the_regime_names_the_figure_and_the_band_is_wider(inputs, words):
    found, accuracy = judged(**inputs)
    assert accuracy.basis == "correlations"
    assert re.search(words, accuracy.regime)
    assert accuracy.bands["film_drop"] > 0.15 * found["film_drop"]


@pytest.mark.parametrize("layout", ["serpentine", "parallel"])
def test_bands_have_no_jump_between_regimes(layout):
    case = ColdPlate(layout=layout)
    found, inputs = solve(case).outputs, case.model_dump()
    along = [found | {"reynolds": value} for value in np.geomspace(300, 1e5, 1000)]
    bands = np.array([[*MODEL.accuracy(inputs, each).bands.values()] for each in along])
    assert np.abs(np.diff(np.log(bands), axis=0)).max() < 0.05
    assert (bands.max(axis=0) > 2 * bands[0]).all()


def test_a_run_stored_without_its_film_drop_gets_bands_no_narrower():
    found, today = judged()
    stored = MODEL.accuracy(ColdPlate().model_dump(), {name: found[name] for name in RELEASED})
    assert stored.basis == "checked"
    for name in ("t_max", "t_spread", "pressure_drop"):
        assert today.bands[name] <= stored.bands[name] < 2 * today.bands[name]


def test_simulate_shows_each_band_in_its_results_unit(cli, tmp_path):
    study = write(
        tmp_path / "study.toml",
        """
        [variables]
        inlet_velocity = { range = [0.2, 0.4], unit = "m/s" }
        [responses]
        hottest = { unit = "degF", goal = "min", output = "t_max" }
        pressure_drop = { unit = "kPa", max = 5 }
        [simulator]
        model = "cold_plate"
        """,
    )
    reply, (_, accuracy) = cli("simulate", study, "--json").json, judged(inlet_velocity=0.3)
    assert (reply["basis"], reply["regime"]) == ("checked", accuracy.regime)
    assert reply["bands"]["hottest"] == pytest.approx(1.8 * accuracy.bands["t_max"])
    assert reply["bands"]["pressure_drop"] == pytest.approx(accuracy.bands["pressure_drop"] / 1e3)
    shown = cli("simulate", study).out
    assert f"± {reply['bands']['pressure_drop']:.2g} kPa" in shown
    assert f"The model {accuracy.regime}." in shown
