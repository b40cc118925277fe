"""What the search minimises: the goals as costs, as far as their targets leave them open."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from coolfront.arrays import Floats, Mask
from coolfront.problem.problem import Problem, Results, spreads
from coolfront.problem.response import Response, sizes
from coolfront.search.errors import Errors
from coolfront.search.front import nondominated, widths

# As a fraction of the span. Without it, a goal whose best value is 0 would be refined for ever.
_LEAST_GOAL_SCALE = 1e-3


@dataclass(frozen=True)
class Objectives:
    """The `goals` as costs to minimise. With limits and no goal, the cost is minus the margin.

    `scales` holds each response's span over the runs. A design has to keep each limit by more than
    the `errors` that its results may have. The problem's other goals are held at their targets.
    """

    problem: Problem
    runs: Results
    scales: dict[str, float]
    errors: Errors
    goals: dict[str, Response]
    is_aimed: bool = False  # whether going beyond a target earns nothing

    @classmethod
    def of(cls, problem: Problem, results: Results, errors: Errors = lambda designs: {}) -> Self:
        return cls(problem, results, spreads(results), errors, problem.goals)

    def aimed(self, feasible: Results) -> Self:
        """The goals with a target until one of these results reaches all; then the other goals."""
        targets = self.problem.targets
        others = {name: goal for name, goal in self.problem.goals.items() if name not in targets}
        is_reached = not targets or self.problem.reaches_targets(feasible).any()
        return replace(self, goals=others if is_reached and others else targets, is_aimed=True)

    @property
    def holds_targets(self) -> bool:
        return bool(self.problem.targets.keys() - self.goals.keys())

    def on_target(self, results: Results) -> Mask:
        """Which results reach the targets that are held."""
        return self.problem.reaches_targets(results) | (not self.holds_targets)

    def are_met(self, results: Results) -> Mask:
        """Which results leave nothing to gain, since every goal has a target and is there."""
        problem = self.problem
        return problem.reaches_targets(results) & (0 < len(problem.targets) == len(problem.goals))

    def margin(self, results: Results) -> Floats:
        return np.nan_to_num(self.problem.margin(results, self.scales), nan=-np.inf)

    def costs(self, results: Results) -> Floats:
        if not self.goals:
            return -self.margin(results)[..., None]
        costs = np.stack([goal.sign * results[name] for name, goal in self.goals.items()], axis=-1)
        return (
            np.maximum(costs, [g.least_cost for g in self.goals.values()])
            if self.is_aimed
            else costs
        )

    def goal_scales(self, achieved: Floats) -> Floats:
        """The unit of improvement in each goal: its span, or the best value's size if less.

        Where a goal spans decades, one poor run sets the span, and any improvement would look
        negligible beside it.
        """
        costs = replace(self, is_aimed=False).costs(self.runs)
        spans = widths(costs)
        if not (self.goals and len(achieved)):
            return spans
        has_size = np.array([not goal.may_cross_zero for goal in self.goals.values()])
        has_size &= np.abs(np.sign(costs).sum(axis=0)) == len(costs)
        best = np.array(list(map(sizes, achieved.min(axis=0), costs.T)))
        return np.where(has_size, np.clip(best, _LEAST_GOAL_SCALE * spans, spans), spans)

    def front_scales(self, costs: Floats, achieved: Floats | None = None) -> Floats:
        """The front's width in each goal. With one goal, or goals that agree, it has none."""
        width = np.ptp(costs[nondominated(costs)], axis=0)
        scales = self.goal_scales(costs if achieved is None else achieved)
        return np.where(width > 1e-4 * scales, width, scales)

    @property
    def weights(self) -> Floats:
        return np.array([goal.weight for goal in self.goals.values()] or [1.0])
