"""What every simulator takes and gives."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, Protocol, Self

from coolfront.files import replace_file
from coolfront.problem.units import Quantity

Quantities = Mapping[str, Quantity]

# Who is to blame for a failure. Only the design's own costs budget and marks a region.
#   lost: its process was ended from outside    busy: `retry_on` matched    setup: no run can work
Fault = Literal["design", "lost", "busy", "setup"]

# What coolfront keeps in a run's folder, beside the solver's own files.
LOG_FILE, OUTCOME_FILE, JOB_FILE = "log.txt", "outcome.json", ".job.json"
LOCK_FILE, WORKER_FILE = ".lock", ".worker"
BATCH_LOG_FILE = "batch.txt"
OWN_FILES = (LOG_FILE, BATCH_LOG_FILE, OUTCOME_FILE, JOB_FILE, LOCK_FILE, WORKER_FILE)


@dataclass(frozen=True)
class Outcome:
    """Outputs with their units, or the reason why there are none.

    `checks` says of an output whether it had settled, and `files` names pictures and fields in
    the run's folder.
    """

    outputs: Quantities = field(default_factory=dict)
    failure: str | None = None
    checks: Mapping[str, bool] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    fault: Fault = "design"

    def save(self, folder: Path) -> None:
        """Leave the outcome in the run's folder, where it outlives everyone. The first stays."""
        if not (folder / OUTCOME_FILE).exists():
            replace_file(folder / OUTCOME_FILE, json.dumps(vars(self), indent=1))

    @classmethod
    def find(cls, folder: Path) -> Self | None:
        try:
            saved = json.loads((folder / OUTCOME_FILE).read_bytes())
        except FileNotFoundError:
            return None
        typed = {"outputs": quantities(saved["outputs"]), "files": tuple(saved["files"])}
        return cls(**saved | typed)


class Simulator(Protocol):
    @property
    def fingerprint(self) -> str:
        """Changes whenever the same inputs might give other outputs."""

    def resolve(self, inputs: Quantities) -> Quantities:
        """The inputs that decide the outputs: defaults filled in, unused ones left out."""

    def run(self, inputs: Quantities, folder: Path, pictures: bool = False) -> Outcome:
        """Solve once, in a worker process that turns any exception into a failure."""


def quantities(saved: Mapping[str, Any]) -> dict[str, Quantity]:
    return {name: Quantity(*pair) for name, pair in saved.items()}


def output(value: object, unit: str) -> Quantity:
    """An output as plain data. What is not a finite number is kept as text, to be shown."""
    if isinstance(value, bool):
        return Quantity(value)
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    return Quantity(number, unit) if math.isfinite(number) else Quantity(str(value)[:200])


def digest(*parts: object) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
