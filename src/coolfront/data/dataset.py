"""The runs that hold for today's study, from every source, and the training data that they give."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np

from coolfront.arrays import Floats, Mask
from coolfront.data.guides import GuideData
from coolfront.data.measurement import Measurement, Tests
from coolfront.data.observation import Status
from coolfront.data.run import Run, measured_in, results_of
from coolfront.data.trial import Trial
from coolfront.problem.problem import Problem, Results
from coolfront.problem.space import Design
from coolfront.surrogates.base import Training
from coolfront.surrogates.forecaster import trainings_of


@dataclass(frozen=True)
class TrainingRows:
    """All that surrogates learn from. `results` has a row for each of `runs`, NaN if unknown."""

    runs: Sequence[Run]
    results: Results
    trainings: dict[str, Training]

    def runs_with(self, key: str) -> list[Run]:
        """The run behind each row of that key's training."""
        return list(compress(self.runs, np.isfinite(self.results[key])))


@dataclass(frozen=True)
class Dataset:
    """`tables` names the sources beside the reference. `left_out` holds the designs that the
    user's own filters removed, of which `written_off` had cost budget. `finer` holds the runs on a
    finer mesh. A recommendation needs one if `finer_check` is "required". `pick` is the id of
    the run that the user has chosen.
    """

    problem: Problem
    runs: Sequence[Run]
    tables: Sequence[str] = ()
    left_out: Sequence[Design] = ()
    written_off: int = 0
    notes: Sequence[str] = ()
    guides: Sequence[GuideData] = ()
    finer: Sequence[Run] = ()
    finer_check: Literal["required", "automatic"] | None = None
    pick: str | None = None
    tests: Tests = field(default_factory=Tests)
    # The tests that are too far from the simulator to be used, each with the simulator's value.
    doubted_tests: Sequence[tuple[Measurement, float]] = ()

    @property
    def chosen(self) -> Run | None:
        return next((run for run in self.runs if run.id == self.pick), None)

    def having(self, status: Status) -> list[Run]:
        return [run for run in self.runs if run.status == status]

    @property
    def solved(self) -> list[Run]:
        """The finished runs that are the reference source's own, and no table's."""
        return [run for run in self.having("done") if not run.is_a_row]

    @property
    def tested(self) -> list[Run]:
        """The finished runs that the user keeps for testing models."""
        return [run for run in self.having("done") if run.held_out]

    @cached_property
    def corrected(self) -> set[str]:
        """The keys that tests correct."""
        return {key for run in self.runs for key in run.corrected}

    @property
    def spent(self) -> int:
        """How much of the budget is used up or promised."""
        return self.written_off + sum(run.is_charged for run in self.runs)

    @property
    def returned(self) -> int:
        """How much of that has come back."""
        return self.spent - sum(run.is_charged for run in self.having("pending"))

    def designs(self, trials: Iterable[Trial]) -> Floats:
        return self.problem.space.encode(trial.design for trial in trials)

    def is_left_out(self, trials: Iterable[Trial]) -> Mask:
        space = self.problem.space
        return space.distance_to_nearest(self.designs(trials), space.encode(self.left_out)) <= 0

    def training_rows(self, finished: Sequence[Run], hidden: Collection[str] = ()) -> TrainingRows:
        """These runs in their order, and then every observation that is part of no finished run.

        Those are the corners, the conditions of unfinished designs and the half-filled rows, less
        those of the `hidden` runs as drawn.
        """
        problem, others = self.problem, []
        for run in (run for run in self.runs if not run.held_out):
            spare = run.corners if run.status == "done" or run.id in hidden else run.observations
            others += [(run, o) for o in spare.values() if o.has_results]
        offsets = problem.offsets(observation.scenario for _, observation in others)
        moved = problem.displaced(self.designs(run for run, _ in others), offsets)
        found = [measured_in(problem, [observation]) for _, observation in others]
        results = {
            key: np.append(values, [own.get(key, np.nan) for own in found])
            for key, values in results_of(finished, problem.fitted).items()
        }
        # A lone corner or condition has nothing to be judged against. A half-filled row has.
        trusted = [run.trusted for run in finished]
        trusted += [run.trusted or o.status == "done" for run, o in others]
        designs = np.vstack([problem.augmented(self.designs(finished)), moved])
        guides = {k: tuple(g.rows[k] for g in self.guides if k in g.rows) for k in problem.fitted}
        trainings = trainings_of(problem, designs, results, np.array(trusted, dtype=bool), guides)
        return TrainingRows([*finished, *(run for run, _ in others)], results, trainings)
