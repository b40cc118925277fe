"""What a built-in solver declares so that a study can drive it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


@dataclass(frozen=True)
class Unit:
    """Annotates an input or output: `Annotated[float, Unit("m", bare="mm")]`.

    `solver` is the unit of the Python value, in pint's spelling. A temperature is "degC" and a
    temperature difference is "K". `bare` is what a study means by a number without a unit, where
    that differs.
    """

    solver: str
    bare: str | None = None


@dataclass(frozen=True)
class CurrentProfile:
    """Annotates rows of [time in s, discharge current in A], for which a study may name a log."""


@dataclass(frozen=True)
class OnlyWith:
    """Annotates an input that a solve ignores unless the input `name` has one of these `values`."""

    name: str
    values: tuple[str, ...]


def within(low: float, high: float) -> AfterValidator:
    """Annotates an input with the range over which the solver has been checked."""

    def check(value: float, info: ValidationInfo) -> float:
        # The ends of a study's log scale come back with rounding.
        if not low * (1 - 1e-9) <= value <= high * (1 + 1e-9):
            raise ValueError(
                f"{info.field_name} is {value:g}, but the solver supports {low:g} to {high:g}. "
                "Choose a value in that range."
            )
        return value

    return AfterValidator(check)


class Case(BaseModel):
    """The inputs of one solve. Each field is an input that a study may set by name."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Solution(Protocol):
    @property
    def outputs(self) -> Mapping[str, float]:
        """Values by name, in the units that the model declares."""

    def draw(self, folder: Path) -> list[Path]:
        """Write pictures of the fields into an existing folder and return their paths."""


class Solver(Protocol):
    def __call__(self, case: Any, /, *, mesh_refinement: Any = 1) -> Solution:
        """A `mesh_refinement` of k makes every cell k times smaller in each direction."""


@dataclass(frozen=True)
class Accuracy:
    """How far the outputs of one solve may be from the truth.

    `bands` gives each output's half-width in its solver unit, which for a temperature is K. An
    output without one is exact. `regime` completes the sentence "The model ..." with the evidence
    for those bands, and with this solve's own figures where they lie beyond the checks.
    """

    basis: Literal["checked", "correlations"]
    bands: Mapping[str, float]
    regime: str


@dataclass(frozen=True)
class Model:
    """A solver with its declared inputs and outputs.

    `solve` raises SolverError when it has no right answer for the case. Raise `version` whenever
    the answers change: studies then set aside the runs that `outdated` objects to.
    """

    version: int
    case: type[Case]
    outputs: Mapping[str, Unit]
    solve: Solver
    # Judges a solve by its inputs and outputs alone, so stored runs are judged by today's
    # evidence. It raises SolverError where the model has no basis at all.
    accuracy: Callable[[Mapping[str, Any], Mapping[str, float]], Accuracy] | None = None
    # Why a solve of an earlier version, with these inputs, no longer holds; empty if it does.
    outdated: Callable[[int, Mapping[str, Any]], str] = lambda version, inputs: (
        "the model's answers have changed"
    )
    # The refinements of a mesh study: each twice the last, and one of them the default, 1.
    meshes: tuple[float, float, float] = (1, 2, 4)
    # Whether a solve of these inputs on the next finer mesh takes only seconds. A study then checks
    # its pick there by itself. Inputs that the study leaves at their defaults are missing.
    refines_quickly: Callable[[Mapping[str, Any]], bool] = lambda inputs: False
    # Writes a case's geometry for CAD into an existing folder, without solving it.
    export: Callable[[Any, Path], list[Path]] | None = None
    # What may be done to the outlines at no change in the outputs: "mirror" them in y = 0, or
    # "slide" them a little. It is given a study's inputs, with None for each variable.
    symmetries: Callable[[Mapping[str, Any]], tuple[str, ...]] = lambda inputs: ()
    # Solves a recommended shape beside conventional ones. It gives a sentence and a PNG picture.
    compare: Callable[[Any], tuple[str, bytes]] | None = None
    # Paints a solution's main field on matplotlib axes, for a gallery of shapes.
    paint: Callable[[Any, Any], None] | None = None

    def __post_init__(self) -> None:
        if type(self.version) is not int:
            raise TypeError(f"`version` must be a whole number, not {self.version!r}.")
        if not (isinstance(self.case, type) and issubclass(self.case, Case)):
            raise TypeError(f"`case` must be a subclass of Case, not {self.case!r}.")
        if bare := [name for name, unit in self.outputs.items() if not isinstance(unit, Unit)]:
            raise TypeError(f'the output {bare[0]} needs a Unit, such as Unit("K").')
