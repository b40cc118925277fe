"""A built-in model as a simulator."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import ValidationError

from coolfront.errors import SolverError, at_entry
from coolfront.files import replace_file
from coolfront.physics.catalogue import load_model
from coolfront.physics.model import Accuracy, Model, OnlyWith, Solution
from coolfront.problem.entry import explain
from coolfront.problem.quantities import Quantities, digest, output
from coolfront.problem.units import Quantity
from coolfront.processes.outcome import Outcome
from coolfront.sources.model.inputs import ModelInputs
from coolfront.sources.simulator import Simulator, SimulatorSettings
from coolfront.sources.tracking.version import Version

if TYPE_CHECKING:
    from coolfront.problem.entries import Entries


class ModelSettings(SimulatorSettings):
    model: str


@dataclass(frozen=True, kw_only=True)
class ModelSimulator(Simulator):
    Settings = ModelSettings
    speaks_plain_numbers = False
    is_built_in = True
    threads = 1  # our solvers gain nothing from more, and lose fivefold if a core is busy

    name: str
    mesh_refinement: int | float = 1

    @classmethod
    def load(cls, settings: ModelSettings, entries: "Entries", **shared: Any) -> Self:
        with at_entry("simulator", "model"):
            load_model(settings.model)
        return cls(name=settings.model, **shared)

    @property
    def model(self) -> Model:
        return self._inputs.model

    def version(self, inputs: Quantities) -> Version:
        return Version(f"model {self.name} {self.model.version}")

    def run(self, inputs: Quantities, folder: Path, pictures: bool = False) -> Outcome:
        try:
            solution = self._solve(inputs)
            units = self.model.outputs
            if undeclared := ", ".join(sorted(solution.outputs.keys() - units.keys())):
                reason = f"the {self.name} model gave {undeclared}, which its `outputs` lack."
                return Outcome(failure=reason, fault="setup")
            outputs = {name: output(v, units[name].solver) for name, v in solution.outputs.items()}
            self.accuracy(self.version(inputs).fingerprint, self.resolve(inputs), outputs)
        except ValidationError as error:
            return Outcome(failure=explain(error, self.model.case).reason)
        except SolverError as error:
            return Outcome(failure=str(error))
        files = solution.draw(folder) if pictures else []
        return Outcome(outputs, files=tuple(file.name for file in files))

    def declare(self, entries: "Entries") -> "Entries":
        from coolfront.sources.model.declaration import declare

        return declare(self._inputs, entries)

    def resolve(self, inputs: Quantities) -> Quantities:
        own = self._inputs
        values = own.values(inputs)
        with suppress(ValidationError):  # `run` reports it; the inputs as given will do here
            values = own.case_of(values).model_dump()
        return {name: Quantity(value, own.unit_of(name).solver) for name, value in values.items()}

    @property
    def input_names(self) -> Collection[str]:
        return self.model.case.model_fields

    @property
    def output_names(self) -> Collection[str]:
        return self.model.outputs

    def ignored_inputs(self, values: dict[str, Any]) -> set[str]:
        fields = self.model.case.model_fields
        return {
            name
            for name in values.keys() & fields.keys()
            for need in fields[name].metadata
            if isinstance(need, OnlyWith)
            and values.get(need.name, fields[need.name].default) not in need.values
        }

    def outdated(self, fingerprint: str, inputs: Quantities) -> str | None:
        model, _, number = fingerprint.rpartition(" ")
        if model != f"model {self.name}":
            return None
        if int(number) > self.model.version:
            return "they were made by a newer coolfront, whose model gives other answers"
        if int(number) == self.model.version:
            return ""
        return self.model.outdated(int(number), self._inputs.values(inputs))

    def accuracy(
        self, fingerprint: str, inputs: Quantities, outputs: Quantities
    ) -> Accuracy | None:
        # Another solver's solve may have been kept by the user's word.
        if self.model.accuracy is None or self.outdated(fingerprint, inputs) is None:
            return None
        numbers = {name: found.value for name, found in outputs.items() if found.is_number}
        return self.model.accuracy(self._inputs.values(inputs), numbers)

    def mesh_study(self) -> dict[float, Simulator]:
        return {mesh: replace(self, mesh_refinement=mesh) for mesh in self.model.meshes}

    def refines_quickly(self, inputs: Quantities) -> bool:
        return self.model.refines_quickly(self._inputs.values(inputs))

    def export(self, inputs: Quantities, folder: Path) -> None:
        if self.model.export is not None:
            self.model.export(self._inputs.case(inputs), folder)

    def illustrate(self, inputs: Quantities, folder: Path) -> None:
        self.run(inputs, folder, pictures=True)

    def compare(self, inputs: Quantities, out: Path) -> tuple[str, bytes] | None:
        """It is slow, so the results folder keeps it."""
        if self.model.compare is None:
            return None
        key = digest(self.version(inputs).fingerprint, self.resolve(inputs))
        path = out / ".comparison.json"
        if not path.is_file() or key.encode() not in path.read_bytes():
            note, picture = "", b""
            with suppress(SolverError):
                note, picture = self.model.compare(self._inputs.case(inputs))
            replace_file(path, json.dumps({key: [note, picture.hex()]}))
        note, digits = json.loads(path.read_bytes())[key]
        return (note, bytes.fromhex(digits)) if note else None

    def paint(self, inputs: Quantities, axes: Any) -> bool:
        if self.model.paint is None:
            return False
        try:
            solution = self._solve(inputs)
        except (SolverError, ValueError):  # a table's row need not be one that our solver takes
            return False
        self.model.paint(solution, axes)
        return True

    def symmetries(self, inputs: Mapping[str, Any]) -> tuple[str, ...]:
        return self.model.symmetries(inputs)

    @property
    def _inputs(self) -> ModelInputs:
        return ModelInputs(self.name, self.directory)

    def _solve(self, inputs: Quantities) -> Solution:
        return self.model.solve(self._inputs.case(inputs), mesh_refinement=self.mesh_refinement)
