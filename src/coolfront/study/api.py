"""`Study`: what the commands and Python users both call."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
from threadpoolctl import threadpool_limits

from coolfront.analysis.models.architectures import ArchitectureSearch, search_and_compare
from coolfront.analysis.models.comparison import Comparison
from coolfront.analysis.outstanding import missing_conditions, own_trials, planned_trials
from coolfront.analysis.standings import standings
from coolfront.data.lock import StudyLock
from coolfront.data.store import Store
from coolfront.data.suggestion import Suggestion
from coolfront.errors import InputError
from coolfront.problem.quantities import digest
from coolfront.problem.service import Scenario
from coolfront.progress import Progress, Watcher
from coolfront.report.page import ShownVerdict, report_of
from coolfront.search.sampling import random_designs
from coolfront.sources.table.frames import check_frame, to_store
from coolfront.sources.table.settings import DataSettings
from coolfront.study.ask_tell import Request, outcome_told, record, request, rest_of_batches
from coolfront.study.assignments import read_design
from coolfront.study.images.assessment import ImageAssessment
from coolfront.study.results.folder import (
    MODEL_FOLDER,
    NETWORKS_FOLDER,
    REPORT_FILE,
    check_inputs_are_safe,
    without_a_verdict,
    write_report,
    write_results,
)
from coolfront.study.results.tables import next_csv
from coolfront.study.review import Choice, Review, Rows, Stamp, run_named
from coolfront.study.running.auxiliary import retry_auxiliary
from coolfront.study.running.decks import hand_back
from coolfront.study.running.executors import open_executors
from coolfront.study.running.keeping import take_back
from coolfront.study.running.loop import Coordinator
from coolfront.study.running.queueing import failed_solves, queue_up, recover
from coolfront.study.single import Simulation, show_run, simulate
from coolfront.study.snapshot import Snapshot
from coolfront.study.spec import StudySpec, plain
from coolfront.studyfile.origin import Origin
from coolfront.surrogates.image import require_vision
from coolfront.surrogates.kinds import kind_for
from coolfront.surrogates.network.selection import Effort
from coolfront.surrogates.saving import evidence_of, load_model, save_model
from coolfront.tables.frames import cells_of

# It marks a model that `fit` saved, which writes no drawings or tables.
_BY_FIT = "fit "


def _unwatched(progress: object) -> None:
    pass


def _with_guides_run(
    snapshot: Snapshot, store: Store, workers: int | None, watch: Watcher
) -> Snapshot:
    """In a study by hand, coolfront still makes its guides' runs."""
    if not snapshot.auxiliary:
        return snapshot
    recover(store)
    with open_executors(snapshot.spec, workers, None) as executors:
        return Coordinator(snapshot.refreshed(store), store, executors, watch).run()


