"""The front of the simulated runs, and the one to build."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from coolfront.analysis.contenders import Contenders
from coolfront.analysis.evidence.evidence import Evidence
from coolfront.arrays import Floats, Indices
from coolfront.data.run import Run, results_of
from coolfront.problem.problem import Problem, Results, spreads
from coolfront.problem.response import sizes
from coolfront.problem.service import scattered
from coolfront.problem.units import is_temperature
from coolfront.search.front import distances_to_ideal, knee, resolved_front, widths

# A margin is thin below this fraction of the response's span over the runs.
_THIN = 0.03


@dataclass(frozen=True)
class Selection:
    """`safer` is the best run with room to spare, where the recommended one has a thin margin.

    `tightest` has the pick's worst credible value of each limited response. `overruled` names, for
    each run that meets the limits itself, a run of its design that does not. `within_error` holds
    the runs that were passed over because they keep a limit by less than its possible error.
    `unconfirmed` is a table's row that would be recommended, had the simulator borne it out.
    """

    front: list[Run] = field(default_factory=list)
    recommended: Run | None = None
    closest: Run | None = None
    thin: bool = False
    safer: Run | None = None
    tightest: dict[str, float] = field(default_factory=dict)
    overruled: dict[str, str] = field(default_factory=dict)
    within_error: list[Run] = field(default_factory=list)
    unconfirmed: Run | None = None

    @property
    def pick(self) -> Run | None:
        """The recommended run or, with nothing feasible, the closest."""
        return self.recommended or self.closest


def select(evidence: Evidence, held_off: Collection[str]) -> Selection:
    """Rows that await the simulator's word shape the front, but none is recommended."""
    presumed = _select(evidence, held_off, presuming=True)
    if (row := presumed.recommended) is None or row.id not in evidence.unconfirmed:
        return presumed
    return replace(_select(evidence, held_off, presuming=False), closest=None, unconfirmed=row)


def _select(evidence: Evidence, held_off: Collection[str], presuming: bool) -> Selection:
    problem, contenders = evidence.problem, Contenders.of(evidence, held_off, presuming)
    runs, results, overruled = contenders.runs, contenders.worst, contenders.overruled
    if not runs:
        return Selection()
    known = results_of(contenders.credible, problem.responses)
    scales = spreads({name: known[name] for name in problem.limits})
    margins = _margins(problem, results, scales)

    def tightest(row: int) -> dict[str, float]:
        return {name: float(results[scattered(name)][row]) for name in problem.limits}

    if not (holds := margins >= 0).any():
        if any(run.feasible and run.id in held_off for run in evidence.dataset.runs):
            return Selection(overruled=overruled)
        row = int(margins.argmax())
        return Selection(closest=runs[row], tightest=tightest(row), overruled=overruled)
    if not (problem.goals or problem.limits):
        return Selection()
    with_errors = problem.allowing_for(results, evidence.open_errors(runs))
    sure_margins = _margins(problem, with_errors, scales)
    is_sure = sure_margins >= 0
    passed_over = list(compress(runs, holds & ~is_sure)) if is_sure.any() else []
    rows = np.flatnonzero(is_sure if is_sure.any() else holds)
    own = {key: values[rows] for key, values in results.items()}
    if problem.goals:
        front, best, thin, safer = _trade_off(problem, own, margins[rows], known, scales)
    else:
        best = int(sure_margins[rows].argmax())
        front, thin, safer = [best], False, None
    return Selection(
        [runs[row] for row in rows[front]],
        runs[rows[best]],
        thin=thin,
        safer=None if safer is None else runs[rows[safer]],
        tightest=tightest(rows[best]),
        overruled=overruled,
        within_error=passed_over,
    )


def _margins(problem: Problem, results: Results, scales: dict[str, float]) -> Floats:
    return np.nan_to_num(problem.margin(results, scales), nan=-np.inf, posinf=np.inf)


def _trade_off(
    problem: Problem, results: Results, margins: Floats, known: Results, scales: dict[str, float]
) -> tuple[list[int], int, bool, int | None]:
    """Of feasible results: the front, its knee, whether that one's margin is thin, and a safer."""
    costs, goals = problem.costs(results), problem.goals
    noise = np.column_stack([goal.noise(results[n], known[n]) for n, goal in goals.items()])
    front = resolved_front(costs, noise, margins)
    rows = _nearest_the_targets(problem, costs, costs[front])
    # Among those, only the goals without a target have anything left to earn.
    is_open = [name not in problem.targets for name in goals]
    is_open = is_open if (trades := any(is_open)) else [True] * len(goals)
    weights, traded = np.array([g.weight for g in goals.values()])[is_open], costs[:, is_open]
    choice = rows[resolved_front(traded[rows], noise[rows][:, is_open], margins[rows])]
    scale = traded[choice if trades else front]
    best = int(choice[knee(traded[choice], weights, margins[choice], scale)])
    local = dict(scales)
    for name in (name for name in scales if not is_temperature(problem.unit_of(name))):
        # Where a response spans decades, its span says little about what is close to the limit.
        local[name] = min(scales[name], float(sizes(results[name][best], known[name])) or np.inf)
    roomy = np.flatnonzero(problem.margin(results, local) >= _THIN)
    # With tolerances, the corners say how much room is enough.
    thin, safer = best not in roomy and not problem.toleranced, None
    if thin and len(roomy):
        roomy = roomy[_nearest_the_targets(problem, costs[roomy], costs[front])]
        safer = int(roomy[distances_to_ideal(traded[roomy], scale, weights).argmin()])
    return sorted({*front.tolist(), best}), best, thin, safer


def _nearest_the_targets(problem: Problem, costs: Floats, front: Floats) -> Indices:
    """The rows that reach every target or, if none does, that fall least short of them."""
    goals = problem.goals.values()
    shortfalls = np.maximum(costs - [goal.least_cost for goal in goals], 0) / widths(front)
    weighted = (shortfalls * [goal.weight for goal in goals])[
        :, [g.target is not None for g in goals]
    ]
    distances = np.linalg.norm(weighted, axis=1)
    return np.flatnonzero(distances == distances.min())
