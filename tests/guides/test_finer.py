"""The pick is solved once more on a finer mesh."""

import pytest
from guided_studies import exact, guided, solves_of
from studies import calls, edit, function_study, plate, write
from verdicts import kinds

from coolfront import Study
from coolfront.report.summary import standing

LEAST_DROP = {"t_max": {"unit": "degC", "max": 50}, "dp": {"unit": "Pa", "goal": "min"}}


def meshed(folder, added, budget=8, **sections):
    """The finer mesh adds so many kelvin."""

    def solve(inputs):
        if inputs["cell"] < 1 and added is None:
            raise MemoryError("too many cells")
        return exact(inputs) | {
            "t_max": exact(inputs)["t_max"] + (added if inputs["cell"] < 1 else 0)
        }

    simulator = {"python": solve, "finer": {"cell": "0.5 mm"}}
    constants = {"power": "100 W", "cell": "1 mm"}
    return guided(
        folder,
        {},
        budget,
        simulator=simulator,
        constants=constants,
        responses=LEAST_DROP,
        **sections,
    )


def test_a_pick_that_holds_is_solved_once_at_no_cost(tmp_path):
    verdict = (study := meshed(tmp_path, -0.2)).run()
    assert (verdict.spent, len(verdict.runs), verdict.cautions, verdict.state) == (
        8,
        8,
        [],
        "finished",
    )
    [shown] = (run for run in verdict.to_json()["runs"] if "finer" in run)
    assert shown["id"] == verdict.recommended.id
    assert shown["finer"]["t_max"] == pytest.approx(shown["results"]["t_max"] - 0.2)
    assert "the finer mesh takes 0.2 K off." in standing(verdict)[0]
    study.run()
    assert solves_of(study, "finer-mesh") == ["0001"]


def test_a_pick_that_breaks_a_limit_there_gives_way_to_the_next_that_may_hold(tmp_path):
    verdict = (study := meshed(tmp_path, 0.6)).run()
    [first], pick = verdict.overturned, verdict.recommended
    assert first.results["t_max"] <= 50 < first.results["t_max"] + 0.6
    holding = [run for run in verdict.runs if run.results["t_max"] + 0.6 <= 50]
    assert pick is min(holding, key=lambda run: run.results["dp"])
    assert (len(solves_of(study, "finer-mesh")), verdict.cautions) == (2, [])
    assert f"Run {first.id} breaks a limit on the finer mesh." in standing(verdict)[1]
    assert "; the finer mesh adds 0.6 K." in standing(verdict)[0]
    assert verdict.service.margins["t_max"].value == pytest.approx(pick.results["t_max"] + 0.6)
    # With more budget, the search allows for what the finer mesh adds.
    later = meshed(tmp_path, 0.6, budget=11).run()
    assert 49 < plate(**later.recommended.design)["t_max"] <= 49.4


def test_no_run_is_built_that_the_finer_mesh_has_not_borne_out(tmp_path):
    verdict = (study := meshed(tmp_path, 30, budget=14)).run()
    assert 1 < len(solves_of(study, "finer-mesh")) <= 5
    assert not verdict.to_json()["headline"].startswith("Build")


def test_a_result_far_from_the_default_meshs_confirms_nothing(tmp_path):
    verdict = meshed(tmp_path, -45, budget=5).run()
    assert (kinds(verdict), "one of them is wrong" in verdict.cautions[0].text) == (["finer"], True)


def test_tests_of_other_designs_do_not_overrule_the_finer_mesh(tmp_path):
    rows = [f"{w},{v},{plate(w, v)['t_max'] + 1}" for w, v in [(4, 0.5), (6, 0.3)]]
    data = {"measured": [write(tmp_path / "rig.csv", "\n".join(["width,speed,t_max", *rows]))]}
    verdict = meshed(tmp_path, 4, data=data).run()
    assert (len(verdict.overturned) > 0, verdict.recommended.results["t_max"] + 4 <= 50) == (
        True,
        True,
    )


def test_a_failure_on_the_finer_mesh_is_a_caution(tmp_path):
    verdict = (study := meshed(tmp_path, None, budget=5)).run()
    assert (kinds(verdict), "too many cells" in verdict.cautions[0].text) == (["finer"], True)
    study.run()
    study.run(retry_failed=True)
    assert solves_of(study, "finer-mesh") == ["0001", "0001.2"]


def test_a_finer_mesh_added_later_reopens_the_study_and_outlasts_a_harmless_edit(tmp_path):
    path = function_study(tmp_path, budget=4)
    Study.load(path).run()
    edit(path, "[search]", 'finer = { power = "101 W" }\n[search]')
    waiting = Study.load(path).verdict()
    assert (waiting.state, kinds(waiting)) == ("waiting", ["finer"])
    assert (Study.load(path).run().cautions, calls(tmp_path)[-1]["power"]) == ([], 101)
    edit(tmp_path / "sim.py", "rest=2", "rest=3")
    assert (Study.load(path).run(keep_runs=True).cautions, len(calls(tmp_path))) == ([], 5)


@pytest.mark.parametrize(("finer", "solves"), [(None, 1), (False, 0)])
def test_a_quick_built_in_model_checks_itself(finer, solves, tmp_path):
    study = Study.create(
        tmp_path,
        variables={"reynolds": {"range": [300, 900]}},
        responses={"nusselt": {"goal": "max", "min": 1}},
        simulator={"model": "battery_channel", "finer": finer},
        search={"budget": 2},
    )
    verdict = study.run()
    assert (len(solves_of(study, "finer-mesh")), len(verdict.finer)) == (solves, solves)
    for found in verdict.finer.values():
        assert 0 < abs(found["nusselt"] / verdict.recommended.results["nusselt"] - 1) < 0.02
