"""The SQLite file that holds a study's trials and observations. Its tables are in schema.sql."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

from coolfront.data.formats import FORMAT, bring_up_to_date, connected, format_of
from coolfront.data.lock import StudyLock
from coolfront.data.observation import Observation
from coolfront.data.records import Handover, Records, Vouch
from coolfront.data.trial import StoredTrial
from coolfront.problem.quantities import Quantities, quantities
from coolfront.problem.service import Scenario
from coolfront.processes.folder import STORE_FILE
from coolfront.processes.outcome import Fault, Outcome

_NOW = "strftime('%Y-%m-%dT%H:%M:%fZ')"
# What the attempts at one solve have in common.
_SOLVE = "trial, source, condition, corner, setup, inputs"
# The latest attempt at each solve. One that is done stays beside a later one that found other data.
_CURRENT = (
    f"id IN (SELECT max(id) FROM observations GROUP BY {_SOLVE}) OR id IN "
    f"(SELECT max(id) FROM observations WHERE status = 'done' GROUP BY {_SOLVE}, fingerprint)"
)


class Store:
    def __init__(
        self, connection: sqlite3.Connection, directory: Path, lock: StudyLock | None = None
    ) -> None:
        self._db, self.directory, self._lock = connection, directory, lock
        self.is_dispatching = False
        self._last: tuple[tuple[int, int], Records] | None = None

    @classmethod
    def read(cls, directory: Path) -> Records:
        """The records, from a copy that holds up no coordinator. With no store, they are empty."""
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as snapshot:
            if (directory / STORE_FILE).is_file():
                with connected(directory / STORE_FILE) as connection:
                    connection.backup(snapshot)
            bring_up_to_date(snapshot)
            return cls(snapshot, directory).records()

    @classmethod
    @contextmanager
    def coordinating(
        cls, directory: Path, notify: Callable[[str], None] = lambda _: None
    ) -> Iterator[Self]:
        """Open it to choose and dispatch runs. Only one may. `notify` is told of a long wait."""
        directory.mkdir(parents=True, exist_ok=True)
        lock, path = StudyLock(directory), directory / STORE_FILE
        with lock.held(notify), connected(path) as connection:
            bring_up_to_date(connection, path)
            yield cls(connection, directory, lock)

    @classmethod
    @contextmanager
    def appending(cls, directory: Path) -> Iterator[Self]:
        """Open it to add results, also beside a coordinator on this host.

        SQLite's own locks keep the two apart. They cannot be relied on between hosts.
        """
        if StudyLock(directory).is_taken_here():
            with connected(directory / STORE_FILE) as connection:
                if format_of(connection) == FORMAT:
                    yield cls(connection, directory)
                    return
        with cls.coordinating(directory) as store:
            yield store

    @staticmethod
    def is_running(directory: Path) -> bool:
        return StudyLock(directory).is_taken()

    def check_lock(self) -> None:
        """Raise if another coordinator may have taken over. This comes before every write."""
        if self._lock is not None:
            self._lock.check()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """No one else writes during this block, and all of its writes are committed or none."""
        self._write("BEGIN IMMEDIATE")
        try:
            with self._db:
                yield
                self.check_lock()
        finally:
            self._last = None  # what was read meanwhile may have been rolled back

    def records(self) -> Records:
        """They are read again only if this connection or another has written since."""
        (version,) = self._db.execute("PRAGMA data_version").fetchone()
        if self._last is None or self._last[0] != (version, self._db.total_changes):
            self._last = (version, self._db.total_changes), self._read_records()
        return replace(self._last[1], is_dispatching=self.is_dispatching)

    def _read_records(self) -> Records:
        # Another process may be adding rows. Each refers only to rows that are read after it.
        vouches: dict[int, list[Vouch]] = {}
        for order, key, kind, name, value, fingerprint, after in self._all("vouches"):
            vouch = Vouch(kind, name, json.loads(value), fingerprint, after, order)
            vouches.setdefault(key, []).append(vouch)
        observations = self._observations(f"{_CURRENT} ORDER BY trial, id")
        trials = {
            key: StoredTrial(role, why, _loaded(variables), _loaded(forecast), *rest)
            for key, role, why, variables, forecast, *rest, _ in self._all("trials")
        }
        frames = [json.loads(cells) for _, cells in self._all("frames")]
        return Records(self.directory, trials, observations, vouches, self.handover(), frames)

    def add_trial(self, trial: StoredTrial, is_auxiliary: bool = False) -> int:
        """The reference's trials count up from 1, and those of other sources down from -1."""
        lowest, highest = self._db.execute("SELECT min(id), max(id) FROM trials").fetchone()
        key = min(lowest or 0, 0) - 1 if is_auxiliary else max(highest or 0, 0) + 1
        columns = vars(trial) | {k: json.dumps(vars(trial)[k]) for k in ("variables", "forecast")}
        return self._insert("trials", {"id": key} | columns)

    def add_pending(self, solve: Observation) -> Observation:
        columns = {key: vars(solve)[key] for key in ("trial", "source", "fingerprint", "setup")}
        columns["condition"], columns["status"] = solve.scenario.condition, "pending"
        columns["corner"] = json.dumps(dict(solve.scenario.corner))
        columns["inputs"] = json.dumps(solve.inputs)
        return self._observations("id = ?", self._insert("observations", columns))[0]

    def add_frame(self, cells: list[list[str]]) -> None:
        self._insert("frames", {"cells": json.dumps(cells)})

    def start(self, solve: Observation, folder: str) -> None:
        self._update(solve, f"folder = ?, started = {_NOW}", folder)

    def file_under(self, solve: Observation, fingerprint: str) -> None:
        """Set the solver's version of a solve that has not ended."""
        self._update(solve, "fingerprint = ?", fingerprint, if_pending=True)

    def finish(self, solve: Observation, outcome: Outcome) -> None:
        """Record the outcome. A late or second one is ignored."""
        self._update(
            solve,
            "status = ?, cause = ?, failure = ?, outputs = ?, settled = ?, files = ?, "
            f"fingerprint = coalesce(?, fingerprint), finished = {_NOW}",
            *(("done", None) if outcome.failure is None else ("failed", "design")),
            outcome.failure,
            *map(json.dumps, (outcome.outputs, outcome.checks, outcome.files)),
            outcome.fingerprint,
            if_pending=True,
        )

    def amend(self, solve: Observation) -> None:
        """Keep the outputs that were read later from a finished run's folder."""
        outputs, settled = json.dumps(solve.outputs), json.dumps(solve.settled)
        self._update(solve, "outputs = ?, settled = ?", outputs, settled)

    def note_job(self, solve: Observation, job_id: str) -> None:
        self._update(solve, "job_id = ?", job_id)

    def excuse(self, solve: Observation) -> None:
        self._update(solve, "cause = 'setup'")

    def try_again(
        self, solve: Observation, failure: str | None, cause: Fault | None = None
    ) -> Observation:
        """Close an attempt that came to nothing, and open the next."""
        with self.transaction():
            closed = "status = 'interrupted', cause = ?, failure = ?"
            self._update(solve, closed, cause, failure, if_pending=True)
            copy = self._write(
                f"INSERT INTO observations ({_SOLVE}, fingerprint, status) "
                f"SELECT {_SOLVE}, fingerprint, 'pending' FROM observations WHERE id = ?",
                [solve.id],
            )
        return self._observations("id = ?", copy.lastrowid)[0]

    def interruptions_before(self, solve: Observation) -> list[Fault | None]:
        """The causes of the attempts that came to nothing, one after another, up to this one."""
        earlier = self._db.execute(
            f"SELECT status, cause FROM observations WHERE id < :id AND ({_SOLVE}) = "
            f"(SELECT {_SOLVE} FROM observations WHERE id = :id) ORDER BY id DESC",
            {"id": solve.id},
        ).fetchall()
        return [cause for _, cause in takewhile(lambda row: row[0] == "interrupted", earlier)]

    def vouch(self, solve: Observation, vouch: Vouch, after: int | None = None) -> None:
        (latest,) = self._db.execute("SELECT max(id) FROM observations").fetchone()
        claim = {"kind": vouch.kind, "name": vouch.name, "value": json.dumps(vouch.value)}
        time = {"fingerprint": vouch.fingerprint, "latest": after or latest}
        self._insert("vouches", {"observation": solve.id} | claim | time)

    def note_written(self, digest: str) -> None:
        self._write("INSERT OR IGNORE INTO written VALUES (?)", [digest])

    def was_written(self, digest: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM written WHERE digest = ?", [digest]).fetchall())

    def handover(self) -> Handover:
        found = (Handover(json.loads(left), bool(own)) for _, left, own in self._all("handover"))
        return next(found, Handover())

    def note_handover(self, handover: Handover) -> None:
        values = [json.dumps(handover.left), handover.is_with_solver]
        self._write("INSERT INTO handover VALUES (1, ?, ?)", values)

    def _write(self, statement: str, values: Sequence[Any] = ()) -> sqlite3.Cursor:
        self.check_lock()
        return self._db.execute(statement, values)

    def _insert(self, table: str, columns: Mapping[str, Any]) -> int:
        names, slots = ", ".join(columns), ", ".join("?" for _ in columns)
        insert = f"INSERT INTO {table} ({names}) VALUES ({slots})"
        return self._write(insert, list(columns.values())).lastrowid or 0

    def _update(
        self, solve: Observation, changes: str, *values: object, if_pending: bool = False
    ) -> None:
        where = "id = ? AND status = 'pending'" if if_pending else "id = ?"
        self._write(f"UPDATE observations SET {changes} WHERE {where}", [*values, solve.id])

    def _all(self, table: str) -> list[Any]:
        return self._db.execute(f"SELECT * FROM {table} ORDER BY id").fetchall()

    def _observations(self, where: str, *values: object) -> list[Observation]:
        plain = "id, trial, source, status, cause, failure, fingerprint, setup, folder, job_id"
        rows = self._db.execute(
            "SELECT condition, corner, inputs, outputs, settled, "
            f"round(86400 * (julianday(finished) - julianday(started)), 3), {plain} "
            f"FROM observations WHERE {where}",
            values,
        )
        return [
            Observation(
                scenario=Scenario(condition, tuple(json.loads(corner).items())),
                inputs=_loaded(inputs),
                outputs=_loaded(outputs),
                settled=json.loads(settled),
                cost=seconds,
                **dict(zip(plain.split(", "), rest, strict=True)),
            )
            for condition, corner, inputs, outputs, settled, seconds, *rest in rows
        ]


def _loaded(text: str) -> Quantities:
    return quantities(json.loads(text))
