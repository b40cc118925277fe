"""A guide's response at any design: one Gaussian process of the guide's own runs."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from coolfront.arrays import Floats
from coolfront.problem.response import Response
from coolfront.problem.space import Space
from coolfront.surrogates.base import Guide, Training
from coolfront.surrogates.gp import GaussianProcess
from coolfront.surrogates.gp.floor import uncut
from coolfront.surrogates.gp.kernel import Coded


@dataclass(frozen=True)
class Emulated:
    """The posterior of the warped guide at m designs. `explained` is (guide's runs, m)."""

    points: Coded
    location: Floats
    explained: Floats


@dataclass(frozen=True)
class Emulator:
    """`process` has one member, and is a function of the `columns` of a design alone."""

    name: str
    columns: tuple[int, ...]
    process: GaussianProcess

    @classmethod
    def fit(cls, guide: Guide, space: Space, response: Response, seed: int) -> Self:
        """The guide's later runs sharpen it, but leave its hyperparameters as they were."""
        designs = guide.designs[:, guide.columns]
        training = Training.of(_subspace(space, guide.columns), designs, guide.values, response)
        early = _fitted(_ByContent(training.rows(np.s_[: guide.early])), seed)
        training = training.rows(np.delete(np.arange(len(training)), list(early.outliers)))
        values, span = uncut(training)
        fields = training.space, training.designs, values, span, early.settings[:1]
        return cls(guide.name, guide.columns, GaussianProcess(*fields, np.zeros(len(values))))

    def at(self, designs: Floats) -> Emulated:
        members, points = self.process.members, self.process.coded(designs[:, self.columns])
        [cross] = members.kernel.between(members.rows.points, points)
        return Emulated(points, members.weights[0] @ cross, members.whiteners[0] @ cross)

    def centre(self, designs: Floats) -> Floats:
        return self.process.predict(designs[:, self.columns]).centre

    def covariance(self, first: Emulated, second: Emulated) -> Floats:
        [prior] = self.process.members.kernel.between(first.points, second.points)
        return np.asarray(self._variance * (prior - first.explained.T @ second.explained))

    def variance(self, emulated: Emulated) -> Floats:
        [prior] = self.process.members.kernel.own_variance(emulated.points)
        explained = np.einsum("ij,ij->j", emulated.explained, emulated.explained)
        return np.asarray(self._variance * np.maximum(prior - explained, 0))

    @cached_property
    def noise(self) -> float:
        """The variance of what no smooth function of the design explains."""
        return float(self._variance * self.process.members.kernel.free_noise.item())

    def to_data(self) -> dict[str, Any]:
        return {"name": self.name, "columns": self.columns, **self.process.to_data()}

    @classmethod
    def from_data(cls, space: Space, data: dict[str, Any]) -> Self:
        columns = tuple(data["columns"])
        return cls(
            data["name"], columns, GaussianProcess.from_data(_subspace(space, columns), data)
        )

    @property
    def _variance(self) -> float:
        return float(self.process.members.variance[0])


def _subspace(space: Space, columns: tuple[int, ...]) -> Space:
    """Designs reach it in canonical form, so it need not know which variables are unused."""
    variables = list(space.variables.items())
    kept = (variables[column] for column in columns)
    return Space({name: v.model_copy(update={"unused_if": None}) for name, v in kept})


@dataclass(frozen=True, eq=False)
class _ByContent:
    training: Training

    @cached_property
    def _key(self) -> tuple[object, ...]:
        own = self.training
        return repr(own.space), repr(own.response), own.designs.tobytes(), own.values.tobytes()

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByContent) and self._key == other._key


@lru_cache(maxsize=256)
def _fitted(rows: _ByContent, seed: int) -> GaussianProcess:
    """A guide has many runs that seldom change, and every suggestion and fold needs their fit."""
    return replace(GaussianProcess.fit(rows.training, seed))  # without its large factors
