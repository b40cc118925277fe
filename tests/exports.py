"""Fitted models of every kind, and what their exports give. The benchmark uses these too."""

import csv
import ctypes
import subprocess
from pathlib import Path

import numpy as np
from guided_studies import backwards, guided, rough
from studies import SECTIONS, plate, plate_rows

from coolfront import Study
from coolfront.surrogates.saving import load_model

RELEASED = Path(__file__).parent / "stored/1/plate/results"


def told(folder, count, solve=plate, **sections):
    """A study with results at so many random designs."""
    study = Study.create(folder, **(SECTIONS | sections))
    problem = study.spec.problem
    points = problem.space.from_unit_cube(
        np.random.default_rng(0).random((count, len(problem.space)))
    )
    for design in map(problem.space.decode, points):
        for scenario in problem.scenarios:
            inputs = {name: given.value for name, given in problem.inputs(design, scenario).items()}
            study.tell(design, solve(**inputs), condition=scenario.condition or None)
    return study


def rich_plate(width, speed, power, coolant, insert, pin, passes):
    found = plate(width, speed, power)
    pins = pin / 3 if insert == "pins" else 0
    found["t_max"] += 4 * (coolant == "glycol") - pins - np.sin(passes)
    found["dp"] *= (1 + pins) * passes * (1.6 if coolant == "glycol" else 1)
    return found | {"hot_area": max(found["t_max"] - 42, 0)}


def rich(folder, count=24, **keys):
    """With choices, levels, a variable that may not apply, a response with a floor and formulas."""
    variables = SECTIONS["variables"] | {
        "coolant": {"choices": ["water", "glycol", "oil"]},
        "insert": {"choices": ["none", "pins"]},
        "pin": {"range": [1, 3], "unit": "mm", "unused_if": {"insert": "none"}},
        "passes": {"levels": [3, 5, 7]},
    }
    responses = {name: own | keys for name, own in SECTIONS["responses"].items()}
    responses |= {
        "hot_area": {"unit": "mm^2", "max": 5} | keys,
        "pump": {"unit": "mW", "formula": "dp * speed * width * (width + pin)"},
        "odd": {"formula": "tanh(log10(passes)) + abs(cos(passes))^1.5 + max(-passes % 4, 2, 1)"},
    }
    return told(folder, count, rich_plate, variables=variables, responses=responses)


def in_service(folder):
    return told(
        folder,
        8,
        lambda t_in, **inputs: plate(**inputs),
        constants={"power": {"value": "100 W", "tolerance": 5}, "t_in": "25 degC"},
        conditions={"low": {"power": "50 W"}, "high": {"power": "120 W"}},
        responses={
            "t_max": {"unit": "degC", "goal": "min", "min": 30, "max": 60},
            "dp": {"unit": "Pa", "goal": "min", "condition": "low"},
            "rise": {"unit": "K/W", "formula": "(t_max - t_in) / power"},
        },
    )


def fitted(study, kinds=()):
    study.fit(kinds)
    return study.out


def steered(folder, guides, budget):
    (study := guided(folder, guides, budget)).run()
    return study.out


def noisy(folder, count):
    import pandas as pd

    frame = pd.DataFrame(plate_rows(count), columns=["case", "width", "speed", "t_max", "dp"])
    frame["t_max"] += np.random.default_rng(0).normal(0, 0.2, count)
    (study := Study.create(folder, **SECTIONS)).add(frame)
    return study


MODELS = {
    "gp": lambda folder: fitted(told(folder, 30)),
    "gp with choices": lambda folder: fitted(rich(folder)),
    "guided": lambda folder: steered(folder, {"rough": rough}, 4),
    "misguided": lambda folder: steered(folder, {"rough": rough, "backwards": backwards}, 9),
    "rsm": lambda folder: fitted(rich(folder, surrogate="rsm")),
    "network": lambda folder: fitted(rich(folder, 14, network={"layers": [3, 2], "epochs": 15})),
    "conditions": lambda folder: fitted(in_service(folder)),
    "released": lambda _: RELEASED,
}


