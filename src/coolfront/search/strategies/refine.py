"""The default strategy: Bayesian optimisation by expected hypervolume improvement.

A space-filling design comes first, and the last runs verify a frozen model. The acquisition
function is maximised over a pool of random candidates and their mutations.
"""

from dataclasses import replace

import numpy as np

from coolfront.arrays import Floats, Mask
from coolfront.data.trial import Role
from coolfront.search.acquisition import Acquisition, Candidates
from coolfront.search.failures import across_tolerances, success_model
from coolfront.search.maximiser import Maximiser
from coolfront.search.objectives import Objectives
from coolfront.search.sampling import neighbours
from coolfront.search.strategies.sample import first_run_count, first_runs, needs_first_runs
from coolfront.search.strategy import Proposal, SearchState, Strategy
from coolfront.surrogates.base import CONFIRMING_DISTANCE

# The pool has this many random designs for each variable and one more, up to a limit.
_POOL_STEP, _LARGEST_POOL = 100, 700
_OFFSPRING_FRACTION = 0.3
_OUTLIER_NEIGHBOURS = 200
_FRONT_STEP_SIZES = (0.2, 0.1, 0.05)
_ACQUISITION_STEP_SIZES = (0.15, 0.06, 0.02)
_LIKELY = 0.5  # a probability of feasibility
# With no improvement expected and nothing feasible, a run keeps this far from every other.
_LEAST_FALLBACK_DISTANCE = 0.1
# Below this EHVI the front is good enough. The pick then counts too, and every third run may be
# an exploration step, which keeps this far from the runs.
_STALLED_IMPROVEMENT, _EXPLORE_EVERY, _EXPLORATION_RADIUS = 0.005, 3, 0.3
_PICK_WEIGHT = 3.0
# A model blames an option for the designs at which the initial runs happened to try it.
_UNTRIED_OPTION_WEIGHT = 20.0


def refine(state: SearchState, count: int) -> list[Proposal]:
    count = int(min(count, state.left))
    if count <= 0:
        return []
    if needs_first_runs(state):
        return first_runs(state, count)
    before_verifying = state.left - state.settings.verify_count
    if before_verifying > 0:
        return _GreedyBatch(state).choose(int(min(count, before_verifying)), "refine")
    return [] if state.still_learning else _GreedyBatch(state).choose(count, "verify")


