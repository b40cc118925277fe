"""What a few more runs are expected to add, which decides the advice to stop or go on."""

from collections.abc import Sequence
from dataclasses import replace

from coolfront.search.refine import refine
from coolfront.search.strategy import Proposal, Situation

RUNS_AHEAD = 3
# More runs are advised while the next few are expected to add this share of the front.
WORTHWHILE = 0.02


def prospects(situation: Situation) -> list[Proposal]:
    """The next few runs, if there were a budget for them."""
    unlimited = replace(situation, settings=situation.settings.model_copy(update={"budget": None}))
    if situation.can_forecast:
        vars(unlimited)["forecaster"] = situation.forecaster
    return refine(unlimited, RUNS_AHEAD)


def expected_of(gains: Sequence[float | None]) -> float:
    """The share of the front that the next few runs should add together."""
    return float(sum(gain or 0 for gain in gains[:RUNS_AHEAD]))
