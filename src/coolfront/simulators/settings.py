"""The [simulator] section of a study."""

from pathlib import Path
from typing import Any, Self

from pydantic import field_validator, model_validator

from coolfront.errors import InputError, at_entry
from coolfront.physics.catalogue import load_model
from coolfront.problem.entry import Entry
from coolfront.problem.problem import Entries
from coolfront.problem.units import Quantity, split_quantity
from coolfront.simulators.base import Simulator
from coolfront.simulators.builtin import ModelSimulator
from coolfront.simulators.function import FunctionSimulator


class SimulatorSettings(Entry):
    model: str | None = None
    python: str | None = None
    timeout: float | None = None

    @field_validator("timeout", mode="before")
    @classmethod
    def _in_seconds(cls, written: Any) -> Any:
        return seconds(written)

    @model_validator(mode="after")
    def _names_one_kind(self) -> Self:
        if (self.model is None) == (self.python is None):
            raise InputError(
                "give exactly one of `model` and `python`, or remove the section to run by hand."
            )
        return self

    def build(self, entries: Entries, directory: Path) -> tuple[Simulator, Entries]:
        """The simulator, and the entries with whatever it declares filled in."""
        if self.model is not None:
            with at_entry("simulator", "model"):
                load_model(self.model)
            simulator = ModelSimulator(self.model)
            return simulator, simulator.declare(entries)
        units = {r.output or n: r.unit for n, r in entries.responses.items() if not r.formula}
        with at_entry("simulator", "python"):
            return FunctionSimulator.load(self.python or "", directory, units), entries


def seconds(written: object) -> float:
    """A duration given as "2 h", or as a number of seconds."""
    duration = Quantity(*split_quantity(str(written)) or (0.0,))
    if duration.value <= 0:
        raise InputError(f'{written!r} is not a length of time. Write it like "90 s" or "2 h".')
    return float(duration.to("s"))
