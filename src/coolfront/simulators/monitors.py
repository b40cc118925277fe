"""Reading a response from a solver's monitor file, and judging whether it has settled."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coolfront.errors import InputError, nearest_hint
from coolfront.problem.reading import Reading
from coolfront.problem.units import Quantity
from coolfront.simulators.monitor_rows import history_rows
from coolfront.simulators.settling import has_settled
from coolfront.tables import Column, Table, read_table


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
    cells = np.array(table.numbers(column), dtype=float)[history_rows(table, column, reading)]
    if not len(cells) or not np.isfinite(cells[-reading.mean_over :]).all():
        raise InputError(f"{reading.file} does not end in a number under '{column.name}'.")
    unit = reading.unit or column.unit or unit
    value = float(cells[-reading.mean_over :].mean())
    settled = not reading.steady or has_settled(cells[np.isfinite(cells)], reading, unit)
    return Monitored(Quantity(value, unit), settled)


def _by_its_numbers(path: Path) -> list[tuple[float, str]]:
    """Time folders 0, 90 and 1000 sort as numbers, and a restart's `value_1.dat` comes last."""
    text = path.with_suffix("").as_posix()
    parts = re.findall(r"(\d+(?:\.\d+)?(?:e[-+]?\d+)?)|(\D+)", text)
    return [(float(number or 0), word) for number, word in parts]


def _column(table: Table, reading: Reading) -> Column:
    names = [column.name for column in table.columns]
    if reading.column is None:
        choosing = [table.find(name) for name in reading.choices]
        values = [column for column in table.columns if column not in choosing]
        if not 0 < len(values) <= 2:
            raise InputError(f"{reading.file} has several columns. Set `column` to one of {names}.")
        return values[-1]
    if (column := table.find(reading.column)) is None:
        hint = nearest_hint(reading.column, names)
        raise InputError(f"{reading.file} has no column '{reading.column}'. {hint}")
    return column
