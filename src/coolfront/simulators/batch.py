"""One Slurm, PBS or LSF job for each run, through PSI/J. The jobs outlive the coordinator.

The outcome file in the run's folder is the word that counts. The scheduler is asked only to learn
of jobs that ended without leaving one.
"""

import signal
import sys
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import psij
import psutil
from psij.executors.batch.batch_scheduler_executor import BatchSchedulerExecutorConfig

from coolfront.errors import CoolfrontError
from coolfront.files import replace_file
from coolfront.simulators.base import BATCH_LOG_FILE, JOB_FILE, WORKER_FILE, Outcome
from coolfront.simulators.job import Job, log_tail
from coolfront.simulators.local import LocalPool
from coolfront.simulators.settings import ClusterSettings

_POLL_SECONDS = 20
_FIRST_ANSWER_SECONDS = 10
# A file written on a node can take this long to show on a network drive.
_FILE_LAG_SECONDS = 65
_LOCAL_LAG_SECONDS = 1


@dataclass
class _Entry:
    job: Job
    handle: Any


class BatchQueue:
    def __init__(self, settings: ClusterSettings, directory: Path) -> None:
        self.size, self._settings = settings.max_running, settings
        self._entries: list[_Entry] = []
        self._first_answer = time.monotonic() + _FIRST_ANSWER_SECONDS
        config = None
        if settings.scheduler != "local":
            config = BatchSchedulerExecutorConfig(
                work_directory=directory.resolve() / "batch",
                queue_polling_interval=_POLL_SECONDS,
                initial_queue_polling_delay=1,
            )
        self._executor = psij.JobExecutor.get_instance(settings.scheduler, config=config)

    def submit(self, job: Job, job_id: str | None = None) -> str | None:
        handle = self._submit(job) if job_id is None else self._attach(job_id)
        self._entries.append(_Entry(job, handle))
        return job_id or handle.native_id

    def collect(self, patience: float) -> tuple[Job, Outcome] | None:
        for entry in self._entries:
            # A job that was attached just now has no state until the scheduler first answers.
            while (
                entry.handle.status.state == psij.JobState.NEW
                and time.monotonic() < self._first_answer
            ):
                time.sleep(0.1)
            if outcome := Outcome.find(entry.job.folder) or self._loss(entry):
                self._entries.remove(entry)
                return entry.job, outcome
        time.sleep(patience)
        return None

    def close(self, abort: bool) -> None:
        """Batch jobs are not ours to end: they may have queued for days."""

    def _submit(self, job: Job) -> Any:
        settings = self._settings
        replace_file(job.folder / JOB_FILE, job.to_json())
        options = {f"{settings.scheduler}.{key}": text for key, text in settings.options.items()}
        handle = psij.Job(
            psij.JobSpec(
                name=f"coolfront-{job.folder.name}",
                executable=sys.executable,
                arguments=["-P", "-m", __name__, str(job.folder), str(settings.cores)],
                directory=job.folder,
                stdout_path=job.folder / BATCH_LOG_FILE,
                stderr_path=job.folder / BATCH_LOG_FILE,
                resources=psij.ResourceSpecV1(
                    process_count=settings.cores, node_count=settings.nodes
                ),
                attributes=psij.JobAttributes(
                    duration=timedelta(seconds=settings.walltime_for(job.timeout)),
                    queue_name=settings.queue,
                    account=settings.account,
                    custom_attributes=dict(options),
                ),
            )
        )
        try:
            self._executor.submit(handle)
        except (psij.SubmitException, psij.InvalidJobException, OSError) as error:
            raise CoolfrontError(
                f"{settings.scheduler} did not take the job: {str(error).strip()}\n"
                "Check [cluster], then run the same command again. No run is lost."
            ) from error
        return handle

    def _attach(self, job_id: str) -> Any:
        handle = psij.Job()
        try:
            self._executor.attach(handle, job_id)
        except (psutil.NoSuchProcess, ValueError):  # the local executor looks for a process
            handle.status = psij.JobStatus(psij.JobState.COMPLETED)
        return handle

    def _loss(self, entry: _Entry) -> Outcome | None:
        """Why a job that has ended left no outcome; None while one may still come."""
        status, folder = entry.handle.status, entry.job.folder
        if not status.state.final:
            return None
        if "job status" in (status.message or ""):
            # PSI/J calls every job failed when it cannot reach the scheduler. They still run.
            entry.handle = self._attach(entry.handle.native_id)
            return None
        # The mark makes the wait carry over from one `run --once` to the next.
        mark = folder / ".ended"
        if not mark.exists():
            mark.touch()
        lag = _LOCAL_LAG_SECONDS if self._settings.scheduler == "local" else _FILE_LAG_SECONDS
        if time.time() - mark.stat().st_mtime < lag:
            return None
        log = folder / BATCH_LOG_FILE
        detail = " ".join(
            filter(None, [status.message, log_tail(log, 3) if log.is_file() else None])
        )
        failure = f"its batch job ended as {status.state} without a result. {detail}".strip()
        if status.state != psij.JobState.FAILED:
            return Outcome(failure=failure, fault="lost")
        return Outcome(
            failure=failure, fault="design" if (folder / WORKER_FILE).exists() else "setup"
        )


def _run_in_batch_job(folder: Path, cores: int) -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    pool = LocalPool(1, threads=cores)
    pool.solve(Job.from_json((folder / JOB_FILE).read_bytes())).save(folder)
    pool.close(abort=True)


if __name__ == "__main__":
    _run_in_batch_job(Path(sys.argv[1]), int(sys.argv[2]))
