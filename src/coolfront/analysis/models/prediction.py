"""Forecasts for designs that a user asks about."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from coolfront.problem.space import Design
from coolfront.surrogates.forecaster import Forecast, Forecaster
from coolfront.surrogates.scatter import yields_of


@dataclass(frozen=True)
class Prediction:
    id: str
    design: Design
    forecast: Forecast
    extrapolates: bool
    share: float | None = None  # the yield, if there are tolerances
    breaks_a_rule: bool = False

    def to_json(self) -> dict[str, Any]:
        identity = {"id": self.id, "design": self.design}
        share = {} if self.share is None else {"share": self.share}
        flags = {"extrapolates": self.extrapolates} | (
            {"breaks_a_rule": True} if self.breaks_a_rule else {}
        )
        return identity | forecast_json(self.forecast) | flags | share


def predictions(model: Forecaster, designs: Sequence[tuple[str, Design]]) -> list[Prediction]:
    """For designs with their ids."""
    space, ids = model.problem.space, [label for label, _ in designs]
    rows = space.encode(design for _, design in designs)
    columns = ids, map(space.decode, rows), model.forecast(rows), model.extrapolates(rows).tolist()
    yields = yields_of(model, rows).tolist() if model.problem.toleranced else [None] * len(rows)
    broken = (~model.problem.obeys(rows)).tolist()
    return [Prediction(*fields) for fields in zip(*columns, yields, broken, strict=True)]


def forecast_json(forecast: Forecast | None) -> dict[str, Any]:
    if forecast is None:
        return {"forecast": {}, "chance": None}
    return {"forecast": asdict(forecast)["intervals"], "chance": forecast.chance}
