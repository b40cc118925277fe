"""The covariance: a linear, a quadratic and a Matérn 5/2 part over coded variables.

A number is coded onto [-1, 1] and a choice as one column an option. `scales` holds logarithms:
d relevances for the polynomial parts, d inverse squared lengths for the Matérn part, then the
variances of the quadratic part, of the Matérn part and of the noise.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from coolfront.arrays import Floats, Indices
from coolfront.problem.polynomial import coded
from coolfront.problem.space import Space
from coolfront.problem.variable import Variable

_CONSTANT_VARIANCE = 4.0
_NOISE_FLOOR = 1e-8
_ROWS_AT_ONCE = 128  # keeps the temporaries of a large table small


@dataclass(frozen=True)
class Coded:
    """Coded designs, and for each column the variable that it belongs to."""

    columns: Floats
    owners: Indices

    @classmethod
    def of(cls, space: Space, designs: Floats, logged: tuple[bool, ...]) -> Self:
        variables = zip(space.variables.values(), designs.T, logged, strict=True)
        blocks = [_code(*variable) for variable in variables]
        owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        return cls(np.hstack(blocks).round(10), owners)


def _code(variable: Variable, values: Floats, logged: bool) -> Floats:
    if variable.choices:
        options = np.arange(len(variable.choices))
        return np.asarray((values[:, None] == options) - 1 / len(options))
    return coded(variable, values, logged)[:, None]


class Kernel:
    def __init__(self, scales: Floats) -> None:
        values = np.exp(scales)
        self.relevance, self.roughness = values[:-3].reshape(2, -1)
        self.quadratic, self.matern, self.free_noise = values[-3:]
        self.noise = self.free_noise + _NOISE_FLOOR * (1 + self.quadratic + self.matern)
        self.constant = _CONSTANT_VARIANCE * (1 + self.matern)

    def between(self, first: Coded, second: Coded) -> Floats:
        covariance = np.empty((len(first.columns), len(second.columns)))
        for start in range(0, len(covariance), _ROWS_AT_ONCE):
            rows = Coded(first.columns[start : start + _ROWS_AT_ONCE], first.owners)
            distance = self._distance(rows, second)
            matern = (1 + distance + distance**2 / 3) * np.exp(-distance)
            covariance[start : start + _ROWS_AT_ONCE] = self._sum(
                self._linear(rows, second), matern
            )
        return covariance

    def own_variance(self, points: Coded) -> Floats:
        return self._sum(points.columns**2 @ self.relevance[points.owners], np.ones(1))

    def slopes(self, points: Coded) -> Floats:
        """The derivatives of the runs' covariance matrix by each scale, (2d + 3, n, n)."""
        linear, distance = self._linear(points, points), self._distance(points, points)
        decay = np.exp(-distance)
        columns = points.columns.T
        starts = np.flatnonzero(np.diff(points.owners, prepend=-1))
        products = np.add.reduceat(columns[:, :, None] * columns[:, None, :], starts)
        gaps = np.add.reduceat((columns[:, :, None] - columns[:, None, :]) ** 2, starts)
        products *= self.relevance[:, None, None] * (1 + 2 * self.quadratic * linear)
        gaps *= self.roughness[:, None, None] * (-5 / 6 * self.matern * (1 + distance) * decay)
        identity = np.eye(len(linear))
        matern = (1 + distance + distance**2 / 3) * decay + _CONSTANT_VARIANCE
        variances = [
            self.quadratic * (linear**2 + _NOISE_FLOOR * identity),
            self.matern * (matern + _NOISE_FLOOR * identity),
            self.free_noise * identity,
        ]
        return np.concatenate([products, gaps, variances])

    def _sum(self, linear: Floats, matern: Floats) -> Floats:
        return np.asarray(
            self.constant + linear * (1 + self.quadratic * linear) + self.matern * matern
        )

    def _linear(self, first: Coded, second: Coded) -> Floats:
        return np.asarray((first.columns * self.relevance[first.owners]) @ second.columns.T)

    def _distance(self, first: Coded, second: Coded) -> Floats:
        stretch = np.sqrt(5 * self.roughness[first.owners])
        return np.asarray(cdist(first.columns * stretch, second.columns * stretch))
