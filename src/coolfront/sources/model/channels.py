"""Finds the column of a known quantity in a table that a model's input names, and reads it."""

import math
import re
from typing import NamedTuple

from coolfront.errors import InputError, nearest_hint
from coolfront.problem.units import Quantity, conversion
from coolfront.tables import Column, Table
from coolfront.tables.headers import known_unit

# These are units only where such a quantity is expected. Maccor names a column "mAmps".
_UNITS = {"sec": "s", "secs": "s", "min": "min", "hr": "h", "hrs": "h", "a": "A", "ma": "mA"}
_UNITS |= {"amps": "A", "mamps": "mA", "c": "degC", "lpm": "L/min", "pct": "%", "percent": "%"}
_UNITS |= {"gpm": "gallon/min"}


class Channel(NamedTuple):
    key: str
    unit: str
    names: str  # in lower case and without gaps; an earlier one is preferred


def look_for(table: Table, channel: Channel, named: str | None) -> Column | None:
    if named is not None and (column := table.find(named)):
        return column
    headers = {column: _stem_and_unit(column, channel) for column in table.columns}
    # T [degC] is no time.
    stems = {c: stem for c, (stem, unit) in headers.items() if fits(unit, channel)}
    for name in channel.names.split() if named is None else [letters(named)]:
        found = [column for column, stem in stems.items() if stem == name]
        if len(found) > 1:
            listed = " and ".join(f"'{column.header}'" for column in found)
            raise InputError(
                f"{table.path}: {listed} could each be the {channel.key}. "
                f"Name one, as in {_example(table, channel)}."
            )
        if found:
            return found[0]
    return None


def find(table: Table, channel: Channel, named: str | None) -> Column:
    if column := look_for(table, channel, named):
        return column
    for column in table.columns:
        stem, unit = _stem_and_unit(column, channel)
        if stem == letters(named or channel.key):
            raise InputError(
                f"{table.path}: '{column.header}' is in {unit}, which is no unit of a "
                f"{channel.key}. Convert the column to {channel.unit}."
            )
    hint = nearest_hint(named or channel.key, [column.header for column in table.columns])
    fix = f" Name the column of the {channel.key}, as in {_example(table, channel)}."
    raise InputError(
        f"{table.path} has no column '{named or channel.key}'. {hint}{fix * (named is None)}"
    )


def stem_of(column: Column, channel: Channel) -> str:
    return _stem_and_unit(column, channel)[0]


def unit_of(column: Column, channel: Channel) -> str:
    return _stem_and_unit(column, channel)[1]


def numbers(table: Table, column: Column, channel: Channel, assumed: str = "") -> list[float]:
    """In the channel's unit. `assumed` is that of a column which states none."""
    unit = unit_of(column, channel) or assumed
    try:
        if not unit and column.unknown_unit:
            raise InputError(f"'{column.unknown_unit}' is not a known unit. Write {channel.unit}.")
        factor, shift = conversion(unit, channel.unit, difference=False)
    except InputError as error:
        raise InputError(f"{table.path}, column '{column.header}': {error}") from error
    values = []
    for row, value in zip(table.rows, table.numbers(column), strict=True):
        if value is None or math.isnan(value):
            raise InputError(
                f"{table.path}, line {row.line}: there is no {channel.key}. Fill it in."
            )
        values.append(value * factor + shift)
    return values


def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _example(table: Table, channel: Channel) -> str:
    return f'{{ file = "{table.path.name}", {channel.key} = "..." }}'


def _stem_and_unit(column: Column, channel: Channel) -> tuple[str, str]:
    """Since the kind of unit is known, I/mA, Current(A) and time_ms are not in doubt here."""
    name = re.sub(r"[(\[]\w+:[\w:.]+[)\]]$", "", column.name)  # as in Time(h:min:s.ms)
    if not column.unit and (parts := re.fullmatch(r"(.+?)([ _/(\[,]+)([^\W_]+)[)\]]?", name)):
        stem, mark, written = parts.groups()
        unit = "" if written.isdigit() else _UNITS.get(written.lower()) or known_unit(written)
        if unit and (fits(unit, channel) or mark.strip(" _")):
            return letters(stem), unit
    return letters(name), column.unit or _UNITS.get(name.lower(), "")


def fits(unit: str, channel: Channel) -> bool:
    return not unit or Quantity(1, unit).fits(channel.unit)
