"""Where a guide is run: over the space, then near its own front, then beside the reference."""

from dataclasses import dataclass

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.data.guides import GuideData
from coolfront.data.trial import Role, Trial
from coolfront.problem.problem import Problem
from coolfront.search.front import nondominated
from coolfront.search.maximiser import Maximiser, Pool
from coolfront.search.sampling import farthest, planned_designs, random_designs
from coolfront.surrogates.forecaster import Forecaster, trainings_of
from coolfront.surrogates.guided import GuidedProcess

# Of a guide's budget, at most this fraction is kept for the reference's designs.
_KEPT_BACK = 0.25
# Of the rest, this fraction is spread, and the others are gathered in so many rounds.
_SPREAD, _ROUNDS = 0.5, 3
_POOL, _OFFSPRING, _STEP_SIZES = 1000, 300, (0.2, 0.1, 0.05)
# The reference's front is sought in so many posterior samples, with at least so many designs each.
_DRAWS, _DESIGNS_PER_DRAW = 12, 5
# One wild sample has its front anywhere, so a design has to be on those of so many.
_LEAST_VOTES = 3


@dataclass(frozen=True)
class GuidePlan:
    """`reference_budget` is None for a study without one. `aims` is false if it only samples."""

    problem: Problem
    guide: GuideData
    reference_budget: int | None
    aims: bool
    seed: int

    @property
    def is_due(self) -> bool:
        """Whether the guide has runs to make before the reference's next are chosen."""
        return bool(self.guide.having("pending") or self._spread() or self._to_gather > 0)

    def leading(self) -> list[Trial]:
        """The next round of those runs. None, once they are all made."""
        if spread := self._spread():
            return spread
        if (count := self._to_gather) <= 0:
            return []
        size = min(count, -(-(self._lead - self._to_spread) // _ROUNDS))
        rng = np.random.default_rng([self.seed, len(self.guide.runs)])
        designs = farthest(self.problem, self._near_the_front(rng), self._taken, size)
        others = random_designs(self.problem, _POOL, rng)
        more = farthest(
            self.problem, others, np.vstack([self._taken, designs]), size - len(designs)
        )
        return self._trials(np.vstack([designs, more]), "refine", "lies near the guide's front")

    def following(self, designs: Floats) -> list[Trial]:
        """Runs at those of the reference's designs that the guide lacks, as its budget allows."""
        count = self.guide.budget - len(self.guide.runs) if self.guide.rows else 0
        twins = farthest(self.problem, designs[self.problem.obeys(designs)], self._taken, count)
        return self._trials(twins, "verify", "repeats a design of the reference")

    @property
    def _lead(self) -> int:
        most = int(_KEPT_BACK * self.guide.budget)
        kept = most if self.reference_budget is None else min(most, self.reference_budget)
        return self.guide.budget - kept

    @property
    def _to_spread(self) -> int:
        has_front = self.aims and (self.problem.goals or self.problem.limits)
        least = min(self._lead, 2 * len(self.problem.space) + 2)
        return max(int(_SPREAD * self._lead), least) if has_front else self._lead

    @property
    def _to_gather(self) -> int:
        """None for a guide that has given nothing, or that has been run at every design."""
        led = sum(run.role != "verify" for run in self.guide.runs)
        left = min(self._lead - led, self.guide.budget - len(self.guide.runs))
        return left if left > 0 and self.guide.rows and len(self._new(1)) else 0

    @property
    def _taken(self) -> Floats:
        return self.problem.space.encode(run.design for run in self.guide.runs)

    def _spread(self) -> list[Trial]:
        count = min(self._to_spread, self.guide.budget) - len(self.guide.runs)
        if count <= 0:
            return []
        plan = planned_designs(
            self.problem, "lhs", self._to_spread, np.random.default_rng(self.seed)
        )
        designs = farthest(self.problem, plan, self._taken, count)
        designs = np.vstack([designs, self._new(count - len(designs), designs)])
        return self._trials(designs, "initial", "spreads the guide's runs over the space")

    def _new(self, count: int, *chosen: Floats) -> Floats:
        pool = random_designs(self.problem, _POOL, np.random.default_rng(self.seed))
        return farthest(self.problem, pool, np.vstack([self._taken, *chosen]), count)

    def _near_the_front(self, rng: np.random.Generator) -> Floats:
        """The fronts that the reference may have, as far as this guide alone can tell.

        Each posterior sample has another bias, and so meets the limits at other designs.
        """
        problem, none = self.problem, self._taken[:0]
        guides = {key: (rows,) for key, rows in self.guide.rows.items() if problem.decides(key)}
        results = dict.fromkeys(problem.fitted, np.empty(0))
        trainings = trainings_of(problem, none, results, guides=guides)
        fits = {key: GuidedProcess.fit(trainings[key], self.seed) for key in guides}
        model = Forecaster(problem, none, fits)

        def assess(designs: Floats) -> Pool:
            draws = model.sample_posterior(designs, _DRAWS).draws
            costs = problem.costs(draws) if problem.goals else np.zeros((_DRAWS, len(designs), 1))
            # A response that the guide does not cover is NaN, which decides nothing here.
            broken = [slack < 0 for slack in problem.slacks(draws).values()]
            feasible = ~np.any([np.zeros(costs.shape[:2], dtype=bool), *broken], axis=0)
            return Pool(designs, np.nan_to_num(costs).swapaxes(0, 1), feasible.T)

        maximiser = Maximiser(problem, _POOL, _OFFSPRING, rng)
        pool = maximiser.evolve(assess(maximiser.start(none)), assess, _fronts, _STEP_SIZES)
        return pool.designs[_fronts(pool)]

    def _trials(self, designs: Floats, role: Role, why: str) -> list[Trial]:
        return [Trial(self.problem.space.decode(design), role, why) for design in designs]


def _fronts(pool: Pool) -> Indices:
    """The designs on the fronts of several samples, or just behind a front that has only a few."""
    is_chosen = np.zeros(pool.feasible.shape, dtype=bool)
    for draw, feasible in enumerate(pool.feasible.T):
        while is_chosen[:, draw].sum() < min(_DESIGNS_PER_DRAW, feasible.sum()):
            rows = np.flatnonzero(feasible & ~is_chosen[:, draw])
            is_chosen[rows[nondominated(pool.costs[rows, draw])], draw] = True
    votes = is_chosen.sum(axis=1)
    return np.flatnonzero(votes >= np.clip(votes.max(), 1, _LEAST_VOTES))
