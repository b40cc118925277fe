"""The loop through next.csv, and through `ask` and `tell`."""

import pytest
from studies import PLATE, edit, plate, plate_rows, read_csv, table_study, write

from coolfront import Study


def append(table, lines):
    table.write_text(table.read_text() + "".join(f"{line}\n" for line in lines))


def answer(row, label=None):
    width, speed = float(row["width"]), float(row["speed"])
    return ",".join(
        [label or row["case"], *(f"{x:.6g}" for x in (width, speed, *plate(width, speed).values()))]
    )


@pytest.fixture
def study(tmp_path):
    return Study.load(table_study(tmp_path, plate_rows(5)))


def test_run_twice_gives_the_same_next_csv_and_leaves_the_table_alone(study, tmp_path):
    table = (tmp_path / "runs.csv").read_bytes()
    first = study.run()
    written = (study.out / "next.csv").read_bytes()
    assert study.run().to_json() == first.to_json() == study.verdict().to_json()
    assert (study.out / "next.csv").read_bytes() == written
    assert (tmp_path / "runs.csv").read_bytes() == table


def test_returned_blank_and_ignored_suggestions(study, tmp_path):
    before = study.run()
    returned, blank, _ = read_csv(study.out / "next.csv")
    append(tmp_path / "runs.csv", [answer(returned), ",".join(blank.values())])
    after = study.run()
    assert [(r.id, r.role, r.status) for r in after.runs[5:]] == [
        ("R6", "refine", "done"),
        ("R7", "refine", "pending"),
    ]
    assert after.runs[5].forecast == before.next[0].forecast
    assert (after.spent, after.track_record.total) == (1, 2)
    assert not {tuple(s.design.values()) for s in after.next} & {
        tuple(r.design.values()) for r in after.runs
    }


def test_edited_and_deleted_rows_take_effect(study, tmp_path):
    picked = study.run().recommended
    edit(tmp_path / "runs.csv", str(picked.results["t_max"]), "61")
    assert study.run().recommended.id != picked.id
    lines = (tmp_path / "runs.csv").read_text().splitlines()
    write(tmp_path / "runs.csv", "\n".join(lines[:-1]))
    assert [run.id for run in study.run().runs] == ["R1", "R2", "R3", "R4"]


def test_from_an_empty_table_to_a_finished_study(tmp_path):
    study = Study.load(table_study(tmp_path, [], data="[search]\nbudget = 9\nbatch = 4"))
    while (verdict := study.run()).state == "waiting":
        assert verdict.advice.text
        append(tmp_path / "runs.csv", map(answer, read_csv(study.out / "next.csv")))
    assert [run.role for run in verdict.runs] == ["initial"] * 4 + ["refine"] * 4 + ["verify"]
    assert verdict.recommended.feasible
    assert read_csv(study.out / "next.csv") == []


def test_next_csv_is_in_the_users_columns_units_and_dialect(tmp_path):
    rows = [f"{n};{v};{w / 1e3};{dp};{t};7".replace(".", ",") for n, w, v, t, dp in plate_rows(5)]
    header = "Case;Speed [m/s];Width [m];dp;t_max;fins"
    study = Study.load(table_study(tmp_path, [[row] for row in rows], header))
    suggestion = study.run().next[0]
    lines = (study.out / "next.csv").read_text().splitlines()
    label, speed, width, *rest = lines[1].split(";")
    assert (lines[0], label, rest) == (header, "R6", ["", "", "7"])
    assert "." not in lines[1]
    assert float(width.replace(",", ".")) == pytest.approx(suggestion.design["width"] / 1e3)
    append(tmp_path / "runs.csv", [f"R6;{speed};{width};20,5;50,5;7"])
    assert study.run().runs[-1].forecast == suggestion.forecast


def test_results_typed_into_next_csv_are_not_overwritten(study):
    study.run()
    edit(study.out / "next.csv", ",,", ",48.2,31")
    edited = (study.out / "next.csv").read_bytes()
    assert "had been edited" in study.run().notes[0]
    assert (study.out / "next.edited1.csv").read_bytes() == edited


def test_a_design_of_ones_own_joins_next_csv_with_a_forecast(study):
    own = study.run(tries=[{"width": "0.5 cm", "speed": 0.3}]).next[-1]
    assert own.design == {"width": 5, "speed": 0.3}
    assert own.forecast.intervals["dp"].value == pytest.approx(plate(5, 0.3)["dp"], rel=0.1)
    assert len(read_csv(study.out / "next.csv")) == 4


def test_ask_and_tell(tmp_path):
    study = Study.load(write(tmp_path / "study.toml", PLATE + "[search]\nbudget = 7"))
    assert study.ask(2) == study.ask(2)
    study.tell(study.ask(1)[0], failure="mesh failed")
    while suggestions := study.ask(2):
        for suggestion in suggestions:
            study.tell(suggestion, plate(**suggestion.design))
            study.tell(suggestion, {"t_max": 0, "dp": 0})  # a second result is ignored
    study.tell({"width": 8, "speed": 0.3}, plate(8, 0.3))
    verdict = study.verdict()
    assert (verdict.state, verdict.spent, len(verdict.runs)) == ("finished", 7, 8)
    assert verdict.runs[0].failure == "mesh failed"
    assert all(run.results == plate(**run.design) for run in verdict.runs[1:])
    assert verdict.runs[6].forecast is not None


def test_pasted_rows_stay_pending_under_a_where(tmp_path):
    rows = [[*row, 1] for row in plate_rows(5)]
    study = Study.load(
        table_study(tmp_path, rows, "case,width,speed,t_max,dp,ok", "where = 'ok == 1'")
    )
    study.run()
    append(tmp_path / "runs.csv", (study.out / "next.csv").read_text().splitlines()[1:])
    assert [run.status for run in study.run().runs[5:]] == ["pending"] * 3


def test_told_outputs_are_kept_for_responses_to_come(tmp_path):
    path = write(tmp_path / "study.toml", PLATE)
    Study.load(path).tell({"width": 4, "speed": 0.5}, plate(4, 0.5) | {"mass": 3})
    assert Study.load(write(path, PLATE + "mass = {}")).verdict().runs[0].results["mass"] == 3
