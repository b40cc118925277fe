"""The notes of a verdict: what else a user should know about the runs and the model."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress

from coolfront.analysis.assessment import Assessment
from coolfront.analysis.standings import refusal_of_the_pick
from coolfront.search.strategies.sample import needs_first_runs
from coolfront.wording import counted, gap, listed

_FAILURES_NAMED = 3
_SUSPECTS_NAMED = 10
_FIGURE = re.compile(r"[-+]?\b\d[\d.,]*(e[-+]?\d+)?")


def remarks(assessment: Assessment, unskilled: dict[str, float]) -> list[str]:
    return [
        *assessment.dataset.notes,
        *_on_failures(assessment),
        *_on_partial_runs(assessment),
        *_on_suspects(assessment),
        *(note for agreement in assessment.agreements for note in agreement.notes),
        *_on_the_model(assessment, unskilled),
        *_on_the_pick(assessment),
        *_on_targets(assessment),
    ]


def _on_targets(assessment: Assessment) -> Iterator[str]:
    problem, selection = assessment.problem, assessment.selection
    pick = selection.knee or selection.recommended
    misses = [
        f"{name} misses its target by {gap(short, problem.unit_of(name))}"
        for name, goal in problem.targets.items()
        if pick and (short := goal.sign * pick.judged[name] - goal.least_cost) > 0
    ]
    if misses:
        aim = "the target" if len(problem.targets) == 1 else "all the targets together"
        yield f"No run that can be recommended reaches {aim}. In the closest, {listed(misses)}."


def _on_failures(assessment: Assessment) -> Iterator[str]:
    remedy = " If that is a real result, list it under `trust`."
    failed = assessment.dataset.having("failed")
    kinds = _by_kind({run.id: (run.failure or "") + remedy * run.is_implausible for run in failed})
    for reasons in kinds[:_FAILURES_NAMED]:
        yield f"{counted(len(reasons), 'run')} failed and not trained on {_told_once(reasons)}"
    if others := [run_id for reasons in kinds[_FAILURES_NAMED:] for run_id in reasons]:
        yield f"{counted(len(others), 'more run')} failed; runs.csv says why: {listed(others)}."
    done = assessment.dataset.having("done")
    for name in assessment.problem.responses:
        if gaps := [run.id for run in done if math.isnan(run.results[name])]:
            yield (
                f"{name} has no usable value in run {listed(gaps)}. It has no goal or limit, so "
                "that changes nothing."
            )


def _on_partial_runs(assessment: Assessment) -> list[str]:
    problem, lacking = assessment.problem, defaultdict(list)
    for run in assessment.dataset.having("partial"):
        known = run.known(problem)
        keys = [key for key in problem.fitted if problem.decides(key) and key not in known]
        lacking[listed(keys)].append(run.id)
    return [
        f"{counted(len(ids), 'run')} without {names}, so not recommended: {listed(ids)}. The "
        "results that are there train the model."
        for names, ids in lacking.items()
    ]


def _on_suspects(assessment: Assessment) -> list[str]:
    suspects, held = assessment.suspects, assessment.held_off
    failed = {run.id for run in assessment.dataset.having("failed")}
    remedy = " Such a run is not recommended unless listed under `trust`."
    kinds = _by_kind(
        {key: s.reason + remedy * (key in held) for key, s in suspects.items() if key not in failed}
    )
    return [
        f"{counted(len(reasons), 'run')} suspect {_told_once(reasons)}"
        if len(reasons) > 1
        else "Run {} is suspect: {}".format(*reasons, *reasons.values())
        for reasons in kinds[:_SUSPECTS_NAMED]
    ]


def _by_kind(reasons: dict[str, str]) -> list[dict[str, str]]:
    """Reasons by run id, in groups that differ only in their figures."""
    kinds: dict[str, dict[str, str]] = {}
    for run_id, reason in reasons.items():
        kinds.setdefault(_FIGURE.sub("", reason), {})[run_id] = reason
    return list(kinds.values())


def _told_once(reasons: dict[str, str]) -> str:
    first, *_ = ids = list(reasons)
    example = f". runs.csv has the figures of each; in run {first}" * (len({*reasons.values()}) > 1)
    return f"({listed(ids)}){example}: {reasons[first]}"


def _on_the_model(assessment: Assessment, unskilled: dict[str, float]) -> Iterator[str]:
    problem, state = assessment.problem, assessment.state
    if len(state.designs) and (problem.goals or problem.limits) and needs_first_runs(state):
        first = "The planned" if assessment.plan else "Space-filling"
        yield f"There are too few runs to trust a model. {first} runs come first."
    for name, q2 in unskilled.items():
        yield (
            f"The model forecasts {name} no better than the mean of the runs does (held-out Q² "
            f"{q2:.2f}). The runs may be too few or too noisy, or an input may be missing."
        )
    is_used = ~problem.space.unused(state.designs)
    variables = {} if state.is_guided else problem.variables  # a guide shows their effects
    for j, (name, variable) in enumerate(variables.items()):
        seen = state.designs[is_used[:, j], j]
        if len(seen) > 1 and (seen == seen[:1]).all() and variable.count != 1:
            yield f"{name} never varies in the runs, so its effect is unknown."


def _on_the_pick(assessment: Assessment) -> Iterator[str]:
    """Why runs are not recommended."""
    problem, selection = assessment.problem, assessment.selection
    done, pick = assessment.dataset.having("done"), assessment.dataset.pick
    if selection.knee and selection.knee is not selection.recommended:
        yield f"Run {pick} is your own pick. Without it, run {selection.knee.id} is recommended."
    elif pick is not None and selection.recommended is None:
        yield refusal_of_the_pick(assessment)
    admitted = problem.admits(assessment.dataset.designs(done))
    if outside := [run.id for run, ok in zip(done, admitted, strict=True) if not ok]:
        yield (
            f"{counted(len(outside), 'run')} outside today's bounds or rules, trained on but never "
            f"recommended: {listed(outside)}."
        )
    is_beyond = ~problem.space.allows(assessment.dataset.designs(assessment.plan))
    if beyond := [row.id for row in compress(assessment.plan, is_beyond)]:
        yield (
            f"{counted(len(beyond), 'planned row')} outside the bounds, and not to be recommended "
            f"unless you widen them: {listed(beyond)}."
        )
    if (row := selection.unconfirmed) is not None:
        how = "The last run of the budget does that, unless the search finds better."
        if assessment.state.left < 1 and not assessment.dataset.having("pending"):
            how = "Raise `budget` by one and run again."
        yield f"Run {row.id} of a table looks best, but the simulator has to confirm it. {how}"
    if selection.overruled:
        pairs = [f"{run_id} (run {other})" for run_id, other in selection.overruled.items()]
        yield f"Not recommended, as another run of the same design breaks a limit: {listed(pairs)}."
    if thin := [run.id for run in selection.within_error if run is not selection.recommended]:
        yield (
            f"{counted(len(thin), 'run')} kept off the front, for meeting a limit by less than "
            f"the possible error: {listed(thin)}."
        )
    if selection.closest is not None:
        across = " across the tolerances" * bool(problem.toleranced)
        yield (
            f"No run meets every limit{across}. The closest is run {selection.closest.id}, which "
            f"{_shortfall(assessment)}."
        )
    if short := [r.id for r in assessment.dataset.having("pending") if not r.is_awaited]:
        yield (
            f"{counted(len(short), 'design')} not solved at every condition, so trained on but not "
            f"recommended: {listed(short)}."
        )


def _shortfall(assessment: Assessment) -> str:
    problem, selection = assessment.problem, assessment.selection
    slacks = {n: float(problem.limits[n].slack(x)) for n, x in selection.tightest.items()}
    misses = [f"{n} by {gap(-x, problem.unit_of(n))}" for n, x in slacks.items() if x < 0]
    return f"misses {' and '.join(misses)}" if misses else "fails to solve at a corner"
