"""Where a design has to work: at each operating condition, and across its tolerances."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from coolfront.arrays import Floats, floats
from coolfront.problem.response import Response

# Every corner of the scatter is forecast, and there are two to the power of this.
MAX_TOLERANCES = 10


class Scenario(NamedTuple):
    """Where a design is solved. The operating condition is "" in a study that has none.

    `corner` names each entry that is moved to an end of its tolerance, with the sign of the move.
    It is empty for the design as drawn.
    """

    condition: str = ""
    corner: tuple[tuple[str, int], ...] = ()

    def moved(self, signs: Iterable[tuple[str, float]]) -> "Scenario":
        """The same condition, at the corner with these signs."""
        return self._replace(corner=tuple(sorted((n, int(sign)) for n, sign in signs if sign)))


NOMINAL = Scenario()


def worst(response: Response, values: Sequence[Floats | float]) -> Floats:
    """The value that breaks a limit by most; else the worst for the goal; else the tightest.

    With neither a goal nor a limit it is the largest.
    """
    if len(values) == 1:
        return floats(values[0])
    for_the_goal = floats(reduce(np.minimum if response.goal == "max" else np.maximum, values))
    if not response.is_limited:
        return for_the_goal
    nearest = tightest(response, values)
    is_met = response.slack(nearest) >= 0
    return np.where(is_met, for_the_goal, nearest) if response.goal else nearest


def tightest(response: Response, values: Sequence[Floats | float]) -> Floats:
    """The value with the least slack. One that is not a number has the least of all."""

    def tighter(first: Floats, second: Floats) -> Floats:
        before, after = response.slack(first), response.slack(second)
        return np.where((after < before) | (np.isnan(after) & ~np.isnan(before)), second, first)

    return reduce(tighter, map(floats, values))


def scattered(name: str) -> str:
    """The key, among results, of a response's tightest value across the tolerances."""
    return f"{name} ±"


def biased(name: str) -> str:
    """The key, among errors, of what tests add to a response's simulated value."""
    return f"{name} +"


def corrected(name: str) -> str:
    """The key of what tests add to a goal's simulated value."""
    return f"{name} + tests"
