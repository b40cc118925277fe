"""A worker process: it reads jobs from standard input and leaves each outcome in its folder.

Solvers crash, hang and print, so they never run in the coordinator.
"""

import os
import pickle
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO

from coolfront.errors import SolverError
from coolfront.simulators.base import LOG_FILE, Outcome, Quantities, Simulator
from coolfront.simulators.processes import end_tree


@dataclass(frozen=True)
class Job:
    simulator: Simulator
    inputs: Quantities
    folder: Path
    pictures: bool = False

    def solve(self) -> None:
        """Run, and save the outcome whatever happens."""
        with _logging_to(self.folder / LOG_FILE):
            try:
                outcome = self.simulator.run(self.inputs, self.folder, self.pictures)
            except SolverError as error:
                outcome = Outcome(failure=str(error))
            except (Exception, SystemExit) as error:  # noqa: BLE001  (it is the user's code)
                traceback.print_exc()
                outcome = Outcome(failure=f"{type(error).__name__}: {error}"[:500])
        outcome.save(self.folder)


def serve() -> None:
    # Private copies of the pipes, so that a solver's reading and printing cannot touch them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            replies.write(b"\n")
            jobs.get().solve()


def _listen(requests: BinaryIO, jobs: "SimpleQueue[Job]") -> None:
    """The pipe closes when the coordinator ends, even by a kill. No solver may outlive it."""
    try:
        with suppress(EOFError):
            while True:
                jobs.put(pickle.load(requests))
    finally:
        end_tree(os.getpid())


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    original = os.dup(2)
    with path.open("ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    try:
        yield
    finally:
        sys.stdout.flush()
        for stream in (1, 2):
            os.dup2(original, stream)
        os.close(original)
