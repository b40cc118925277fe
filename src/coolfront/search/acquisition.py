"""How much a run at each design is expected to be worth.

The Pareto-active region is the front that the model forecasts among feasible designs. It sets the
scale of each goal and the reference point, so the runs made so far do not have to span the front.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from coolfront.arrays import Floats, Indices, Mask
from coolfront.problem.problem import Problem, Results, spreads
from coolfront.problem.response import sizes
from coolfront.search.errors import Errors
from coolfront.search.front import REFERENCE, expected_gain, hypervolume, nondominated, open_boxes
from coolfront.surrogates.forecaster import Forecaster, Outlook

DRAWS = 64
# A draw from a far tail counts only down to this far beyond the ideal, or it outweighs the rest.
_BEST_CREDIBLE = -0.5
# A failure costs a run and teaches the surrogates nothing, so doubt about it weighs heavily.
_FAILURE_AVERSION = 4
_NEGLIGIBLE_GAIN = 1e-5
# A design that is forecast to just hold at its worst corner would fail there half of the time.
_SCATTER_ALLOWANCE = 1.05
# Of the span: a goal whose best value is 0 must not be refined for ever.
_LEAST_YARDSTICK = 1e-3
_MOST_FRONT_POINTS = {1: 1, 2: 200, 3: 100, 4: 40}


@dataclass(frozen=True)
class Aim:
    """The goals as costs. With limits and no goal, the one goal is the widest margin.

    A design has to keep each limit by more than the `errors` that its results may have.
    """

    problem: Problem
    runs: Results
    scales: dict[str, float]
    errors: Errors

    @classmethod
    def of(cls, problem: Problem, results: Results, errors: Errors = lambda designs: {}) -> "Aim":
        return cls(problem, results, spreads(results), errors)

    def margin(self, results: Results) -> Floats:
        return np.nan_to_num(self.problem.margin(results, self.scales), nan=-np.inf)

    def costs(self, results: Results) -> Floats:
        return (
            self.problem.costs(results) if self.problem.goals else -self.margin(results)[..., None]
        )

    def yardsticks(self, costs: Floats, achieved: Floats) -> Floats:
        """What a gain in each goal is measured by: the span of the runs, or the best's own size.

        Where a goal spans decades, one poor run sets the span, and any gain would look like none.
        """
        spans = np.where(np.ptp(costs, axis=0) > 0, np.ptp(costs, axis=0), 1.0)
        if not (self.problem.goals and len(achieved)):
            return spans
        has_size = np.array([not goal.may_cross_zero for goal in self.problem.goals.values()])
        has_size &= np.abs(np.sign(costs).sum(axis=0)) == len(costs)
        best = np.array(list(map(sizes, achieved.min(axis=0), costs.T)))
        return np.where(has_size, np.clip(best, _LEAST_YARDSTICK * spans, spans), spans)

    @property
    def weights(self) -> Floats:
        return np.array([goal.weight for goal in self.problem.goals.values()] or [1.0])


@dataclass(frozen=True)
class Candidates:
    """Designs with what is forecast for them. The first axis of each array is the design."""

    designs: Floats
    costs: Floats
    feasible: Mask
    margin: Floats
    hopeful_margin: Floats
    cost_draws: Floats  # infinite where a draw breaks the goal's own limit
    other_chance: Floats  # of meeting the limits on responses that are no goal
    chance: Floats
    success: Floats

    @classmethod
    def assess(
        cls, designs: Floats, model: Forecaster, aim: Aim, success: Callable[[Floats], Floats]
    ) -> "Candidates":
        problem, outlook = aim.problem, model.outlook(designs, DRAWS)
        scatter = {
            key: (_SCATTER_ALLOWANCE * below, _SCATTER_ALLOWANCE * above)
            for key, (below, above) in model.scatter(designs).items()
        }
        scattered = (model.across_scatter(designs, r, scatter) for r in vars(outlook).values())
        errors = aim.errors(designs)
        outlook = Outlook(*(problem.allowing_for(results, errors) for results in scattered))
        met = {name: slack >= 0 for name, slack in problem.slacks(outlook.draws).items()}
        draws = np.nan_to_num(aim.costs(outlook.draws), nan=np.inf, neginf=np.inf, posinf=np.inf)
        for index, name in enumerate(problem.goals):
            if name in met:
                draws[..., index][~met[name]] = np.inf
        others = [met[name].mean(axis=0) for name in met if name not in problem.goals]
        return cls(
            designs,
            aim.costs(outlook.centre),
            problem.feasible(outlook.centre),
            aim.margin(outlook.centre),
            np.sort(aim.margin(outlook.draws), axis=0)[-2],
            draws.swapaxes(0, 1),
            np.prod([np.ones(len(designs)), *others], axis=0),
            problem.feasible(outlook.draws).mean(axis=0),
            success(designs),
        )

    def __add__(self, more: "Candidates") -> "Candidates":
        pairs = zip(vars(self).values(), vars(more).values(), strict=True)
        return Candidates(*map(np.concatenate, pairs))

    def rows(self, kept: Indices | Mask) -> "Candidates":
        return Candidates(*(array[kept] for array in vars(self).values()))

    def __len__(self) -> int:
        return len(self.designs)

    @property
    def front(self) -> Indices:
        """The forecast front; or, if nothing looks feasible, the designs that come closest."""
        viable = self.success >= min(0.5, self.success.max())
        feasible = np.flatnonzero(self.feasible & viable)
        if len(feasible):
            return feasible[nondominated(self.costs[feasible])]
        return np.flatnonzero(viable)[np.argsort(-self.hopeful_margin[viable])[:10]]


class Acquisition:
    """Expected hypervolume gain over the feasible runs, as a share of what seems attainable."""

    def __init__(
        self, candidates: Candidates, achieved: Floats, yardsticks: Floats, aim: Aim
    ) -> None:
        active = candidates.rows(candidates.front)
        known = np.vstack([active.costs[np.isfinite(active.costs).all(axis=1)], achieved])
        known = known[nondominated(known)] if len(known) else np.zeros((1, len(yardsticks)))
        self._ideal, width = known.min(axis=0), np.ptp(known, axis=0)
        # With one goal, or goals that agree, the front is a point and gives no scale.
        self._scale = np.where(width > 1e-4 * yardsticks, width, yardsticks)
        reference = np.full(len(width), REFERENCE)
        front = self._scaled(achieved[nondominated(achieved)])
        most = _MOST_FRONT_POINTS[len(width)]
        if len(front) > most:
            front = front[np.argsort(front[:, 0])[np.linspace(0, len(front) - 1, most).astype(int)]]
        self._boxes = open_boxes(front, reference)
        self._attainable = hypervolume(self._scaled(known), reference)
        # With one goal, a gain well within its resolution is not worth a run.
        goals = aim.problem.goals
        self.negligible = _NEGLIGIBLE_GAIN
        if len(goals) == 1 and len(achieved):
            [(name, goal)] = goals.items()
            self.negligible = 0.1 * (goal.noise(self._ideal, aim.runs[name]) / self._scale).item()

    def __call__(self, candidates: Candidates) -> Floats:
        draws = np.maximum(self._scaled(candidates.cost_draws), _BEST_CREDIBLE).swapaxes(0, 1)
        gain = expected_gain(draws, self._boxes) / self._attainable
        chance = candidates.other_chance * candidates.success**_FAILURE_AVERSION
        return np.asarray(gain * chance)

    def _scaled(self, costs: Floats) -> Floats:
        return np.asarray((costs - self._ideal) / self._scale)
