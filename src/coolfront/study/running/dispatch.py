"""Handing stored solves to their executors, and taking back what comes of them."""

import re
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from coolfront.data.observation import REFERENCE
from coolfront.data.store import Store
from coolfront.errors import CoolfrontError, UnreachableError
from coolfront.execution.executor import Executor
from coolfront.execution.job import Job
from coolfront.processes.folder import failure_with_log
from coolfront.processes.outcome import Outcome
from coolfront.study.running.decks import hand_to_solver
from coolfront.study.running.faults import Edits
from coolfront.study.running.queueing import Task
from coolfront.study.running.retries import count_attempt
from coolfront.study.snapshot import Snapshot

CASES = "cases"

_FIRST_PAUSE_SECONDS = 1.0


@dataclass(frozen=True)
class Ended:
    """With no `outcome`, the solve is queued again, and a `fault` says why the study must stop."""

    task: Task
    folder: Path
    outcome: Outcome | None = None
    fault: CoolfrontError | None = None


class Dispatcher:
    """`executors` are by source, and several sources may share one. `tell` takes notices."""

    def __init__(
        self,
        snapshot: Snapshot,
        store: Store,
        executors: Mapping[str, Executor],
        tell: Callable[[str], None],
    ) -> None:
        self._snapshot, self._store, self._executors, self._tell = snapshot, store, executors, tell
        self.edits = Edits(snapshot.spec, store)
        self.queue: deque[Task] = deque()
        self.under_way: dict[Path, Task] = {}
        # These count as under way, since a job may exist though the scheduler's reply was lost.
        self._unconfirmed: dict[Path, Job] = {}
        self.is_unattended = False  # one round of batch jobs, as from cron

    def room(self, source: str) -> int:
        """How many more of this source's solves could be under way."""
        executor = self._executors[source]
        return executor.size - sum(
            self._executor_of(t) is executor for t in self.under_way.values()
        )

    @property
    def is_awaiting(self) -> bool:
        """Whether any solve under way is to be waited for. Unattended, batch jobs are not."""
        batch = self._executors.get(REFERENCE) if self.is_unattended else None
        return any(self._executor_of(task) is not batch for task in self.under_way.values())

    def dispatch_next(self) -> bool:
        """Start the first queued solve that has room, and say whether there was one."""
        is_open = {source: self.room(source) > 0 for source in self._executors}
        if (task := next((t for t in self.queue if is_open[t.solve.source]), None)) is not None:
            self.queue.remove(task)
            self.dispatch(task)
        return task is not None

    def dispatch(self, task: Task) -> None:
        solve, spec = task.solve, self._snapshot.spec
        hand_to_solver(spec, self._store)
        if auxiliary := self._snapshot.auxiliary.get(solve.source):
            fingerprint = auxiliary.solver.simulator.version(solve.inputs).fingerprint
        else:
            fingerprint = self.edits.version_for(solve.inputs).fingerprint
        if (name := solve.folder) is None:
            name = self._new_folder(task)
            with self._store.transaction():
                self._store.start(solve, name)
                self._store.file_under(solve, fingerprint)
        where = task.trial.design, self._store.directory.resolve() / name, task.scenario
        units = (auxiliary or self._snapshot.stored).units
        job = spec.job(*where, units, auxiliary.solver if auxiliary else None)
        self.under_way[job.folder] = task
        self._submit(replace(job, fingerprint=fingerprint))

    def submit_unconfirmed(self, is_stopping: bool) -> None:
        for job in list(self._unconfirmed.values()):
            if is_stopping:  # the store keeps the run for the next start
                del self._unconfirmed[job.folder], self.under_way[job.folder]
            else:
                self._submit(job)

    def collect(self, patience: float) -> Ended | None:
        """A solve that has ended. A final outcome is stored, and any other is tried again."""
        # A guide's solves are the quickest to end, so theirs is the executor that is waited on.
        tasks = sorted(self.under_way.values(), key=lambda task: task.solve.source != REFERENCE)
        busy = list({id(e): e for e in map(self._executor_of, tasks)}.values())
        for executor in busy:
            ended = executor.collect(patience if executor is busy[-1] else 0)
            for notice in executor.take_notices():
                self._tell(notice)
            if ended is not None:
                return self._settle(*ended)
        return None

    def _settle(self, job: Job, outcome: Outcome) -> Ended:
        task = self.under_way.pop(job.folder)
        cause, retries = count_attempt(self._store, task.solve, outcome.fault)
        # A design whose process is killed every time is probably running out of memory.
        if outcome.fault == "design" or (outcome.fault == "lost" and retries is None):
            self._store.finish(task.solve, outcome)
            return Ended(task, job.folder, outcome)
        again = self._store.try_again(task.solve, outcome.failure, cause)
        self.queue.appendleft(replace(task, solve=again))
        if retries is None:
            fault = CoolfrontError(
                f"Run {task.name} could not be made, so the study stopped. It cost no "
                "budget. Mend the cause and run the same command again.\n"
                + failure_with_log(outcome.failure or "", job.folder)
            )
            return Ended(task, job.folder, fault=fault)
        if self._snapshot.spec.sections.cluster is not None:
            again_free = "will be submitted again, at no cost in budget"
            self._tell(f"Run {task.name} {again_free}: {outcome.failure}")
        if outcome.fault == "busy":
            time.sleep(_FIRST_PAUSE_SECONDS * 2**retries)
        return Ended(task, job.folder)

    def _executor_of(self, task: Task) -> Executor:
        return self._executors[task.solve.source]

    def _new_folder(self, task: Task) -> str:
        """A folder left by an earlier attempt or store is never reused: it may hold an outcome."""
        solve, (condition, corner), directory = task.solve, task.scenario, self._store.directory
        words = f"{abs(solve.trial):04}", condition, "corner" * bool(corner)
        stem = re.sub(r"\W", "-", " ".join(filter(None, words)))
        parent = CASES if solve.source == REFERENCE else solve.source.replace(" ", "-")
        names = (f"{parent}/{stem}" + f".{n}" * (n > 1) for n in count(1))
        name = next(name for name in names if not (directory / name).exists())
        (directory / name).mkdir(parents=True)
        return name

    def _submit(self, job: Job) -> None:
        task = self.under_way[job.folder]
        try:
            job_id = self._executor_of(task).submit(job, task.solve.job_id)
        except UnreachableError as error:
            if not self._unconfirmed:
                when = "in the next round" if self.is_unattended else "until it answers"
                self._tell(
                    f"The scheduler is unreachable, so run {task.name} stays queued at no "
                    f"cost. coolfront tries again {when}.\n{error}"
                )
            self._unconfirmed[job.folder] = job
            return
        self._unconfirmed.pop(job.folder, None)
        if job_id and job_id != task.solve.job_id:
            self._store.note_job(task.solve, job_id)
            folder = f"{job.folder.parent.name}/{job.folder.name}"
            self._tell(f"Run {task.name} was submitted as job {job_id} ({folder}).")
