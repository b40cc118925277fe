"""The coordinator: it stores each design, has it solved, and stores the outcome.

Every decision is made from the store alone, so a study that is killed resumes where it was.
"""

from collections import Counter, deque
from collections.abc import Mapping

from coolfront.analysis.advice import stops_early
from coolfront.analysis.confirmation import confirmed_first
from coolfront.analysis.guidance import shortcomings
from coolfront.analysis.outstanding import corner_checks
from coolfront.data.dataset import Dataset
from coolfront.data.observation import FINER, REFERENCE
from coolfront.data.store import Store
from coolfront.data.trial import Trial
from coolfront.errors import CoolfrontError
from coolfront.execution.executor import Executor
from coolfront.problem.service import Scenario
from coolfront.progress import Progress, Watcher
from coolfront.search.suggest import suggest
from coolfront.study.running.auxiliary import AuxiliaryQueue
from coolfront.study.running.decks import hand_back
from coolfront.study.running.dispatch import Dispatcher, Ended
from coolfront.study.running.faults import FIRST_RUNS, Outage, check_first_runs
from coolfront.study.running.queueing import Task, queue_up
from coolfront.study.snapshot import Snapshot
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
        # Were a corner ever not recognised when it came back, it must not be solved for ever.
        self._asked: set[tuple[str, Scenario]] = set()
        self._auxiliary = AuxiliaryQueue(snapshot.spec.auxiliaries, store)
        self._outage = Outage()
        self._fault: CoolfrontError | None = None
        self._may_choose, self._is_once, self._has_chosen = True, False, False

    def run(self, once: bool = False) -> Snapshot:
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
        return self._snapshot.refreshed(self._store)

    def _resume(self) -> None:
        stored = self._snapshot.auxiliary.values()
        tasks = [task for own in stored for task in self._auxiliary.resumed(own)]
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
    def _outstanding(self) -> Counter[str]:
        """By source, the solves that are queued or under way."""
        tasks = *self._dispatcher.queue, *self._dispatcher.under_way.values()
        return Counter(task.solve.source for task in tasks)

    def _fill(self) -> None:
        dispatcher = self._dispatcher
        if not dispatcher.under_way:
            hand_back(self._spec, self._store)
        self._fault = self._fault or dispatcher.edits.check()
        while self._fault is None:
            if dispatcher.dispatch_next():
                continue
            # The guides' results bear on the choice, and they are soon there.
            awaits_guides = self._outstanding.keys() - {REFERENCE, FINER}
            if not self._may_choose or dispatcher.queue or self._room <= 0 or awaits_guides:
                break
            dispatcher.queue += self._choose()
            if not dispatcher.queue:
                break
        outstanding = self._outstanding
        if outstanding.pop(REFERENCE, 0) and self._is_once:
            self._may_choose = False
        own = [f.name for f, task in dispatcher.under_way.items() if task.solve.source == REFERENCE]
        others = [f"the {source} ({count} to go)" for source, count in outstanding.items()]
        self._report("running " + ", ".join(own + others))

    def _choose(self) -> list[Task]:
        """The guides' solves come first, then the reference's, and last the finer mesh's."""
        problem, auxiliary = self._spec.problem, self._auxiliary
        has_room = self._returned + len(self._unfinished) < self._budget
        if not (has_room or problem.needs_corners or auxiliary.solvers):
            return []
        self._report("choosing")
        self._snapshot = self._snapshot.refreshed(self._store)
        assessment, trials = self._snapshot.assessment, list[Trial]()
        made = [run for run in assessment.dataset.runs if run.status in ("done", "pending")]
        tasks = auxiliary.leading(assessment) if has_room or not self._has_a_solver else []
        if (tasks := tasks or auxiliary.following(assessment, made)) or not self._has_a_solver:
            return tasks
        for note in shortcomings(assessment) if not self._has_chosen else ():
            self._tell(note)  # while there is time to stop and mend the guide
        self._has_chosen = True
        checks = corner_checks(assessment, is_last=False)
        if has_room and not checks and not stops_early(assessment):
            count = max(assessment.settings.batch or 1, -(-self._room // len(problem.scenarios)))
            trials = confirmed_first(assessment, suggest(assessment.proposal_state, count))
        if is_last := not (checks or trials or self._dispatcher.under_way):
            checks = corner_checks(assessment, is_last=True)
        checks = [(run, at) for run, at in checks if (run.id, at) not in self._asked]
        self._asked |= {(run.id, at) for run, at in checks}
        if is_last and not checks:
            for task in (tasks := auxiliary.finer(assessment))[:1]:
                self._tell(f"Now solving {task.trial.why}, at no cost in budget.")
            return tasks
        tasks = list(map(self._counted, queue_up(self._spec.setup(), self._store, trials, checks)))
        return auxiliary.following(assessment, trials) + tasks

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
