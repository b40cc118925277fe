"""The predictive distribution of an ensemble."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import stdtr, stdtrit

from coolfront.arrays import Floats, Indices, floats
from coolfront.surrogates.base import INTERVAL
from coolfront.surrogates.gp.kernel import Coded
from coolfront.surrogates.gp.members import Members
from coolfront.surrogates.gp.warp import Span

# A response is seldom equally rough everywhere, so most misses are smaller than one variance
# implies, and a few larger. Draws keep the 90 % interval but have the shape of this Student's t.
PEAKED = 3.0


@dataclass(frozen=True)
class Mixture:
    """An equal mixture of warped Student distributions; location and scale are (members, m).

    With n runs, a location costs O(n) and a scale O(n²), so scales wait until they are needed.
    """

    span: Span
    members: Members
    chunks: list[Coded]
    pending: Coded

    @cached_property
    def location(self) -> Floats:
        return np.hstack([self.members.location(chunk) for chunk in self.chunks])

    @cached_property
    def scale(self) -> Floats:
        parts = [self.members.predict(chunk, self.pending) for chunk in self.chunks]
        vars(self)["location"], scale = map(np.hstack, zip(*parts, strict=True))  # at no cost
        return floats(scale)

    @property
    def centre(self) -> Floats:
        ranked, count = np.sort(self.members.warp.inverse(self.location), 0), len(self.location)
        # The interquartile mean is steadier than the median, and also ignores a wild member.
        return self.span.outward(ranked[count // 4 : count - count // 4].mean(axis=0))

    def draw(self, quantiles: Floats) -> Floats:
        ranks, deviates = deviates_at(quantiles.tobytes(), self.members.freedom)
        # Neighbouring quantiles go to different members, so that each one's tails are sampled.
        owners = ranks % len(self.scale)
        targets = self.location[owners] + self.scale[owners] * deviates
        return self.span.outward(self.members.warp.of_members(owners).inverse(targets))

    def tail(self, values: Floats, widening: Floats) -> Floats:
        """The one-sided tail probability of each value, with the scales so many times as wide."""
        normalised, scale = self.span.inward(values), widening * self.scale
        with np.errstate(all="ignore"):  # beyond a member's offset there is no transform
            targets = self.members.warp.forward(normalised)
        below = stdtr(self.members.freedom, (targets - self.location) / scale)
        below = np.where(np.isnan(below), normalised > 0, below).mean(axis=0)
        return np.asarray(np.minimum(below, 1 - below))


@lru_cache(maxsize=64)
def deviates_at(packed_quantiles: bytes, freedom: float) -> tuple[Indices, Floats]:
    """Each level's rank and Student's t deviate, cached because a search repeats the levels."""
    quantiles, peaked, end = np.frombuffer(packed_quantiles), min(freedom, PEAKED), INTERVAL[1]
    deviates = stdtrit(peaked, quantiles)[:, None] * stdtrit(freedom, end) / stdtrit(peaked, end)
    return np.argsort(np.argsort(quantiles)), deviates
