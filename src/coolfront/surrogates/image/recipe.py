"""How a network is trained: what a study may set, our defaults, and the paper's presets."""

from collections.abc import Collection, Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from coolfront.problem.entry import Entry
from coolfront.surrogates.network.selection import Effort

Optimizer = Literal["muon", "adam", "sgd"]
Device = Literal["auto", "cpu", "cuda", "mps"]
Filters = Annotated[list[Annotated[int, Field(ge=1, le=512)]], Field(min_length=1, max_length=12)]
Neurons = Annotated[list[Annotated[int, Field(ge=1, le=4096)]], Field(min_length=1, max_length=6)]

# By default a network sees each row this often, or fewer if that would pass so many pictures.
_MOST_EPOCHS = 100
_PICTURES_SHOWN = {"sdfnet": 540_000, "cnn": 200_000, "xception": 30_000}

_OURS: dict[str, dict[str, Any]] = {
    "sdfnet": {"optimizer": "muon", "learning_rate": 4e-3, "weight_decay": 0.4}
    | {"patch": 8, "blocks": [2, 2, 1], "slide_by": [1 / 16, 1 / 8], "reads_both_ways": True},
    "cnn": {"optimizer": "adam", "learning_rate": 1e-3},
    "xception": {"optimizer": "adam", "learning_rate": 1e-3},
}
ARCHITECTURES = tuple(_OURS)
# The paper's Tables 4, 5 and 6. It gives no number of epochs.
_PAPER = {"epochs": 100, "as_published": True}
_PRESETS: dict[str, dict[str, Any]] = {
    "paper-cnn": _PAPER
    | {"size": 253, "optimizer": "adam", "learning_rate": 1e-3, "decay": 5e-3, "batch": 128},
    "paper-xception": _PAPER
    | {"size": 506, "optimizer": "sgd", "learning_rate": 1e-3, "batch": 256},
    "paper-xception-five": _PAPER
    | {
        "size": 506,
        "optimizer": "adam",
        "learning_rate": 1e-4,
        "betas": [0.5, 0.997],
        "batch": 256,
    },
}
# How many layouts a search tries, and for what fraction of the epochs.
_TRIALS = {"quick": (4, 0.1), "pruned": (12, 0.25), "full": (40, 1.0)}


class Recipe(Entry):
    """Everything that decides a network's weights, apart from the rows.

    `as_published` means a network for each response, squared errors of its plain values, and a
    rate of `learning_rate / (1 + decay * step)`. Otherwise the rate rises and falls once.

    `slide_by` is in fractions of half the picture: along the stream, where sliding is only nearly
    harmless, and across it. `sdfnet` first reads a `patch` of pixels around every fourth, and its
    stages have so many residual `blocks`. With `mirror`, a network that `reads_both_ways` forecasts
    the mean of a picture and its mirror image. A saved recipe that lacks an entry had its default.
    """

    kind: str
    seed: int
    optimizer: Optimizer
    learning_rate: float
    size: int | None = None
    epochs: int | None = None
    batch: int | None = None
    betas: list[float] = [0.9, 0.999]
    decay: float = 0.0
    weight_decay: float = 0.2
    as_published: bool = False
    train_share: float = 0.8
    mirror: bool = False
    reads_both_ways: bool = False
    slide: bool = False
    slide_by: list[float] = [1 / 32, 3 / 32]
    patch: int = 4
    blocks: list[int] = [1, 1, 1]
    filters: list[int] = [16, 32, 48, 64, 80, 80]
    dense: list[int] = [224]

    def batch_for(self, rows: int) -> int:
        return self.batch or max(16, min(64, rows // 16))

    def epochs_for(self, rows: int) -> int:
        return self.epochs or max(3, min(_MOST_EPOCHS, _PICTURES_SHOWN[self.kind] // rows))


class TrainingSettings(Entry):
    """A study's [training] section."""

    preset: Literal["paper", "paper-cnn", "paper-xception", "paper-xception-five"] | None = None
    size: Annotated[int, Field(ge=16, le=1024)] | None = None
    epochs: Annotated[int, Field(ge=1, le=100_000)] | None = None
    batch: Annotated[int, Field(ge=2, le=4096)] | None = None
    optimizer: Optimizer | None = None
    learning_rate: Annotated[float, Field(gt=0, le=1)] | None = None
    train_share: Annotated[float, Field(ge=0.1, le=0.98)] | None = None
    mirror: bool | None = None
    slide: bool | None = None
    filters: Filters | None = None
    dense: Neurons | None = None
    device: Device = "auto"
    start: str | None = None

    def recipe(
        self, kind: str, seed: int = 0, several_fins: bool = False, symmetries: Collection[str] = ()
    ) -> Recipe:
        """The recipe for a network. `symmetries` may name "mirror" and "slide" as harmless."""
        preset = self.preset
        if preset == "paper" and kind != "sdfnet":
            five = kind == "xception" and several_fins
            preset = "paper-xception-five" if five else f"paper-{kind}"  # type: ignore[assignment]
        defaults = _PRESETS.get(preset or "") or _OURS[kind] | dict.fromkeys(symmetries, True)
        unused = {"preset", "device", "start", *(() if kind == "cnn" else ("filters", "dense"))}
        own = self.model_dump(exclude=unused, exclude_none=True)
        return Recipe(kind=kind, seed=seed, **defaults | own)


def trial_recipes(recipe: Recipe, rows: int, effort: Effort) -> Iterator[Recipe]:
    """The paper's random search: the study's own `cnn`, then layouts within the paper's ranges.

    Those are 4 to 9 stages, 9 to 95 filters, and 3 or 4 dense layers with the output.
    """
    count, fraction = _TRIALS[effort]
    brief = recipe.model_copy(update={"epochs": max(1, round(fraction * recipe.epochs_for(rows)))})
    yield brief
    rng = np.random.default_rng(recipe.seed)
    for _ in range(count - 1):
        filters = np.sort(rng.integers(9, 96, size=rng.integers(4, 10)))
        dense = -np.sort(-rng.choice([32, 64, 128, 256], size=rng.integers(2, 4)))
        yield brief.model_copy(update={"filters": filters.tolist(), "dense": dense.tolist()})
