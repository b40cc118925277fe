"""The covariance: a linear, a quadratic and a Matérn part over coded variables.

A number is coded onto [-1, 1] and a choice as one column an option. Every array has the b members
of an ensemble along its first axis: such small matrices are far faster as one batch.

Each row of `scales` holds logarithms: d relevances for the polynomial parts, d inverse squared
lengths for the Matérn part, then the quadratic, Matérn and noise variances. Last come
the odds of Matérn 3/2 against 5/2 in that part: a result that is the hottest of several has kinks.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from coolfront.arrays import Floats, Indices, floats
from coolfront.problem.formulas.polynomial import coded
from coolfront.problem.space import Space
from coolfront.problem.variable import Variable

Logged = tuple[bool, ...]

_CONSTANT_VARIANCE = 4.0
_NOISE_FLOOR = 1e-8
_ENTRIES_AT_ONCE = 40_000  # keeps the temporaries in the processor's cache


@dataclass(frozen=True)
class Coded:
    """Designs as each member codes them, (b, n, columns), and the variable of each column."""

    columns: Floats
    owners: Indices

    @classmethod
    def of(cls, space: Space, designs: Floats, codings: Sequence[Logged]) -> Self:
        variables = list(zip(space.variables.values(), designs.T, strict=True))
        blocks = {
            logged: [_code(*variable, log) for variable, log in zip(variables, logged, strict=True)]
            for logged in set(codings)
        }
        joined = {logged: np.hstack(found).round(10) for logged, found in blocks.items()}
        owners = np.repeat(np.arange(len(space)), [block.shape[1] for block in blocks[codings[0]]])
        return cls(np.stack([joined[c] for c in codings]), owners)

    def __len__(self) -> int:
        return int(self.columns.shape[1])

    def part(self, index: Any) -> "Coded":
        return Coded(self.columns[index], self.owners)


def _code(variable: Variable, values: Floats, logged: bool) -> Floats:
    if variable.choices:
        options = np.arange(len(variable.choices))
        return floats((values[:, None] == options) - 1 / len(options))
    return coded(variable, values, logged)[:, None]


class Kernel:
    def __init__(self, scales: Floats) -> None:
        values = np.exp(scales)
        self.relevance, self.roughness = np.split(values[:, None, :-4], 2, axis=2)
        self.quadratic, self.matern, self.free_noise, odds = values.T[-4:, :, None, None]
        self.smooth = 1 / (1 + odds)
        self.noise = (self.free_noise + _NOISE_FLOOR * (1 + self.quadratic + self.matern))[:, 0]
        self.constant = _CONSTANT_VARIANCE * (1 + self.matern)

    def between(self, first: Coded, second: Coded, is_lower: bool = False) -> Floats:
        """The covariances. With `is_lower`, those above the diagonal may be left at 0."""
        step = max(16, _ENTRIES_AT_ONCE // max(len(first.columns) * len(second), 1))
        if len(first) <= step:
            return self._covariance(first, second)
        covariance = np.zeros((len(first.columns), len(first), len(second)))
        for start in range(0, len(first), step):
            rows, columns = slice(start, start + step), slice(start + step if is_lower else None)
            pair = first.part(np.s_[:, rows]), second.part(np.s_[:, columns])
            covariance[:, rows, columns] = self._covariance(*pair)
        return covariance

    def own_variance(self, points: Coded) -> Floats:
        linear = points.columns**2 @ self.relevance[..., points.owners].mT
        return self._sum(linear, np.ones(1))[..., 0]

    def gradients(self, points: Coded) -> Floats:
        """The derivatives of the runs' covariance matrix by each scale, (b, 2d + 4, n, n)."""
        linear, distance = self._linear(points, points), self._distance(points, points)
        decay, columns = np.exp(-distance), points.columns.mT[..., None]
        products, gaps = columns * columns.mT, (columns - columns.mT) ** 2
        if len(points.owners) > self.relevance.shape[2]:
            starts = np.flatnonzero(np.diff(points.owners, prepend=-1))
            products, gaps = (np.add.reduceat(part, starts, axis=1) for part in (products, gaps))
        products *= self.relevance.mT[..., None] * (1 + 2 * self.quadratic * linear)[:, None]
        falling = -2.5 * self.matern * (1 + self.smooth * (distance - 2) / 3) * decay
        gaps *= self.roughness.mT[..., None] * falling[:, None]
        identity = np.eye(len(points))
        matern = (1 + distance + self.smooth / 3 * distance**2) * decay + _CONSTANT_VARIANCE
        variances = [
            self.quadratic * (linear**2 + _NOISE_FLOOR * identity),
            self.matern * (matern + _NOISE_FLOOR * identity),
            self.free_noise * identity,
            self.matern * self.smooth * (self.smooth - 1) / 3 * distance**2 * decay,
        ]
        return np.concatenate([products, gaps, np.stack(variances, axis=1)], axis=1)

    def _covariance(self, first: Coded, second: Coded) -> Floats:
        linear, distance = self._linear(first, second), self._distance(first, second)
        matern = (1 + distance * (1 + self.smooth / 3 * distance)) * np.exp(-distance)
        return self._sum(linear, matern)

    def _sum(self, linear: Floats, matern: Floats) -> Floats:
        polynomial = self.constant + linear * (1 + self.quadratic * linear)
        return floats(polynomial + self.matern * matern)

    def _linear(self, first: Coded, second: Coded) -> Floats:
        return floats((first.columns * self.relevance[..., first.owners]) @ second.columns.mT)

    def _distance(self, first: Coded, second: Coded) -> Floats:
        weights = 5 * self.roughness[..., first.owners]
        squares = (-2 * weights * first.columns) @ second.columns.mT
        squares += first.columns**2 @ weights.mT
        squares += weights @ second.columns.mT**2
        return floats(np.sqrt(np.abs(squares, out=squares), out=squares))
