"""Whether the model is good enough to be believed when it expects little of further runs."""

from typing import NamedTuple

import numpy as np

from coolfront.analysis.assessment import Assessment
from coolfront.problem.problem import Results
from coolfront.search.lookahead import RUNS_AHEAD, WORTHWHILE
from coolfront.search.objectives import Objectives

# A miss of this many times the gain that is ruled out could hide such a gain.
_FAR_LARGER = 3


class Miss(NamedTuple):
    goal: str
    size: float


def recent_miss(assessment: Assessment, objectives: Objectives, front: Results) -> Miss | None:
    """A goal whose last forecasts were off by far more than a worthwhile gain, if there is one.

    Those runs lie where the search looks. A held-out error is mostly that of the poorest designs.
    """
    state, selection = assessment.state, assessment.selection
    done = assessment.dataset.having("done")
    runs = [run for run in done if run.forecast and run.id not in assessment.held_off][-RUNS_AHEAD:]
    if not (runs and selection.recommended and assessment.problem.goals):
        return None
    scales = objectives.front_scales(objectives.costs(front)[objectives.on_target(front)])
    for (name, goal), scale in zip(objectives.goals.items(), scales, strict=True):
        forecasts = [(run.forecast.intervals.get(name), run) for run in runs if run.forecast]
        misses = [abs(found.value - run.results[name]) for found, run in forecasts if found]
        noise = goal.noise(np.array(selection.recommended.results[name]), state.results[name])
        if misses and np.median(misses) > _FAR_LARGER * max(WORTHWHILE * scale, float(noise)):
            return Miss(name, float(np.median(misses)))
    return None
