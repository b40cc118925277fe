"""Reading a study's entries from the columns of a user's table."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from coolfront.errors import InputError, nearest_hint
from coolfront.problem.entry import Measured
from coolfront.problem.images import ImageVariable
from coolfront.problem.problem import Problem
from coolfront.problem.response import Response
from coolfront.problem.space import Design
from coolfront.problem.units import conversion, tidy
from coolfront.problem.variable import Value, Variable
from coolfront.tables import Column, Row, Table
from coolfront.tables.cells import is_blank, is_failure
from coolfront.tables.headers import fold


@dataclass(frozen=True)
class Binding:
    """An entry's column, and the conversion from the column's unit to the entry's."""

    table: Table
    column: Column
    factor: float
    shift: float

    @classmethod
    def find(cls, table: Table, name: str, entry: Measured) -> "Binding | None":
        column = table.find(entry.column or name) or table.find(column_name(name, entry))
        if column is None:
            return None
        unit = column.unit or ("1" if table.holds_fractions(column) else "")
        try:
            return cls(table, column, *conversion(unit, entry.unit, entry.difference))
        except InputError as error:
            place = f"{table.path}, column '{column.header}', for {name}"
            raise InputError(f"{place}: {error}") from error

    @classmethod
    def require(cls, table: Table, name: str, entry: Measured) -> "Binding":
        if (binding := cls.find(table, name, entry)) is None:
            wanted = column_name(name, entry)
            hint = nearest_hint(wanted, [column.name for column in table.columns])
            empty = " If no row has that result, add an empty column." * isinstance(entry, Response)
            raise InputError(
                f"{table.path} has no column '{wanted}'. {hint} Rename the column, or add "
                f'`column = "its name"` to {name} in the study.{empty}'
            )
        return binding

    def numbers(self, lenient: bool = False) -> list[float | None]:
        cells = self.table.numbers(self.column, lenient)
        if (self.factor, self.shift) == (1, 0):
            return list(cells)
        return [x if x is None else tidy(x * self.factor + self.shift) for x in cells]

    def texts(self) -> list[str]:
        return self.table.cells(self.column)

    def cell(self, value: Value | None) -> float | str:
        """An entry's value as the column would hold it."""
        if not isinstance(value, int | float) or (self.factor, self.shift) == (1, 0):
            return as_cell(value)
        return tidy((value - self.shift) / self.factor)


def column_name(name: str, entry: Measured) -> str:
    """A response of one condition shares its output's column with those of the others."""
    shared = entry.output if isinstance(entry, Response) and entry.condition else None
    return entry.column or shared or name


def look_alike(name: str, others: Sequence[str]) -> str | None:
    """The one of the others that is this name misspelt, or with something added."""
    folded = {fold(other): other for other in others}
    longer = [key for key in folded if fold(name) in key and len(fold(name)) > 1]
    return next(
        (folded[key] for key in get_close_matches(fold(name), folded, 1, 0.8) + longer), None
    )


def as_cell(value: Value | None) -> float | str:
    return value if isinstance(value, int | float) else str(value or "")


def label_of(table: Table, row: Row) -> str:
    return (table.label and row.cells[table.label.index]) or f"line{row.line}"


def place_of(table: Table, row: Row) -> str:
    return f"{table.path}, {'row' if table.form.dialect.is_workbook else 'line'} {row.line}"


def read_designs(
    problem: Problem, table: Table, home: Path | None = None, to_forecast: bool = False
) -> list[Design | InputError]:
    """Each row's design, or the error to raise if that row turns out to matter.

    A picture's path starts at the table's folder, or else at `home`. In designs `to_forecast`, a
    picture or a drawing may stand for a shape.
    """
    cells = {
        name: _read_variable(Binding.require(table, name, variable), variable, home, to_forecast)
        for name, variable in problem.variables.items()
    }
    designs: list[Design | InputError] = []
    for index, row in enumerate(table.rows):
        design = {name: values[index] for name, values in cells.items()}
        unused = problem.space.unused_in(design)
        design |= dict.fromkeys(unused)
        blank = [name for name, value in design.items() if value is None and name not in unused]
        if blank and not foreign_choice(problem, design):
            reason = (
                f"there is no value for {blank[0]}. Fill it in, or remove the row. If it does not "
                'apply to this design, give it a key like unused_if = { insert = "none" }.'
            )
            designs.append(InputError(f"{place_of(table, row)}: {reason}"))
        elif bad := [(n, value) for n, value in design.items() if isinstance(value, InputError)]:
            designs.append(InputError(f"{place_of(table, row)}, {bad[0][0]}: {bad[0][1]}"))
        else:
            designs.append({name: v for name, v in design.items() if not isinstance(v, InputError)})
    return designs


def foreign_choice(problem: Problem, design: Mapping[str, object]) -> str | None:
    """Why a row is not of this study, if it has a choice that the study does not list."""
    for name, variable in problem.variables.items():
        if variable.choices and design[name] not in (*variable.choices, None):
            return f"'{design[name]}' is not among the choices of {name}"
    return None


def settings_of(table: Table, name: str, variable: Variable) -> list[float | str | None]:
    """An ordinary variable's value in each row: None where it is blank, `-` or `n/a`."""
    binding = Binding.require(table, name, variable)
    if not variable.choices:
        return [None if x is None or math.isnan(x) else x for x in binding.numbers()]
    return [
        None if x not in variable.choices and (is_blank(x) or is_failure(x)) else x
        for x in _choices(binding, variable.choices)
    ]


def _choices(binding: Binding, choices: list[str]) -> list[str]:
    folded = {choice.casefold(): choice for choice in choices}
    return [t if t in choices else folded.get(t.casefold(), t) for t in binding.texts()]


def _read_variable(
    binding: Binding, variable: Variable, home: Path | None, to_forecast: bool
) -> Sequence[Value | InputError | None]:
    if isinstance(variable, ImageVariable):
        folders = [binding.table.path.parent, *([home] if home else [])]
        texts = binding.texts()
        return [_read_image(t, variable, folders, to_forecast) if t else None for t in texts]
    if variable.choices:
        return [text or None for text in _choices(binding, variable.choices)]
    return [None if x is None or math.isnan(x) else variable.decode(x) for x in binding.numbers()]


def _read_image(
    text: str, variable: ImageVariable, folders: list[Path], to_forecast: bool
) -> Value | InputError:
    try:
        return variable.read(text, folders, to_forecast)
    except InputError as error:
        return error
