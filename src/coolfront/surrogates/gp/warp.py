"""The output warp: a family that covers the identity, log(y - offset) and its mirror image.

    g(u) = log(1 + (exp(parameter) - 1) u) / parameter,  for u in [0, 1]

The parameter is the log of the ratio of the slopes at the lowest and the highest run: 0 is the
identity and log(highest / lowest) is the plain logarithm. Unlike an offset, it does not depend on
the response's unit or zero.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coolfront.arrays import Floats, Indices, floats
from coolfront.surrogates.base import keeping_sign

# Draws from far tails would overflow; this is thousands of times the span of the runs.
_MAX_EXPONENT = 10.0


@dataclass(frozen=True)
class Span:
    """The min-max normalisation of a response onto [0, 1], mirrored if it is negative."""

    sign: float
    low: float
    width: float
    keeps_sign: bool

    @classmethod
    def of(cls, values: Floats, may_cross_zero: bool) -> Self:
        keeps_sign = not may_cross_zero and (values.min() >= 0 or values.max() <= 0)
        sign = -1.0 if values.max() < 0 or (keeps_sign and values.min() < 0) else 1.0
        low = float(np.min(sign * values))
        width = max(float(np.ptp(values)), 1e-9 * abs(low)) or 1e-9
        return cls(sign, low, width, bool(keeps_sign))

    @property
    def logarithm_parameter(self) -> float:
        """The warp parameter that gives the plain logarithm."""
        return round(float(np.log1p(self.width / self.low)), 9)

    def inward(self, values: Floats) -> Floats:
        # Rounded so that a study in Pa and one in kPa are fitted alike.
        return ((self.sign * values - self.low) / self.width).round(10)

    def outward(self, normalised: Floats) -> Floats:
        values = self.low + self.width * normalised
        return self.sign * (keeping_sign(values, self.low) if self.keeps_sign else values)


@dataclass(frozen=True)
class Warp:
    """Warps normalised values, then standardises them. Each field is (members, 1)."""

    parameter: Floats
    mean: Floats
    deviation: Floats

    @classmethod
    def fitted(cls, parameter: Floats, normalised: Floats) -> Self:
        parameter = np.where(parameter == 0, 1e-12, parameter)
        warped = np.log1p(np.expm1(parameter) * normalised) / parameter
        mean = warped.sum(axis=1, keepdims=True) / len(normalised)
        deviation = np.sqrt(np.vecdot(warped - mean, warped - mean) / len(normalised))[:, None]
        return cls(parameter, mean, np.where(deviation > 0, deviation, 1.0))

    def of_members(self, members: Indices | slice) -> "Warp":
        return Warp(self.parameter[members], self.mean[members], self.deviation[members])

    def forward(self, normalised: Floats) -> Floats:
        warped = np.log1p(np.expm1(self.parameter) * normalised) / self.parameter
        return floats((warped - self.mean) / self.deviation)

    def inverse(self, targets: Floats) -> Floats:
        exponent = self.parameter * self.mean + self.parameter * self.deviation * targets
        capped = np.minimum(exponent, np.abs(self.parameter) + _MAX_EXPONENT)
        return floats(np.expm1(capped) / np.expm1(self.parameter))

    def log_derivatives(self, normalised: Floats) -> Floats:
        growth = np.expm1(self.parameter)
        slopes = growth / self.parameter / self.deviation / (1 + growth * normalised)
        return floats(np.log(slopes))
