"""Whether a fin can be made: how thin it is, and how sharp its tips are."""

from dataclasses import dataclass

import numpy as np
import shapely

from coolfront.arrays import Floats
from coolfront.geometry.bezier import flatten

# A rough polygon decides unless the fin is within this factor of a limit. Then a fine one does,
# whose own error is below the last factor.
_ROUGH, _DOUBT = 64, 1.05
_FINE, _MARGIN = 1024, 1.001


@dataclass(frozen=True)
class Sturdiness:
    """The least that a fin must have. Thickness is measured inwards, square to the outline."""

    thickness: float = 0.0
    tip_radius: float = 0.0

    def __bool__(self) -> bool:
        return bool(self.thickness or self.tip_radius)

    def is_met_by(self, outline: Floats) -> bool:
        if not self:
            return True
        rough = flatten(outline, _ROUGH)
        if not self._is_met_on(rough, 1):
            return False
        return self._is_met_on(rough, _DOUBT) or self._is_met_on(flatten(outline, _FINE), _MARGIN)

    def _is_met_on(self, points: Floats, factor: float) -> bool:
        corners = points @ [1, 1j]
        sides = np.roll(corners, -1) - corners
        turns = np.angle(sides / np.roll(sides, 1))
        inwards = np.sign(turns.sum())
        lengths = (abs(sides) + abs(np.roll(sides, 1))) / 2
        if (inwards * turns * factor * self.tip_radius > lengths).any():
            return False
        if not self.thickness:
            return True
        # From just inside the middle of each side, so that a probe does not touch its own side.
        depths = np.array([1e-6, factor]) * self.thickness
        ends = (corners + sides / 2)[:, None] + np.outer(1j * inwards * sides / abs(sides), depths)
        probes = shapely.multilinestrings(np.stack([ends.real, ends.imag], axis=-1))
        shapely.prepare(ring := shapely.linearrings(points))
        return not ring.intersects(probes)
