"""The family of fin shapes: three numbers for each anchor give the outlines.

A shape is a list of fins, and a fin is an array shaped (anchors, 3) of numbers in [-1, 1]. They
set the anchor's radius, its angle, and how far its tangent leans toward the next anchor.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from coolfront.arrays import Floats, Indices
from coolfront.errors import InputError
from coolfront.geometry.making import Sturdiness
from coolfront.geometry.validity import fault

CENTRES = {1: [(0, 0)], 5: [(0, 0), (4, 4), (4, -4), (-4, 4), (-4, -4)]}
ANCHORS = (4, 5)
LARGEST_RADIUS = 3.0
SMALLEST_FRACTION = 0.2  # of the largest radius
HANDLE = 0.354  # of the chord
DECIMALS = 3  # of proposed numbers, which then pass through a spreadsheet unchanged
REACH = {1: 4.0, 5: 8.0}  # no outline comes this far from the origin in x or y
_TRIES_AT_A_FIN = 10_000


def outlines_of(shape: Sequence[ArrayLike]) -> list[Floats]:
    """The outlines of one or five fins. They may be invalid: see `validity.fault`."""
    centres, fins = _centres(len(shape)), [checked(fin) for fin in shape]
    counts = tuple(map(len, fins))
    fin, place, count = _numbering(counts)
    before, after = (np.arange(len(fin)) - place + (place + step) % count for step in (-1, 1))
    a, b, c = np.concatenate(fins).T
    radius = LARGEST_RADIUS * np.maximum(np.abs(a), SMALLEST_FRACTION)
    anchor = radius * np.exp(2j * np.pi * (place + b / 2) / count)
    outgoing = anchor[after] - anchor
    turn = np.angle(outgoing * outgoing[before].conj())
    tangent = np.exp(1j * (np.angle(outgoing[before]) + (0.5 + 0.5 * np.abs(c)) * turn))
    reach = HANDLE * np.abs(outgoing)
    handles = anchor + reach * tangent, anchor[after] - reach * tangent[after]
    controls = np.stack([anchor, *handles, anchor[after]], axis=1)
    points = np.stack([controls.real, controls.imag], axis=-1) + centres[fin, None]
    return np.split(points, np.cumsum(counts)[:-1])


def random_shape(
    rng: np.random.Generator,
    fins: int,
    anchors: Sequence[int] = ANCHORS,
    least: Sturdiness | None = None,
) -> list[Floats]:
    """A shape drawn evenly from the valid ones. Each fin draws its own number of anchors."""

    def random_fin() -> Floats:
        for _ in range(_TRIES_AT_A_FIN):
            fin = rng.uniform(-1, 1, (rng.choice(anchors), 3)).round(DECIMALS)
            if not least or least.is_met_by(*outlines_of([fin])):
                return fin
        raise InputError(
            f"none of {_TRIES_AT_A_FIN:,} random fins is so thick and so blunt. Lower "
            f"min_thickness or min_tip_radius: a fin is at most {2 * LARGEST_RADIUS:g} across."
        )

    while True:
        shape = [random_fin() for _ in _centres(fins)]
        if fault(outlines_of(shape)) is None:
            return shape


@cache
def _numbering(counts: tuple[int, ...]) -> tuple[Indices, Indices, Indices]:
    """For each anchor of the shape: its fin, its place in that fin, and that fin's anchor count."""
    fin = np.repeat(np.arange(len(counts)), counts)
    return fin, np.concatenate([np.arange(count) for count in counts]), np.array(counts)[fin]


def _centres(fins: int) -> Floats:
    if fins not in CENTRES:
        raise InputError(f"a shape has 1 or 5 fins, not {fins}.")
    return np.array(CENTRES[fins], float)


def checked(fin: ArrayLike) -> Floats:
    numbers = np.asarray(fin, float)
    if numbers.shape not in [(count, 3) for count in ANCHORS]:
        raise InputError(
            f"a fin has 4 or 5 anchors of 3 numbers each, but this one is shaped {numbers.shape}."
        )
    if (outside := numbers[~(np.abs(numbers) <= 1)]).size:
        raise InputError(f"an anchor's numbers lie between -1 and 1, but one is {outside[0]:g}.")
    return numbers
