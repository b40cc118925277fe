"""Runs a trained network on designs, once for each, however many responses ask."""

from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from coolfront.arrays import Floats, Mask
from coolfront.problem.space import Space
from coolfront.surrogates.image.novelty import outline_of
from coolfront.surrogates.image.trained import TrainedNetwork
from coolfront.surrogates.image.training_set import ImageDataset

if TYPE_CHECKING:
    from coolfront.surrogates.image.networks import ImageNetwork

_MOST_REMEMBERED = 100_000
_ROWS_AT_ONCE = 64


class Reading(NamedTuple):
    """The result of a forward pass. `outputs` are standardised, with a column a response."""

    outputs: Floats
    novelty: Floats
    is_sought: Mask
    is_whole: Mask


class _Reader:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.module: ImageNetwork | None = None
        self.known: dict[tuple[object, ...], Floats] = {}


_READERS: WeakKeyDictionary[TrainedNetwork, _Reader] = WeakKeyDictionary()


def read(network: TrainedNetwork, space: Space, designs: Floats) -> Reading:
    from coolfront.surrogates.image import runtime

    reader = _READERS.get(network)
    if reader is None or reader.space is not space or len(reader.known) > _MOST_REMEMBERED:
        reader = _READERS[network] = _Reader(space)
    keys = list(map(tuple, designs))
    fresh = np.flatnonzero([key not in reader.known for key in keys])
    for part in runtime.passes(fresh, network.canvas, _ROWS_AT_ONCE) if len(fresh) else ():
        dataset, rows = ImageDataset(space, designs[part], network.canvas), np.arange(len(part))
        if reader.module is None:
            plan = network.recipe, network.canvas, dataset.numbers.shape[1], len(network.scalings)
            reader.module = runtime.build(*plan, network.weights).to(runtime.pick_device("auto"))
        outputs, features = runtime.read(reader.module, dataset, rows)
        places, novelty = network.novelty(features, outline_of(dataset.pictures(rows)))
        sought = network.sought
        is_sought = sought.is_near(places, novelty) if sought else np.zeros(len(rows))
        found: Floats = np.column_stack([outputs, novelty, is_sought, dataset.are_whole(rows)])
        reader.known.update(zip(map(tuple, designs[part]), found, strict=True))
    found = np.reshape([reader.known[key] for key in keys], (-1, len(network.scalings) + 3))
    return Reading(found[:, :-3], found[:, -3], found[:, -2] > 0, found[:, -1] > 0)
