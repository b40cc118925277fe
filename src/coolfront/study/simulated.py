"""The runs that the store holds for today's problem."""

from collections import defaultdict
from dataclasses import replace
from itertools import groupby

import numpy as np

from coolfront.errors import EntryError, nearest_hint
from coolfront.problem.problem import Problem
from coolfront.problem.service import Point
from coolfront.problem.space import Design
from coolfront.simulators.base import Outcome, Simulator
from coolfront.simulators.command import CommandSimulator
from coolfront.study.parts import corner_of, joined
from coolfront.study.run import FOR_A_ROW, Run, recall_design
from coolfront.study.set_aside import SetAside
from coolfront.study.setup import AT_A_CORNER, Setup
from coolfront.study.store import Solve, Store

_RUNS_THAT_PROVE_AN_OUTPUT_MISSING = 3


def simulated_runs(setup: Setup, store: Store) -> tuple[list[Run], SetAside]:
    """Today's runs, and the finished solves that are set aside, by reason.

    A solve is known by its inputs, not by its condition's name, so conditions may come and go.
    """
    problem, matcher = setup.problem, _Matcher(setup, store)
    groups = [list(solves) for _, solves in groupby(store.solves(), lambda s: s.design_id)]
    runs = [joined(problem, parts) for parts in map(matcher.parts, groups) if parts]
    if problem.conditions:
        runs += matcher.carried_over({int(run.id) for run in runs})
        runs.sort(key=lambda run: int(run.id))
    _check_outputs(problem, [part for run in runs for part in run.parts.values()])
    # A waiting design was chosen under the bounds and rules of its day. A user's own need not be.
    designs = problem.space.encode(run.design for run in runs)
    admitted = problem.admits(designs)
    # One that is begun is finished, if it may be solved at all.
    admitted |= np.array([run.is_begun for run in runs], dtype=bool) & problem.obeys(designs)
    current = [
        run
        for run, ok in zip(runs, admitted, strict=True)
        if ok or run.status != "pending" or run.role == "imported"
    ]
    alive = {int(run.id): run for run in runs}
    aside: defaultdict[str, list[Solve]] = defaultdict(list)
    for solve, objection in matcher.refused:
        run, point = alive.get(solve.design_id), Point(solve.condition)
        part = run.parts.get(point) if run else None
        is_missed = run is None or (
            point in matcher.setups and (not part or part.status == "pending")
        )
        if is_missed and solve.status in ("done", "failed"):
            aside[objection].append(solve)
    return current, SetAside(aside)


