"""`coolfront run` in a process of its own, which outlives the page and its server."""

import subprocess
import sys
from pathlib import Path

from coolfront.errors import CoolfrontError
from coolfront.study.api import Study

LOG_FILE = "run.log"

_INTERRUPTED = 130
_LAST_CHARACTERS = 4000


class Runner:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._log = Path(LOG_FILE)
        self._was_stopped = False

    @property
    def is_busy(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def failure(self) -> str | None:
        """What the last run said, if it ended in an error."""
        if (
            self._was_stopped
            or not self._process
            or self._process.poll() in (None, 0, _INTERRUPTED)
        ):
            return None
        said = self._log.read_text("utf-8", "replace") if self._log.is_file() else ""
        return said.partition("Error: ")[2][:_LAST_CHARACTERS] or said[-_LAST_CHARACTERS:] or None

    def start(self, study: Study, workers: int | None, retry_failed: bool) -> None:
        if self.is_busy or study.stamp().is_running:
            raise CoolfrontError("The study is running already.")
        command = [sys.executable, "-P", "-X", "utf8", "-m", "coolfront", "run"]
        command += [f"--out={study.out}", *[f"--workers={workers}"] * bool(workers)]
        command += [*["--retry-failed"] * retry_failed, "--", str(study.spec.origin.file)]
        study.out.mkdir(parents=True, exist_ok=True)
        self._log, self._was_stopped = study.out / LOG_FILE, False
        self._log.unlink(missing_ok=True)  # it may be a link
        # Ctrl-C in the server's terminal, or closing it, must not reach hours of CFD.
        flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        with self._log.open("xb") as log:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=flags,
            )

    def stop(self, study: Study) -> None:
        self._was_stopped = True
        if self._process is not None and self.is_busy:
            self._process.terminate()  # it may not have claimed the study yet
        else:
            study.stop()
