"""Telling a broken set-up from a bad design, before the budget is spent on it."""

from pathlib import Path
from textwrap import indent

from coolfront.errors import CoolfrontError
from coolfront.simulators.base import LOG_FILE
from coolfront.simulators.command import DESIGN_FILE, CommandSimulator
from coolfront.simulators.job import log_tail
from coolfront.study.history import History
from coolfront.study.store import Store

FIRST_RUNS = 4


def check_first_runs(history: History, store: Store) -> CoolfrontError | None:
    """The reason to stop, if the first runs all failed or all came back the same."""
    own = [run for run in history.runs if run.solve and not run.excused]
    done = [run for run in own if run.status == "done"]
    failed = [(run, run.solve) for run in own if run.status == "failed" and run.solve]
    if not done and len(failed) >= min(FIRST_RUNS, history.definition.file.search.budget or 1):
        with store.transaction():
            for _, solve in failed:
                store.excuse(solve)
        run, solve = failed[-1]
        account = failure_with_log(run.failure or "", store.directory / (solve.folder or ""))
        return CoolfrontError(
            f"The first {len(failed)} runs all failed, so the study stopped. They cost no budget. "
            f"Mend the cause and run the same command again.\nRun {run.id}: {account}"
        )
    answers = {tuple(run.results[name] for name in history.problem.measured) for run in done}
    is_command = isinstance(history.definition.simulator, CommandSimulator)
    if is_command and len(done) == FIRST_RUNS and len(answers) == 1:
        return CoolfrontError(
            f"The first {FIRST_RUNS} designs all gave the same results, so the solver seems to "
            f"ignore the design. Check that it reads {DESIGN_FILE} or that its files hold "
            "{{ name }} placeholders. If this is right, run the same command again."
        )
    return None


def failure_with_log(failure: str, folder: Path) -> str:
    log = folder / LOG_FILE
    if not log.is_file() or not log.stat().st_size:
        return failure
    return f"{failure}\nThe end of {log}:\n{indent(log_tail(log), '  ')}"
