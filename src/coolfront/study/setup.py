"""How a solve of today's problem is stored, and what a stored one says about it."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

from coolfront.errors import at_entry
from coolfront.problem.entries import outlines_in
from coolfront.problem.problem import Problem
from coolfront.problem.response import Response
from coolfront.problem.service import NOMINAL, Point
from coolfront.problem.space import Design
from coolfront.simulators.base import Quantities, digest, texts_in
from coolfront.simulators.job import AnySimulator
from coolfront.simulators.version import Version
from coolfront.study.run import FOR_A_ROW, Run, Status, Suggestion
from coolfront.study.store import Solve, Store, StoredDesign

AT_A_CORNER = "@"


@dataclass(frozen=True)
class Setup:
    """The simulator and the constants: all that decides a result, apart from the design.

    It looks at the solver's files once, so a later edit needs a new one.
    """

    problem: Problem
    simulator: AnySimulator | None
    point: Point = NOMINAL
    _versions: dict[str, Version] = field(default_factory=dict, compare=False, repr=False)

    def at(self, point: Point) -> "Setup":
        return replace(self, point=point)

    def version(self, inputs: Quantities) -> Version:
        """The solver, with the files that it uses for these inputs."""
        if self.simulator is None:
            return Version("by hand")
        if (key := repr(sorted(texts_in(inputs).items()))) not in self._versions:
            self._versions[key] = self.simulator.version(inputs)
        return self._versions[key]

    @cached_property
    def key(self) -> str:
        return self.key_under(self.version({}).code_digest)

    def key_under(self, code: str) -> str:
        return digest(code, self.resolve(self.problem.inputs({}, self.point), {}))

    def enqueue(self, store: Store, design_id: int, design: Design) -> Solve:
        given = self.problem.inputs(design, self.point)
        # Constants are stored as resolved: a drawing's content, not its file's name.
        inputs = {**given, **self.resolve(given, design), **{name: given[name] for name in design}}
        moved = ",".join(f"{n}={x}" for n, x in self.problem.moved(design, self.point).items())
        label = (
            f"{self.point.condition}{AT_A_CORNER}{moved}"
            if self.point.corner
            else self.point.condition
        )
        return store.add_solve(design_id, label, self.version(given).fingerprint, self.key, inputs)

    def unknown_to(self, solve: Solve) -> str | None:
        """A response that matters, and for which the solve has no output."""
        measured = [(n, r) for n, r in self._measured.items() if n in self.problem.deciding]
        return next((n for n, r in measured if r.source(n) not in solve.outcome.outputs), None)

    def run_of(self, solve: Solve, stored: StoredDesign, design: Design) -> Run:
        status: Status = "pending" if solve.status == "interrupted" else solve.status
        failure = solve.outcome.failure
        results: dict[str, float] = {}
        if status == "done":
            results, failure = self.read(solve.outcome.outputs)
            status = "failed" if failure else "done"
        forecast = Suggestion.from_store(self.problem, stored, design).forecast
        sources = {name: response.source(name) for name, response in self._measured.items()}
        sources = {name: key for name, key in sources.items() if name in self.problem.deciding}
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
            unsettled=tuple(
                n for n, key in sources.items() if not solve.outcome.checks.get(key, True)
            ),
            solve=solve,
            point=self.point,
            completes_a_row=stored.basis == FOR_A_ROW,
        )

    def read(self, outputs: Quantities) -> tuple[dict[str, float], str | None]:
        """The measured responses in their declared units, or why the outputs do not give them."""
        results = {}
        for name, response in self._measured.items():
            found = outputs.get(response.source(name))
            if name not in self.problem.deciding and (not found or isinstance(found.value, str)):
                results[name] = math.nan
                continue
            if found is None:
                return {}, f"there is no output for {name}."
            if isinstance(found.value, str):
                return {}, f"{name}: {found.value}" + " is not a finite number." * (
                    not response.read
                )
            with at_entry("responses", name):
                results[name] = float(found.to(response.unit, response.difference))
        return results, None

    @property
    def _measured(self) -> dict[str, Response]:
        measured = self.problem.measured.items()
        return {n: r for n, r in measured if r.condition in (None, self.point.condition)}

    def resolve(self, inputs: Quantities, design: Design) -> Quantities:
        if self.simulator is None:
            return inputs
        drawn = outlines_in(design)
        return {
            n: q for n, q in self.simulator.resolve({**inputs, **drawn}).items() if n not in drawn
        }
