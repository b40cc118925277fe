"""The fins as a study sees them: inputs, refusals and files."""

import json
import subprocess
import sys

import meshio
import numpy as np
import pytest
from matplotlib.image import imread
from pydantic import ValidationError

from coolfront.geometry.bezier import circle, polygon
from coolfront.geometry.drawings import write_outlines
from coolfront.physics.catalogue import load_model
from coolfront.physics.fins import Fins

PIN = circle(1).tolist()
REAL = {"heat_per_height", "pressure_loss"}


def test_a_dumped_case_is_json_and_the_same_case_again():
    case = Fins(outlines=[circle(1)], conductivity_ratio=5, heat_source=2)
    for original in (case, Fins(outlines=[PIN])):
        assert Fins.model_validate(json.loads(json.dumps(original.model_dump()))) == original


@pytest.mark.parametrize("name", ["pin.svg", "pin.dxf"])
def test_a_drawing_is_found_beside_the_study_or_else_here(tmp_path, monkeypatch, name):
    write_outlines(tmp_path / name, [circle(1)])
    beside = Fins.model_validate({"outlines": name}, context={"directory": tmp_path})
    np.testing.assert_allclose(beside.outlines, [PIN], atol=1e-9)
    with pytest.raises(ValidationError, match=f"cannot read {name}"):
        Fins(outlines=name)
    monkeypatch.chdir(tmp_path)
    assert Fins(outlines=name) == beside


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"reynolds": 150}, "reynolds is 150, but the solver supports 1 to 100"),
        ({"reynolds": 0}, "reynolds is 0"),
        ({"prandtl": 50}, "prandtl is 50, but the solver supports 0.05 to 10"),
        ({"outlines": [PIN, circle(1, (4, 0))], "reynolds": 30}, "with 2 fins .* 1 to 25"),
        ({"outlines": [PIN, circle(1, (2.1, 0))]}, "0.1 apart"),
        ({"outlines": [polygon([(0, 0), (2, 2), (2, 0), (0, 2)])]}, "crosses"),
        ({"outlines": [circle(1, (29, 0))]}, "x = 28 to 30, but must stay between"),
        ({"outlines": [circle(1, (0, 14))], "sides": "wall"}, "y = 13 to 15"),
        ({"outlines": [PIN, circle(1, (0, 28))]}, "span 30 in y"),
        ({"outlines": []}, "list of fins"),
        ({"outlines": 3}, "list of fins"),
        ({"outlines": PIN}, r"shaped \(4, 2\)"),
        ({"outlines": [[[[0, 0], [1]]]]}, "ragged"),
        ({"outlines": [circle(np.nan)]}, "coordinate nan"),
        ({"heat_source": 2}, "Give conductivity_ratio"),
    ],
)
def test_refusals_name_the_value_and_the_fix(inputs, message):
    with pytest.raises(ValidationError, match=message):
        Fins.model_validate({"outlines": [PIN]} | inputs)


def test_checking_a_case_loads_no_solver():
    script = (
        "import sys; from coolfront.physics import fins, battery_channel;"
        f"fins.Fins(outlines=[{PIN}]); battery_channel.BatteryChannel();"
        "print({'scipy', 'matplotlib', 'ezdxf', 'meshio'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("name", "inputs"),
    [("fins", {"outlines": [PIN], "conductivity_ratio": 5}), ("battery_channel", {})],
)
def test_a_solution_has_its_declared_outputs_and_draws_its_fields(tmp_path, name, inputs):
    model = load_model(name)
    solution = model.solve(model.case.model_validate(inputs))
    assert json.loads(json.dumps(solution.outputs)).keys() == model.outputs.keys() - REAL
    *pictures, grid = solution.draw(f"{tmp_path}/new")
    assert [path.name for path in pictures] == ["temperature.png", "speed.png", "mesh.png"]
    assert all(imread(path)[..., :3].std() > 0.05 for path in pictures)
    read = meshio.read(grid)
    assert read.point_data["theta"].max() == pytest.approx(solution.outputs["theta_max"], rel=5e-3)
    inlet = read.points[:, 0] == read.points[:, 0].min()
    np.testing.assert_allclose(read.point_data["velocity"][inlet] - [1, 0, 0], 0)
    mean_pressure = read.point_data["pressure"][inlet].mean()
    assert mean_pressure == pytest.approx(solution.outputs["pressure_drop"], rel=0.03)
