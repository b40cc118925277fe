"""What a run's observations at the corners of its tolerances show."""

import numpy as np

from coolfront.data.run import Run, measured_in
from coolfront.problem.problem import Problem
from coolfront.problem.service import Scenario, worst


def returned(run: Run) -> list[Scenario]:
    """The corners that have come back, with a whole result or a failure."""
    return [at for at, o in run.corners.items() if o.status in ("done", "failed")]


def unsolved(run: Run) -> list[Scenario]:
    """The corners at which the solver failed."""
    return [at for at, observation in run.corners.items() if observation.status == "failed"]


def fails_at(problem: Problem, run: Run) -> list[Scenario]:
    """The corners of a finished run at which a limit broke, or the solver failed."""

    def holds(scenario: Scenario) -> bool:
        found = results_at(problem, run, scenario)
        return bool(problem.feasible({key: np.array(value) for key, value in found.items()}))

    return [scenario for scenario in returned(run) if not holds(scenario)]


def results_at(problem: Problem, run: Run, scenario: Scenario) -> dict[str, float]:
    """Every key of a finished run, with one condition moved to a corner that has come back.

    Tests correct a corner by as much as they do the run.
    """
    if scenario in unsolved(run):
        return dict.fromkeys(problem.keys, np.nan)
    measured = run.results | measured_in(problem, [run.observations[scenario]])
    judged = run.judged
    measured |= {key: measured[key] + judged[key] - run.results[key] for key in run.corrected}
    design = problem.displaced(problem.space.encode([run.design]), problem.offsets([scenario]))
    results = problem.complete(design, {key: np.array([measured[key]]) for key in problem.fitted})
    found = dict(judged)
    for name, [value] in problem.at_condition(results, scenario.condition).items():
        keys = problem.keys_of(name)
        found[keys[scenario.condition]] = float(value)
        found[name] = float(worst(problem.responses[name], [found[key] for key in keys.values()]))
    return found
