"""A guide whose runs are the rows of a table. They may be at any designs, and at other constants.

Where its inputs are variables of the study, its rows are the guide's. Where one is a formula, or a
constant that varies in the table, a Gaussian process of its own inputs carries it over to designs
of the study.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from coolfront.arrays import Floats, Mask
from coolfront.data.guides import MOST_GUIDE_ROWS, GuideData
from coolfront.data.screening import impossible
from coolfront.errors import InputError, at_entry, nearest_hint, under_entry
from coolfront.problem.entry import Measured
from coolfront.problem.problem import Problem
from coolfront.problem.response import Response
from coolfront.problem.space import Space
from coolfront.problem.variable import Variable
from coolfront.sources.auxiliary.mapping import InputMap, check_outputs
from coolfront.sources.auxiliary.settings import GuideSettings
from coolfront.sources.table.columns import Binding, look_alike, settings_of
from coolfront.sources.table.scenarios import CONDITION_COLUMN
from coolfront.surrogates.base import LEAST_DESIGNS, Guide
from coolfront.surrogates.guided.emulator import Emulator
from coolfront.tables import Ending, Table
from coolfront.wording import counted

# A guide is carried over at so many designs for each variable that it depends on.
_CARRIED_PER_VARIABLE = 20


@dataclass(frozen=True)
class _Input:
    """A column of the table, in the unit of the entry or formula that it stands for."""

    variable: Variable
    values: Floats


def tabled_guide(name: str, problem: Problem, guide: GuideSettings, table: Table) -> GuideData:
    """Errors are placed at the keys of the guide's section."""
    with under_entry("outputs"):
        check_outputs(problem, guide.outputs)
    table = _with_units(table, guide.units)
    mapped, inputs = _inputs(problem, guide.inputs, table)
    is_usable = np.array([row.ending is Ending.GOOD for row in table.rows], dtype=bool)
    for each in inputs.values():
        is_usable &= np.isfinite(each.values)
    rows, is_used = {}, np.zeros(len(table.rows), dtype=bool)
    for response, values in _outputs(problem, guide.outputs, table).items():
        for condition, key in problem.keys_of(response).items():
            kept = is_usable & np.isfinite(values)
            kept = np.flatnonzero(_preferring(kept, _made_at(problem, table, condition)))
            if len(kept) >= LEAST_DESIGNS:
                kept = np.delete(kept, list(impossible(key, problem.fitted[key], values[kept])))
            kept = np.sort(np.random.default_rng(0).permutation(kept)[:MOST_GUIDE_ROWS])
            own = {n: _Input(each.variable, each.values[kept]) for n, each in inputs.items()}
            own = {n: each for n, each in own.items() if len(set(each.values)) > 1}
            varied = mapped.only(own)
            if len(kept) >= LEAST_DESIGNS and varied.reaches_a_variable and np.ptp(values[kept]):
                rows[key] = _guide(name, varied, own, values[kept], problem.fitted[key], condition)
                is_used[kept] = True
    notes = []
    if (unused := len(table.rows) - int(is_used.sum())) and rows:
        why = "failed, incomplete, or of another choice or condition"
        why += f", or beyond the {MOST_GUIDE_ROWS} that it keeps" * (
            len(table.rows) > MOST_GUIDE_ROWS
        )
        notes.append(f"The guide {name} has {counted(unused, 'row')} left out, as {why}.")
    study = [*problem.variables, *problem.measured]
    spare = [
        c.name for c in table.columns if c.name not in (*inputs, *guide.outputs.values(), *study)
    ]
    alike = {n: column for n in study if (column := look_alike(n, spare))}
    return GuideData(name, rows, int(is_used.sum()), notes=notes, look_alikes=alike)


def _with_units(table: Table, units: Mapping[str, str]) -> Table:
    for name, unit in units.items():
        with at_entry("units", name):
            own = _binding(table, name, Measured()).column
            if own.unit:
                raise InputError(f"the table gives its unit, {own.unit}. Remove this one.")
        columns = (replace(own, unit=unit) if other == own else other for other in table.columns)
        table = replace(table, columns=tuple(columns))
    return table


def _binding(table: Table, column: str, entry: Measured) -> Binding:
    if binding := Binding.find(table, column, entry.model_copy(update={"column": column})):
        return binding
    hint = nearest_hint(column, [other.name for other in table.columns])
    raise InputError(f"{table.path.name} has no column '{column}'. {hint}")


