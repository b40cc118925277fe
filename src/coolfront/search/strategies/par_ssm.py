"""PAR-SSM: Algorithm 1 of the paper, with its engineer's judgement turned into rules.

A composite design, one outside check, runs placed by three signs of the Pareto-active region, an
anchor, and then verification with the model frozen. A budget of 24 on three variables gives the
paper's 15 + 1 + 4 + 1 + 3 runs.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from coolfront.arrays import Floats
from coolfront.data.trial import Role
from coolfront.search.front import distances_to_ideal, widths
from coolfront.search.objectives import Objectives
from coolfront.search.sampling import random_designs
from coolfront.search.scan import scan
from coolfront.search.strategies.sample import first_run_count, first_runs, needs_first_runs
from coolfront.search.strategy import Proposal, SearchState, Strategy

# The paper's number of runs between its outside check and its anchor, used if there is no budget.
_SIGN_RUNS = 4
_LOW_COST_QUANTILE = 1 / 3
_MOST_FRONT_POINTS = 400

# The reason for a run, its candidate designs, and how much each is wanted.
Ranking = tuple[str, Floats, Floats]
Rule = Callable[[], Ranking]


def par_ssm(state: SearchState, count: int) -> list[Proposal]:
    count = int(min(count, state.left))
    if count <= 0:
        return []
    if needs_first_runs(state):
        # The composite design has a size of its own, so pending runs are waited for, not added to.
        known = len(np.unique(state.designs, axis=0)) + len(state.pending)
        missing = first_run_count(state) - known
        return first_runs(state, min(count, missing) if state.still_learning else count)
    step, slots = state.refined, state.left - state.settings.verify_count
    if state.settings.budget is None and step <= _SIGN_RUNS + 1:
        slots = _SIGN_RUNS + 2 - step
    is_sign = step > 0 and slots > 1
    if state.still_learning and (not is_sign or step == 1):
        return []  # each stage starts from a model that has seen the last
    region = _Region(state)
    if slots <= 0:
        return region.pick("verify", region.checks() + [region.spread_check] * count, count)
    if step == 0:
        return region.pick("refine", [region.outside_point], 1)
    if not is_sign:
        return region.pick("refine", [region.anchor], 1)
    signs, count = region.signs(), int(min(count, slots - 1))
    return region.pick("refine", [signs[(step - 1 + k) % len(signs)] for k in range(count)], count)


class _Region:
    """The forecast front, and the rules that place runs on it."""

    def __init__(self, state: SearchState) -> None:
        self.state, self.problem, self.model = state, state.problem, state.forecaster
        self.objectives, self.taken = Objectives.of(self.problem, state.results), state.taken
        self.scan = scan(self.model, self.objectives, state.settings, state.seed)
        front = self.scan.front if len(self.scan.front) else np.vstack(self.scan.closest)
        self.front = self._snapped(front)
        self.costs = self.objectives.costs(self.model.centre(self.front))
        goals = list(self.problem.goals) or ["margin"]
        self.cost_name = state.settings.cost or goals[-1]
        cost = self.costs[:, goals.index(self.cost_name)]
        self.low_cost = cost <= np.quantile(cost, _LOW_COST_QUANTILE)

    def pick(self, role: Role, rules: list[Rule], count: int) -> list[Proposal]:
        proposals: list[Proposal] = []
        for rule in rules[:count]:
            why, designs, wanted = rule()
            distance = self._distance(designs)
            if not distance.any():  # that part of the front has been run: take the nearest design
                target = designs[[wanted.argmax()]] if len(designs) else self.front[:1]
                designs = random_designs(self.problem, 4000, self.state.rng())
                wanted = -self.problem.space.distance_to_nearest(designs, target)
                distance = self._distance(designs)
            if distance.any():
                design = designs[np.where(distance > 0, wanted, -np.inf).argmax()]
                proposals.append(Proposal(design, role, why))
                self.taken = np.vstack([self.taken, design])
        return proposals

    def signs(self) -> list[Rule]:
        signs: list[Rule] = [self.low_cost_branch]
        signs += [self.level_competition] if len(self.scan.closest) > 1 else []
        return signs + ([self.near_a_limit] if self.problem.limits else [])

    def outside_point(self) -> Ranking:
        why = "outside check: the point of the forecast front farthest from the composite design"
        return self._farthest(why, self.front)

    def low_cost_branch(self) -> Ranking:
        why = f"low-cost branch: where the front is lowest in {self.cost_name}"
        return self._farthest(why, self.front[self.low_cost])

    def near_a_limit(self) -> Ranking:
        margins = np.abs(self.objectives.margin(self.model.centre(self.front)))
        why = "near a limit: a small error here would change what is feasible"
        return self._farthest(why, self.front[margins <= np.quantile(margins, 0.2)])

    def level_competition(self) -> Ranking:
        leader = int(np.argmax([layer.front for layer in self.scan.by_level]))
        others = [designs for k, designs in enumerate(self.scan.closest) if k != leader]
        centre = self.model.centre(rivals := self._snapped(np.vstack(others)))
        gaps = (self.objectives.costs(centre)[:, None] - self.costs) / widths(self.costs)
        # How much better a rival would have to be, in every goal, to reach the front.
        behind = gaps.min(axis=2).max(axis=1)
        behind = np.maximum(behind, 0) + np.maximum(-self.objectives.margin(centre), 0)
        why = "level competition: another level's best design is on or near the front"
        return why, rivals, self._distance(rivals) / (0.1 + behind)

    def anchor(self) -> Ranking:
        nearness = -distances_to_ideal(self.costs, self.costs, self.objectives.weights)
        why = "anchor: ties the model down on the low-cost branch before it is frozen"
        return why, self.front[self.low_cost], nearness[self.low_cost]

    def checks(self) -> list[Rule]:
        """The knee first, then each goal's end; those that have been run are passed over."""
        points = self.scan.representatives[::-1]
        rows = self._snapped(self.problem.space.encode(point.design for point in points))
        return [
            partial(self._farthest, f"checks the frozen model at: {points[k].name}", rows[[k]])
            for k in sorted(np.unique(rows, axis=0, return_index=True)[1])
            if self._distance(rows[[k]])[0] > 0
        ]

    def spread_check(self) -> Ranking:
        return self._farthest("checks the frozen model on the front", self.front)

    def _farthest(self, why: str, designs: Floats) -> Ranking:
        return why, designs, self._distance(designs)

    def _distance(self, designs: Floats) -> Floats:
        distance = self.problem.space.distance_to_nearest(designs, self.taken)
        return np.where(self.problem.admits(designs), distance, 0)

    def _snapped(self, designs: Floats) -> Floats:
        """Grid points as values that can be handed out, thinned if there are very many."""
        designs = designs[:: 1 + len(designs) // _MOST_FRONT_POINTS]
        variables = self.problem.variables.values()
        return np.column_stack([v.snap(designs[:, j]) for j, v in enumerate(variables)])


STRATEGY = Strategy(par_ssm, "fccd", surrogate="rsm", learns_from_checks=False, scans=True)
