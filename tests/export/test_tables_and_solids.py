"""`predict --csv`, and the cold plate's STEP files."""

import csv
import sys

import pytest
from studies import small_plate, write

from coolfront import Study, load_model, predict
from coolfront.physics.cold_plate import MODEL, ColdPlate, solve
from coolfront.physics.cold_plate.hydraulics.ports import Port
from coolfront.physics.materials import solid
from coolfront.tables import read_table

SMALL = {"plate_length": 0.06, "plate_width": 0.04, "channel_width": 0.004, "power": 20}
PORTED = SMALL | {"layout": "parallel", "header_width": 0.008, "port_diameter": 0.007}
PLATES = {
    "serpentine": {},
    "one pass": SMALL | {"passes": 1},
    "in line": {"layout": "parallel"},
    "through a lid": PORTED | {"lid_material": "polycarbonate", "header_height": 0.0055},
    "opposite": PORTED | {"port_position": "opposite", "plate_material": "copper"},
    "same side": PORTED
    | {"port_position": "same_side", "lid_material": "copper", "plate_thickness": 0.012}
    | {"header_height": 0.008},
    "narrow ports": PORTED | {"port_position": "opposite", "port_diameter": 0.003},
    "wide ports": PORTED | {"port_diameter": 0.012},
    "low headers": PORTED | {"header_height": 0.004},
    "tanks": PORTED | {"header_height": 0.012},
    "side tanks": PORTED | {"header_height": 0.012, "port_position": "opposite"},
    "path": {
        "layout": "path",
        "path": [[0, 0.02], [0.3, 0.02], [0.3, 0.07], [0.1, 0.07], [0.1, 0.11]],
    },
}


def test_the_table_comes_back_with_its_forecasts_in_its_own_dialect(saved, tmp_path):
    text = "Fall;Notiz;width [cm];speed;dp\r\nA;=groß;0,5;0,3;21\r\nB;;0,9;0,25;\r\n"
    (table := tmp_path / "new.csv").write_bytes(text.encode("cp1252"))
    written, _ = load_model(saved("gp")).predict_csv(table)
    header, *rows = csv.reader(written.decode("cp1252").splitlines(), delimiter=";")
    assert header[:9] == [
        *("Fall", "Notiz", "width [cm]", "speed", "dp"),
        *("t_max [degC]", "t_max_low [degC]", "t_max_high [degC]", "dp_forecast [Pa]"),
    ]
    assert [row[:5] for row in rows] == [
        ["A", "'=groß", "0,5", "0,3", "21"],
        ["B", "", "0,9", "0,25", ""],
    ]
    assert (header[-2:], [row[-1] for row in rows]) == (
        ["chance", "extrapolates"],
        ["false", "true"],
    )
    (again := tmp_path / "again.csv").write_bytes(written)
    found, expected = read_table(again), predict(saved("gp"), table)
    assert found.numbers(found.find("dp_forecast_high")) == [
        p.forecast.intervals["dp"].high for p in expected
    ]


def test_the_command_prints_only_the_table(saved, cli, tmp_path):
    table = write(tmp_path / "new.csv", "width,speed\n[mm],[m/s]\n5,0.3")
    units, row = csv.DictReader(
        cli("predict", saved("conditions"), table, "--csv").out.splitlines()
    )
    assert (row["width"], row["share"]) == ("5", "1")
    assert row["t_max"] == row["t_max@high"] != row["t_max@low"]
    assert (units["width"], units["t_max"]) == ("[mm]", "[degC]")
    assert cli("predict", saved("conditions"), table, "--csv", "--json").status == 2


def test_rows_without_a_forecast_are_kept_and_named(saved, cli, tmp_path):
    text = "case,width_mm,speed,Tmax\nA,5,0.3,50\nB,,0.3,\nC,6,0.4,45\nD,4,0.4,47\nMean,5,0.37,47.3"
    reply = cli("predict", saved("gp"), write(tmp_path / "new.csv", text), "--csv")
    rows = list(csv.DictReader(reply.out.splitlines()))
    assert [bool(row["t_max_forecast [degC]"]) for row in rows] == [True, False, True, True]
    assert (rows[0]["width_mm"], "line 3" in reply.err, "line 6" in reply.err) == ("5", True, True)
    again = cli("predict", saved("gp"), write(tmp_path / "again.csv", reply.out), "--csv").out
    assert len(set(header := again.splitlines()[0].split(","))) == len(header) == 4 + 2 * 8


@pytest.mark.extras
@pytest.mark.parametrize("name", PLATES)
def test_the_solids_are_valid_and_weigh_what_the_model_says(name, tmp_path):
    from build123d import import_step

    case = ColdPlate(**PLATES[name])
    parts = {f.stem: import_step(f) for f in MODEL.export(case, tmp_path) if f.suffix == ".step"}
    densities = {"metal": solid(case.plate_material).density}
    densities |= {"lid": solid(case.lid_material).density} if case.lid_material else {}
    densities["coolant"] = float(case.liquid.at(case.inlet_temperature).density)
    assert (list(parts), all(part.is_valid for part in parts.values())) == (list(densities), True)
    mass = sum(1e-9 * part.volume * densities[key] for key, part in parts.items())
    assert mass == pytest.approx(solve(case, mesh_refinement=0.5).outputs["mass"], rel=1e-6)
    [coolant], size = parts["coolant"].solids(), parts["metal"].bounding_box().max
    assert tuple(size) == pytest.approx(
        [1e3 * x for x in (case.plate_length, case.plate_width, case.plate_thickness)]
    )
    if case.port_position != "middle":
        inlet = coolant.faces().sort_by(lambda face: face.center().Y)[0]
        neck = case.header.area / Port(case.port_diameter, case.header).neck_speed
        assert 1e-6 * inlet.area == pytest.approx(neck)
    box = coolant.bounding_box()
    assert min(box.min) < 1e-6, "the coolant has no way in"


@pytest.mark.extras
def test_a_run_hands_over_solids_only_with_the_extra(cli, tmp_path, monkeypatch):
    text = small_plate(budget=1)
    files = cli("run", path := write(tmp_path / "study.toml", text), "--json").json["files"]
    assert [file.rpartition("/")[2] for file in files] == [
        "channel.dxf",
        "coolant.step",
        "metal.step",
    ]
    monkeypatch.setitem(sys.modules, "build123d", None)
    Study.load(path).run()
    assert [file.name for file in (tmp_path / "study.results/recommended").iterdir()] == [
        "channel.dxf"
    ]
