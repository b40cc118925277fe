"""A cell's current against time, from a table of one's own or a battery cycler's export."""

from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from coolfront.errors import InputError
from coolfront.problem.entry import Entry, explain
from coolfront.sources.model.channels import Channel, find, letters, numbers, stem_of, unit_of
from coolfront.tables import Column, Table, read_table
from coolfront.tables.times import seconds_of

Rows = tuple[tuple[float, float], ...]


class CurrentLog(Entry):
    """`time` and `current` name the columns, where their usual names do not find them."""

    file: str
    time: str | None = None
    current: str | None = None
    discharge: Literal["positive", "negative"] = "positive"
    sheet: str | None = None
    encoding: str | None = None


# Beside Neware's "Total Time", its "Time" starts again at every step.
_TIME = Channel(
    "time",
    "s",
    "testtime totaltime elapsedtime progtime 测试时间 总时间 time t zeit 时间 時間 время test "
    "datetime timestamp absolutetime date",
)
_CURRENT = Channel(
    "current", "A", "current i cur amps mamps cellcurrent currentmeasured strom 电流 電流 ток"
)
_RATES = "crate", "rate"
_LENGTHS_OF_STEPS = "duration", "stepduration", "steplength", "dt"
_DIRECTIONS = {"D": 1, "C": -1}


def read_current_log(directory: Path, written: str | dict[str, Any]) -> Rows:
    """Rows of the time in s and the current in A, with discharge positive."""
    try:
        log = CurrentLog.model_validate({"file": written} if isinstance(written, str) else written)
    except ValidationError as error:
        raise explain(error, CurrentLog) from None
    path = directory / log.file
    return _read(path, log, path.stat().st_mtime_ns if path.is_file() else 0)


@lru_cache(maxsize=8)  # a study looks at its inputs once for every run that it has made
def _read(path: Path, log: CurrentLog, modified: int) -> Rows:
    table = read_table(path, log.sheet, log.encoding)
    times = _times(table, find(table, _TIME, log.time))
    currents = _currents(table, find(table, _CURRENT, log.current))
    signs = _signs_by_state(table) if min(currents, default=0) >= 0 else None
    signs = signs or [-1 if log.discharge == "negative" else 1] * len(currents)
    return tuple(
        (time, sign * current + 0.0)  # adding zero makes a rest 0.0, and not -0.0
        for time, sign, current in zip(times, signs, currents, strict=True)
    )


def _currents(table: Table, column: Column) -> list[float]:
    if stem_of(column, _CURRENT) in _RATES and not unit_of(column, _CURRENT):
        raise InputError(
            f"{table.path}: '{column.header}' is a C-rate, and the profile needs a current. "
            "Multiply it by the cell's capacity in Ah, in a column headed Current [A]."
        )
    return numbers(table, column, _CURRENT)


def _times(table: Table, column: Column) -> list[float]:
    cells = table.cells(column)
    if not any(":" in cell for cell in cells):
        times = numbers(table, column, _TIME)
    elif not (times := seconds_of(cells)):
        odd = next((n for n, cell in enumerate(cells) if not seconds_of([cells[0], cell])), 0)
        raise InputError(
            f"{table.path}, line {table.rows[odd].line}: '{cells[odd][:60]}' is not read as a "
            "time. Write all times alike: in seconds, as 01:02:03, or as 2025-03-04 10:00:00."
        )
    if stem_of(column, _TIME) in _LENGTHS_OF_STEPS and any(times[:1]):
        raise InputError(
            f"{table.path}: '{column.header}' seems to hold the length of each step, since it does "
            "not start at 0. Give the time since the start, with two rows for each step."
        )
    for row, earlier, later in zip(table.rows[1:], times, times[1:], strict=False):
        if later < earlier:
            raise InputError(
                f"{table.path}, line {row.line}: '{column.header}' goes back to "
                f"{row.cells[column.index]}. Sort the rows by time, or name the column that counts "
                f'through all steps, as in {{ file = "{table.path.name}", time = "..." }}.'
            )
    return times


def _signs_by_state(table: Table) -> list[int] | None:
    """Maccor may write the current without a sign, and C or D beside it."""
    for column in table.columns:
        states = table.cells(column)
        if letters(column.name) in ("state", "md") and _DIRECTIONS.keys() & states:
            return [_DIRECTIONS.get(state, 1) for state in states]
    return None
