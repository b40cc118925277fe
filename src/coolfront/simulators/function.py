"""The user's Python function as a simulator."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, Literal, Self

from coolfront.errors import InputError, SolverError, nearest_hint
from coolfront.simulators.base import Outcome, Quantities, digest, output, texts_in
from coolfront.simulators.digests import are_alike
from coolfront.simulators.sources import names_defined, source_digests
from coolfront.simulators.used_files import Search
from coolfront.simulators.version import Version

Function = Callable[[dict[str, Any]], Any]

# In a worker: each function, with the digests of its files as it first found them.
_imported: dict[tuple[Path, str], tuple[Function, dict[str, str]]] = {}


@dataclass(frozen=True)
class FunctionSimulator:
    """`units` says in which unit the function returns each output that is a response.

    `ignored` holds the files that belong to the study, and so never to the solver.
    """

    file: Path
    function: str
    directory: Path
    units: Mapping[str, str]
    ignored: tuple[Path, ...]
    kind: Literal["python"] = "python"

    @classmethod
    def load(
        cls, reference: str, directory: Path, units: Mapping[str, str], ignored: tuple[Path, ...]
    ) -> Self:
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
        return cls(file, function, directory, units, ignored)

    @property
    def fingerprint(self) -> str:
        return self.version({}).fingerprint

    @property
    def script(self) -> str:
        """The function's file, by its name in the study."""
        is_inside = self.file.is_relative_to(self.directory)
        return (self.file.relative_to(self.directory) if is_inside else self.file).as_posix()

    def version(self, inputs: Quantities) -> Version:
        used = Search(self.directory, self.ignored, texts_in(inputs)).follow([self.script])
        return Version.of(f"python {self.function}", used)

    def short_fingerprints(self, cases: Iterable[Path]) -> set[str]:
        """What a store that keeps one digest for the whole solver would hold for today's."""
        return {f"python {self.function} {digest(source_digests(self.file))}"}

    def resolve(self, inputs: Quantities) -> Quantities:
        return inputs

    def run(self, inputs: Quantities, folder: Path, pictures: bool = False) -> Outcome:
        os.chdir(self.directory)
        simulate = self._function(self.version(inputs))
        returned = simulate({name: given.value for name, given in inputs.items()})
        if not isinstance(returned, Mapping):
            kind = type(returned).__name__
            return Outcome(failure=f"{self.function} returned a {kind}, not a dict of outputs.")
        return Outcome({str(n): output(v, self.units.get(n, "")) for n, v in returned.items()})

    def _function(self, version: Version) -> Function:
        """It is imported anew when a file has changed, since a module may keep what it read."""
        files = {**version.scripts, **version.data}
        files = {name: found for name, found in files.items() if name not in version.outputs}
        function, seen = _imported.get((self.file, self.function), (None, {}))
        if function is None or not all(are_alike(seen.get(n, x), x) for n, x in files.items()):
            scripts = {Path(os.path.normpath(self.directory / name)) for name in version.scripts}
            function, seen = _import(self.file, self.function, scripts), {}
        _imported[self.file, self.function] = function, files | seen
        return function


def _import(file: Path, function: str, scripts: set[Path]) -> Function:
    # Cached bytecode misses an edit that keeps the file's size and falls in the same second.
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(file.parent))
    # A Dask worker's process serves one study after another.
    for loaded, module in list(sys.modules.items()):
        source = Path(getattr(module, "__file__", None) or "")
        package = file.parent / loaded.partition(".")[0]
        is_beside = source.is_relative_to(package) or source == file.with_stem(loaded)
        if is_beside or Path(os.path.normpath(source.absolute())) in scripts:
            del sys.modules[loaded]
    name = file.stem if file.stem not in sys.modules else f"user_{file.stem}"
    spec = spec_from_file_location(name, file)
    if spec is None or spec.loader is None:
        raise SolverError(f"{file} cannot be imported.")
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, function)  # type: ignore[no-any-return]
