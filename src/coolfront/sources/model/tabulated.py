"""A model's tabulated input, from the rows or the file that a study gives."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, compress, dropwhile, groupby
from operator import not_
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from coolfront.errors import InputError, nearest_hint
from coolfront.physics.tabulated import Column, Rows, Tabulated
from coolfront.problem.entry import Entry, UnitText, explain
from coolfront.problem.units import convert, is_temperature
from coolfront.sources.model.channels import (
    Channel,
    find,
    fits,
    look_for,
    numbers,
    stem_of,
    unit_of,
)
from coolfront.tables import Column as TableColumn
from coolfront.tables import Table, read_table
from coolfront.tables.headers import known_unit

WATER_COLUMN = 9806.65  # Pa for each m of a pump's head
_DEPTH = "dod depthofdischarge"  # which is 1 - soc
_TEMPERATURE = re.compile(r"(-?\d+(?:[.,]\d+)?) ?((?:° ?|deg ?)?[CF]|K)\b", re.IGNORECASE)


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
    path, chosen = directory / file.file, ""
    if kind.may_hold_several and "#" in file.file and not path.is_file():
        name, _, chosen = file.file.rpartition("#")
        path = directory / name
    return _read(path, chosen, file, kind, named, path.stat().st_mtime_ns if path.is_file() else 0)


@lru_cache(maxsize=16)  # a study looks at its inputs once for every run that it has made
def _read(
    path: Path,
    chosen: str,
    file: TableFile,
    kind: Tabulated,
    named: tuple[str | None, ...],
    modified: int,
) -> Rows:
    (first, *_, last), may_be_a_grid = kind.columns, len(kind.columns) == 3
    table = read_table(path, file.sheet, file.encoding, may_be_a_grid)
    table = _only(table, chosen) if kind.may_hold_several else table
    table = table if any(named) else _in_one_unit_each(table, kind)
    by_temperature = {
        replace(column, unit="") if is_temperature(column.unit) else column: temperature
        for column in table.columns
        if (temperature := _temperature(column.header)) is not None
    }
    if may_be_a_grid and by_temperature and not any(named[1:]):  # as data sheets have it
        states = _values(table, _place(table, first, named[0]), first, None)
        return [
            [state, temperature, value]
            for column, temperature in by_temperature.items()
            for state, value in zip(states, _values(table, column, last, file.unit), strict=True)
        ]
    places = _places(table, kind, named)
    # Of several curves side by side, this one may end first.
    ends = table.cells(places[last])
    table = replace(table, rows=table.rows[: len(list(dropwhile(not_, reversed(ends))))])
    columns = [
        # Both of a path's columns are lengths.
        _values(table, places[c], c, file.unit if c.unit == last.unit else None)
        if c in places
        else [c.default or 0.0] * len(table.rows)
        for c in kind.columns
    ]
    return [list(row) for row in zip(*columns, strict=True)]


def _only(table: Table, chosen: str) -> Table:
    """The rows of that name. Curves one below the other must never be read as one."""
    for column in table.columns:
        # A name may stand only in its curve's first row.
        names = list(accumulate(table.cells(column), _own_or_above))
        counts = Counter(names)
        # Numbers, such as speeds, name curves only if each has its rows together.
        if table.is_numeric(column) and len(list(groupby(names))) != len(counts):
            continue
        if counts[chosen] > 1 and chosen:
            return replace(table, rows=tuple(compress(table.rows, (n == chosen for n in names))))
        if len(counts) > 1 and min(counts.values()) > 1 and "" not in counts:
            fix = f'Name one, as in "{table.path.name}#{names[0]}".'
            raise InputError(
                f"{table.path} holds several curves, under '{column.name}'. "
                + (nearest_hint(chosen, counts) if chosen else fix)
            )
    if chosen:
        raise InputError(f"{table.path} has no rows named '{chosen}'.")
    return table


def _own_or_above(above: str, own: str) -> str:
    return own or above


def _in_one_unit_each(table: Table, kind: Tabulated) -> Table:
    """Data sheets head a column by its unit alone, or give one quantity in two units."""
    columns = [
        replace(c, unit=c.unit or known_unit(c.name) if len(c.name) > 1 else c.unit)
        for c in table.columns
    ]
    for channel in map(_channel, kind.columns):
        alike = [c for c in columns if (unit := unit_of(c, channel)) and fits(unit, channel)]
        if len({unit_of(c, channel) for c in alike}) == len(alike) > 1:
            with suppress(InputError):
                first, *others = (np.array(numbers(table, c, channel)) for c in alike)
                if np.allclose(others, first, rtol=0, atol=0.01 * np.abs(first).max(initial=0)):
                    columns = [c for c in columns if c not in alike[1:]]
    return replace(table, columns=tuple(columns))


def _temperature(header: str) -> float | None:
    if not (found := _TEMPERATURE.search(header.replace("\N{MINUS SIGN}", "-"))):
        return None
    unit = {"C": "degC", "F": "degF", "K": "K"}[found[2][-1].upper()]
    return convert(float(found[1].replace(",", ".")), unit, "degC", difference=False)


def _channel(wanted: Column) -> Channel:
    names = f"{wanted.names} {_DEPTH}" if wanted.key == "soc" else wanted.names
    return Channel(wanted.key, wanted.unit.solver or "1", names)


def _places(
    table: Table, kind: Tabulated, named: tuple[str | None, ...]
) -> dict[Column, TableColumn]:
    """A column that has a default may be missing, if no other could be it under another name."""
    names = dict(zip(kind.columns, named, strict=True))
    found = {c: place for c, name in names.items() if (place := _look_for(table, c, name))}
    spare = [place for place in table.columns if place not in found.values()]
    for wanted, name in names.items():
        channel = _channel(wanted)
        could_be = [c for c in spare if fits(c.unit, channel)]
        if wanted not in found and (name or could_be or wanted.default is None):
            found[wanted] = find(table, channel, name)
    return found


def _place(table: Table, wanted: Column, named: str | None) -> TableColumn:
    return _look_for(table, wanted, named) or find(table, _channel(wanted), named)


def _look_for(table: Table, wanted: Column, named: str | None) -> TableColumn | None:
    """By its name, or as the only column whose unit fits."""
    channel = _channel(wanted)
    found = look_for(table, channel, named)
    if found is None and wanted.key == "pressure":
        found = look_for(table, channel._replace(unit="m"), named)
    if found or named or not wanted.unit.solver:
        return found
    units = {column: column.unit or unit_of(column, channel) for column in table.columns}
    fitting = [c for c, unit in units.items() if unit and fits(unit, channel)]
    return fitting[0] if len(fitting) == 1 else None


def _values(table: Table, column: TableColumn, wanted: Column, unit: str | None) -> list[float]:
    """`unit` is the study's for this column, and None if the study cannot give it one."""
    channel = _channel(wanted)
    head = channel._replace(unit="m")
    stated = unit_of(column, head) or unit
    if wanted.key == "pressure" and stated and fits(stated, head):
        return [WATER_COLUMN * metres for metres in numbers(table, column, head, unit or "")]
    is_bare = not (unit or unit_of(column, channel) or column.unknown_unit)
    if is_bare and wanted.unit.bare:  # a wrong guess would be off by a thousand
        in_the_study = f', or give it as in {{ file = "{table.path.name}", unit = "..." }}'
        raise InputError(
            f"{table.path}: the {wanted.key} under '{column.header}' has no unit. Write it in the "
            f"header, as in {wanted.key} [{wanted.unit.bare}]{in_the_study * (unit is not None)}."
        )
    values = numbers(table, column, channel, unit or "")
    if is_bare and wanted.highest == 1 and max(values, default=0) > 2:
        values = [percent / 100 for percent in values]
    is_depth = wanted.key == "soc" and stem_of(column, channel) in _DEPTH.split()
    return [1 - depth for depth in values] if is_depth else values
