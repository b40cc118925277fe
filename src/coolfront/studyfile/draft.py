"""A study drafted from a table, with the goals and limits that its user gives."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, Self

from coolfront.errors import InputError, nearest_hint
from coolfront.problem.checks import MAX_GOALS
from coolfront.problem.images import is_image
from coolfront.problem.problem import Problem
from coolfront.problem.units import Quantity, conversion, convert, parse_unit, split_quantity
from coolfront.problem.variable import Variable
from coolfront.sources.table.rows import import_runs
from coolfront.sources.table.settings import DataSettings, TableSettings
from coolfront.studyfile.guess import Guess, Role, as_told, guess
from coolfront.studyfile.origin import Origin
from coolfront.studyfile.writing import study_text
from coolfront.tables import Column, Table, read_table
from coolfront.wording import counted

_LIMIT = re.compile(r"\s*(.*?)\s*(<=?|>=?)\s*(.+)")


@dataclass
class Draft:
    """`aims` holds the `goal`, `min` and `max` of each column that has any.

    `units` holds those that the user gives in place of a column's own.
    """

    table: Table
    source: TableSettings
    guess: Guess = field(default_factory=Guess)
    aims: dict[Column, dict[str, Any]] = field(default_factory=dict)
    units: dict[Column, str] = field(default_factory=dict)
    _answers: dict[Column, bool] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        path: Path,
        sheet: str | None = None,
        encoding: str | None = None,
        *,
        variables: Sequence[str] = (),
        minimize: Sequence[str] = (),
        maximize: Sequence[str] = (),
        limits: Sequence[str] = (),
    ) -> Self:
        table = read_table(path, sheet, encoding)
        draft = cls(table, TableSettings(file=str(path), sheet=sheet, encoding=encoding))
        for goal, names in (("min", minimize), ("max", maximize)):
            for name in names:
                draft.set_goal(_column(table, name), goal)
        for text in limits:
            draft.set_limit(_column(table, _split_limit(text)[0]), text)
        draft.guess = guess(table, [_column(table, name) for name in variables], draft.aims)
        return draft

    def settle(self, column: Column, is_variable: bool) -> None:
        """Take the user's word on a column in doubt, and weigh the others anew."""
        self._answers[column] = is_variable
        self.guess = guess(self.table, (), self.aims, self._answers)

    def assign(self, roles: Mapping[Column, Role]) -> None:
        """Take the user's word on every column."""
        self.guess = as_told(self.table, roles, self.guess)

    def names_images(self, column: Column) -> bool:
        return any(map(is_image, self.table.cells(column)))

    def set_unit(self, column: Column, unit: str) -> None:
        """Give a column the unit that it lacks, or another into which its numbers are converted."""
        if (unit := unit.strip() or column.unit) == column.unit:
            return
        parse_unit(unit)
        if not self.table.is_numeric(column):
            raise InputError(f"'{column.name}' is text, so it takes no unit.")
        try:
            conversion(column.unit, unit)
        except InputError:
            raise InputError(
                f"The table has this column in {column.unit}, which cannot safely be converted to "
                f"{unit}. Keep that unit, or correct the table's header."
            ) from None
        converted = partial(convert, source=column.unit, target=unit)
        self.units[column], guess = unit, self.guess
        if variable := guess.variables.get(column):
            ends = variable.model_dump(include={"range", "levels"}, exclude_none=True)
            values = {key: list(map(converted, numbers)) for key, numbers in ends.items()}
            guess.variables[column] = variable.model_copy(update=values | {"unit": unit})
        if column in guess.constants:
            guess.constants[column] = converted(float(guess.constants[column]))

    def set_goal(self, column: Column, goal: str) -> None:
        others = [aim for other, aim in self.aims.items() if other != column]
        if sum("goal" in aim for aim in others) >= MAX_GOALS:
            raise InputError(f"There can be at most {MAX_GOALS} goals. Give the others limits.")
        self._aim(column)["goal"] = goal

    def set_limit(self, column: Column, text: str) -> None:
        """Take a limit such as "<= 50" or "dp<=2 kPa"."""
        name, side, quantity = _split_limit(text)
        if name and _column(self.table, name) != column:
            raise InputError(f"This limit is for {column.name}, and not for {name}.")
        self._aim(column)[side] = self._in_unit_of(column, quantity)

    def check(self) -> None:
        if not (self.guess.variables and self.guess.responses):
            raise InputError(
                f"{self.table.path}: from {counted(len(self.table.rows), 'row')}, no variable and "
                "response can be told apart. Add runs, or name them with --variable and --minimize."
            )
        for column in self.guess.variables:
            if self.aims.get(column, {}).keys() - {"goal"}:
                raise InputError(
                    f"'{column.name}' looks like a variable, so it takes no limit: set its bounds "
                    "in the study file. If it is a result, name the inputs with --variable."
                )

    def write(self, path: Path) -> list[str]:
        """Gives warnings of what has to be mended before the study is of use."""
        self.check()
        text = study_text(self.table, self.source, self.guess, self.aims, self.units, path.parent)
        origin = Origin(path.parent, path, text)
        written = {k: v for k, v in origin.sections().items() if k in Problem.model_fields}
        with origin.placing_errors(Problem):
            problem = Problem.model_validate(written)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as stream:
            stream.write(text)
        warnings = [
            f"{name} has one value in the table. Give it a range in {path}."
            for name, variable in problem.variables.items()
            if isinstance(variable, Variable) and variable.count == 1
        ]
        try:
            import_runs(problem, DataSettings(), [self.table], path.parent)
        except InputError as error:
            warnings.append(f"`run` will refuse the table as it is. {error}")
        return warnings

    def _in_unit_of(self, column: Column, limit: Quantity) -> float:
        """50 °C is 323.15 K or 50 K. The column's values show whether it holds differences."""
        unit = self.units.get(column, column.unit)
        readings = [float(limit.to(unit, is_difference)) for is_difference in (False, True)]
        values = [x for x in self.table.numbers(column) if x is not None and math.isfinite(x)]
        if readings[0] != readings[1] and not values:
            raise InputError(f"Give the limit of {column.name} in its own unit, {unit}.")
        return min(readings, key=lambda reading: abs(reading - median(values or [0])))

    def _aim(self, column: Column) -> dict[str, Any]:
        if not self.table.is_numeric(column):
            raise InputError(f"'{column.name}' is text, so it takes no goal or limit.")
        return self.aims.setdefault(column, {})


def _column(table: Table, name: str) -> Column:
    if (column := table.find(name)) is None:
        hint = nearest_hint(name, [other.name for other in table.columns])
        raise InputError(f"{table.path} has no column '{name}'. {hint}")
    return column


def _split_limit(text: str) -> tuple[str, str, Quantity]:
    match = _LIMIT.fullmatch(text.replace("≤", "<=").replace("≥", ">="))
    if match is None or "," in match[3] or (parts := split_quantity(match[3])) is None:
        raise InputError(f"'{text}' is not a limit. Write it like Tmax<=50 or flow>=2.5.")
    return match[1], "max" if match[2][0] == "<" else "min", Quantity(*parts)
