"""A trained network with the record of its training, and its form as one safetensors file."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache, partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from coolfront.arrays import Floats, Indices, Mask
from coolfront.surrogates.base import INTERVAL
from coolfront.surrogates.image import require_vision
from coolfront.surrogates.image.canvas import Canvas
from coolfront.surrogates.image.novelty import Novelty, Sought
from coolfront.surrogates.image.recipe import Recipe
from coolfront.surrogates.image.split import VALIDATION
from coolfront.surrogates.image.training_set import ImageTrainingSet, image_of
from coolfront.surrogates.network.scaling import Scaling

# A network's errors have heavy tails: they follow Student's t with about this many degrees.
_FREEDOM = 4
_HEADER = "coolfront"

Groups = dict[str, dict[str, NDArray[Any]]]


@dataclass(frozen=True)
class Ledger:
    """Each row that the network was made with. `values` and `forecasts` are (rows, responses).

    `added` rows came after its first training.
    """

    keys: NDArray[np.int64]
    parts: Indices
    added: NDArray[np.bool_]
    values: Floats
    forecasts: Floats
    novelty: Floats


@dataclass(frozen=True)
class Record:
    """The log of a training. `curves` has each epoch's standardised training and validation MSE."""

    curves: list[list[float]]
    seconds: float
    device: str
    weight_count: int
    updates: int = 0


@dataclass(frozen=True, eq=False)
class TrainedNetwork:
    """A network's weights and provenance. `subject` describes its variables and responses."""

    recipe: Recipe
    subject: dict[str, Any]
    canvas: Canvas
    scalings: dict[str, Scaling]
    record: Record
    ledger: Ledger = field(repr=False)
    novelty: Novelty = field(repr=False)
    weights: dict[str, NDArray[Any]] = field(repr=False)
    sought: Sought | None = field(default=None, repr=False)

    @cached_property
    def typical_novelty(self) -> float:
        return float(np.median(self.ledger.novelty[self.ledger.parts == VALIDATION]))

    @cached_property
    def greatest_novelty(self) -> float:
        """Beyond this, a picture is unlike those of the training set."""
        known = self.ledger.novelty[~self.ledger.added]
        return 1.2 * float(np.quantile(known, 0.995))

    def spread(
        self, name: str, novelty: Floats, quantiles: Floats, is_sought: Mask | bool = False
    ) -> Floats:
        """(quantiles, designs) standardised errors, which are wider for a more novel picture.

        Among the rows that were sought, they are as the latest forecasts of those proved.
        """
        column = list(self.scalings).index(name)
        scale = self._calibration[column] * self._widening(novelty)
        if self.sought is not None:
            scale = np.where(is_sought, _conformal(self.sought.misses.T)[column], scale)
        return np.asarray(stdtrit(_FREEDOM, quantiles)[:, None] * scale)

    @cached_property
    def _calibration(self) -> Floats:
        ledger, rows = self.ledger, self.ledger.parts == VALIDATION
        inward = partial(by_response, Scaling.inward, self.scalings)
        misses = np.abs(inward(ledger.values[rows]) - inward(ledger.forecasts[rows])).T
        return _conformal(misses / self._widening(ledger.novelty[rows]))

    def _widening(self, novelty: Floats) -> Floats:
        return np.clip(novelty / (self.typical_novelty or 1), 0.5, 20)

    @cached_property
    def content(self) -> bytes:
        header = {
            "recipe": self.recipe.model_dump(),
            "subject": self.subject,
            "canvas": asdict(self.canvas),
            "scalings": {name: asdict(scaling) for name, scaling in self.scalings.items()},
            "record": asdict(self.record),
        }
        groups = {
            "ledger": vars(self.ledger),
            "novelty": vars(self.novelty),
            "weights": self.weights,
            "sought": vars(self.sought) if self.sought else {},
        }
        return packed(groups, header)

    @classmethod
    @lru_cache(maxsize=2)  # responses that share a network share its forward passes too
    def of_content(cls, content: bytes) -> Self:
        """Raises ValueError or LookupError if the content is damaged."""
        require_vision()
        groups, header = unpacked(content)
        return cls(
            Recipe.model_validate(header["recipe"]),
            header["subject"],
            Canvas(**header["canvas"] | {"size": tuple(header["canvas"]["size"])}),
            {name: Scaling(**scaling) for name, scaling in header["scalings"].items()},
            Record(**header["record"]),
            Ledger(**groups["ledger"]),
            Novelty(**groups["novelty"]),
            groups["weights"],
            Sought(**groups["sought"]) if "sought" in groups else None,
        )


def _conformal(misses: Floats) -> Floats:
    """The t scale of each response: nine in ten new errors are below this rank of its misses."""
    ranked, count, inside = np.sort(misses), misses.shape[1], INTERVAL[1] - INTERVAL[0]
    rank = min(int(np.ceil((count + 1) * inside - 1e-9)), count)
    # With under nine rows even the largest error marks a lower quantile, so a tail is added.
    marked = min(rank / (count + 1), inside)
    return np.asarray(ranked[:, rank - 1] / stdtrit(_FREEDOM, (1 + marked) / 2))


def by_response(
    convert: Callable[[Scaling, Floats], Floats], scalings: dict[str, Scaling], values: Floats
) -> Floats:
    return np.column_stack(list(map(convert, scalings.values(), values.T)))


def packed(groups: Groups, header: dict[str, Any]) -> bytes:
    """Named groups of arrays, and plain data, as safetensors: never a pickle."""
    from safetensors.numpy import save

    flat = {f"{g}/{n}": np.array(a, order="C") for g, own in groups.items() for n, a in own.items()}
    return bytes(save(flat, {_HEADER: json.dumps(header)}))


def unpacked(content: bytes) -> tuple[Groups, dict[str, Any]]:
    from safetensors import SafetensorError
    from safetensors.numpy import load

    groups: Groups = {}
    try:
        for key, array in load(content).items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = array
    except SafetensorError as error:
        raise ValueError(str(error)) from error
    # The format starts with its header's length, and the library reads that only from files.
    described = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    return groups, json.loads(described["__metadata__"][_HEADER])


def subject_of(training_set: ImageTrainingSet) -> dict[str, Any]:
    others = training_set.space.numeric.variables
    described = {"range", "levels", "choices", "scale", "unit"}
    return {
        "fins": getattr(image_of(training_set.space).variable, "fins", None),
        "variables": [[name, v.model_dump(include=described)] for name, v in others.items()],
        "responses": [[name, r.unit, r.scale] for name, r in training_set.responses.items()],
    }
