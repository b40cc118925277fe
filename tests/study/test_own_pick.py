"""[decision] pick."""

import pytest
from studies import PLATE, calls, edit, function_study, plate, plate_rows, table_study, verdict_of

from coolfront import InputError, Study

TOLERANCED = PLATE.replace('unit = "mm" }', 'unit = "mm", tolerance = 0.4 }')


def picking(path, run_id):
    path.write_text(
        path.read_text().partition("[decision]")[0] + f"[decision]\npick = {run_id!r}\n"
    )
    return Study.load(path)


def test_any_feasible_run_is_recommended_with_its_own_margins(tmp_path):
    knee = verdict_of(path := table_study(tmp_path, plate_rows(9)))
    feasible = [run for run in knee.runs if run.feasible]
    assert len(feasible) > len(knee.front) > 1
    for run in feasible:
        verdict = picking(path, run.id).verdict()
        assert (verdict.recommended, verdict.front, verdict.cautions) == (run, knee.front, [])
        assert verdict.service.margins["t_max"].spare == pytest.approx(60 - run.results["t_max"])
        told = f"Without it, run {knee.recommended.id} is recommended."
        assert any(told in note for note in verdict.notes) == (run != knee.recommended)


def test_a_pick_that_cannot_be_built_never_is(tmp_path):
    rows = [
        *plate_rows(9),
        ["wide", 9, 0.5, *plate(9, 0.5).values()],
        ["crashed", 5, 0.3, "failed", ""],
    ]
    knee = verdict_of(path := table_study(tmp_path, rows))
    hot = next(run.id for run in knee.runs if run.feasible is False)
    for run_id, why in {hot: "misses the limit", "wide": "outside", "crashed": "it failed"}.items():
        found = picking(path, run_id).verdict().to_json()
        assert (found["recommended"], found["headline"][:11]) == (
            knee.recommended.id,
            "Best so far",
        )
        assert [(c["kind"], why in c["text"]) for c in found["cautions"]] == [("pick", True)]
    with pytest.raises(InputError, match=r"line \d+: decision.pick: no run has the id 'R99'"):
        picking(path, "R99").verdict()


def test_a_repeat_can_be_picked_unless_its_twin_breaks_a_limit(tmp_path):
    rows = plate_rows(9)
    twin = ["again", *(near := max((r for r in rows if r[3] < 60), key=lambda r: r[3]))[1:]]
    path = table_study(tmp_path, [*rows, twin])
    for run_id in (near[0], "again"):
        assert picking(path, run_id).verdict().recommended.id == run_id
    rows = [*rows, [*twin[:3], near[3] + 0.2, twin[4]]]
    path = table_study(tmp_path, rows, data="trust = ['again']")
    edit(path, "max = 60", f"max = {near[3] + 0.1}")
    assert "again of the same design" in picking(path, near[0]).verdict().cautions[0].text


def test_its_corners_are_solved_and_decide(tmp_path):
    study = Study.load(path := function_study(tmp_path, 6, entries=TOLERANCED))
    study.run()
    safe, edge = {"width": 7, "speed": 0.9}, {"width": 5, "speed": 0.15}
    assert plate(5, 0.15)["t_max"] < 60 < plate(4.6, 0.15)["t_max"]
    study.run(tries=[safe, edge])
    assert [caution.kind for caution in picking(path, 7).verdict().cautions] == ["corners"]
    verdict = Study.load(path).run()
    assert (verdict.recommended.id, verdict.cautions, calls(tmp_path)[-1]["width"]) == (
        "7",
        [],
        6.6,
    )
    verdict = picking(path, 8).run()
    assert calls(tmp_path)[-1]["width"] == 4.6
    assert verdict.recommended.id != "8"
    assert "it breaks a limit at a corner" in verdict.cautions[0].text


def test_its_drawings_are_written(tmp_path):
    def study(**more):
        return Study.create(
            tmp_path,
            variables={"channel_width": {"range": [5, 8], "unit": "mm"}},
            responses={"t_max": {"goal": "min"}},
            simulator={"model": "cold_plate", "finer": False},
            search={"budget": 2},
            **more,
        )

    def outline(file):
        import ezdxf

        return [list(line.vertices()) for line in ezdxf.readfile(file).query("LWPOLYLINE")]

    knee = study().run()
    other, drawing = (
        ({"1", "2"} - {knee.recommended.id}).pop(),
        tmp_path / "recommended/channel.dxf",
    )
    before = outline(drawing)
    study(decision={"pick": other}).run()
    drawn = next(file for file in study().simulate(run=other).files if file.suffix == ".dxf")
    assert before != outline(drawing) == outline(drawn)
    assert drawn in study().simulate(run=other).files


def test_a_run_of_your_own_solver_is_shown_and_not_made_again(tmp_path):
    (study := Study.load(function_study(tmp_path, 2))).run()
    with pytest.raises(InputError, match="Run 2 has no pictures"):
        study.simulate(run="2")
    (picture := study.out / "cases/0002/field.png").write_bytes(b"")
    assert (study.simulate(run="2").files, len(calls(tmp_path))) == ([picture], 2)
    with pytest.raises(InputError, match="No run has the id '3'"):
        study.simulate(run="3")
