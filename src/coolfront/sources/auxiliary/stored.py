"""The runs that an auxiliary solver's stored observations make for today's study.

A solve holds if the solver would be given the same inputs today, and has not changed. Any other is
simply made again.
"""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from coolfront.data.guides import GuideData
from coolfront.data.observation import Observation, Status
from coolfront.data.records import Records
from coolfront.data.run import Run, measured_in
from coolfront.data.screening import impossible
from coolfront.errors import EntryError, InputError, nearest_hint
from coolfront.problem.problem import Problem
from coolfront.problem.quantities import Quantities, are_equal, texts_in
from coolfront.problem.service import Scenario
from coolfront.sources.auxiliary.solver import Auxiliary
from coolfront.sources.stored.changes import Changes
from coolfront.sources.stored.runs import StoredRuns
from coolfront.sources.stored.setup import Setup
from coolfront.sources.stored.solver_units import SolverUnits
from coolfront.sources.table.columns import look_alike
from coolfront.surrogates.base import LEAST_DESIGNS, Guide
from coolfront.wording import counted, listed


@dataclass(frozen=True)
class AuxiliaryRuns:
    """A run is pending until it has been solved, or has failed, at every condition."""

    solver: Auxiliary
    runs: list[Run]
    units: SolverUnits
    solves: Mapping[int, list[Observation]]  # by trial, those of today's solver, as stored


def auxiliary_runs(
    solver: Auxiliary, records: Records, reference: StoredRuns, earlier: AuxiliaryRuns | None = None
) -> AuxiliaryRuns:
    """The runs of an `earlier` reading are taken over where their solves have not changed."""
    problem, judge = solver.problem, reference.aside.judge
    changes = Changes(Setup(problem, solver.simulator, solver.source), records)
    # The user's word that an edit of the reference is harmless holds for its other meshes too.
    held = {solve.fingerprint: solve for solve in reference.aside.held if solver.is_the_reference}
    kept = list(map(judge.version_of, held.values()))
    by_trial, holds = defaultdict(list), {}
    # In the order of their trials, which count down: a solve that is tried again keeps its place.
    for solve in sorted(changes.solves, key=lambda solve: (-solve.trial, solve.id)):
        # These decide which files it used, and most solves share them.
        key = solve.fingerprint, solve.status, *texts_in(solve.inputs).items()
        if key not in holds:
            is_kept = any(map(changes.version_of(solve).has_the_code_of, kept))
            holds[key] = all(is_kept and c.kind == "code" for c in changes.in_solver(solve))
        if holds[key]:
            by_trial[solve.trial].append(solve)
    runs, known = [], {run.trial_id: run for run in earlier.runs} if earlier else {}
    for number, solves in by_trial.items():
        if earlier and number in known and earlier.solves[number] == solves:
            runs.append(known[number])
        elif (trial := records.trials[number].recall(problem)) is not None:
            run = Run(**vars(trial), id=str(-number), source=solver.source, trial_id=number)
            runs.append(_with_solves(solver, run, solves))
    units = reference.units if solver.is_the_reference else SolverUnits.of(changes)
    return AuxiliaryRuns(solver, [run for run in runs if run.observations], units, by_trial)


def _with_solves(solver: Auxiliary, run: Run, solves: list[Observation]) -> Run:
    """One solve serves every condition that the solver cannot tell apart."""
    found: dict[Scenario, Observation] = {}
    for condition in solver.problem.condition_names:
        at = Scenario(condition, solves[0].scenario.corner)
        today = solver.stored_inputs(run.design, at)
        for solve in sorted(solves, key=lambda solve: solve.status == "done"):
            if _are_the_same(solver.problem, solve.inputs, today):
                results = solver.read(solve.outputs, condition)
                found[at] = replace(solve, scenario=at, results=results)
    failure = next((solve.failure for solve in found.values() if solve.status == "failed"), None)
    statuses = [solve.status for solve in found.values()]
    if "pending" in statuses or len(found) < len(solver.problem.condition_names):
        return replace(run, observations=found)
    results = measured_in(solver.problem, found.values())
    failure = failure or (None if results else "it gave a number for none of the responses.")
    status: Status = "failed" if failure else "done"
    return replace(run, observations=found, status=status, results=results, failure=failure)


def _are_the_same(problem: Problem, then: Quantities, now: Quantities) -> bool:
    entries = problem.variables | problem.every_constant
    with suppress(InputError):  # a temperature whose unit has changed may be of either kind
        return then.keys() == now.keys() and all(
            given == now[name]
            or are_equal(given, now[name], entries[name].difference if name in entries else None)
            for name, given in then.items()
        )
    return False


def guide_data(name: str, problem: Problem, stored: AuxiliaryRuns, budget: int) -> GuideData:
    """Its runs beside the reference's come last among the rows."""
    runs = sorted(stored.runs, key=lambda run: run.role == "verify")
    found = [run for run in runs if run.results]
    offsets = problem.offsets(next(iter(run.observations)) for run in found)
    designs = problem.displaced(problem.space.encode(run.design for run in found), offsets)
    is_early, rows = np.array([run.role != "verify" for run in found], dtype=bool), {}
    for key, response in problem.fitted.items():
        values = np.array([run.results.get(key, np.nan) for run in found])
        kept = np.flatnonzero(np.isfinite(values))
        kept = np.delete(kept, list(impossible(key, response, values[kept])) if len(kept) else [])
        if (early := int(is_early[kept].sum())) >= LEAST_DESIGNS and np.ptp(values[kept]) > 0:
            rows[key] = Guide(name, stored.solver.columns, designs[kept], values[kept], early)
    notes = []
    if failed := [run for run in runs if run.status == "failed"]:
        notes.append(
            f"The guide {name} failed at {len(failed)} of {counted(len(runs), 'design')}, at no "
            f"cost. In {next(iter(failed[-1].stored)).folder}: {failed[-1].failure}"
        )
    done = [run for run in runs if run.status == "done"]
    if gaps := {
        key: len(done) - len(own.values) for key, own in rows.items() if len(own.values) < len(done)
    }:
        counts = listed([f"{key} in {counted(count, 'run')}" for key, count in gaps.items()])
        notes.append(f"The guide {name} gave no usable value of {counts}.")
    own = stored.solver.simulator.output_names or {
        n for run in done[:1] for n in run.stored[0].outputs
    }
    spare = sorted({*own} - {r.source(n) for n, r in stored.solver.problem.measured.items()})
    alike = {n: other for n in problem.measured if (other := look_alike(n, spare))}
    return GuideData(name, rows, len(done), budget, stored.runs, notes, alike)


def check_returned(stored: AuxiliaryRuns, outputs: dict[str, str]) -> None:
    """What a user's solver returns is known only once it has run."""
    solves = [o for run in stored.runs for o in run.stored if o.status == "done"]
    if len(solves) < LEAST_DESIGNS:
        return
    returned = list(dict.fromkeys(name for solve in solves for name in solve.outputs))
    for name, output in outputs.items():
        if output not in returned:
            reason = f"the guide returns no output '{output}'. {nearest_hint(output, returned)}"
            raise EntryError(("outputs", name), f"{reason} Its runs are kept.")
    responses = stored.solver.problem.measured
    if not any({r.source(name), name} & {*returned} for name, r in responses.items()):
        raise InputError(
            f"it returns none of the study's responses ({', '.join(responses)}). Map them, as in "
            f'outputs = {{ {next(iter(responses))} = "its_name" }}. It returns: '
            f"{', '.join(returned) or 'nothing'}. Its runs are kept."
        )
