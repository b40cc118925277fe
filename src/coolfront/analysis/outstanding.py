"""The evaluations that are outstanding: for the designs already in the study, and for its plan."""

from itertools import compress

import numpy as np

from coolfront.analysis.assessment import Assessment
from coolfront.analysis.corners import probes, unchecked
from coolfront.data.corners import fails_at
from coolfront.data.run import Run
from coolfront.data.trial import PLANNED, Trial
from coolfront.errors import InputError
from coolfront.problem.service import Scenario
from coolfront.problem.space import Design
from coolfront.search.strategy import Proposal
from coolfront.search.suggest import trials_of
from coolfront.wording import described

# Further solves of runs. They cost no budget.
Outstanding = list[tuple[Run, Scenario]]

# With no run forecast to hold, the best is tried anyway, until this many have failed.
_MOST_HOPELESS_CHECKS = 3
# A solve on a finer mesh is dear, so none is made once so many runs have failed there.
MOST_OVERTURNED = 5


def missing_conditions(assessment: Assessment) -> Outstanding:
    """The conditions that runs lack. A solver gets no table's runs that outnumber its budget."""
    problem, dataset = assessment.problem, assessment.dataset
    short = [run for run in dataset.runs if run.missing(problem) and not run.is_planned]
    short = list(compress(short, problem.obeys(dataset.designs(short))))
    if not assessment.is_by_hand and sum(run.is_a_row for run in short) > assessment.budget:
        short = [run for run in short if not run.is_a_row]
    return [(run, scenario) for run in short for scenario in run.missing(problem)]


def corner_checks(assessment: Assessment, is_last: bool) -> Outstanding:
    """The probes; and, once the search is over, the worst corners of the run that it would pick."""
    problem, done = assessment.problem, assessment.dataset.having("done")
    if not problem.needs_corners:
        return []
    if (first := probes(assessment)) or not is_last:
        return first
    selection, chosen = assessment.selection, assessment.dataset.chosen
    is_hopeless = sum(bool(fails_at(problem, other)) for other in done) >= _MOST_HOPELESS_CHECKS
    # The user's own pick is checked even where it is forecast to fail, since it may yet hold.
    for run in (chosen, selection.recommended if is_hopeless else selection.pick):
        is_open = run and run.feasible and not fails_at(problem, run)
        if run and is_open and (corners := unchecked(assessment, run)):
            return [(run, at) for at in corners if not run.has_asked(at)]
    return []


def own_trials(assessment: Assessment, designs: list[Design]) -> list[Trial]:
    """The user's own designs, less those that were run already. They cost no budget."""
    problem, dataset, proposals = assessment.problem, assessment.dataset, []
    made = (run for run in dataset.runs if run.status != "pending" or run.is_awaited)
    taken = dataset.designs(run for run in made if not run.is_excused)
    for design in designs:
        row = problem.space.encode([design])
        if broken := [name for name, met in problem.rules_met(row).items() if not met[0]]:
            raise InputError(
                f"{described(problem, design)} breaks the rule '{broken[0]}' "
                f"({problem.rules[broken[0]]}). Change the design or the rule."
            )
        if problem.space.distance_to_nearest(row, taken)[0] > 0:
            proposals.append(Proposal(row[0], "imported", "your own design"))
            taken = np.vstack([taken, row])
    return trials_of(assessment.state, proposals)


def planned_trials(assessment: Assessment) -> list[Trial]:
    """As much of the plan as a simulator's budget allows, with each design once."""
    if not (rows := assessment.plan):
        return []
    designs, left, proposals = assessment.dataset.designs(rows), assessment.state.left, []
    for index in np.sort(np.unique(assessment.problem.space.groups(designs), return_index=True)[1]):
        if rows[index].is_charged:  # a pasted suggestion is in the budget already
            proposals.append(Proposal(designs[index], rows[index].role, PLANNED))
        elif left > 0:
            proposals.append(Proposal(designs[index], "initial", PLANNED))
            left -= 1
    return trials_of(assessment.state, proposals)


def finer_checks(assessment: Assessment) -> list[Run]:
    """The recommended run, if it has yet to be solved on the finer mesh."""
    run, finer = assessment.selection.recommended, assessment.finer
    if run is None or not assessment.dataset.finer_check or run.id in finer.checks:
        return []
    return [run] if len(finer.overturned) < MOST_OVERTURNED else []
