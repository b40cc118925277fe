"""Runs a study to its end while killing its coordinator, a worker or both at random moments.

Moments are drawn by phase and then by checkpoint, so a brief step is hit as often as a long one.
Half of the kills fall on the checkpoint itself, and half up to 0.1 s after it.
"""

import multiprocessing
import os
import signal
import socket
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import checkpoints
import psutil
from studies import is_alive

from coolfront import Study
from coolfront.processes.outcome import Outcome

VICTIMS = ("coordinator", "worker", "both")
# A worker is there to be killed in some phases only, so those phases and victims are favoured.
_VICTIM_WEIGHTS = (1, 2, 2)
_PHASES = (*checkpoints.PHASES, "solve", "solve", "collection")


class Kill(NamedTuple):
    phase: str
    victim: str
    worker: int | None
    checkpoint: str


def draw_moments(visits, count, rng):
    """Each is a checkpoint and the number of a visit to it, going by an earlier study's visits."""
    moments = set()
    for phase in (_PHASES * count)[:count]:
        checkpoint = rng.choice(sorted(c for c in visits if c.startswith(phase)))
        moments.add((checkpoint, rng.randint(1, visits[checkpoint])))
    return moments


class Killer:
    """`kills` holds only those that hit a living process."""

    def __init__(self, path, workers, moments, rng):
        self.visits, self.kills = Counter(), []
        self._path, self._size, self._moments, self._rng = path, workers, moments, rng
        self._workers, self._due, self._coordinator = {}, [], None

    def run(self):
        """Resume the study after each kill, until it has ended and left no worker behind."""
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(os.environ[checkpoints.ADDRESS])
            listener.listen()
            listener.settimeout(0.005)
            deadline = time.monotonic() + 300
            try:
                while self._is_unfinished():
                    assert time.monotonic() < deadline, "the study hangs"
                    with suppress(TimeoutError), listener.accept()[0] as halted:
                        self._meet(halted.recv(4096).decode())
                        self._strike_if_due()
                    self._strike_if_due()
            finally:
                self._coordinator.kill()
                for worker in self._living_workers():
                    os.killpg(worker, signal.SIGKILL)
                Path(os.environ[checkpoints.ADDRESS]).unlink()

    def _is_unfinished(self):
        if self._coordinator is None or self._coordinator.exitcode == -signal.SIGKILL:
            # A fork of this process, which has imported everything, starts at once.
            self._coordinator = multiprocessing.get_context("fork").Process(target=self._coordinate)
            self._coordinator.start()
        status = self._coordinator.exitcode
        assert status in (None, 0, -signal.SIGKILL), f"it failed after {self.kills[-3:]}"
        return status != 0 or self._living_workers()

    def _coordinate(self):
        checkpoints.in_a_coordinator()
        Study.load(self._path).run(workers=self._size)

    def _meet(self, message):
        if not message:  # it was killed before it could speak
            return
        pid, checkpoint = message.split(" ", 1)
        if checkpoint.startswith("solve"):
            with suppress(psutil.NoSuchProcess):
                self._workers[int(pid)] = psutil.Process(int(pid))
        self.visits[checkpoint] += 1
        if (checkpoint, self.visits[checkpoint]) in self._moments:
            delay = self._rng.choice([0, 10 ** self._rng.uniform(-4, -1)])
            self._due = sorted([*self._due, (time.monotonic() + delay, checkpoint, int(pid))])

    def _strike_if_due(self):
        if not self._due or self._due[0][0] > time.monotonic():
            return
        _, checkpoint, pid = self._due.pop(0)
        victim, worker = self._rng.choices(VICTIMS, _VICTIM_WEIGHTS)[0], None
        if victim != "coordinator" and (workers := self._living_workers()) and self._may_lose():
            worker = pid if pid in workers else self._rng.choice(workers)
            self._workers.pop(worker).kill()
        is_hit = (victim != "worker" or not worker) and self._kill_coordinator()
        if is_hit or worker:
            victim = "worker" if not is_hit else "both" if worker else "coordinator"
            self.kills.append(Kill(checkpoint.split()[0], victim, worker, checkpoint))

    def _kill_coordinator(self):
        if not self._coordinator.is_alive():
            return False
        self._coordinator.kill()
        self._coordinator.join()
        return self._coordinator.exitcode == -signal.SIGKILL

    def _living_workers(self):
        return [pid for pid, it in self._workers.items() if it.is_running() and is_alive(pid)]

    def _may_lose(self):
        """A design whose worker dies four times is failed on purpose, as if out of memory."""
        cases = self._path.with_suffix(".results")
        return all(
            any(found and not found.failure for found in map(Outcome.find, attempts))
            for attempts in (third.parent.glob(f"{third.stem}*") for third in cases.glob("*/*.3"))
        )