class _GreedyBatch:
    """Builds a batch one design at a time, with the kriging believer for those before it."""

    def __init__(self, state: SearchState) -> None:
        self.state, self.problem = state, state.problem
        self.rng = state.rng()
        size = min(_POOL_STEP * (len(self.problem.space) + 1), _LARGEST_POOL)
        self.maximiser = Maximiser(self.problem, size, int(_OFFSPRING_FRACTION * size), self.rng)
        credible = state.credible
        results = state.forecaster.across_scatter(state.designs, state.results)
        results = self.problem.allowing_for(results, state.errors)
        counts = credible & self.problem.feasible(results) & self.problem.admits(state.designs)
        counts[list(state.discounted)] = False
        self.feasible = {name: results[name][counts] for name in results}
        self.objectives = Objectives.of(self.problem, state.typical, state.error_model)
        p_success = success_model(self.problem.space, state.designs, state.failed)
        self.p_success = across_tolerances(self.problem, p_success)
        self.pending, self.taken = state.pending, state.taken
        self._aim()

    def choose(self, count: int, role: Role) -> list[Proposal]:
        proposals: list[Proposal] = []
        while len(proposals) < count and (found := self._outlier_check(role) or self._next(role)):
            proposals.append(found)
            self.pending = np.vstack([self.pending, found.design])
            self.taken = np.vstack([self.taken, found.design])
            self._aim()
        return proposals

    def _aim(self) -> None:
        """A pending design that is forecast to reach the targets frees the others from them."""
        known = self.feasible
        if self.problem.targets:
            hoped = self.state.forecaster.deciding.centre(self.pending)
            hoped = self.problem.allowing_for(hoped, self.objectives.errors(self.pending))
            is_feasible = self.problem.feasible(hoped)
            known = {n: np.append(known[n], hoped[n][is_feasible]) for n in self.problem.goals}
        self.objectives = self.objectives.aimed(known)
        self.achieved = self.objectives.costs(self.feasible)[
            self.objectives.on_target(self.feasible)
        ]

    def _outlier_check(self, role: Role) -> Proposal | None:
        """A run beside a promising outlier that has no neighbour yet, to confirm or refute it."""
        space = self.problem.space
        for row in self._promising_outliers() if role == "refine" else ():
            design = self.state.designs[[row]]
            others = np.delete(self.taken, row, 0)
            if space.distance_to_nearest(design, others) > CONFIRMING_DISTANCE:
                step_size = CONFIRMING_DISTANCE / 3
                near = neighbours(self.problem, design, _OUTLIER_NEIGHBOURS, step_size, self.rng)
                distance = space.distance_to_nearest(near, design)
                fits = (distance > CONFIRMING_DISTANCE / 5) & (distance <= CONFIRMING_DISTANCE / 2)
                if (fits := fits & (space.distance_to_nearest(near, self.taken) > 0)).any():
                    return Proposal(near[fits][0], role, "checks a suspect run that looks too good")
        return None

    def _promising_outliers(self) -> list[int]:
        """The outliers that beat their forecast in a goal, or that would be on the front."""
        state = self.state
        costs, feasible = self.objectives.costs(state.results), self.problem.feasible(state.results)
        rows = []
        for name, surrogate in state.forecaster.deciding.surrogates.items():
            response = self.problem.fitted[name]
            for row, expected in surrogate.outliers.items():
                if row >= len(costs):  # a half-filled row is no candidate
                    continue
                miss = response.sign * (state.results[name][row] - expected) if response.goal else 0
                is_beaten = np.all(self.achieved <= costs[row], axis=1).any()
                if miss < 0 or (feasible[row] and not is_beaten):
                    rows.append(row)
        return rows

    def _next(self, role: Role) -> Proposal | None:
        """The new design with the largest acquisition value. None if every candidate is taken."""
        believed = np.vstack([self.pending, self.state.failed])
        self.model = self.state.forecaster.deciding.kriging_believer(believed)
        pool = self._first_pool()
        pool = self.maximiser.evolve(pool, self._assess, lambda p: p.front, _FRONT_STEP_SIZES)
        expected = self._assess(self.pending)
        achieved = np.vstack([self.achieved, expected.costs[expected.feasible]])
        acquisition = Acquisition(pool, achieved, self.objectives)
        pool = self._maximised(pool, acquisition)
        if not (is_open := self._open_to(role, pool)).any():
            return None
        pool = pool.rows(is_open)
        is_untried = self._has_an_untried_option(pool.designs) & (role == "refine")
        merits = pool.improvement * np.where(is_untried, _UNTRIED_OPTION_WEIGHT, 1)
        best, why = self._best(pool, merits, achieved)
        # The advice to stop rests on the gain, so a detour must not hide what is there to be had.
        leader = int(pool.improvement.argmax())
        gain = min(pool.improvement[leader], acquisition(pool.rows(np.array([leader]))).item())
        if merits[best] > 0 and best != leader:
            why = "gives a choice its best chance, as only the first runs have tried it"
        elif pool.improvement[best] > 2 * gain:
            why = "may improve on the recommended design"
        if role == "verify":
            why = f"checks the frozen model; {why}"
        elif (row := self._exploration_step(pool, acquisition, merits[best])) is not None:
            best, why = row, "looks far from the runs, in case the model has missed something"
            gain = pool.improvement[best]
        return Proposal(pool.designs[best], role, why, float(gain))

    def _maximised(self, pool: Candidates, acquisition: Acquisition) -> Candidates:
        """The pool and its offspring, with acquisition values that are 0 where negligible."""
        weights = self.objectives.weights

        def scored(some: Candidates, sharpens: bool) -> Candidates:
            values = acquisition(some)
            values += _PICK_WEIGHT * acquisition.of_the_pick(some) if sharpens else 0
            return replace(some, improvement=values * self._distance_penalty(some))

        pool = scored(pool, sharpens=False)
        is_good = pool.improvement.max() < _STALLED_IMPROVEMENT
        sharpens = len(weights) > 1 and bool(is_good or np.ptp(weights) > 0)
        pool = self.maximiser.evolve(
            scored(pool, sharpens) if sharpens else pool,
            lambda designs: scored(self._assess(designs), sharpens),
            lambda p: np.argsort(-p.improvement, kind="stable")[:10],
            _ACQUISITION_STEP_SIZES,
        )
        values = pool.improvement
        return replace(pool, improvement=values * (values > acquisition.negligible))

    def _open_to(self, role: Role, pool: Candidates) -> Mask:
        """The new designs. A check is of most use among the likely ones on the predicted front."""
        new: Mask = self.problem.space.distance_to_nearest(pool.designs, self.taken) > 0
        likely = new & (pool.p_feasible >= _LIKELY) & (role == "verify")
        on_front = np.isin(np.arange(len(pool)), pool.front) & (pool.improvement > 0)
        return next((m for m in (likely & on_front, likely & pool.feasible) if m.any()), new)

    def _has_an_untried_option(self, designs: Floats) -> Mask:
        """Guides have tried every option, and until a run is feasible the limits come first."""
        if self.model.follows_guides or not len(self.achieved):
            return np.zeros(len(designs), dtype=bool)
        is_choice = [bool(variable.choices) for variable in self.problem.variables.values()]
        later = self.taken[first_run_count(self.state) :, None, is_choice]
        return np.asarray((designs[:, is_choice] != later).all(axis=0).any(axis=1))

    def _first_pool(self) -> Candidates:
        """A run is never proposed again, so its variance counts only while nothing is feasible.

        With many runs, that variance would take a third of the time.
        """
        runs = self.state.designs[-_LARGEST_POOL:]
        if len(runs) < _LARGEST_POOL:
            return self._assess(self.maximiser.start(runs))
        pool, runs = self._assess(self.maximiser.start(runs[:0])), runs[self.problem.admits(runs)]
        model = replace(self.model, inflation=float(not pool.feasible[pool.front].all()))
        return pool + Candidates.assess(runs, model, self.objectives, self.p_success)

    def _best(self, pool: Candidates, improvements: Floats, achieved: Floats) -> tuple[int, str]:
        """The best candidate's row and the reason for it, with fallbacks if all values are 0."""
        best = int(improvements.argmax())
        if improvements[best] > 0:
            return best, self._reason(pool.costs[best], achieved)
        if len(achieved) > len(self.achieved):
            hedge = Acquisition(pool, self.achieved, self.objectives)
            values = hedge(pool) * self._distance_penalty(pool, _LEAST_FALLBACK_DISTANCE)
            if values.max() > hedge.negligible:
                return int(values.argmax()), "is a second try, in case a run before it disappoints"
        distance = self.problem.space.distance_to_nearest(pool.designs, self.taken) * pool.p_success
        if not len(achieved):
            is_far = distance >= min(_LEAST_FALLBACK_DISTANCE, distance.max())
            closeness = np.where(is_far, pool.optimistic_margin, -np.inf)
            return int(closeness.argmax()), "has the best hope of meeting the limits"
        is_likely = pool.p_feasible >= min(_LIKELY, pool.p_feasible.max())
        return int(np.argmax(distance * is_likely)), "explores, as the front looks complete"

    def _exploration_step(
        self, pool: Candidates, acquisition: Acquisition, to_beat: float
    ) -> int | None:
        """The best random candidate under variance inflation, if the search has stalled.

        A model that has seen only one piece of a front is overconfident that there is no other.
        None unless the candidate's acquisition value exceeds `to_beat`.
        """
        is_due = len(self.achieved) and len(self.taken) % _EXPLORE_EVERY == 0
        if not is_due or to_beat >= _STALLED_IMPROVEMENT:
            return None
        random, model = pool.designs[: self.maximiser.size], self.model.with_inflated_variance()
        inflated = Candidates.assess(random, model, self.objectives, self.p_success)
        improvements = acquisition(inflated) * self._distance_penalty(inflated, _EXPLORATION_RADIUS)
        best = int(improvements.argmax())
        return best if improvements[best] > max(to_beat, acquisition.negligible) else None

    def _reason(self, costs: Floats, achieved: Floats) -> str:
        if not len(achieved):
            return "may be the first design that meets the limits"
        if not (goals := list(self.objectives.goals)):
            return "may widen the margin to the limits"
        ahead = (achieved.min(axis=0) - costs) / self.objectives.goal_scales(self.achieved)
        if ahead.max() > 0 or len(costs) == 1:
            on_target = " within the targets" * self.objectives.holds_targets
            return f"may improve on the best {goals[ahead.argmax()]}{on_target}"
        if np.all(achieved <= costs, axis=1).any():
            return "explores where the model is unsure"
        return "fills a gap in the front"

    def _distance_penalty(self, candidates: Candidates, least_radius: float = 0.0) -> Floats:
        """A factor that rises from 0 at a taken design to 1 at the exclusion radius.

        A surrogate does not pass exactly through its runs, so it would otherwise expect an
        improvement from all but repeating one.
        """
        radius = max(least_radius, *(s.exclusion_radius for s in self.model.surrogates.values()))
        distance = self.problem.space.distance_to_nearest(candidates.designs, self.taken)
        return np.minimum(distance / radius, 1) ** 2

    def _assess(self, designs: Floats) -> Candidates:
        return Candidates.assess(designs, self.model, self.objectives, self.p_success)


STRATEGY = Strategy(refine, takes_images=True)
