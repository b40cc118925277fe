"""Taking back runs that a harmless change set aside."""

from collections.abc import Sequence
from dataclasses import replace

from coolfront.problem.service import Point
from coolfront.study.history import History
from coolfront.study.run import recall_design
from coolfront.study.setup import AT_A_CORNER, Setup
from coolfront.study.store import Solve, Store


def take_back(history: History, store: Store, keep_runs: bool, despite: Sequence[str]) -> None:
    """Take back the runs that the latest change set aside, but not those of older problems."""
    if not (keep_runs or despite):
        return
    history = history.refreshed(store)
    setup, kept = Setup(history.problem, history.definition.simulator), store.kept()
    with store.transaction():
        for condition in history.problem.condition_names:
            today = setup.at(Point(condition))
            name = _former_name(today, history.set_aside)
            drawn = [solve for solve in history.set_aside if solve.condition == name]
            latest = max(drawn, key=lambda solve: solve.id).setup if drawn else None
            solves = [s for s in drawn if s.setup == latest or (s.id, latest) in kept]
            designs, at_corner = {solve.design_id for solve in solves}, name + AT_A_CORNER
            solves += [
                solve
                for solve in history.set_aside
                if solve.design_id in designs and solve.condition.startswith(at_corner)
            ]
            store.keep(solves, today.key)


def _former_name(setup: Setup, solves: list[Solve]) -> str:
    """The condition's own name, unless solves with its inputs go by one that is gone."""
    problem = setup.problem
    for solve in sorted(solves, key=lambda solve: -solve.id):
        if solve.condition == setup.point.condition:
            break
        if solve.condition not in problem.condition_names and AT_A_CORNER not in solve.condition:
            design = recall_design(problem, solve.inputs)
            as_if_today = replace(solve, fingerprint=setup.fingerprint)
            if design and not setup.objection(as_if_today, design):
                return solve.condition
    return setup.point.condition
