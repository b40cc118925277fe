"""Writing a commented study file for a table."""

import json
import keyword
import os
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from coolfront.errors import InputError, nearest_hint
from coolfront.problem.checks import MAX_GOALS
from coolfront.problem.units import Quantity, split_quantity
from coolfront.study.definition import Definition
from coolfront.study.guess import Guess, guess, is_plainly_an_input
from coolfront.study.wording import counted
from coolfront.tables import Column, Table, read_table

_LIMIT = re.compile(r"\s*(.*?)\s*(<=?|>=?)\s*(.+)")


@dataclass
class Draft:
    """A guessed study. `aims` holds each response's `goal`, `min` and `max`."""

    table: Table
    sheet: str | None
    guess: Guess
    aims: dict[Column, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        path: Path,
        sheet: str | None = None,
        *,
        variables: Sequence[str] = (),
        minimize: Sequence[str] = (),
        maximize: Sequence[str] = (),
        limits: Sequence[str] = (),
    ) -> Self:
        table = read_table(path, sheet)
        bounds = [(_column(table, _split_limit(text)[0]), text) for text in limits]
        goals = {_column(table, name): "min" for name in minimize}
        goals |= {_column(table, name): "max" for name in maximize}
        named, aimed = (
            [_column(table, name) for name in variables],
            [*goals, *(c for c, _ in bounds)],
        )
        for column in aimed:
            if column in named or not table.is_numeric(column):
                raise InputError(
                    f"'{column.name}' is a variable or text, so it takes no goal or limit."
                )
        for column, _ in bounds:
            if not named and column not in goals and is_plainly_an_input(table, column):
                raise InputError(
                    f"'{column.name}' looks like a variable, so it takes no limit: set its bounds "
                    "in the study file. If it is a result, name the inputs with --variable."
                )
        draft = cls(table, sheet, guess(table, named, aimed))
        if not (draft.guess.variables and draft.guess.responses):
            raise InputError(
                f"{path}: from {counted(len(table.rows), 'row')}, no variable and response can be "
                "told apart. Add runs, or name them with --variable and --minimize."
            )
        draft.aims = {column: {} for column in draft.guess.responses}
        for column, goal in goals.items():
            draft.set_goal(column, goal)
        for column, text in bounds:
            draft.set_limit(column, text)
        return draft

    def set_goal(self, column: Column, goal: str) -> None:
        if sum("goal" in aim for aim in self.aims.values()) >= MAX_GOALS:
            raise InputError(f"There can be at most {MAX_GOALS} goals. Give the others limits.")
        self.aims[column]["goal"] = goal

    def set_limit(self, column: Column, text: str) -> None:
        """Take a limit such as "<= 50" or "dp<=2 kPa"."""
        _, side, quantity = _split_limit(text)
        self.aims[column][side] = quantity.to(column.unit)

    def write(self, path: Path) -> None:
        text = self._text(path.parent)
        Definition.of(path, text, tomllib.loads(text))
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as stream:
            stream.write(text)

    def _text(self, directory: Path) -> str:
        names: list[str] = []

        def line(column: Column, settings: dict[str, Any]) -> str:
            names.append(name := _identifier(column.name, names))
            return f"{name} = {_toml(settings | self._pointer(column, name))}"

        variables = [
            line(column, variable.model_dump(exclude_defaults=True, include=_VARIABLE_KEYS))
            for column, variable in self.guess.variables.items()
        ]
        constants = [
            line(
                c, {"value": value} | ({"unit": c.unit} if c.unit or isinstance(value, str) else {})
            )
            for c, value in self.guess.constants.items()
        ]
        fixed = "# The same in every run. A row with another value is set aside.", "[constants]"
        responses = [
            line(c, ({"unit": c.unit} if c.unit else {}) | aim) for c, aim in self.aims.items()
        ]
        file = Path(os.path.relpath(self.table.path.resolve(), directory.resolve())).as_posix()
        source = file if self.sheet is None else {"file": file, "sheet": self.sheet}
        unused = [
            f"#   {_toml(c.name)}: {_toml(why)[1:-1]}" for c, why in self.guess.ignored.items()
        ]
        return "\n".join(
            [
                "# This is a guess from the table. Check which columns are variables.",
                f"title = {_toml(self.table.path.stem)}",
                "",
                "# What you choose. The bounds are those of your runs: widen them at will.",
                "[variables]",
                *variables,
                "",
                *([*fixed, *constants, ""] if constants else []),
                '# What a run returns. Add goal = "min" or "max", and limits such as max = 50.',
                "[responses]",
                *responses,
                "",
                "[data]",
                f"tables = [{_toml(source)}]",
                *(["", "# Columns that are not used:", *unused] if unused else []),
                "",
            ]
        )

    def _pointer(self, column: Column, name: str) -> dict[str, str]:
        """How to find the column again, if the entry's name does not."""
        twins = [other for other in self.table.columns if other.name == column.name]
        if len(twins) > 1:
            return {"column": f"{column.name}#{twins.index(column) + 1}"}
        return {} if name == column.name else {"column": column.name}


_VARIABLE_KEYS = {"range", "levels", "choices", "step", "scale", "unit", "image", "fins"}


def _column(table: Table, name: str) -> Column:
    if (column := table.find(name)) is None:
        hint = nearest_hint(name, [other.name for other in table.columns])
        raise InputError(f"{table.path} has no column '{name}'. {hint}")
    return column


def _split_limit(text: str) -> tuple[str, str, Quantity]:
    match = _LIMIT.fullmatch(text)
    if match is None or (parts := split_quantity(match[3])) is None:
        raise InputError(f"'{text}' is not a limit. Write it like Tmax<=50 or flow>=2.")
    return match[1], "max" if match[2][0] == "<" else "min", Quantity(*parts)


def _identifier(title: str, taken: list[str]) -> str:
    """A name that formulas can use."""
    stem = re.sub(r"[^A-Za-z0-9]+", "_", title.removesuffix("-op").replace("Δ", "d")).strip("_")
    stem = stem if stem.isidentifier() and not keyword.iskeyword(stem) else f"x_{stem}".rstrip("_")
    options = (stem if n == 1 else f"{stem}_{n}" for n in range(1, len(taken) + 2))
    return next(name for name in options if name not in taken)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        ordered = sorted(
            value.items(), key=lambda item: item[0] not in ("range", "levels", "choices")
        )
        pairs = ", ".join(f"{key} = {_toml(inner)}" for key, inner in ordered)
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
