import io
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from studies import write

import coolfront.examples

AUV = Path(coolfront.examples.__file__).parent / "auv" / "runs.csv"


def drafted(cli, table, *options):
    text = Path(cli("init", "--from", table, *options, "--json").json["study"]).read_text("utf-8")
    return tomllib.loads(text), text


def test_the_auv_table_with_flags(cli):
    aims = [
        "--minimize",
        "tmax",
        "--minimize",
        "dp",
        "--limit",
        "dT<=10.5",
        "--limit",
        "dp<0.3 kPa",
    ]
    study, _ = drafted(cli, AUV, "here", *aims)
    assert study["variables"] == {
        "N": {"levels": [3, 5, 7]},
        "w": {"range": [4, 8], "unit": "mm"},
        "v": {"range": [0.05, 0.2], "unit": "m/s", "scale": "log"},
    }
    assert study["responses"] == {
        "Tmax": {"unit": "degC", "goal": "min"},
        "Tmin": {"unit": "degC"},
        "dT": {"unit": "K", "max": 10.5},
        "dp": {"unit": "Pa", "goal": "min", "max": 300},
    }


def test_bookkeeping_constant_and_computed_columns_are_no_variables(cli, tmp_path):
    rng = np.random.default_rng(0)
    lines = ["StdOrder,RunOrder,Fluid,a (mm),Load [W],b [m/s],Re,fins,Hot spot [°C],z,Notes"]
    for n, order in enumerate(rng.permutation(16)):
        a, b, fluid = (
            round(rng.uniform(2, 6), 2),
            round(rng.uniform(1, 2), 2),
            ["air", "oil"][n % 2],
        )
        results = f"{a * b * 997:.0f},{3 + order % 3},{20 + 90 / (a + b):.2f},{a + b**3:.3f}"
        lines.append(f"{n + 1},{order + 1},{fluid},{a},50,{b},{results},run {n}")
    study, text = drafted(cli, write(tmp_path / "doe.csv", "\n".join(lines)))
    assert list(study["variables"]) == ["Fluid", "a", "b", "fins"]
    assert study["variables"]["Fluid"] == {"choices": ["air", "oil"]}
    assert list(study["responses"]) == ["Hot_spot", "z"]
    assert '"Re": computed from a, b' in text
    assert study["constants"] == {"Load": {"value": 50, "unit": "W"}}
    assert len(cli("status", "study.toml", "--json").json["runs"]) == 16


def test_awkward_names_stay_text(cli, tmp_path):
    write(tmp_path / "t.csv", '"x ""}\\\n[data]",lambda,T,T\n1,5,3,4\n2,3,5,9\n3,9,8,1\n')
    study, _ = drafted(cli, "t.csv", "--variable", 'x "}\\ [data]', "--variable", "lambda")
    assert [entry["column"] for entry in study["responses"].values()] == ["T#1", "T#2"]
    runs = cli("status", "study.toml", "--json").json["runs"]
    assert [*runs[1]["design"].values(), *runs[1]["results"].values()] == [2, 3, 5, 9]


def test_a_terminal_is_asked_for_goals_and_limits(cli, monkeypatch):
    answers = io.StringIO("min\nfifty\nmin\n<= 50\n\n\n\n>= 1 and <= 10.5\nmin\n\n")
    answers.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", answers)
    assert "'fifty' is not a limit" in cli("init", "--from", AUV).err
    responses = tomllib.loads(Path("study.toml").read_text())["responses"]
    assert responses["Tmax"] == {"unit": "degC", "goal": "min", "max": 50}
    assert responses["dT"] == {"unit": "K", "min": 1, "max": 10.5}


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--minimize", "Tmaxx"], "Did you mean 'Tmax'?"), (["--limit", "dT=3"], "not a limit")],
)
def test_bad_flags_write_nothing(cli, options, message):
    reply = cli("init", "--from", AUV, *options)
    assert (reply.status, message in reply.err, Path("study.toml").exists()) == (2, True, False)


def test_an_existing_study_is_not_overwritten(cli, tmp_path):
    write(tmp_path / "study.toml", "# mine")
    assert cli("init", "--from", AUV).status == 2
    assert (tmp_path / "study.toml").read_text() == "# mine"


FLUENT = """\
    name,width,t_in,coolant,t_max-op,snapshot
    ,[mm],[C],,[C],
    DP0,4,25,water,58,a.png
    DP1,5,25,water,53,b.png
    DP2,6,25,water,51,c.png
    DP3,8,25,water,49,d.png
"""


def test_a_later_row_at_another_operating_point_is_set_aside_and_not_forecast(cli, tmp_path):
    study, _ = drafted(cli, write(tmp_path / "t.csv", FLUENT), "--minimize", "t_max")
    assert (list(study["variables"]), list(study["constants"])) == (["width"], ["t_in", "coolant"])
    write(tmp_path / "t.csv", FLUENT + "    DP4,7,15,water,40,e.png")
    verdict = cli("run", "study.toml", "--json").json
    assert verdict["recommended"] == "DP3"
    assert any("set aside, as t_in" in note for note in verdict["notes"])
    assert "line 7: t_in is not the study's 25" in cli("predict", "study.results", "t.csv").err


def test_a_limit_on_an_input_does_not_make_it_a_response(cli, tmp_path):
    reply = cli("init", "--from", write(tmp_path / "t.csv", FLUENT), "--limit", "width<=6")
    assert (reply.status, "looks like a variable" in reply.err) == (2, True)


def test_a_table_that_is_only_a_header_gives_no_bounds(cli, tmp_path):
    table = write(tmp_path / "t.csv", "width,t_max\n")
    reply = cli("init", "--from", table, "--variable", "width", "--minimize", "t_max")
    assert (reply.status, "bounds are unknown" in reply.err) == (2, True)
    write(table, "width,t_max\n2,\n8,\n")
    drafted(cli, table, "--variable", "width", "--minimize", "t_max")
    assert all(
        2 <= s["design"]["width"] <= 8 for s in cli("run", "study.toml", "--json").json["next"]
    )


def test_shapes_and_pictures_are_recognised(cli, tmp_path):
    study, _ = drafted(cli, AUV.parents[1] / "five_fins" / "shapes.csv", "fins")
    assert study["variables"] == {"shape": {"fins": 5}}
    assert {"heat", "pressure_drop"} <= study["responses"].keys()
    table = write(tmp_path / "t.csv", FLUENT.replace("snapshot", "picture"))
    assert drafted(cli, table)[0]["variables"]["picture"] == {"image": True}


def test_results_and_solver_statistics_that_never_vary_are_no_constants(cli, tmp_path):
    rows = [f"{w},{h},500,{w * h},{60 - w},0" for w, h in [(2, 5), (3, 1), (4, 4), (5, 2), (6, 3)]]
    table = write(
        tmp_path / "t.csv", "\n".join(["width,height,iterations,flow,t_max,backflow", *rows])
    )
    study, _ = drafted(cli, table, "--limit", "flow>=2", "--minimize", "t_max")
    assert ("constants" in study, list(study["responses"])) == (False, ["flow", "t_max"])
