"""Training an image network: from scratch, or by fine-tuning an earlier one on new rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import numpy as np

from coolfront.arrays import Floats, Indices, Mask
from coolfront.errors import InputError
from coolfront.problem.images import source_of
from coolfront.surrogates.base import Training
from coolfront.surrogates.image import require_vision
from coolfront.surrogates.image.canvas import Canvas
from coolfront.surrogates.image.novelty import Novelty, Sought, outline_of
from coolfront.surrogates.image.reader import read
from coolfront.surrogates.image.recipe import Device, Recipe
from coolfront.surrogates.image.split import TEST, TRAINING, UNDEALT, VALIDATION, split
from coolfront.surrogates.image.trained import (
    Ledger,
    Record,
    TrainedNetwork,
    by_response,
    subject_of,
)
from coolfront.surrogates.image.training_set import LEAST_ROWS, ImageDataset, ImageTrainingSet
from coolfront.surrogates.network.scaling import Scaling

# Fine-tuning is short and has a low learning rate. A third of its rows are drawn from those added
# since the first training. With over half as many rows again, training from scratch does better.
_UPDATE_EPOCHS = 12
_UPDATE_ROWS = 1536
_UPDATE_RATE = 0.15
_ADDED_FRACTION = 1 / 3
_MOST_ADDED = 0.5
_ROWS_AT_ONCE = 512
# Errors shrink as a search goes on, so only the latest count. Of 29, the 27th marks 90 % exactly.
_LATEST_MISSES = 29


@dataclass(frozen=True)
class TrainingContext:
    """The device, the checkpoint's path, and a callback for each epoch."""

    device: Device = "auto"
    checkpoint: Path | None = None
    watch: Callable[[int, int], None] = lambda done, total: None


def places_in(
    earlier: TrainedNetwork, training_set: ImageTrainingSet, recipe: Recipe
) -> Indices | None:
    """Each row's place in the earlier network's ledger, or -1 if it is new.

    None if that network is of another recipe, or learnt from a row that is now gone, corrected or
    kept for testing.
    """
    if (earlier.recipe, earlier.subject) != (recipe, subject_of(training_set)):
        return None
    ledger = earlier.ledger
    waiting: dict[tuple[int, tuple[float, ...]], list[int]] = {}
    for place, identity in enumerate(zip(ledger.keys, map(tuple, ledger.values), strict=True)):
        waiting.setdefault(identity, []).append(place)
    identities = zip(training_set.keys, map(tuple, training_set.values), strict=True)
    places = np.array([(waiting.get(identity) or [-1]).pop() for identity in identities])
    tested = places[training_set.tested & (places >= 0)]
    return None if any(waiting.values()) or (ledger.parts[tested] != TEST).any() else places


