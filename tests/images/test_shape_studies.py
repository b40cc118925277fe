"""Studies of Bézier shapes, from sampling to the recommended fins."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from shapes import solved
from studies import edit, read_csv, write

from coolfront import Study
from coolfront.geometry.drawings import read_outlines
from coolfront.geometry.family import outlines_of
from coolfront.geometry.making import Sturdiness
from coolfront.physics.fins import Fins, solve
from coolfront.problem.images import Shape
from coolfront.problem.space import Space
from coolfront.problem.variable import Anchors, Variable
from coolfront.surrogates import image

SAMPLE = """
[variables]
shape = { fins = 1, anchors = [4] }
reynolds = { range = [2, 5] }

[responses]
heat = { goal = "max" }

[rules]
slow = "reynolds < 4"

[simulator]
model = "fins"

[search]
strategy = "sample"
budget = 4
"""

GEOMETRY = """
import numpy as np, shapely
from coolfront.geometry.bezier import flatten

def simulate(inputs):
    body = shapely.Polygon(flatten(np.array(inputs["outlines"][0])))
    return {"area": body.area, "height": body.bounds[3] - body.bounds[1]}
"""


def test_a_training_set_resumes_and_is_the_same_in_parallel(cli, tmp_path):
    study = write(tmp_path / "s.toml", SAMPLE)
    first = cli("run", study, "--json").json["runs"]
    edit(study, "budget = 4", "budget = 6")
    resumed = cli("run", study, "--json").json["runs"]
    assert resumed[:4] == first
    assert cli("run", study, "--json", "--workers", 2, "--out", "b").json["runs"] == resumed
    shape, reynolds = resumed[-1]["design"].values()
    assert np.shape(shape) == (1, 4, 3)
    assert max(run["design"]["reynolds"] for run in resumed) < 4
    solution = solve(Fins(outlines=outlines_of(shape), reynolds=reynolds))
    assert resumed[-1]["results"]["heat"] == pytest.approx(solution.outputs["heat"], rel=1e-6)
    assert json.loads(read_csv("s.results/runs.csv")[-1]["shape"]) == shape

    tried = cli("run", study, "--json", "--try", f"shape={shape},reynolds=2").json["runs"][-1]
    once = cli("simulate", study, "--set", f"shape={shape}", "--set", "reynolds=2", "--json").json
    assert once["results"]["heat"] == pytest.approx(tried["results"]["heat"], rel=1e-6)
    edit(study, "[responses]", "[constants]\nprandtl = 0.7\n[responses]")
    assert len(cli("status", study, "--json").json["runs"]) == 7
    edit(study, "0.7", "1.5")
    assert cli("status", study, "--json").json["runs"] == []


def test_the_search_finds_shapes_that_random_ones_do_not(tmp_path):
    write(tmp_path / "sim.py", GEOMETRY)
    text = """
        [variables]
        shape = { fins = 1 }
        [responses]
        area = { goal = "max" }
        height = { max = 2.5 }
        [simulator]
        python = "sim.py:simulate"
        [search]
        budget = 160
        batch = 40
        verify = 0
        [training]
        size = 32
        epochs = 30
    """
    verdict = Study.load(write(tmp_path / "s.toml", text)).run()
    random = [r.results["area"] for r in verdict.runs if r.role == "initial" and r.feasible]
    assert verdict.recommended.role == "refine"
    assert verdict.recommended.results["area"] > 1.2 * max(random)
    assert all(run.forecast for run in verdict.runs if run.role == "refine")


def test_no_proposal_and_no_pick_is_thinner_or_sharper_than_allowed(tmp_path):
    write(tmp_path / "sim.py", GEOMETRY)
    text = """
        [variables]
        shape = { fins = 1 }
        [responses]
        area = { goal = "min" }
        [simulator]
        python = "sim.py:simulate"
        [search]
        strategy = "sample"
        budget = 40
        [training]
        size = 32
        epochs = 10
    """
    Study.load(study := write(tmp_path / "s.toml", text)).run()
    edit(study, "fins = 1", "fins = 1, min_thickness = 1.5, min_tip_radius = 0.2")
    edit(study, 'strategy = "sample"', "batch = 10")
    edit(study, "budget = 40", "budget = 100")
    verdict = Study.load(study).run()

    def is_sturdy(run):
        return Sturdiness(1.5, 0.2).is_met_by(*outlines_of(run.design["shape"]))

    assert len(verdict.runs) == 100
    assert all(map(is_sturdy, [verdict.recommended, *verdict.runs[40:]]))
    assert sum(map(is_sturdy, verdict.runs[:40])) < 20
    edit(study, "min_thickness = 1.5, min_tip_radius = 0.2", "min_tip_radius = 1")
    verdict = Study.load(study).verdict()
    assert (verdict.front, "improved the front" in verdict.advice.text) == ([], False)


def test_the_recommended_fins_are_solved_drawn_and_set_beside_plain_ones(cli, tmp_path):
    cli("init", "fins", ".")
    edit(tmp_path / "study.toml", "budget = 60", "budget = 6")
    verdict = cli("run", "study.toml", "--json").json
    assert [run["role"] for run in verdict["runs"][4000:]] == ["refine"] * 6
    assert any(run["id"] in verdict["front"] for run in verdict["runs"][4000:])
    # One for each batch. The last run is a batch of its own if a table's row might have needed it.
    assert verdict["models"]["heat"]["updates"] in (1, 2)
    assert verdict["models"]["heat"]["q2"] > 0.998
    [best] = [run for run in verdict["runs"] if run["id"] == verdict["recommended"]]
    for suffix in ("svg", "dxf"):
        [outline] = read_outlines(tmp_path / f"study.results/recommended/fins.{suffix}")
        np.testing.assert_allclose(outline, outlines_of(best["design"]["shape"])[0], atol=1e-6)
    assert (tmp_path / "study.results/recommended/comparison.png").is_file()
    page = (tmp_path / "study.results/report.html").read_text()
    heats = re.findall(r"(?:recommended|circular|rectangular) ([\d.]+) and", page)
    assert list(map(float, heats[:3])) == pytest.approx([best["results"]["heat"]] * 3, rel=0.005)
    assert "data:image/png" in page


def test_without_the_extra_shapes_are_solved_and_the_message_says_how_to_get_it(
    cli, tmp_path, monkeypatch
):
    monkeypatch.setattr(image, "find_spec", lambda name: None)
    cli("init", "fins", ".")
    for command in (["fit", "study.toml"], ["run", "study.toml"]):
        reply = cli(*command)
        assert (reply.status, 'pip install ".[vision]"' in reply.err) == (1, True)
    verdict = cli("run", write(tmp_path / "s.toml", SAMPLE), "--json").json
    assert (len(verdict["runs"]), ".[vision]" in verdict["advice"]["text"]) == (4, True)


def test_status_reads_the_scores_without_loading_torch(cli, tmp_path):
    cli("init", "fins", ".")
    script = (
        "import sys, coolfront; verdict = coolfront.Study.load('study.toml').verdict();"
        "assert verdict.models['heat'].rows == 600 and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not (tmp_path / "study.results").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("fins = 1", "fins = 3", "fins: 3 is not an option"),
        ("anchors", "ankors", "Did you mean 'anchors'"),
        ("anchors = [4]", "range = [0, 1]", "a shape or picture has no `range`"),
        ('goal = "max"', 'surrogate = "gp"', "gp cannot learn from an image"),
        ('"fins"', '"battery_channel"', "takes no shape"),
        ('"sample"', '"par-ssm"', "does not apply to an image"),
        ("reynolds < 4", "shape < 4", "shape"),
        ("reynolds = {", "p = { image = true }\nreynolds = {", "no such input"),
        ("shape = { fins = 1, anchors = [4] }", "shape = { image = true }", "make up a picture"),
    ],
)
def test_a_bad_study_is_refused(old, new, message, cli, tmp_path):
    reply = cli("run", write(tmp_path / "s.toml", SAMPLE.replace(old, new)))
    assert (reply.status, message in reply.err, "line" in reply.err) == (2, True, True), reply.err


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("[[0.5]]", "is not a shape"),
        ("[" * 5000, "is not a shape"),
        (str([[2, 0, 0]] * 4), "between -1 and 1, but one is 2"),
        (str([[[1, 0, 0]] * 4] * 5), "this shape has 5"),
    ],
    ids=["short", "deep", "large", "five"],
)
def test_a_bad_shape_in_a_table_is_named_by_its_line(cell, message, cli, tmp_path):
    good = solved("fins")[0]["shape"]
    write(tmp_path / "t.csv", f'shape,heat\n"{good}",1\n"{cell}",2\n')
    text = '[variables]\nshape = {fins = 1}\n[responses]\nheat = {}\n[data]\ntables = ["t.csv"]'
    reply = cli("status", write(tmp_path / "s.toml", text))
    assert (reply.status, "line 3" in reply.err, message in reply.err) == (2, True, True), reply.err


def test_an_array_holds_the_shape_itself_and_needs_nothing_from_its_variable():
    rows = [{"k": 2, "shape": row["shape"]} for row in solved("fins")[:3]]
    space, other = (Space({"k": Variable(range=[1, 3]), "shape": Shape(fins=1)}) for _ in "ab")
    designs = space.encode([*rows, rows[1]])
    assert json.loads(str(other.decode(designs[2])["shape"])) == json.loads(rows[2]["shape"])
    groups = other.groups(designs)
    assert (len(set(groups)), groups[1]) == (3, groups[3])
    distances = other.distance_to_nearest(designs, other.encode(rows[:0:-1]))
    assert (distances[0] >= 1, distances[1:].tolist()) == (True, [0, 0, 0])


def test_shapes_with_one_hash_are_two_designs():
    # Python hashes floats modulo 2**61 - 1.
    one, other = (Anchors.of([np.full((4, 3), x)]) for x in (0.5, 2.0**-62))
    space = Space({"shape": Shape(fins=1)})
    assert hash(one) == hash(other)
    assert not space.same(*space.encode([{"shape": one}, {"shape": other}]))
