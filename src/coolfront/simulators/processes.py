"""Ending a solver together with everything that it started."""

import os
import signal
import sys
from contextlib import suppress

import psutil


def end_tree(pid: int) -> None:
    """End a worker, its descendants, and those that lost their parent but stayed in its group."""
    with suppress(psutil.NoSuchProcess):
        worker = psutil.Process(pid)
        for child in worker.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
        if sys.platform == "win32":
            worker.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
