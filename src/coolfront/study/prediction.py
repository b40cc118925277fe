"""Forecasts from a saved model for the designs in a table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coolfront.errors import InputError
from coolfront.problem.space import Design
from coolfront.study.columns import label_of, place_of, read_designs
from coolfront.study.verdict import forecast_json
from coolfront.surrogates.forecaster import Forecast, Forecaster
from coolfront.tables import read_table


@dataclass(frozen=True)
class Prediction:
    id: str
    design: Design
    forecast: Forecast
    extrapolates: bool

    def to_json(self) -> dict[str, Any]:
        identity = {"id": self.id, "design": self.design}
        return identity | forecast_json(self.forecast) | {"extrapolates": self.extrapolates}


def predict_table(model: Forecaster, path: Path, sheet: str | None = None) -> list[Prediction]:
    table, space = read_table(path, sheet), model.problem.space
    designs = []
    for row, design in zip(table.rows, read_designs(model.problem, table), strict=True):
        if isinstance(design, InputError):
            raise design
        try:
            space.encode([design])
        except InputError as error:
            raise InputError(f"{place_of(table, row)}: {error}") from error
        designs.append(design)
    rows = space.encode(designs)
    ids = [label_of(table, row) for row in table.rows]
    columns = ids, designs, model.forecast(rows), model.extrapolates(rows).tolist()
    return [Prediction(*fields) for fields in zip(*columns, strict=True)]
