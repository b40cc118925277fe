"""The default strategy: a few spread-out runs, then refinement along the forecast front."""

import numpy as np

from coolfront.arrays import Floats
from coolfront.search.acquisition import Acquisition, Aim, Candidates
from coolfront.search.failures import across_tolerances, success_model
from coolfront.search.sample import first_runs, needs_first_runs
from coolfront.search.sampling import neighbours, random_designs
from coolfront.search.strategy import Proposal, Role, Situation
from coolfront.surrogates.base import CONFIRMING_DISTANCE

# The pool of random designs grows with the variables, and a brood with the pool.
_POOL_STEP, _LARGEST_POOL = 100, 700
_BROOD_SHARE = 0.3
_NEAR_A_SUSPECT = 200
_FRONT_REACHES = (0.2, 0.1, 0.05)
_GAIN_REACHES = (0.15, 0.06, 0.02)
_VERIFY_CHANCE = 0.5
# With no gain in sight, a run goes at least this many shares from every other.
_FRESH_GROUND = 0.1
# Once runs promise less than this, one in every few goes far afield in case the model is wrong.
_STALLED_GAIN, _SCOUT_EVERY, _FAR_AFIELD = 0.005, 3, 0.3


def refine(situation: Situation, count: int) -> list[Proposal]:
    count = int(min(count, situation.left))
    if count <= 0:
        return []
    if needs_first_runs(situation):
        return first_runs(situation, count)
    before_verifying = situation.left - situation.settings.verify_count
    if before_verifying > 0:
        return _Chooser(situation).choose(int(min(count, before_verifying)), "refine")
    return [] if situation.still_learning else _Chooser(situation).choose(count, "verify")


