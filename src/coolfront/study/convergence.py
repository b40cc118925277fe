"""What three meshes, each twice as fine as the last, say about the error of the first."""

import math
from dataclasses import dataclass
from typing import Self

REFINEMENTS = (1, 2, 4)

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Convergence:
    """`error` estimates the size of the default mesh's error, in the output's unit.

    `order` is None unless the changes shrink and keep their sign. The error is then taken from the
    spread of the values instead of Richardson's extrapolation.
    """

    values: tuple[float, float, float]
    order: float | None
    error: float

    @classmethod
    def of(cls, coarse: float, middle: float, fine: float) -> Self:
        values, first, second = (coarse, middle, fine), middle - coarse, fine - middle
        if abs(second) <= _ROUNDING * abs(fine) or first / second <= 1:
            return cls(values, None, max(values) - min(values))
        limit = fine + second / (first / second - 1)
        return cls(values, math.log2(first / second), abs(limit - coarse))
