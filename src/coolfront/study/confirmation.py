"""Rows of a table that the simulator solves again, at no cost in budget, to see if it agrees."""

from itertools import compress

import numpy as np

from coolfront.study.agreement import Agreement
from coolfront.study.history import History
from coolfront.study.run import Run, Suggestion, results_of
from coolfront.study.selection import Selection, select
from coolfront.study.suspects import find_suspects, held_off

# After this many rows that the simulator did not bear out, no more are tried.
_MOST_UNCONFIRMED = 3
# A result this many half-widths of its interval from the forecast casts doubt on the tables.
_SURPRISE = 3.0


def confirmations(history: History, is_last: bool) -> list[Run]:
    """A row of each table that is in doubt; and, once the search is over, a row that would win."""
    twins = [
        (row, a.twins[row.id]) for a in history.agreements for row in a.rows if row.id in a.twins
    ]
    if not history.unasked_rows or any(twin.status == "pending" for _, twin in twins):
        return []
    in_vain = {t.id for row, t in twins if t.role == "imported" and row.id in history.unconfirmed}
    if len(in_vain) >= _MOST_UNCONFIRMED:
        return []
    for agreement in history.agreements:
        if not agreement.pairs and (row := _telling_row(history, agreement)):
            return [row]
    return [row] if is_last and (row := best_unconfirmed(history)) else []


def confirming(row: Run) -> Suggestion:
    return Suggestion(row.design, "imported", f"repeats run {row.id} of a table, to check it", None)


def best_unconfirmed(history: History) -> Run | None:
    """The row that would be recommended, were the simulator to confirm it."""
    if not history.unasked_rows:
        return None
    presumed = select(history, held_off(history, find_suspects(history)), presuming=True)
    run = presumed.recommended
    return run if run and run.id in history.unconfirmed else None


def unconfirmed_notes(history: History, selection: Selection) -> list[str]:
    if (row := best_unconfirmed(history)) is None:
        return []
    how = f"It has not borne out {_MOST_UNCONFIRMED} other rows, so no more are tried."
    if confirmations(history, is_last=True) or history.having("pending"):
        how = "`coolfront run` solves it, at no cost in budget."
    looks = "looks better" if selection.recommended else "meets the limits"
    return [f"Run {row.id} of a table {looks}, but the simulator has not confirmed it. {how}"]


def _telling_row(history: History, agreement: Agreement) -> Run | None:
    """Of a table with trusted rows, or whose model has failed: the row nearest to the limits."""
    problem, unasked = history.problem, {row.id for row in history.unasked_rows}
    rows = [row for row in agreement.rows if row.id in unasked]
    rows = [row for row in rows if row.trusted] or rows * _is_surprised(history)
    if not (rows := list(compress(rows, problem.obeys(history.designs(rows))))):
        return None
    results = results_of(rows, problem.keys)
    distances = [
        np.abs(slack) / (np.median(np.abs(slack)) or 1)
        for slack in problem.slacks(results).values()
    ]
    ranks = distances or [problem.costs(results)[:, 0] if problem.goals else np.zeros(len(rows))]
    return rows[int(np.max(ranks, axis=0).argmin())]


def _is_surprised(history: History) -> bool:
    problem, done = history.problem, history.having("done")
    known = results_of(done, problem.fitted)
    for run in (run for run in done if run.solve and run.forecast):
        for key, interval in run.forecast.intervals.items() if run.forecast else ():
            if key in problem.fitted and problem.decides(key):
                miss = run.results[key] - interval.value
                reach = abs((interval.high if miss > 0 else interval.low) - interval.value)
                noise = problem.fitted[key].noise(np.array(interval.value), known[key])
                if abs(miss) > _SURPRISE * max(reach, float(noise)):
                    return True
    return False
