"""How far each guide is followed, and how far it is from the reference."""

from dataclasses import dataclass, field

import numpy as np

from coolfront.analysis.assessment import Assessment
from coolfront.data.guides import GuideData
from coolfront.problem.units import is_temperature
from coolfront.search.guiding import GuidePlan
from coolfront.search.sampling import random_designs
from coolfront.surrogates.base import LEAST_DESIGNS
from coolfront.surrogates.guided import GuidedProcess
from coolfront.wording import listed

# A guide with less weight than this is said not to be followed.
FOLLOWED = 0.5
_DESIGNS_COMPARED = 500


@dataclass(frozen=True)
class GuideTrust:
    """By the key of each response that a guide covers: its weight, from 0 to 1, and its error.

    The error is the root mean square over the reference's runs, in the response's unit. Where a
    response is off by a factor, `relative_error` gives it as a fraction too. Until it `is_tested`
    by a few runs, a weight is no more than a hope.
    """

    runs: int
    weight: dict[str, float] = field(default_factory=dict)
    error: dict[str, float] = field(default_factory=dict)
    relative_error: dict[str, float] = field(default_factory=dict)
    is_tested: bool = False


def plan_for(assessment: Assessment, guide: GuideData) -> GuidePlan:
    budget, aims = assessment.settings.budget, assessment.strategy.optimises
    return GuidePlan(assessment.problem, guide, budget, aims, assessment.seed)


def guides_due(assessment: Assessment) -> list[str]:
    """Those with runs to make before the reference's next ones are chosen."""
    return [g.name for g in assessment.dataset.guides if plan_for(assessment, g).is_due]


def trust_in_guides(assessment: Assessment) -> dict[str, GuideTrust]:
    problem, state = assessment.problem, assessment.state
    is_tested = len(state.designs) >= LEAST_DESIGNS
    found = {g.name: GuideTrust(g.finished, is_tested=is_tested) for g in assessment.dataset.guides}
    if not (found and state.can_forecast):
        return found
    rng = np.random.default_rng(state.seed)
    designs = problem.augmented(random_designs(problem, _DESIGNS_COMPARED, rng))
    for key, model in state.forecaster.surrogates.items():
        if not isinstance(model, GuidedProcess):
            continue
        training, weights = state.trainings[key], model.weights(designs)
        training = training.rows(np.delete(np.arange(len(training)), list(model.outliers)))
        for emulator in model.emulators:
            trust = found[emulator.name]
            trust.weight[key] = round(weights[emulator.name], 3)
            if len(training):
                # Where the guide was run at the same designs, its fit need not stand in for it.
                designs_of = training.designs[:, emulator.columns], emulator.process.designs
                is_shared = emulator.process.space.distance_to_nearest(*designs_of) == 0
                own = training.rows(is_shared) if is_shared.any() else training
                misses = emulator.centre(own.designs) - own.values
                trust.error[key] = float(np.sqrt(np.mean(misses**2)))
                if training.is_positive and not is_temperature(training.response.unit):
                    trust.relative_error[key] = float(np.sqrt(np.mean((misses / own.values) ** 2)))
    return found


def notes_on_guides(assessment: Assessment, trusts: dict[str, GuideTrust]) -> list[str]:
    notes = shortcomings(assessment)
    for name, trust in trusts.items():
        ignored = [key for key, weight in trust.weight.items() if weight < FOLLOWED]
        if ignored and trust.is_tested:
            others = any(t.weight.get(k, 0) >= FOLLOWED for t in trusts.values() for k in ignored)
            why = "do not bear it out" + ", or bear out another guide better" * others
            notes.append(
                f"The guide {name} was not followed for {listed(ignored)}: the runs {why}."
            )
    return notes


def shortcomings(assessment: Assessment) -> list[str]:
    """What is known against each guide before any run of the reference."""
    problem, notes, due = assessment.problem, list[str](), guides_due(assessment)
    for guide in assessment.dataset.guides:
        start = f"The guide {guide.name}"
        notes += guide.notes
        if not guide.rows:
            why = "it needs three designs whose results differ"
            notes += [f"{start} has too few results to be of use: {why}."] * (guide.name not in due)
            continue
        seen = {column for rows in guide.rows.values() for column in rows.columns}
        if unseen := [name for j, name in enumerate(problem.variables) if j not in seen]:
            notes.append(f"{start} does not see {listed(unseen)}.{_hint(guide, unseen, 'inputs')}")
        if lacking := [k for k in problem.fitted if problem.decides(k) and k not in guide.rows]:
            hint = _hint(guide, [problem.keys[key] for key in lacking], "outputs")
            notes.append(f"{start} does not cover {listed(lacking)}.{hint}")
        if unused := [key for key in guide.rows if problem.fitted[key].kind not in ("gp", "auto")]:
            notes.append(f'{start} is not used for {listed(unused)}, whose surrogate is not "gp".')
    return notes


def _hint(guide: GuideData, names: list[str], key: str) -> str:
    alike = [f"'{guide.look_alikes[name]}'" for name in names if name in guide.look_alikes]
    return f" If its {alike[0]} is meant, map that under `{key}`." if alike else ""
