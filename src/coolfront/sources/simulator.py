"""What every simulator does. A new kind writes `load`, `version` and `run`; the rest has defaults.

Workers import every kind, so heavy packages are imported where they are used.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import BeforeValidator, field_validator

from coolfront.errors import InputError
from coolfront.physics.model import Accuracy
from coolfront.problem.entry import Entry
from coolfront.problem.quantities import Quantities
from coolfront.problem.units import Quantity, split_quantity
from coolfront.processes.outcome import Outcome
from coolfront.sources.tracking.version import Version

if TYPE_CHECKING:
    from coolfront.problem.entries import Entries


def _seconds(written: object) -> float:
    """A duration given as "2 h", as "02:00:00", or as a number of seconds."""
    if clock := re.fullmatch(r"(\d+):(\d\d):(\d\d)", str(written)):
        written = int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3])
    duration = Quantity(*split_quantity(str(written)) or (0.0,))
    if duration.value <= 0:
        raise InputError(f'{written!r} is not a length of time. Write it like "90 s" or "2 h".')
    return float(duration.to("s"))


Seconds = Annotated[float, BeforeValidator(_seconds)]


class SimulatorSettings(Entry):
    """The keys of [simulator] that every kind has. Each kind adds its own."""

    timeout: Seconds | None = None
    retry_on: str | None = None
    finer: Any = None  # the constants of a finer mesh or, for a built-in model, true or false

    @field_validator("retry_on")
    @classmethod
    def _is_a_pattern(cls, pattern: str) -> str:
        try:
            re.compile(pattern)
        except re.error as error:
            raise InputError(f"it is not a regular expression ({error}). Correct it.") from error
        return pattern


@dataclass(frozen=True, kw_only=True)
class Simulator:
    """A source that solves a design on request. Its fields go to a worker as JSON.

    `directory` is the study's, and `ignored` holds the study's own files, which are never the
    solver's. `units` gives each output's unit, for a solver that returns plain numbers.
    """

    Settings: ClassVar[type[SimulatorSettings]]
    is_automatic: ClassVar[bool] = True  # or else the user makes the runs
    is_portable: ClassVar[bool] = True  # whether it can be sent to another process
    speaks_plain_numbers: ClassVar[bool] = True  # and so cannot follow a change of units
    reads_monitors: ClassVar[bool] = False
    is_built_in: ClassVar[bool] = False  # and so quick, and able to draw its solves
    threads: ClassVar[int | None] = None  # for one solve; None shares out the cores
    if_unresponsive: ClassVar[str] = ""  # what to check if designs all give the same results

    directory: Path
    ignored: tuple[Path, ...] = ()
    units: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, settings: Any, entries: "Entries", **shared: Any) -> "Simulator":
        """From its `Settings`, refusing what cannot work. `shared` holds the three fields above."""
        raise NotImplementedError

    def version(self, inputs: Quantities) -> Version:
        """The solver as it is now. It changes whenever these inputs might give other outputs."""
        raise NotImplementedError

    def run(self, inputs: Quantities, folder: Path, pictures: bool = False) -> Outcome:
        """Solve once, in a worker that turns any exception into a failure."""
        raise NotImplementedError

    # Fitting it to a study

    def declare(self, entries: "Entries") -> "Entries":
        """The study's entries, checked against the solver, with whatever it knows filled in."""
        from coolfront.problem.checks import require_every_condition, require_one_unit_each

        require_every_condition(entries, set(entries.every_constant))
        require_one_unit_each(entries)
        return entries

    def check_results_folder(self, out: Path) -> None:
        """Refuse a place for the results that would get in the solver's way."""

    def resolve(self, inputs: Quantities) -> Quantities:
        """The inputs that decide the outputs: defaults filled in, unused ones left out."""
        return inputs

    @property
    def input_names(self) -> Collection[str]:
        """Those that it takes, whether the study gives them or not."""
        return ()

    @property
    def output_names(self) -> Collection[str]:
        """Those that it is known to give before it has run."""
        return ()

    def ignored_inputs(self, values: dict[str, Any]) -> set[str]:
        """Those of one solve's values that it would refuse as having no effect."""
        return set()

    # Knowing a solve again

    def join(self, folder: Path) -> Outcome:
        """Take over a solve whose worker was killed."""
        return Outcome(failure="its process was ended.", fault="lost")

    def after_solve(self, before: Version, inputs: Quantities, begun_ns: int) -> Version:
        """The version that a solve began with, and what happened to its files meanwhile."""
        return before.after_solve(self.version(inputs), self.directory, begun_ns)

    def outdated(self, fingerprint: str, inputs: Quantities) -> str | None:
        """Why a solve by another release of it does not hold: empty if it does, None if unknown."""
        return None

    def short_fingerprints(self, cases: Iterable[Path]) -> set[str]:
        """What a store that keeps one digest for the whole solver may hold for today's."""
        return {self.version({}).fingerprint}

    def read_later(
        self, folder: Path, outputs: Quantities, then: Version, needed: Collection[str]
    ) -> Outcome:
        """What a finished solve's folder holds beyond its `outputs`, or why it lacks one."""
        return Outcome()

    # What it can tell beyond its outputs

    def accuracy(
        self, fingerprint: str, inputs: Quantities, outputs: Quantities
    ) -> Accuracy | None:
        """Of a solve with its inputs as stored. It raises SolverError where there is no basis."""
        return None

    def mesh_study(self) -> dict[float, "Simulator"]:
        """The same solver on three meshes, by their refinement."""
        raise InputError("--mesh-study is for built-in models. Vary your own mesh with --set.")

    def refines_quickly(self, inputs: Quantities) -> bool:
        """Whether a solve on the next finer mesh of its `mesh_study` takes only seconds."""
        return False

    def export(self, inputs: Quantities, folder: Path) -> None:
        """Write the geometry for CAD, without solving."""

    def illustrate(self, inputs: Quantities, folder: Path) -> None:
        """Write pictures of the fields, if one more solve is cheap."""

    def compare(self, inputs: Quantities, out: Path) -> tuple[str, bytes] | None:
        """A sentence and a picture that set a shape beside conventional ones."""
        return None

    def paint(self, inputs: Quantities, axes: Any) -> bool:
        """Paint the main field on matplotlib axes, if one more solve is cheap."""
        return False

    def symmetries(self, inputs: Mapping[str, Any]) -> tuple[str, ...]:
        """What may be done to a shape's outlines at no change in the outputs."""
        return ()


@dataclass(frozen=True, kw_only=True)
class ByHand(Simulator):
    """The reference of a study that names no solver: its user, who runs what it suggests."""

    is_automatic = speaks_plain_numbers = False
    reads_monitors = True

    def version(self, inputs: Quantities) -> Version:
        return Version("by hand")
