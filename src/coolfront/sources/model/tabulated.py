"""A model's tabulated input, from the rows or the file that a study gives."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from coolfront.errors import InputError, nearest_hint
from coolfront.physics.tabulated import Column, Rows, Tabulated
from coolfront.problem.entry import Entry, UnitText, explain
from coolfront.problem.units import Quantity, convert, is_temperature
from coolfront.sources.model.channels import Channel, find, look_for, numbers, unit_of
from coolfront.tables import Column as TableColumn
from coolfront.tables import Table, read_table

WATER_COLUMN = 9806.65  # Pa for each m of a pump's head
_TEMPERATURE = re.compile(r"(-?\d+(?:[.,]\d+)?) ?((?:° ?|deg ?)?[CF]|K)\b")


class TableFile(Entry):
    """`unit` is that of the last column, where the file states none."""

    file: str
    unit: UnitText = ""
    sheet: str | None = None
    encoding: str | None = None


def read_rows(directory: Path, written: str | dict[str, Any], kind: Tabulated) -> Rows:
    """In the solver's units. A column's key names it, where its usual names do not find it."""
    given = {"file": written} if isinstance(written, str) else dict(written)
    named = tuple(str(given.pop(c.key)) if c.key in given else None for c in kind.columns)
    known = [*TableFile.model_fields, *(column.key for column in kind.columns)]
    for key in given.keys() - known:
        raise InputError(f"'{key}' is not a known key. {nearest_hint(key, known)}")
    try:
        file = TableFile.model_validate(given)
    except ValidationError as error:
        raise explain(error, TableFile) from None
    path = directory / file.file
    return _read(path, file, kind, named, path.stat().st_mtime_ns if path.is_file() else 0)


@lru_cache(maxsize=16)  # a study looks at its inputs once for every run that it has made
def _read(
    path: Path, file: TableFile, kind: Tabulated, named: tuple[str | None, ...], modified: int
) -> Rows:
    (first, *_, last), may_be_a_grid = kind.columns, len(kind.columns) == 3
    table = read_table(path, file.sheet, file.encoding, may_be_a_grid)
    by_temperature = {
        replace(column, unit="") if is_temperature(column.unit) else column: temperature
        for column in table.columns
        if (temperature := _temperature(column.header)) is not None
    }
    if may_be_a_grid and by_temperature and not any(named[1:]):  # as data sheets have it
        states = _column(table, first, named[0], "")
        return [
            [state, temperature, value]
            for column, temperature in by_temperature.items()
            for state, value in zip(states, _numbers(table, column, last, file.unit), strict=True)
        ]
    # Both of a path's columns are lengths.
    units = [file.unit if column.unit == last.unit else "" for column in kind.columns]
    columns = [_column(table, *each) for each in zip(kind.columns, named, units, strict=True)]
    return [list(row) for row in zip(*columns, strict=True)]


def _temperature(header: str) -> float | None:
    if not (found := _TEMPERATURE.search(header.replace("\N{MINUS SIGN}", "-"))):
        return None
    unit = "K" if found[2] == "K" else f"deg{found[2][-1]}"
    return convert(float(found[1].replace(",", ".")), unit, "degC", difference=False)


def _channel(wanted: Column) -> Channel:
    return Channel(wanted.key, wanted.unit.solver or "1", wanted.names)


def _column(table: Table, wanted: Column, named: str | None, unit: str) -> list[float]:
    channel = _channel(wanted)
    if wanted.key == "pressure":
        head = channel._replace(unit="m")
        found = look_for(table, head, named)
        if found and (stated := unit_of(found, head) or unit) and Quantity(1, stated).fits("m"):
            return [WATER_COLUMN * metres for metres in numbers(table, found, head, unit)]
    found = look_for(table, channel, named)
    if found is None and named is None:
        fitting = [c for c in table.columns if c.unit and Quantity(1, c.unit).fits(channel.unit)]
        if len(fitting) == 1 and wanted.unit.solver:
            found = fitting[0]
        elif wanted.default is not None and len(table.columns) == 2:
            return [wanted.default] * len(table.rows)
    return _numbers(table, found or find(table, channel, named), wanted, unit)


def _numbers(table: Table, column: TableColumn, wanted: Column, unit: str) -> list[float]:
    channel = _channel(wanted)
    is_bare = not (unit or unit_of(column, channel) or column.unknown_unit)
    if is_bare and wanted.unit.bare:  # a wrong guess would be off by a thousand
        raise InputError(
            f"{table.path}: the {wanted.key} under '{column.header}' has no unit. Write it in the "
            f"header, as in {wanted.key} [{wanted.unit.bare}], or give the last column's as in "
            f'{{ file = "{table.path.name}", unit = "..." }}.'
        )
    values = numbers(table, column, channel, unit)
    is_in_percent = is_bare and wanted.highest == 1 and max(values, default=0) > 2
    return [value / 100 for value in values] if is_in_percent else values
