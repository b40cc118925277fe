"""The scenario of each row of a table, and the rows that together make one run."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.data.observation import Observation
from coolfront.data.run import Run
from coolfront.errors import InputError
from coolfront.problem.constant import Constant
from coolfront.problem.problem import Problem
from coolfront.problem.service import Scenario
from coolfront.problem.space import Design
from coolfront.problem.tolerance import Toleranced
from coolfront.sources.table.columns import Binding
from coolfront.sources.table.rounding import is_rounded
from coolfront.tables import Table

CONDITION_COLUMN = "condition"

_SAME_CONSTANT = 1e-4
_ROUNDING = 0.02  # of a tolerance: a table gives a corner back with few digits
_WIDEST_ROUNDING = 0.3  # the same, for a value that is plainly the corner's with three digits

Cells = dict[str, float | str]


class Observed(NamedTuple):
    """One row: a design, and what was observed of it."""

    design: Design
    observation: Observation
    held_out: bool
    id: str = ""


def row_scenarios(problem: Problem, table: Table, waiting: Sequence[bool]) -> list[Scenario | str]:
    """Where each row was solved, or why it is not of this study.

    A `condition` column says so, or else the columns of the constants that the conditions set.
    A row that is `waiting` for results need not say: a design is solved at every condition.
    """
    column = table.find(CONDITION_COLUMN) if problem.conditions else None
    labels = [row.cells[column.index] if column else "" for row in table.rows]
    constants = {c: problem.constants_at(c) for c in problem.condition_names}
    scenarios: list[Scenario | str] = []
    rows = zip(constant_cells(problem, table), labels, waiting, strict=True)
    for cells, label, is_waiting in rows:
        named = [c for c in constants if label.casefold() in ("", c.casefold())]
        found = [_scenario(problem, c, constants[c], cells) for c in named]
        fitting = [at for at in found if isinstance(at, Scenario)]
        if len(fitting) > 1 and column is None:
            raise InputError(
                f"{table.path} does not say at which condition each row was solved. Add a column "
                f"'{CONDITION_COLUMN}' with one of: {', '.join(constants)}."
            )
        if len(fitting) > 1 and not is_waiting:
            scenarios.append("its condition is blank")
        else:
            scenarios.append((fitting or found or [f"'{label}' is not a condition"])[0])
    return scenarios


def foreign_constants(problem: Problem, table: Table) -> list[str | None]:
    """For each row, why its constants are those of none of the conditions."""
    constants = {c: problem.constants_at(c) for c in problem.condition_names}
    reasons: list[str | None] = []
    for cells in constant_cells(problem, table):
        found = [_scenario(problem, c, own, cells) for c, own in constants.items()]
        if not set(found).isdisjoint(problem.scenarios):
            reasons.append(None)
        else:
            at_a_corner = "a constant is at an end of its tolerance"
            reasons.append(next((x for x in found if isinstance(x, str)), at_a_corner))
    return reasons


def runs_of_rows(problem: Problem, rows: list[Observed]) -> tuple[list[Run], list[Observed]]:
    """The runs, and the rows that are off in a constant without being a corner of any."""
    is_drawn = [row.observation.scenario in problem.scenarios for row in rows]
    runs = [_run_of(problem, own) for own in _by_design(problem, list(compress(rows, is_drawn)))]
    if not problem.toleranced:
        return runs, []
    designs, used = problem.space.encode(row.design for row in rows), set()
    for index, run in enumerate(runs):
        found = list(run.observations.values())
        for near in _within_tolerance(problem, run, designs) if run.status == "done" else ():
            if (scenario := _corner_of(problem, run.design, rows[near])) is not None:
                found.append(replace(rows[near].observation, scenario=scenario))
                used.add(rows[near].id)
                runs[index] = run.joined(problem, found)
    # A corner that was solved at every condition is a design in its own right as well.
    runs = [run for run in runs if run.status == "done" or run.id not in used]
    return runs, [r for r, drawn in zip(rows, is_drawn, strict=True) if not (drawn or r.id in used)]


def _run_of(problem: Problem, rows: list[Observed]) -> Run:
    first, held_out = rows[0], any(row.held_out for row in rows)
    run = Run(first.design, id=first.id, source=first.observation.source, held_out=held_out)
    return run.joined(problem, (row.observation for row in rows))


def _corner_of(problem: Problem, design: Design, row: Observed) -> Scenario | None:
    """The corner of the design's tolerances at which the row lies, if it lies at one."""
    scenario = Scenario(row.observation.scenario.condition)
    drawn = problem.inputs(design, scenario)
    given = problem.inputs(row.design, row.observation.scenario)
    signs = {n: _sign_of(e, drawn[n].value, given[n].value) for n, e in problem.toleranced.items()}
    is_elsewhere = not all(
        variable.same(*np.array([variable.encode(x[name].value) for x in (given, drawn)]))
        for name, variable in problem.variables.items()
        if variable.tolerance is None and design[name] is not None
    )
    if is_elsewhere or None in signs.values() or not any(signs.values()):
        return None
    return scenario.moved((name, sign or 0) for name, sign in signs.items())


