"""The predictive distribution of a guided process: a mixture of members of different kinds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coolfront.arrays import Floats, Indices, floats
from coolfront.surrogates.base import Distribution, keeping_sign
from coolfront.surrogates.gp.mixture import deviates_at
from coolfront.surrogates.guided.links import Links

# The mixture has this many equal slots. A likely member fills several.
SLOTS = 12
# The members already differ in scale, so the interval of each is all but normal.
_FREEDOM = 100.0
_DESIGNS_AT_ONCE = 256  # keeps the temporaries in the processor's cache


@dataclass(frozen=True)
class Linked:
    """The distribution of the members that follow one guide. `slots` names the member of each.

    A `floor` is the reference's least size, with its sign, where its forecasts keep that sign.
    """

    links: Links
    slots: Indices
    floor: float
    designs: Floats

    @cached_property
    def location(self) -> Floats:
        return np.hstack(list(map(self.links.location, self._chunks)))

    @cached_property
    def scale(self) -> Floats:
        parts = list(map(self.links.predict, self._chunks))
        vars(self)["location"], scale = map(np.hstack, zip(*parts, strict=True))  # at no cost
        return floats(scale)

    @property
    def centres(self) -> Floats:
        return self._outward(self.location[self.slots], self.slots)

    def draw(self, slots: Indices, deviates: Floats) -> Floats:
        members = self.slots[slots]
        spreads = self.scale[members] * deviates
        return self._outward(self.location[members] + spreads, members)

    @property
    def _chunks(self) -> list[Floats]:
        return np.array_split(self.designs, 1 + len(self.designs) // _DESIGNS_AT_ONCE)

    def _outward(self, warped: Floats, members: Indices) -> Floats:
        values, sign = self.links.outward(warped, members), np.sign(self.floor)
        return sign * keeping_sign(sign * values, abs(self.floor)) if self.floor else values


@dataclass(frozen=True)
class Blend:
    """The slots of the `linked` come first, and the `ordinary` process fills the rest."""

    linked: list[Linked]
    ordinary: Distribution | None

    @property
    def centre(self) -> Floats:
        centres = [part.centres for part in self.linked]
        if self.ordinary is not None:
            centres += [self.ordinary.centre[None]] * (SLOTS - sum(map(len, centres)))
        ranked = np.sort(np.vstack(centres), axis=0)
        return floats(ranked[SLOTS // 4 : SLOTS - SLOTS // 4].mean(axis=0))

    def draw(self, quantiles: Floats) -> Floats:
        ranks, deviates = deviates_at(quantiles.tobytes(), _FREEDOM)
        # Neighbouring quantiles go to slots far apart, so that each part's tails are sampled.
        slots, start, rows, draws = 5 * ranks % SLOTS, 0, [], []
        for part in self.linked:
            rows.append(own := np.flatnonzero((start <= slots) & (slots < start + len(part.slots))))
            draws.append(part.draw(slots[own] - start, deviates[own]))
            start += len(part.slots)
        if self.ordinary is not None and len(own := np.flatnonzero(slots >= start)):
            rows.append(own)
            draws.append(self.ordinary.draw(quantiles[own]))
        return np.vstack(draws)[np.argsort(np.concatenate(rows))]
