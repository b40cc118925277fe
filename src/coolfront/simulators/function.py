"""The user's Python function as a simulator."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, Literal, Self

from coolfront.errors import InputError, SolverError, nearest_hint
from coolfront.simulators.base import Outcome, Quantities, digest, output
from coolfront.simulators.sources import names_defined, source_digests


@dataclass(frozen=True)
class FunctionSimulator:
    """`units` says in which unit the function returns each output that is a response."""

    file: Path
    function: str
    directory: Path
    units: Mapping[str, str]
    fingerprint: str
    kind: Literal["python"] = "python"

    @classmethod
    def load(cls, reference: str, directory: Path, units: Mapping[str, str]) -> Self:
        """Check "file.py:function" without running any of it."""
        file_name, _, function = reference.rpartition(":")
        if not file_name.endswith(".py") or not function.isidentifier():
            raise InputError(f'"{reference}" must name a file and a function: "sim.py:simulate".')
        file = directory / file_name
        if not file.is_file():
            raise InputError(f"{file} does not exist. Paths are relative to the study file.")
        defined = names_defined(file)
        if function not in defined and "*" not in defined:
            hint = nearest_hint(function, defined)
            raise InputError(f"{file_name} does not define '{function}'. {hint}")
        return cls(file, function, directory, units, _fingerprint(file, function))

    def resolve(self, inputs: Quantities) -> Quantities:
        return inputs

    def run(self, inputs: Quantities, folder: Path, pictures: bool = False) -> Outcome:
        os.chdir(self.directory)
        if (simulate := _import(self.file, self.function, self.fingerprint)) is None:
            return Outcome(failure=f"{self.file.name} changed during the study.", fault="setup")
        returned = simulate({name: given.value for name, given in inputs.items()})
        if not isinstance(returned, Mapping):
            kind = type(returned).__name__
            return Outcome(failure=f"{self.function} returned a {kind}, not a dict of outputs.")
        return Outcome({str(n): output(v, self.units.get(n, "")) for n, v in returned.items()})


@cache
def _import(file: Path, function: str, fingerprint: str) -> Callable[[dict[str, Any]], Any] | None:
    """The function, unless its source is no longer the one that the runs are filed under."""
    if _fingerprint(file, function) != fingerprint:
        return None
    # Cached bytecode misses an edit that keeps the file's size and falls in the same second.
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(file.parent))
    # A Dask worker's process serves one study after another.
    for loaded, module in list(sys.modules.items()):
        source = Path(getattr(module, "__file__", None) or "")
        package = file.parent / loaded.partition(".")[0]
        if source.is_relative_to(package) or source == file.with_stem(loaded):
            del sys.modules[loaded]
    name = file.stem if file.stem not in sys.modules else f"user_{file.stem}"
    spec = spec_from_file_location(name, file)
    if spec is None or spec.loader is None:
        raise SolverError(f"{file} cannot be imported.")
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, function)  # type: ignore[no-any-return]


def _fingerprint(file: Path, function: str) -> str:
    return f"python {function} {digest(source_digests(file))}"
