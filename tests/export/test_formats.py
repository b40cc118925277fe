"""Each format against `predict`, by a program that is not ours."""

import subprocess
import sys
from zipfile import ZipFile

import numpy as np
import pytest
from browsers import program
from exports import (
    MODELS,
    RELEASED,
    as_inputs,
    by_c,
    by_fmpy,
    by_libreoffice,
    compiled,
    errors,
    fitted,
    forecast,
    noisy,
    recalculated,
    told,
)
from openpyxl import load_workbook
from studies import plate

from coolfront import InputError, load_model
from coolfront.surrogates.export import fmu, workbook
from coolfront.surrogates.export.description import Description
from coolfront.surrogates.network import Network

pytestmark = [pytest.mark.posix, pytest.mark.extras]

ODD = '=1+1 */ ??/ <b>"é\\'
CHOICES = [ODD, "a*", "ab", "6061"]


@pytest.fixture
def own_binary_only(monkeypatch):
    """The compiler takes most of a minute to build its library for Windows."""
    monkeypatch.setattr(fmu, "targets", lambda own=fmu.targets: own()[:1])


@pytest.fixture(scope="module")
def oddly_named(tmp_path_factory):
    def solve(**given):
        found = plate(given["int"], given["µ"])
        t_max = found["t_max"] + CHOICES.index(given["extrapolates"])
        return {ODD: t_max, "Δp": found["dp"], "Δp_low": t_max, "dp": 2 * t_max}

    variables = {
        "int": {"range": [2, 8], "unit": "mm"},
        "µ": {"range": [0.1, 1], "unit": "L/min"},
        "extrapolates": {"choices": CHOICES},
    }
    responses = {name: {"unit": "degC"} for name in (ODD, "Δp", "Δp_low")}
    responses["dp"] = {"unit": "degF", "difference": True}
    folder = tmp_path_factory.mktemp("odd")
    return fitted(told(folder, 12, solve, variables=variables, responses=responses, constants={}))


@pytest.mark.parametrize("kind", MODELS)
def test_c_and_the_fmu_give_what_predict_gives(kind, saved, tmp_path, own_binary_only):
    from fmpy.validation import validate_fmu

    model, designs, expected, is_beyond = forecast(saved(kind), 60)
    for name in ("plate.c", "plate.fmu"):
        load_model(saved(kind)).export(tmp_path / name)
    inputs = as_inputs(model, designs)
    for found, flags in (
        by_c(compiled(tmp_path / "plate.c"), "plate", inputs, expected.shape[2]),
        by_fmpy(str(tmp_path / "plate.fmu"), model, inputs),
    ):
        in_values, in_intervals = errors(found, expected)
        assert (in_values < 1e-9, in_intervals < 0.02, list(flags)) == (True, True, list(is_beyond))
    assert validate_fmu(str(tmp_path / "plate.fmu")) == []


@pytest.mark.parametrize("kind", ["gp with choices", "misguided", "rsm", "network", "conditions"])
def test_the_workbook_gives_what_predict_gives(kind, saved, tmp_path):
    program("soffice")
    model, designs, expected, is_beyond = forecast(saved(kind), 40)
    load_model(saved(kind)).export(path := tmp_path / "plate.xlsx")
    found, flags = by_libreoffice(path, model, designs[:2])
    in_values, in_intervals = errors(np.vstack([found, expected[2:]]), expected)
    assert (in_values < 1e-6, in_intervals < 0.02, flags) == (True, True, list(is_beyond[:2]))


def test_the_workbook_shows_its_forecast_before_any_recalculation(saved, tmp_path):
    load_model(saved("gp")).export(path := tmp_path / "plate.xlsx")
    rows = {row[0]: row[1:] for row in load_workbook(path, data_only=True)["Forecast"].values}
    true = plate(rows["width"][0], rows["speed"][0])["dp"]
    assert (rows["dp"][0], rows["dp"][1]) == (pytest.approx(true, rel=1e-3), "Pa")
    assert not any("vba" in name.lower() for name in ZipFile(path).namelist())


def test_users_names_stay_text_in_a_workbook_and_bad_inputs_show(oddly_named, tmp_path):
    program("soffice")
    load_model(oddly_named).export(path := tmp_path / "=odd.xlsx")
    book = load_workbook(path)
    texts = [
        c for sheet in book for row in sheet.iter_rows(max_row=20) for c in row if c.value == ODD
    ]
    assert [cell.data_type for cell in texts] == ["s"] * 3
    good = {"int": 5, "extrapolates": "ab"}
    changes = [{}, {"extrapolates": "a*"}, {"int": 9}, {"int": "five"}, {"extrapolates": "a"}]
    second, first, wide, text, unknown = recalculated(path, [good | x for x in changes])
    assert float(second[ODD][0]) - float(first[ODD][0]) == pytest.approx(1, abs=0.5)
    assert [sheet["int"][4] for sheet in (first, wide, text)] == [
        "",
        "out of range",
        "not a number",
    ]
    assert [sheet[ODD][0][0] for sheet in (text, unknown)] == ["#", "#"]


