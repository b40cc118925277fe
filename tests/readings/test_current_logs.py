"""A current profile from a battery cycler's export."""

import shutil
from pathlib import Path

import pytest
from studies import edit, write

from coolfront import InputError, Study
from coolfront.problem.units import Quantity
from coolfront.sources.model.inputs import ModelInputs

CASE = Path(__file__).parents[1] / "cases/cycler_log"
# Each log holds a rest, then 8 A of discharge a minute later, and 2.5 A of charge after 90 s more.
PROFILE = [[0, 0], [60, 8], [150, -2.5]]
ONE_INSULATED_CELL = (
    "passes = 1\ncell_rows = 1\ncells_per_row = 1\npad_conductivity = 0\n"
    "plate_length = 30\nplate_width = 22\n"
)
BIOLOGIC_SETTINGS = (
    "EC-Lab ASCII FILE\nNb header lines : 12\n\nModulo Bat\nSafety Limits :\n\tEcell min = 2,50 V\n"
    "Mass of active material : 0,001 mg\nNs                  0                   1\n"
    "ctrl1_val           8,000               2,500\nctrl1_val_unit      A                   A\n\n"
)
LOGS = {
    "Arbin": (
        "Data_Point,Test_Time(s),Date_Time,Step_Time(s),Step_Index,Current(A),Voltage(V)\n"
        "1,30.5,03/04/2025 10:00:30,30.5,1,0,4.1\n2,90.5,03/04/2025 10:01:30,1,2,-8,3.9\n"
        "3,180.5,03/04/2025 10:03:00,1,3,2.5,4.0\n"
    ),
    "Maccor, without signs": (
        "Today's Date\t03/05/2025 9:00:00 AM\n\nDate of Test:\t03/04/2025 11:59:00 PM\n\n"
        "Rec#\tCyc#\tStep\tTestTime\tStepTime\tmAmp-hr\tmAmps\tVolts\tState\tES\n"
        "1\t0\t1\t  0d 23:59:30.00\t  0d 00:00:00.00\t0.0\t0.0\t4.1\tR\t0\n"
        "2\t0\t2\t  1d 00:00:30.00\t  0d 00:00:01.00\t2.2\t8000.0\t3.9\tD\t1\n"
        "3\t0\t3\t  1d 00:02:00.00\t  0d 00:00:01.00\t0.7\t2500.0\t4.0\tC\t1\n"
    ),
    "Maccor, in minutes": (
        "Today's Date 03/05/2025\tDate of Test:\t03/04/2025\t Filename:\tcell.012\n"
        "Rec#\tCyc#\tStep\tTest (Min)\tStep (Min)\tAmp-hr\tAmps\tVolts\tState\n"
        "1\t0\t1\t1.0\t0\t0\t0\t4.1\tR\n2\t0\t2\t2.0\t0\t0\t-8\t3.9\tD\n3\t0\t3\t3.5\t0\t0\t2.5\t4\tC\n"
    ),
    "Neware": (
        "DataPoint,Step Type,Time,Total Time,Current(mA),Voltage(V),Date\n"
        "1,Rest,00:00:10,25:00:10,0.0,4.1,2025-03-04 10:00:10\n"
        "2,CC DChg,00:00:00,25:01:10,-8000.0,3.9,2025-03-04 10:01:10\n"
        "3,CC Chg,00:00:00,25:02:40,2500.0,4.0,2025-03-04 10:02:40\n"
    ),
    "Neware, with dates alone": (
        "Record Index,Status,Cur(mA),Relative Time(h:min:s.ms),Absolute Time\n"
        "1,Rest,0,0:00:00.000,2025-03-04 23:59:30\n"
        "2,CC_DChg,-8000,0:00:00.000,2025-03-05 00:00:30\n"
        "3,CC_Chg,2500,0:00:00.000,2025-03-05 00:02:00\n"
    ),
    "BioLogic": (
        f"{BIOLOGIC_SETTINGS}mode\terror\ttime/s\tcontrol/mA\tEwe/V\t<I>/mA\tdq/mA.h\t\n"
        "3\t0\t1,0000E+002\t0,0E+000\t4,1E+000\t0,0000E+000\t0,0E+000\n"
        "1\t0\t1,6000E+002\t-8,0E+003\t3,9E+000\t-8,0000E+003\t1,0E+000\n"
        "1\t0\t2,5000E+002\t2,5E+003\t4,0E+000\t2,5000E+003\t1,0E+000\n"
    ),
    "BaSyTec": (
        "~Resultfile\n~Start of Test: 04.03.2025 10:00:00\n~\n"
        "~Time[s]\tDataSet\tt-Step[s]\tCommand\tU[V]\tI[A]\tState\n0.5\t1\t0\tPause\t4.1\t0\t3\n"
        "60.5\t2\t0\tDischarge\t3.9\t-8\t1\n150.5\t3\t0\tCharge\t4\t2.5\t1\n"
    ),
    "day first": (
        "timestamp,I\n01/02/2025 23:59:30,0\n02/02/2025 00:00:30,-8\n02/02/2025 00:02:00,2.5"
    ),
    "month first": (
        "Date,I\n01/02/2025 11:59:30 PM,0\n01/03/2025 12:00:30 AM,-8\n01/03/2025 12:02:00 AM,2.5"
    ),
    "beside a temperature": "t [s],T [degC],I [A]\n5,25,0\n65,26,-8\n155,27,2.5\n",
    "suffixes": "time_ms,current_a\n-1000,0\n59000,-8\n149000,2.5\n",
}


