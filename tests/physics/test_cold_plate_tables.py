"""Paths, pump curves and cells' tables, as a study gives them: as rows or as files."""

import numpy as np
import pytest
from studies import edit, write

from coolfront import Study
from coolfront.errors import InputError
from coolfront.problem.units import Quantity
from coolfront.sources.model.inputs import ModelInputs
from coolfront.sources.model.simulator import ModelSimulator

MILLIOHMS = {"unit": "mohm"}
PUMP = [[0, 20e3], [1e-4, 0]]
GRID = [[0.1, 10, 0.05], [0.1, 25, 0.04], [0.9, 10, 0.03], [0.9, 25, 0.02]]


def read(folder, name, written, text=None, unit=""):
    if text is not None:
        (folder / "table.csv").write_text(text, encoding="utf-8")
    inputs = {name: Quantity(written, unit)}
    stored = ModelSimulator(name="cold_plate", directory=folder).resolve(inputs)
    model = ModelInputs("cold_plate", folder)
    assert model.case(stored) == model.case(inputs)
    return np.array(getattr(model.case(inputs), name))


@pytest.mark.parametrize(
    ("name", "written", "unit", "expected"),
    [
        ("pump_curve", [[0, 20], [6, 0]], "", PUMP),
        ("pump_curve", [[6, 0], [0, 0.2]], "bar", PUMP),
        ("pump_curve", [["0 L/h", "200 mbar"], ["360 L/h", 0]], "", PUMP),
        ("path", [[0, 20], [330, 20]], "", [[0, 0.02], [0.33, 0.02]]),
        ("path", [[0, 2], [33, "20 mm"]], "cm", [[0, 0.02], [0.33, 0.02]]),
        ("cell_resistance", [[0.1, 50], ["90 %", 30]], "", [[0.1, 25, 0.05], [0.9, 25, 0.03]]),
        ("cell_resistance", [[s, t, 1e3 * r] for s, t, r in GRID], "", GRID),
        ("cell_entropic", [[0, 0.3], [1, -0.1]], "", [[0, 3e-4], [1, -1e-4]]),
        ("initial_soc", 80, "%", 0.8),
    ],
)
def test_bare_numbers_are_in_a_studys_units(tmp_path, name, written, unit, expected):
    assert read(tmp_path, name, written, unit=unit) == pytest.approx(np.array(expected))


