"""Rounds of `run --once` against a stand-in for Slurm, and the batch script run for real."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
from stand_ins import AWKWARD, StandIns, printing, squeue_listing
from studies import calls, function_study, verdict_of, wait_for

from coolfront import CoolfrontError, Study
from coolfront.execution.batch.records import Records
from coolfront.execution.batch.scheduler import Scheduler
from coolfront.processes.control import end_worker_of
from coolfront.processes.outcome import Outcome

CLUSTER = 'strategy = "sample"\n[cluster]\nscheduler = "slurm"\n'
WAITING = "pathlib.Path(__file__).with_name('waiting').touch(); time.sleep(300)"
DOWN = "Unable to contact slurm controller"
LOST_REPLY = "Socket timed out on send/recv operation"


class Cluster:
    """A study whose jobs all get the id 7, and start only when a test starts them."""

    def __init__(self, folder, commands, keys="", extra="pass", budget=8):
        self.commands, self.notices = commands, []
        self.study = function_study(folder, budget, extra, search=CLUSTER + keys)
        commands.reply("sbatch", "Submitted batch job 7\n")
        self.once("PD")

    def once(self, state=None, **options):
        """A round in which squeue gives this state, or has forgotten the job."""
        self.commands.reply("squeue", squeue_listing(*[("7", state, "None")] * bool(state)))
        return Study.load(self.study).run(once=True, watch=self.watch, **options)

    def watch(self, progress):
        self.notices += filter(None, [progress.notice])

    @property
    def folders(self):
        return sorted((self.study.with_suffix(".results") / "cases").iterdir())

    @property
    def first_run(self):
        return verdict_of(self.study).runs[0]

    def start(self, job_id="7"):
        env = {name: text for name, text in os.environ.items() if name != "OMP_NUM_THREADS"}
        script = Records(self.folders[-1]).script
        return subprocess.Popen(["/bin/bash", script], env=env | {"SLURM_JOB_ID": job_id}, cwd="/")


@pytest.fixture
def cluster(tmp_path, tmp_path_factory, monkeypatch):
    commands = StandIns(tmp_path_factory.mktemp("bin"), monkeypatch)
    monkeypatch.setattr(Scheduler, "file_lag_seconds", 0)
    return lambda folder=tmp_path, **options: Cluster(folder, commands, **options)


@pytest.mark.parametrize(("keys", "threads"), [("cores = 4", "1"), ("threads = 3", "3")])
def test_a_job_runs_in_any_folder_with_the_threads_of_one_task(keys, threads, cluster, tmp_path):
    folder = tmp_path / AWKWARD
    jobs = cluster(folder, keys=keys, extra=f"assert os.environ['OMP_NUM_THREADS'] == '{threads}'")
    assert jobs.start().wait() == 0
    assert jobs.once().runs[0].status == "done"


def test_a_job_that_keeps_vanishing_is_retried_three_times_in_all(cluster):
    jobs = cluster()
    for _ in range(4):
        assert jobs.first_run.status == "pending"
        jobs.once()
    assert (jobs.first_run.status, len(jobs.commands.calls("sbatch"))) == ("failed", 4 + 1)
    jobs.once("PD", retry_failed=True)
    jobs.once()
    assert jobs.first_run.status == "pending"


def test_a_solver_that_keeps_being_killed_is_retried_three_times_in_all(cluster):
    jobs = cluster()
    for _ in range(4):
        assert jobs.first_run.status == "pending"
        Outcome(failure="the command was killed.", fault="lost").save(jobs.folders[-1])
        jobs.once("CD")
    assert jobs.first_run.failure == "the command was killed."


def test_what_the_cluster_does_is_never_charged_to_the_design(cluster, monkeypatch):
    monkeypatch.setattr("coolfront.study.running.dispatch._FIRST_PAUSE_SECONDS", 0)
    jobs = cluster()
    for state in ("NF", "PR", "NF", "PR", "NF"):
        jobs.once(state)
    with pytest.raises(CoolfrontError, match=r"(?s)cost no budget.*the cluster ended"):
        jobs.once("NF")
    for later in ("PD", "NF", "CA", "CA", "CA"):
        jobs.once(later)
    assert jobs.first_run.status == "pending"


@pytest.mark.parametrize("last_signal", [signal.SIGTERM, signal.SIGKILL])
def test_a_walltime_is_known_after_the_scheduler_forgot_the_job(last_signal, cluster):
    jobs = cluster(keys='walltime = "1 s"', extra=WAITING)
    job, folder = jobs.start(), jobs.folders[0]
    wait_for(Records(folder).overdue.exists)
    wait_for(jobs.study.with_name("waiting").exists)
    job.send_signal(last_signal)
    job.wait()
    end_worker_of(folder)
    jobs.once()
    assert jobs.first_run.failure == "its batch job ran out of walltime."
    assert [folder.name for folder in jobs.folders] == ["0001", "0002"]


@pytest.mark.parametrize(
    ("sent", "expected", "cause"),
    [
        (signal.SIGTERM, "pending", "cancelled or killed (SIGTERM)"),
        (signal.SIGUSR2, "failed", "ran out of walltime."),
        (signal.SIGXCPU, "failed", "ran out of CPU time."),
    ],
)
def test_a_job_that_was_signalled_says_so_and_needs_no_wait(
    sent, expected, cause, cluster, monkeypatch
):
    monkeypatch.setattr(Scheduler, "file_lag_seconds", 1e6)
    jobs = cluster(extra=WAITING)
    job = jobs.start()
    wait_for(jobs.study.with_name("waiting").exists)
    job.send_signal(sent)
    assert job.wait() == 128 + sent
    jobs.once()
    assert (jobs.first_run.status, len(jobs.folders)) == (expected, 2)
    assert cause in (jobs.first_run.failure or jobs.notices[1])


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("*** JOB 7 ON n1 CANCELLED AT 2026-01-05T10:00:00 DUE TO TIME LIMIT ***", "failed"),
        ("Detected 1 oom_kill event in StepId=7.batch.", "failed"),
        ("*** JOB 7 ON n1 CANCELLED AT 2026-01-05T10:00:00 ***", "pending"),
    ],
)
def test_slurms_last_words_in_the_log_count(said, expected, cluster):
    jobs = cluster()
    (jobs.folders[0] / "batch.txt").write_text(f"slurmstepd: error: {said}\n")
    assert jobs.once().runs[0].status == expected


def test_the_schedulers_word_is_kept_while_a_result_may_still_show(cluster, monkeypatch):
    monkeypatch.setattr(Scheduler, "file_lag_seconds", 1e6)
    jobs = cluster()
    assert jobs.once("OOM").runs[0].status == "pending"
    os.utime(Records(jobs.folders[0]).ending, (0, 0))
    assert jobs.once().runs[0].failure == "its batch job ran out of memory (OUT_OF_MEMORY)."


def test_a_scheduler_that_is_down_ends_no_job(cluster):
    jobs = cluster()
    jobs.commands.reply("squeue", err="Unable to contact slurm controller", status=1)
    Study.load(jobs.study).run(once=True)
    assert (jobs.first_run.status, len(jobs.folders)) == ("pending", 1)


def test_a_round_that_cannot_submit_leaves_its_runs_for_the_next(cluster, cli):
    jobs = cluster()
    jobs.commands.reply("sbatch", err=DOWN, status=1)
    jobs.study.write_text(jobs.study.read_text().replace(CLUSTER, CLUSTER + "max_running = 3\n"))
    reply = cli("run", jobs.study, "--once")
    assert (reply.status, reply.err.count(DOWN), DOWN in reply.out) == (0, 1, False)
    assert len(jobs.commands.calls("sbatch")) == 1 + 1
    jobs.commands.reply("sbatch", "Submitted batch job 7\n")
    assert {run.status for run in jobs.once("PD").runs} == {"pending"}
    assert [folder.name for folder in jobs.folders] == ["0001", "0002", "0003"]
    assert jobs.notices == [f"Run {n} was submitted as job 7 (cases/000{n})." for n in (1, 2, 3)]


def test_a_job_whose_reply_was_lost_is_joined_once_it_starts(cluster, tmp_path):
    jobs = cluster(budget=1)
    jobs.commands.reply("sbatch", err=LOST_REPLY, status=1)
    jobs.once("CA")
    assert jobs.notices[-1].endswith(f"in the next round.\n{LOST_REPLY}")
    Records(jobs.folders[-1]).claim.write_text("8")
    jobs.commands.reply("squeue", squeue_listing(("8", "R", "None")))
    Study.load(jobs.study).run(once=True, watch=jobs.watch)
    assert jobs.notices[-1] == "Run 1 was submitted as job 8 (cases/0001.2)."
    assert len(jobs.commands.calls("sbatch")) == 2


def test_a_study_waits_out_outages_and_a_hold_and_tells_of_each_once(cluster, monkeypatch):
    monkeypatch.setattr(Scheduler, "poll_seconds", 0)
    monkeypatch.setattr("coolfront.study.running.loop._PATIENCE_SECONDS", 0)
    jobs = cluster(budget=1)

    def in_turn(command, *replies):
        before = len(jobs.commands.calls(command))
        count = f'mapfile calls < "$0.calls"; case $((${{#calls[@]}} - {before})) in'
        cases = "".join(f" {n}) {reply};;" for n, reply in enumerate(replies, 1))
        jobs.commands.script(command, f"{count}{cases} esac")

    down = printing(err=DOWN, status=1)
    held = printing(squeue_listing(("8", "PD", "JobHeldAdmin")))
    script = shlex.quote(str(Records(jobs.folders[0].with_name("0001.2")).script))
    solved = f"SLURM_JOB_ID=8 /bin/bash {script}; {printing(squeue_listing())}"
    in_turn("sbatch", down, down, printing("Submitted batch job 8\n"))
    in_turn("squeue", printing(squeue_listing(("7", "CA", "None"))), down, down, held, held, solved)
    assert [run.status for run in Study.load(jobs.study).run(watch=jobs.watch).runs] == ["done"]
    expected = [
        r"Run 1 was submitted as job 7 \(cases/0001\)",
        r"Run 1 will be submitted again.* was cancelled",
        rf"The scheduler is unreachable.* until it answers.\n{DOWN}",
        r"Run 1 was submitted as job 8 \(cases/0001.2\)",
        rf"The scheduler cannot be asked.*\n{DOWN}",
        r"Job 8 \(cases/0001.2\) is held up.*JobHeldAdmin",
    ]
    for pattern, notice in zip(expected, jobs.notices, strict=True):
        assert re.match(pattern, notice)


def test_a_run_that_is_cancelled_every_time_fails_by_that_name(cluster):
    jobs = cluster()
    for _ in range(4):
        Outcome(failure="the command was killed.", fault="lost").save(jobs.folders[-1])
        jobs.once("CA")
    assert jobs.first_run.failure == "its batch job was cancelled (CANCELLED)."
    assert sum("submitted again" in notice for notice in jobs.notices) == 3


def test_of_two_jobs_for_one_folder_the_first_to_start_is_followed(cluster, tmp_path):
    jobs = cluster()
    Records(jobs.folders[0]).claim.write_text("6")
    assert (jobs.start("7").wait(), calls(tmp_path)) == (0, [])
    jobs.commands.reply("squeue", squeue_listing(("6", "R", "None"), ("7", "CD", "None")))
    Study.load(jobs.study).run(once=True)
    assert len(jobs.folders) == 1


def test_a_job_that_cannot_start_stops_the_study_at_no_cost(cluster):
    jobs = cluster()
    jobs.once("F")  # the cause may have been mended since the last round
    (jobs.folders[-1] / "batch.txt").write_text("python: No such file or directory\n")
    with pytest.raises(CoolfrontError, match=r"(?s)cost no budget.*No such file"):
        jobs.once("F")


def test_a_walltime_too_short_for_every_run_stops_cron_until_it_is_mended(cluster):
    jobs = cluster()
    for _ in range(10):
        with suppress(CoolfrontError):
            jobs.once("TO")
    with pytest.raises(CoolfrontError, match=r"(?s)--retry-failed.*walltime"):
        jobs.once()
    assert len(jobs.commands.calls("sbatch")) == 4
    jobs.once("PD", retry_failed=True)
    assert len(jobs.commands.calls("sbatch")) == 5


def test_a_design_of_the_users_own_revives_a_study_that_cron_has_stopped(cluster):
    jobs = cluster(budget=1)
    with pytest.raises(CoolfrontError, match="Every run so far failed"):
        jobs.once("TO")
    jobs.once("PD", tries=[{"width": 3, "speed": 0.5}])
    assert len(jobs.commands.calls("sbatch")) == 2


def test_a_job_from_before_there_were_records_is_followed_and_can_start(cluster):
    jobs = cluster()
    (folder,) = jobs.folders
    shutil.rmtree(Records(folder).directory)
    subprocess.run([sys.executable, "-m", "coolfront.execution.batch", folder, "1"], check=True)
    assert jobs.once().runs[0].status == "done"
