"""From rows to a trained network: from nothing, or by teaching an earlier one the new rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import numpy as np

from coolfront.arrays import Floats, Indices, Mask
from coolfront.errors import InputError
from coolfront.surrogates.base import Training
from coolfront.surrogates.image import require_vision
from coolfront.surrogates.image.canvas import Canvas
from coolfront.surrogates.image.lesson import LEAST_ROWS, Album, Lesson, image_of
from coolfront.surrogates.image.novelty import Novelty, outline_of
from coolfront.surrogates.image.recipe import Device, Recipe
from coolfront.surrogates.image.split import TEST, TRAINING, UNDEALT, VALIDATION, split
from coolfront.surrogates.image.trained import Ledger, Record, TrainedNetwork, subject_of
from coolfront.surrogates.network.scaling import Scaling

# An update is short and gentle, and a third of what it is shown is what came since the first
# training. With more than half as many rows again, training afresh does better.
_UPDATE_EPOCHS = 12
_UPDATE_ROWS = 1536
_UPDATE_RATE = 0.15
_ADDED_SHARE = 1 / 3
_MOST_ADDED = 0.5
_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Workshop:
    """Where training runs, where it keeps its state, and who hears of each epoch."""

    device: Device = "auto"
    checkpoint: Path | None = None
    watch: Callable[[int, int], None] = lambda done, total: None


def places_in(earlier: TrainedNetwork, lesson: Lesson, recipe: Recipe) -> Indices | None:
    """Each row's place in the earlier network's ledger, or -1 if it is new.

    None if that network is of another recipe, or learnt from a row that is now gone, corrected or
    kept for testing.
    """
    if (earlier.recipe, earlier.subject) != (recipe, subject_of(lesson)):
        return None
    ledger = earlier.ledger
    waiting: dict[tuple[int, tuple[float, ...]], list[int]] = {}
    for place, identity in enumerate(zip(ledger.keys, map(tuple, ledger.values), strict=True)):
        waiting.setdefault(identity, []).append(place)
    identities = zip(lesson.keys, map(tuple, lesson.values), strict=True)
    places = np.array([(waiting.get(identity) or [-1]).pop() for identity in identities])
    tested = places[lesson.tested & (places >= 0)]
    return None if any(waiting.values()) or (ledger.parts[tested] != TEST).any() else places


def train(
    lesson: Lesson,
    recipe: Recipe,
    workshop: Workshop = Workshop(),
    earlier: TrainedNetwork | None = None,
) -> TrainedNetwork:
    """`earlier` is returned if it knows these very rows, and updated if it lacks only a few."""
    require_vision()
    if len(lesson) < LEAST_ROWS:
        raise InputError(
            f"An image network needs at least {LEAST_ROWS} finished runs, and hundreds to be of "
            f"use. There are {len(lesson)}."
        )
    places = None if earlier is None else places_in(earlier, lesson, recipe)
    if earlier is not None and places is not None:
        if (places >= 0).all():
            return earlier
        added = (places < 0) | earlier.ledger.added[places]
        dealt = np.where(places < 0, UNDEALT, earlier.ledger.parts[places])
        parts = split(lesson, earlier.canvas, recipe.train_share, recipe.seed, dealt)
        stay = (parts == dealt)[places >= 0].all()
        if stay and added.sum() <= _MOST_ADDED * (~added).sum() and _suits(earlier, lesson):
            job = _Job(lesson, recipe, earlier.canvas, earlier.scalings, parts, added, earlier)
            return job.run(workshop)
    _, column, variable = image_of(lesson.space)
    codes = lesson.designs[:, column]
    sources = [variable.source(code) for code in codes[:: 1 + len(codes) // 1000]]
    canvas = Canvas.suiting(sources, recipe.size, distances=recipe.kind == "sdfnet")
    parts = split(lesson, canvas, recipe.train_share, recipe.seed)
    scalings = _scalings(lesson, recipe, parts == TRAINING)
    return _Job(lesson, recipe, canvas, scalings, parts, np.zeros(len(lesson), bool)).run(workshop)


@dataclass(frozen=True)
class _Job:
    lesson: Lesson
    recipe: Recipe
    canvas: Canvas
    scalings: dict[str, Scaling]
    parts: Indices
    added: Mask
    earlier: TrainedNetwork | None = None

    def run(self, workshop: Workshop) -> TrainedNetwork:
        from coolfront.surrogates.image import runtime
        from coolfront.surrogates.image.checkpoint import Checkpoint
        from coolfront.surrogates.image.descent import Course, Descent

        lesson, recipe, earlier = self.lesson, self.recipe, self.earlier
        device = runtime.pick_device(workshop.device)
        album = Album(lesson.space, lesson.designs, self.canvas)
        plan = recipe, self.canvas, album.numbers.shape[1], len(self.scalings)
        network = runtime.build(*plan, earlier.weights if earlier else None)
        columns = zip(self.scalings.values(), lesson.values.T, strict=True)
        targets = np.column_stack([scaling.inward(values) for scaling, values in columns])
        if earlier is None:
            seen = self.parts == TRAINING
            network.start_from_a_plane(*map(runtime.tensor, (album.numbers[seen], targets[seen])))
        course = Course(
            album,
            self.canvas,
            targets,
            deal=self._deal,
            validation=np.flatnonzero(self.parts == VALIDATION),
            epochs=self._epochs,
            learning_rate=recipe.learning_rate * (_UPDATE_RATE if earlier else 1),
            # The validation rows cannot see what an update gains on the rows that were sought.
            keeps_best=earlier is None,
        )
        descent = Descent(network.to(device), recipe, course)
        path = workshop.checkpoint
        descent.run(None if path is None else Checkpoint(path, self._digest), workshop.watch)

        weights = runtime.weights_of(network)
        network = runtime.build(*plan, weights).to(device)  # as it will be loaded
        rows = np.arange(len(lesson))
        outputs, features = runtime.read(network, album, rows, self.canvas)
        chunks = runtime.passes(rows, self.canvas, _ROWS_AT_ONCE)
        outlines = np.vstack([outline_of(album.pictures(chunk)) for chunk in chunks])
        novelty = Novelty.of(features[self.parts == TRAINING], outlines[self.parts == TRAINING])
        ledger = Ledger(
            lesson.keys,
            self.parts,
            self.added,
            lesson.values,
            self._outward(outputs),
            novelty(features, outlines),
        )
        count = sum(weight.numel() for weight in network.parameters())
        record = Record(descent.curves, descent.seconds, device.type, count)
        if earlier is not None:
            record = replace(earlier.record, updates=earlier.record.updates + 1)
        return TrainedNetwork(
            recipe, subject_of(lesson), self.canvas, self.scalings, record, ledger, novelty, weights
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
        stressed = rng.choice(added if len(added) else rows, round(_ADDED_SHARE * count))
        return rng.permutation(np.r_[stressed, rng.choice(rows, count - len(stressed), False)])

    def _outward(self, outputs: Floats) -> Floats:
        columns = zip(self.scalings.values(), outputs.T, strict=True)
        return np.column_stack([scaling.outward(column) for scaling, column in columns])

    @property
    def _digest(self) -> str:
        said = f"{self.recipe!r}{self.canvas}{subject_of(self.lesson)}".encode()
        arrays = b"".join(a.tobytes() for a in (self.lesson.keys, self.lesson.values, self.parts))
        return sha256(said + arrays + (self.earlier.content if self.earlier else b"")).hexdigest()


def _scalings(lesson: Lesson, recipe: Recipe, seen: Mask) -> dict[str, Scaling]:
    """A positive response is learnt through its logarithm, so its errors are in proportion."""
    scalings = {}
    for (name, response), values in zip(lesson.responses.items(), lesson.values.T, strict=True):
        every = Training.of(lesson.space, lesson.designs, values, response)
        is_logged = every.is_positive and not recipe.as_published
        scale = response.scale or ("log" if is_logged else "linear")
        scaled = response.model_copy(update={"scale": scale})
        scalings[name] = Scaling.of(
            Training.of(lesson.space, lesson.designs[seen], values[seen], scaled)
        )
        if not every.is_positive:
            scalings[name] = replace(scalings[name], least=every.least)
    return scalings


def _suits(earlier: TrainedNetwork, lesson: Lesson) -> bool:
    """Whether the responses that it takes to be positive, or never negative, still are."""
    columns = zip(earlier.scalings.values(), lesson.values.T, strict=True)
    return all(x.min() > 0 if s.logged else x.min() >= 0 for s, x in columns if s.least)
