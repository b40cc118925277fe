"""What tests and the finer mesh, which outrank the simulator, hold against a run."""

from collections.abc import Iterator

import numpy as np

from coolfront.analysis.assessment import Assessment
from coolfront.analysis.evidence.plausibility import is_far_off
from coolfront.analysis.evidence.suspects import unit_slip
from coolfront.analysis.outstanding import finer_checks
from coolfront.data.run import Run, results_of
from coolfront.wording import amount, counted, listed

# A test is seldom made at a run's exact inputs. Within this distance it counts as that design.
_NEARBY = 0.02
_MOST_NAMED = 3


def against_by_tests(assessment: Assessment, run: Run) -> Iterator[str]:
    dataset, problem, tests = assessment.dataset, assessment.problem, assessment.dataset.tests
    yield from tests.objections
    for test, simulated in dataset.doubted_tests[:_MOST_NAMED]:
        response = problem.responses[test.response]
        there, here = (amount(x, response.unit) for x in (test.value, simulated))
        slip = unit_slip(test.response, response, test.value, simulated, np.inf)
        yield (
            f"The test {test.id} is not used: its {test.response} is {there}, where the simulator "
            f"gives {here}{slip}. Correct it, or list it under `exclude` or `trust`."
        )
    doubted = [test for test, _ in dataset.doubted_tests]
    sound = [test for test in tests.measurements if test not in doubted]
    tested = dict.fromkeys(test.response for test in sound)
    if names := [n for n in tested if n in problem.deciding and n not in dataset.corrected]:
        how = "Simulate a tested design, or make more runs."
        yield f"The tests of {listed(names)} have no simulated result to go by. {how}"
    against = (
        tests.failed,
        [
            (test.id, test.design)
            for test in sound
            if problem.responses[test.response].spare(test.value) < 0
        ],
    )
    for found, what in zip(against, ("is marked as failed", "breaks a limit"), strict=True):
        designs = problem.space.encode(design for _, design in found)
        distances = problem.space.distance_to_nearest(designs, dataset.designs([run]))
        if ids := [key for (key, _), x in zip(found, distances, strict=True) if x <= _NEARBY]:
            how = "If the part was not at fault, list that test under `exclude`."
            yield f"The test {listed(list(dict.fromkeys(ids)))} of this design {what}. {how}"


def against_by_the_finer_mesh(assessment: Assessment, run: Run) -> Iterator[str]:
    check, unsolved = (
        assessment.finer.checks.get(run.id),
        "It has not been solved on the finer mesh",
    )
    if check and check.status == "done":
        yield from _far_off(assessment, run, check)
    elif assessment.dataset.finer_check != "required":
        return
    elif check and check.status == "failed":
        how = "Mend the cause, and run again with --retry-failed."
        yield f"It failed to solve on the finer mesh. {how} The failure: {check.failure}"
    elif check or finer_checks(assessment):
        yield f"{unsolved}. `coolfront run` does that once the search is over."
    else:
        failed = counted(len(assessment.finer.overturned), "run")
        how = "Give the limits a `margin`, or search on the finer mesh."
        yield f"{unsolved}, where {failed} broke a limit. {how}"


def _far_off(assessment: Assessment, run: Run, check: Run) -> Iterator[str]:
    problem, how = assessment.problem, f"Look at the solve in {check.stored[0].folder}."
    runs = results_of(assessment.dataset.having("done"), problem.fitted)
    for key in filter(problem.decides, problem.fitted):
        response, value = problem.fitted[key], check.results.get(key)
        if value is None:
            yield f"The finer mesh gave no {key}. {how}"
        elif is_far_off(response, value, run.results[key], runs[key]):
            there, here = (amount(x, response.unit) for x in (value, run.results[key]))
            both = f"Its {key} is {there} on the finer mesh, and {here} on the default one"
            yield f"{both}, so one of them is wrong. {how}"
