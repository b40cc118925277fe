"""A table that has been read, and what can be asked of it."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

from coolfront.errors import InputError
from coolfront.problem.units import tidy
from coolfront.tables.bookkeeping import keeps_books
from coolfront.tables.cell_units import figure_in, in_unit_of_column, number_in
from coolfront.tables.cells import (
    Figure,
    StoredPercentage,
    decimal_marks,
    is_blank,
    is_failure,
    is_quantity,
    is_word,
    readings,
)
from coolfront.tables.headers import WORKBENCH_ID, Column, fold
from coolfront.tables.records import Dialect
from coolfront.tables.status import Ending, judge_of

_NUMBERED = re.compile(r"(\D*|\d+\.)(\d{1,15})(?: \(Current\))?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{1,4}([./-])(\d\d?|[A-Za-z]{3})\1\d{2,4}\b")


@dataclass(frozen=True)
class Row:
    """`failure` says why the ending is not a good one."""

    line: int
    cells: tuple[str, ...]
    ending: Ending = Ending.GOOD
    failure: str | None = None


@dataclass(frozen=True)
class Form:
    """What it takes to write more rows the way the file has them."""

    dialect: Dialect = field(default_factory=Dialect)
    heading: tuple[tuple[str, ...], ...] = ()  # the lines above the rows
    slots: tuple[int | None, ...] = ()  # the column at each position of a line; None if unused
    decimal_marks: frozenset[str] = frozenset()
    has_units_row: bool = False  # as the heading's last line


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    label: Column | None
    skipped: tuple[int, ...] = ()  # lines under the header that were taken for notes or totals
    form: Form = field(default_factory=Form, repr=False)
    is_frame: bool = False  # it came from a data frame, and from no file

    @property
    def encoding(self) -> str | None:
        """The codec that the file was read with, as `read_table` takes it. A workbook has none."""
        return None if self.form.dialect.is_workbook else self.form.dialect.encoding

    def find(self, name: str) -> Column | None:
        """The column of this name, header or Workbench id. "T#2" is the second one named T."""
        matches = self._matches(name)
        if not matches and (numbered := re.fullmatch(r"(.+?)\s*#([1-9]\d{0,3})", name)):
            matches = self._matches(numbered[1])[int(numbered[2]) - 1 :][:1]
        if len(matches) > 1:
            found = ", ".join(f"'{c.header}' (column {c.index + 1})" for c in matches)
            is_repeated = len({column.name for column in matches}) == 1
            raise InputError(
                f"{self.path}: the column name '{name}' is "
                f"{'repeated' if is_repeated else 'ambiguous'}: it fits {found}. Rename one, or "
                f'pick one by its place among these, as in column = "{name}#2".'
            )
        return matches[0] if matches else None

    def has(self, name: str) -> bool:
        """Whether one or more columns go by this very name, however it is capitalised or spaced."""
        return any(name.endswith("_") <= c.name.endswith("_") for c in self._matches(name))

    def cells(self, column: Column) -> list[str]:
        return [row.cells[column.index] for row in self.rows]

    def title_of(self, column: Column) -> str:
        """The name by which `find` finds this column and no other."""
        twins = [other for other in self.columns if other.name == column.name]
        return f"{column.name}#{twins.index(column) + 1}" if len(twins) > 1 else column.name

    def numbers(self, column: Column, lenient: bool = False) -> list[float | None]:
        """One value per row: None for a blank, NaN for a failure marker or, if `lenient`, text."""
        cells = self.cells(column)
        marks = decimal_marks(number_in(cell, column) for cell in cells) or self.form.decimal_marks
        values: list[float | None] = []
        for row, cell in zip(self.rows, cells, strict=True):
            try:
                values.append(_value(cell, column, marks))
            except ValueError as error:
                if lenient:
                    values.append(math.nan)
                    continue
                place = f"{'row' if self.form.dialect.is_workbook else 'line'} {row.line}"
                raise InputError(
                    f"{self.path}, {place}, column '{column.name}': '{cell[:60]}' {error}"
                ) from None
        return values

    def is_numeric(self, column: Column) -> bool:
        """Whether numbers prevail, so that `numbers` names a typo. An empty column counts."""
        values = [cell for cell in self.cells(column) if not (is_blank(cell) or is_failure(cell))]
        numeric = [bool(figure_in(cell, column)) or is_quantity(cell) for cell in values]
        return 2 * sum(numeric) >= len(numeric)

    def is_bookkeeping(self, column: Column) -> bool:
        filled = [cell for cell in self.cells(column) if cell]
        is_dates = bool(filled) and all(map(_DATE.match, filled))
        is_status = judge_of(column, filled) is not None
        return column == self.label or keeps_books(column, filled) or is_dates or is_status

    def holds_fractions(self, column: Column) -> bool:
        """Whether its numbers are fractions of one, which its cells show as percentages."""
        is_stored = any(isinstance(cell, StoredPercentage) for cell in self.cells(column))
        return column.shows_percentages or (is_stored and not column.is_in_percent)

    def next_labels(self, count: int) -> list[str]:
        """Labels that no row has, continuing the pattern of the last ones if they have one."""
        labels = [cell for cell in self.cells(self.label) if cell] if self.label else []
        numbered = [match for label in labels if (match := _NUMBERED.fullmatch(label))]
        stem, digits = "next", 1
        if numbered and (numbered[-1][0] == labels[-1] or 2 * len(numbered) >= len(labels)):
            stem, digits = numbered[-1][1], len(numbered[-1][2])
        elif labels == ["Base DP"]:
            stem = "DP"
        last = max((int(m[2]) for m in numbered if fold(m[1]) == fold(stem)), default=0)
        return [f"{stem}{last + step:0{digits}}" for step in range(1, count + 1)]

    def _matches(self, name: str) -> list[Column]:
        for spell in (str.strip, fold):
            for aliases in (_own_names, _other_names):
                matches = [c for c in self.columns if spell(name) in map(spell, aliases(c))]
                if matches and spell(name):
                    return matches
        return []


def _value(cell: str, column: Column, marks: set[str] | frozenset[str]) -> float | None:
    if isinstance(cell, StoredPercentage) and column.is_in_percent:
        return tidy(100 * float(cell))
    number, unit, _ = figure_in(cell, column) or Figure(cell)
    value = _number(number, marks)
    return value if value is None or math.isnan(value) else in_unit_of_column(value, unit, column)


def _number(cell: str, marks: set[str] | frozenset[str]) -> float | None:
    values = readings(cell)
    if not values:
        if is_failure(cell):
            return math.nan
        if is_blank(cell):
            return None
        unit_hint = "" if is_word(cell) else " A unit belongs in the header, as in w [mm]."
        raise ValueError(
            f"is not a number. Correct it, leave it blank, or write 'failed'.{unit_hint}"
        )
    if len(set(values.values())) == 1:
        value = next(iter(values.values()))
    elif "," in cell and marks == {","}:
        value = values[","]
    elif "." in cell and "," not in marks:
        value = values["."]
    else:
        small, large = sorted(values.values(), key=abs)
        raise ValueError(
            f"is ambiguous: the mark may be a decimal mark ({small:g}) or separate thousands "
            f"({large:g}). Write {cell}0 for the first or {large:g} for the second."
        )
    return value if math.isfinite(value) else math.nan


def _own_names(column: Column) -> list[str]:
    # A unit in doubt was added to the name, and the bare header must not get round it.
    is_in_doubt = column.name.startswith(f"{column.header} [")
    return [column.name] if is_in_doubt else [column.name, column.header]


def _other_names(column: Column) -> list[str]:
    name, unit = column.name, column.unit
    names = [re.sub(r"(?i)-op$", "", name), f"{name}-op", name.removeprefix("$")]
    if unit:
        names += [f"{name} [{unit}]", f"{name}_{unit.replace('/', '_')}"]
    if prefix := WORKBENCH_ID.match(column.header):
        names.append(prefix[1])
    return names
