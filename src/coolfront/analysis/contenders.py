"""The designs that could be recommended, each with the worst that is credibly known of it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from coolfront.analysis.corners import judged
from coolfront.analysis.evidence.evidence import Evidence
from coolfront.arrays import Floats
from coolfront.data.run import Run
from coolfront.problem.problem import Problem
from coolfront.problem.service import scattered, tightest

# A test is seldom made at a run's exact inputs. Within this distance it counts as that design.
_TESTED_NEARBY = 0.01


@dataclass(frozen=True)
class Contenders:
    """`runs` has one run for each design, and `worst` its results over all of that design's runs.

    In `worst`, each limited response has its `scattered` key. The last two are as in `Selection`.
    """

    credible: list[Run]
    runs: list[Run]
    worst: dict[str, Floats]
    overruled: dict[str, str]
    stand_ins: dict[str, str]

    @classmethod
    def of(cls, evidence: Evidence, held_off: Collection[str], presuming: bool) -> Self:
        """`presuming` takes the simulator to bear out the rows that it has not been given."""
        problem = evidence.problem
        done = [run for run in evidence.dataset.having("done") if run.id not in held_off]
        eligible = {run.id for run in done} - evidence.unconfirmed
        eligible |= evidence.unasked if presuming else set()
        # A row that the simulator has not borne out says nothing of a design, unless it is trusted.
        credible = [run for run in done if run.id in eligible or run.trusted]
        if not credible:
            return cls([], [], {}, {}, {})
        designs, results = evidence.dataset.designs(credible), judged(evidence, credible)
        is_candidate = problem.admits(designs) & [run.id in eligible for run in credible]
        members = defaultdict(list)
        for row, group in enumerate(problem.space.groups(designs)):
            members[group].append(row)
        chosen = {
            _representative(evidence, credible, candidates): rows
            for rows in members.values()
            if (candidates := [row for row in rows if is_candidate[row]])
        }
        order = sorted(chosen)
        worst = {key: values[order] for key, values in results.items()}
        stand_ins = {
            credible[o].id: credible[row].id for row in order for o in chosen[row] if o != row
        }
        contenders = cls(credible, [credible[row] for row in order], worst, {}, stand_ins)
        names = [*problem.goals, *map(scattered, problem.limits)]
        for place, row in enumerate(order):
            for other in (other for other in chosen[row] if other != row):
                found = {name: results[name][other] for name in names}
                contenders._worsen(problem, place, credible[other], found)
            if not credible[row].feasible:
                better = (credible[other] for other in chosen[row] if credible[other].feasible)
                contenders.overruled.update({run.id: credible[row].id for run in better})
        sites, space = designs[order], problem.space
        for run in _witnesses(evidence, held_off, sites):
            found = problem.tightest_of(run.known(problem))
            distances = space.distance_to_nearest(sites, space.encode([run.design]))
            for place in np.flatnonzero(distances <= _TESTED_NEARBY * run.trusted).tolist():
                contenders._worsen(problem, place, run, found)
        return contenders

    def _worsen(self, problem: Problem, place: int, witness: Run, found: dict[str, float]) -> None:
        """Take what another run found of a design, wherever that is worse."""
        for name, goal in problem.goals.items():
            if name in found and goal.sign * (found[name] - self.worst[name][place]) > 0:
                self.worst[name][place] = found[name]
        for name, response in problem.limits.items():
            if (value := found.get(scattered(name))) is not None:
                values = self.worst[scattered(name)]
                values[place] = tightest(response, [values[place], value])
                is_broken = response.slack(value) < 0 and not witness.feasible
                if is_broken and self.runs[place].feasible:
                    self.overruled[self.runs[place].id] = witness.id


def _witnesses(evidence: Evidence, held_off: Collection[str], sites: Floats) -> list[Run]:
    """The trusted rows and the unfinished runs that lie at or beside one of these designs."""
    doubted = {agreement.table for agreement in evidence.agreements}
    runs = [run for run in evidence.dataset.runs if run.id not in held_off]
    runs = [r for r in runs if r.is_a_test or (r.status != "done" and r.source not in doubted)]
    distances = evidence.problem.space.distance_to_nearest(evidence.dataset.designs(runs), sites)
    return [r for r, x in zip(runs, distances, strict=True) if x <= _TESTED_NEARBY * r.trusted]


def _representative(evidence: Evidence, runs: list[Run], rows: list[int]) -> int:
    """Of a design's runs, the one to show: the user's pick, else a table's, and then the worst."""
    problem = evidence.problem

    def flattery(row: int) -> tuple[float, ...]:
        run = runs[row]
        costs = [-goal.sign * run.results[name] for name, goal in problem.goals.items()]
        slacks = [float(r.slack(run.results[n])) for n, r in problem.limits.items()]
        return (
            not (run.feasible and run.id == evidence.dataset.pick),
            not run.is_a_row,
            *costs,
            *slacks,
        )

    return rows[0] if len(rows) == 1 else min(rows, key=flattery)