def random_designs(model, count):
    """A few lie outside the bounds."""
    space, rng = model.problem.space, np.random.default_rng(1)
    designs = space.from_unit_cube(rng.random((count, len(space))))
    is_free = [variable.count is None for variable in space.variables.values()]
    designs[::7] *= np.where(is_free, 1.1, 1)
    return designs


def as_inputs(model, designs):
    """With choices counted from 1."""
    return designs + [bool(variable.choices) for variable in model.problem.variables.values()]


def forecast(folder, count):
    """The model, designs, and what `predict` gives there: (designs, 3, keys), and its flag."""
    model = load_model(folder)
    intervals, _ = model.forecast_arrays(designs := random_designs(model, count))
    return model, designs, np.array(list(intervals.values())).T, model.extrapolates(designs)


def errors(found, expected):
    """The largest in values, over the response's span, and in the ends, over their distance."""
    spans = np.ptp(expected[:, 0], axis=0)
    widths = np.maximum(expected[:, 2:] - expected[:, 1:2], 1e-9 * spans)
    misses = np.abs(found - expected[:, : found.shape[1]])
    return (misses[:, 0] / spans).max(), (misses[:, 1:] / widths).max(initial=0)


def compiled(source):
    library = source.with_suffix(".so")
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(
        ["cc", *strict, "-O2", "-shared", "-fPIC", source, "-o", library, "-lm"], check=True
    )
    return ctypes.CDLL(str(library))


def by_c(library, name, inputs, keys):
    found, flags = np.empty((len(inputs), 4, keys)), []
    for row, own in zip(np.ascontiguousarray(inputs), found, strict=True):
        given, (values, low, high, alone) = row.ctypes, (part.ctypes for part in own)
        assert library[f"{name}_forecast"](given, values, low, high) == 0
        assert library[f"{name}_values"](given, alone) == 0
        flags.append(library[f"{name}_extrapolates"](given))
    np.testing.assert_array_equal(found[:, 0], found[:, 3])
    return found[:, :3], flags


def by_fmpy(path, model, inputs):
    """In one co-simulation, which holds each design for a second."""
    from fmpy import simulate_fmu

    variables, keys = model.problem.variables, list(model.problem.keys)
    kinds = [(name, np.int32 if v.choices else float) for name, v in variables.items()]
    rows = [(time + end, *row) for time, row in enumerate(inputs) for end in (0, 1)]
    steps = np.array(rows, dtype=[("time", float), *kinds])
    result = simulate_fmu(path, stop_time=len(inputs), output_interval=0.5, input=steps)
    result = result[result["time"] % 1 == 0.5]
    found = [[result[key + end] for key in keys] for end in ("", "_low", "_high")]
    return np.moveaxis(found, 2, 0), result["extrapolates"]


def recalculated(path, settings):
    """The front sheet's rows by their first cell, for each of these settings of its inputs.

    openpyxl drops the stored results, so LibreOffice has to work every formula out.
    """
    from openpyxl import load_workbook

    book, copies = load_workbook(path), []
    rows = {row[0].value: row for row in book["Forecast"].iter_rows()}
    for number, setting in enumerate(settings):
        for name, value in setting.items():
            rows[name][1].value = value
            rows[name][1].data_type = "s" if isinstance(value, str) else "n"
        copies.append(path.with_name(f"design{number}.xlsx"))
        book.save(copies[-1])
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    options = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,false"
    command = ["soffice", profile, "--headless", "--convert-to", options, "--outdir", path.parent]
    subprocess.run([*command, *copies], check=True, capture_output=True)
    texts = (copy.with_suffix(".csv").read_text("utf-8").splitlines() for copy in copies)
    return [{row[0]: row[1:] for row in csv.reader(lines)} for lines in texts]


def by_libreoffice(path, model, designs):
    space, keys = model.problem.space, model.problem.keys
    settings = [
        {name: v.decode(x) for (name, v), x in zip(space.variables.items(), design, strict=True)}
        for design in designs
    ]
    sheets = recalculated(path, settings)
    found = [[[float(sheet[key][end]) for key in keys] for end in (0, 2, 3)] for sheet in sheets]
    return np.array(found), [sheet["extrapolates"][0] in ("TRUE", "1") for sheet in sheets]
