"""Ending a solver together with everything that it started, and telling why one ended."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from coolfront.simulators.base import WORKER_FILE, Outcome

_SIGNALS_FROM_OUTSIDE = (1, 2, 9, 15)  # hang-up, interrupt, kill, terminate


def ended(what: str, status: int) -> Outcome:
    """The failure that an exit status stands for. A shell reports signal n as 128 + n."""
    if -status in _SIGNALS_FROM_OUTSIDE or status - 128 in _SIGNALS_FROM_OUTSIDE:
        return Outcome(failure=f"{what} was killed (exit status {status}).", fault="lost")
    return Outcome(failure=f"{what} ended with exit status {status}.")


def end_tree(pid: int) -> None:
    """End a worker, its descendants, and those that lost their parent but stayed in its group."""
    processes = []
    with suppress(psutil.NoSuchProcess):
        worker = psutil.Process(pid)
        # The worker goes first, or it would report the death of its solver as a result.
        processes = [worker] * (pid != os.getpid()) + worker.children(recursive=True)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
    if pid == os.getpid():
        os._exit(1)


def sign(folder: Path) -> None:
    """Leave word of which process works in the folder."""
    (folder / WORKER_FILE).write_text(_identity(os.getpid()), encoding="utf-8")


def end_worker_of(folder: Path) -> None:
    """End the process that signed the folder, if it is still that process and not a namesake."""
    with suppress(FileNotFoundError, ValueError, psutil.Error):
        signature = (folder / WORKER_FILE).read_text(encoding="utf-8")
        if signature == _identity(pid := int(signature.partition(" ")[0])):
            end_tree(pid)


def _identity(pid: int) -> str:
    return f"{pid} {psutil.Process(pid).create_time():.0f}"
