"""The interface of a surrogate: from training data to a predictive distribution.

Shapes: n runs, m designs to forecast, d variables, s draws. Designs are (n, d) or (m, d) arrays as
`Space` encodes them.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from coolfront.arrays import Floats, Mask
from coolfront.problem.response import Response
from coolfront.problem.space import Space

# The quantiles that bound the 90 % predictive interval.
INTERVAL = (0.05, 0.95)
# The number of posterior samples behind a reported interval or probability.
FORECAST_DRAWS = 2048
# A surprising run is no outlier if another within this distance in the unit cube agrees with it.
CONFIRMING_DISTANCE = 0.05
# A residual of more spans than this is an error of unit or typing, which a neighbour may repeat.
GROSS_ERROR = 3.0

# A model needs so many different designs, of the reference or of a guide.
LEAST_DESIGNS = 3

_FORECASTS_AT_ONCE = 256
_MAX_EXPONENT = 300.0
_NEXT_TO_ZERO = 1e-200  # its square is 0


@dataclass(frozen=True)
class Guide:
    """A cheap source's runs of one response. It depends on these `columns` of a design alone.

    The first `early` runs were made before the reference's, and the others beside them.
    """

    name: str
    columns: tuple[int, ...]
    designs: Floats
    values: Floats
    early: int


@dataclass(frozen=True)
class Training:
    """The runs of one response. A trusted run is never treated as an outlier."""

    space: Space
    response: Response
    designs: Floats
    values: Floats
    trusted: Mask
    guides: tuple[Guide, ...] = ()

    @classmethod
    def of(
        cls, space: Space, designs: Floats, values: Floats, response: Response | None = None
    ) -> Self:
        return cls(space, response or Response(), designs, values, np.zeros(len(values), bool))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_positive(self) -> bool:
        """Whether every run is above zero, and forecasts should stay there."""
        return bool(self.values.min() > 0) and not self.response.may_cross_zero

    @property
    def keeps_sign(self) -> bool:
        """Whether no run is on one side of zero, and no forecast should be."""
        response, values = self.response, self.values
        if values.min() > 0 or values.max() < 0:
            return not response.may_cross_zero
        # Runs that reach zero stop there, unless a limit is meant to keep them from passing it.
        has_floor = values.min() == 0 and response.min != 0
        has_ceiling = values.min() < values.max() == 0 and response.max != 0
        return bool(has_floor or has_ceiling) and not response.is_on_a_scale

    @property
    def least(self) -> float:
        """The lowest run, which sets the floor in `unscaled`; 0 if forecasts may go negative."""
        is_kept = self.keeps_sign and self.values.min() >= 0
        return max(float(self.values.min()), _NEXT_TO_ZERO) if is_kept else 0.0

    def rows(self, kept: Any) -> "Training":
        picked = self.designs[kept], self.values[kept], self.trusted[kept]
        return Training(self.space, self.response, *picked, self.guides)


class Distribution(Protocol):
    """The predictive distribution at each of m designs, solver noise included."""

    @property
    def centre(self) -> Floats:
        """The best single forecast, (m,)."""

    def draw(self, quantiles: Floats) -> Floats:
        """(s, m) samples, one for each of s quantile levels in (0, 1)."""


class Surrogate(ABC):
    # The distance from a run, in the unit cube, within which the search is penalised.
    exclusion_radius: ClassVar[float] = 0.03
    # How many designs it forecasts in about a second; 0 if its space is not to be swept at all.
    scan_points: ClassVar[int] = 20_000

    @property
    @abstractmethod
    def kind(self) -> str:
        """Its name in a study and in a saved model."""

    @abstractmethod
    def predict(self, designs: Floats) -> Distribution: ...

    @abstractmethod
    def kriging_believer(self, designs: Floats) -> "Surrogate":
        """The model conditioned on its own predictions at these pending designs.

        The predictions stay as they are, and the variance shrinks near those designs.
        """

    @abstractmethod
    def to_data(self) -> dict[str, Any]:
        """The saved form: plain data that JSON can hold, and any `weights` as safetensors."""

    @classmethod
    @abstractmethod
    def from_data(cls, space: Space, data: dict[str, Any]) -> Self: ...

    @cached_property
    def outliers(self) -> dict[int, float]:
        """The rows that the fit distrusts, worst first, with the values that it expected."""
        return {}

    @property
    def follows_a_guide(self) -> bool:
        """If so, its scales come from the guide, and it is not overconfident with few runs."""
        return False

    def is_unfamiliar(self, designs: Floats) -> Mask:
        """Which designs are unlike the runs, in a way that the ranges of the runs do not show."""
        return np.zeros(len(designs), dtype=bool)

    def details(self, name: str) -> dict[str, Any]:
        """What else a user should be told about the fit of the response of this name."""
        return {}


class Refittable(Surrogate):
    """A surrogate of ordinary variables, which is quick enough to fit again for each fold."""

    kind: ClassVar[str]
    # With more runs than this, a refit for each is too slow and they are held out in folds.
    leave_one_out_up_to: ClassVar[int] = 12
    # With at least so many runs, `surrogate = "auto"` tries it.
    automatic_from: ClassVar[float] = math.inf

    @classmethod
    @abstractmethod
    def fit(cls, training: Training, seed: int = 0) -> Self: ...


def keeping_sign(values: Floats, least: float) -> Floats:
    """The values with a smooth floor, so that a positive response is never forecast at 0.

    It acts below half of the least run. If that run is at zero itself, the floor is sharp and is 0.
    """
    knee = max(least, _NEXT_TO_ZERO) / 2
    return np.where(values < knee, knee**2 / (2 * knee - np.minimum(values, knee)), values)


def unscaled(values: Floats, logged: bool, least: float) -> Floats:
    """From the scale of a fit to the response's own. `least` is 0 where the sign may change."""
    if logged:
        return np.exp(np.clip(values, -_MAX_EXPONENT, _MAX_EXPONENT))
    return keeping_sign(values, least) if least else values


def even_quantiles(count: int) -> Floats:
    """Stratified quantile levels in (0, 1), which need far fewer samples than random ones."""
    return (np.arange(count) + 0.5) / count


def in_parts(designs: Floats) -> list[Floats]:
    """Parts whose posterior samples take little memory."""
    return np.array_split(designs, 1 + len(designs) // _FORECASTS_AT_ONCE)


def interval_of(draws: Floats, centre: Floats) -> Floats:
    """The value, low and high of each design, (3, m), from those of its draws that are finite."""
    ranked = np.array(draws.T, order="C")
    ranked[np.isinf(ranked)] = np.nan
    ranked.sort()
    last = np.maximum(np.isfinite(ranked).sum(axis=1, keepdims=True) - 1, 0)
    low, high = np.take_along_axis(ranked, np.rint(last * INTERVAL).astype(int), axis=1).T
    return np.array([centre, np.fmin(low, centre), np.fmax(high, centre)])


def predictive_interval(model: Surrogate, designs: Floats) -> Floats:
    """One response's value, low and high, (3, m), as a forecast would give them."""
    levels, parts = even_quantiles(FORECAST_DRAWS), map(model.predict, in_parts(designs))
    return np.hstack([interval_of(part.draw(levels), part.centre) for part in parts])
