"""Guides whose runs exist already: tables, other studies, and runs that were set aside."""

import shutil

import numpy as np
import pytest
from guided_studies import guided, rough
from studies import PLATE, calls, edit, function_study, plate, plate_rows, table_study, write
from verdicts import noted

from coolfront import Study
from coolfront.data.store import Store
from coolfront.study.snapshot import Snapshot

DESIGNS = [(width, speed) for _, width, speed, *_ in plate_rows(24)]


def table(folder, header, rows):
    return write(folder / "cheap.csv", "\n".join([header, *(",".join(map(str, r)) for r in rows)]))


def rows_of(study):
    [guide] = Snapshot.take(study.spec, Store.read(study.out)).dataset.guides
    return guide.rows


def assert_follows(rows, key, truth, rel):
    expected = [truth(width, speed)[key.partition("@")[0]] for width, speed in rows[key].designs]
    assert rows[key].values == pytest.approx(expected, rel=rel)


def test_a_table_with_other_names_units_and_bad_rows(tmp_path):
    found = [(w, v, rough({"width": w, "speed": v, "power": 100})) for w, v in DESIGNS]
    rows = [(w / 1000, v, r["t_max"], r["dp"] / 1000) for w, v, r in found]
    rows += [(0.004, 0.5, "failed", "failed"), ("", 0.5, 40, 1), (0.005, 0.5, "", "")]
    path = table(tmp_path, "gap [m],speed [m/s],T [degC],dp [kPa]", rows)
    guide = {"table": path, "inputs": {"gap": "width"}, "outputs": {"t_max": "T"}}
    study = guided(tmp_path, {"hand": guide}, 3)
    for key in ("t_max", "dp"):
        assert_follows(
            rows_of(study), key, lambda w, v: rough({"width": w, "speed": v, "power": 100}), 1e-9
        )
    verdict = study.run()
    assert (verdict.guides["hand"].runs, len(verdict.runs), verdict.runs[0].role) == (
        24,
        3,
        "refine",
    )
    assert noted(verdict, "The guide hand has 3 rows left out")


def test_a_table_that_lacks_a_variable_leaves_its_effect_to_the_reference(tmp_path):
    path = table(tmp_path, "speed,t_max,dp", [(v, *plate(5, v).values()) for _, v in DESIGNS])
    verdict = guided(tmp_path, {"g": {"table": path}}, 6).run()
    assert noted(verdict, "does not see width")
    assert verdict.recommended.design["width"] > 7.5


def test_a_column_may_be_a_formula(tmp_path):
    rows = [(w * v, plate(w, v)["t_max"]) for w, v in [*DESIGNS, (2, 0.1), (8, 1)]]
    path = table(tmp_path, "flow [mm*m/s],t_max", rows)
    study = guided(tmp_path, {"g": {"table": path, "inputs": {"flow": "width * speed"}}})
    assert_follows(rows_of(study), "t_max", plate, 0.01)


def test_a_constant_that_varies_in_a_table_is_taken_at_each_condition(tmp_path):
    powers = np.random.default_rng(0).uniform(50, 150, len(DESIGNS))
    rows = [(w, v, p, plate(w, v, p)["t_max"]) for (w, v), p in zip(DESIGNS, powers, strict=True)]
    guide = {"table": table(tmp_path, "width,speed,power [W],t_max", rows)}
    study = guided(tmp_path, {"g": guide}, conditions={"low": {"power": "70 W"}, "usual": {}})
    assert_follows(rows_of(study), "t_max@low", lambda w, v: plate(w, v, 70), 0.02)
    assert_follows(rows_of(study), "t_max@usual", plate, 0.02)


def test_a_table_of_several_conditions_guides_each_by_its_own_rows(tmp_path):
    powers = {"Low": 70, "usual": 100}
    rows = [(c, w, v, plate(w, v, p)["t_max"]) for w, v in DESIGNS for c, p in powers.items()]
    guide = {"table": table(tmp_path, "condition,width,speed,t_max", rows)}
    study = guided(tmp_path, {"g": guide}, conditions={"low": {"power": "70 W"}, "usual": {}})
    assert_follows(rows_of(study), "t_max@low", lambda w, v: plate(w, v, 70), 1e-9)


def test_last_years_study_guides_whatever_became_of_its_solver(tmp_path):
    old = function_study(tmp_path / "old", budget=8, entries=PLATE.replace("100 W", "80 W"))
    Study.load(old).run()
    (tmp_path / "old" / "sim.py").unlink()
    stored = (old.with_suffix(".results") / "study.db").read_bytes()
    for name, place in {"file": old, "folder": old.with_suffix(".results")}.items():
        study = guided(tmp_path / name, {"old": {"study": place}}, 3)
        assert_follows(rows_of(study), "t_max", lambda w, v: plate(w, v, 80), 1e-9)
    verdict = study.run()
    assert (verdict.guides["old"].runs, len(verdict.runs)) == (8, 3)
    assert (old.with_suffix(".results") / "study.db").read_bytes() == stored


def test_a_study_by_hand_gives_its_tables_less_what_it_excludes(tmp_path):
    entries = PLATE.replace("width", "gap").replace('"Pa"', '"kPa"')
    rows = [[*row[:4], row[4] / 1000] for row in plate_rows(9)]
    old = table_study(
        tmp_path / "old", rows, "case,gap,speed,t_max,dp", 'exclude = ["R1"]', entries
    )
    study = guided(tmp_path, {"old": {"study": old, "inputs": {"gap": "width"}}})
    assert len(rows_of(study)["dp"].values) == 8
    assert_follows(rows_of(study), "dp", plate, 1e-9)


def test_runs_that_were_set_aside_guide_as_the_note_says(tmp_path):
    path = function_study(tmp_path, budget=8)
    Study.load(path).run()
    edit(path, "100 W", "120 W")
    edit(path, "budget = 8", "budget = 3")
    [note] = (note for note in Study.load(path).verdict().notes if "can still guide" in note)
    section, key = note.removesuffix(".").partition(": add ")[2].split(" with ")
    write(path, f"{path.read_text()}{section}\n{key}\n")
    verdict = Study.load(path).run()
    assert (verdict.guides["earlier"].runs, len(calls(tmp_path))) == (8, 11)
    assert [run.role for run in verdict.runs] == ["refine"] * 3
    assert all(run.results == pytest.approx(plate(**run.design, power=120)) for run in verdict.runs)
    assert not noted(verdict, "can still guide")
    shutil.rmtree(path.with_suffix(".results"))
    assert noted(Study.load(path).verdict(), "The guide earlier has too few results")


def test_a_table_in_which_only_a_constant_varies_is_of_no_use(tmp_path):
    rows = [(4, 0.5, power, plate(4, 0.5, power)["t_max"]) for power in (60, 80, 100, 120)]
    study = guided(tmp_path, {"g": {"table": table(tmp_path, "width,speed,power,t_max", rows)}})
    assert noted(study.verdict(), "The guide g has too few results")
