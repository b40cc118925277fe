"""Limits that are given relative to the baseline, such as "no hotter than today's plate"."""

import math
from collections.abc import Sequence

from coolfront.data.run import Run
from coolfront.errors import EntryError, at_entry
from coolfront.problem.problem import Problem


def beside_the_baseline(problem: Problem, runs: Sequence[Run], baseline: str | None) -> Problem:
    """The problem with a number for each such limit."""
    known = next((run.judged for run in runs if run.id == baseline and run.results), {})
    responses = dict(problem.responses)
    for name, response in problem.responses.items():
        if not response.of_baseline:
            continue
        keys = "responses", name, next(iter(response.of_baseline))
        if baseline is None:
            raise EntryError(keys, 'there is no baseline. Name a run, as in [data] baseline = "1".')
        results = [known.get(key, math.nan) for key in problem.keys_of(name).values()]
        if not all(map(math.isfinite, results)):
            raise EntryError(
                keys,
                f"the baseline, {baseline}, has no result for {name}: its row is blank, has failed "
                "or is excluded. With a simulator, `coolfront simulate` gives results to fill in.",
            )
        with at_entry(*keys):
            responses[name] = response.beside_baseline(results)
    return problem.replacing(responses=responses)
