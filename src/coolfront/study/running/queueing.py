"""Committing trials and their solves to the store, before any is dispatched."""

from collections.abc import Sequence
from dataclasses import dataclass

from coolfront.analysis.outstanding import Outstanding
from coolfront.data.dataset import Dataset
from coolfront.data.observation import FINER, REFERENCE, Observation
from coolfront.data.run import Run
from coolfront.data.store import Store
from coolfront.data.trial import StoredTrial, Trial
from coolfront.problem.problem import Problem
from coolfront.problem.service import Scenario
from coolfront.processes.outcome import Outcome
from coolfront.sources.stored.setup import Setup


@dataclass(frozen=True)
class Task:
    """A pending solve. `scenario` is today's, which may have been stored by another name."""

    solve: Observation
    trial: Trial
    scenario: Scenario

    @property
    def is_charged(self) -> bool:
        is_a_design = self.solve.source == REFERENCE and not self.scenario.corner
        return is_a_design and self.trial.role != "imported"

    @property
    def name(self) -> str:
        """As in "run 7", or "run 7 of the guide plate"."""
        source = self.solve.source
        if source == FINER:
            return self.trial.why.removeprefix("run ")
        return f"{abs(self.solve.trial)}" + f" of the {source}" * (source != REFERENCE)


def recover(store: Store) -> None:
    """Take in the outcomes of runs that ended while no coordinator was there."""
    for solve in store.records().observations:
        if solve.status == "pending" and solve.folder is not None:
            outcome = Outcome.find(store.directory / solve.folder)
            if outcome is not None and outcome.fault == "design":
                store.finish(solve, outcome)
            elif outcome is not None and solve.job_id is not None:
                continue  # the coordinator asks the scheduler why, and counts the retry
            elif outcome is not None or not (store.directory / solve.folder).is_dir():
                store.try_again(solve, outcome.failure if outcome else "its folder is gone.")


def failed_solves(dataset: Dataset) -> Outstanding:
    return [(run, solve.scenario) for run in dataset.runs for solve in run.failed_solves]


def queue_up(
    setup: Setup, store: Store, trials: Sequence[Trial], outstanding: Outstanding
) -> list[Task]:
    """The outstanding solves, and each new trial with its forecast: all or none."""
    problem, wanted = setup.problem, list[tuple[int, Trial, Scenario]]()
    with store.transaction():
        keys: dict[str, int] = {}
        for run, scenario in outstanding:
            keys[run.id] = keys.get(run.id) or trial_id_of(problem, store, run)
            wanted.append((keys[run.id], run, scenario))
        for trial in trials:
            key = store.add_trial(StoredTrial.of(problem, trial))
            wanted += [(key, trial, scenario) for scenario in problem.scenarios]
        return [
            Task(store.add_pending(setup.at(scenario).pending(key, trial.design)), trial, scenario)
            for key, trial, scenario in wanted
        ]


def trial_id_of(problem: Problem, store: Store, run: Run) -> int:
    """A table's run is given a trial in the store when it first needs one."""
    trial = Trial(run.design, why="completes a row of a table")
    return run.trial_id or store.add_trial(StoredTrial.of(problem, trial, "row"))
