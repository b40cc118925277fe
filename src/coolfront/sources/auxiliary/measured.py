"""The tables under `[data] measured`: tests, which may have only some of the responses."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from coolfront.data.measurement import Measurement
from coolfront.errors import EntryError, InputError, at_entry, nearest_hint
from coolfront.problem.problem import Problem
from coolfront.problem.response import Response
from coolfront.problem.units import convert, has_offset, is_temperature, split_quantity
from coolfront.sources.table.columns import Binding
from coolfront.sources.table.rows import import_runs
from coolfront.sources.table.settings import DataSettings, MeasuredSettings

# An exact fit of the bias costs the cube of this.
_MOST_TESTS = 2000
_READ_AS_IN_ANY_TABLE = {"unit", "difference", "column", "condition", "output"}


@dataclass(frozen=True)
class Tests:
    """`unused` names the tables in which no row is a test of today's study."""

    measurements: list[Measurement] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, problem: Problem, data: DataSettings, home: Path) -> Self:
        tests = cls()
        for settings in data.measured:
            measurements, notes = _read(problem, settings, home)
            tests.measurements.extend(measurements)
            tests.unused.extend([] if measurements else [settings.file])
            tests.notes.extend(f"Of the tests in {settings.file}: {note}" for note in notes)
        if len(tests.measurements) > _MOST_TESTS:
            reason = f"there are over {_MOST_TESTS} results. Give one row for each test, not a log."
            raise EntryError(("data", "measured"), reason)
        return tests


def _read(
    problem: Problem, settings: MeasuredSettings, home: Path
) -> tuple[list[Measurement], list[str]]:
    table = settings.read(home)
    with at_entry("data", "measured"):
        _check_names(settings.columns, [*problem.variables, *problem.measured], "columns")
        _check_names(settings.uncertainty, list(problem.measured), "uncertainty")
    renamed = {name: {"column": column} for name, column in settings.columns.items()}
    variables = {n: v.model_copy(update=renamed.get(n)) for n, v in problem.variables.items()}
    responses = {
        name: Response(**r.model_dump(include=_READ_AS_IN_ANY_TABLE)).model_copy(
            update=renamed.get(name)
        )
        for name, r in problem.measured.items()
    }
    named = {*settings.columns, *settings.uncertainty}
    responses = {n: r for n, r in responses.items() if n in named or Binding.find(table, n, r)}
    if not responses:
        raise EntryError(
            ("data", "measured"),
            f"{settings.file} has no column for any response ({', '.join(problem.measured)}). "
            f'Name one, as in {{ file = "{settings.file}", columns = '
            f'{{ {next(iter(problem.measured))} = "its column" }} }}.',
        )
    with at_entry("data", "measured"):
        stated = {n: _uncertainty(n, responses[n], x) for n, x in settings.uncertainty.items()}
    tested = problem.replacing(variables=variables, responses=responses, rules={})
    imported = import_runs(tested, DataSettings(), [table], home)
    # Repeats share the rows of their other conditions.
    rows = {o.id: (run.design, o) for run in imported.runs for o in run.as_drawn}
    measurements = []
    for design, row in rows.values():
        for name, value in row.results.items():
            fixed, fraction = stated.get(name, (None, 0.0))
            uncertainty = None if fixed is None else fixed + fraction * abs(value)
            if math.isfinite(value):
                place = settings.file, design, row.scenario.condition
                measurements.append(Measurement(*place, name, value, uncertainty))
    return measurements, imported.notes


def _check_names(given: dict[str, Any], known: list[str], key: str) -> None:
    for name in given.keys() - known:
        raise InputError(
            f"`{key}` has '{name}', which a test cannot have. {nearest_hint(name, known)}"
        )


def _uncertainty(name: str, response: Response, written: object) -> tuple[float, float]:
    """Its fixed part, in the response's unit, and its fraction of the reading."""
    number, unit = split_quantity(str(written)) or (-1.0, "")
    if number < 0:
        raise InputError(
            f'{written!r} is no uncertainty of {name}. Write it like "0.3 K" or "2 %".'
        )
    if unit != "%" or response.unit == "%":
        try:
            return convert(number, unit, response.unit, is_temperature(unit) or None), 0.0
        except InputError as error:
            raise InputError(f"the uncertainty of {name}: {error}") from error
    if has_offset(response.unit) and not response.difference:
        raise InputError(
            f'a percentage of {response.unit} means nothing. Give {name} like "0.3 K".'
        )
    return 0.0, number / 100