@dataclass(frozen=True, repr=False)
class Study:
    """A study and its results folder. Tables and the store are read anew by every call."""

    spec: StudySpec
    out: Path

    def __post_init__(self) -> None:
        if self.out.exists() and not self.out.is_dir():
            raise InputError(f"{self.out} is a file. Name a folder for the results with --out.")

    @classmethod
    def load(cls, path: str | PathLike[str], out: str | PathLike[str] | None = None) -> Self:
        """Results go to `out`, by default `<study name>.results` beside the file."""
        spec = StudySpec.load(Path(path))
        return cls(spec, Path(path).with_suffix(".results") if out is None else Path(out))

    @classmethod
    def create(cls, out: str | PathLike[str], **sections: Any) -> Self:
        """A study with no file. If the folder `out` holds runs of it already, it resumes.

        The keywords are a study file's sections, with the same keys: `variables`, `responses`,
        `constants`, `conditions`, `rules`, `simulator`, `search`, `data` and the others.
        `simulator` may also be a function from a dict of inputs to a dict of outputs. Paths start
        at the working folder.
        """
        return cls(StudySpec.of(plain(sections), Origin(Path.cwd())), Path(out).absolute())

    @property
    def title(self) -> str:
        file = self.spec.origin.file
        return self.spec.sections.title or (file.stem if file else self.out.name)

    def __repr__(self) -> str:
        return f"<coolfront study {self.title!r} in {self.out}>"

    def run(
        self,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        tries: Sequence[Mapping[str, object]] = (),
        once: bool = False,
        retry_failed: bool = False,
        keep_runs: bool = False,
        keep_runs_despite: Sequence[str] = (),
        watch: Watcher = _unwatched,
    ) -> ShownVerdict:
        """Do all that can be done now, resuming if begun, and write the results folder.

        `scheduler` is the address of a Dask scheduler. `tries` adds designs of your own. `once`
        makes one round only. `keep_runs` takes back the runs that a harmless change of the
        solver set aside, and `keep_runs_despite` names constants and data whose change is harmless.
        """
        with self._reading(watch) as snapshot:
            spec, cluster = snapshot.spec, snapshot.spec.sections.cluster
            designs = [read_design(spec.problem, design) for design in tries]
            spec.require_budget()
            if spec.problem.space.image and spec.strategy.optimises:
                require_vision()  # before any budget is spent
            with self._coordinating(snapshot) as store, without_a_verdict(self.title, store):
                recover(store)
                snapshot = snapshot.refreshed(store)
                take_back(snapshot.stored, store, keep_runs, keep_runs_despite)
                snapshot = snapshot.refreshed(store)
                for stored in snapshot.auxiliary.values() if retry_failed else ():
                    retry_auxiliary(stored, store)
                if not spec.simulator.is_automatic:
                    snapshot = _with_guides_run(snapshot, store, workers, watch)
                    own = own_trials(snapshot.assessment, designs)
                    upcoming = request(snapshot, own).stored_in(store)
                    return write_results(self._verdict(snapshot, upcoming), snapshot, store)
                own = own_trials(snapshot.assessment, designs)
                if retry_failed:
                    queue_up(spec.setup(), store, [], failed_solves(snapshot.dataset))
                    snapshot = snapshot.refreshed(store)
                trials = planned_trials(snapshot.assessment) + own
                queue_up(spec.setup(), store, trials, missing_conditions(snapshot.assessment))
                try:
                    with open_executors(spec, workers, scheduler) as executors:
                        snapshot = snapshot.refreshed(store)
                        snapshot = Coordinator(snapshot, store, executors, watch).run(once)
                except KeyboardInterrupt:
                    if cluster is None:  # batch jobs go on
                        hand_back(spec, store)
                    raise
                return write_results(self._verdict(snapshot, []), snapshot, store)

    def ask(self, count: int | None = None) -> list[Suggestion]:
        """Designs to run yourself, planned rows first. They stay the same until a result is in."""
        with self._reading(_unwatched) as snapshot, self._coordinating(snapshot) as store:
            snapshot = snapshot.refreshed(store)
            if not snapshot.spec.simulator.is_automatic:
                snapshot = _with_guides_run(snapshot, store, None, _unwatched)
            return request(snapshot, count=count).stored_in(store)

    def tell(
        self,
        design: Suggestion | Mapping[str, object],
        results: Mapping[str, float] | None = None,
        *,
        failure: str | None = None,
        condition: str | None = None,
    ) -> bool:
        """Store a run: its results in the responses' units, or the reason why it failed.

        A suggestion knows its condition; a design of your own needs it named. A second result for
        the same solve is ignored, and gives False.
        """
        problem = self.spec.problem
        if isinstance(design, Suggestion):
            design.require_current(problem)
            values, scenario = dict(design.drawn), design.scenario
        elif condition is None and len(problem.conditions) > 1:
            names = ", ".join(problem.conditions)
            raise InputError(f"Name the `condition` of this result: {names}.")
        else:
            values, scenario = plain(dict(design)), Scenario(problem.condition_named(condition))
        outcome = outcome_told(problem, scenario, {} if results is None else dict(results), failure)
        with self._reading() as snapshot:
            told = read_design(snapshot.spec.problem, values)
            with self._appending() as store:
                return record(snapshot.refreshed(store), store, told, scenario, outcome)

    def add(self, frame: Any) -> None:
        """Store runs from a data frame, which is read as a table under [data] is.

        They cost no budget. Rows that were added before are not added again.
        """
        spec, given = self.spec, cells_of(frame)
        with self._working():
            check_frame(spec.problem, spec.sections.data, spec.home, given)
            with self._appending() as store:
                if cells := to_store(spec.problem, given, store.records().frames):
                    store.add_frame(cells)

    def verdict(self) -> ShownVerdict:
        """The verdict so far. It writes nothing, and works while the study is running."""
        with self._reading() as snapshot:
            upcoming = [] if self.spec.simulator.is_automatic else request(snapshot).suggestions
            return self._verdict(snapshot, upcoming, Store.is_running(self.out))

    def choice(self) -> Choice:
        """The pick and each run's standing, in a fraction of the time that a verdict takes."""
        with self._reading() as snapshot:
            assessment = snapshot.assessment
            return Choice(assessment.problem, assessment.selection.pick, standings(assessment))

    def review(self) -> Review:
        """The verdict with its report. It runs no solver, and stores only new suggestions."""
        stamp, out = self.stamp(), self.out
        with self._reading() as snapshot:
            asked = Request([], []) if self.spec.simulator.is_automatic else request(snapshot)
            if asked.unstored and not stamp.is_running:
                with self._coordinating(snapshot) as store:
                    if store.records() == snapshot.records:
                        asked.stored_in(store)
                        stamp = stamp._replace(store=self.stamp().store)
            verdict = self._verdict(snapshot, asked.suggestions, stamp.is_running)
            saved = evidence_of(out / MODEL_FOLDER)
            if saved == _BY_FIT + snapshot.evidence and verdict.model and verdict.model.scan_points:
                verdict = replace(verdict, fitted=load_model(out / MODEL_FOLDER))
            is_written = saved == snapshot.evidence
            report = report_of(verdict, out, within=[self.spec.home, out])
            solves = rest_of_batches(snapshot) + asked.suggestions
            awaited = {digest(solve.drawn, solve.scenario): solve for solve in solves}
            return Review(
                stamp, verdict, report, next_csv(snapshot, verdict.next), awaited, is_written
            )

    def stamp(self) -> Stamp:
        return Stamp.of(self.spec, self.out)

    def stop(self) -> None:
        """Interrupt the `run` that another process on this machine is making, as Ctrl-C would."""
        StudyLock(self.out).interrupt_holder()

    def rows(self, tables: Sequence[object]) -> Rows:
        """The runs in these tables, which are given as under [data]. None is left out."""
        with self._working():
            data = DataSettings.model_validate({"tables": tables})
            return Rows.of(self.spec.problem, data, self.spec.home)

    def fit(self, surrogates: Sequence[str] = (), *, watch: Watcher = _unwatched) -> Comparison:
        """Compare surrogates on the same held-out runs, and save the best of each response."""
        with self._reading(watch) as snapshot:
            return self._keep(snapshot, snapshot.assessment.compare(self._kinds(surrogates)))

    def search_layouts(
        self,
        surrogates: Sequence[str] = (),
        *,
        effort: Effort = "pruned",
        watch: Watcher = _unwatched,
    ) -> tuple[Comparison, list[dict[str, Any]]]:
        """Like `fit` on images, with the best `cnn` of a random search as one of the surrogates."""
        with self._reading(watch) as snapshot:
            kinds = self._kinds(["cnn", *surrogates])  # refused, unless there is an image
            assessment = cast(ImageAssessment, snapshot.assessment)
            comparison, trials = assessment.search_layouts(kinds, effort)
            return self._keep(snapshot, comparison), trials

    def search_architectures(
        self,
        surrogates: Sequence[str] = (),
        *,
        effort: Effort = "pruned",
        workers: int | None = None,
        watch: Watcher = _unwatched,
    ) -> tuple[Comparison, dict[str, ArchitectureSearch]]:
        """Like `fit`, with the best network of an architecture search as one of the surrogates."""
        from coolfront.report.network_plots import write_search  # matplotlib is slow to import

        with self._reading() as snapshot:
            kinds, assessment = self._kinds(["network", *surrogates]), snapshot.assessment
            comparison, searches = search_and_compare(assessment, kinds, effort, workers, watch)
            self._keep(snapshot, comparison)
        for name, search in searches.items():
            write_search(name, search, self.out / NETWORKS_FOLDER)
        return comparison, searches

    def simulate(
        self,
        settings: Mapping[str, object] | None = None,
        *,
        mesh_study: bool = False,
        condition: str | None = None,
        run: str | None = None,
    ) -> Simulation:
        """One run with pictures of its fields. It is not stored and costs no budget.

        `run` is the id of one that the study has made, in place of the `settings`.
        """
        if run is None:
            with self.spec.placing_errors():
                return simulate(self.spec, plain(settings or {}), self.out, mesh_study, condition)
        if settings:
            raise InputError("A run has its own design. Give either --run or --set.")
        with self._reading() as snapshot:
            made = run_named(snapshot.dataset.runs, str(run))
            return show_run(snapshot.spec, made, self.out, mesh_study, condition)

    @contextmanager
    def _working(self) -> Iterator[None]:
        # One thread is fastest on matrices this small, and its digits ignore the core count.
        threads = None if self.spec.problem.space.image else 1
        with self.spec.placing_errors(), threadpool_limits(threads):
            self.spec.require_search()
            yield

    @contextmanager
    def _reading(self, watch: Watcher | None = None) -> Iterator[Snapshot]:
        """Bad input is refused here, before the store is touched."""
        with self._working():
            yield Snapshot.take(self.spec, Store.read(self.out), watch)

    def _coordinating(self, snapshot: Snapshot) -> AbstractContextManager[Store]:
        spec, watch = snapshot.spec, snapshot.watch or _unwatched
        check_inputs_are_safe(spec, self.out)
        if spec.problem.space.image is None:
            random_designs(spec.problem, 1, np.random.default_rng(0))  # the rules may allow none
        return Store.coordinating(self.out, lambda text: watch(Progress(0, 0, "", notice=text)))

    @contextmanager
    def _appending(self) -> Iterator[Store]:
        check_inputs_are_safe(self.spec, self.out)
        with Store.appending(self.out) as store, store.transaction():
            yield store

    def _verdict(
        self, snapshot: Snapshot, upcoming: list[Suggestion], running: bool = False
    ) -> ShownVerdict:
        baseline = self.spec.sections.data.baseline
        verdict = ShownVerdict.of(snapshot.assessment, self.title, baseline, upcoming, running)
        return replace(verdict, has_a_model=self.spec.simulator.is_built_in)

    def _kinds(self, names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(kind_for(self.spec.problem.space, name) for name in names))

    def _keep(self, snapshot: Snapshot, comparison: Comparison) -> Comparison:
        save_model(comparison.model, self.out / MODEL_FOLDER, _BY_FIT + snapshot.evidence)
        has_what_if = comparison.model.scan_points and (self.out / REPORT_FILE).exists()
        if has_what_if and not Store.is_running(self.out):  # it has to agree with `predict`
            upcoming = [] if self.spec.simulator.is_automatic else request(snapshot).suggestions
            write_report(
                replace(self._verdict(snapshot, upcoming), fitted=comparison.model), self.out
            )
        for write in comparison.plots.values():
            write(self.out / NETWORKS_FOLDER)
        return comparison
