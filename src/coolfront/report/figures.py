"""Results as text, with the digits that their resolution calls for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from coolfront.data.run import Run, results_of
from coolfront.problem.problem import Problem
from coolfront.surrogates.forecaster import Interval
from coolfront.wording import MOST_DIGITS, amount, decimals_in

_OF_THE_SPAN = 1e-2


class Precision(NamedTuple):
    """A figure has so many decimals, but no fewer significant digits than `least_digits`."""

    decimals: int
    least_digits: int

    def digits(self, value: float) -> int:
        if not (value and math.isfinite(value)):
            return self.least_digits
        whole = math.floor(math.log10(abs(value))) + 1
        return min(max(whole + self.decimals, self.least_digits), MOST_DIGITS)


@dataclass(frozen=True)
class Figures:
    """With no `resolution`, a figure has four digits, and more where the runs differ only there."""

    problem: Problem
    precision: dict[str, Precision]

    @classmethod
    def of(cls, problem: Problem, runs: Sequence[Run] = ()) -> Self:
        precision = {}
        for name, values in results_of([r for r in runs if r.results], problem.responses).items():
            if resolution := problem.responses[name].resolution:
                precision[name] = Precision(_decimals(resolution), 2)
                continue
            decimals = decimals_in(problem.unit_of(name))
            if len(known := values[np.isfinite(values)]) and (span := np.ptp(known)):
                decimals = max(decimals, _decimals(_OF_THE_SPAN * span))
            precision[name] = Precision(decimals, 4)
        return cls(problem, {key: precision[name] for key, name in problem.keys.items()})

    def number(self, name: str, value: float | None) -> str:
        return "" if value is None else amount(value, digits=self.precision[name].digits(value))

    def quantity(self, name: str, value: float | None) -> str:
        if value is None:
            return ""
        return amount(value, self.problem.unit_of(name), self.precision[name].digits(value))

    def interval(self, name: str, found: Interval) -> str:
        value, low, high = (self.number(name, x) for x in (found.value, found.low, found.high))
        return f"{value} ({low} to {high})"

    def setting(self, name: str, value: float) -> str:
        """A limit or a target, as it was written."""
        if self.problem.responses[name].of_baseline:
            return self.quantity(name, value)
        return amount(value, self.problem.unit_of(name), MOST_DIGITS)


def _decimals(step: float) -> int:
    return math.ceil(-math.log10(step) - 1e-9)
