"""Which stored solves belong to today's problem, and what they say about it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from coolfront.errors import EntryError, at_entry, nearest_hint
from coolfront.problem.problem import Problem
from coolfront.problem.space import Design
from coolfront.problem.units import Quantity
from coolfront.simulators.base import Quantities, Simulator, digest
from coolfront.study.run import Run, Status, Suggestion, recall_design
from coolfront.study.store import Solve, Store, StoredDesign

_RUNS_THAT_PROVE_AN_OUTPUT_MISSING = 3


@dataclass(frozen=True)
class Setup:
    """The simulator and the constants: all that decides a result, apart from the design."""

    problem: Problem
    simulator: Simulator | None

    @property
    def fingerprint(self) -> str:
        return self.simulator.fingerprint if self.simulator else "by hand"

    @cached_property
    def key(self) -> str:
        return digest(self.fingerprint, self.problem.inputs({}))

    def enqueue(self, store: Store, design_id: int, design: Design) -> Solve:
        given = self.problem.inputs(design)
        return store.add_solve(
            design_id, self.fingerprint, self.key, {**self._resolve(given), **given}
        )

    def objection(self, solve: Solve, design: Design) -> str | None:
        """Why the solve is not a run of this design today, if it is not."""
        if solve.fingerprint != self.fingerprint:
            return "the simulator has changed"
        then, now = self._resolve(solve.inputs), self._resolve(self.problem.inputs(design))
        for name in sorted({*then, *now} - set(design)):
            if name not in then or name not in now:
                return f"{name} was {'removed' if name in then else 'added'}"
            constant = self.problem.constants.get(name)
            with at_entry("constants", name):
                if not _equal(then[name], now[name], constant.difference if constant else None):
                    return f"{name} has another value"
        return None

    def run_of(self, solve: Solve, stored: StoredDesign, design: Design) -> Run:
        status: Status = "pending" if solve.status == "interrupted" else solve.status
        failure = solve.outcome.failure
        results: dict[str, float] = {}
        if status == "done":
            results, failure = self.read(solve.outcome.outputs)
            status = "failed" if failure else "done"
        forecast = Suggestion.from_store(self.problem, stored, design).forecast
        return Run(
            str(solve.design_id),
            stored.role,
            status,
            design,
            results,
            forecast=forecast,
            why=stored.why,
            failure=failure,
            excused=solve.excused and status == "failed",
            solve=solve,
        )

    def read(self, outputs: Quantities) -> tuple[dict[str, float], str | None]:
        """The measured responses in their declared units, or why the outputs do not give them."""
        results = {}
        for name, response in self.problem.measured.items():
            found = outputs.get(response.output or name)
            if found is None:
                return {}, f"there is no output named '{response.output or name}'."
            if not found.is_number:
                return {}, f"{name} is {found.value}, which is not a finite number."
            with at_entry("responses", name):
                results[name] = found.to(response.unit, response.difference)
        return results, None

    def _resolve(self, inputs: Quantities) -> Quantities:
        return self.simulator.resolve(inputs) if self.simulator else inputs


def simulated_runs(setup: Setup, store: Store) -> tuple[list[Run], dict[str, list[Solve]]]:
    """Today's runs, and the finished solves that are set aside, by reason."""
    problem, designs, kept = setup.problem, store.designs(), store.kept()
    runs: list[Run] = []
    aside: dict[str, list[Solve]] = {}
    for solve in store.solves():
        stored = designs[solve.design_id]
        design = recall_design(problem, solve.inputs)
        if design is None:
            objection: str | None = "the variables or their choices have changed"
        elif (solve.id, setup.key) in kept or not (objection := setup.objection(solve, design)):
            runs.append(setup.run_of(solve, stored, design))
            continue
        if objection and solve.status in ("done", "failed"):
            aside.setdefault(objection, []).append(solve)
    _check_outputs(problem, [r.solve.outcome.outputs for r in runs if r.solve])
    # A design that is waiting was chosen under the bounds and rules of its day.
    admitted = problem.admits(problem.space.encode(run.design for run in runs))
    return [
        run
        for run, ok in zip(runs, admitted, strict=True)
        if ok or run.status != "pending" or run.role == "imported"
    ], aside


def _check_outputs(problem: Problem, outcomes: list[Mapping[str, Quantity]]) -> None:
    """A response that no run ever returns is a mistake in the study, not a failed design."""
    answers = [outputs for outputs in outcomes if any(q.is_number for q in outputs.values())]
    returned = dict.fromkeys(name for outputs in answers for name in outputs)
    wanted = {response.output or name: name for name, response in problem.measured.items()}
    for output, name in wanted.items():
        hint = nearest_hint(
            output, [other for other in returned if other not in wanted] or returned
        )
        is_proven = len(answers) >= _RUNS_THAT_PROVE_AN_OUTPUT_MISSING
        if output not in returned and is_proven:
            reason = f"the simulator returns no output '{output}'. {hint} The runs are kept."
            raise EntryError(("responses", name), reason)


def _equal(then: Quantity, now: Quantity, difference: bool | None) -> bool:
    if then.is_number and now.is_number:
        return then.fits(now.unit) and math.isclose(
            then.to(now.unit, difference), now.value, rel_tol=1e-9
        )
    return digest(then.value) == digest(now.value)
