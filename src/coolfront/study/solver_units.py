"""The units in which the user's own solver speaks.

It takes and gives plain numbers. If the study's units change and the solver does not, it still
means the old ones, so it goes on being addressed in those.
"""

from dataclasses import dataclass, field, replace
from typing import Self

from coolfront.errors import at_entry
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
        inputs, outputs = _units_of(problem)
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


@dataclass(frozen=True)
class UnitSwitch:
    """How the units in which the solver is addressed changed with an edit of its code.

    Once it `is_made` in a finished solve, those from before the edit cannot be kept beside it.
    """

    names: str
    text: str
    is_made: bool

    @classmethod
    def since(cls, earlier: list[Solve], changes: Changes) -> Self | None:
        problem, simulator = changes.setup.problem, changes.setup.simulator
        earlier = [solve for solve in earlier if solve.status == "done"]
        if not earlier or simulator is None or isinstance(simulator, ModelSimulator):
            return None
        later = [s for s in changes.solves if s.status == "done" and not changes.in_code(s)]
        then, now = SolverUnits.as_in(problem, earlier), SolverUnits.as_in(problem, later)
        inputs, outputs = _units_of(problem)
        switches = {
            name: words.format(name, new.get(name, unit), old.get(name, unit))
            for words, today, old, new in (
                ("gets {} in {} where it got {}", inputs, then.inputs, now.inputs),
                ("must give {} in {} where it gave {}", outputs, then.outputs, now.outputs),
            )
            for name, unit in today.items()
            if old.get(name) != new.get(name)
        }
        text = f"The solver now {', and '.join(switches.values())}."
        return cls(", ".join(switches), text, bool(later)) if switches else None

    def advice(self, options: str) -> str:
        remedy = (
            "the runs since the edit are wrong: undo the edit"
            if self.is_made
            else f"its next runs will be wrong: undo the edit, or run once with {options} "
            "before any of them ends"
        )
        return f"{self.text} If it still works in the old units, {remedy}."


def _units_of(problem: Problem) -> tuple[dict[str, str], dict[str, str]]:
    """Of the solver's inputs and of its outputs, as the study gives them today."""
    inputs = {name: problem.unit_of(name) for name in [*problem.variables, *problem.every_constant]}
    return inputs, {r.source(n): r.unit for n, r in problem.measured.items() if not r.read}


def _changed(stored: Quantities, today: dict[str, str]) -> dict[str, str]:
    return {
        name: then.unit
        for name, unit in today.items()
        if (then := stored.get(name)) and then.unit and unit and then.is_number and then.fits(unit)
        if parse_unit(then.unit) != parse_unit(unit)
    }
