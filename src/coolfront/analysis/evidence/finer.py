"""What solves on a finer mesh say of the runs that were about to be recommended."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from coolfront.arrays import Floats
from coolfront.data.dataset import Dataset
from coolfront.data.run import Run
from coolfront.problem.service import scattered


@dataclass(frozen=True)
class FinerMesh:
    dataset: Dataset

    @cached_property
    def checks(self) -> dict[str, Run]:
        """By the id of each finished run whose design has one, its run on the finer mesh."""
        dataset, space = self.dataset, self.dataset.problem.space
        done = dataset.having("done") if dataset.finer else []
        designs = dataset.designs(done)
        return {
            done[row].id: check
            for check in sorted(dataset.finer, key=lambda check: check.status == "done")
            for row in np.flatnonzero(space.same(designs, dataset.designs([check])))
        }

    @cached_property
    def results(self) -> dict[str, dict[str, float]]:
        """By id, every key of the runs that it has solved. Any that it lacks is the run's own."""
        problem, found = self.dataset.problem, {}
        for run in self._solved:
            known = run.results | self.checks[run.id].results
            measured = {key: np.array([known[key]]) for key in problem.fitted}
            results = problem.complete(self.dataset.designs([run]), measured)
            found[run.id] = {key: float(value) for key, [value] in results.items()}
        return found

    @cached_property
    def losses(self) -> dict[str, dict[str, float]]:
        """By id, how much of its room to each limit a run loses on the finer mesh.

        Tests elsewhere include a mesh's error in their bias, so a run loses only what goes beyond
        their correction. A test of its own design outranks the finer mesh.
        """
        problem, found = self.dataset.problem, dict[str, dict[str, float]]()
        for run in self._solved:
            ends = [problem.tightest_of(x) for x in (run.results, run.judged, self.results[run.id])]
            found[run.id] = {}
            for name in problem.limits.keys() - self._tested(run):
                slacks = (float(problem.limits[name].slack(x[scattered(name)])) for x in ends)
                default, corrected, finer = slacks
                found[run.id][name] = max(min(default, corrected) - finer, 0.0)
        return found

    @cached_property
    def overturned(self) -> list[Run]:
        """The runs that meet the limits, but not on the finer mesh."""
        problem = self.dataset.problem

        def breaks(run: Run, name: str, loss: float) -> bool:
            tightest = problem.tightest_of(run.judged)[scattered(name)]
            return bool(problem.limits[name].slack(tightest) < loss)

        solved = (run for run in self._solved if run.feasible)
        return [run for run in solved if any(breaks(run, *x) for x in self.losses[run.id].items())]

    def loss(self, runs: Sequence[Run], name: str) -> Floats:
        return np.array([self.losses.get(run.id, {}).get(name, 0.0) for run in runs])

    def feared(self, runs: Sequence[Run], name: str) -> Floats:
        """What a run that it has not solved may lose: the most that an overturned one did."""
        most = self.loss(self.overturned, name).max(initial=0)
        return np.array([most * (run.id not in self.results) for run in runs])

    @property
    def _solved(self) -> list[Run]:
        done = (run for run in self.dataset.having("done") if run.id in self.checks)
        return [run for run in done if self.checks[run.id].status == "done"]

    def _tested(self, run: Run) -> set[str]:
        """The responses that were measured on its own design, at every condition."""
        problem, tests = self.dataset.problem, self.dataset.tests.measurements
        is_own = problem.space.same(
            problem.space.encode(t.design for t in tests), self.dataset.designs([run])
        )
        tested = {problem.keys_of(t.response)[t.condition] for t in compress(tests, is_own)}
        return {
            name for name in problem.limits if tested.issuperset(problem.keys_of(name).values())
        }
