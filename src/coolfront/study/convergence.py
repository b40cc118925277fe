"""What three meshes, each twice as fine as the last, say about the error of the default one."""

import math
from dataclasses import dataclass
from typing import Self

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Convergence:
    """`error` estimates the size of the default mesh's error, in the output's unit.

    `order` is None unless the changes shrink and keep their sign. The error is then taken from the
    spread of the values instead of Richardson's extrapolation.
    """

    meshes: tuple[float, ...]
    values: tuple[float, float, float]
    order: float | None
    error: float

    @classmethod
    def of(cls, by_mesh: dict[float, float]) -> Self:
        """From the value at each refinement, of which the default mesh's is 1."""
        meshes = tuple(sorted(by_mesh))
        coarse, middle, fine = (by_mesh[mesh] for mesh in meshes)
        values, first, second = (coarse, middle, fine), middle - coarse, fine - middle
        if abs(second) <= _ROUNDING * abs(fine) or first / second <= 1:
            return cls(meshes, values, None, max(values) - min(values))
        limit = fine + second / (first / second - 1)
        return cls(meshes, values, math.log2(first / second), abs(limit - by_mesh[1]))
