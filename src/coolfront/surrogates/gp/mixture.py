"""The forecast of an ensemble."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from coolfront.arrays import Floats
from coolfront.surrogates.gp.warp import Span, Warp


@dataclass(frozen=True)
class Mixture:
    """An equal mixture of warped Student distributions; location and scale are (members, m)."""

    span: Span
    warps: list[Warp]
    freedom: float
    location: Floats
    scale: Floats

    @property
    def centre(self) -> Floats:
        medians = [warp.inverse(row) for warp, row in zip(self.warps, self.location, strict=True)]
        return self.span.outward(np.median(medians, axis=0))

    def draw(self, shares: Floats) -> Floats:
        # Neighbouring shares go to different members, so that even shares reach each one's tails.
        owners = np.argsort(np.argsort(shares)) % len(self.warps)
        deviates = stdtrit(self.freedom, shares)[:, None]
        draws = np.empty((len(shares), self.location.shape[1]))
        for index, warp in enumerate(self.warps):
            own = owners == index
            draws[own] = warp.inverse(self.location[index] + self.scale[index] * deviates[own])
        return self.span.outward(draws)

    def tail(self, values: Floats) -> Floats:
        """The chance of a result at least this far out, on the same side."""
        shares = self.span.inward(values)
        with np.errstate(all="ignore"):  # beyond a member's offset there is no transform
            targets = np.array([warp.forward(shares) for warp in self.warps])
        below = stdtr(self.freedom, (targets - self.location) / self.scale)
        below = np.where(np.isnan(below), shares > 0, below).mean(axis=0)
        return np.asarray(np.minimum(below, 1 - below))
