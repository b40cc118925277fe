"""The interface of a strategy: from a search state to proposals."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from coolfront.arrays import Floats, Mask, unique_rows
from coolfront.data.trial import Role
from coolfront.errors import EntryError
from coolfront.problem.entry import Entry
from coolfront.problem.problem import Problem, Results
from coolfront.search.errors import Errors, error_model
from coolfront.search.sampling import Plan, random_designs
from coolfront.surrogates.base import LEAST_DESIGNS, Training
from coolfront.surrogates.forecaster import Forecaster


class SearchSettings(Entry):
    budget: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    strategy: str = "refine"
    initial: Plan | None = None
    batch: Annotated[int, Field(ge=1, le=100)] | None = None
    verify: Annotated[int, Field(ge=0, le=100)] | None = None
    optimizer: Literal["scan", "nsga2", "mopso", "hdcpo"] | None = None
    grid: Annotated[int, Field(ge=2, le=100_001)] | None = None
    cost: str | None = None
    stop_early: bool = False

    @model_validator(mode="after")
    def _can_stop(self) -> Self:
        if self.stop_early and self.strategy == "sample":
            raise EntryError(("stop_early",), "a sample makes all its runs. Remove this key.")
        return self

    @property
    def verify_count(self) -> int:
        if self.budget is None:
            return 0
        return min(self.budget // 8, 3) if self.verify is None else min(self.verify, self.budget)


class Learner:
    """How a search state comes by its model. This one fits the surrogates anew, which is quick."""

    forecasts_initial_runs = True  # if not, no model is made for their sake

    def can_forecast(self, state: "SearchState") -> bool:
        return state.is_guided or len(unique_rows(state.designs)[0]) >= LEAST_DESIGNS

    def fit(self, state: "SearchState") -> Forecaster:
        return Forecaster.fit(state.problem, state.designs, state.trainings, state.seed)


@dataclass(frozen=True)
class SearchState:
    """What is known when designs are chosen.

    `designs` and `results` are the finished runs that the model may learn from. Each of the
    `trainings` begins with those, and goes on with corners and half-filled rows. `pending` runs are
    under way or held back from a frozen model. `failed` runs warn of a region; `skipped` designs
    are not to be proposed. `spent` counts against the budget, and `refined` of those had the role
    `refine`. `still_learning` says that runs are under way which the model should see before it is
    frozen. `discounted` lists the finished runs that train the model but cannot be recommended,
    such as those that failed at a corner. `errors` says how far each run's limited responses may
    be from the truth, where that is known.
    """

    problem: Problem
    settings: SearchSettings
    strategy: "Strategy"
    seed: int
    designs: Floats
    results: Results
    trainings: Mapping[str, Training]
    pending: Floats
    failed: Floats
    skipped: Floats
    spent: int
    refined: int = 0
    still_learning: bool = False
    discounted: tuple[int, ...] = ()
    errors: Results = field(default_factory=dict)
    learner: Learner = field(default_factory=Learner)

    @property
    def plan(self) -> Plan:
        return self.settings.initial or self.strategy.initial

    @property
    def left(self) -> float:
        return np.inf if self.settings.budget is None else self.settings.budget - self.spent

    @property
    def taken(self) -> Floats:
        return np.vstack([self.designs, self.pending, self.failed, self.skipped])

    @property
    def is_guided(self) -> bool:
        """Whether guides forecast every deciding response, even before the first run."""
        deciding = [rows for key, rows in self.trainings.items() if self.problem.decides(key)]
        return bool(deciding) and all(r.guides and r.response.kind == "gp" for r in deciding)

    @cached_property
    def typical(self) -> Results:
        """Results that show each response's span: the credible runs', and forecasts if too few."""
        known = {key: values[self.credible] for key, values in self.results.items()}
        if not self.is_guided or len(self.designs) >= len(self.problem.space) + 2:
            return known
        designs = random_designs(
            self.problem, len(self.problem.space) + 2, np.random.default_rng(0)
        )
        forecasts = self.forecaster.centre(designs)
        return {key: np.append(values, forecasts[key]) for key, values in known.items()}

    @property
    def can_forecast(self) -> bool:
        return self.learner.can_forecast(self)

    @cached_property
    def forecaster(self) -> Forecaster:
        return self.learner.fit(self)

    def with_model_of(self, other: "SearchState") -> Self:
        """Take over the fit of a state with the same runs."""
        if other.can_forecast:
            vars(self)["forecaster"] = other.forecaster
        return self

    @cached_property
    def error_model(self) -> Errors:
        return error_model(self.problem.space, self.designs, self.errors)

    @property
    def credible(self) -> Mask:
        """The finished runs that are no outlier in any deciding response."""
        models = self.forecaster.deciding.surrogates.values()
        outliers = [row for model in models for row in model.outliers]
        return ~np.isin(np.arange(len(self.designs)), outliers)

    def rng(self) -> np.random.Generator:
        """Random numbers that depend on the seed and the step alone, so a resumed study repeats."""
        return np.random.default_rng([self.seed, len(self.taken)])


@dataclass(frozen=True)
class Proposal:
    """A design to run, with its role and the reason that the user is given.

    `improvement` is its acquisition value: the expected hypervolume improvement, as a fraction of
    the predicted front's hypervolume. It is stored and shown as `gain`.
    """

    design: Floats
    role: Role
    why: str
    improvement: float | None = None


@dataclass(frozen=True)
class Strategy:
    """`propose` is asked for up to so many. It gives none when it must wait, or has none left."""

    propose: Callable[[SearchState, int], list[Proposal]]
    initial: Plan = "lhs"
    surrogate: str | None = None  # for the responses that name none
    optimises: bool = True  # or else it only samples, and no forecasts are stored
    learns_from_checks: bool = True  # whether verification runs ever train the model
    scans: bool = False  # whether the verdict shows the predicted front
    takes_images: bool = False  # the search over shapes then proposes in its place
