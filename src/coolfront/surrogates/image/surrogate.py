"""One response of a trained image network, as a surrogate."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from coolfront.arrays import Floats, Indices, Mask
from coolfront.problem.response import Response
from coolfront.problem.space import Space
from coolfront.surrogates.base import INTERVAL, Surrogate
from coolfront.surrogates.image.reader import read
from coolfront.surrogates.image.split import PART_NAMES, TEST, TRAINING, VALIDATION
from coolfront.surrogates.image.trained import TrainedNetwork
from coolfront.surrogates.scoring import Score

# A label this many half-widths of its 90 % interval from its forecast is an outlier.
_BEYOND_ERROR = 25


@dataclass(frozen=True)
class _Errors:
    network: TrainedNetwork
    name: str
    standardised: Floats
    novelty: Floats
    is_sought: Mask | bool = False

    @property
    def centre(self) -> Floats:
        return self.network.scalings[self.name].outward(self.standardised)

    def draw(self, quantiles: Floats) -> Floats:
        spread = self.network.spread(self.name, self.novelty, quantiles, self.is_sought)
        return self.network.scalings[self.name].outward(self.standardised + spread)


@dataclass(frozen=True)
class ImageSurrogate(Surrogate):
    """One response of a network. `places` maps the study's training runs to its ledger's rows."""

    exclusion_radius: ClassVar[float] = 0.0
    scan_points: ClassVar[int] = 0  # images lie along no axis, and pictures cannot be made up

    space: Space
    network: TrainedNetwork
    name: str
    places: Indices = field(default_factory=lambda: np.empty(0, dtype=int))

    @property
    def kind(self) -> str:
        return self.network.recipe.kind

    def predict(self, designs: Floats) -> _Errors:
        reading = read(self.network, self.space, designs)
        outputs = reading.outputs[:, self._column]
        return _Errors(self.network, self.name, outputs, reading.novelty, reading.is_sought)

    def is_unfamiliar(self, designs: Floats) -> Mask:
        """Which images are unlike the training set, stretched, or partly outside the picture."""
        reading = read(self.network, self.space, designs)
        return np.asarray((reading.novelty > self.network.greatest_novelty) | ~reading.is_whole)

    def kriging_believer(self, designs: Floats) -> Self:
        return self  # a few more runs teach a network of thousands next to nothing

    @property
    def values(self) -> Floats:
        return self.network.ledger.values[:, self._column]

    @cached_property
    def recalled(self) -> _Errors:
        """The predictive distribution at the rows of the ledger, from their stored outputs."""
        ledger, scaling = self.network.ledger, self.network.scalings[self.name]
        standardised = scaling.inward(ledger.forecasts[:, self._column])
        return _Errors(self.network, self.name, standardised, ledger.novelty)

    @cached_property
    def outliers(self) -> dict[int, float]:
        network, recalled = self.network, self.recalled
        misses = np.abs(network.scalings[self.name].inward(self.values) - recalled.standardised)
        widths = network.spread(self.name, recalled.novelty, np.array(INTERVAL[1:]))[0]
        surprise = np.where(self.places < 0, 0, (misses / (widths + 1e-9))[self.places])
        rows = [row for row in np.argsort(-surprise) if surprise[row] > _BEYOND_ERROR]
        return {int(row): float(recalled.centre[self.places[row]]) for row in rows}

    def score(self, response: Response) -> Score:
        """The accuracy: `r2` on the training rows, and the rest on the untouched test rows."""
        parts, values, centre = self.network.ledger.parts, self.values, self.recalled.centre
        seen, test, details = parts == TRAINING, parts == TEST, self.details(self.name)
        if values[test].min() > 0 and not response.may_cross_zero:
            details["percent_error"] = float(100 * np.abs(centre[test] / values[test] - 1).mean())
        held = [x[test] for x in (values, centre, *self.recalled.draw(np.array(INTERVAL)))]
        found = Score.of(self.kind, response, [values[seen], centre[seen]], held)
        return replace(found, details=details)

    @property
    def validation_rmse(self) -> float:
        rows = self.network.ledger.parts == VALIDATION
        return float(np.sqrt(np.mean((self.values - self.recalled.centre)[rows] ** 2)))

    def details(self, name: str) -> dict[str, Any]:
        network, record = self.network, self.network.record
        return {
            "split": dict(zip(PART_NAMES, np.bincount(network.ledger.parts).tolist(), strict=True)),
            "validation_rmse": self.validation_rmse,
            "size": list(network.canvas.size),
            "weights": record.weight_count,
            "epochs": len(record.curves),
            "training_seconds": record.seconds,
            "device": record.device,
            "updates": record.updates,
        }

    def to_data(self) -> dict[str, Any]:
        return {"response": self.name, "weights": self.network.content}

    @classmethod
    def from_data(cls, space: Space, data: dict[str, Any]) -> Self:
        return cls(space, TrainedNetwork.of_content(data["weights"]), data["response"])

    @property
    def _column(self) -> int:
        return list(self.network.scalings).index(self.name)
