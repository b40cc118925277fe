"""Whether to go on, and how well the forecasts have held so far."""

import math
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from coolfront.analysis.assessment import Assessment
from coolfront.analysis.guidance import guides_due
from coolfront.analysis.models.comparison import unskilled
from coolfront.analysis.stopping import recent_miss
from coolfront.data.corners import unsolved
from coolfront.data.run import Run, judged_results, results_of
from coolfront.data.suggestion import Suggestion
from coolfront.search.front import REFERENCE, hypervolume_ratio, nondominated
from coolfront.search.lookahead import RUNS_AHEAD, WORTHWHILE, lookahead, total_improvement
from coolfront.search.objectives import Objectives
from coolfront.search.strategies.sample import needs_first_runs
from coolfront.search.suggest import trials_of
from coolfront.surrogates.image import HOW_TO_INSTALL, is_installed
from coolfront.surrogates.image.training_set import LEAST_ROWS
from coolfront.wording import amount, counted, gap, listed, percent

_CRASHES_THAT_TELL = 3


@dataclass(frozen=True)
class Advice:
    """`gain` is the fraction of the hypervolume that the next few runs are expected to add.

    While nothing is feasible, `chance` is that of the likeliest of them to meet the limits.
    """

    more_runs: bool
    text: str
    gain: float | None = None
    chance: float | None = None


@dataclass(frozen=True)
class TrackRecord:
    """How many results fell inside the 90 % interval that was stored before their run."""

    inside: int
    total: int

    @classmethod
    def of(cls, assessment: Assessment, role: str | None = None) -> "TrackRecord":
        hits = [
            interval.holds(run.results[name])
            for run in assessment.dataset.having("done")
            if run.forecast and role in (None, run.role)
            for name, interval in run.forecast.intervals.items()
            if name in assessment.problem.fitted and math.isfinite(run.results[name])
        ]
        return cls(sum(hits), len(hits))


class _Remedies(NamedTuple):
    """What to do about pending runs, a plan and failed solves, which depends on who runs them."""

    pending: str
    planned: str
    retry: str


_BY_HAND = _Remedies(
    "Fill in the results of the pending rows, then run again.",
    "Run the designs in next.csv, starting with your {}. Add their results to your table and run "
    "again. If a run failed, write `failed` for a result.",
    "",
)
_BY_A_SIMULATOR = _Remedies(
    "The study is not finished: `coolfront run` makes the {} left.",
    "Raise `budget` and run again, to solve the {} left.",
    " with --retry-failed",
)


def advise(
    assessment: Assessment, upcoming: list[Suggestion], finished: bool, blind: list[str]
) -> Advice:
    """`blind` names the deciding responses that are forecast no better than by their mean."""
    problem, selection = assessment.problem, assessment.selection
    remedies = _BY_HAND if assessment.is_by_hand else _BY_A_SIMULATOR
    if assessment.is_by_hand and (due := guides_due(assessment)):
        return Advice(
            True, f"`coolfront run` runs the guide {listed(due)}, and then chooses designs."
        )
    if not finished and not upcoming:
        unspent = assessment.budget - assessment.dataset.returned
        left = counted(unspent, "run") if unspent > 0 else "solves"
        return Advice(True, remedies.pending.format(left))
    if assessment.plan:  # the model takes planned runs as made, so it has no gain to give for them
        return Advice(True, remedies.planned.format(counted(len(assessment.plan), "planned row")))
    if upcoming and all(suggestion.of_run for suggestion in upcoming):
        text = "Make the solves in next.csv, which complete earlier runs, and run again."
        return Advice(True, text)
    if finished and (row := selection.unconfirmed) and selection.recommended is None:
        return Advice(True, f"Raise `budget` and run again, for the simulator to confirm {row.id}.")
    if problem.space.image is not None and finished:
        return _after_images(assessment)
    if finished:
        ahead = trials_of(assessment.state, lookahead(assessment.state))
        # The gain is that of the default search, which a sample would not make.
        first = f'Remove `strategy = "{assessment.settings.strategy}"`, raise'
        first = "Raise" if assessment.strategy.optimises else first
        go_on = f"{first} `budget` and run again"
    else:
        new = {str(s.design): s for s in upcoming if s.role != "imported" and s.of_run is None}
        ahead = list(new.values())
        table = "your table" if assessment.dataset.tables else "a table listed under [data]"
        go_on = f"Run the designs in next.csv, add them to {table} and run again"
        if not assessment.dataset.tables and assessment.dataset.runs:  # those were told
            go_on = "Run the next designs and `tell` their results"
    gains = [suggestion.gain for suggestion in ahead]
    if not gains and finished:
        return Advice(False, "Stop: every design that the variables and rules allow has been run.")
    if not (problem.goals or problem.limits):
        return Advice(not finished, "Give a response a `goal` or a limit to get a recommendation.")
    if None in gains or not gains:
        if needs_first_runs(assessment.state):
            return Advice(True, f"{go_on}: there are too few runs yet to tell where the front is.")
        reasons = "; ".join(dict.fromkeys(s.why.partition(":")[0] for s in upcoming))
        return Advice(True, f"{go_on} ({reasons or 'a suspect run needs a check'}).")
    crashes = sum(bool(unsolved(run)) for run in assessment.dataset.runs)
    if selection.recommended is None and crashes >= _CRASHES_THAT_TELL:
        remedy = f"Mend the cause and solve those again{remedies.retry}, or narrow the tolerances."
        return Advice(False, f"{crashes} runs failed to solve at a corner. {remedy}")
    if blind:
        cause = f"the model forecasts {listed(blind)} no better than the mean does"
        return Advice(True, f"{go_on}, but expect no particular gain: {cause}.")
    gain = total_improvement(gains)
    if selection.recommended is None:
        chance = max((s.forecast.chance for s in ahead if s.forecast), default=0.0)
        odds = f"the likeliest of the next designs has a chance of {percent(chance)}"
        if gain < WORTHWHILE and chance < 0.5:
            hope = "the model sees little hope of meeting the limits within these bounds"
            text = f"Consider wider bounds or looser limits: {hope}, as {odds}."
            return Advice(not finished, text, gain, chance)
        hope = "expects" if chance >= 0.5 else "may yet find"
        text = f"{go_on}: the model {hope} a design that meets the limits, as {odds}."
        return Advice(True, text, gain, chance)
    front = judged_results(selection.front, problem.responses)
    objectives = Objectives.of(problem, assessment.state.typical).aimed(front)
    runs = counted(min(len(gains), RUNS_AHEAD), "more run")
    expected = f"{runs} should {_improvement(objectives, selection.recommended, gain)}"
    if objectives.are_met(front).any():
        expected = "every goal has reached its target"
    elif gain >= WORTHWHILE:
        return Advice(True, f"{go_on}: {expected}.", gain)
    elif miss := recent_miss(assessment, objectives, front):
        size = gap(miss.size, problem.unit_of(miss.goal))
        doubt = f"its last forecasts of {miss.goal} were off by about {size}"
        return Advice(True, f"{go_on}: the model expects little more, but {doubt}.", gain)
    if any(suggestion.of_run for suggestion in upcoming):
        needed = "Make the solves in next.csv that complete earlier runs"
        return Advice(True, f"{needed}. The new designs are optional: {expected}.", gain)
    return Advice(False, f"You can stop: {expected}.", gain)


