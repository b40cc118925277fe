"""The heat sink against measurements and CFD, its fans and its files."""

import csv
import json
from pathlib import Path

import ezdxf
import numpy as np
import pytest
from pydantic import ValidationError
from studies import write

from coolfront import InputError, SolverError, Study
from coolfront.physics.air import Air
from coolfront.physics.heat_sink import MODEL, HeatSink, solve
from coolfront.physics.heat_sink.fans import FAN_CURVE
from coolfront.sources.model.tabulated import read_rows

DATA = Path(__file__).with_name("data")
CFD = list(csv.DictReader((DATA / "heat_sink_openfoam.csv").read_text().splitlines()))
# A steady solve between planes of symmetry cannot shed the vortices that these pins would.
STEADY = [pytest.param(row, id=row["run"]) for row in CFD if row["run"] not in ("P3", "P4")]
PINS = {"fin_shape": "pin", "base_length": 0.03, "base_width": 0.02, "air_velocity": 1}
STALLING = [[0, 60], [0.004, 30], [0.006, 28], [0.009, 36], [0.012, 30], [0.02, 0]]


def judged(**inputs):
    found = solve(sink := HeatSink(**inputs)).outputs
    return found, MODEL.accuracy(sink.model_dump(), found)


def measured_sink(reynolds):
    """Re is the speed in a gap times twice the gap, over the inlet's kinematic viscosity."""
    air, width = Air(25, 101_325), 45 * 0.00133 + 44 * 0.0021
    flow = reynolds * air.viscosity / air.density / 2 * 44 * 0.049
    sizes = {"base_length": 0.2536, "base_width": width, "base_thickness": 0.0127}
    fins = {"fins": 45, "fin_height": 0.049, "fin_thickness": 0.00133}
    return judged(**sizes, **fins, material="copper", power=585, air_flow=flow)


def test_the_measured_sinks_resistance():
    rows = np.loadtxt(DATA / "plate_fin_resistance.csv", delimiter=",", skiprows=1)
    found = [measured_sink(reynolds) for reynolds in rows[:, 0]]
    misses = np.abs([own["resistance"] for own, _ in found] - rows[:, 1])
    assert (misses / rows[:, 1]).mean() < 0.06
    assert (misses < [accuracy.bands["resistance"] for _, accuracy in found]).all()


@pytest.mark.parametrize("row", STEADY)
def test_openfoam(row, request):
    if row["run"] == "F8":
        request.applymarker(pytest.mark.xfail(strict=True, reason="no leak from the fins' tops"))
    found, _ = judged(**json.loads(row["inputs"]))
    for name, most in (("resistance", 0.12), ("pressure_drop", 0.3)):
        assert found[name] == pytest.approx(float(row[name]), rel=most)


@pytest.mark.parametrize("row", STEADY)
def test_openfoam_is_inside_the_bands(row):
    found, accuracy = judged(**json.loads(row["inputs"]))
    for name in ("resistance", "pressure_drop"):
        assert abs(found[name] - float(row[name])) < accuracy.bands[name]
    assert accuracy.basis == "checked"


@pytest.mark.parametrize(
    ("layout", "factor", "power"), [("inline", 0.27, 0.63), ("staggered", 0.35, 0.6)]
)
def test_fast_pins_follow_zukauskas(layout, factor, power):
    for speed in (3, 10):
        found, accuracy = judged(
            fin_shape="pin",
            pin_diameter=0.005,
            pin_pitch=0.01,
            base_length=0.2,
            pin_layout=layout,
            air_velocity=speed,
        )
        nusselt = factor * found["reynolds"] ** power * 0.71**0.36
        assert found["film"] == pytest.approx(nusselt * 0.0262 / 0.005, rel=0.15)
        assert accuracy.basis == "correlations"


def test_a_fan_runs_where_its_curve_meets_the_sinks():
    curve = [[0, 80], [0.01, 50], [0.02, 0]]
    for more, count, density in (({}, 1, 1.184), ({"fans": 2, "altitude": 3000}, 2, 0.819)):
        found, _ = judged(fins=30, fan_curve=curve, fan_efficiency=0.25, **more)
        flow, drop = found["air_flow"], found["pressure_drop"]
        assert drop == pytest.approx(
            np.interp(flow / count, *np.transpose(curve)) * density / 1.2, rel=1e-3
        )
        alike, _ = judged(fins=30, air_flow=flow, altitude=more.get("altitude", 0))
        assert (alike["t_max"], 4 * alike["fan_power"]) == pytest.approx(
            (found["t_max"], found["fan_power"])
        )


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ({"fan_curve": STALLING, "fins": 36}, "in its stall region below 32.4 m³/h"),
        (
            {"fan_curve": [[0, 40], [0.005, 5], [0.008, 38], [0.02, 0]], "fins": 30},
            "more than once",
        ),
        ({"fan_curve": [[0, 80], [0.001, 70]]}, "whose last row is at 3.6 m³/h"),
        ({"fan_curve": [[0.05, 5], [0.06, 0]]}, "whose first row"),
        ({"air_velocity": 70}, "It is compressed"),
        ({"air_velocity": 0.02, "power": 2}, "buoyancy"),
        ({"power": 400}, "The base reaches"),
        ({"base_length": 1.5, "power": 200}, "turns turbulent"),
        (PINS | {"pin_diameter": 0.001}, "pitches are 5 and 5 diameters"),
        (
            {"material": "polycarbonate", "air_velocity": 5, "fin_thickness": 0.005, "power": 1},
            "too poorly",
        ),
    ],
)
def test_a_solve_without_a_basis_fails_by_name(inputs, said):
    with pytest.raises(SolverError, match=said):
        judged(**inputs)