class _Matcher:
    def __init__(self, setup: Setup, store: Store) -> None:
        self._problem, self._store = setup.problem, store
        self._designs, self._kept = store.designs(), store.kept()
        self.setups = {Point(c): setup.at(Point(c)) for c in setup.problem.condition_names}
        self.refused: list[tuple[Solve, str]] = []

    def parts(self, solves: list[Solve]) -> list[Run]:
        """Of one design's solves, the best for each of today's points: done, or else latest."""
        parts: dict[Point, Run] = {}
        stored = self._designs[solves[0].design_id]
        # The corners of a table's run have no solve here that says what design they are of.
        drawn = (
            recall_design(self._problem, stored.variables) if stored.basis == FOR_A_ROW else None
        )
        for solve in sorted(solves, key=_by_preference):
            design = recall_design(self._problem, solve.inputs)
            if design is None:
                self.refused.append((solve, "the variables or their choices have changed"))
                continue
            if AT_A_CORNER in solve.condition:
                design = drawn or recall_design(self._problem, stored.variables) or design
            objections = []
            for setup in self._setups_for(solve, design):
                solve, objection = self._judged(setup, solve, design)
                objections.append(objection)
                if not objection and (drawn or not setup.point.corner):
                    parts[setup.point], drawn = setup.run_of(solve, stored, design), design
            if objections and all(objections):
                self.refused.append((solve, objections[0]))
        order = self._problem.condition_names
        return sorted(
            parts.values(), key=lambda p: (bool(p.point.corner), order.index(p.point.condition))
        )

    def carried_over(self, alive: set[int]) -> list[Run]:
        """The latest study's other designs, if its conditions have all been replaced."""
        drawn = [
            s for s, _ in self.refused if AT_A_CORNER not in s.condition and s.status == "done"
        ]
        latest = [max(drawn, key=lambda solve: solve.id)] if drawn and not alive else []
        setups = {solve.setup for solve in latest or drawn if latest or solve.design_id in alive}
        setup, runs = next(iter(self.setups.values())), {}
        overridden = {name for overrides in self._problem.conditions.values() for name in overrides}
        for solve in (s for s in drawn if s.setup in setups and s.design_id not in alive):
            design = recall_design(self._problem, solve.inputs)
            if design is not None and not setup.objection(solve, design, apart_from=overridden):
                run = setup.run_of(solve, self._designs[solve.design_id], design)
                runs[run.id] = replace(
                    run, status="pending", results={}, failure=None, unsettled=()
                )
        return [run for run in runs.values() if not run.completes_a_row]

    def _setups_for(self, solve: Solve, design: Design) -> list[Setup]:
        """The points that it may be a solve of, with that of its own name first."""
        name = solve.condition.partition(AT_A_CORNER)[0]
        setups = sorted(self.setups.values(), key=lambda setup: setup.point.condition != name)
        if AT_A_CORNER not in solve.condition:
            return setups
        points = (corner_of(self._problem, design, s.point.condition, solve.inputs) for s in setups)
        return [setups[0].at(point) for point in points if point is not None and point.corner]

    def _judged(self, setup: Setup, solve: Solve, design: Design) -> tuple[Solve, str]:
        stored = self._designs[solve.design_id]
        is_unchanged = solve.setup == setup.key and stored.variables.keys() == design.keys()
        is_kept = (solve.id, self.setups[Point(setup.point.condition)].key) in self._kept
        objection = "" if is_unchanged or is_kept else setup.objection(solve, design)
        if not objection and solve.status == "done":
            solve, objection = _with_new_readings(setup.simulator, self._store, solve)
        if not objection and solve.status == "done" and (name := setup.unknown_to(solve)):
            objection = f"they have no result for {name}"
        return solve, objection


def _by_preference(solve: Solve) -> tuple[bool, bool, int]:
    return AT_A_CORNER in solve.condition, solve.status == "done", solve.id


def _with_new_readings(
    simulator: Simulator | None, store: Store, solve: Solve
) -> tuple[Solve, str]:
    """Fill a new or changed `read` from the run's kept folder, or say why that cannot be done."""
    if not isinstance(simulator, CommandSimulator) or solve.folder is None:
        return solve, ""
    missing = [r.key for r in simulator.readings if r.key not in solve.outcome.outputs]
    if not missing:
        return solve, ""
    if Outcome.find(store.directory / solve.folder) is None:
        return solve, "a `read` has changed, and their folders are gone"
    stored, found = solve.outcome, simulator.collect(store.directory / solve.folder)
    outputs = {key: found.outputs[key] for key in missing if key in found.outputs}
    amended = Outcome({**stored.outputs, **outputs}, checks={**found.checks, **stored.checks})
    return store.amend(solve, amended), ""


def _check_outputs(problem: Problem, parts: list[Run]) -> None:
    """A response that no run ever returns is a mistake in the study, not a failed design."""
    outcomes = [(part.point.condition, part.solve.outcome.outputs) for part in parts if part.solve]
    outcomes = [
        (c, outputs) for c, outputs in outcomes if any(q.is_number for q in outputs.values())
    ]
    for name, response in problem.measured.items():
        answers = [outputs for at, outputs in outcomes if response.condition in (None, at)]
        if len(answers) < _RUNS_THAT_PROVE_AN_OUTPUT_MISSING:
            continue
        key = response.source(name)
        found = [outputs[key] for outputs in answers if key in outputs]
        if not found:
            hint = nearest_hint(
                key,
                [other for other in answers[-1] if other not in problem.measured] or answers[-1],
            )
            reason = f"the simulator returns no output '{key}'. {hint}"
        elif response.read and not any(value.is_number for value in found):
            reason = found[-1].value
        else:
            continue
        raise EntryError(("responses", name), f"{reason} The runs are kept.")
