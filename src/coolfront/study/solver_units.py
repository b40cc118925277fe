"""The units in which the user's own solver speaks.

It takes and gives plain numbers. If the study's units change and the solver does not, it still
means the old ones, so it goes on being addressed in those.
"""

from dataclasses import dataclass, field, replace
from typing import Self

from coolfront.errors import InputError, at_entry
from coolfront.problem.problem import Problem
from coolfront.problem.units import Quantity, parse_unit
from coolfront.simulators.base import Quantities
from coolfront.simulators.builtin import ModelSimulator
from coolfront.simulators.job import Job
from coolfront.study.changes import Changes
from coolfront.study.definition import Definition
from coolfront.study.setup import Setup
from coolfront.study.store import Solve, Store


@dataclass(frozen=True)
class SolverUnits:
    """The inputs and outputs whose unit is not the one that the study gives them today."""

    problem: Problem
    inputs: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, definition: Definition, store: Store) -> Self:
        problem, simulator = definition.problem, definition.simulator
        if simulator is None or isinstance(simulator, ModelSimulator):
            return cls(problem)
        changes = Changes(Setup(problem, simulator), store)
        solves = [solve for solve in changes.solves if solve.status == "done"]
        return cls.as_in(problem, [solve for solve in solves if not changes.in_code(solve)])

    @classmethod
    def as_in(cls, problem: Problem, solves: list[Solve]) -> Self:
        """The first solve with each input and output sets its unit: later ones were converted."""
        solves = sorted(solves, key=lambda solve: -solve.id)
        given = {name: q for solve in solves for name, q in solve.inputs.items() if q.unit}
        found = {name: q for solve in solves for name, q in solve.outcome.outputs.items() if q.unit}
        inputs = {
            name: problem.unit_of(name) for name in [*problem.variables, *problem.every_constant]
        }
        outputs = {r.source(n): r.unit for n, r in problem.measured.items() if not r.read}
        return cls(problem, _changed(given, inputs), _changed(found, outputs))

    @property
    def notes(self) -> list[str]:
        old = ", ".join(f"{name} in {unit}" for name, unit in (self.inputs | self.outputs).items())
        note = f"The solver has not changed, so it still works with {old}; coolfront converts."
        return [note] if old else []

    def apply(self, job: Job) -> Job:
        if isinstance(job.simulator, ModelSimulator):
            return job
        inputs = dict(job.inputs)
        for name, unit in self.inputs.items():
            section = "variables" if name in self.problem.variables else "constants"
            entry = self.problem.variables.get(name) or self.problem.every_constant[name]
            with at_entry(section, name):
                value = inputs[name].to(unit, entry.difference)
            inputs[name] = Quantity(int(value) if float(value).is_integer() else value, unit)
        simulator = replace(job.simulator, units={**job.simulator.units, **self.outputs})
        return replace(job, simulator=simulator, inputs=inputs)


def require_one_set_of_units(definition: Definition, changes: Changes, kept: list[Solve]) -> None:
    """Solves by earlier code cannot be kept once today's has been addressed in other units."""
    problem, kept = definition.problem, [solve for solve in kept if solve.status == "done"]
    if not kept or definition.simulator is None or isinstance(definition.simulator, ModelSimulator):
        return
    since = [s for s in changes.solves if s.status == "done" and not changes.in_code(s)]
    then, now = (
        units.inputs | units.outputs
        for units in (SolverUnits.as_in(problem, kept), SolverUnits.as_in(problem, since))
    )
    if since and (names := sorted({name for name, _ in then.items() ^ now.items()})):
        raise InputError(
            "The runs cannot be kept: since its edit, the solver has been run with other units "
            f"for {', '.join(names)}. If it still means the old ones, those later runs are wrong, "
            "so undo the edit. Otherwise leave out --keep-runs."
        )


def _changed(stored: Quantities, today: dict[str, str]) -> dict[str, str]:
    return {
        name: then.unit
        for name, unit in today.items()
        if (then := stored.get(name)) and then.unit and unit and then.is_number and then.fits(unit)
        if parse_unit(then.unit) != parse_unit(unit)
    }
