"""The maximiser over designs: a pool of random ones, then generations of mutations of its best.

It needs no gradients, since variables may be discrete. No design is dropped, so a caller can judge
the whole pool afterwards.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from coolfront.arrays import Columns, Floats, Indices, Mask
from coolfront.problem.problem import Problem
from coolfront.search.sampling import neighbours, random_designs
from coolfront.surrogates.forecaster import Forecaster


@dataclass(frozen=True)
class Pool(Columns):
    """Designs with the costs of their point predictions, and whether those meet the limits."""

    designs: Floats
    costs: Floats
    feasible: Mask

    @staticmethod
    def predicted(model: Forecaster, problem: Problem, designs: Floats) -> "Pool":
        results = model.across_scatter(designs, model.centre(designs))
        return Pool(designs, problem.costs(results), problem.feasible(results))


P = TypeVar("P", bound=Pool)


@dataclass(frozen=True)
class Maximiser:
    """`size` is the number of random designs, and `offspring` that of a generation."""

    problem: Problem
    size: int
    offspring: int
    rng: np.random.Generator

    def start(self, runs: Floats) -> Floats:
        """The random designs, then those of the runs that the bounds and rules admit."""
        random = random_designs(self.problem, self.size, self.rng)
        return np.vstack([random, runs[self.problem.admits(runs)]])

    def evolve(
        self,
        pool: P,
        assess: Callable[[Floats], P],
        fittest: Callable[[P], Indices],
        step_sizes: Iterable[float],
    ) -> P:
        """The pool with a generation for each step size, bred from the rows that are fittest."""
        for step_size in step_sizes:
            if len(parents := pool.designs[fittest(pool)]):
                offspring = neighbours(self.problem, parents, self.offspring, step_size, self.rng)
                pool += assess(offspring)
        return pool