def _sign_of(entry: Toleranced, drawn: float, given: float) -> int | None:
    """-1 or 1 at an end of the tolerance, 0 as drawn, and None anywhere else."""
    reach = entry.half_width(float(drawn))
    off = float((given - drawn) / (reach or 1e-300))
    sign = round(min(max(off, -1), 1))
    is_typed = sign and is_rounded(float(drawn + sign * reach), given)
    return sign if abs(off - sign) <= (_WIDEST_ROUNDING if is_typed else _ROUNDING) else None


def constant_cells(problem: Problem, table: Table) -> list[Cells]:
    rows: list[Cells] = [{} for _ in table.rows]
    for name, constant in problem.every_constant.items():
        binding, is_number = Binding.find(table, name, constant), constant.quantity.is_number
        if binding is not None and (is_number or isinstance(constant.value, str)):
            column = binding.numbers() if is_number else binding.texts()
            for cells, cell in zip(rows, column, strict=True):
                cells |= {} if cell in (None, "") else {name: cell}
    return rows


def _scenario(
    problem: Problem, condition: str, constants: Mapping[str, Constant], cells: Cells
) -> Scenario | str:
    signs = dict.fromkeys(problem.toleranced, 0)
    for name, cell in cells.items():
        if (constant := constants.get(name)) is None:
            continue
        if isinstance(cell, str):
            is_same = cell.casefold() == constant.value.casefold()
        elif name in signs:
            sign = _sign_of(constant, constant.value, cell)
            is_same, signs[name] = sign is not None, sign or 0
        else:
            is_same = math.isclose(cell, constant.value, rel_tol=_SAME_CONSTANT)
        if not is_same:
            return f"{name} is not the study's {f'{constant.value} {constant.unit}'.strip()}"
    return Scenario(condition).moved(signs.items())


def _by_design(problem: Problem, rows: list[Observed]) -> list[list[Observed]]:
    """A repeat at one condition is a run of its own, and borrows the other conditions' rows."""
    groups: list[dict[Scenario, Observed]] = []
    alike: defaultdict[tuple[str, ...], list[dict[Scenario, Observed]]] = defaultdict(list)
    for row in rows:
        key = tuple(f"{x:.5g}" if isinstance(x, float) else str(x) for x in row.design.values())
        earlier, at = alike[key] if problem.conditions else [], row.observation.scenario
        vacant = (g for g in earlier if at not in g or _is_unsolved(g[at].observation))
        if (group := next(vacant, None)) is None:
            earlier.append(group := {})
            groups.append(group)
        group[at] = row
    for first, *repeats in (same for same in alike.values() if same):
        for group in repeats:
            group |= {at: row for at, row in first.items() if at not in group}
    return [list(group.values()) for group in groups]


def _is_unsolved(observation: Observation) -> bool:
    return observation.is_excused or observation.is_planned


def _within_tolerance(problem: Problem, run: Run, designs: Floats) -> Indices:
    offsets = (1 + _WIDEST_ROUNDING) * np.array([[-1], [1]]) * np.ones(len(problem.toleranced))
    ends = problem.displaced(problem.space.encode([run.design]), offsets)
    low, high = ends[:, : designs.shape[1]]
    slack = 1e-4 * np.abs(high)
    return np.flatnonzero(((low - slack <= designs) & (designs <= high + slack)).all(axis=1))
