"""Bad input exits 2 with one message that names the place, the cause and the fix."""

import sqlite3
from contextlib import closing

import pytest
from studies import edit, function_study, plate_rows, table_study, write

from coolfront.examples import copy_example


def refused(cli, study, *fragments, command="run"):
    reply = cli(command, study, "--json")
    assert (reply.status, reply.out, reply.err.count("\n")) == (2, "", 1), reply.err
    for fragment in fragments:
        assert fragment in reply.err


@pytest.mark.parametrize(
    ("old", "new", "fragments"),
    [
        ("[responses]", "[response]", ["line 9", "Did you mean 'responses'?"]),
        ("range = [2", "rang = [2", ["line 3", "variables.width.rang", "Did you mean 'range'?"]),
        ("budget", "budjet", ["line 16", "Did you mean 'budget'?"]),
        ("[2, 8]", "[8, 2]", ["line 3", "low below high"]),
        ("[2, 8]", "[\n2,\n'8',\n]", ["line 3", "must be a number"]),
        ("[2, 8]", "[2, nan]", ["line 3", "finite"]),
        ("[0.1, 1.0]", "[0, 1]", ["line 4", "above 0"]),
        ('"mm"', '"mmm"', ["line 3", "'mmm' is not a known unit"]),
        ('"100 W"', '"100 Wt"', ["line 7", "'Wt' is not a known unit"]),
        ('"100 W"', "100 W", ["line 7", "not valid TOML"]),
        ('"100 W"', "2024-01-01", ["line 7", "Quote it"]),
        ('"min", max', '"minimise", max', ["line 10", "'minimise' is not an option", "min"]),
        ("max = 60", "max = 60, min = 70", ["line 10", "nothing can be feasible"]),
        ("max = 60", 'max = "60"', ["line 10", "must be a number"]),
        ("budget = 6", "budget = -1", ["line 16", "greater than or equal to 0"]),
        ("budget = 6", "", ["line 15", "needs a budget"]),
        ("budget = 6", "budget = 6\ncost = 'pd'", ["line 17", "not a goal"]),
        ("power =", "width =", ["line 7", "also under [variables]"]),
        ("sim.py:simulate", "sin.py:simulate", ["line 13", "does not exist"]),
        ("sim.py:simulate", "sim.py:simulat", ["line 13", "Did you mean 'simulate'?"]),
        ('"Pa", goal', '"Pa", terms = ["widht"], goal', ["line 11", "Did you mean 'width'?"]),
        ('"Pa", goal', '"Pa", formula = "dp * 2", goal', ["line 11", "depends on itself"]),
        ('"Pa", goal', '"Pa", formula = "width", goal', ["line 11", "cannot be converted"]),
        ("[search]", '[rules]\nr = "t_max < 3"\n[search]', ["line 16", "before the run"]),
        ("[search]", '[rules]\nr = "width > 9"\n[search]', ["line 15", "no design within"]),
        ("[search]", 'timeout = "2 kg"\n[search]', ["line 15", "cannot be converted"]),
        ("[search]", '[cluster]\nscheduler = "slurm"\nqueue = "a; b"\n[search]', ["one word"]),
    ],
)
def test_a_bad_study_file(cli, tmp_path, old, new, fragments):
    study = function_study(tmp_path)
    edit(study, old, new)
    refused(cli, study, "study.toml", *fragments)
    assert not (tmp_path / "study.results").exists()


@pytest.mark.parametrize(
    ("old", "new", "fragments"),
    [
        ("channel_width  =", "chanel_width =", ["Did you mean 'channel_width'?"]),
        ("t_max  ", "tmax  ", ["no output", "Did you mean 't_max'?"]),
        ('"cold_plate"', '"coldplate"', ["Did you mean 'cold_plate'?"]),
        ('"5 mm"', '"5 kg"', ["constants.channel_height", "a unit like mm"]),
        ('"5 mm"', '"50 mm"', ["leaves no wall"]),
        ('"5 mm"', '"five"', ["not a number"]),
        ('"module"', '"modul"', ["constants.load", "Did you mean 'module'?"]),
        ("levels = [3, 5, 7]", "range = [3, 7]", ["variables.passes", "step = 1"]),
    ],
)
def test_a_study_that_does_not_suit_its_model(cli, tmp_path, old, new, fragments):
    study = copy_example("cold_plate", tmp_path)[0]
    edit(study, old, new)
    refused(cli, study, "study.toml, line", *fragments)


@pytest.mark.parametrize(
    ("old", "new", "fragments"),
    [
        ("t_max", "tmaxx", ["no column 't_max'", "Did you mean 'tmaxx'?"]),
        ("t_max", "t_max [K]", ["t_max [K]", "difference = true"]),
        ("width", "width [kg]", ["width [kg]", "cannot be converted"]),
        ("R3,", "R3,x", ["line 4", "'width'", "not a number"]),
        ("case", "dp", ["'dp' is repeated"]),
    ],
)
def test_a_bad_table_leaves_the_results_untouched(cli, tmp_path, old, new, fragments):
    study = table_study(tmp_path, plate_rows(3))
    assert cli("run", study).status == 0
    files = [file for file in (tmp_path / "study.results").rglob("*") if file.is_file()]
    before = [file.read_bytes() for file in files]
    edit(tmp_path / "runs.csv", old, new)
    refused(cli, study, "runs.csv", *fragments)
    assert [file.read_bytes() for file in files] == before


def test_missing_files(cli, tmp_path):
    refused(cli, "nowhere.toml", "nowhere.toml is not a file")
    study = table_study(tmp_path, [])
    (tmp_path / "runs.csv").unlink()
    refused(cli, study, "runs.csv")


def test_a_result_without_its_design(cli, tmp_path):
    refused(cli, table_study(tmp_path, [["A", "", 0.5, 40, 9]]), "line 2", "no value for width")


def test_results_that_would_overwrite_the_table(cli, tmp_path):
    reply = cli("run", table_study(tmp_path, plate_rows(3)), "--out", tmp_path)
    assert (reply.status, "would be overwritten" in reply.err) == (2, True)


def test_a_newer_store_is_refused_untouched(cli, tmp_path):
    study, store = table_study(tmp_path, []), tmp_path / "study.results" / "study.db"
    cli("run", study)
    with closing(sqlite3.connect(store)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = store.read_bytes()
    for command in ("run", "status"):
        refused(cli, study, "newer coolfront", command=command)
    assert store.read_bytes() == before


def test_a_file_that_is_no_store(cli, tmp_path):
    write(tmp_path / "study.results" / "study.db", "not a database " * 20)
    refused(cli, table_study(tmp_path, []), "damaged or not a study store")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_study_as_windows_saves_it_is_no_error(cli, tmp_path, encoding):
    study = table_study(tmp_path, plate_rows(3))
    expected = cli("status", study, "--json").json["runs"]
    text = study.read_text().replace("degC", "°C").replace("\n", "\r\n")
    study.write_bytes(text.encode(encoding))
    assert cli("status", study, "--json").json["runs"] == expected
