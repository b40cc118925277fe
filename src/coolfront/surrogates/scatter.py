"""Tolerance analysis: a design's yield and worst corners, with uniform scatter.

Each prediction starts from the run's own results: the model adds only the change across the
scatter.
"""

from functools import cache

import numpy as np

from coolfront.arrays import Floats
from coolfront.problem.problem import Results
from coolfront.problem.service import Scenario
from coolfront.surrogates.forecaster import Forecaster

_PARTS = 512
_DRAWS = 256
# Beside each limit's worst corner, any is solved that has this probability of breaking a limit.
_LEAST_RISK = 0.02
_MOST_RISKY = 8


def yield_of(model: Forecaster, design: Floats, results: Results | None = None) -> float:
    """The yield: the fraction of manufactured parts that meet every limit at every condition."""
    problem = model.problem
    parts = problem.displaced(design[None], _even_scatter(len(problem.toleranced)))
    forecast = model.centre(parts)
    offsets = _offsets(model, design, results)
    measured = {key: forecast[key] + offset for key, offset in offsets.items()}
    return float(problem.feasible(problem.complete(parts, measured)).mean())


def yields_of(model: Forecaster, designs: Floats) -> Floats:
    """The yield of each design. Parts are drawn only for those whose scatter nears a limit."""
    problem, centre, scatter = model.problem, model.centre(designs), model.scatter(designs)
    is_clear, is_beyond = problem.feasible(centre), np.zeros(len(designs), dtype=bool)
    for name, response in problem.limits.items():
        for key in problem.keys_of(name).values():
            slack, (below, above) = response.slack(centre[key]), scatter[key]
            is_clear &= slack > above - below
            is_beyond |= slack < below - above
    yields = is_clear.astype(float)
    for row in np.flatnonzero(~is_clear & ~is_beyond):
        yields[row] = yield_of(model, designs[row])
    return yields


def worst_corners(model: Forecaster, design: Floats, results: Results) -> list[Scenario]:
    """The solves that would show whether the design holds across its scatter."""
    problem = model.problem
    parts = problem.displaced(design[None], problem.offsets(problem.every_corner("")))
    posterior, offsets = model.sample_posterior(parts, _DRAWS), _offsets(model, design, results)
    centre, draws = (
        problem.complete(parts, {key: forecast[key] + offset for key, offset in offsets.items()})
        for forecast in posterior
    )
    found: list[Scenario] = []
    risks: dict[Scenario, float] = {}
    for name, response in problem.limits.items():
        slacks: dict[Scenario, float] = {}
        for condition, key in problem.keys_of(name).items():
            corners = problem.every_corner(condition)
            slacks |= dict(zip(corners, response.slack(centre[key]), strict=True))
            breaking = 1 - (response.slack(draws[key]) >= 0).mean(0)
            for corner, risk in zip(corners, breaking, strict=True):
                risks[corner] = max(risks.get(corner, 0), risk)
        found.append(min(slacks, key=slacks.__getitem__))
    risky = sorted((at for at in risks if risks[at] >= _LEAST_RISK), key=lambda at: -risks[at])
    return list(dict.fromkeys(found + risky[:_MOST_RISKY]))


def _offsets(model: Forecaster, design: Floats, results: Results | None) -> dict[str, Floats]:
    forecast = model.centre(design[None])
    return {key: (results or forecast)[key] - forecast[key] for key in model.surrogates}


@cache
def _even_scatter(count: int) -> Floats:
    from scipy.stats import qmc  # slow to import

    return np.asarray(2 * qmc.Sobol(count, rng=0).random(_PARTS) - 1)
