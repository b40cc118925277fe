"""A dataset under a study's settings: the state of the search, and how far each result holds."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from itertools import compress, takewhile

import numpy as np

from coolfront.analysis.evidence.agreement import Agreement
from coolfront.analysis.evidence.bands import error_bands
from coolfront.analysis.evidence.finer import FinerMesh
from coolfront.arrays import Floats, Indices
from coolfront.data.corners import fails_at, returned, unsolved
from coolfront.data.dataset import Dataset, TrainingRows
from coolfront.data.run import Run, judged_results, results_of
from coolfront.data.trial import PLANNED
from coolfront.problem.problem import Problem
from coolfront.problem.service import biased, corrected, tightest
from coolfront.search.strategy import Learner, SearchSettings, SearchState, Strategy

_CLOSE_BY = 0.1  # in the unit cube


@dataclass(frozen=True)
class Evidence:
    dataset: Dataset
    settings: SearchSettings
    strategy: Strategy
    seed: int
    is_by_hand: bool

    @property
    def problem(self) -> Problem:
        return self.dataset.problem

    @property
    def budget(self) -> int:
        return self.settings.budget or 0

    @cached_property
    def training(self) -> list[Run]:
        """The finished runs that the model learns from."""
        done = self.dataset.having("done")
        return [run for run in done if not (run.held_out or self._is_sealed(run))]

    @cached_property
    def plan(self) -> list[Run]:
        """The rows that wait for results, less pasted suggestions, which the user is running."""
        planned = (run for run in self.dataset.runs if run.is_planned)
        return [run for run in planned if run.why == PLANNED or not self.is_by_hand]

    @cached_property
    def repeats(self) -> Indices:
        """For each training run, a number that those of one design share."""
        return self.problem.space.groups(self.state.designs)

    @cached_property
    def agreements(self) -> list[Agreement]:
        """Of each table with the simulator. In ask and tell, the tables are the reference."""
        tables = () if self.is_by_hand else self.dataset.tables
        return [Agreement.of(self.dataset, table) for table in tables]

    @cached_property
    def unconfirmed(self) -> set[str]:
        """The ids of the rows that the simulator has not borne out."""
        return {row.id for a in self.agreements for row in a.rows if not a.vouches_for(row)}

    @cached_property
    def unasked(self) -> set[str]:
        """Those of them that it has not been given, in tables that it does not disagree with."""
        agreeing = (agreement for agreement in self.agreements if not agreement.conflicts)
        rows = [row for a in agreeing for row in a.rows if row.id not in a.twins]
        return {r.id for r in compress(rows, ~self.dataset.is_left_out(rows))} & self.unconfirmed

    def learner(self, training: Sequence[Run]) -> Learner:
        return Learner()

    def bands(self, runs: Sequence[Run]) -> dict[str, Floats]:
        """A built-in model's error in each response of these finished runs."""
        rows, bands = self._bands
        return {name: values[[rows[run.id] for run in runs]] for name, values in bands.items()}

    def errors(self, runs: Sequence[Run], fearing: bool = True) -> dict[str, Floats]:
        """By how much each limited response may truly be worse than it is judged to be.

        Where tests correct a response, their interval takes the place of a built-in model's band.
        `fearing` counts what a run may yet lose on the finer mesh.
        """
        bands, errors = self.bands(runs), dict[str, Floats]()
        for name, response in self.problem.limits.items():
            found = [
                np.full(len(runs), a.optimism[name]) for a in self.agreements if name in a.optimism
            ]
            if name in self.dataset.corrected:
                ends = np.array([astuple(run.corrected[name]) for run in runs]).reshape(-1, 3)
                found.append(response.slack(ends[:, 0]) - response.slack(ends).min(axis=1))
            elif name in bands:  # a band includes what the finer mesh has shown
                found.append(np.maximum(bands[name] - self.finer.loss(runs, name), 0))
            if fearing and (feared := self.finer.feared(runs, name)).any():
                found.append(feared)
            errors |= {name: np.max(found, axis=0)} if found else {}
        return errors

    @cached_property
    def finer(self) -> FinerMesh:
        return FinerMesh(self.dataset)

    def open_errors(self, runs: Sequence[Run]) -> dict[str, Floats]:
        """The `errors`, but none for a design that was tested at every condition."""
        designs, done = self.dataset.designs, self.dataset.having("done")
        tests = (r for r in done if r.is_a_test and not any(o.is_stored for o in r.as_drawn))
        is_untested = self.problem.space.distance_to_nearest(designs(runs), designs(tests)) > 0
        return {name: error * is_untested for name, error in self.errors(runs).items()}

    @cached_property
    def training_rows(self) -> TrainingRows:
        return self._training_rows([])

    @cached_property
    def state(self) -> SearchState:
        """What is known now, with every finished run in the model."""
        return self._state(self.training_rows, [])

    @cached_property
    def proposal_state(self) -> SearchState:
        """The same, but with the model frozen until the last verification run is chosen."""
        if not 0 < self.state.left <= self.settings.verify_count:
            return self.state
        charged = [run for run in self.dataset.runs if run.is_charged]
        checks = takewhile(lambda run: run.role == "verify", reversed(charged))
        training = {run.id for run in self.training}
        held_back = [run for run in checks if run.id in training]
        return self._state(self._training_rows(held_back), held_back) if held_back else self.state

    @cached_property
    def _bands(self) -> tuple[dict[str, int], dict[str, Floats]]:
        done = self.dataset.having("done")
        return {run.id: row for row, run in enumerate(done)}, error_bands(self.problem, done)

    @cached_property
    def _corrected(self) -> dict[str, Run]:
        return {row.id: row for agreement in self.agreements for row in agreement.corrected}

    def _is_sealed(self, run: Run) -> bool:
        return run.role == "verify" and not self.strategy.learns_from_checks

    def _training_rows(self, held_back: list[Run]) -> TrainingRows:
        """Where a table disagrees, the model is of the simulator, whose runs no row overrules."""
        hidden = {run.id for run in held_back}
        finished = [self._corrected.get(r.id, r) for r in self.training if r.id not in hidden]
        if self._corrected:
            finished = [run if run.is_a_row else replace(run, trusted=True) for run in finished]
        disagreeing = {row.source for row in self._corrected.values()}
        hidden |= {run.id for run in self.dataset.having("partial") if run.source in disagreeing}
        return self.dataset.training_rows(finished, hidden)

    def _state(self, rows: TrainingRows, held_back: list[Run]) -> SearchState:
        dataset, problem, pending = self.dataset, self.problem, self.dataset.having("pending")
        training = rows.runs[: len(self.training) - len(held_back)]
        failed = dataset.designs(run for run in dataset.having("failed") if not run.is_excused)
        sealed = list(filter(self._is_sealed, dataset.having("done")))
        # A half-filled row's design may be proposed, since a whole result for it is still of use.
        barred = (r for r in dataset.runs if r.held_out or (r.is_excused and r.status != "partial"))
        skipped = dataset.designs(barred)
        return SearchState(
            problem,
            self.settings,
            self.strategy,
            self.seed,
            designs=dataset.designs(training),
            results=results_of(training, problem.keys),
            trainings=rows.trainings,
            pending=dataset.designs(pending + held_back + sealed),
            failed=np.vstack([failed, *self._failed_corners()]),
            skipped=np.vstack([skipped, problem.space.encode(dataset.left_out)]),
            spent=dataset.spent,
            refined=sum(run.role == "refine" and run.is_charged for run in dataset.runs),
            still_learning=any(run.role != "verify" and run.is_awaited for run in pending),
            discounted=tuple(
                row
                for row, run in enumerate(training)
                if run.id in self._corrected or fails_at(problem, run)
            ),
            errors=self._allowances(training),
            learner=self.learner(training),
        )

    def _allowances(self, runs: Sequence[Run]) -> dict[str, Floats]:
        """What the search must add to a forecast of the simulator before it meets a limit."""
        allowances = self.errors(runs, fearing=False)
        for name, response in self.problem.limits.items():
            simulated, judged = results_of(runs, [name])[name], judged_results(runs, [name])[name]
            loss = self.finer.loss(runs, name) + self.finer.feared(runs, name)
            if (bias := tightest(response, [judged - loss, judged + loss]) - simulated).any():
                allowances |= {name: allowances.get(name, 0 * bias), biased(name): bias}
        for name in self.problem.targets.keys() & self.dataset.corrected:
            bias = judged_results(runs, [name])[name] - results_of(runs, [name])[name]
            allowances[corrected(name)] = bias
        return allowances

    def _failed_corners(self) -> Iterator[Floats]:
        """The corners at which the solver failed, as designs, if they moved a variable.

        Where a run close by has solved the same corner, the failure was an accident.
        """
        dataset, problem = self.dataset, self.problem
        for run, scenario in [(r, at) for r in dataset.runs for at in unsolved(r)]:
            solved = (r for r in dataset.runs if scenario in {*returned(r)} - {*unsolved(r)})
            design = dataset.designs([run])
            distance = problem.space.distance_to_nearest(design, dataset.designs(solved))[0]
            if distance >= _CLOSE_BY and dict(scenario.corner).keys() & problem.variables:
                yield problem.displaced(design, problem.offsets([scenario]))[:, : design.shape[1]]
