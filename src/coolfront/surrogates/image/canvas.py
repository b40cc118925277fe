"""What a network is shown of a shape, a drawing or a picture.

Every source becomes the same thing, the outlines of its solid parts. A network that learnt from
shapes therefore reads a PNG of one, in any size and colours.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy import ndimage

from coolfront.arrays import Floats
from coolfront.errors import InputError
from coolfront.geometry import drawings, raster
from coolfront.geometry.bezier import bounds
from coolfront.geometry.pictures import read_picture, resized, traced
from coolfront.geometry.raster import Frame, Pixels, Size
from coolfront.problem.images import Source

_DEFAULT_PIXELS = 64 * 64
_SHORTEST_SIDE = 16
_PICTURES_SURVEYED = 100
_SAME_TONE = 0.1
_TONE_BINS = 32
_BORDER = 0.08  # of each side
_SAME_PROPORTIONS = 0.05
_MORE_CONTRAST = (
    "Colours are reduced to their brightness, so make the solid clearly darker or lighter than "
    "the fluid."
)


@dataclass(frozen=True)
class Canvas:
    """How an image is rendered as a network's input.

    `distances` shows the signed distance to the outlines, in place of the picture itself.

    `shaded` pictures have tones that carry information. With `by_border`, the background is the
    tone along a picture's edge; without it, light is background and dark is solid.
    """

    size: Size
    distances: bool
    proportions: float = 1.0
    shaded: bool = False
    by_border: bool = True

    @classmethod
    def suiting(cls, sources: Sequence[Source], side: int | None, distances: bool) -> Self:
        """A canvas for these training images, with `side` pixels along the longer side."""
        surveyed = sources[:: math.ceil(len(sources) / _PICTURES_SURVEYED)]
        looks = [_Look.of(read_picture(source)) for source in surveyed if _is_picture(source)]  # type: ignore[arg-type]
        if len(looks) == len(surveyed) and all(look.is_blank for look in looks):
            raise InputError(
                f"No shape shows in {surveyed[0]} or the other pictures. {_MORE_CONTRAST}"
            )
        proportions = float(np.median([look.proportions for look in looks] or [1]))
        oblong = max(proportions, 1 / proportions)
        side = side or min(round(math.sqrt(_DEFAULT_PIXELS * oblong)), 256)
        sides = max(round(side / oblong), _SHORTEST_SIDE), side
        size = sides if proportions >= 1 else (sides[1], sides[0])
        tones = np.array([(look.dark, look.light) for look in looks] or [(0, 1)])
        shaded = np.ptp(tones, axis=0).max() > _SAME_TONE or any(k.has_half_tones for k in looks)
        return cls(size, distances, proportions, bool(shaded), all(k.has_border for k in looks))

    @property
    def channels(self) -> int:
        return 1 + (self.distances and self.shaded)

    def draw(
        self, source: Source, frame: Frame | None, filled: bool = False
    ) -> tuple[Pixels, bool]:
        """The (channels, rows, columns) image, and whether it shows the source whole and true.

        With `filled`, the bodies in a picture have no holes, so an outline stands for a solid.
        """
        if isinstance(source, Path) and _is_picture(source):
            return self._from_picture(source, filled)
        if isinstance(source, Path):
            outlines = drawings.read_outlines(source)
            frame = frame or drawings.read_page(source)
        else:
            outlines = list(source)
        if frame is None:
            raise InputError(
                f"{source} has no page, so its place in the pictures is unknown. Give the picture "
                "variable `frame = [left, bottom, right, top]`, and run `coolfront fit` again."
            )
        rings = raster.rings_of(outlines, frame, self.size)
        corners = np.concatenate(rings)
        if (corners.max(axis=0) < 0).any() or (corners.min(axis=0) > self.size[::-1]).any():
            (left, bottom), (right, top) = bounds(outlines)
            raise InputError(
                f"{source} lies at x from {left:.4g} to {right:.4g} and y from {bottom:.4g} to "
                f"{top:.4g}, but the network sees x from {frame.left:g} to {frame.right:g} and y "
                f"from {frame.bottom:g} to {frame.top:g}. Move or scale the drawing."
            )
        is_whole = bool(((corners > -1) & (corners < np.add(self.size[::-1], 1))).all())
        proportions = (frame.right - frame.left) / (frame.top - frame.bottom)
        return self._from_rings(rings), is_whole and self._keeps(proportions)

    def _from_rings(self, rings: list[Floats]) -> Pixels:
        layers = [self._distances(rings)] if self.distances else []
        if self.shaded or not self.distances:
            layers.append(raster.coverage(rings, self.size))
        return np.array(layers)

    def _from_picture(self, path: Path, filled: bool) -> tuple[Pixels, bool]:
        tones = read_picture(path)
        ground, figure = _two_tones(tones)
        solid = _figure(tones, ground, figure)
        if not self.shaded and _is_blank(solid):
            raise InputError(f"No shape shows in {path}. {_MORE_CONTRAST}")
        if not self.by_border and ground < figure:
            solid = 1 - solid
        if filled:
            solid = _filled(solid)
        layers = [self._distances(traced(solid, self.size))] if self.distances else []
        if self.shaded or not self.distances:
            layers.append(resized(1 - tones if self.shaded else solid, self.size))
        return np.array(layers), self._keeps(tones.shape[1] / tones.shape[0])

    def _distances(self, rings: list[Floats]) -> Pixels:
        return np.clip(raster.signed_distance(rings, self.size) / max(self.size), -1, 1)

    def _keeps(self, proportions: float) -> bool:
        return abs(math.log(proportions / self.proportions)) < _SAME_PROPORTIONS


@dataclass(frozen=True)
class _Look:
    proportions: float
    dark: float
    light: float
    has_half_tones: bool
    has_border: bool
    is_blank: bool

    @classmethod
    def of(cls, tones: Pixels) -> Self:
        proportions, step = tones.shape[1] / tones.shape[0], 1 + max(tones.shape) // 600
        ground, figure = _two_tones(tones)
        dark, light = sorted((ground, figure))
        is_blank = _is_blank(_figure(tones, ground, figure))
        tones = tones[::step, ::step]
        # Smoothed edges have half tones too, but no even patch of them.
        is_even = ndimage.morphological_gradient(tones, size=3) < _SAME_TONE * (light - dark)
        is_other = np.minimum(abs(tones - dark), abs(tones - light)) > _SAME_TONE * (light - dark)
        along_border = _border(_figure(tones, ground, figure)).mean()
        has_half_tones = bool((is_even & is_other).mean() > 0.002)
        return cls(proportions, dark, light, has_half_tones, bool(along_border < 0.25), is_blank)


def _is_picture(source: Source) -> bool:
    return isinstance(source, Path) and source.suffix.lower() not in drawings.SUFFIXES


def _is_blank(solid: Pixels) -> bool:
    return bool(solid.max() <= 0.5)


def _two_tones(tones: Pixels) -> tuple[float, float]:
    """The commonest tone along the edge, and the usual one of what stands out from it."""
    edge = _border(tones)
    bins = (edge * _TONE_BINS).astype(int)
    ground = float(np.median(edge[abs(bins - np.bincount(bins).argmax()) <= 1]))
    # JPEG's ripples reach about a seventh of the contrast.
    contrasts = np.abs(tones - ground)
    is_mask = ((contrasts == 0) | (contrasts == contrasts.max())).all()  # such as one of 0 and 1
    others = tones[contrasts > max(0 if is_mask else _SAME_TONE / 2, contrasts.max() / 7)]
    figure = float(np.quantile(others, 0.5, method="lower")) if len(others) else float(ground < 0.5)
    return ground, figure


def _figure(tones: Pixels, ground: float, figure: float) -> Pixels:
    """How much of each pixel is not background."""
    return np.asarray(np.clip(np.abs(tones - ground) / abs(figure - ground), 0, 1))


def _filled(solid: Pixels) -> Pixels:
    """Whatever is enclosed is solid, unless it is most of the picture, inside a frame."""
    gaps = ndimage.label(np.pad(solid <= 0.5, 1, constant_values=True))[0]
    is_hole = np.bincount(gaps.ravel()) < solid.size / 2
    is_hole[[0, gaps[0, 0]]] = False  # the solids, and what is open to the edge
    return np.where(is_hole[gaps[1:-1, 1:-1]], 1, solid)


def _border(pixels: Pixels) -> Pixels:
    """A band, so that a frame drawn round the picture does not decide."""
    rows, columns = (math.ceil(_BORDER * side) for side in pixels.shape)
    sides = pixels[:rows], pixels[-rows:], pixels[:, :columns], pixels[:, -columns:]
    return np.concatenate([side.ravel() for side in sides])
