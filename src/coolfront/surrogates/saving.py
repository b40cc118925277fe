"""A fitted model as one file of plain JSON, which holds the problem too."""

import json
from pathlib import Path

import numpy as np

from coolfront.errors import InputError
from coolfront.files import replace_file
from coolfront.problem.problem import Problem
from coolfront.surrogates.forecaster import Forecaster
from coolfront.surrogates.kinds import KINDS

FORMAT = 1
MODEL_FILE = "model.json"


def save_model(model: Forecaster, directory: Path) -> None:
    surrogates = {n: {"kind": s.kind, **s.to_data()} for n, s in model.surrogates.items()}
    saved = {
        "format": FORMAT,
        "problem": model.problem.model_dump(exclude_none=True),
        "designs": model.designs.tolist(),
        "surrogates": surrogates,
    }
    directory.mkdir(parents=True, exist_ok=True)
    replace_file(directory / MODEL_FILE, json.dumps(saved))


def load_model(directory: Path) -> Forecaster:
    """Load from a `model` folder, or from the results folder that holds one."""
    places = (directory / MODEL_FILE, directory / "model" / MODEL_FILE)
    path = next((place for place in places if place.is_file()), None)
    if path is None:
        raise InputError(
            f"{directory} holds no {MODEL_FILE}. Name the `model` folder that `coolfront run` or "
            "`coolfront fit` leaves in a study's results."
        )
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] <= FORMAT:
            problem = Problem.model_validate(saved["problem"])
            data = {name: saved["surrogates"][name] for name in problem.measured}
            surrogates = {n: KINDS[d["kind"]].from_data(problem.space, d) for n, d in data.items()}
            return Forecaster(problem, np.array(saved["designs"]), surrogates)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged. Write it again with `coolfront fit`.") from error
    raise InputError(f"{path} was written by a newer coolfront. Upgrade coolfront to read it.")
