"""The commented TOML of a drafted study."""

import json
import keyword
import os
import re
from collections.abc import Collection, Mapping
from itertools import count
from pathlib import Path
from typing import Any
from unicodedata import normalize

from coolfront.sources.table.settings import TableSettings
from coolfront.studyfile.guess import Guess
from coolfront.tables import Column, Table

_VARIABLE_KEYS = {"range", "levels", "choices", "step", "scale", "unit", "image", "fins"}


def study_text(
    table: Table,
    source: TableSettings,
    guess: Guess,
    aims: Mapping[Column, Mapping[str, Any]],
    units: Mapping[Column, str],
    directory: Path,
) -> str:
    def unit(column: Column) -> dict[str, str]:
        return {"unit": own} if (own := units.get(column, column.unit)) else {}

    names: dict[Column, str] = {}
    for column in (*guess.variables, *guess.constants, *guess.responses):
        names[column] = entry_name(column.name, names.values())

    def entry(column: Column, settings: Mapping[str, Any]) -> str:
        name, title = names[column], table.title_of(column)
        pointer = {} if name == title else {"column": title}
        return _line(name, {**settings, **pointer}) + "  # in doubt" * (column in guess.doubts)

    variables = [
        entry(column, variable.model_dump(exclude_defaults=True, include=_VARIABLE_KEYS))
        for column, variable in guess.variables.items()
    ]
    constants = [
        entry(c, {"value": value} | ({"unit": c.unit} if isinstance(value, str) else unit(c)))
        for c, value in guess.constants.items()
    ]
    responses = [entry(c, {**unit(c), **aims.get(c, {})}) for c in guess.responses]
    for column in (c for c in guess.variables if c in aims):
        name = entry_name(f"{names[column]}_goal", names.values())
        responses.append(_line(name, {"formula": names[column], **unit(column), **aims[column]}))
    fixed = "\n# The same in every run. A row with another value is set aside.", "[constants]"
    unused = [
        f"#   {_toml(c.name)}: {_toml(why)[1:-1]}" + " (in doubt)" * (c in guess.doubts)
        for c, why in guess.ignored.items()
    ]
    lines = [
        "# This is a guess from the table. Check which columns are variables.",
        _line("title", table.path.stem),
        "\n# What you choose. The bounds are those of your runs: widen them at will.",
        "[variables]",
        *variables,
        *([*fixed, *constants] if constants else []),
        '\n# What a run returns. Add goal = "min" or "max", and limits such as max = 50.',
        "[responses]",
        *responses,
        "\n[data]",
        _line("tables", [_source(table, source, guess.label, directory)]),
        *(["\n# Columns that are not used:", *unused] if unused else []),
    ]
    return "\n".join(lines) + "\n"


def entry_name(title: str, taken: Collection[str]) -> str:
    """A name that formulas can use, in the title's own script."""
    # Python reads a name in this form, so "µ" must be written as the letter that it becomes.
    plain = normalize("NFKC", title).removesuffix("-op").replace("Δ", "d")
    letters = "".join(letter if f"x{letter}".isidentifier() else "_" for letter in plain)
    stem = re.sub("_+", "_", letters).strip("_")
    stem = stem if stem.isidentifier() and not keyword.iskeyword(stem) else f"x_{stem}".rstrip("_")
    options = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(name for name in options if name not in taken)


def _source(
    table: Table, source: TableSettings, label: Column | None, directory: Path
) -> str | dict[str, str]:
    file, directory = table.path.resolve(), directory.resolve()
    if file.drive == directory.drive:  # no relative path leads to another drive
        file = Path(os.path.relpath(file, directory))
    keys = source.model_dump(exclude_none=True) | {"file": file.as_posix()}
    keys |= {"label": table.title_of(label)} if label and label != table.label else {}
    return keys if len(keys) > 1 else file.as_posix()


def _line(key: str, value: Any) -> str:
    return f"{key if key.isascii() else _toml(key)} = {_toml(value)}"


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        ordered = sorted(value, key=lambda key: key not in ("range", "levels", "choices"))
        pairs = ", ".join(_line(key, value[key]) for key in ordered)
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
