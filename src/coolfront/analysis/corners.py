"""Whether runs hold across their tolerances, and the solves that are needed to know."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from coolfront.analysis.evidence.evidence import Evidence
from coolfront.arrays import Floats
from coolfront.data.corners import fails_at, results_at, returned, unsolved
from coolfront.data.run import Run, judged_results
from coolfront.problem.problem import Problem
from coolfront.problem.service import Scenario, scattered, tightest
from coolfront.search.strategies.sample import needs_first_runs
from coolfront.surrogates.scatter import worst_corners


def judged(evidence: Evidence, runs: list[Run]) -> dict[str, Floats]:
    """The runs' results, and each limited response at its tightest across the tolerances.

    That is a forecast until a run's worst corners are solved, or one has broken a limit. What
    tests and the finer mesh have shown is included.
    """
    problem, state = evidence.problem, evidence.state
    results = judged_results(runs, problem.keys)
    results |= {scattered(name): results[name].copy() for name in problem.limits}
    if state.can_forecast:
        results = state.forecaster.across_scatter(evidence.dataset.designs(runs), results)
    for row, run in enumerate(runs):
        if returned(run) and (fails_at(problem, run) or not unchecked(evidence, run)):
            found = [run.judged, *(results_at(problem, run, at) for at in returned(run))]
            for key, value in problem.tightest_of(*found).items():
                results[key][row] = value
    for name, response in problem.limits.items() if evidence.finer.losses else ():
        values, loss = results[scattered(name)], evidence.finer.loss(runs, name)
        results[scattered(name)] = tightest(response, [values - loss, values + loss])
    return results


def unchecked(evidence: Evidence, run: Run) -> list[Scenario]:
    """The run's worst corners that have no result yet. A model of under three runs knows none."""
    problem, dataset, state = evidence.problem, evidence.dataset, evidence.state
    if not problem.needs_corners:
        return []
    if state.can_forecast:
        results = judged_results([run], problem.keys)
        wanted = worst_corners(state.forecaster, dataset.designs([run])[0], results)
        # The model knows nothing of solves that failed, so their corners are tried as well.
        wanted += [scenario for other in dataset.runs for scenario in unsolved(other)]
    else:
        by_condition = map(problem.every_corner, problem.condition_names)
        wanted = [scenario for same in zip(*by_condition, strict=True) for scenario in same]
    return [at for at in _distinct(problem, run, wanted) if at not in returned(run)]


def probes(evidence: Evidence) -> list[tuple[Run, Scenario]]:
    """A corner of a good run for each toleranced constant, whose effect no design can show."""
    problem, wanted = evidence.problem, []
    if not evidence.training or needs_first_runs(evidence.state):
        return []
    tried = defaultdict(list)
    for solve in (o for run in evidence.dataset.runs for o in run.corners.values()):
        for name, _ in solve.scenario.corner:
            tried[name, solve.scenario.condition].append(solve.status)
    run = max(reversed(evidence.training), key=lambda run: (not unsolved(run), bool(run.feasible)))
    for name, condition in product(problem.toleranced_constants, problem.condition_names):
        if tried[name, condition] in ([], ["failed"]):  # one that failed gets a second try
            wanted += _distinct(problem, run, [Scenario(condition, ((name, 1),))])
    return [(run, scenario) for scenario in wanted if not run.has_asked(scenario)]


def _distinct(problem: Problem, run: Run, scenarios: Iterable[Scenario]) -> list[Scenario]:
    """Without the moves that leave this design as it is."""
    found = (
        scenario.moved((name, dict(scenario.corner)[name]) for name in moved)
        for scenario in scenarios
        if (moved := problem.moved(run.design, scenario))
    )
    return list(dict.fromkeys(found))
