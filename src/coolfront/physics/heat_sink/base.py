"""Conduction in the base, as a double cosine series. Its edges are insulated.

Each term crosses the slab exactly. The fins act alike all across the flow, so each term in y is
apart from the others, and only the air's warming joins the terms in x.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.fft import dct

from coolfront.arrays import Floats
from coolfront.physics.heat_sink.case import HeatSink
from coolfront.physics.materials import solid

Span = tuple[float, float]

# The series fades out at this many waves across the smallest source. Fading leaves no ripples, and
# no step where a change of a length adds a term.
_WAVES_A_SOURCE = 8
_FADED_AT = 1.4
_POINTS = 17


@dataclass(frozen=True)
class BaseField:
    """The rise above the inlet: the heated face as a series, and the finned one by strips."""

    waves: tuple[Floats, Floats]
    terms: Floats
    strips: Floats

    @classmethod
    def of(cls, sink: HeatSink, admittance: Floats) -> Self:
        count, conductivity = len(admittance), solid(sink.material).conductivity
        patches = heated_patches(sink)
        x, along = _series(sink.base_length, [spans[0] for _, spans in patches], count)
        y, across = _series(sink.base_width, [spans[1] for _, spans in patches], count)
        flux = (along.T * [power for power, _ in patches]) @ across / sink.base_area
        depths = np.hypot.outer(x, y) * sink.base_thickness
        depths[0, 0] = 1e-6  # the mean is the limit of a long wave
        # A flux through one face raises that face by `own`, and the other by `other`.
        fading, slope = np.exp(-depths), np.tanh(depths)
        own = sink.base_thickness / (conductivity * depths * slope)
        through = 2 * fading / (1 + fading**2)

        cosines = np.cos(np.outer(np.arange(count) + 0.5, np.arange(count)) * np.pi / count)
        analysis = dct(np.eye(count), axis=0) / count
        analysis[0] /= 2
        coupled = analysis @ admittance @ cosines
        # The shortest waves meet only the fins at their own place.
        finned = through * flux / (1 / own + coupled[-1, -1])
        low = np.s_[:count, :count]
        systems = coupled + np.eye(count) / own[low].T[:, :, None]
        finned[low] = np.linalg.solve(systems, (through * flux)[low].T[:, :, None])[:, :, 0].T
        terms = through * finned + flux * own * slope**2
        return cls((x, y), terms, cosines @ finned[:count, 0])

    def at(self, x: Floats, y: Floats) -> Floats:
        """On the grid of these places."""
        along, across = (np.cos(np.outer(*own)) for own in zip((x, y), self.waves, strict=True))
        return np.asarray(along @ self.terms @ across.T)

    def mean(self, spans: tuple[Span, Span]) -> float:
        along, across = map(_mean_cosines, self.waves, spans)
        return float(along @ self.terms @ across)

    def peak(self, spans: tuple[Span, Span]) -> float:
        """Of that rectangle, on ever closer grids."""
        places = [np.linspace(*span, _POINTS) for span in spans]
        for _ in range(3):
            found = self.at(*places)
            best = np.unravel_index(found.argmax(), found.shape)
            around = [own[max(int(n) - 1, 0) : n + 2] for own, n in zip(places, best, strict=True)]
            places = [np.linspace(own[0], own[-1], _POINTS) for own in around]
        return float(found.max())


def heated_patches(sink: HeatSink) -> list[tuple[float, tuple[Span, Span]]]:
    """Each with its power: the whole face, and then the sources."""
    whole = (0.0, sink.base_length), (0.0, sink.base_width)
    return [(sink.power, whole), *((s.power, (s.x_span, s.y_span)) for s in sink.heat_sources)]


def _series(side: float, spans: list[Span], count: int) -> tuple[Floats, Floats]:
    """The wavenumbers, and each span's share of its heat as a series of them, (spans, terms)."""
    shortest = min(high - low for low, high in spans)
    cut_off = 2 * _WAVES_A_SOURCE * side / shortest * count / 32
    orders = np.arange(max(count, int(_FADED_AT * cut_off)))
    weights = (2 - (orders == 0)) * np.exp(-((orders / cut_off) ** 8))
    waves = orders * np.pi / side
    return waves, np.array([weights * _mean_cosines(waves, span) for span in spans])


def _mean_cosines(waves: Floats, span: Span) -> Floats:
    low, high = span
    return np.asarray(np.cos(waves * (low + high) / 2) * np.sinc(waves * (high - low) / 2 / np.pi))
