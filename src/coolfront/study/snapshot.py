"""From a spec, its tables and the store's records to the dataset. Nothing here writes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self

from coolfront.analysis.assessment import Assessment
from coolfront.analysis.evidence.correction import corrected
from coolfront.data.dataset import Dataset
from coolfront.data.guides import GuideData
from coolfront.data.measurement import Tests
from coolfront.data.observation import FINER
from coolfront.data.records import Records
from coolfront.data.screening import screened
from coolfront.data.store import Store
from coolfront.errors import EntryError, nearest_hint
from coolfront.problem.quantities import digest
from coolfront.progress import Watcher
from coolfront.sources.auxiliary.measured import read_tests
from coolfront.sources.auxiliary.stored import AuxiliaryRuns, auxiliary_runs
from coolfront.sources.stored.runs import StoredRuns, stored_runs
from coolfront.sources.table.answers import completed, with_suggestions, without_corners
from coolfront.sources.table.columns import Binding
from coolfront.sources.table.frames import stored_tables
from coolfront.sources.table.plan import taken_up
from coolfront.sources.table.rows import Imported, import_runs
from coolfront.study.baseline import beside_the_baseline
from coolfront.study.guides import all_guides, guide_hint, read_guides
from coolfront.study.images.assessment import ImageAssessment
from coolfront.study.spec import Sections, StudySpec
from coolfront.tables import Table
from coolfront.wording import counted, listed


class _Read(NamedTuple):
    """What the files beside the reference's tables hold."""

    guides: dict[str, GuideData]
    tests: Tests


@dataclass(frozen=True)
class Snapshot:
    """A study at one moment. With a `watch`, image networks may be trained."""

    spec: StudySpec
    files: list[Table]
    imported: Imported
    records: Records
    stored: StoredRuns
    dataset: Dataset
    watch: Watcher | None
    read: _Read
    auxiliary: dict[str, AuxiliaryRuns]  # by source

    @classmethod
    def take(
        cls,
        spec: StudySpec,
        records: Records,
        watch: Watcher | None = None,
        files: list[Table] | None = None,
    ) -> Self:
        problem, data = spec.problem, spec.sections.data
        files = data.read_tables(spec.home) if files is None else files
        if problem.limits and not spec.simulator.is_automatic:  # next.csv has to ask for corners
            for table, name in product(files, problem.toleranced_constants):
                Binding.require(table, name, problem.constants[name])
        frames, notes = stored_tables(problem, data, spec.home, records.frames)
        imported = import_runs(problem, data, files + frames, spec.home)
        imported = replace(imported, notes=notes + imported.notes)
        if imported.problem is not problem:
            spec = replace(spec, problem=imported.problem)
        read = _Read(
            read_guides(spec, records.directory), read_tests(spec.problem, data, spec.home)
        )
        snapshot = cls._of(spec, files, imported, records, watch, read, {})
        if not any(response.awaits_baseline for response in problem.responses.values()):
            return snapshot
        problem = beside_the_baseline(problem, snapshot.assessment.dataset.runs, data.baseline)
        return cls.take(replace(spec, problem=problem), records, watch, files)

    @classmethod
    def _of(
        cls,
        spec: StudySpec,
        files: list[Table],
        imported: Imported,
        records: Records,
        watch: Watcher | None,
        read: _Read,
        earlier: dict[str, AuxiliaryRuns],
    ) -> Self:
        stored = stored_runs(spec.setup(), records)
        dataset = dataset_of(spec.sections, imported, stored, records, read.tests.ids)
        auxiliary = {
            n: auxiliary_runs(s, records, stored, earlier.get(n))
            for n, s in spec.auxiliaries.items()
        }
        notes = [*dataset.notes, *read.tests.notes, *guide_hint(spec, stored, records.directory)]
        dataset = replace(
            dataset,
            notes=tuple(notes),
            guides=all_guides(spec, read.guides, stored, auxiliary),
            tests=read.tests,
            pick=spec.sections.decision.pick,
        )
        if FINER in auxiliary:
            is_asked = spec.sections.simulator.finer is not None
            dataset = replace(
                dataset,
                finer=auxiliary[FINER].runs,
                finer_check="required" if is_asked else "automatic",
            )
        return cls(spec, files, imported, records, stored, dataset, watch, read, auxiliary)

    def refreshed(self, store: Store) -> Self:
        """With the store as it is now. Tables are not read again: one may be half saved."""
        if (records := store.records()) == self.records:
            return self
        if records.frames != self.records.frames:
            return self.take(self.spec, records, self.watch, self.files)
        return self._of(
            self.spec, self.files, self.imported, records, self.watch, self.read, self.auxiliary
        )

    @cached_property
    def evidence(self) -> str:
        """A digest of the study and of all that its model learns from."""
        trainings = self.assessment.state.trainings.values()
        rows = [
            (t.values, t.space.numbers(t.designs), *(g.values for g in t.guides)) for t in trainings
        ]
        settings = self.spec.problem.model_dump(), self.spec.sections.seed, self.dataset.pick
        return digest(*settings, [[array.tolist() for array in own] for own in rows])

    @cached_property
    def assessment(self) -> Assessment:
        spec, is_by_hand = self.spec, not self.spec.simulator.is_automatic
        common = self.dataset, spec.sections.search, spec.strategy, spec.sections.seed, is_by_hand
        if spec.problem.space.image:
            return ImageAssessment(*common, spec, self.records.directory, self.watch)
        assessment = Assessment(*common)
        return (
            replace(assessment, dataset=corrected(assessment))
            if self.dataset.tests.measurements
            else assessment
        )


