"""Running jobs in worker processes on this machine."""

import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import IO, Self

from coolfront.errors import CoolfrontError
from coolfront.simulators.base import Outcome
from coolfront.simulators.processes import end_tree
from coolfront.simulators.worker import Job

_SERVE = "from coolfront.simulators.worker import serve; serve()"
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_POLL_SECONDS = 0.1
_SIGNALS_FROM_OUTSIDE = (1, 2, 9, 15)  # hang-up, interrupt, kill, terminate


@dataclass(eq=False)
class _Worker:
    process: "subprocess.Popen[bytes]"
    requests: IO[bytes]
    job: Job | None = None
    started: float = 0.0


class LocalPool:
    """Up to `size` jobs at once. A worker that crashes or overruns fails its own job only."""

    def __init__(self, size: int, timeout: float | None = None) -> None:
        self.size, self._timeout = size, timeout
        self._workers: list[_Worker] = []
        self._replies: SimpleQueue[_Worker] = SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in list(self._workers):
            self._dismiss(worker)

    @property
    def busy(self) -> int:
        return sum(worker.job is not None for worker in self._workers)

    def submit(self, job: Job) -> None:
        for worker in [w for w in self._workers if w.job is None and w.process.poll() is not None]:
            self._dismiss(worker)
        worker = next((w for w in self._workers if w.job is None), None) or self._hire()
        worker.job, worker.started = job, time.monotonic()
        with suppress(BrokenPipeError):  # `wait` finds the worker dead
            pickle.dump(job, worker.requests)
            worker.requests.flush()

    def wait(self) -> tuple[Job, Outcome]:
        """The next job to end. At least one must be under way."""
        while True:
            with suppress(Empty):
                worker = self._replies.get(timeout=_POLL_SECONDS)
                if worker.job is not None:
                    return self._collect(
                        worker, worker.job, Outcome(failure="no outcome was saved.")
                    )
            for worker in self._workers:
                if (job := worker.job) is not None and (failure := self._trouble(worker)):
                    self._dismiss(worker)
                    return self._collect(worker, job, failure)

    def _trouble(self, worker: _Worker) -> Outcome | None:
        if (status := worker.process.poll()) is not None:
            failure = f"the solver's process died with exit status {status}."
            return Outcome(failure=failure, retry=-status in _SIGNALS_FROM_OUTSIDE)
        if self._timeout is not None and time.monotonic() - worker.started > self._timeout:
            return Outcome(failure=f"timed out: it ran past the timeout of {self._timeout:g} s.")
        return None

    def _collect(self, worker: _Worker, job: Job, failure: Outcome) -> tuple[Job, Outcome]:
        worker.job = None
        return job, Outcome.find(job.folder) or failure

    def _hire(self) -> _Worker:
        threads = str(max(1, (os.cpu_count() or 1) // self.size))
        process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-c", _SERVE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=dict.fromkeys(_THREAD_SETTINGS, threads) | dict(os.environ),
            # Its own session keeps Ctrl-C for the coordinator, and lets one signal end its tree.
            start_new_session=True,
        )
        requests, replies = process.stdin, process.stdout
        if requests is None or replies is None or not replies.readline():
            raise CoolfrontError("A worker process did not start. Its error is shown above.")
        worker = _Worker(process, requests)
        self._workers.append(worker)
        threading.Thread(target=self._relay, args=(worker, replies), daemon=True).start()
        return worker

    def _relay(self, worker: _Worker, replies: IO[bytes]) -> None:
        with replies:
            for _ in replies:
                self._replies.put(worker)

    def _dismiss(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        end_tree(worker.process.pid)
        worker.process.wait()
        with suppress(BrokenPipeError):
            worker.requests.close()
