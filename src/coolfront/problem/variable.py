"""One design variable: a range, ordered levels or unordered choices.

In arrays, a number stands in the variable's own unit and a choice is its index. A *unit
coordinate* is a position in [0, 1] along the variable, in which every level or choice has equal
room.
"""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from coolfront.arrays import Floats, Mask
from coolfront.errors import InputError, nearest_hint
from coolfront.problem.quantities import sole_element
from coolfront.problem.tolerance import Toleranced
from coolfront.problem.units import Quantity, tidy


class Anchors(tuple[tuple[tuple[float, ...], ...], ...]):
    """The value of a shape: for each fin, three numbers for each anchor. As text it is JSON."""

    @classmethod
    def of(cls, fins: Sequence[Floats]) -> Self:
        return cls(tuple(map(tuple, fin.tolist())) for fin in fins)

    def __str__(self) -> str:
        return json.dumps(self, separators=(",", ":"))


Value = int | float | str | Anchors

# Spreadsheets and solvers hand numbers back rounded to about six digits.
_ROUNDING = 1e-5


def as_list(written: Any) -> Any:
    return written if isinstance(written, list) else [written]


class Variable(Toleranced):
    """`unused_if` names other variables, and their values for which this one does not apply."""

    dtype: ClassVar[type] = float  # of its values in arrays
    derived_names: ClassVar[tuple[str, ...]] = ()

    range: list[float] | None = None
    levels: list[float] | None = None
    choices: list[str] | None = None
    step: Annotated[float, Field(gt=0)] | None = None
    scale: Literal["linear", "log"] = "linear"
    unused_if: dict[str, Annotated[list[Any], BeforeValidator(as_list)]] | None = None

    @model_validator(mode="after")
    def _is_well_posed(self) -> Self:
        self._check()
        return self

    def _check(self) -> None:
        given = [values for values in (self.range, self.levels, self.choices) if values is not None]
        if len(given) != 1:
            raise InputError("give exactly one of `range`, `levels` and `choices`.")
        if self.range is not None and (len(self.range) != 2 or self.range[0] >= self.range[1]):
            raise InputError(f"the range is {self.range}. Write [low, high] with low below high.")
        if len(set(given[0])) != len(given[0]):
            raise InputError(f"{given[0]} repeats a value. List each once.")
        if not given[0]:
            raise InputError("the list is empty. Give at least one value.")
        if self.step is not None and self.range is None:
            raise InputError("`step` goes with a `range`. Remove it.")
        if self.step is not None and self.count == 1:
            raise InputError(f"the step, {self.step:g}, is larger than the range. Make it smaller.")
        if self.choices is not None and (self.unit or self.scale == "log"):
            raise InputError("choices are names and have no `unit` or `scale`. Use `levels`.")
        if self.scale == "log" and self.low <= 0:
            raise InputError(f"a log scale needs values above 0, not {self.low:g}. Remove `scale`.")

    @property
    def low(self) -> float:
        return min(self.range or self.levels or [0.0])

    @property
    def high(self) -> float:
        return len(self.choices) - 1.0 if self.choices else max(self.range or self.levels or [])

    @property
    def count(self) -> int | None:
        """How many values the variable can take; None if it is continuous."""
        if self.step:
            return math.floor((self.high - self.low) / self.step + 1e-9) + 1
        return None if self.range else len(self.levels or self.choices or [])

    @property
    def is_integer(self) -> bool:
        anchors = [self.low, self.step] if self.step else self.levels
        return anchors is not None and all(float(anchor).is_integer() for anchor in anchors)

    @property
    def stand_in(self) -> float:
        """The value that arrays and solvers hold where the variable is unused."""
        return self.from_unit_cube(np.array([0.0 if self.choices else 0.5])).item()

    def from_unit_cube(self, coordinates: Floats) -> Floats:
        """The allowed values at these unit coordinates."""
        coordinates = np.clip(coordinates, 0, 1)
        count = self.count
        if count is not None and not (self.step and self.scale == "log"):
            return self.nth(np.minimum(np.floor(coordinates * count), count - 1))
        if self.scale == "log":
            return self.snap(self.low * (self.high / self.low) ** coordinates)
        return self.snap(self.low + (self.high - self.low) * coordinates)

    def to_unit_cube(self, values: Floats) -> Floats:
        count = self.count
        if self.range and self.scale == "log":
            floor = self.low * 1e-9  # a run outside today's bounds may be at or below zero
            return np.log(np.maximum(values, floor) / self.low) / math.log(self.high / self.low)
        if count is None:
            return (values - self.low) / (self.high - self.low)
        return (self._position(values) + 0.5) / count

    def nth(self, index: Floats) -> Floats:
        """The values of a discrete variable, by rank."""
        if self.levels:
            return np.asarray(np.sort(self.levels)[index.astype(int)])
        return self.low + index * (self.step or 1.0)

    def snap(self, values: Floats) -> Floats:
        """The nearest allowed values. A continuous one is cut to about four digits of its range."""
        if self.count is not None:
            return self.nth(np.clip(np.round(self._position(values)), 0, self.count - 1))
        size = values if self.scale == "log" else self.high - self.low
        size = np.minimum(size, self.high - self.low)
        quantum = 10.0 ** (np.floor(np.log10(size) + 1e-9) - 3)
        return np.asarray(np.clip(np.round(values / quantum) * quantum, self.low, self.high))

    def allows(self, values: Floats) -> Mask:
        """Which values lie within the bounds and, for `levels`, on a level."""
        nearest = self.snap(values) if self.levels else np.clip(values, self.low, self.high)
        return np.abs(values - nearest) <= self._rounding(nearest)

    def same(self, first: Floats, second: Floats) -> Mask:
        """Whether two values are one setting, give or take rounding."""
        if self.count is None:
            gap = np.abs(self.to_unit_cube(first) - self.to_unit_cube(second))
            return (gap <= 5e-4) | (np.abs(first - second) <= self._rounding(first))
        return np.abs(first - second) <= np.minimum(self._rounding(first), (self.step or 1) / 4)

    def encode(self, value: object) -> float:
        if self.choices is None:
            value = sole_element(value)
            if isinstance(value, bool) or not isinstance(value, int | float | np.number):
                raise InputError(f"{value!r} is not a number.")
            if not math.isfinite(value):
                raise InputError(f"{value} is not a finite number.")
            return float(value)
        if value not in self.choices:
            hint = nearest_hint(str(value), self.choices)
            raise InputError(f"{value!r} is not one of the choices. {hint}")
        return float(self.choices.index(str(value)))

    def decode(self, number: float) -> Value:
        """The value as a user and a solver see it: 5 and not 5.0, 8.3 and not 8.300000000000001."""
        if self.choices is not None:
            return self.choices[int(number)]
        number = tidy(number)
        return int(number) if self.is_integer and number.is_integer() else number

    def derived_inputs(self, value: Any) -> dict[str, Quantity]:
        """What a solver is given beside the value itself, under the `derived_names`."""
        return {}

    def pictures(self, value: Any) -> list[Path | IO[bytes]]:
        """Files that show the value to a user."""
        return []

    def _position(self, values: Floats) -> Floats:
        if self.levels:
            return np.interp(values, np.sort(self.levels), np.arange(len(self.levels)))
        return (values - self.low) / (self.step or 1.0)

    def _rounding(self, values: Floats) -> Floats:
        span = self.high - self.low or abs(self.high)
        return np.minimum(_ROUNDING * np.abs(values) + 1e-12 * span, 1e-2 * span)