def dataset_of(
    sections: Sections,
    imported: Imported,
    stored: StoredRuns,
    records: Records,
    tests: Sequence[str],
) -> Dataset:
    problem, data, tables = imported.problem, sections.data, list(imported.tables.values())
    # An id must never change its meaning, so numbers are left to a table that uses them.
    prefix = "sim" if any(label.isdigit() for label in imported.ids) else ""
    solved = [replace(run, id=prefix + run.id) for run in stored.runs]
    rows = with_suggestions(problem, imported.runs, records, tables)
    rows = without_corners(problem, rows, records)
    named = {key: design for key, design in imported.left_out.items() if key in data.exclude}
    rows, solved, on_the_plan = taken_up(problem, rows, named, solved)
    set_aside = [f"{prefix}{solve.trial}" for solve in stored.aside.solves]
    ids = imported.ids + [run.id for run in solved] + set_aside
    data.check_ids([*ids, *tests])
    if (pick := sections.decision.pick) is not None and pick not in ids:
        reason = f"no run has the id '{pick}'. {nearest_hint(pick, ids)}"
        raise EntryError(("decision", "pick"), reason)
    notes = stored.notes + imported.notes + on_the_plan
    excluded = [run for run in solved if run.id in data.exclude]
    solved = [run for run in solved if run.id not in data.exclude]
    if unnoted := [run.id for run in excluded if run.id not in named]:
        notes.append(f"Left out by `exclude`: {listed(unnoted)}.")
    excused = [run.id for run in solved if run.is_excused]
    if excused and any(run.status == "done" for run in solved):
        solved = [run for run in solved if not run.is_excused]
        notes.append(
            f"{counted(len(excused), 'failed run')} set aside at no cost, as the design was "
            f"not at fault: {listed(excused)}."
        )
    runs = completed(problem, rows, stored.for_rows) + solved
    runs = [replace(run, trusted=True) if run.id in data.trust else run for run in runs]
    return Dataset(
        problem,
        tuple(screened(problem, runs)),
        tuple(imported.tables),
        left_out=(*imported.left_out.values(), *(run.design for run in excluded)),
        written_off=sum(run.is_charged for run in excluded),
        notes=tuple(notes),
    )
