"""The acquisition function: constrained expected hypervolume improvement (EHVI).

    EHVI(x) / HV(predicted front) * P(other limits hold) * P(run succeeds)

The predicted front, or Pareto-active region, sets the scale of each goal and the reference point.
So the runs made so far do not have to span the front.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.search.front import (
    REFERENCE,
    box_decomposition,
    expected_hypervolume_improvement,
    hypervolume,
    nondominated,
)
from coolfront.search.maximiser import Pool
from coolfront.search.objectives import Objectives
from coolfront.surrogates.forecaster import Forecaster

DRAWS = 64
_NEGLIGIBLE_IMPROVEMENT = 1e-5
# Widens the predicted effect of tolerances: a design that is predicted to just hold at its worst
# corner would fail there half of the time.
_SCATTER_ALLOWANCE = 1.05
_MOST_FRONT_POINTS = {1: 1, 2: 200, 3: 100, 4: 40}


@dataclass(frozen=True)
class Candidates(Pool):
    """A pool with a summary of each design's posterior samples."""

    margin: Floats  # of the point prediction
    optimistic_margin: Floats  # the second largest among the samples
    cost_draws: Floats  # infinite where a draw breaks the goal's own limit
    p_other_limits: Floats  # of meeting the limits on responses that are no goal
    p_feasible: Floats  # of meeting every limit
    p_success: Floats  # of the solver returning a result
    improvement: Floats  # the acquisition value; 0 until the predicted front is known

    @classmethod
    def assess(
        cls,
        designs: Floats,
        model: Forecaster,
        objectives: Objectives,
        p_success: Callable[[Floats], Floats],
    ) -> "Candidates":
        problem, posterior = objectives.problem, model.sample_posterior(designs, DRAWS)
        scatter = {
            key: (_SCATTER_ALLOWANCE * below, _SCATTER_ALLOWANCE * above)
            for key, (below, above) in model.scatter(designs).items()
        }
        scattered = (model.across_scatter(designs, r, scatter) for r in posterior)
        errors = objectives.errors(designs)
        centre, samples = (problem.allowing_for(results, errors) for results in scattered)
        met = {name: slack >= 0 for name, slack in problem.slacks(samples).items()}
        draws = np.nan_to_num(objectives.costs(samples), nan=np.inf, neginf=np.inf, posinf=np.inf)
        for index, name in enumerate(objectives.goals):
            if name in met:
                draws[..., index][~met[name]] = np.inf
        # A target that is held and its goal's own limit are no independent events.
        held = [met.pop(name) for name in problem.targets.keys() & met.keys() - {*objectives.goals}]
        on_target = np.all([objectives.on_target(samples), *held], axis=0)
        others = [met[name].mean(axis=0) for name in met if name not in objectives.goals]
        return cls(
            designs,
            objectives.costs(centre),
            problem.feasible(centre) & objectives.on_target(centre),
            objectives.margin(centre),
            np.sort(objectives.margin(samples), axis=0)[-2],
            draws.swapaxes(0, 1),
            np.prod([on_target.mean(axis=0), *others], axis=0),
            problem.feasible(samples).mean(axis=0),
            p_success(designs),
            np.zeros(len(designs)),
        )

    @property
    def front(self) -> Indices:
        """The predicted Pareto front or, if nothing looks feasible, the ten closest designs."""
        viable = self.p_success >= min(0.5, self.p_success.max())
        feasible = np.flatnonzero(self.feasible & viable)
        if len(feasible):
            return feasible[nondominated(self.costs[feasible])]
        return np.flatnonzero(viable)[np.argsort(-self.optimistic_margin[viable])[:10]]


class Acquisition:
    """Constrained EHVI over the feasible runs, as a fraction of the predicted hypervolume.

    `achieved` holds the costs of those runs. A value up to `negligible` is not worth a run.
    """

    def __init__(self, candidates: Candidates, achieved: Floats, objectives: Objectives) -> None:
        active = candidates.rows(candidates.front)
        known = np.vstack([active.costs[np.isfinite(active.costs).all(axis=1)], achieved])
        known = known[nondominated(known)] if len(known) else np.zeros((1, known.shape[1]))
        self._ideal, self._scale = known.min(axis=0), objectives.front_scales(known, achieved)
        self._weights = objectives.weights / objectives.weights.max()
        reference = np.full(known.shape[1], REFERENCE)
        front = self._scaled(achieved[nondominated(achieved)])
        self._pick = self._from_the_ideal(front).min() if len(front) else 0.0
        most = _MOST_FRONT_POINTS[len(reference)]
        if len(front) > most:
            front = front[np.argsort(front[:, 0])[np.linspace(0, len(front) - 1, most).astype(int)]]
        self._boxes = box_decomposition(front, reference)
        self._attainable = hypervolume(self._scaled(known), reference)
        # With one goal, an improvement well within its resolution is not worth a run.
        goals = objectives.goals
        self.negligible = _NEGLIGIBLE_IMPROVEMENT
        if len(goals) == 1 and len(achieved):
            [(name, goal)] = goals.items()
            resolution = goal.noise(self._ideal, objectives.runs[name])
            self.negligible = 0.1 * (resolution / self._scale).item()

    def __call__(self, candidates: Candidates) -> Floats:
        draws = self._scaled(candidates.cost_draws).swapaxes(0, 1)
        improvement = expected_hypervolume_improvement(draws, self._boxes) / self._attainable
        return np.asarray(improvement * candidates.p_other_limits * candidates.p_success)

    def of_the_pick(self, candidates: Candidates) -> Floats:
        """How much nearer the ideal point each design is expected to bring the knee."""
        distances = self._from_the_ideal(self._scaled(candidates.cost_draws))
        improvement = np.maximum(self._pick - distances, 0).mean(axis=1)
        return np.asarray(improvement * candidates.p_other_limits * candidates.p_success)

    def _from_the_ideal(self, scaled: Floats) -> Floats:
        return np.asarray(np.linalg.norm(scaled.clip(min=0) * self._weights, axis=-1))

    def _scaled(self, costs: Floats) -> Floats:
        return np.asarray((costs - self._ideal) / self._scale)
