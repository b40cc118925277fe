"""Coded variables, and the terms of a polynomial in them as a study writes them."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from coolfront.arrays import Floats
from coolfront.errors import InputError, nearest_hint
from coolfront.problem.space import Space
from coolfront.problem.units import split_quantity
from coolfront.problem.variable import Variable

_INDICATOR = re.compile(r"\[\s*(.+?)\s*==?\s*(.+?)\s*\]")
_POWER = re.compile(r"(.+?)\s*\^\s*([1-9])")


def coded(variable: Variable, values: Floats, logged: bool | None = None) -> Floats:
    """A number mapped so that its bounds are -1 and 1, through its logarithm on a log scale."""
    low, high = variable.low, variable.high
    if low == high:  # a single level; runs at other values still need a scale
        low, high = (low / 2, low * 2) if low > 0 else (low - 1, low + 1)
    if variable.scale == "log" if logged is None else logged:
        values, low, high = np.log(np.maximum(values, 1e-6 * low)), np.log(low), np.log(high)
    return 2 * (values - low) / (high - low) - 1


@dataclass(frozen=True, order=True)
class Monomial:
    """A product of indicators, each a (variable, level) pair, and coded variables, by position."""

    indicators: tuple[tuple[int, float], ...] = ()
    factors: tuple[int, ...] = ()

    @classmethod
    def parse(cls, text: str, space: Space) -> "Monomial":
        """Read a term such as "N*w", "w^2" or "[N=3]*w*w"."""
        indicators, factors = [], []
        for part in (part.strip() for part in text.replace("**", "^").split("*")):
            indicator, power = _INDICATOR.fullmatch(part), _POWER.fullmatch(part)
            name = match[1] if (match := indicator or power) else part
            if name not in space.variables:
                hint = nearest_hint(name, space.variables)
                raise InputError(f"in the term '{text}', '{name}' is not a variable. {hint}")
            position, variable = list(space.variables).index(name), space.variables[name]
            if indicator:
                indicators.append((position, _level(variable, name, indicator[2].strip("'\""))))
            elif variable.choices:
                example = f"[{name}={variable.choices[-1]}]"
                raise InputError(f"{name} is a choice, not a number. Write a term like {example}.")
            else:
                factors += [position] * (int(power[2]) if power else 1)
        return cls(tuple(sorted(indicators)), tuple(sorted(factors)))

    def label(self, space: Space) -> str:
        names, variables = list(space.variables), list(space.variables.values())
        parts = [f"[{names[j]}={variables[j].decode(level)}]" for j, level in self.indicators]
        return "*".join(parts + [names[j] for j in self.factors])


def basis(space: Space, terms: list[Monomial], designs: Floats) -> Floats:
    """The terms at each design, one column each."""
    variables = list(space.variables.values())
    codes = [coded(variable, designs[:, j]) for j, variable in enumerate(variables)]

    def column(term: Monomial) -> Floats:
        hits: list[Any] = [
            np.isclose(designs[:, j], level, rtol=1e-5, atol=0) for j, level in term.indicators
        ]
        return math.prod([*hits, *(codes[j] for j in term.factors)], start=np.ones(len(designs)))

    return np.stack(list(map(column, terms))).T if terms else np.empty((len(designs), 0))


def _level(variable: Variable, name: str, written: str) -> float:
    if variable.choices:
        return variable.encode(written)
    if (parts := split_quantity(written)) and not parts[1] and parts[0] in (variable.levels or []):
        return parts[0]
    raise InputError(f"{written} is not a level of {name}. An indicator needs one of its `levels`.")
