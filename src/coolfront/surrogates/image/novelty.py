"""How unlike the training set a picture is."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from coolfront.arrays import Floats, Mask
from coolfront.geometry.raster import Pixels

_CELLS = 6
_MOST_FEATURES = 128
# The fraction of the mean variance that every direction is given, so that none divides by zero.
_SHRINKAGE = 0.01
_LEAST_MISSES = 9  # the largest of so many marks a 90 % interval


def outline_of(pictures: Pixels) -> Floats:
    """Coarse means and roughness of each picture, for changes that a network's features miss."""
    count, _, rows, columns = pictures.shape
    down, across = (np.linspace(0, side, _CELLS + 1).astype(int)[:-1] for side in (rows, columns))
    means = np.add.reduceat(np.add.reduceat(pictures, down, axis=2), across, axis=3)
    roughness = [np.abs(np.diff(pictures, 2, axis)).mean(axis=(2, 3)) for axis in (2, 3)]
    return np.hstack([means.reshape(count, -1), *roughness]).astype(float)


@dataclass(frozen=True)
class Novelty:
    """Mahalanobis distances, in the network's last features and in the picture's outline."""

    centre: Floats
    whitening: Floats

    @classmethod
    def of(cls, features: Floats, outlines: Floats) -> Self:
        described = _joined(features, outlines)
        deviation = described.std(axis=0)
        # A feature that never fires in training must not make its first flicker infinite.
        width = min(features.shape[1], _MOST_FEATURES)
        deviation[:width] = deviation[:width].mean()
        deviation = np.maximum(deviation, 1e-3 * np.abs(described).mean(axis=0) + 1e-9)
        variances, axes = np.linalg.eigh(np.cov(described / deviation, rowvar=False))
        whitening = axes / np.sqrt(variances + _SHRINKAGE) / deviation[:, None]
        return cls(described.mean(axis=0), whitening.astype(np.float32).astype(float))

    def __call__(self, features: Floats, outlines: Floats) -> tuple[Floats, Floats]:
        """Each picture's whitened place, and its novelty: that place's distance from the centre."""
        places = (_joined(features, outlines) - self.centre) @ self.whitening
        return places, np.linalg.norm(places, axis=1)


@dataclass(frozen=True)
class Sought:
    """The rows that were added after the first training, as a search adds them.

    They are no random draws, so the validation rows say little of the errors among them. `places`
    are whitened, and `misses` are the standardised errors made before each row was learnt.
    """

    places: Floats
    misses: Floats

    def is_near(self, places: Floats, novelty: Floats) -> Mask:
        """Which pictures are nearer to one of these rows than to the training set's centre."""
        is_nearer: Mask = cdist(places, self.places).min(axis=1) < novelty
        return is_nearer & (len(self.misses) >= _LEAST_MISSES)


def _joined(features: Floats, outlines: Floats) -> Floats:
    return np.hstack([features[:, :_MOST_FEATURES], outlines])