def test_a_curve_with_a_dip_serves_beyond_it():
    assert judged(fan_curve=STALLING, fins=15)[0]["air_flow"] > 0.009


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ({"fins": 100}, "leave no gap"),
        (PINS | {"pin_diameter": 0.005}, "must leave a gap"),
        (PINS | {"base_width": 0.008}, "no room for two pins"),
        ({"fin_shape": "pin"}, "only on plate fins"),
        ({"air_velocity": 1, "air_flow": 0.01}, "each set the flow"),
        (
            {
                "heat_sources": [
                    {"x": "5 mm", "y": "5 mm", "length": "20 mm", "width": "2 mm", "power": 1}
                ]
            },
            "off a base",
        ),
    ],
)
def test_a_sink_that_does_not_fit_is_refused_before_the_solve(inputs, said):
    with pytest.raises(ValidationError, match=said):
        HeatSink(**inputs)


@pytest.mark.parametrize(
    "text",
    [
        "Air Flow (CFM),Static Pressure (inH2O)\n0,0.4\n20,0.2\n30,0",
        "CFM,in. w.g.\n30,0\n20,0.2\n0,0.4",
        "Q [m³/min];Ps [mmAq]\n0;10,16\n0,5663;5,08\n0,85;0",
        "flow_cfm,pressure_inH2O,flow_m3_s,pressure_Pa\n0,0.4,0,99.6\n20,0.2,0.009439,49.8\n30,0,0.01416,0",
    ],
)
def test_a_curve_is_read_in_a_data_sheets_units(text, tmp_path):
    rows = read_rows(tmp_path, write(tmp_path / "fan.csv", text).name, FAN_CURVE)
    assert sorted(rows)[1] == pytest.approx([0.009439, 49.82], rel=1e-3)


def test_one_of_several_curves_in_a_file_is_named(tmp_path):
    write(tmp_path / "fans.csv", "fan,flow [m3/h],dp [Pa]\nslow,0,20\n,36,0\nfast,1,80\n,72,0")
    assert read_rows(tmp_path, "fans.csv#fast", FAN_CURVE)[1] == pytest.approx([0.02, 0])
    for name, said in (("fans.csv", "fans.csv#slow"), ("fans.csv#fats", "Did you mean 'fast'")):
        with pytest.raises(InputError, match=said):
            read_rows(tmp_path, name, FAN_CURVE)


def test_curves_may_be_named_by_their_speeds(tmp_path):
    write(tmp_path / "fan.csv", "rpm,flow [m3/h],dp [Pa]\n900,0,20\n900,36,0\n1800,0,80\n1800,72,0")
    assert read_rows(tmp_path, "fan.csv#1800", FAN_CURVE)[1] == pytest.approx([0.02, 0])
    with pytest.raises(InputError, match="several curves"):
        read_rows(tmp_path, "fan.csv", FAN_CURVE)


def test_python_refuses_what_a_study_would_and_still_air_has_no_outlet():
    with pytest.raises(SolverError, match="holds only up to 250"):
        solve(HeatSink(power=500))
    assert "t_outlet" not in solve(HeatSink()).outputs


def test_a_variable_that_the_chosen_fins_lack_is_unused(tmp_path):
    text = """
        [variables]
        fin_shape = { choices = ["plate", "pin"] }
        fins = { range = [10, 30], step = 1 }
        pin_pitch = { range = [4, 8] }
        [constants]
        air_velocity = 2
        [responses]
        t_max = { goal = "min" }
        [simulator]
        model = "heat_sink"
    """
    space = Study.load(write(tmp_path / "s.toml", text)).spec.problem.space
    assert space.unused_in({"fin_shape": "pin"}) == ["fins"]
    assert space.unused_in({"fin_shape": "plate"}) == ["pin_pitch"]


@pytest.mark.extras
@pytest.mark.parametrize(
    "inputs",
    [
        {},
        PINS,
        PINS | {"pin_layout": "staggered"},
        PINS | {"pin_layout": "staggered", "pin_diameter": 0.003},
    ],
)
def test_the_solid_weighs_what_the_model_says_within_its_band(inputs, tmp_path):
    from build123d import import_step

    (found, accuracy), (plan, step) = judged(**inputs), MODEL.export(HeatSink(**inputs), tmp_path)
    [solid] = import_step(step).solids()
    miss = abs(2719e-9 * solid.volume - found["mass"])
    assert (solid.is_valid, miss) == (True, pytest.approx(accuracy.bands.get("mass", 0), abs=1e-9))
    fins = len(ezdxf.readfile(plan).modelspace().query('*[layer=="FINS"]'))
    assert fins == (12 if not inputs else 21 if "pin_diameter" in inputs else 24)


def test_the_example_chooses_fins_and_a_fan(cli):
    assert cli("init", "heat_sink").status == 0
    verdict = Study.load("heat_sink/study.toml").run()
    best = verdict.recommended
    assert (verdict.cautions, best.results["t_source"] < 80, len(verdict.front) > 2) == (
        [],
        True,
        True,
    )
    assert not [note for note in verdict.notes if "suspect" in note]
    assert len({run.design["fan_curve"] for run in verdict.runs}) == 3
    pictures = {path.name for path in Path("heat_sink/study.results").rglob("*.png")}
    assert pictures == {"base.png", "curves.png"}
