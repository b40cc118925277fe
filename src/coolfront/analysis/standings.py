"""Where each run stands in the decision, and why it is not the pick."""

from dataclasses import dataclass
from typing import Literal

from coolfront.analysis.assessment import Assessment
from coolfront.data.corners import fails_at, unsolved
from coolfront.data.run import Run
from coolfront.wording import gap

State = Literal[
    "recommended",
    "front",
    "feasible",
    "closest",
    "passed over",
    "breaks a limit",
    "outside the bounds",
    "breaks a rule",
    "partial",
    "failed",
    "pending",
]


@dataclass(frozen=True)
class Standing:
    """`reason` completes "It is not the pick: ...". `can_be_picked` is for [decision] pick."""

    state: State
    reason: str = ""
    can_be_picked: bool = False


def standings(assessment: Assessment) -> dict[str, Standing]:
    """By run id."""
    problem, runs = assessment.problem, assessment.dataset.runs
    designs, front = assessment.dataset.designs(runs), {r.id for r in assessment.selection.front}
    found = {}
    for run, is_inside, obeys in zip(
        runs, problem.space.allows(designs), problem.obeys(designs), strict=True
    ):
        if run.status != "done":
            found[run.id] = Standing(run.status, _UNFINISHED[run.status])
        elif not is_inside:
            found[run.id] = Standing("outside the bounds", "it lies outside today's bounds")
        elif not obeys:
            found[run.id] = Standing("breaks a rule", "it breaks a rule")
        else:
            found[run.id] = _of_a_result(assessment, run, run.id in front)
    return found


def refusal_of_the_pick(assessment: Assessment) -> str:
    """Why the run under [decision] is not the one recommended."""
    pick = assessment.dataset.pick or ""
    standing = standings(assessment).get(pick, Standing("failed", "it is set aside or left out"))
    how = "Pick another, or remove `pick`."
    if standing.can_be_picked:
        how = "`coolfront run` has that checked once the search is over."
    return f"Your pick, run {pick}, is not recommended: {standing.reason}. {how}"


_UNFINISHED = {
    "partial": "it lacks some results",
    "failed": "it failed",
    "pending": "it has not finished",
}


def _of_a_result(assessment: Assessment, run: Run, is_on_front: bool) -> Standing:
    selection = assessment.selection
    if run is selection.recommended:
        return Standing("recommended", can_be_picked=True)
    if not run.feasible:
        state: State = "closest" if run is selection.closest else "breaks a limit"
        return Standing(state, f"it misses {_misses(assessment, run)}")
    if run.id in selection.holding:
        if any(run is other for other in selection.within_error):
            return Standing("feasible", "it keeps a limit by less than the possible error", True)
        if is_on_front:
            return Standing("front", "it is on the front, at another trade-off", True)
        reason = "another run is as good in every goal"
        return Standing("feasible", reason if assessment.problem.goals else _NO_GOAL, True)
    reason, can_be_picked = _objection(assessment, run)
    return Standing("closest" if run is selection.closest else "passed over", reason, can_be_picked)


_NO_GOAL = "with no goal, the run with most room to its limits is recommended"


def _misses(assessment: Assessment, run: Run) -> str:
    problem = assessment.problem
    slacks = {name: float(r.slack(run.judged[name])) for name, r in problem.limits.items()}
    misses = [f"{n} by {gap(-x, problem.unit_of(n))}" for n, x in slacks.items() if x < 0]
    return "the limit on " + " and on ".join(misses) if misses else "a result"


def _objection(assessment: Assessment, run: Run) -> tuple[str, bool]:
    """What is held against a run that meets the limits as drawn, and whether a pick settles it."""
    selection, problem = assessment.selection, assessment.problem
    if run.id in assessment.held_off:
        return "it is suspect, and not listed under `trust`", False
    if run.id in selection.overruled:
        return f"run {selection.overruled[run.id]} of the same design breaks a limit", False
    if any(run.id == other.id for other in assessment.finer.overturned):
        return "it breaks a limit on the finer mesh", False
    if unsolved(run):
        return "the solver failed at a corner of its tolerances", False
    if fails_at(problem, run):
        return "it breaks a limit at a corner of its tolerances", False
    if run.id in assessment.unconfirmed:
        return "the simulator has not borne it out", run.id in assessment.unasked
    if run.id in selection.stand_ins:
        return f"run {selection.stand_ins[run.id]} of the same design stands for it", True
    if problem.needs_corners:
        return "it is forecast to break a limit at a corner of its tolerances", True
    return "it is forecast to break a limit on the finer mesh", False
