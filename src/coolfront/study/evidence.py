"""The designs that could be recommended, each with the worst that is credibly known of it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from coolfront.arrays import Floats
from coolfront.problem.service import scattered, tightest
from coolfront.study.corners import judged
from coolfront.study.history import History
from coolfront.study.run import Run

# A test is seldom made at a run's exact inputs. Within this distance it counts as that design.
_TESTED_NEARBY = 0.01


@dataclass(frozen=True)
class Evidence:
    """`runs` has one run for each design, and `worst` its results over all of that design's runs.

    In `worst`, each limited response has its `scattered` key. `overruled` is as in `Selection`.
    """

    credible: list[Run]
    runs: list[Run]
    worst: dict[str, Floats]
    overruled: dict[str, str]

    @classmethod
    def of(cls, history: History, held_off: Collection[str], presuming: bool) -> Self:
        """`presuming` takes the simulator to bear out the rows that it has not been given."""
        problem = history.problem
        done = [run for run in history.having("done") if run.id not in held_off]
        eligible = {run.id for run in done} - history.unconfirmed
        eligible |= history.unasked if presuming else set()
        # A row that the simulator has not borne out says nothing of a design, unless it is trusted.
        credible = [run for run in done if run.id in eligible or run.trusted]
        if not credible:
            return cls([], [], {}, {})
        designs, results = history.designs(credible), judged(history, credible)
        results |= {scattered(n): results.get(scattered(n), results[n]) for n in problem.limits}
        is_candidate = problem.admits(designs) & [run.id in eligible for run in credible]
        tests = [row for row, run in enumerate(credible) if run.id not in eligible]
        members = defaultdict(list)
        for row, group in enumerate(problem.space.groups(designs)):
            members[group].append(row)
        holds, chosen = problem.feasible(results), {}
        overruled: dict[str, str] = {}
        for rows in members.values():
            if not (candidates := [row for row in rows if is_candidate[row]]):
                continue
            if tests:
                near = problem.space.room(designs[tests], designs[rows[:1]]) <= _TESTED_NEARBY
                rows = [*rows, *np.array(tests)[near]]
            chosen[_representative(history, credible, candidates)] = rows
            if broken := [row for row in rows if not credible[row].feasible]:
                against = credible[broken[0]].id
                overruled |= {credible[row].id: against for row in candidates if holds[row]}
        order = sorted(chosen)
        worst = {key: values[order] for key, values in results.items()}
        for place, rows in enumerate(map(chosen.__getitem__, order)):
            for name, goal in problem.goals.items() if len(rows) > 1 else ():
                worst[name][place] = goal.sign * (goal.sign * results[name][rows]).max()
            for name, response in problem.limits.items() if len(rows) > 1 else ():
                values = results[scattered(name)][rows]
                worst[scattered(name)][place] = tightest(response, list(values))
        return cls(credible, [credible[row] for row in order], worst, overruled)


def _representative(history: History, runs: list[Run], rows: list[int]) -> int:
    """The run whose own figures flatter the design least. A confirmed row keeps its name."""
    problem = history.problem

    def flattery(row: int) -> tuple[float, ...]:
        run = runs[row]
        costs = [-goal.sign * run.results[name] for name, goal in problem.goals.items()]
        slacks = [float(r.slack(np.array(run.results[n]))) for n, r in problem.limits.items()]
        return run.solve is not None, *costs, *slacks

    return rows[0] if len(rows) == 1 else min(rows, key=flattery)
