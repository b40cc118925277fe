"""Reading a response from a solver's monitor file, and judging whether it has settled."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coolfront.arrays import Floats
from coolfront.errors import InputError, nearest_hint
from coolfront.problem.reading import Reading
from coolfront.problem.units import Quantity, convert, is_temperature
from coolfront.tables import Column, Table, read_table

# Fewer rows than this are a table of results, not a history that could drift.
_ROWS_OF_A_HISTORY = 10
_DRIFT_IN_KELVIN = 0.1
_RELATIVE_DRIFT = 0.005


@dataclass(frozen=True)
class Monitored:
    quantity: Quantity
    settled: bool


def read_monitor(folder: Path, reading: Reading, unit: str) -> Monitored:
    """`unit` holds where neither the reading nor the file names one. Raises InputError."""
    files = sorted(folder.glob(reading.file), key=_by_its_numbers)
    if not files:
        raise InputError(f"the solver left no file {reading.file}.")
    table = read_table(files[-1])
    column = _column(table, reading)
    cells = np.array(table.numbers(column), dtype=float)[_rows(table, reading)]
    if not len(cells) or not np.isfinite(cells[-reading.mean_over :]).all():
        raise InputError(f"{reading.file} does not end in a number under '{column.name}'.")
    unit = reading.unit or column.unit or unit
    value = float(cells[-reading.mean_over :].mean())
    settled = not reading.steady or _has_settled(cells[np.isfinite(cells)], reading, unit)
    return Monitored(Quantity(value, unit), settled)


def _by_its_numbers(path: Path) -> list[tuple[float, str]]:
    """Time folders 0, 90 and 1000 sort as numbers, and a restart's `value_1.dat` comes last."""
    text = path.with_suffix("").as_posix()
    parts = re.findall(r"(\d+(?:\.\d+)?(?:e[-+]?\d+)?)|(\D+)", text)
    return [(float(number or 0), word) for number, word in parts]


def _column(table: Table, reading: Reading) -> Column:
    names = [column.name for column in table.columns]
    if reading.column is None:
        if len(names) > 2:
            raise InputError(f"{reading.file} has several columns. Set `column` to one of {names}.")
        return table.columns[-1]
    if (column := table.find(reading.column)) is None:
        hint = nearest_hint(reading.column, names)
        raise InputError(f"{reading.file} has no column '{reading.column}'. {hint}")
    return column


def _rows(table: Table, reading: Reading) -> list[int]:
    column = table.find("patch")
    patches = [row.cells[column.index] if column else "" for row in table.rows]
    if reading.patch is None and len(set(patches)) > 1:
        options = ", ".join(dict.fromkeys(patches))
        raise InputError(
            f"{reading.file} has a row for each patch. Set `patch` to one of {options}."
        )
    if reading.patch is not None and reading.patch not in patches:
        hint = nearest_hint(reading.patch, filter(None, patches))
        raise InputError(f"{reading.file} has no patch '{reading.patch}'. {hint}")
    return [index for index, patch in enumerate(patches) if reading.patch in (None, patch)]


def _has_settled(history: Floats, reading: Reading, unit: str) -> bool:
    """Compare the end of the history with what it was a tenth of the run, or a window, before."""
    if len(history) < _ROWS_OF_A_HISTORY:
        return True
    window = min(reading.mean_over, len(history) // 2)
    lag = max(window, len(history) // 10)
    last, earlier = history[-window:].mean(), history[:-lag][-window:].mean()
    allowed = _RELATIVE_DRIFT * max(abs(last), 0.01 * float(np.abs(history[-lag * 5 :]).max()))
    if is_temperature(unit):
        allowed = convert(_DRIFT_IN_KELVIN, "K", unit, difference=True)
    return bool(abs(last - earlier) <= (reading.drift or allowed))
