"""What one page works on: a study file, or the table from which one is about to be written."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any, Self

from coolfront.errors import CoolfrontError, EntryError, InputError, at_entry
from coolfront.examples import STUDY_FILE
from coolfront.problem.quantities import digest
from coolfront.study.api import Study
from coolfront.study.review import Choice, Review, drawings_in, logs_of, marks_of, run_named
from coolfront.study.spec import StudySpec
from coolfront.studyfile.draft import Draft
from coolfront.studyfile.editing import ChangedElsewhereError, Edit, Keys, version_of
from coolfront.web import uploads
from coolfront.web.drafting import Corrected, key_of, write_study
from coolfront.web.fields import number_in, setting_of
from coolfront.web.runner import Runner
from coolfront.web.table_list import changes_for, listed_tables, with_table
from coolfront.wording import listed


class Workspace:
    """Requests come on several threads. An edit never waits for a verdict, which takes seconds."""

    def __init__(self, path: Path, out: Path | None = None, draft: Draft | None = None) -> None:
        self.path, self._out, self.draft = path.absolute(), out and out.absolute(), draft
        self.runner = Runner()
        self._editing, self._reviewing = Lock(), Lock()
        self._loaded: tuple[object, Study] | None = None
        self._review: Review | None = None
        self._unused_upload: Path | None = None

    @classmethod
    def of(cls, given: Path, out: Path | None, sheet: str | None, encoding: str | None) -> Self:
        """For a study file, a folder, or a table. A table's study goes into the working folder."""
        if given.is_dir():
            return cls(given / STUDY_FILE, out)
        if given.suffix.lower() == ".toml":
            if not given.is_file():
                raise InputError(f"{given} does not exist. Name a study, a table or a folder.")
            return cls(given, out)
        for path in (Path(STUDY_FILE), Path(f"{given.stem}.toml")):
            if not path.exists():
                return cls(path, out, Draft.of(given, sheet, encoding))
            spec = StudySpec.load(path)
            if any((spec.home / t.file).resolve() == given.resolve() for t in spec.sections.tables):
                return cls(path, out)
        raise InputError(f"{STUDY_FILE} and {path} are studies of other tables. Open one of them.")

    @property
    def study(self) -> Study:
        marks, loaded = marks_of([self.path]), self._loaded
        if loaded is None or loaded[0] != marks:
            self._loaded = loaded = marks, Study.load(self.path, self._out)
        return loaded[1]

    def status(self) -> dict[str, Any]:
        """The `stamp` changes whenever the page has to be drawn again."""
        with self._reviewing:  # storing suggestions would look like a run
            try:
                stamp = self.study.stamp()
            except CoolfrontError:
                return {"stamp": digest(marks_of([self.path])), "isRunning": self.runner.is_busy}
        return {
            "stamp": digest(stamp),
            "isRunning": stamp.is_running or self.runner.is_busy,
            "failure": self.runner.failure,
        }

    def review(self) -> Review:
        with self._reviewing:
            if self._review is None or self._review.stamp != self.study.stamp():
                self._loaded = None  # the solver's files are read anew too
                self._review = self.study.review()
            return self._review

    def change(self, version: str, field: Keys, text: str) -> Choice:
        with self._editing:
            study = self._as_shown(version)
            return self._save(study, dict([setting_of(study.spec, field, text)]))

    def take_table(
        self, name: str, content: bytes, options: Mapping[str, str], replacing: int | None
    ) -> str:
        """Draft a study from it, or list it in the study. Gives a sentence on what was done.

        `options` may name a sheet and an encoding. `replacing` is as in `with_table`.
        """
        with self._editing, uploads.kept(self.path.parent, name, content) as file:
            if not self.path.exists():
                self._start_from(file, options)
                return ""
            study, relative = self.study, file.relative_to(self.path.parent).as_posix()
            if study.spec.problem.space.image:
                raise InputError("A table of pictures names other files. List it in the study.")
            tables = with_table(
                study, {"file": relative, **options} if options else relative, replacing
            )
            self._save(study, changes_for(study, tables))
            kept = self.study.spec.sections.data.tables
            gone = [table.file for table in study.spec.sections.data.tables if table not in kept]
            return (
                f"{relative} takes the place of {listed(gone)}." if gone else f"Added {relative}."
            )

    def remove_table(self, version: str, place: int) -> None:
        """From the study's list. The file stays."""
        with self._editing:
            study = self._as_shown(version)
            kept = [table for n, table in enumerate(listed_tables(study)) if n != place]
            self._save(study, changes_for(study, kept))

    def start_again(self, version: str) -> str:
        """Back to the columns of the first table. The study file is kept under another name."""
        with self._editing:
            spec = self._as_shown(version).spec
            if spec.simulator.is_automatic or not spec.sections.data.tables:
                raise InputError("Only a study of tables can be started again from the page.")
            first = spec.sections.data.tables[0]
            self.draft = Draft.of(spec.home / first.file, first.sheet, first.encoding)
            names = (self.path.with_stem(f"{self.path.stem}.old{n}") for n in count(1))
            kept = self.path.rename(next(name for name in names if not name.exists()))
            return f"The study so far is kept as {kept.name}."

    def create(self, table: str, corrections: Sequence[Corrected]) -> list[str]:
        """`table` names the one whose columns were shown."""
        with self._editing:
            if (draft := self.draft) is None or self.path.exists():
                raise ChangedElsewhereError(self.path)
            if table != key_of(draft) or len(corrections) != len(draft.table.columns):
                raise InputError("Another table was dropped meanwhile. Load the page again.")
            is_uploaded = draft.table.path.parent == self.path.parent / uploads.FOLDER
            for column, given in zip(draft.table.columns, corrections, strict=True):
                if is_uploaded and given.role == "variable" and draft.names_images(column):
                    reason = "Its cells name other files. Use `coolfront open` on this table."
                    raise EntryError((str(column.index), "role"), reason)
            warnings = write_study(draft, corrections, self.path)
            self.draft = self._unused_upload = None
            return warnings

    def tell(
        self,
        version: str,
        solve: str | Mapping[str, str],
        condition: str | None,
        results: Mapping[str, str] | None,
    ) -> None:
        """`solve` is an awaited one's key, or a design as typed. With no results, it failed."""
        with self._reviewing:
            study, numbers = self._as_shown(version), {}
            problem = study.spec.problem
            if not isinstance(solve, str) and problem.space.image:
                raise InputError("A shape or a picture cannot be typed. Add it to your table.")
            for name, response in problem.measured.items():
                if results and (text := results.get(name, "").strip()):
                    with at_entry("results", name):
                        numbers[name] = number_in(text, response.unit, response.difference)
            awaited = (self._review or study.review()).awaited
            if isinstance(solve, str) and solve not in awaited:
                raise InputError("This run is no longer asked for. Type it in as another design.")
            design = awaited[solve] if isinstance(solve, str) else _typed(study, solve)
            failure = "it was marked as failed on the page." if results is None else None
            if not study.tell(design, numbers, failure=failure, condition=condition):
                raise InputError("This design has a result already. Leave that run out first.")

    def logs(self, run_id: str) -> dict[str, str]:
        runs = (self._review or self.review()).verdict.runs
        return logs_of(run_named(runs, run_id), self.study.out)

    def draw(self, run_id: str) -> None:
        if not self.review().verdict.has_a_model:
            raise InputError("Only a built-in model draws a run from the page.")
        for condition in self.study.spec.problem.condition_names:
            self.study.simulate(run=run_id, condition=condition or None)

    def drawing(self, name: str) -> bytes:
        drawings = drawings_in(self.study.out) if self.review().is_written else {}
        if name not in drawings:
            raise InputError("The results folder has no such drawing of today's pick.")
        return drawings[name].read_bytes()

    def _as_shown(self, version: str) -> Study:
        self._loaded = None  # a file's time may be too coarse to show an edit
        if version_of((study := self.study).spec.origin) != version:
            raise ChangedElsewhereError(self.path)
        return study

    def _save(self, study: Study, changes: Mapping[Keys, Any]) -> Choice:
        """Only a file that the commands would accept is written."""
        edit = Edit.of(study.spec.origin, changes)
        changed = replace(study, spec=StudySpec.of(edit.origin.sections(), edit.origin))
        if ("search", "budget") in changes:
            changed.spec.require_budget()
        choice = changed.choice()
        if len(changes) == 1 and (value := changes.get(("decision", "pick"))) is not None:
            standing = choice.standings.get(value)
            if not (standing and standing.can_be_picked):
                reason = standing.reason if standing else "it is set aside or left out"
                raise InputError(f"Run {value} cannot be the pick: {reason}.")
        edit.save(self.path)
        self._loaded = self._review = None
        return choice

    def _start_from(self, file: Path, options: Mapping[str, str]) -> None:
        self.draft = Draft.of(file, options.get("sheet"), options.get("encoding"))
        if self._unused_upload is not None:
            self._unused_upload.unlink(missing_ok=True)
        self._unused_upload = file


def _typed(study: Study, design: Mapping[str, str]) -> dict[str, object]:
    typed: dict[str, object] = {}
    for name, variable in study.spec.problem.variables.items():
        if text := design.get(name, "").strip():
            with at_entry("design", name):
                is_text = variable.choices is not None
                typed[name] = (
                    text if is_text else number_in(text, variable.unit, variable.difference)
                )
    return typed
