"""A fitted model as plain JSON, which holds the problem too, with any weights beside it."""

import json
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from coolfront.errors import InputError
from coolfront.files import replace_file
from coolfront.problem.problem import Problem
from coolfront.problem.space import Space
from coolfront.problem.units import is_unit
from coolfront.surrogates.base import Surrogate
from coolfront.surrogates.forecaster import Forecaster
from coolfront.surrogates.guided import GuidedProcess
from coolfront.surrogates.kinds import IMAGE_KINDS, KINDS, kind_for

FORMAT = 2
MODEL_FILE = "model.json"

_WEIGHTS_FILE = re.compile(r"[a-z]+-[0-9a-f]{12}\.safetensors")


def save_model(model: Forecaster, directory: Path, evidence: str = "") -> None:
    """`evidence` is a digest of what it was fitted to."""
    surrogates = {n: {"kind": s.kind, **s.to_data()} for n, s in model.surrogates.items()}
    # Weights are named by their content, so the JSON file's one replacement changes all or nothing.
    files = {}
    for data in (data for data in surrogates.values() if "weights" in data):
        name = f"{data['kind']}-{sha256(data['weights']).hexdigest()[:12]}.safetensors"
        files[name], data["weights"] = data["weights"], name
    # An image is saved as a 0: a network has its own record of those that it learnt from.
    is_number = [variable.dtype is float for variable in model.problem.variables.values()]
    saved = {
        "format": FORMAT,
        "evidence": evidence,
        "problem": model.problem.model_dump(exclude_none=True),
        "designs": np.where(is_number, model.designs, 0.0).tolist(),
        "surrogates": surrogates,
    }
    directory.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        replace_file(directory / name, content)
    replace_file(directory / MODEL_FILE, json.dumps(saved))
    for stale in directory.iterdir():
        if _WEIGHTS_FILE.fullmatch(stale.name) and stale.name not in files:
            stale.unlink()


def evidence_of(directory: Path) -> str | None:
    """The digest that the model in this folder was saved with, if there is one."""
    with suppress(OSError, ValueError, AttributeError):
        return str(json.loads((directory / MODEL_FILE).read_bytes()).get("evidence"))
    return None


def load_model(directory: Path) -> Forecaster:
    """Load from a `model` folder, or from the results folder that holds one."""
    places = [directory / MODEL_FILE, directory / "model" / MODEL_FILE]
    places += [directory] * (directory.name == MODEL_FILE)
    path = next((place for place in places if place.is_file()), None)
    if path is None:
        raise InputError(
            f"{directory} holds no {MODEL_FILE}. Name the `model` folder that `coolfront run` or "
            "`coolfront fit` leaves in a study's results."
        )
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] <= FORMAT:
            problem = Problem.model_validate(_with_known_units(saved["problem"]))
            keys = [k for k in problem.fitted if problem.decides(k) or k in saved["surrogates"]]
            data = {key: saved["surrogates"][key] for key in keys}
            surrogates = {
                n: _surrogate(problem.augmented_space, d, path.parent) for n, d in data.items()
            }
            return Forecaster(
                problem, np.reshape(saved["designs"], (-1, len(problem.space))), surrogates
            )
    except (FileNotFoundError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged. Write it again with `coolfront fit`.") from error
    raise InputError(f"{path} was written by a newer coolfront. Upgrade coolfront to read it.")


def _with_known_units(saved: Any) -> Any:
    """A unit that is refused today, as `ton` is, is dropped: its numbers are taken as they are."""
    if not isinstance(saved, dict):
        return saved
    is_refused = isinstance(unit := saved.get("unit"), str) and not is_unit(unit)
    return {k: _with_known_units(x) for k, x in saved.items()} | (
        {"unit": ""} if is_refused else {}
    )


def _surrogate(space: Space, data: dict[str, Any], folder: Path) -> Surrogate:
    if "weights" in data:
        if not _WEIGHTS_FILE.fullmatch(data["weights"]):
            raise ValueError(f"{data['weights']} is not a file of weights")
        data = data | {"weights": (folder / data["weights"]).read_bytes()}
    if "followed" in data:
        return GuidedProcess.from_data(space, data)
    return (KINDS | IMAGE_KINDS)[kind_for(space, data["kind"])].from_data(space, data)
