"""The family of fin shapes: three numbers for each anchor give the outlines.

A shape is a list of fins, and a fin is an array shaped (anchors, 3) of numbers in [-1, 1]. They
set the anchor's radius, its angle, and how far its tangent leans toward the next anchor.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from coolfront.arrays import Floats
from coolfront.errors import InputError
from coolfront.geometry.validity import fault

CENTRES = {1: [(0, 0)], 5: [(0, 0), (4, 4), (4, -4), (-4, 4), (-4, -4)]}
ANCHORS = (4, 5)
LARGEST_RADIUS = 3.0
SMALLEST_SHARE = 0.2  # of the largest radius
HANDLE = 0.354  # of the chord


def outlines_of(shape: Sequence[ArrayLike]) -> list[Floats]:
    """The outlines of one or five fins. They may be invalid: see `validity.fault`."""
    centres = _centres(len(shape))
    return [_fin(_checked(fin)) + centre for fin, centre in zip(shape, centres, strict=True)]


def random_shape(
    rng: np.random.Generator, fins: int, anchors: Sequence[int] = ANCHORS
) -> list[Floats]:
    """A shape drawn evenly from the valid ones. Each fin draws its own number of anchors."""
    while True:
        shape = [rng.uniform(-1, 1, (rng.choice(anchors), 3)) for _ in _centres(fins)]
        if fault(outlines_of(shape)) is None:
            return shape


def _fin(numbers: Floats) -> Floats:
    a, b, c = numbers.T
    radius = LARGEST_RADIUS * np.maximum(np.abs(a), SMALLEST_SHARE)
    anchor = radius * np.exp(2j * np.pi * (np.arange(len(a)) + b / 2) / len(a))
    following = np.roll(anchor, -1)
    outgoing = following - anchor
    incoming = np.roll(outgoing, 1)
    turn = np.angle(outgoing * incoming.conj())
    tangent = np.exp(1j * (np.angle(incoming) + (0.5 + 0.5 * np.abs(c)) * turn))
    reach = HANDLE * np.abs(outgoing)
    handles = anchor + reach * tangent, following - reach * np.roll(tangent, -1)
    controls = np.stack([anchor, *handles, following], axis=1)
    return np.stack([controls.real, controls.imag], axis=-1)


def _centres(fins: int) -> Floats:
    if fins not in CENTRES:
        raise InputError(f"a shape has 1 or 5 fins, not {fins}.")
    return np.array(CENTRES[fins], float)


def _checked(fin: ArrayLike) -> Floats:
    numbers = np.asarray(fin, float)
    if numbers.shape not in [(count, 3) for count in ANCHORS]:
        raise InputError(
            f"a fin has 4 or 5 anchors of 3 numbers each, but this one is shaped {numbers.shape}."
        )
    if (outside := numbers[~(np.abs(numbers) <= 1)]).size:
        raise InputError(f"an anchor's numbers lie between -1 and 1, but one is {outside[0]:g}.")
    return numbers
