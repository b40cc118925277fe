"""From a strategy's proposals to trials, each with its forecast."""

from dataclasses import replace

import numpy as np

from coolfront.arrays import Floats
from coolfront.data.trial import Trial
from coolfront.problem.service import biased
from coolfront.search.strategy import Proposal, SearchState
from coolfront.surrogates.base import FORECAST_DRAWS
from coolfront.surrogates.forecaster import Forecast


def suggest(state: SearchState, count: int) -> list[Trial]:
    return trials_of(state, state.strategy.propose(state, count))


def trials_of(state: SearchState, proposals: list[Proposal]) -> list[Trial]:
    is_sampling = not state.strategy.optimises or (
        not state.learner.forecasts_initial_runs and all(p.role == "initial" for p in proposals)
    )
    has_forecasts = proposals and not is_sampling and state.can_forecast
    designs = np.array([proposal.design for proposal in proposals])
    forecasts: list[Forecast | None] = [None] * len(proposals)
    if has_forecasts:
        forecasts = [*state.forecaster.forecast(designs)]
    if has_forecasts and any(biased(name) in state.errors for name in state.problem.limits):
        chances = zip(forecasts, _chances_with_bias(state, designs), strict=True)
        forecasts = [forecast and replace(forecast, chance=p) for forecast, p in chances]
    return [
        Trial(state.problem.space.decode(p.design), p.role, p.why, forecast, p.improvement)
        for p, forecast in zip(proposals, forecasts, strict=True)
    ]


def _chances_with_bias(state: SearchState, designs: Floats) -> list[float]:
    """Of meeting the limits with what tests and the finer mesh add to the simulator's results."""
    problem, allowances = state.problem, state.error_model(designs)
    biases = dict(allowances) | dict.fromkeys(
        allowances.keys() & problem.limits, np.zeros(len(designs))
    )
    draws = state.forecaster.sample_posterior(designs, FORECAST_DRAWS).draws
    return list(problem.feasible(problem.allowing_for(draws, biases)).mean(axis=0).tolist())
