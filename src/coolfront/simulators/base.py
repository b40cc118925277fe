"""What every simulator takes and gives."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, Protocol, Self

from coolfront.files import replace_file
from coolfront.problem.units import Quantity

Quantities = Mapping[str, Quantity]

LOG_FILE = "log.txt"
_OUTCOME_FILE = "outcome.json"


@dataclass(frozen=True)
class Outcome:
    """Outputs with their units, or the reason why there are none.

    `checks` holds what the solver says of its own answer, and `files` names pictures and fields
    in the run's folder. `retry` marks a failure that was not the design's fault.
    """

    outputs: Quantities = field(default_factory=dict)
    failure: str | None = None
    checks: Mapping[str, float | bool] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    retry: bool = False

    def save(self, folder: Path) -> None:
        """Leave the outcome in the run's folder, where it outlives the coordinator."""
        replace_file(folder / _OUTCOME_FILE, json.dumps(vars(self), indent=1))

    @classmethod
    def find(cls, folder: Path) -> Self | None:
        try:
            saved = json.loads((folder / _OUTCOME_FILE).read_bytes())
        except FileNotFoundError:
            return None
        outputs = quantities(saved["outputs"])
        return cls(
            outputs, saved["failure"], saved["checks"], tuple(saved["files"]), saved["retry"]
        )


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
    try:
        number = math.nan if isinstance(value, str | bytes) else float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    return Quantity(number, unit) if math.isfinite(number) else Quantity(str(value)[:200])


def digest(*parts: object) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
