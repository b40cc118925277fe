"""The coordinator: it stores each design, has it solved, and stores the outcome.

Every decision is made from the store alone, so a study that is killed resumes where it was.
"""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from coolfront.errors import CoolfrontError
from coolfront.problem.space import Design
from coolfront.simulators.base import LOG_FILE, Outcome, Simulator
from coolfront.simulators.local import LocalPool
from coolfront.simulators.worker import Job
from coolfront.study.definition import Definition
from coolfront.study.history import History
from coolfront.study.run import Run, Suggestion
from coolfront.study.simulated import Setup
from coolfront.study.store import Solve, Store
from coolfront.study.suggest import suggest

CASES = "cases"

_FAILURES_THAT_PROVE_A_FAULT = 4
_RETRIES = 2
_LOG_LINES_SHOWN = 12


@dataclass(frozen=True)
class Progress:
    returned: int
    budget: int
    activity: str


Watcher = Callable[[Progress], None]


def recover(store: Store) -> None:
    """Settle the solves that an earlier coordinator left under way."""
    for solve in store.solves():
        if solve.status == "pending" and solve.folder is not None:
            outcome = Outcome.find(store.directory / solve.folder)
            if outcome is None or outcome.retry:
                _try_again(store, solve)
            else:
                store.finish(solve, outcome)


def take_back(history: History, store: Store) -> None:
    """Take back the runs that the latest change set aside, but not those of older problems."""
    if history.set_aside:
        latest, kept = max(history.set_aside, key=lambda solve: solve.id).setup, store.kept()
        solves = [s for s in history.set_aside if s.setup == latest or (s.id, latest) in kept]
        with store.transaction():
            store.keep(solves, Setup(history.problem, history.definition.simulator).key)


class Coordinator:
    def __init__(
        self,
        definition: Definition,
        simulator: Simulator,
        store: Store,
        pool: LocalPool,
        watch: Watcher,
    ) -> None:
        self.definition, self.simulator, self.store = definition, simulator, store
        self.pool, self.watch = pool, watch
        self.setup = Setup(definition.problem, simulator)
        self.budget = definition.file.search.budget or 0
        self._queue: deque[tuple[Solve, Design]] = deque()
        self._under_way: dict[Path, tuple[Solve, Design]] = {}
        self._retries: Counter[int] = Counter()
        self._history = History.read(definition, store)

    def add(self, suggestions: list[Suggestion]) -> None:
        """Commit the designs with their forecasts, all or none, before any is dispatched."""
        with self.store.transaction():
            for suggestion in suggestions:
                design_id = self.store.add_design(suggestion.to_store(self.definition.problem))
                solve = self.setup.enqueue(self.store, design_id, suggestion.design)
                self._queue.append((solve, suggestion.design))

    def retry_failed(self) -> None:
        problem = self.definition.problem
        with self.store.transaction():
            for run in self._history.having("failed"):
                if run.solve and problem.admits(problem.space.encode([run.design]))[0]:
                    self.setup.enqueue(self.store, run.solve.design_id, run.design)

    def run(self) -> None:
        """Go on until the budget is spent or nothing is left to try."""
        self._resume()
        while True:
            while self.pool.busy < self.pool.size and (self._queue or self._refill()):
                self._dispatch(*self._queue.popleft())
            if not self.pool.busy:
                return
            self._report(
                f"running {', '.join(str(s.design_id) for s, _ in self._under_way.values())}"
            )
            self._record(*self.pool.wait())

    def _resume(self) -> None:
        self._history = History.read(self.definition, self.store)
        self._queue.clear()
        allowance = self.budget - self._history.returned
        for run in self._history.having("pending"):
            allowance -= run.is_charged
            if run.solve and (allowance >= 0 or not run.is_charged):
                self._queue.append((run.solve, run.design))

    def _refill(self) -> bool:
        self._history = History.read(self.definition, self.store)
        self._report("choosing")
        wanted = max(self.definition.file.search.batch or 1, self.pool.size - self.pool.busy)
        self.add(suggest(self._history.search_situation, wanted))
        return bool(self._queue)

    def _dispatch(self, solve: Solve, design: Design) -> None:
        # A folder left by an earlier attempt or store is never reused: it may hold an outcome.
        names = (f"{solve.design_id:04}" + (f".{n}" if n > 1 else "") for n in count(1))
        name = next(
            f"{CASES}/{n}" for n in names if not (self.store.directory / CASES / n).exists()
        )
        folder = (self.store.directory / name).resolve()
        folder.mkdir(parents=True)
        self.store.start(solve, name)
        self._under_way[folder] = solve, design
        self.pool.submit(Job(self.simulator, self.definition.problem.inputs(design), folder))

    def _record(self, job: Job, outcome: Outcome) -> None:
        solve, design = self._under_way.pop(job.folder)
        if outcome.retry and self._retries[solve.design_id] < _RETRIES:
            self._retries[solve.design_id] += 1
            self._queue.appendleft((_try_again(self.store, solve), design))
            return
        self.store.finish(solve, outcome)
        self._history = History.read(self.definition, self.store)
        self._stop_if_broken()

    def _stop_if_broken(self) -> None:
        """A simulator that has never worked has a fault of its own, which must cost no budget."""
        own = [run for run in self._history.runs if run.solve and not run.excused]
        failed = [run for run in own if run.status == "failed"]
        enough = min(_FAILURES_THAT_PROVE_A_FAULT, self.budget or 1)
        if len(failed) < enough or any(run.status == "done" for run in own):
            return
        with self.store.transaction():
            for run in failed:
                if run.solve:
                    self.store.excuse(run.solve)
        raise CoolfrontError(
            f"The first {len(failed)} runs all failed, so the study stopped. They cost no budget. "
            f"Mend the cause and run the same command again.\n{self._account(failed[-1])}"
        )

    def _account(self, run: Run) -> str:
        folder = self.store.directory / (run.solve.folder or "" if run.solve else "")
        return f"Run {run.id}: {failure_with_log(run.failure or '', folder)}"

    def _report(self, activity: str) -> None:
        self.watch(Progress(self._history.returned, self.budget, activity))


def failure_with_log(failure: str, folder: Path) -> str:
    log = folder / LOG_FILE
    if not log.is_file() or not log.stat().st_size:
        return failure
    with log.open(errors="replace", encoding="utf-8") as lines:
        tail = "".join(f"  {line[:300]}" for line in deque(lines, maxlen=_LOG_LINES_SHOWN))
    return f"{failure}\nThe end of {log}:\n{tail.rstrip()}"


def _try_again(store: Store, solve: Solve) -> Solve:
    with store.transaction():
        store.interrupt(solve)
        return store.add_solve(solve.design_id, solve.fingerprint, solve.setup, solve.inputs)
