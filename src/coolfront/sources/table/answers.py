"""What the store knows of a table's rows: which answer a suggestion, and which it completes."""

from dataclasses import replace

import numpy as np

from coolfront.arrays import Floats
from coolfront.data.records import Records
from coolfront.data.run import Run
from coolfront.data.trial import PLANNED, Trial, recall_designs
from coolfront.problem.problem import Problem
from coolfront.sources.table.rounding import may_be_rounded, nearest, rounds_to
from coolfront.tables import Table


def open_suggestions(problem: Problem, records: Records) -> dict[int, Trial]:
    """Every trial that was handed out to be run by hand, by its id in the store, latest first."""
    solved = {solve.trial for solve in records.observations}
    return {
        key: trial
        for key, stored in sorted(records.trials.items(), reverse=True)
        if key not in solved and stored.purpose != "corner" and (trial := stored.recall(problem))
    }


def with_suggestions(
    problem: Problem, runs: list[Run], records: Records, tables: list[Table]
) -> list[Run]:
    """Give each row that answers a suggestion the role and forecast that it last had."""
    if not (runs and (suggestions := list(open_suggestions(problem, records).values()))):
        return runs
    suggested = problem.space.encode(suggestion.design for suggestion in suggestions)
    answered = np.zeros(len(suggestions), dtype=bool)
    designs, runs = problem.space.encode(run.design for run in runs), list(runs)
    # Rows with results claim a suggestion before blank ones, and exact rows before rounded ones.
    is_exact = problem.space.distance_to_nearest(designs, suggested) == 0
    near = np.flatnonzero(may_be_rounded(problem, suggested, designs)).tolist()
    for index in sorted(near, key=lambda i: (runs[i].status != "done", not is_exact[i])):
        same = problem.space.same(suggested, designs[index])
        fitting = same if same.any() else rounds_to(problem, suggested, designs[index], tables)
        if (fitting := fitting & ~answered).any():
            best = int(fitting.argmax())
            if not same.any():
                best = nearest(problem, suggested, designs[index], fitting)
            answered |= same | problem.space.same(suggested, suggested[best])
            run, trial = runs[index], suggestions[best]
            # The forecast of a planned row is not final until the row has its results.
            if not run.why == trial.why == PLANNED:
                runs[index] = replace(run, role=trial.role, why=trial.why, forecast=trial.forecast)
            if _breaks_only_equalities(problem, designs[[index]]) and problem.obeys(
                suggested[[best]]
            ):
                runs[index] = replace(runs[index], design=trial.design)
    return runs


def _breaks_only_equalities(problem: Problem, design: Floats) -> bool:
    """No rounded row could meet those, so it stands for the design that was asked for."""
    broken = [name for name, met in problem.rules_met(design).items() if not met.all()]
    return bool(broken) and all("==" in problem.rules[name] for name in broken)


def without_corners(problem: Problem, runs: list[Run], records: Records) -> list[Run]:
    """Less the rows that were asked for as corners. As designs, they would need corners in turn."""
    rows = {(row.source, row.id) for run in runs for row in run.corners.values()}
    asked = recall_designs(problem, (t for t in records.trials.values() if t.purpose == "corner"))

    def was_asked(run: Run) -> bool:
        is_a_corner = any((row.source, row.id) in rows for row in run.as_drawn[:1])
        return is_a_corner and any(rounds_to(problem, asked, problem.space.encode([run.design])[0]))

    return [run for run in runs if not was_asked(run)]


def completed(problem: Problem, rows: list[Run], solved: list[Run]) -> list[Run]:
    """Give a table's runs the solves that were made to complete them."""
    runs, designs = list(rows), problem.space.encode(row.design for row in rows)
    for run in solved:
        same = problem.space.same(designs, problem.space.encode([run.design]))
        for index in np.flatnonzero(same):
            own = runs[index].observations.values()
            short, whole = [o for o in own if o.is_excused], [o for o in own if not o.is_excused]
            found = [*short, *whole[:1], *run.observations.values(), *whole]
            runs[index] = replace(runs[index], trial_id=run.trial_id).joined(problem, found)
    return runs
