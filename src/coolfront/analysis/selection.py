"""The front of the simulated runs, and the one to build."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from coolfront.analysis.contenders import Contenders
from coolfront.analysis.evidence.evidence import Evidence
from coolfront.arrays import Floats, Indices, Mask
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
    `holding` has the ids of the runs that meet the limits on all the evidence, and `stand_ins` the
    run that stands for each repeat of a design. If the user's own pick is recommended, `knee` is
    the run that would have been.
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
    holding: Collection[str] = ()
    stand_ins: dict[str, str] = field(default_factory=dict)
    knee: Run | None = None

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
    runs, results = contenders.runs, contenders.worst
    if not runs:
        return Selection()
    known = results_of(contenders.credible, problem.responses)
    scales = spreads({name: known[name] for name in problem.limits})
    margins = _margins(problem, results, scales)

    def tightest(row: int) -> dict[str, float]:
        return {name: float(results[scattered(name)][row]) for name in problem.limits}

    holds = margins >= 0
    holding = {run.id for run in compress(runs, holds)}
    found = Selection(
        overruled=contenders.overruled, holding=holding, stand_ins=contenders.stand_ins
    )
    if not holding:
        if any(run.feasible and run.id in held_off for run in evidence.dataset.runs):
            return found
        row = int(margins.argmax())
        return replace(found, closest=runs[row], tightest=tightest(row))
    chosen = next((n for n in np.flatnonzero(holds) if runs[n].id == evidence.dataset.pick), None)
    if not (problem.goals or problem.limits):
        return found if chosen is None else replace(found, recommended=runs[chosen])
    with_errors = problem.allowing_for(results, evidence.open_errors(runs))
    sure_margins = _margins(problem, with_errors, scales)
    is_sure = sure_margins >= 0
    rows = np.flatnonzero(is_sure if is_sure.any() else holds)
    if problem.goals:
        own = {key: values[rows] for key, values in results.items()}
        front, best, best_of = _trade_off(problem, own, margins[rows], known)
    else:
        best, best_of = int(sure_margins[rows].argmax()), None
        front = [best]
    row = int(rows[best] if chosen is None else chosen)
    is_roomy = _has_room(problem, results, row, known, scales)
    # With tolerances, the corners say how much room is enough.
    thin, safer = bool(problem.goals) and not is_roomy[row] and not problem.toleranced, None
    if thin and best_of and len(roomy := np.flatnonzero(is_roomy[rows])):
        safer = runs[rows[best_of(roomy)]]
    return replace(
        found,
        front=[runs[n] for n in rows[front]],
        recommended=runs[row],
        thin=thin,
        safer=safer,
        tightest=tightest(row),
        within_error=list(compress(runs, holds & ~is_sure)) if is_sure.any() else [],
        knee=None if chosen is None else runs[rows[best]],
    )


def _margins(problem: Problem, results: Results, scales: dict[str, float]) -> Floats:
    return np.nan_to_num(problem.margin(results, scales), nan=-np.inf, posinf=np.inf)


def _trade_off(
    problem: Problem, results: Results, margins: Floats, known: Results
) -> tuple[list[int], int, Callable[[Indices], int]]:
    """Of feasible results: the front, its knee, and a way to find the best of some of the rows."""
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

    def best_of(some: Indices) -> int:
        some = some[_nearest_the_targets(problem, costs[some], costs[front])]
        return int(some[distances_to_ideal(traded[some], scale, weights).argmin()])

    return sorted({*front.tolist(), best}), best, best_of


def _has_room(
    problem: Problem, results: Results, pick: int, known: Results, scales: dict[str, float]
) -> Mask:
    local = dict(scales)
    for name in (name for name in scales if not is_temperature(problem.unit_of(name))):
        # Where a response spans decades, its span says little about what is close to the limit.
        local[name] = min(scales[name], float(sizes(results[name][pick], known[name])) or np.inf)
    return problem.margin(results, local) >= _THIN


def _nearest_the_targets(problem: Problem, costs: Floats, front: Floats) -> Indices:
    """The rows that reach every target or, if none does, that fall least short of them."""
    goals = problem.goals.values()
    shortfalls = np.maximum(costs - [goal.least_cost for goal in goals], 0) / widths(front)
    weighted = (shortfalls * [goal.weight for goal in goals])[
        :, [g.target is not None for g in goals]
    ]
    distances = np.linalg.norm(weighted, axis=1)
    return np.flatnonzero(distances == distances.min())
