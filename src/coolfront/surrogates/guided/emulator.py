"""A guide's response at any design: one Gaussian process of the guide's own runs."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from coolfront.arrays import Floats, Indices, floats
from coolfront.problem.response import Response
from coolfront.problem.space import Space
from coolfront.surrogates.base import Guide, Training
from coolfront.surrogates.gp import GaussianProcess
from coolfront.surrogates.gp.floor import uncut
from coolfront.surrogates.gp.kernel import Coded

_SURPRISING = 1e-5  # a tail probability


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
        """The guide's later runs leave its hyperparameters as they were, unless they surprise."""
        designs = guide.designs[:, guide.columns]
        training = Training.of(_subspace(space, guide.columns), designs, guide.values, response)
        model = _fitted(_ByContent(training.rows(np.s_[: guide.early])), seed)
        if len(surprises := _surprises(model, training.rows(np.s_[guide.early :]))):
            model = _fitted(
                _ByContent(training.rows(np.s_[: guide.early + surprises[-1] + 1])), seed
            )
        training = training.rows(np.delete(np.arange(len(training)), list(model.outliers)))
        # The warp is relative to the span, so that has to stay the one that it was fitted on.
        values, noise = uncut(training)[0], np.zeros(len(training))
        fields = training.space, training.designs, values, model.span, model.settings[:1], noise
        return cls(guide.name, guide.columns, GaussianProcess(*fields))

    def at(self, designs: Floats) -> Emulated:
        members, points = self.process.members, self.process.coded(designs[:, self.columns])
        [cross] = members.kernel.between(members.rows.points, points)
        return Emulated(points, members.weights[0] @ cross, members.whiteners[0] @ cross)

    def centre(self, designs: Floats) -> Floats:
        return self.process.predict(designs[:, self.columns]).centre

    def covariance(self, first: Emulated, second: Emulated) -> Floats:
        [prior] = self.process.members.kernel.between(first.points, second.points)
        return floats(self._variance * (prior - first.explained.T @ second.explained))

    def variance(self, emulated: Emulated) -> Floats:
        [prior] = self.process.members.kernel.own_variance(emulated.points)
        explained = np.einsum("ij,ij->j", emulated.explained, emulated.explained)
        return floats(self._variance * np.maximum(prior - explained, 0))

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


def _surprises(model: GaussianProcess, later: Training) -> Indices:
    """The rows beyond the model's span, or far in a tail of its forecast."""
    if not len(later):
        return np.empty(0, dtype=np.intp)
    likeliest, normalised = (
        replace(model, settings=model.settings[:1]),
        model.span.inward(later.values),
    )
    tails = likeliest.predict(later.designs).tail(later.values, np.ones(len(later)))
    return np.flatnonzero((normalised < 0) | (normalised > 1) | (tails < _SURPRISING))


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
