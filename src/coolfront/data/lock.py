"""One coordinator for each results folder, also where several hosts share the folder.

`flock` is local to a host on some shared file systems. So the coordinator also holds a claim: a
file, created exclusively, that names its host and process and carries its heartbeat.
"""

import os
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from filelock import SoftFileLease

from coolfront.errors import CoolfrontError
from coolfront.processes.folder import LOCK_FILE
from coolfront.processes.heartbeat import BEAT_SECONDS, EXPIRY_SECONDS, any_changes
from coolfront.processes.host_lock import host_lock

CLAIM_FILE = ".claim"

# A living coordinator's heartbeat shows within this time.
_GLANCE_SECONDS = 5 * BEAT_SECONDS


class StudyLock:
    def __init__(self, directory: Path) -> None:
        self._directory, self._claim = directory, directory / CLAIM_FILE
        self._lease = SoftFileLease(
            self._claim,
            lease_duration=EXPIRY_SECONDS,
            heartbeat_interval=BEAT_SECONDS,
            timeout=BEAT_SECONDS / 4,
            thread_local=False,
        )

    @contextmanager
    def held(self, notify: Callable[[str], None]) -> Iterator[None]:
        """A living holder is an error. `notify` is told of the wait for a claim to expire."""
        with ExitStack() as stack:
            try:
                # The wait outlasts the moment for which `is_taken` holds the lock.
                stack.enter_context(host_lock(self._directory / LOCK_FILE, timeout=1))
                stack.enter_context(self._claimed(notify))
            except TimeoutError:
                raise CoolfrontError(
                    f"Another coolfront{self._holder()} is already running the study in "
                    f"{self._directory}. Follow it with `coolfront status`, or stop it first."
                ) from None
            yield

    def check(self) -> None:
        """Raise if the claim is no longer this one's, as after a long suspension."""
        owner = self._lease.owner
        if self._lease.compromise or owner is None or owner.token != self._lease.token:
            raise CoolfrontError(
                f"This coolfront lost its claim on {self._directory}, and stopped so as not to "
                f"write beside another{self._holder()}. Finished runs are kept. Look with "
                "`coolfront status`, and run the same command again if the study is not running."
            )

    def is_taken(self) -> bool:
        """Whether a coordinator is at work, on any host. Nothing is written."""
        try:
            if (self._directory / LOCK_FILE).exists():
                with host_lock(self._directory / LOCK_FILE, timeout=0):
                    pass
        except TimeoutError:
            return True
        except OSError:  # a folder that we may only read
            pass
        if self._lease.owner is None or self._has_died_here():
            return False
        return any_changes(self._claim, within=_GLANCE_SECONDS) and self._claim.exists()

    def is_taken_here(self) -> bool:
        owner = self._lease.owner
        return bool(owner and _host(owner.hostname) == socket.gethostname()) and self.is_taken()

    def interrupt_holder(self) -> None:
        """As Ctrl-C would. A process number may have been reused, so it must have our lock open."""
        if not (owner := self._lease.owner) or not self.is_taken():
            return
        lock = (self._directory / LOCK_FILE).resolve()
        with suppress(psutil.Error):
            if _host(owner.hostname) == socket.gethostname() and owner.pid != os.getpid():
                holder = psutil.Process(owner.pid)
                if any(Path(file.path) == lock for file in holder.open_files()):
                    holder.send_signal(signal.SIGINT if psutil.POSIX else signal.SIGTERM)
                    return
        raise CoolfrontError(f"Another coolfront{self._holder()} runs this study. Stop it there.")

    @contextmanager
    def _claimed(self, notify: Callable[[str], None]) -> Iterator[None]:
        if self._has_died_here():
            self._lease.force_break()
        try:
            hold = self._lease.acquire()
        except TimeoutError:
            self._outwait(notify)
            hold = self._lease.acquire()
        with hold:
            yield

    def _outwait(self, notify: Callable[[str], None]) -> None:
        """Watch another's claim until it shows a heartbeat, is given up or has expired."""
        if any_changes(self._claim, within=_GLANCE_SECONDS):
            return
        if self._lease.owner is None:  # its maker was killed before it could sign
            self._lease.force_break()
            return
        notify(
            f"The coolfront{self._holder()} that was running this study has fallen silent. "
            f"Its claim expires in {EXPIRY_SECONDS:g} s, and this one then takes over."
        )
        any_changes(self._claim, within=EXPIRY_SECONDS)

    def _has_died_here(self) -> bool:
        """The library takes a killed process for alive until its parent has waited for it."""
        owner = self._lease.owner
        if owner is None or _host(owner.hostname) != socket.gethostname():
            return False
        try:
            return psutil.Process(owner.pid).status() == psutil.STATUS_ZOMBIE
        except psutil.Error as error:
            return isinstance(error, psutil.NoSuchProcess)

    def _holder(self) -> str:
        owner = self._lease.owner
        return f" (process {owner.pid} on {_host(owner.hostname)})" if owner else ""


def _host(recorded: str) -> str:
    return recorded.partition("?pidns")[0]  # in a container, the library adds its namespace
