"""The coordinator: it stores each design, has it solved, and stores the outcome.

Every decision is made from the store alone, so a study that is killed resumes where it was.
"""

from collections import Counter, deque
from collections.abc import Mapping

from coolfront.analysis.confirmation import confirmed_first
from coolfront.analysis.guidance import plan_for
from coolfront.analysis.outstanding import corner_checks, finer_checks
from coolfront.data.dataset import Dataset
from coolfront.data.observation import FINER, REFERENCE
from coolfront.data.store import Store
from coolfront.data.trial import Trial
from coolfront.errors import CoolfrontError
from coolfront.execution.executor import Executor
from coolfront.problem.service import Scenario
from coolfront.progress import Progress, Watcher
from coolfront.search.suggest import suggest
from coolfront.study.running.decks import hand_back
from coolfront.study.running.dispatch import Dispatcher, Ended
from coolfront.study.running.faults import FIRST_RUNS, Outage, check_first_runs
from coolfront.study.running.queueing import Task, queue_auxiliary, queue_up, resumed_auxiliary
from coolfront.study.snapshot import Snapshot
from coolfront.study.spec import guide_source
from coolfront.wording import counted

_PATIENCE_SECONDS = 0.2


class Coordinator:
    """`executors` are by source. Without one for the reference, only the guides are run."""

    def __init__(
        self, snapshot: Snapshot, store: Store, executors: Mapping[str, Executor], watch: Watcher
    ) -> None:
        self._snapshot, self._store, self._watch = snapshot, store, watch
        self._spec, self._has_a_solver = snapshot.spec, REFERENCE in executors
        self._dispatcher = Dispatcher(snapshot, store, executors, self._tell)
        self._budget, self._returned = snapshot.assessment.budget, snapshot.dataset.returned
        self._results_seen = len(snapshot.dataset.solved)
        self._activity = ""
        self._unfinished: Counter[int] = Counter()  # solves to come, by trial that costs budget
        # Were a solve ever not recognised when it came back, it must not be made for ever.
        self._asked: set[tuple[str, Scenario]] = set()
        self._guide_runs: Counter[str] = Counter()  # queued by this coordinator, by guide
        self._outage = Outage()
        self._fault: CoolfrontError | None = None
        self._may_choose, self._is_once = True, False

    def run(self, once: bool = False) -> None:
        """Go on until the budget is spent or nothing is left to try; or make one round."""
        dispatcher, snapshot = self._dispatcher, self._snapshot
        if self._has_a_solver:
            for note in snapshot.stored.notes + _work_ahead(snapshot.dataset, self._budget):
                self._tell(note)
        self._is_once = once
        dispatcher.is_unattended = once and self._spec.sections.cluster is not None
        self._resume()
        self._store.is_dispatching = self._has_a_solver
        try:
            while self._collect(patience=0):
                pass
            is_unproven = dispatcher.is_unattended and not self._results_seen
            if stop := self._check_first_runs() if is_unproven else None:
                # A design of the user's own may yet work.
                dispatcher.queue = deque(task for task in dispatcher.queue if not task.is_charged)
                self._may_choose = False
            self._fill()
            if not dispatcher.under_way:
                self._fault = self._fault or stop
            while dispatcher.is_awaiting:
                room = self._room  # a Dask cluster may grow
                if self._collect(_PATIENCE_SECONDS) or self._room > room:
                    self._fill()
                dispatcher.submit_unconfirmed(is_stopping=self._fault is not None)
        finally:
            self._store.is_dispatching = False
        if self._fault is not None:
            raise self._fault

    def _resume(self) -> None:
        tasks = [
            t
            for own in self._snapshot.auxiliary.values()
            for t in resumed_auxiliary(own, self._store)
        ]
        allowance = self._budget - self._returned
        for run in self._snapshot.dataset.runs if self._has_a_solver else ():
            allowance -= run.is_charged and run.status == "pending"
            for solve in (solve for solve in run.stored if solve.status == "pending"):
                task = Task(solve, run, solve.scenario)
                # One with a folder may be running, whatever the limits say now.
                if solve.folder or allowance >= 0 or not task.is_charged or run.is_begun:
                    tasks.append(self._counted(task))
        for task in tasks:
            if task.solve.folder is None:
                self._dispatcher.queue.append(task)
            else:
                self._dispatcher.dispatch(task)

    def _counted(self, task: Task) -> Task:
        if task.is_charged:
            self._unfinished[task.solve.trial] += 1
        return task

    @property
    def _room(self) -> int:
        return self._dispatcher.room(REFERENCE) if self._has_a_solver else 1

    @property
    def _guide_tasks(self) -> list[Task]:
        tasks = *self._dispatcher.queue, *self._dispatcher.under_way.values()
        return [task for task in tasks if task.solve.source not in (REFERENCE, FINER)]

    def _fill(self) -> None:
        dispatcher = self._dispatcher
        if not dispatcher.under_way:
            hand_back(self._spec, self._store)
        self._fault = self._fault or dispatcher.edits.check()
        while self._fault is None:
            if dispatcher.dispatch_next():
                continue
            # The guides' results bear on the choice, and they are soon there.
            if not self._may_choose or dispatcher.queue or self._room <= 0 or self._guide_tasks:
                break
            self._choose()
            if not dispatcher.queue:
                break
        own = [f.name for f, task in dispatcher.under_way.items() if task.solve.source == REFERENCE]
        others = Counter(
            task.solve.source for task in (*dispatcher.queue, *dispatcher.under_way.values())
        )
        own += [f"{source} ({n} to go)" for source, n in others.items() if source != REFERENCE]
        self._report("running " + ", ".join(own))
        if self._is_once and any(source == REFERENCE for source in others):
            self._may_choose = False

    def _choose(self) -> None:
        problem, dispatcher = self._spec.problem, self._dispatcher
        has_room = self._returned + len(self._unfinished) < self._budget
        if not (has_room or problem.needs_corners or self._spec.auxiliaries):
            return
        self._report("choosing")
        self._snapshot = self._snapshot.refreshed(self._store)
        assessment, trials = self._snapshot.assessment, list[Trial]()
        if self._run_guides(has_room or not self._has_a_solver) or not self._has_a_solver:
            return
        checks = corner_checks(assessment, is_last=False)
        if has_room and not checks:
            count = max(assessment.settings.batch or 1, -(-self._room // len(problem.scenarios)))
            trials = confirmed_first(assessment, suggest(assessment.proposal_state, count))
        if is_last := not (checks or trials or dispatcher.under_way):
            checks = corner_checks(assessment, is_last=True)
        checks = [(run, at) for run, at in checks if (run.id, at) not in self._asked]
        self._asked |= {(run.id, at) for run, at in checks}
        tasks = queue_up(self._spec.setup(), self._store, trials, checks)
        self._follow(trials)
        dispatcher.queue += map(self._counted, tasks)
        for run in finer_checks(assessment) if is_last and not checks else ():
            if (key := (run.id, Scenario(FINER))) not in self._asked:
                self._asked.add(key)
                self._tell(f"Run {run.id} is solved once more, on the finer mesh.")
                trial = Trial(run.design, "verify", f"repeats run {run.id} on the finer mesh")
                dispatcher.queue += queue_auxiliary(
                    self._spec.auxiliaries[FINER], self._store, [trial]
                )

    def _run_guides(self, is_searching: bool) -> bool:
        """Queue the guides' next round, or else their runs beside the reference's, if any is due."""
        assessment = self._snapshot.assessment
        for guide in assessment.dataset.guides if is_searching else ():
            self._queue_for(guide.name, guide.budget, plan_for(assessment, guide).leading())
        if not self._guide_tasks:
            self._follow(
                [run for run in assessment.dataset.runs if run.status in ("done", "pending")]
            )
        return bool(self._guide_tasks)

    def _follow(self, trials: list[Trial]) -> None:
        assessment = self._snapshot.assessment
        for guide in assessment.dataset.guides:
            twins = plan_for(assessment, guide).following(assessment.dataset.designs(trials))
            self._queue_for(guide.name, guide.budget, twins)

    def _queue_for(self, guide: str, budget: int, trials: list[Trial]) -> None:
        if trials := trials[: budget - self._guide_runs[guide]]:
            self._guide_runs[guide] += len(trials)
            solver = self._spec.auxiliaries[guide_source(guide)]
            self._dispatcher.queue += queue_auxiliary(solver, self._store, trials)

    def _collect(self, patience: float) -> bool:
        if (ended := self._dispatcher.collect(patience)) is None:
            return False
        self._fault = ended.fault or self._fault
        if ended.outcome is not None and ended.task.solve.source == REFERENCE:
            self._finish(ended, ended.outcome.failure)
        return True

    def _finish(self, ended: Ended, failure: str | None) -> None:
        if (task := ended.task).is_charged:
            self._unfinished[key := task.solve.trial] -= 1
            if not self._unfinished[key]:
                del self._unfinished[key]
                self._returned += 1
        self._fault = self._fault or self._outage.check(task, failure, ended.folder)
        if self._results_seen < FIRST_RUNS:
            self._snapshot = self._snapshot.refreshed(self._store)
            self._results_seen = len(self._snapshot.dataset.solved)
            self._fault = self._fault or self._check_first_runs()
            if self._fault and not self._results_seen:
                self._store.excuse(task.solve)

    def _check_first_runs(self) -> CoolfrontError | None:
        return check_first_runs(self._snapshot, self._store, self._dispatcher.is_unattended)

    def _report(self, activity: str) -> None:
        self._activity = activity
        self._watch(Progress(self._returned, self._budget, activity))

    def _tell(self, notice: str) -> None:
        self._watch(Progress(self._returned, self._budget, self._activity, notice=notice))


def _work_ahead(dataset: Dataset, budget: int) -> list[str]:
    """Where a design takes more than one solve, a sentence on how many are to come."""
    problem, each = dataset.problem, len(dataset.problem.scenarios)
    waiting = sum(o.status == "pending" for run in dataset.runs for o in run.observations.values())
    solves = max(budget - dataset.spent, 0) * each + waiting
    if not (solves and problem.has_service):
        return []
    at = f" at {counted(each, 'condition')}" * bool(problem.conditions)
    more = ", and a few more at the corners of the tolerances" * bool(problem.toleranced)
    return [
        f"{counted(solves, 'solve')} to make for a budget of {counted(budget, 'design')}{at}{more}."
    ]