def train(
    training_set: ImageTrainingSet,
    recipe: Recipe,
    context: TrainingContext = TrainingContext(),
    earlier: TrainedNetwork | None = None,
) -> TrainedNetwork:
    """A network for the training set.

    `earlier` is returned if it was trained on these very rows, and fine-tuned if it lacks a few.
    """
    require_vision()
    if len(training_set) < LEAST_ROWS:
        raise InputError(
            f"An image network needs at least {LEAST_ROWS} finished runs, and hundreds to be of "
            f"use. There are {len(training_set)}."
        )
    places = None if earlier is None else places_in(earlier, training_set, recipe)
    if earlier is not None and places is not None:
        if (places >= 0).all():
            return earlier
        added = (places < 0) | earlier.ledger.added[places]
        dealt = np.where(places < 0, UNDEALT, earlier.ledger.parts[places])
        parts = split(training_set, earlier.canvas, recipe.train_share, recipe.seed, dealt)
        stay = (parts == dealt)[places >= 0].all()
        if stay and added.sum() <= _MOST_ADDED * (~added).sum() and _suits(earlier, training_set):
            job = _Job(
                training_set, recipe, earlier.canvas, earlier.scalings, parts, added, earlier
            )
            return job.run(context, _latest_misses(earlier, training_set, places < 0))
    sources = list(map(source_of, training_set.images[:: 1 + len(training_set) // 1000]))
    canvas = Canvas.suiting(sources, recipe.size, distances=recipe.kind == "sdfnet")
    parts = split(training_set, canvas, recipe.train_share, recipe.seed)
    scalings, added = _scalings(training_set, recipe, parts == TRAINING), np.zeros(len(parts), bool)
    return _Job(training_set, recipe, canvas, scalings, parts, added).run(context)


@dataclass(frozen=True)
class _Job:
    training_set: ImageTrainingSet
    recipe: Recipe
    canvas: Canvas
    scalings: dict[str, Scaling]
    parts: Indices
    added: Mask
    earlier: TrainedNetwork | None = None

    def run(self, context: TrainingContext, misses: Floats | None = None) -> TrainedNetwork:
        from coolfront.surrogates.image import runtime
        from coolfront.surrogates.image.descent import Descent, TrainingTask

        training_set, recipe, earlier = self.training_set, self.recipe, self.earlier
        device = runtime.pick_device(context.device)
        dataset = ImageDataset(training_set.space, training_set.designs, self.canvas)
        plan = recipe, self.canvas, dataset.numbers.shape[1], len(self.scalings)
        network = runtime.build(*plan, earlier.weights if earlier else None)
        targets = by_response(Scaling.inward, self.scalings, training_set.values)
        if earlier is None:
            seen = self.parts == TRAINING
            network.start_from_a_plane(*map(runtime.tensor, (dataset.numbers[seen], targets[seen])))
        task = TrainingTask(
            dataset,
            targets,
            deal=self._deal,
            validation=np.flatnonzero(self.parts == VALIDATION),
            epochs=self._epochs,
            learning_rate=recipe.learning_rate * (_UPDATE_RATE if earlier else 1),
            # The validation rows cannot see what an update gains on the rows that were sought.
            keeps_best=earlier is None,
            digest=self._digest,
        )
        descent = Descent(network.to(device), recipe, task)
        descent.run(context.checkpoint, context.watch)

        weights = runtime.weights_of(network)
        network = runtime.build(*plan, weights).to(device)  # as it will be loaded
        rows = np.arange(len(training_set))
        outputs, features = runtime.read(network, dataset, rows)
        chunks = runtime.passes(rows, self.canvas, _ROWS_AT_ONCE)
        outlines = np.vstack([outline_of(dataset.pictures(chunk)) for chunk in chunks])
        novelty = Novelty.of(features[self.parts == TRAINING], outlines[self.parts == TRAINING])
        forecasts = by_response(Scaling.outward, self.scalings, outputs)
        given = training_set.keys, self.parts, self.added, training_set.values
        places, distances = novelty(features, outlines)
        ledger = Ledger(*given, forecasts, distances)
        count = sum(weight.numel() for weight in network.parameters())
        record = Record(descent.curves, descent.seconds, device.type, count)
        if earlier is not None:
            record = replace(earlier.record, updates=earlier.record.updates + 1)
        subject = subject_of(training_set)
        sought = None if misses is None else Sought(places[self.added], misses)
        return TrainedNetwork(
            recipe, subject, self.canvas, self.scalings, record, ledger, novelty, weights, sought
        )

    @property
    def _epochs(self) -> int:
        afresh = self.recipe.epochs_for(int((self.parts == TRAINING).sum()))
        return min(afresh, _UPDATE_EPOCHS) if self.earlier else afresh

    def _deal(self, rng: np.random.Generator) -> Indices:
        rows = np.flatnonzero(self.parts == TRAINING)
        added = rows[self.added[rows]]
        if self.earlier is None:
            return rng.permutation(rows)
        count = min(len(rows), _UPDATE_ROWS)
        stressed = rng.choice(added if len(added) else rows, round(_ADDED_FRACTION * count))
        return rng.permutation(np.r_[stressed, rng.choice(rows, count - len(stressed), False)])

    @property
    def _digest(self) -> str:
        said = f"{self.recipe!r}{self.canvas}{subject_of(self.training_set)}".encode()
        arrays = b"".join(
            a.tobytes() for a in (self.training_set.keys, self.training_set.values, self.parts)
        )
        return sha256(said + arrays + (self.earlier.content if self.earlier else b"")).hexdigest()


def _latest_misses(earlier: TrainedNetwork, training_set: ImageTrainingSet, new: Mask) -> Floats:
    """Of the forecasts that it makes for the new rows, after those that it knows of."""
    forecasts = read(earlier, training_set.space, training_set.designs[new]).outputs
    misses = abs(
        by_response(Scaling.inward, earlier.scalings, training_set.values[new]) - forecasts
    )
    known = [earlier.sought.misses] if earlier.sought else []
    return np.vstack([*known, misses])[-_LATEST_MISSES:]


def _scalings(training_set: ImageTrainingSet, recipe: Recipe, seen: Mask) -> dict[str, Scaling]:
    """Each response's scaling. A positive one is logged, which makes its errors relative."""
    scalings = {}
    for column, (name, response) in enumerate(training_set.responses.items()):
        values = training_set.values[:, column]
        every = Training.of(training_set.space, training_set.designs, values, response)
        is_logged = every.is_positive and not recipe.as_published
        scale = response.scale or ("log" if is_logged else "linear")
        scaled = replace(every.rows(seen), response=response.model_copy(update={"scale": scale}))
        scaling = Scaling.of(scaled)
        scalings[name] = scaling if every.is_positive else replace(scaling, least=every.least)
    return scalings


def _suits(earlier: TrainedNetwork, training_set: ImageTrainingSet) -> bool:
    """Whether the responses that it takes to be positive, or never negative, still are."""
    columns = zip(earlier.scalings.values(), training_set.values.T, strict=True)
    return all(x.min() > 0 if s.logged else x.min() >= 0 for s, x in columns if s.least)