class _Chooser:
    """Picks designs one by one, each as if those before it had come back as forecast."""

    def __init__(self, situation: Situation) -> None:
        self.situation, self.problem = situation, situation.problem
        self.rng = situation.rng()
        self.pool_size = min(_POOL_STEP * (len(self.problem.space) + 1), _LARGEST_POOL)
        credible = situation.credible
        results = situation.forecaster.across_scatter(situation.designs, situation.results)
        results = self.problem.allowing_for(results, situation.errors)
        results = {name: values[credible] for name, values in results.items()}
        self.aim = Aim.of(self.problem, results, situation.error_model)
        success = success_model(self.problem.space, situation.designs, situation.failed)
        self.success = across_tolerances(self.problem, success)
        self.pending, self.taken = situation.pending, situation.taken
        costs = self.aim.costs(results)
        counts = self.problem.feasible(results) & self.problem.admits(situation.designs[credible])
        self.achieved = costs[counts & ~np.isin(np.flatnonzero(credible), situation.discounted)]
        self.yardsticks = self.aim.yardsticks(costs, self.achieved)

    def choose(self, count: int, role: Role) -> list[Proposal]:
        proposals: list[Proposal] = []
        while len(proposals) < count and (proposal := self._check(role) or self._next(role)):
            proposals.append(proposal)
            self.pending = np.vstack([self.pending, proposal.design])
            self.taken = np.vstack([self.taken, proposal.design])
        return proposals

    def _check(self, role: Role) -> Proposal | None:
        """A run beside a suspect one that looks too good: a surprise may be a discovery."""
        space = self.problem.space
        for row in self._too_good() if role == "refine" else ():
            design = self.situation.designs[[row]]
            if space.room(design, np.delete(self.taken, row, 0)) > CONFIRMING_DISTANCE:
                near = neighbours(
                    self.problem, design, _NEAR_A_SUSPECT, CONFIRMING_DISTANCE / 3, self.rng
                )
                room = space.room(near, design)
                fits = (room > CONFIRMING_DISTANCE / 5) & (room <= CONFIRMING_DISTANCE / 2)
                if (fits := fits & (space.room(near, self.taken) > 0)).any():
                    return Proposal(near[fits][0], role, "checks a suspect run that looks too good")
        return None

    def _too_good(self) -> list[int]:
        """The outliers that beat their forecast in a goal, or that would be on the front."""
        situation = self.situation
        costs, feasible = (
            self.aim.costs(situation.results),
            self.problem.feasible(situation.results),
        )
        rows = []
        for name, surrogate in situation.forecaster.deciding.surrogates.items():
            response = self.problem.fitted[name]
            for row, expected in surrogate.outliers.items():
                is_better = (
                    response.goal and response.sign * (situation.results[name][row] - expected) < 0
                )
                if is_better or (
                    feasible[row] and not np.all(self.achieved <= costs[row], axis=1).any()
                ):
                    rows.append(row)
        return rows

    def _next(self, role: Role) -> Proposal | None:
        self.model = self.situation.forecaster.deciding.believing(
            np.vstack([self.pending, self.situation.failed])
        )
        random = random_designs(self.problem, self.pool_size, self.rng, overshoot=0.15)
        runs = self.situation.designs[-_LARGEST_POOL:]
        pool = self._assess(np.vstack([random, runs[self.problem.admits(runs)]]))
        for reach in _FRONT_REACHES:
            pool += self._breed(pool.designs[pool.front], reach)
        expected = self._assess(self.pending)
        achieved = np.vstack([self.achieved, expected.costs[expected.feasible]])
        acquisition = Acquisition(pool, achieved, self.yardsticks, self.aim)
        gains = acquisition(pool) * self._novelty(pool)
        for reach in _GAIN_REACHES:
            brood = self._breed(pool.designs[np.argsort(-gains, kind="stable")[:10]], reach)
            pool, gains = pool + brood, np.append(gains, acquisition(brood) * self._novelty(brood))
        new = self.problem.space.room(pool.designs, self.taken) > 0
        if not new.any():
            return None
        if role == "verify":
            on_front = (
                np.isin(np.arange(len(pool)), pool.front) & new & (gains > acquisition.negligible)
            )
            likely = on_front & (pool.chance >= _VERIFY_CHANCE)
            # With no gain in sight, a check is still of most use among feasible designs.
            hopeful = new & pool.feasible & (pool.chance >= _VERIFY_CHANCE)
            new = next(mask for mask in (likely, hopeful, new) if mask.any())
        pool, gains = pool.rows(new), gains[new] * (gains[new] > acquisition.negligible)
        best, why = self._best(pool, gains, achieved)
        if role == "verify":
            why = f"checks the frozen model; {why}"
        elif (scout := self._scout(pool, acquisition, gains[best])) is not None:
            best, why = scout, "looks far from the runs, in case the model has missed something"
        return Proposal(pool.designs[best], role, why, float(gains[best]))

    def _best(self, pool: Candidates, gains: Floats, achieved: Floats) -> tuple[int, str]:
        best = int(gains.argmax())
        if gains[best] > 0:
            return best, self._reason(pool.costs[best], achieved)
        room = self.problem.space.room(pool.designs, self.taken)
        if not len(achieved):
            fresh = room * pool.success >= min(_FRESH_GROUND, (room * pool.success).max())
            closeness = np.where(fresh, pool.hopeful_margin, -np.inf)
            return int(closeness.argmax()), "has the best hope of meeting the limits"
        return int((room * pool.success).argmax()), "explores, as the front looks complete"

    def _scout(self, pool: Candidates, acquisition: Acquisition, to_beat: float) -> int | None:
        """A model that has only seen one piece of a front is sure that there is no other."""
        if not len(self.achieved) or to_beat >= _STALLED_GAIN or len(self.taken) % _SCOUT_EVERY:
            return None
        random = pool.designs[: self.pool_size]
        doubted = Candidates.assess(random, self.model.doubting(), self.aim, self.success)
        hopes = acquisition(doubted) * self._novelty(doubted, _FAR_AFIELD)
        return int(hopes.argmax()) if hopes.max() > max(to_beat, acquisition.negligible) else None

    def _reason(self, costs: Floats, achieved: Floats) -> str:
        if not len(achieved):
            return "may be the first design that meets the limits"
        if not self.problem.goals:
            return "may widen the margin to the limits"
        ahead = (achieved.min(axis=0) - costs) / self.yardsticks
        if ahead.max() > 0 or len(costs) == 1:
            return f"may improve on the best {list(self.problem.goals)[ahead.argmax()]}"
        if np.all(achieved <= costs, axis=1).any():
            return "explores where the model is unsure"
        return "fills a gap in the front"

    def _novelty(self, candidates: Candidates, least_blur: float = 0.0) -> Floats:
        """A model misses its own runs, and would expect to gain by all but repeating one."""
        blur = max(least_blur, *(surrogate.blur for surrogate in self.model.surrogates.values()))
        room = self.problem.space.room(candidates.designs, self.taken)
        return np.minimum(room / blur, 1) ** 2

    def _assess(self, designs: Floats) -> Candidates:
        return Candidates.assess(designs, self.model, self.aim, self.success)

    def _breed(self, parents: Floats, reach: float) -> Candidates:
        count = int(_BROOD_SHARE * self.pool_size)
        return self._assess(neighbours(self.problem, parents, count, reach, self.rng))
