"""Rows of a table and tested designs that the simulator solves, to see how far the two agree."""

from itertools import compress

import numpy as np

from coolfront.analysis.assessment import Assessment
from coolfront.analysis.evidence.agreement import Agreement
from coolfront.analysis.evidence.correction import Simulated
from coolfront.arrays import Floats
from coolfront.data.run import Run, results_of
from coolfront.data.trial import Trial
from coolfront.search.sampling import farthest
from coolfront.search.strategy import Proposal
from coolfront.search.suggest import trials_of

# A result this many half-widths of its interval from the forecast casts doubt on the tables.
_SURPRISE = 3.0
_SURE = 0.95
# A tested design is solved if its forecast is vaguer than this fraction of the bias.
_OF_THE_BIAS = 0.1
_MOST_TESTS_SOLVED = 4


def confirmed_first(assessment: Assessment, chosen: list[Trial]) -> list[Trial]:
    """The search's choice or, in its place, a row that the simulator has to solve before that.

    A table that is in doubt is checked at once. A row that would be recommended waits for the last
    of the budget, since the search may yet beat it.
    """
    if tested := _tested_designs(assessment)[: len(chosen)]:
        why = "is a tested design, and shows the simulator's bias"
        own = trials_of(assessment.state, [Proposal(design, "initial", why) for design in tested])
        rest = [trial for trial in chosen if all(trial.design != t.design for t in own)]
        return (own + rest)[: len(chosen)]
    twins = (twin for agreement in assessment.agreements for twin in agreement.twins.values())
    if not assessment.agreements or any(twin.status == "pending" for twin in twins):
        return chosen
    row = next(filter(None, (_telling_row(assessment, a) for a in assessment.agreements)), None)
    # With nothing chosen and nothing under way, every design has been run.
    is_exhausted = not (chosen or assessment.dataset.having("pending"))
    is_last = is_exhausted or assessment.state.left <= len(chosen)
    if row is None and is_last and assessment.unasked:
        row = assessment.selection.unconfirmed
        if row is not None and len(chosen) > 1:
            return chosen if any(_will_beat(assessment, s, row) for s in chosen) else chosen[:-1]
    if row is None or assessment.state.left < 1:
        return chosen
    return [Trial(row.design, "verify", f"repeats run {row.id} of a table, to check it")]


def _tested_designs(assessment: Assessment) -> list[Floats]:
    """Those whose simulated result is less certain than the test. They get part of the budget."""
    problem, state, tests = (
        assessment.problem,
        assessment.state,
        assessment.dataset.tests.measurements,
    )
    if not (tests := [test for test in tests if test.response in problem.deciding]):
        return []
    designs, simulated = (
        problem.space.encode(t.design for t in tests),
        Simulated.at(assessment, tests),
    )
    values = np.array([test.value for test in tests])
    precision = [test.uncertainty or 0.0 for test in tests]
    precision = np.fmax(precision, _OF_THE_BIAS * np.abs(values - simulated.values))
    is_vague = np.isnan(simulated.values) | (simulated.deviations > precision)
    made = np.sum(problem.space.distance_to_nearest(state.taken, designs) == 0)
    most = min(_MOST_TESTS_SOLVED, max(1, (assessment.settings.budget or np.inf) / 3))
    return list(
        farthest(
            problem, designs[is_vague & problem.admits(designs)], state.taken, int(most - made)
        )
    )


def _will_beat(assessment: Assessment, trial: Trial, row: Run) -> bool:
    """Whether a design is all but sure to be feasible, and is forecast better in every goal."""
    forecast, goals = trial.forecast, assessment.problem.goals
    if not (forecast and forecast.chance >= _SURE and goals.keys() <= forecast.intervals.keys()):
        return False
    changes = [g.sign * (forecast.intervals[n].value - row.results[n]) for n, g in goals.items()]
    return bool(changes) and all(change < 0 for change in changes)


def unchecked_tests(assessment: Assessment, agreement: Agreement) -> list[Run]:
    """A table's trusted rows, until the simulator has been held against one of them."""
    tests = agreement.tests if assessment.problem.limits else []
    return [] if any(row.id in agreement.twins for row in tests) else _solvable(assessment, tests)


def _solvable(assessment: Assessment, rows: list[Run]) -> list[Run]:
    dataset = assessment.dataset
    is_wanted = dataset.problem.obeys(dataset.designs(rows)) & ~dataset.is_left_out(rows)
    return list(compress(rows, is_wanted))


def _telling_row(assessment: Assessment, agreement: Agreement) -> Run | None:
    """The row nearest a limit, if the table is unchecked and has trusted rows or has misled."""
    problem, rows = assessment.problem, unchecked_tests(assessment, agreement)
    if not (rows or agreement.twins) and _is_surprised(assessment):
        rows = _solvable(assessment, agreement.rows)
    if not rows:
        return None
    known = [row.results or row.known(problem) for row in rows]
    results = {key: np.array([own.get(key, np.nan) for own in known]) for key in problem.keys}
    slacks = np.nan_to_num(np.abs([*problem.slacks(results).values()]))
    distances = [slack / (np.median(slack) or 1) for slack in slacks]
    return rows[int(np.max([np.zeros(len(rows)), *distances], axis=0).argmin())]


def _is_surprised(assessment: Assessment) -> bool:
    problem, done = assessment.problem, assessment.dataset.having("done")
    known = results_of(done, filter(problem.decides, problem.fitted))
    forecasts = [(run, run.forecast.intervals) for run in done if run.forecast and not run.is_a_row]
    for run, intervals in forecasts:
        for key in known.keys() & intervals.keys():
            interval = intervals[key]
            miss = run.results[key] - interval.value
            reach = abs((interval.high if miss > 0 else interval.low) - interval.value)
            noise = problem.fitted[key].noise(np.array(interval.value), known[key])
            if abs(miss) > _SURPRISE * max(reach, float(noise)):
                return True
    return False