def _inputs(
    problem: Problem, written: Mapping[str, str], table: Table
) -> tuple[InputMap, dict[str, _Input]]:
    """By column: those that are mapped, and those named like a variable or a numeric constant."""
    entries: dict[str, Measured] = {**problem.variables}
    entries |= {n: c for n, c in problem.every_constant.items() if c.quantity.is_number}
    unmapped = {n: e for n, e in entries.items() if n not in map(str.strip, written.values())}
    found = {n: b for n, entry in unmapped.items() if (b := Binding.find(table, n, entry))}
    alike = {table.title_of(binding.column): name for name, binding in found.items()}
    with under_entry("inputs"):
        mapped, inputs = InputMap.of(problem, alike | dict(written)), {}
    for column in (*mapped.renamed, *mapped.computed):
        own = mapped.renamed.get(column, "")
        with at_entry("inputs", column):
            if own in problem.variables:
                variable = problem.variables[own].model_copy(update={"column": column})
                _binding(table, column, variable)
                inputs[column] = _of_a_variable(variable, settings_of(table, own, variable))
            elif own in entries or not own:
                entry = entries.get(own) or Measured(
                    unit=mapped.unit_of(column),
                    difference=mapped.problem.difference_of(mapped.computed[column]),
                )
                values = np.array(_binding(table, column, entry).numbers(True), dtype=float)
                inputs[column] = _Input(Variable(range=[0, 1]), values)
    if not mapped.reaches_a_variable:
        raise InputError(
            f"{table.path.name} has no variable of the study ({', '.join(problem.variables)}). "
            f'Map them, as in inputs = {{ "its column" = "{next(iter(problem.variables))}" }}. Its '
            f"columns are: {', '.join(column.name for column in table.columns)}."
        )
    return mapped, inputs


def _of_a_variable(variable: Variable, settings: list[float | str | None]) -> _Input:
    """A blank stands for an unused variable, if it may be one. Another choice has no value."""
    blank, choices = variable.stand_in if variable.unused_if else np.nan, variable.choices or []
    codes = {None: blank} | {choice: float(n) for n, choice in enumerate(choices)}
    values = [x if isinstance(x, float | int) else codes.get(x, np.nan) for x in settings]
    return _Input(variable.model_copy(update={"unused_if": None}), np.array(values, dtype=float))


def _outputs(problem: Problem, written: Mapping[str, str], table: Table) -> dict[str, Floats]:
    bindings = {}
    for name, response in problem.measured.items():
        with at_entry("outputs", name):
            column = written.get(name)
            own = Binding.find(table, name, response) if column is None else None
            bindings[name] = own if column is None else _binding(table, column, response)
    if not any(bindings.values()):
        raise InputError(
            f"{table.path.name} has no response of the study ({', '.join(bindings)}). Map them, "
            f'as in outputs = {{ {next(iter(bindings))} = "its column" }}. Its columns are: '
            f"{', '.join(column.name for column in table.columns)}."
        )
    return {n: np.array(b.numbers(lenient=True), dtype=float) for n, b in bindings.items() if b}


def _made_at(problem: Problem, table: Table, condition: str) -> list[Mask]:
    """The rows of this condition, and those with each of its constants that is text."""
    texts = {
        n: c.value for n, c in problem.constants_at(condition).items() if isinstance(c.value, str)
    }
    if column := table.find(CONDITION_COLUMN):
        labels = [label for label in table.cells(column) if label] or [""]
        # Last year's conditions may have other names. One of them is a better guide than a mix.
        is_known = condition.casefold() in map(str.casefold, labels)
        texts = {CONDITION_COLUMN: condition if is_known else labels[0]} | texts
    columns = {name: column for name in texts if (column := table.find(name))}
    return [
        np.array([cell.casefold() == texts[name].casefold() for cell in table.cells(column)])
        for name, column in columns.items()
    ]


def _preferring(kept: Mask, preferences: list[Mask]) -> Mask:
    """Each preference narrows the rows, unless it would leave too few."""
    for preferred in preferences:
        kept = kept & preferred if (kept & preferred).sum() >= LEAST_DESIGNS else kept
    return kept


def _guide(
    name: str,
    own: InputMap,
    inputs: dict[str, _Input],
    values: Floats,
    response: Response,
    condition: str,
) -> Guide:
    """`inputs` are those that vary in these rows, and `own` maps just those."""
    problem, space = own.problem, own.problem.augmented_space
    columns, names = own.reach(()), list(space.variables)
    if not own.computed and problem.variables.keys() >= {*own.renamed.values()}:
        designs = np.tile([v.stand_in for v in space.variables.values()], (len(values), 1))
        for column, variable in own.renamed.items():
            designs[:, names.index(variable)] = inputs[column].values
        return Guide(name, columns, space.canonical(designs), values, len(values))
    rng, count = np.random.default_rng(0), _CARRIED_PER_VARIABLE * len(columns)
    designs = space.from_unit_cube(rng.random((count, len(space))))
    asked = own.columns(designs, condition)
    asked |= {n: problem.input_values(designs, condition)[x] for n, x in own.renamed.items()}
    asked |= {
        n: designs[:, names.index(x)] for n, x in own.renamed.items() if x in problem.variables
    }
    at = np.column_stack([np.broadcast_to(asked[column], count) for column in inputs])
    is_defined = np.isfinite(at).all(axis=1)
    variables = {
        n: each.variable if own.renamed.get(n) in problem.variables else _spanning(each.values)
        for n, each in inputs.items()
    }
    sites = np.column_stack([each.values for each in inputs.values()])
    rows = Guide(name, tuple(range(len(inputs))), sites, values, len(values))
    carried = Emulator.fit(rows, Space(variables), response, 0).centre(at[is_defined])
    return Guide(name, columns, designs[is_defined], carried, len(carried))


def _spanning(values: Floats) -> Variable:
    return Variable(range=[float(values.min()), float(values.max())])
