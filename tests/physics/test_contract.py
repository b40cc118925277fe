"""What a study relies on, of every installed model."""

import json
import math
import subprocess
import sys
from importlib.metadata import entry_points

import pytest
from matplotlib.figure import Figure
from pydantic import ValidationError

from coolfront.geometry.bezier import circle
from coolfront.physics.catalogue import GROUP, load_model
from coolfront.physics.model import OnlyWith, Unit
from coolfront.problem.units import conversion

NAMES = sorted(entry_points(group=GROUP).names)
REQUIRED_INPUTS = {"fins": {"outlines": [circle(1).tolist()]}}


@pytest.fixture(scope="module", params=NAMES)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def model(name):
    return load_model(name)


@pytest.fixture(scope="module")
def case(name, model):
    return model.case.model_validate(REQUIRED_INPUTS.get(name, {}))


@pytest.fixture(scope="module")
def solution(model, case):
    return model.solve(case)


def test_the_built_in_models_are_installed():
    assert {"battery_channel", "cold_plate", "fins", "heat_sink"} <= set(NAMES)


def test_loading_the_models_imports_no_plotting_or_file_formats():
    code = f"import sys, coolfront.physics.catalogue as c; [*map(c.load_model, {NAMES})]"
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; print(*sys.modules)"])
    assert {"matplotlib", "ezdxf", "meshio", "CoolProp"} & set(loaded.decode().split()) == set()


def test_the_units_and_conditions_of_the_declaration_make_sense(model):
    fields = model.case.model_fields
    notes = [note for field in fields.values() for note in field.metadata]
    for note in [*notes, *model.outputs.values()]:
        if isinstance(note, Unit):
            conversion(note.bare or note.solver, note.solver or "1", None)  # raises if they clash
        if isinstance(note, OnlyWith):
            assert set(note.values) <= set(fields[note.name].annotation.__args__)


def test_a_mesh_study_doubles_twice_and_includes_the_default(model):
    coarse, middle, fine = model.meshes
    assert (middle, fine) == (2 * coarse, 4 * coarse)
    assert 1 in model.meshes


def test_a_case_survives_the_store_and_refuses_an_unknown_input(model, case):
    stored = json.loads(json.dumps(case.model_dump()))
    assert model.case.model_validate(stored) == case
    with pytest.raises(ValidationError, match="misspelt"):
        model.case.model_validate(stored | {"misspelt": 1})


def test_the_outputs_are_declared_finite_and_repeatable(model, case, solution):
    assert solution.outputs
    assert solution.outputs.keys() <= model.outputs.keys()
    assert all(map(math.isfinite, json.loads(json.dumps(solution.outputs)).values()))
    assert model.solve(case, mesh_refinement=1).outputs == solution.outputs


def test_a_finer_mesh_stays_inside_the_error_bands(model, case, solution):
    if model.accuracy is None:
        pytest.skip("the model gives no error bands")
    bands = model.accuracy(case.model_dump(), solution.outputs).bands
    finer = model.solve(case, mesh_refinement=2).outputs
    assert bands
    for output, band in bands.items():
        assert abs(finer[output] - solution.outputs[output]) <= band, output


def test_pictures_and_exports_are_the_files_that_they_name(model, case, solution, tmp_path):
    named = {*solution.draw(tmp_path), *(model.export(case, tmp_path) if model.export else ())}
    assert named == set(tmp_path.iterdir())
    assert all(path.stat().st_size for path in named)


def test_a_painted_field_fills_its_axes(model, solution):
    if model.paint is None:
        pytest.skip("the model paints no field")
    model.paint(solution, axes := Figure().add_subplot())
    assert axes.has_data()