def stops_early(assessment: Assessment) -> bool:
    """Whether the study is to end here, as it asks to once the advice is to stop."""
    if not (assessment.settings.stop_early and assessment.selection.recommended):
        return False
    if not assessment.state.can_forecast or advise(assessment, [], True, []).more_runs:
        return False
    return not any(map(assessment.problem.decides, unskilled(assessment.scores())))


def _improvement(objectives: Objectives, best: Run, gain: float) -> str:
    problem, on_target = objectives.problem, " within the targets" * objectives.holds_targets
    if len(objectives.goals) > 1:
        return f"improve the front{on_target} by {_percent(gain)}"
    if not objectives.goals:
        return f"widen the margin by {_percent(gain)} of the span"
    [(name, goal)], unit = objectives.goals.items(), problem.unit_of(*objectives.goals)
    [goal_scale] = objectives.goal_scales(objectives.costs(results_of([best], problem.goals)))
    change = gain * REFERENCE * goal_scale
    resolution = goal.noise(np.array(best.results[name]), objectives.runs[name])
    if change < resolution:
        least = gap(float(resolution), unit)
        return f"improve {name}{on_target} by less than its `resolution` of {least}"
    return f"improve {name}{on_target} by about {gap(change, unit)}"


def _after_images(assessment: Assessment) -> Advice:
    """An image network gives no expected improvement, so that of the last runs is used instead."""
    problem, search = assessment.problem, assessment.settings
    if not assessment.state.can_forecast:
        how = "Train a network with `coolfront fit`."
        if is_short := len(assessment.training) < LEAST_ROWS:
            how = f"An image network needs at least {LEAST_ROWS} runs, and hundreds to be of use."
        return Advice(is_short, how if is_installed() else HOW_TO_INSTALL)
    sought = [run for run in assessment.dataset.having("done") if run.role in ("refine", "verify")]
    feasible = [run for run in assessment.dataset.having("done") if run.feasible]
    counted_runs = list(compress(feasible, problem.admits(assessment.dataset.designs(feasible))))
    if not (sought and problem.goals and counted_runs):
        return Advice(False, "The network is trained: `coolfront predict` forecasts new images.")
    last = {run.id for run in sought[-(search.batch or max(1, len(sought) // 4)) :]}
    costs = problem.costs(results_of(counted_runs, problem.goals))
    earlier = costs[[run.id not in last for run in counted_runs]]
    gain = 1 - hypervolume_ratio(earlier, costs[nondominated(costs)], np.ptp(costs, axis=0))
    found = f"the last {counted(len(last), 'run')} improved the front by {_percent(gain)}"
    if gain >= WORTHWHILE:
        return Advice(True, f"Raise `budget` and run again: {found}.", gain)
    return Advice(False, f"You can stop: {found}.", gain)


def _percent(gain: float) -> str:
    return "less than 0.1 %" if gain < 0.001 else f"about {amount(100 * gain, '%', digits=2)}"
