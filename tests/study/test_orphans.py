"""A solver that outlives both the coordinator and its worker."""

import os
import signal

import psutil
import pytest
from studies import PLATE, function_study, is_alive, start, wait_for, write

from coolfront import CoolfrontError, Study

SOLVER = """
cd "$(dirname "$0")"
echo $$ >> started
until [ -e go ]; do sleep 0.05; done
echo '{"t_max": 50, "dp": 2}' > "$OLDPWD/results.json"
exit $(cat go)
"""


def started(folder):
    file = folder / "started"
    return [int(pid) for pid in file.read_text().split()] if file.exists() else []


def orphan(study, *, spare_parent):
    """Start the study, and kill the processes between it and its solver."""
    with start("run", study) as coordinator:
        (pid,) = wait_for(lambda: started(study.parent))
        parents = psutil.Process(pid).parents()
        between = parents[: [parent.pid for parent in parents].index(coordinator.pid)]
        coordinator.kill()
    for process in reversed(between[spare_parent:]):
        os.kill(process.pid, signal.SIGKILL)
    return pid


@pytest.fixture
def study(tmp_path):
    write(tmp_path / "run.sh", SOLVER)
    text = PLATE + '[search]\nbudget = 1\n[simulator]\ncommand = ["bash", "run.sh"]\n'
    yield write(tmp_path / "study.toml", text)
    (tmp_path / "go").touch()


def let_go_once_joined(folder):
    """A watcher that lets the solver end only when a new worker has opened the run's log."""

    def is_joined():
        workers = psutil.Process().children()
        return any(f.path.endswith("log.txt") for worker in workers for f in worker.open_files())

    def watch(progress):
        if not (folder / "go").exists():
            wait_for(is_joined)
            (folder / "go").touch()

    return watch


@pytest.mark.parametrize("spare_parent", [True, False])
def test_it_is_joined_and_its_result_is_used(study, tmp_path, spare_parent):
    pid = orphan(study, spare_parent=spare_parent)
    (run,) = Study.load(study).run(watch=let_go_once_joined(tmp_path)).runs
    assert (run.results, started(tmp_path)) == ({"t_max": 50, "dp": 2}, [pid])


def test_its_exit_status_counts_though_nobody_was_there(study, tmp_path):
    pid = orphan(study, spare_parent=True)
    write(tmp_path / "status", "3").rename(tmp_path / "go")
    wait_for(lambda: not is_alive(pid))
    with pytest.raises(CoolfrontError, match="exit status 3"):
        Study.load(study).run()
    assert started(tmp_path) == [pid]


def test_ctrl_c_ends_it(study):
    def interrupt(progress):
        raise KeyboardInterrupt

    pid = orphan(study, spare_parent=True)
    with pytest.raises(KeyboardInterrupt):
        Study.load(study).run(watch=interrupt)
    wait_for(lambda: not is_alive(pid), seconds=5)


def test_what_a_function_had_started_is_ended_before_the_retry(tmp_path):
    extra = (
        "import subprocess\n    if not os.path.exists('started'): "
        "subprocess.run('echo $$ >> started; exec sleep 120', shell=True)"
    )
    study = function_study(tmp_path, budget=1, extra=extra)
    pid = orphan(study, spare_parent=False)
    assert [run.status for run in Study.load(study).run().runs] == ["done"]
    assert not is_alive(pid)
