"""Where each source's solves are made."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from coolfront.data.observation import REFERENCE
from coolfront.execution.executor import Executor, open_executor
from coolfront.study.spec import StudySpec, guide_source


@contextmanager
def open_executors(
    spec: StudySpec, workers: int | None, scheduler: str | None
) -> Iterator[dict[str, Executor]]:
    """By source. The study's own solver, on any mesh, shares the reference's workers.

    On a cluster, so does a guide that is a command. A model or a function would spend longer in the
    queue than on its solve, so it runs on this machine, unless its section says otherwise.
    """
    cluster, executors = spec.sections.cluster, {}
    wishes = {guide_source(name): guide.cluster for name, guide in spec.sections.guides.items()}
    with ExitStack() as stack:
        if spec.simulator.is_automatic:
            reference = open_executor(spec.simulator, cluster, workers, scheduler)
            executors[REFERENCE] = stack.enter_context(reference)
        is_remote = bool(executors and (cluster or scheduler))
        for source, solver in spec.auxiliaries.items():
            simulator, is_shared = solver.simulator, solver.is_the_reference
            if is_remote and simulator.is_portable:
                wish = wishes.get(source)
                is_shared = is_shared or simulator.reads_monitors if wish is None else wish
            if is_shared:
                executors[source] = executors[REFERENCE]
                continue
            # A solve of one thread needs no licence and little memory, so it may take every core.
            size = workers or (os.cpu_count() if simulator.threads == 1 else 1)
            executors[source] = stack.enter_context(open_executor(simulator, None, size, None))
        yield executors