@pytest.mark.parametrize(
    ("name", "text", "keys", "expected"),
    [
        ("pump_curve", "flow [L/min],pressure [kPa]\n0,20\n6,0\n", {}, PUMP),
        ("pump_curve", "Druck (bar);Menge (m³/h);P (W)\n0;0,36;9\n0,2;0;4\n", {}, PUMP),
        ("pump_curve", "Q [L/min],dp [kPa],more [kPa]\n0,20,30\n6,0,9\n8,,0\n", {}, PUMP),
        ("pump_curve", "GPM,dp [kPa]\n0,20\n1.5850323,0\n", {}, PUMP),
        ("cell_resistance", "SOC (%);10 °C;25 °C\n10;50,0;40,0\n90;30,0;20,0\n", MILLIOHMS, GRID),
        ("cell_resistance", "DOD (%),10 °C,25 °C\n90,50,40\n10,30,20\n", MILLIOHMS, GRID),
        ("cell_resistance", "SOC (%),OCV (V),DCIR (mOhm)\n10,3,40\n90,4,20\n", {}, GRID[1::2]),
        (
            "cell_resistance",
            '"10 °c","25 °c","soc"\n"50","40",".1"\n"30","20",".9"\n',
            MILLIOHMS,
            GRID,
        ),
        ("pump_curve", "Q_lpm,dp_kPa\n0,20\n6,0\n", {}, PUMP),
        ("pump_curve", "Q (l/min),Head (m)\n0,2\n6,0\n", {}, [[0, 19613.3], [1e-4, 0]]),
        (
            "pump_curve",
            "Q [L/min],50 % [kPa],full\n0,5,20\n6,0,0\n",
            {"pressure": "full", "unit": "kPa"},
            PUMP,
        ),
        ("path", "x,y\n0,20\n330,20\n", {"unit": "mm"}, [[0, 0.02], [0.33, 0.02]]),
        ("cell_entropic", "SoC,dVdT\n1,-1e-4\n0,3e-4\n", {"unit": "V/K"}, [[0, 3e-4], [1, -1e-4]]),
        ("cell_resistance", "SOC,10°C,25°C\n10,50,40\n90,30,20\n", {"unit": "mohm"}, GRID),
        ("cell_resistance", "SOC,10 degC,25 C\n10%,50,40\n90%,30,20\n", {"unit": "mohm"}, GRID),
        ("cell_resistance", "soc,R at 50 °F [mΩ],R at 77 °F [mΩ]\n.1,50,40\n.9,30,20\n", {}, GRID),
        (
            "cell_resistance",
            "T (K),SOC (%),R (Ohm)\n283.15,10,.05\n283.15,90,.03\n298.15,10,.04\n298.15,90,.02\n",
            {},
            GRID,
        ),
        (
            "cell_resistance",
            "temp_C,R_mOhm\n10,50\n25,40\n",
            {},
            [[0.5, 10, 0.05], [0.5, 25, 0.04]],
        ),
    ],
)
def test_a_file_is_read_as_it_is_meant(tmp_path, name, text, keys, expected):
    found = read(tmp_path, name, {"file": "table.csv"} | keys, text)
    assert found == pytest.approx(np.array(expected))


@pytest.mark.parametrize(
    ("name", "text", "keys", "message"),
    [
        ("cell_resistance", "soc,R\n0,0.05\n1,0.04\n", {}, "resistance under 'R' has no unit"),
        ("cell_resistance", "soc,Grad,R [mohm]\n0,10,5\n1,25,4\n", {}, "no column 'temperature'"),
        ("pump_curve", "flow,pressure [kPa]\n0,20\n6,0\n", {}, "flow under 'flow' has no unit"),
        ("pump_curve", "Q [L/min],dp [kPa]\n0,9\n3,\n6,0\n", {}, "line 3: there is no pressure"),
        ("cell_resistance", "full (%),R [mohm]\n0,5\n90,4\n", {}, "no column 'soc'"),
        ("pump_curve", "", {"presure": "dp"}, "Did you mean 'pressure'"),
    ],
)
def test_a_doubtful_file_is_refused_by_name(tmp_path, name, text, keys, message):
    with pytest.raises(InputError, match=f"constants.{name}: .*{message}"):
        read(tmp_path, name, {"file": "table.csv"} | keys, text)


def test_a_study_keeps_its_runs_until_its_pumps_curve_changes(tmp_path):
    pump = write(tmp_path / "pump.csv", "flow [L/min],pressure [kPa]\n0,0.5\n1,0\n")
    path = write(
        tmp_path / "study.toml",
        """
        [variables]
        channel_width = { range = [4, 8] }
        [constants]
        layout = "path"
        path = [[0, 20], [300, 20], [300, 90], [0, 90]]
        pump_curve = "pump.csv"
        [responses]
        t_max = { goal = "min" }
        flow_rate = {}
        [simulator]
        model = "cold_plate"
        finer = false
        [search]
        budget = 2
        """,
    )
    runs = Study.load(path).run(workers=1).runs
    assert [0.1 < run.results["flow_rate"] < 1 for run in runs] == [True, True]
    assert len(Study.load(path).verdict().runs) == 2
    edit(pump, "0.5", "0.6")
    assert not Study.load(path).verdict().runs
    edit(path, 'layout = "path"', "")
    with pytest.raises(InputError, match='only with layout = "path"'):
        Study.load(path)