def profile(folder, text, **settings):
    write(folder / "log.txt", text)
    inputs = {
        "load": Quantity("module", ""),
        "current_profile": Quantity({"file": "log.txt", **settings}, ""),
    }
    return ModelInputs("cold_plate", folder).case(inputs).current_profile


@pytest.mark.parametrize("cycler", LOGS)
def test_an_export_is_read_unedited(tmp_path, cycler):
    found = profile(tmp_path, LOGS[cycler], discharge="negative")
    assert found == [pytest.approx(row) for row in PROFILE]


def test_discharge_is_positive_unless_the_study_or_a_state_says_otherwise(tmp_path):
    assert [row[1] for row in profile(tmp_path / "a", LOGS["Arbin"])] == [0, -8, 2.5]
    assert [row[1] for row in profile(tmp_path / "b", LOGS["Maccor, without signs"])] == [
        0,
        8,
        -2.5,
    ]


def test_the_study_names_other_columns(tmp_path):
    text = "time,Laufzeit/min,current,Zelle 2(mA)\n0,1,1,0\n1,2,1,8000\n2,3.5,1,-2500\n"
    assert profile(tmp_path, text, time="Laufzeit", current="Zelle 2(mA)") == PROFILE


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        ("time,load\n0,1\n1,1\n", {}, r"no column 'current'.*time, load.*current = \"\.\.\.\""),
        ("time,I/mA,<I>/mA\n0,1,1\n1,1,1\n", {}, "'I/mA' and '<I>/mA' could each be the current"),
        ("time,current\n0,1\n1,1\n", {"time": "tiem"}, "no column 'tiem'. Did you mean 'time'"),
        ("time,current\n0,1\n1,1\n", {"dischrage": "negative"}, "Did you mean 'discharge'"),
        ("time,current\n0,1\n1,1\n", {"discharge": "minus"}, "'minus' is not an option"),
        ("time,current\n0,1\n9,1\n0,2\n", {}, "line 4: 'time' goes back to 0"),
        ("time,current\n0,1\n9,\n", {}, "line 3: there is no current"),
        ("time,current\n0:00:01,1\nsoon,1\n2:00:00,1\n", {}, "line 3: 'soon'"),
        ("time,current [V]\n0,1\n9,1\n", {}, "in V, which is no unit of a current"),
        ("time,C-rate\n0,1\n9,1\n", {"current": "C-rate"}, "is a C-rate"),
        ("Duration (s),current\n60,1\n90,2\n", {"time": "Duration"}, "length of each step"),
        ("time,I(V)\n0,1\n9,1\n", {"current": "I(V)"}, "V cannot be converted to A"),
        ("time,I [xC]\n0,1\n9,1\n", {"current": "I [xC]"}, "'xC' is not a known unit"),
    ],
)
def test_a_log_in_doubt_is_refused(tmp_path, text, settings, cause):
    with pytest.raises(InputError, match=cause):
        profile(tmp_path, text, **settings)


def test_excels_minutes_and_seconds_are_read(tmp_path):
    text = "Time,Current (A)\n00:00.0,0\n01:00.0,8\n02:30.0,-2.5\n"
    assert profile(tmp_path, text) == PROFILE


def test_a_study_runs_its_log_from_the_first_time(tmp_path):
    path = shutil.copytree(CASE, tmp_path / "study") / "study.toml"
    edit(path, "[constants]\n", f"[constants]\n{ONE_INSULATED_CELL}")
    edit(path, '"duty.csv"', '{ file = "duty.csv", discharge = "positive" }')
    heat = 0.033 * 8**2 * (59.75 / 3 + 240 + 60 / 3)
    assert Study.load(path).simulate().results["t_max"].value == pytest.approx(25 + heat / 56)
