"""How a guide's own names stand for the study's: its `inputs`, `outputs` and `units`."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import ValidationError

from coolfront.arrays import Floats
from coolfront.errors import EntryError, InputError, at_entry, nearest_hint
from coolfront.problem.entry import explain
from coolfront.problem.formulas.formula import names_in
from coolfront.problem.problem import Problem
from coolfront.problem.response import Response
from coolfront.problem.service import Scenario
from coolfront.problem.space import Design
from coolfront.problem.units import Quantity, tidy


@dataclass(frozen=True)
class InputMap:
    """The guide's inputs that are `renamed` entries of the study, and those that are `computed`.

    `computed` gives the name under which `problem` has the formula as a response.
    """

    problem: Problem
    renamed: Mapping[str, str]
    computed: Mapping[str, str]

    @classmethod
    def of(cls, problem: Problem, inputs: Mapping[str, str]) -> Self:
        """Errors are placed at the key of the input."""
        study = problem
        entries, renamed, computed = {*problem.variables, *problem.every_constant}, {}, {}
        for name, text in inputs.items():
            if text.strip() in entries:
                renamed[name] = text.strip()
                continue
            with at_entry(name):
                for used in sorted({*names_in(text)} - entries - {"pi", *study.responses}):
                    hint = nearest_hint(used, sorted(entries | study.formulas.keys()))
                    raise InputError(f"'{used}' is not a name of the study. {hint}")
            formula = {(key := f"input {name}"): Response(formula=text)}
            try:
                problem = problem.replacing(responses=problem.responses | formula)
            except ValidationError as error:
                raise EntryError((name,), explain(error, Problem).reason) from error
            if results := problem.measured.keys() & _reached(problem, [key]):
                reason = f"an input is needed before the run, so it cannot use {min(results)}."
                raise EntryError((name,), reason)
            computed[name] = key
        return cls(problem, renamed, computed)

    def reach(self, others: Iterable[str]) -> tuple[int, ...]:
        """The columns of an augmented design that these inputs, and the `others`, depend on."""
        names = {*others, *self.renamed.values(), *_reached(self.problem, self.computed.values())}
        return tuple(j for j, n in enumerate(self.problem.augmented_space.variables) if n in names)

    def only(self, names: Collection[str]) -> "InputMap":
        kept = (
            {n: x for n, x in own.items() if n in names} for own in (self.renamed, self.computed)
        )
        return InputMap(self.problem, *kept)

    @property
    def reaches_a_variable(self) -> bool:
        return any(column < len(self.problem.space) for column in self.reach(()))

    def unit_of(self, name: str) -> str:
        return self.problem.unit_of(self.renamed.get(name) or self.computed[name])

    def columns(self, designs: Floats, condition: str) -> dict[str, Floats]:
        """The computed inputs of augmented designs."""
        results = self.problem.complete(designs, {}) if self.computed else {}
        keys = {name: self.problem.keys_of(key)[condition] for name, key in self.computed.items()}
        return {name: results[key] for name, key in keys.items()}

    def __call__(self, design: Design, scenario: Scenario) -> dict[str, Quantity]:
        problem, given = self.problem, self.problem.inputs(design, scenario)
        found = {name: given[own] for name, own in self.renamed.items() if own in given}
        if self.computed:
            moved = problem.displaced(problem.space.encode([design]), problem.offsets([scenario]))
            for name, [value] in self.columns(moved, scenario.condition).items():
                number = tidy(value) if np.isfinite(value) else str(value)
                found[name] = Quantity(number, self.unit_of(name))
        return found


def _reached(problem: Problem, formulas: Iterable[str]) -> set[str]:
    """Every name that these formula responses use, also through other formulas."""
    names = set(formulas)
    for name in reversed(problem.formulas):
        if name in names:
            names |= {*names_in(problem.responses[name].formula or "")}
    return names


def check_outputs(problem: Problem, outputs: Mapping[str, str]) -> None:
    """Errors are placed at the key of the response."""
    for name in outputs.keys() - problem.measured.keys():
        reason = f"'{name}' is not a response. {nearest_hint(name, problem.measured)}"
        if name in problem.responses:
            reason = "it is a formula, which is computed and not guided. Map its parts instead."
        elif outputs[name] in problem.measured:
            reason += f' The study\'s name comes first: {outputs[name]} = "{name}".'
        raise EntryError((name,), reason)
