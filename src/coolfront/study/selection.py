"""The front of the simulated runs, and the one to build."""

from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from coolfront.problem.problem import spreads
from coolfront.search.front import distances_to_ideal, knee, resolved_front
from coolfront.study.corners import judged
from coolfront.study.history import History
from coolfront.study.run import Run, results_of

# A margin is thin below this share of the response's span over the runs.
_THIN = 0.03


@dataclass(frozen=True)
class Selection:
    """`safer` is the best run with room to spare, where the recommended one has a thin margin."""

    front: list[Run] = field(default_factory=list)
    recommended: Run | None = None
    closest: Run | None = None
    thin: bool = False
    safer: Run | None = None

    @property
    def pick(self) -> Run | None:
        """The recommended run or, with nothing feasible, the closest."""
        return self.recommended or self.closest


def select(history: History, suspects: dict[str, str]) -> Selection:
    problem = history.problem
    done = [run for run in history.having("done") if not (run.may_be_wrong and run.id in suspects)]
    admitted = problem.admits(history.designs(done))
    runs = [run for run, ok in zip(done, admitted, strict=True) if ok]
    if not runs:
        return Selection()
    scales, results = spreads(results_of(done, problem.responses)), judged(history, runs)
    margins = np.nan_to_num(problem.margin(results, scales), nan=-np.inf, posinf=np.inf)
    if not (holds := margins >= 0).any():
        is_in_doubt = any(r.feasible and r.may_be_wrong and r.id in suspects for r in history.runs)
        return Selection() if is_in_doubt else Selection(closest=runs[int(margins.argmax())])
    margins, runs = margins[holds], list(compress(runs, holds))
    if not problem.goals:
        widest = runs[int(margins.argmax())]
        return Selection([widest], widest) if problem.limits else Selection()

    results = {key: values[holds] for key, values in results.items()}
    costs = problem.costs(results)
    noise = np.column_stack([goal.noise(results[name]) for name, goal in problem.goals.items()])
    weights = np.array([goal.weight for goal in problem.goals.values()])
    front = resolved_front(costs, noise, margins)
    best = front[knee(costs[front], weights, margins[front])]
    # Where a response spans decades, its span says little about what is close to the limit.
    local = {name: min(scales[name], abs(results[name][best]) or np.inf) for name in scales}
    roomy = np.flatnonzero(problem.margin(results, local) >= _THIN)
    # With tolerances, the corners say how much room is enough.
    thin, safer = best not in roomy and not problem.toleranced, None
    if thin and len(roomy):
        safer = runs[roomy[distances_to_ideal(costs[roomy], costs[front], weights).argmin()]]
    return Selection([runs[index] for index in front], runs[best], None, thin, safer)
