"""`Study`: what the commands and Python users both call."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from coolfront.errors import InputError
from coolfront.report.page import write_report
from coolfront.search.sampling import random_designs
from coolfront.simulators.base import Outcome, output
from coolfront.simulators.executor import open_executor
from coolfront.study.architectures import ArchitectureSearch, search_and_compare
from coolfront.study.assignments import read_design
from coolfront.study.definition import Definition
from coolfront.study.exports import check_inputs_are_safe, write_tables
from coolfront.study.history import History
from coolfront.study.loop import Coordinator, Watcher, queue_up, recover, take_back
from coolfront.study.models import Comparison, compare
from coolfront.study.prediction import Prediction, predict_table
from coolfront.study.run import Suggestion
from coolfront.study.single import Simulation, simulate
from coolfront.study.store import Store
from coolfront.study.suggest import by_hand, own_designs, record
from coolfront.study.verdict import Verdict
from coolfront.surrogates.network.selection import Effort
from coolfront.surrogates.saving import MODEL_FILE, load_model, save_model

REPORT_FILE = "report.html"
MODEL_FOLDER = "model"
NETWORKS_FOLDER = "networks"


@dataclass(frozen=True)
class Study:
    """A study file and its results folder. Tables and the store are read anew by every call."""

    definition: Definition
    out: Path

    @classmethod
    def load(cls, path: str | PathLike[str], out: str | PathLike[str] | None = None) -> Self:
        """Results go to `out`, by default `<study name>.results` beside the file."""
        definition = Definition.load(Path(path))
        directory = Path(path).with_suffix(".results") if out is None else Path(out)
        if directory.exists() and not directory.is_dir():
            raise InputError(f"{directory} is a file. Name a folder for the results with --out.")
        return cls(definition, directory)

    def run(
        self,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        tries: Sequence[Mapping[str, object]] = (),
        once: bool = False,
        retry_failed: bool = False,
        keep_runs: bool = False,
        watch: Watcher = lambda _: None,
    ) -> Verdict:
        """Do all that can be done now, resuming if begun, and write the results folder.

        `scheduler` is the address of a Dask scheduler. `tries` adds designs of your own. `once`
        makes one round only. `keep_runs` takes back the runs that a harmless change of the
        simulator or a constant set aside.
        """
        definition = self.definition
        designs = [read_design(definition.problem, design) for design in tries]
        with definition.placing_errors():
            definition.require_budget()
        with self._writing() as (history, store):
            recover(store)
            if keep_runs:
                take_back(history.refreshed(store), store)
            history = history.refreshed(store)
            own = own_designs(history, designs)
            if definition.simulator is None:
                return self._conclude(history, by_hand(history, store, own), store)
            queue_up(history, store, own, retry_failed)
            with open_executor(definition.file.cluster, self.out, workers, scheduler) as executor:
                Coordinator(history.refreshed(store), store, executor, watch).run(once)
            return self._conclude(history.refreshed(store), [], store)

    def ask(self, count: int | None = None) -> list[Suggestion]:
        """Designs to run yourself. They stay the same until a result comes back."""
        with self._writing() as (history, store):
            return by_hand(history, store, [], count)

    def tell(
        self,
        design: Suggestion | Mapping[str, object],
        results: Mapping[str, float] | None = None,
        *,
        failure: str | None = None,
    ) -> None:
        """Store a run: its results in the responses' units, or the reason why it failed.

        A second result for the same design is ignored.
        """
        problem = self.definition.problem
        values = design.design if isinstance(design, Suggestion) else design
        outputs = {name: output(value, "") for name, value in (results or {}).items()}
        for name, response in problem.measured.items() if failure is None else ():
            if results is None or name not in results:
                raise InputError(f"The results have no '{name}'. Give it, or a `failure`.")
            outputs[response.source(name)] = output(results[name], response.unit)
        with self._writing() as (history, store):
            record(history, store, read_design(problem, values), Outcome(outputs, failure))

    def verdict(self) -> Verdict:
        """The verdict so far. It writes nothing, and works while the study is running."""
        with self._reading() as (history, store):
            running = Store.is_running(self.out)
            is_by_hand = self.definition.simulator is None
            return Verdict.of(history, by_hand(history, store, []) if is_by_hand else [], running)

    def fit(self, surrogates: Sequence[str] = ()) -> Comparison:
        """Compare surrogates on the same held-out runs, and save the best of each response."""
        with self._reading() as (history, _):
            comparison = compare(history, surrogates)
        save_model(comparison.model, self.out / MODEL_FOLDER)
        return comparison

    def search_architectures(
        self,
        surrogates: Sequence[str] = (),
        *,
        effort: Effort = "pruned",
        workers: int | None = None,
        watch: Watcher = lambda _: None,
    ) -> tuple[Comparison, dict[str, ArchitectureSearch]]:
        """Like `fit`, with the best network of an architecture search as one of the surrogates."""
        from coolfront.report.network_plots import write_search  # matplotlib is slow to import

        with self._reading() as (history, _):
            comparison, searches = search_and_compare(history, surrogates, effort, workers, watch)
        save_model(comparison.model, self.out / MODEL_FOLDER)
        for name, search in searches.items():
            write_search(name, search, self.out / NETWORKS_FOLDER)
        return comparison, searches

    def simulate(
        self, settings: Mapping[str, object] | None = None, *, mesh_study: bool = False
    ) -> Simulation:
        """One run with pictures of its fields. It is not stored and costs no budget."""
        with self.definition.placing_errors():
            return simulate(self.definition, settings or {}, self.out, mesh_study)

    @contextmanager
    def _reading(self) -> Iterator[tuple[History, Store]]:
        with self._working(), Store.reading(self.out) as store:
            yield History.read(self.definition, store), store

    @contextmanager
    def _writing(self) -> Iterator[tuple[History, Store]]:
        with self._reading() as (history, _):  # bad input is refused before the store is touched
            check_inputs_are_safe(self.definition, self.out)
            random_designs(self.definition.problem, 1, np.random.default_rng(0))
        with self._working(), Store.coordinating(self.out) as store:
            yield history.refreshed(store), store

    @contextmanager
    def _working(self) -> Iterator[None]:
        # One thread is fastest on matrices this small, and its digits ignore the core count.
        with self.definition.placing_errors(), threadpool_limits(1):
            self.definition.require_search()
            yield

    def _conclude(self, history: History, upcoming: list[Suggestion], store: Store) -> Verdict:
        verdict = Verdict.of(history, upcoming)
        verdict = replace(verdict, notes=write_tables(verdict, history, store) + verdict.notes)
        if verdict.model is not None:
            save_model(verdict.model, self.out / MODEL_FOLDER)
        else:  # a model of an earlier problem must not pass for this one's
            (self.out / MODEL_FOLDER / MODEL_FILE).unlink(missing_ok=True)
        write_report(verdict, self.out / REPORT_FILE)
        return verdict


def predict(
    model: str | PathLike[str], table: str | PathLike[str], sheet: str | None = None
) -> list[Prediction]:
    """Forecasts from a saved model for the designs in a table."""
    return predict_table(load_model(Path(model)), Path(table), sheet)
