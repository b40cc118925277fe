"""Inputs that are a small table, such as a pump's curve, which a study may also give as a file."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pydantic import BeforeValidator, PlainSerializer

from coolfront.errors import InputError
from coolfront.physics.model import Unit
from coolfront.problem.units import convert, split_quantity

Rows = list[list[float]]


@dataclass(frozen=True)
class Column:
    """`names` find it in a file: in lower case and without gaps, the preferred one first.

    A table may leave out a column that has a `default`.
    """

    key: str
    unit: Unit
    names: str
    lowest: float = 0
    highest: float = math.inf
    default: float | None = None

    def number(self, written: Any) -> float:
        """From a number in the solver's unit, or from text with a unit."""
        value = in_unit(written, self.unit.solver) if isinstance(written, str) else written
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise ValueError(f"the {self.key} is {written!r}. Write a number.")
        if not self.lowest <= value <= self.highest:
            span = f"{self.lowest:g} to {self.highest:g} {self.unit.solver}".strip()
            wanted = "at least 0" if self.highest == math.inf else f"from {span}"
            shown = written if isinstance(written, str) else f"{value:g} {self.unit.solver}".strip()
            raise ValueError(f"the {self.key} is {shown}, and must be {wanted}.")
        return float(value)


@dataclass(frozen=True)
class Tabulated:
    """Annotates an input as rows of these columns, together with its `reader` and `writer`.

    An input that `may_be_a_number` then has one value for the last column. A file that
    `may_hold_several` has a column of names, of which "FILE#NAME" picks one.
    """

    columns: tuple[Column, ...]
    may_be_a_number: bool = False
    may_hold_several: bool = False

    @property
    def reader(self) -> BeforeValidator:
        return BeforeValidator(self._read)

    @property
    def writer(self) -> PlainSerializer:
        """Stored rows carry their units, since a study reads bare numbers in other ones."""
        return PlainSerializer(self._written)

    def columns_of(self, row: object) -> tuple[Column, ...]:
        """A short row leaves out the last column that has a default."""
        optional = [column for column in self.columns if column.default is not None]
        shorter = tuple(column for column in self.columns if column not in optional[-1:])
        for columns in (self.columns, shorter):
            if isinstance(row, list | tuple) and len(row) == len(columns):
                return columns
        keys = ", ".join(column.key for column in self.columns)
        raise InputError(f"{row!r} is not a row of [{keys}].")

    def _read(self, written: Any) -> Any:
        if not isinstance(written, list | tuple):
            is_number = self.may_be_a_number and not isinstance(written, dict)
            if written is None or is_number:
                return self.columns[-1].number(written) if is_number else None
            self.columns_of(written)
        if len(written) < 2:
            raise ValueError("a table needs two or more rows.")
        rows = []
        for number, row in enumerate(written, start=1):
            given = dict(zip(self.columns_of(row), row, strict=True))
            try:
                rows.append([c.number(given.get(c, c.default)) for c in self.columns])
            except ValueError as error:
                raise ValueError(f"in row {number}, {error}") from error
        return rows

    def _written(self, rows: Any) -> Any:
        if not isinstance(rows, list):
            return rows
        units = [column.unit.solver for column in self.columns]
        return [[f"{x!r} {u}" if u else x for x, u in zip(row, units, strict=True)] for row in rows]


def in_unit(text: str, unit: str) -> float:
    """The value of text such as "40 mm". A temperature is not a difference."""
    number, given = split_quantity(text) or (0.0, "")
    if not given:
        example = "40 " + {"m": "mm", "": "%"}.get(unit, unit)
        raise ValueError(f"'{text}' is not a number with a unit. Write it like \"{example}\".")
    return number if given == unit else convert(number, given, unit or "1", difference=False)


def by_rising_flow(rows: Rows, name: str, written: Callable[[float], str]) -> Rows:
    """A pump's or a fan's curve. Raises ValueError if it has two rows at one flow."""
    rows = sorted(rows)
    for (flow, _), (same, _) in pairwise(rows):
        if flow == same:
            raise ValueError(f"{name} has two rows at {written(flow)}. Keep one.")
    return rows
