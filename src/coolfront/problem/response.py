"""One result of a run, with its goal and limits."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from coolfront.arrays import Floats
from coolfront.errors import InputError, at_entry
from coolfront.problem.architecture import Architecture
from coolfront.problem.entry import Measured
from coolfront.problem.formulas.formula import Scope, compile_formula
from coolfront.problem.reading import Band, Reading
from coolfront.problem.units import conversion, convert, has_offset, is_temperature, tidy

DEFAULT_KIND = "gp"

BASELINE = "baseline"

_UNREACHED = {"min": -1e300, "max": 1e300}
_NOISE_IN_KELVIN = 0.01
_RELATIVE_NOISE = 1e-3


class Response(Measured):
    goal: Literal["min", "max"] | None = None
    min: float | None = None
    max: float | None = None
    margin: Annotated[float, Field(ge=0)] = 0.0
    weight: Annotated[float, Field(gt=0)] = 1.0
    target: float | None = None
    of_baseline: dict[Literal["min", "max"], str] | None = None  # formulas for those limits
    resolution: Annotated[float, Field(ge=0)] | None = None
    formula: str | None = None
    output: str | None = None
    condition: str | None = None
    read: Reading | None = None
    surrogate: str | None = None  # the surrogates check the name
    terms: list[str] | None = None
    q2_tolerance: Annotated[float, Field(ge=0, le=1)] | None = None
    network: Architecture | None = None
    scale: Literal["linear", "log"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _limits_may_follow_the_baseline(cls, given: Any) -> Any:
        """Until the baseline's results are read, such a limit is out of every run's way."""
        if not isinstance(given, Mapping):
            return given
        formulas = {
            key: text
            for key in _UNREACHED
            if isinstance(text := given.get(key), str) and BASELINE in text
        }
        for key, text in formulas.items():
            with at_entry(key):
                _of_baseline(text, 10.0)
        stand_ins = {key: _UNREACHED[key] for key in formulas}
        return {**given, **stand_ins, "of_baseline": formulas} if formulas else given

    @field_validator("read")
    @classmethod
    def _limits_hold_at_all_times(
        cls, read: Reading | None, info: ValidationInfo
    ) -> Reading | None:
        if read is None:
            return None
        given = info.data  # the fields above `read` that are valid
        low, high, margin = given.get("min"), given.get("max"), given.get("margin", 0.0)
        over_time, band = read.over_time, None
        if not read.steady and not over_time:
            if low is not None and high is not None:
                measure = {key: given.get(key) for key in ("difference", "goal")}
                unit = given.get("unit", "")
                band = Band(lowest=low + margin, highest=high - margin, unit=unit, **measure)
            else:
                over_time = "highest" if high is not None else "lowest" if low is not None else None
        return read.model_copy(update={"over_time": over_time, "band": band})

    @model_validator(mode="after")
    def _is_well_posed(self) -> Self:
        if self.lowest > self.highest:
            raise InputError("`min` is above `max`, margin included, so nothing can be feasible.")
        if self.margin and not self.is_limited:
            raise InputError("`margin` tightens a limit, and there is none. Add `min` or `max`.")
        if self.target is not None and not self.goal:
            raise InputError(
                "a `target` is where a goal is good enough. Add `goal`, or use a limit."
            )
        if self.formula is not None and (self.output or self.column or self.read):
            raise InputError(
                "a formula is computed, not read. Remove `column`, `output` or `read`."
            )
        if self.formula is not None and (self.surrogate or self.terms is not None):
            raise InputError("a formula is computed, never fitted. Remove `surrogate` and `terms`.")
        if self.terms is not None and self.surrogate == "gp":
            raise InputError('`terms` belong to a polynomial. Set surrogate = "rsm".')
        if self.of_baseline and self.read and self.read.band:
            raise InputError("two limits on a history must be numbers. Set `over_time` in `read`.")
        if self.read is not None:
            conversion(self.read.unit, self.unit, self.difference)
        return self

    @property
    def awaits_baseline(self) -> bool:
        return any(getattr(self, key) == _UNREACHED[key] for key in self.of_baseline or ())

    def beside_baseline(self, results: list[float]) -> Self:
        """With the limits that follow from the baseline's worst result over the conditions."""
        worst = {"min": min(results), "max": max(results)}
        limits: dict[str, float] = {
            k: _of_baseline(text, worst[k]) for k, text in (self.of_baseline or {}).items()
        }
        if (found := self.model_copy(update=limits)).lowest > found.highest:
            raise InputError("with the baseline's result, `min` is above `max`. Loosen one.")
        return found

    def source(self, name: str) -> str:
        """The simulator's output that this response, called `name`, is taken from."""
        return self.read.key if self.read else self.output or name

    def scaled(self, values: Floats) -> Floats:
        return np.log(np.maximum(values, np.finfo(float).tiny)) if self.scale == "log" else values

    @property
    def named_kind(self) -> str | None:
        """The kind of surrogate that the response names, or that its other keys imply."""
        implied = "network" if self.network else None if self.terms is None else "rsm"
        return implied if self.surrogate is None else self.surrogate

    @property
    def kind(self) -> str:
        return self.named_kind or DEFAULT_KIND

    @property
    def least_runs(self) -> int:
        """Fixed terms and their intercept need a run to spare, or the fit is perfect by force."""
        return 0 if self.terms is None else len(self.terms) + 2

    @property
    def lowest(self) -> float:
        """The least feasible value, with the margin taken off."""
        return -math.inf if self.min is None else self.min + self.margin

    @property
    def highest(self) -> float:
        return math.inf if self.max is None else self.max - self.margin

    @property
    def is_limited(self) -> bool:
        return self.min is not None or self.max is not None

    @property
    def sign(self) -> float:
        """The factor that turns this goal into one to minimise."""
        return -1.0 if self.goal == "max" else 1.0

    @property
    def least_cost(self) -> float:
        """That of the target, beyond which nothing is earned."""
        return -math.inf if self.target is None else self.sign * self.target

    @property
    def may_cross_zero(self) -> bool:
        """Whether zero is an ordinary value, whatever the sign of the results so far."""
        if self.scale == "log":
            return False
        return self.is_on_a_scale or 0 in (self.min, self.max)

    @property
    def is_on_a_scale(self) -> bool:
        """Whether it is a temperature in °C or °F, whose zero means nothing."""
        return has_offset(self.unit) and not self.difference

    def slack(self, values: Floats | float) -> Floats:
        """How far the values are inside the nearer limit; negative outside it."""
        slack = np.minimum(values - self.lowest, self.highest - values)
        return np.where(np.abs(slack) < 1e-12 * np.abs(values), 0.0, slack)  # 3 * 0.1 meets 0.3

    def spare(self, value: float) -> float:
        """The distance to the limit itself, without its `margin`."""
        return float(self.slack(value)) + self.margin

    def noise(self, values: Floats, runs: Floats) -> Floats:
        """The differences, at these values, that are too small to mean anything among the runs."""
        if self.resolution is not None:
            return np.full_like(values, self.resolution)
        if is_temperature(self.unit):
            return np.full_like(values, convert(_NOISE_IN_KELVIN, "K", self.unit, difference=True))
        return _RELATIVE_NOISE * sizes(values, runs)


def _of_baseline(text: str, result: float) -> float:
    try:
        formula = compile_formula(text, Scope({BASELINE: Measured()}), Measured())
    except InputError:
        raise InputError(
            f"'{text}' is no formula of `baseline` and plain numbers. Write it like "
            '"baseline - 2" or "1.1 * baseline", with numbers in the response\'s unit.'
        ) from None
    if not math.isfinite(limit := float(formula({BASELINE: result}))):
        raise InputError(f"'{text}' has no value where the baseline is {result:g}.")
    return tidy(limit)


def sizes(values: Floats, runs: Floats) -> Floats:
    """What a relative change in each value is measured by, whatever offset the runs share.

    That is the value itself, unless zero lies further from the least run than the typical run does,
    as it does for an absolute pressure. The origin is then put that far below the least run.
    """
    distinct = np.unique(np.abs(runs))
    if len(distinct) < 3:
        return np.abs(values)
    typical = max(np.median(distinct) - distinct[0], np.median(np.diff(distinct)))
    return np.asarray(np.minimum(np.abs(values), np.abs(np.abs(values) - distinct[0]) + typical))
