"""The tables that a study leaves in its results folder: its runs, and the designs to run next."""

from collections.abc import Mapping, Sequence

from coolfront.analysis.verdict import Verdict
from coolfront.data.run import Run
from coolfront.data.suggestion import Suggestion
from coolfront.problem.entry import Measured
from coolfront.problem.formulas.formula import names_in
from coolfront.problem.problem import Problem
from coolfront.problem.variable import Value
from coolfront.report.forms import runs_columns
from coolfront.sources.table.columns import Binding, as_cell, column_name
from coolfront.sources.table.scenarios import CONDITION_COLUMN
from coolfront.study.snapshot import Snapshot
from coolfront.tables import Column, Table, render_csv, render_like


def runs_csv(verdict: Verdict, runs: Sequence[Run]) -> bytes:
    problem, columns = verdict.problem, runs_columns(verdict, runs)
    units = {name: problem.unit_of(name) for name in (*problem.variables, *problem.keys)}
    units |= {f"{key} corrected": units[key] for key in problem.keys}
    header = [_header(name, units.get(name, "")) for name in columns]
    return render_csv(header, zip(*columns.values(), strict=True))


def next_csv(snapshot: Snapshot, upcoming: list[Suggestion]) -> bytes:
    """In the form of the last table's file, if there is one."""
    problem = snapshot.spec.problem
    overridden = {name for overrides in problem.conditions.values() for name in overrides}
    changing = {
        name: constant
        for name, constant in problem.every_constant.items()
        if (name in overridden or constant.tolerance) and isinstance(constant.value, Value)
    }
    named = [CONDITION_COLUMN] * bool(problem.conditions)
    if not snapshot.files:
        inputs = {**problem.variables, **changing}
        results = list(dict.fromkeys(_headers(problem.measured)))
        rows = [
            [
                *(s.condition for _ in named),
                *(as_cell(s.shown_inputs[n]) for n in inputs),
                *(None for _ in results),
            ]
            for s in upcoming
        ]
        return render_csv([*named, *_headers(inputs), *results], rows)
    table = snapshot.files[-1]
    bindings = {name: Binding.require(table, name, v) for name, v in problem.variables.items()}
    bindings |= {n: b for n, c in changing.items() if (b := Binding.find(table, n, c))}
    fixed, lines = _fixed_cells(problem, snapshot.spec.sections.data.where, table), []
    conditions = list(filter(None, map(table.find, named)))
    labels = iter(table.next_labels(len(upcoming)))
    for suggestion in upcoming:
        label = next(labels) if suggestion.label is None else suggestion.label
        cells = {b.column: b.cell(suggestion.shown_inputs[name]) for name, b in bindings.items()}
        cells |= dict.fromkeys(conditions, suggestion.scenario.condition)
        lines.append(fixed | ({table.label: label} if table.label else {}) | cells)
    return render_like(table, lines)


def _fixed_cells(problem: Problem, where: str | None, table: Table) -> dict[Column, float | str]:
    """The inputs that a new row shares with the others: constants, and columns that never vary."""
    outcomes = {Binding.require(table, n, r).column for n, r in problem.measured.items()}
    outcomes |= {c for n in names_in(where or "0") if (c := table.find(n))}
    fixed: dict[Column, float | str] = {}
    for column in table.columns:
        texts = set(table.cells(column))
        is_input = column not in outcomes and not table.is_bookkeeping(column)
        if is_input and len(texts) == 1 and len(table.rows) > 2:
            number = table.numbers(column)[0] if table.is_numeric(column) else None
            fixed[column] = texts.pop() if number is None else number
    for name, constant in problem.constants.items():
        binding = Binding.find(table, name, constant)
        if binding and isinstance(constant.value, Value):
            fixed[binding.column] = binding.cell(constant.value)
    return fixed


def _headers(entries: Mapping[str, Measured]) -> list[str]:
    return [_header(column_name(name, entry), entry.unit) for name, entry in entries.items()]


def _header(name: str, unit: str) -> str:
    return f"{name} [{unit}]" if unit else name
