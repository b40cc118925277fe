"""What every export is written from: the model's inputs and outputs, and their arithmetic."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from textwrap import shorten
from typing import Any, NamedTuple, Self

import numpy as np

from coolfront.errors import InputError
from coolfront.problem.formulas.formula import names_in
from coolfront.problem.problem import Problem
from coolfront.problem.units import is_temperature
from coolfront.problem.variable import Variable
from coolfront.surrogates.base import FORECAST_DRAWS, INTERVAL
from coolfront.surrogates.export.graph import View
from coolfront.surrogates.export.symbol import Symbol, UntraceableError
from coolfront.surrogates.forecaster import Forecaster

_LONGEST_VALUE = 400


class Input(NamedTuple):
    """A choice's `start` is its index, as is its place in the arithmetic."""

    name: str
    variable: Variable
    start: float


class Output(NamedTuple):
    """`key` is a response's name, with a condition if it is for one. The views hold one number."""

    key: str
    unit: str
    is_difference: bool
    value: View
    low: View
    high: View


@dataclass(frozen=True)
class Description:
    """`remarks` say what the model holds for, and what it was fitted to."""

    inputs: list[Input]
    outputs: list[Output]
    extrapolates: View
    remarks: list[str]
    lacking: list[str]  # the responses that have no model

    @classmethod
    def of(cls, model: Forecaster) -> Self:
        problem = model.problem
        if slot := problem.space.image:
            kinds = ", ".join(sorted({surrogate.kind for surrogate in model.surrogates.values()}))
            raise InputError(
                f"An image network cannot be exported, and {slot.name} is read by {kinds}. Use "
                "`coolfront predict`, or fit a study of ordinary variables."
            )
        variables = problem.variables.items()
        inputs = [Input(name, variable, variable.stand_in) for name, variable in variables]
        design: Any = Symbol.input(np.array([[each.start for each in inputs]]))
        for key, surrogate in model.surrogates.items():
            try:  # one at a time, to name the one at fault
                replace(model, surrogates={key: surrogate}).sample_posterior(design, 2)
            except UntraceableError as error:
                reason = f"its `predict` uses {error}, which no export can follow"
                raise InputError(
                    f"The {surrogate.kind} model of {key} cannot be exported: {reason}."
                ) from error
        centre, draws = model.sample_posterior(design, FORECAST_DRAWS)
        outputs = []
        lacking = _lacking(model)
        for key in (key for key, name in problem.keys.items() if name not in lacking):
            value, spread = design.lifted(centre[key])[0], design.lifted(draws[key])[:, 0]
            low, high = (spread.ranked(fraction, axis=0) for fraction in INTERVAL)
            ends = value, np.minimum(low, value), np.maximum(high, value)
            is_difference = _is_difference(problem, key)
            outputs.append(
                Output(key, problem.unit_of(key), is_difference, *(x.view for x in ends))
            )
        beyond = design.lifted(model.extrapolates(design))[0]
        return cls(inputs, outputs, beyond.view, _remarks(model), lacking)

    @property
    def values(self) -> list[View]:
        return [output.value for output in self.outputs]

    @property
    def everything(self) -> list[View]:
        """The values, their lows and their highs."""
        return [*self.values, *(o.low for o in self.outputs), *(o.high for o in self.outputs)]


def unique(name: str, taken: Collection[str]) -> str:
    """A name of ours gives way to one of the user's."""
    while name in taken:
        name += "_"
    return name


def _lacking(model: Forecaster) -> list[str]:
    """A response without a goal or a limit may have had too few results."""
    problem = model.problem
    names = {problem.keys[key] for key in problem.fitted if key not in model.surrogates}
    for name in problem.formulas:
        if names & {*names_in(problem.responses[name].formula or "")}:
            names.add(name)
    return [name for name in problem.responses if name in names]


def _is_difference(problem: Problem, key: str) -> bool:
    return is_temperature(problem.unit_of(key)) and bool(problem.difference_of(key))


def _remarks(model: Forecaster) -> list[str]:
    problem = model.problem
    remarks = [
        f"Forecasts of a surrogate model that coolfront fitted to {len(model.designs)} runs, with "
        "90 % intervals. They are not simulated results."
    ]
    for condition in problem.condition_names:
        constants = problem.constants_at(condition).items()
        texts = (f"{n} = {shorten(str(c.value), _LONGEST_VALUE)} {c.unit}" for n, c in constants)
        if fixed := ", ".join(map(str.strip, texts)):
            remarks.append(f"{f'At {condition}, they' if condition else 'They'} hold for {fixed}.")
    for name, response in problem.limits.items():
        ends = [
            f"{sign} {x:g}"
            for sign, x in ((">=", response.min), ("<=", response.max))
            if x is not None
        ]
        remarks.append(
            f"The study's limit is {name} {' and '.join(ends)} {problem.unit_of(name)}".strip()
            + "."
        )
    return remarks + [f"Nothing here checks the study's rule {x}." for x in problem.rules.values()]
