"""A study as a page shows it, and whether it has changed since."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from coolfront.analysis.standings import Standing
from coolfront.arrays import Floats
from coolfront.data.run import Run, measured_in
from coolfront.data.store import Store
from coolfront.data.suggestion import Suggestion
from coolfront.errors import InputError, nearest_hint
from coolfront.problem.problem import Problem
from coolfront.processes.folder import BATCH_LOG_FILE, LOG_FILE, STORE_FILE, log_tail
from coolfront.report.page import Report, ShownVerdict
from coolfront.sources.table.rows import import_runs
from coolfront.sources.table.settings import DataSettings
from coolfront.study.results.folder import MODEL_FOLDER, RECOMMENDED_FOLDER, REPORT_FILE
from coolfront.study.spec import StudySpec
from coolfront.surrogates.saving import MODEL_FILE

_LOG_LINES = 200

Marks = tuple[tuple[int, int] | None, ...]


class Stamp(NamedTuple):
    """It differs whenever the study's file, tables, runs or results do. It costs no reading."""

    files: Marks
    store: Marks
    is_running: bool

    @classmethod
    def of(cls, spec: StudySpec, out: Path) -> Self:
        tables = (spec.home / table.file for table in spec.sections.tables)
        own = out / REPORT_FILE, out / MODEL_FOLDER / MODEL_FILE, *out.glob("simulations/run-*")
        files = marks_of([*filter(None, [spec.origin.file]), *tables, *own])
        return cls(files, marks_of([out / STORE_FILE]), Store.is_running(out))


@dataclass(frozen=True)
class Choice:
    """The pick alone, which is known long before the verdict on it."""

    problem: Problem
    pick: Run | None
    standings: dict[str, Standing]


@dataclass(frozen=True)
class Review:
    """`next_table` is what next.csv would hold. `awaited` has, under keys of their own, the solves
    that a user who makes the runs may have results for. `is_written` says whether the results
    folder is of this verdict.
    """

    stamp: Stamp
    verdict: ShownVerdict
    report: Report
    next_table: bytes
    awaited: dict[str, Suggestion]
    is_written: bool


@dataclass(frozen=True)
class Rows:
    """The runs of some tables, with whatever results each has."""

    problem: Problem
    ids: list[str]
    designs: Floats
    results: list[dict[str, float]]

    @classmethod
    def of(cls, problem: Problem, data: DataSettings, home: Path) -> Self:
        runs = import_runs(problem, data, data.read_tables(home), home).runs
        designs = problem.space.encode(run.design for run in runs)
        results = [measured_in(problem, run.as_drawn) for run in runs]
        return cls(problem, [run.id for run in runs], designs, results)

    def twins_of(self, others: "Rows", place: int) -> list[int]:
        """The places of the runs that have the design of that one of the others."""
        return np.flatnonzero(self.problem.space.same(self.designs, others.designs[place])).tolist()


def drawings_in(out: Path) -> dict[str, Path]:
    files = sorted((out / RECOMMENDED_FOLDER).glob("*"))
    return {f.name: f for f in files if f.is_file() and f.resolve().is_relative_to(out.resolve())}


def marks_of(paths: Iterable[Path]) -> Marks:
    def mark(path: Path) -> tuple[int, int] | None:
        with suppress(OSError):
            return (status := path.stat()).st_mtime_ns, status.st_size
        return None

    return tuple(map(mark, paths))


def run_named(runs: Iterable[Run], run_id: str) -> Run:
    by_id = {run.id: run for run in runs}
    if run_id not in by_id:
        raise InputError(f"No run has the id '{run_id}'. {nearest_hint(run_id, by_id)}")
    return by_id[run_id]


def logs_of(run: Run, out: Path) -> dict[str, str]:
    """The end of each log of its solves, by path, with the failed solves' first."""
    solves = sorted(run.stored, key=lambda solve: solve.status != "failed")
    names = [
        f"{s.folder}/{name}" for s in solves if s.folder for name in (LOG_FILE, BATCH_LOG_FILE)
    ]
    # A solver may have left a link in its place.
    inside = (name for name in names if (out / name).resolve().is_relative_to(out.resolve()))
    return {name: tail for name in inside if (tail := log_tail(out / name, _LOG_LINES))}