def test_users_names_are_safe_in_c_and_text_in_the_fmu(oddly_named, tmp_path, own_binary_only):
    from fmpy import read_model_description, simulate_fmu

    for name in ("2 odd-é.c", "2 odd-é.fmu"):
        load_model(oddly_named).export(tmp_path / name)
    assert "x2_odd_e_out_dp, /* dp [degF] */" in (tmp_path / "2 odd-é.c").read_text("utf-8")
    library, outputs = compiled(tmp_path / "2 odd-é.c"), np.empty(4)
    for inputs, status in (([5, 0.5, 4], 0), ([5, 0.5, 5], -1), ([np.nan, 0.5, 1], -1)):
        assert library.x2_odd_e_values(np.array(inputs, float).ctypes, outputs.ctypes) == status
    described = read_model_description(path := str(tmp_path / "2 odd-é.fmu"))
    variables = {variable.name: variable for variable in described.modelVariables}
    assert len(variables) == 3 + 3 * 4 + 1
    assert [item.name for item in variables["extrapolates"].declaredType.items] == CHOICES
    assert (variables["int"].unit, variables["int"].min, variables["int"].max) == (
        "mm",
        "2.0",
        "8.0",
    )
    units = {unit.name: unit.baseUnit for unit in described.unitDefinitions}
    assert (units["degC"].offset, units["L/min"].m, units["L/min"].s) == (273.15, 3, -1)
    assert units["L/min"].factor == pytest.approx(1 / 6e4)
    assert b'"degF" relativeQuantity="true"' in ZipFile(path).read("modelDescription.xml")
    starts = {"int": 5, "µ": 0.5, "extrapolates": 4}
    found = simulate_fmu(path, fmi_type="ModelExchange", start_values=starts, solver="Euler")
    assert found[ODD][-1] == pytest.approx(outputs[0], rel=1e-12)


def test_the_command_writes_every_binary_and_replaces_nothing_unasked(cli, tmp_path):
    assert cli("export", RELEASED, "out/plate.fmu").status == 0
    archive = ZipFile(tmp_path / "out/plate.fmu")
    assert archive.read("binaries/win64/plate.dll")[:2] == b"MZ"
    x86_64 = (b"\x7fELF", 62)
    binaries = [archive.read(name) for name in archive.namelist() if name.endswith(".so")]
    assert x86_64 in [(binary[:4], binary[18]) for binary in binaries]
    assert "already exists" in cli("export", RELEASED, "out/plate.fmu").err
    assert "must end in" in cli("export", RELEASED, "plate.xls").err
    (tmp_path / "plate.c").write_text("mine")
    assert cli("export", RELEASED, "plate.c", "--replace").status == 0
    assert archive.read("sources/plate_model.c") == (tmp_path / "plate.c").read_bytes()


def test_this_machine_has_the_folder_that_its_tools_look_in():
    folders = {
        own: [t.folder for t in fmu.targets(*own)]
        for own in [("linux", "aarch64"), ("darwin", "arm64")]
    }
    assert list(folders.values()) == [
        ["linux64", "x86_64-linux", "win64"],
        ["darwin64", "linux64", "win64"],
    ]


def test_without_a_compiler_it_says_how_to_get_one(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "ziglang", None)
    reply = cli("export", RELEASED, "plate.fmu")
    assert (reply.status, '".[fmu]"' in reply.err, list(tmp_path.iterdir())) == (2, True, [])


def test_the_file_is_its_own_header_also_in_cpp(saved, tmp_path):
    load_model(saved("gp with choices")).export(tmp_path / "plate.c")
    (tmp_path / "main.cpp").write_text("""
        #define plate_DECLARATIONS_ONLY
        #include "plate.c"
        int main() {
            double x[plate_INPUTS] = {5, 0.5, plate_is_coolant_oil, plate_is_insert_none, 2, 5};
            double y[plate_OUTPUTS];
            return plate_values(x, y) ? 0 : int(y[plate_out_t_max] + 0.5);
        }""")
    subprocess.run(["cc", "main.cpp", "plate.c", "-lm"], cwd=tmp_path, check=True)
    true = plate(5, 0.5)["t_max"] - np.sin(5)
    assert subprocess.run([tmp_path / "a.out"]).returncode == pytest.approx(true, abs=2)


def test_a_large_model_loses_its_intervals_in_a_sheet_and_is_then_refused(tmp_path, monkeypatch):
    model, designs, expected, _ = forecast(folder := fitted(noisy(tmp_path, 600), ["gp"]), 20)
    for name in ("plate.c", "plate.xlsx"):
        load_model(folder).export(tmp_path / name)
    found, _ = by_c(compiled(tmp_path / "plate.c"), "plate", as_inputs(model, designs), 2)
    assert np.less(errors(found, expected), (1e-9, 0.02)).all()
    said = [row[0] for row in load_workbook(tmp_path / "plate.xlsx")["Forecast"].values]
    assert "intervals would need too many cells" in said[-1]
    monkeypatch.setattr(workbook, "MOST_CELLS", 2000)
    with pytest.raises(InputError, match="The model of t_max, dp is too large for a sheet"):
        load_model(folder).export(tmp_path / "small.xlsx")


def test_what_cannot_be_exported_is_refused_by_name(saved, cli, monkeypatch):
    reply = cli("export", RELEASED.parents[1] / "shapes/results", "fins.c")
    assert (reply.status, "shape is read by cnn, sdfnet" in reply.err) == (2, True)
    model = forecast(saved("network"), 1)[0]
    predict = Network.predict
    monkeypatch.setattr(Network, "predict", lambda own, x: predict(own, np.asarray(x)))
    with pytest.raises(InputError, match=r"The network model of t_max .* np\.asarray"):
        Description.of(model)
