"""The runs of an earlier study, as a table that can guide this one.

Nothing is asked of that study's solver, whose files may have changed or gone.
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from coolfront.data.observation import REFERENCE, Observation
from coolfront.data.store import Store
from coolfront.errors import InputError
from coolfront.problem.problem import Problem
from coolfront.problem.quantities import Quantities
from coolfront.problem.units import Quantity, has_offset
from coolfront.processes.folder import STORE_FILE
from coolfront.sources.table.rows import import_runs
from coolfront.sources.table.scenarios import CONDITION_COLUMN
from coolfront.study.spec import StudySpec
from coolfront.studyfile.origin import Origin
from coolfront.tables import Table
from coolfront.tables.frames import text_of
from coolfront.tables.reader import table_of

_NEEDED_TO_READ_RUNS = ("variables", "constants", "conditions", "responses", "data")


def earlier_study(path: Path) -> Table:
    """`path` is a study file, whose results lie beside it, or a results folder."""
    if path.is_dir():
        if not (path / STORE_FILE).is_file():
            raise InputError(f"{path} holds no {STORE_FILE}. Name a study file or its results.")
        return table_of_solves(path.name, _solves(path), None)
    written = (origin := Origin.read(path)).sections()
    spec = StudySpec.of({k: written[k] for k in _NEEDED_TO_READ_RUNS if k in written}, origin)
    data, problem = spec.sections.data, spec.problem
    with spec.placing_errors():
        runs = import_runs(problem, data, data.read_tables(spec.home), spec.home).runs
    rows = [
        _row(o, problem.inputs(run.design, o.scenario))
        | {name: Quantity(x, problem.unit_of(name)) for name, x in o.results.items()}
        for run in runs
        for o in run.observations.values()
        if o.has_results
    ]
    solves = _solves(path.with_suffix(".results"))
    solves = [s for s in solves if {str(s.trial), f"sim{s.trial}"}.isdisjoint(data.exclude)]
    return table_of_solves(path.name, solves, problem, rows)


def table_of_solves(
    name: str,
    solves: list[Observation],
    problem: Problem | None,
    rows: list[dict[str, Quantity]] | None = None,
) -> Table:
    """Those of the set-up that made most of them, since results of several would be at odds.

    An output has a column under its own name, and under that of each response taken from it.
    """
    solves, rows = [solve for solve in solves if solve.status == "done"], list(rows or [])
    responses = problem.measured if problem else {}
    for condition in dict.fromkeys(solve.scenario.condition for solve in solves):
        own = [solve for solve in solves if solve.scenario.condition == condition]
        setups = Counter(solve.setup for solve in reversed(own) if not solve.scenario.corner)
        for solve in (s for s in own if s.setup == max(setups, key=setups.__getitem__, default="")):
            sources = {n: r.source(n) for n, r in responses.items()}
            named = {n: solve.outputs[key] for n, key in sources.items() if key in solve.outputs}
            outputs = {key: x for key, x in solve.outputs.items() if key.isidentifier()}
            rows.append(_row(solve, solve.inputs) | outputs | named)
    units = {key: given.unit for row in reversed(rows) for key, given in row.items()}
    cells = [[_cell(row.get(key), unit) for key, unit in units.items()] for row in rows]
    return replace(table_of(name, list(units), cells, list(units.values())), label=None)


def _solves(results: Path) -> list[Observation]:
    return [solve for solve in Store.read(results).observations if solve.source == REFERENCE]


def _row(solve: Observation, inputs: Quantities) -> dict[str, Quantity]:
    cells = {n: given for n, given in inputs.items() if isinstance(given.value, int | float | str)}
    condition = solve.scenario.condition
    return cells | ({CONDITION_COLUMN: Quantity(condition)} if condition else {})


def _cell(given: Quantity | None, unit: str) -> str:
    if given is None or not given.fits(unit):
        return ""
    return text_of(given.to(unit, not (has_offset(unit) or has_offset(given.unit))))
