"""Queueing the solves of guides and of the finer mesh."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from coolfront.analysis.assessment import Assessment
from coolfront.analysis.guidance import plan_for
from coolfront.analysis.outstanding import finer_checks
from coolfront.data.guides import GuideData
from coolfront.data.observation import FINER, Observation
from coolfront.data.store import Store
from coolfront.data.trial import StoredTrial, Trial
from coolfront.problem.quantities import digest
from coolfront.problem.service import Scenario
from coolfront.sources.auxiliary.solver import Auxiliary
from coolfront.sources.auxiliary.stored import AuxiliaryRuns
from coolfront.study.running.queueing import Task
from coolfront.study.spec import guide_source


@dataclass(frozen=True)
class AuxiliaryQueue:
    """It counts what it queues: a solve that is never known again must not be made for ever."""

    solvers: Mapping[str, Auxiliary]
    store: Store
    _guide_runs: Counter[str] = field(default_factory=Counter)
    _refined: set[str] = field(default_factory=set)

    def leading(self, assessment: Assessment) -> list[Task]:
        """Each guide's next round of the runs that come before the reference's."""
        plans = (plan_for(assessment, guide) for guide in assessment.dataset.guides)
        return [task for plan in plans for task in self._of_guide(plan.guide, plan.leading())]

    def following(self, assessment: Assessment, trials: Sequence[Trial]) -> list[Task]:
        """Each guide's runs at these designs of the reference."""
        designs = assessment.dataset.designs(trials)
        plans = (plan_for(assessment, guide) for guide in assessment.dataset.guides)
        return [task for p in plans for task in self._of_guide(p.guide, p.following(designs))]

    def finer(self, assessment: Assessment) -> list[Task]:
        runs = [run for run in finer_checks(assessment) if run.id not in self._refined]
        self._refined.update(run.id for run in runs)
        trials = [Trial(r.design, "verify", f"run {r.id} on the finer mesh") for r in runs]
        return self._queued(FINER, trials)

    def resumed(self, stored: AuxiliaryRuns) -> list[Task]:
        """Its pending solves, with new ones for the conditions that its runs lack."""
        tasks, names = [], stored.solver.problem.condition_names
        for run in (run for run in stored.runs if run.status == "pending"):
            waiting = {o.id: o for o in reversed(run.stored) if o.status == "pending"}
            tasks += [Task(solve, run, solve.scenario) for solve in waiting.values()]
            scenarios = (Scenario(condition, run.stored[0].scenario.corner) for condition in names)
            lacking = [at for at in scenarios if at not in run.observations]
            tasks += _pending(stored.solver, self.store, run.stored[0].trial, run, lacking)
        return tasks

    def _of_guide(self, guide: GuideData, trials: list[Trial]) -> list[Task]:
        trials = trials[: guide.budget - self._guide_runs[guide.name]]
        self._guide_runs[guide.name] += len(trials)
        return self._queued(guide_source(guide.name), trials)

    def _queued(self, source: str, trials: list[Trial]) -> list[Task]:
        """A guide's own designs move the toleranced constants too, to show their effect."""
        if not trials:
            return []
        solver, tasks = self.solvers[source], []
        problem = solver.problem
        with self.store.transaction():
            for trial in trials:
                key = self.store.add_trial(StoredTrial.of(problem, trial), is_auxiliary=True)
                moved = [] if trial.role == "verify" else problem.toleranced_constants
                signs = np.random.default_rng(-key).integers(-1, 2, len(moved))
                scenarios = [at.moved(zip(moved, signs, strict=True)) for at in problem.scenarios]
                tasks += _pending(solver, self.store, key, trial, scenarios)
        return tasks


def retry_auxiliary(stored: AuxiliaryRuns, store: Store) -> None:
    for run in stored.runs:
        failed = [solve.scenario for solve in run.failed_solves]
        _pending(stored.solver, store, run.stored[0].trial, run, failed)


def _pending(
    solver: Auxiliary, store: Store, key: int, trial: Trial, scenarios: list[Scenario]
) -> list[Task]:
    """One solve for all the conditions that the solver cannot tell apart."""
    solves: dict[str, Observation] = {}
    for solve in (solver.pending(key, trial.design, at) for at in scenarios):
        solves.setdefault(digest(solve.inputs), solve)
    return [Task(store.add_pending(solve), trial, solve.scenario) for solve in solves.values()]
