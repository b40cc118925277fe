"""The tables under `[data] measured`: tests, which may have only some of the responses."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import astuple, replace
from pathlib import Path

from coolfront.data.measurement import Measurement, Tests
from coolfront.errors import EntryError, InputError, at_entry, nearest_hint
from coolfront.problem.constant import Constant
from coolfront.problem.formulas.formula import names_in
from coolfront.problem.problem import Problem
from coolfront.problem.response import Response
from coolfront.problem.space import Design
from coolfront.problem.units import convert, has_offset, is_temperature, split_quantity
from coolfront.sources.table.columns import (
    Binding,
    foreign_choice,
    label_of,
    look_alike,
    read_designs,
)
from coolfront.sources.table.scenarios import CONDITION_COLUMN, Cells, constant_cells
from coolfront.sources.table.settings import DataSettings, MeasuredSettings
from coolfront.tables import Ending
from coolfront.wording import amount, listed

# An exact fit of the bias costs the cube of this.
_MOST_TESTS = 2000
# No rig holds a constant exactly. Within this fraction, or so many kelvin, it is the study's.
_STEADY, _STEADY_KELVIN = 0.01, 0.3


def read_tests(problem: Problem, data: DataSettings, home: Path) -> Tests:
    found = [_Rig(problem, data, settings, home).read() for settings in data.measured]
    joined = {key: [x for own in found for x in vars(own)[key]] for key in vars(Tests())}
    # A row that was pasted twice is no second test.
    distinct = {repr(astuple(replace(test, id=""))): test for test in joined["measurements"]}
    if len(distinct) > _MOST_TESTS:
        reason = f"there are over {_MOST_TESTS} results. Give one row for each test, not a log."
        raise EntryError(("data", "measured"), reason)
    return replace(Tests(**joined), measurements=list(distinct.values()))


class _Rig:
    """One table of tests. A row's id is the file's name and its label."""

    def __init__(
        self, problem: Problem, data: DataSettings, settings: MeasuredSettings, home: Path
    ) -> None:
        self.data, self.table = data, settings.read(home)
        self.name, responses = self.table.path.name, problem.measured
        with at_entry("data", "measured"):
            _check_names("columns", settings.columns, [*problem.variables, *responses])
            _check_names("uncertainty", settings.uncertainty, responses)
            self.stated = {n: _stated(n, responses[n], x) for n, x in settings.uncertainty.items()}
            for column in (c for c in settings.columns.values() if not self.table.find(c)):
                hint = nearest_hint(column, [other.name for other in self.table.columns])
                raise InputError(f"{self.name} has no column '{column}'. {hint}")
        renamed = {name: {"column": column} for name, column in settings.columns.items()}
        variables = {n: v.model_copy(update=renamed.get(n)) for n, v in problem.variables.items()}
        self.problem = problem.replacing(variables=variables)
        entries = {name: r.model_copy(update=renamed.get(name)) for name, r in responses.items()}
        self.bindings = {n: b for n, r in entries.items() if (b := Binding.find(self.table, n, r))}
        for name in self.stated.keys() - self.bindings.keys() if self.bindings else responses:
            column = look_alike(name, self._unused_columns()) or "its column"
            lack = f"{self.name} has no column '{name}'" + ", or any response" * (not self.bindings)
            entry = f'{{ file = "{settings.file}", columns = {{ {name} = "{column}" }} }}'
            raise EntryError(("data", "measured"), f"{lack}. Name it, as in {entry}.")

    def read(self) -> Tests:
        table, problem = self.table, self.problem
        results = {name: binding.numbers() for name, binding in self.bindings.items()}
        column = table.find(CONDITION_COLUMN) if problem.conditions else None
        ids = [f"{self.name}:{label_of(table, row)}" for row in table.rows]
        designs, cells = read_designs(problem, table), constant_cells(problem, table)
        measurements, failed, unused, notes = list[Measurement](), [], defaultdict(list), []
        for index, (key, row, design) in enumerate(zip(ids, table.rows, designs, strict=True)):
            values = {n: x for n, own in results.items() if (x := own[index]) is not None}
            is_failed = row.ending is Ending.FAILED or any(map(math.isnan, values.values()))
            if key in self.data.exclude or not (values or is_failed):
                continue
            if isinstance(design, InputError):
                raise design
            if foreign := foreign_choice(problem, design):
                notes.append(f"The test {key} is set aside, as {foreign}.")
                continue
            failed += [(key, design)] * is_failed
            label = row.cells[column.index] if column else ""
            condition, objection = _condition(problem, cells[index], label)
            if objection and not is_failed:
                unused[objection].append(key)
            if not objection and row.ending is Ending.GOOD:
                measurements += self._measurements(key, design, condition, values)
        if failed:
            notes.append(f"Tests that are marked as failed: {listed([key for key, _ in failed])}.")
        how = "Correct the row, or list it under `exclude`."
        objections = [
            f"The test {listed(keys)} is not used, as {why}. {how}" for why, keys in unused.items()
        ]
        if not (measurements or objections or {*ids} & {*self.data.exclude}):
            objections.append(f"{self.name} has no test with a result. Fill it in, or remove it.")
        return Tests(measurements, failed, objections + list(self._overlooked()), notes, ids)

    def _measurements(
        self, key: str, design: Design, condition: str, values: dict[str, float]
    ) -> Iterator[Measurement]:
        for name, value in values.items():
            fixed, fraction = self.stated.get(name, (None, 0.0))
            uncertainty = None if fixed is None else fixed + fraction * abs(value)
            if math.isfinite(value) and name in self.problem.measured_at(condition):
                is_trusted = key in self.data.trust
                yield Measurement(key, design, condition, name, value, uncertainty, is_trusted)

    def _unused_columns(self) -> list[str]:
        entries = self.problem.variables | self.problem.every_constant
        bound = [Binding.find(self.table, name, entry) for name, entry in entries.items()]
        used = {binding.column for binding in (*bound, *self.bindings.values()) if binding}
        return [column.name for column in self.table.columns if column not in used]

    def _overlooked(self) -> Iterator[str]:
        """Columns that seem to hold a deciding response, and are not read as one."""
        problem, unused = self.problem, self._unused_columns()
        for name, response in problem.deciding.items():
            if name in self.bindings or not (column := look_alike(name, unused)):
                continue
            start = f"The column '{column}' of {self.name} is not used"
            if response.formula is None:
                how = f'add columns = {{ {name} = "{column}" }} to its entry. If not, rename it'
                yield f"{start}. If it holds {name}, {how}."
            elif parts := sorted(
                {*names_in(response.formula)} & problem.responses.keys() - self.bindings.keys()
            ):
                yield f"{start}, as {name} is a formula. Give a column for {listed(parts)}."


def _condition(problem: Problem, cells: Cells, label: str) -> tuple[str, str]:
    """The condition at which a row was tested, or else why it fits none."""
    named = [c for c in problem.condition_names if label.casefold() in ("", c.casefold())]
    departures = {c: _departure(problem.constants_at(c), cells) for c in named}
    fitting = [condition for condition, departure in departures.items() if not departure]
    if len(fitting) == 1:
        return fitting[0], ""
    if fitting:
        return "", f"no column '{CONDITION_COLUMN}' says which of {listed(fitting)} it was made at"
    return "", next(iter(departures.values()), f"'{label}' is not a condition")


def _departure(constants: Mapping[str, Constant], cells: Cells) -> str:
    for name in sorted(cells.keys() & constants.keys()):
        cell, (value, unit) = cells[name], constants[name].quantity
        if isinstance(cell, str):
            is_held = cell.casefold() == value.casefold()
        elif is_temperature(unit):
            is_held = abs(cell - value) <= convert(_STEADY_KELVIN, "K", unit, True) + 1e-9
        else:
            is_held = math.isclose(cell, value, rel_tol=_STEADY)
        if not is_held:
            return f"its {name} is not the study's {amount(value, unit)}"
    return ""


def _check_names(key: str, given: Collection[str], known: Collection[str]) -> None:
    for name in sorted({*given} - {*known}):
        raise InputError(
            f"'{name}' under `{key}` is not a name to use there. {nearest_hint(name, known)}"
        )


def _stated(name: str, response: Response, written: object) -> tuple[float, float]:
    """An uncertainty's fixed part, in the response's unit, and its fraction of the reading."""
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
