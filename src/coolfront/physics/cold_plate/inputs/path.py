"""The centreline of a channel that runs along right angles, and the checks that it fits."""

from itertools import combinations, pairwise

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.quantities import MILLIMETRES, ROUNDING, mm
from coolfront.physics.tabulated import Column, Rows, Tabulated

MOST_POINTS = 400
PATH = Tabulated((Column("x", MILLIMETRES, "x"), Column("y", MILLIMETRES, "y")))


def corners_of(points: Rows) -> Rows:
    """Without repeated points, and without those at which the path runs straight on."""
    if len(points) > MOST_POINTS:
        raise ValueError(f"path has {len(points):,} points, and the limit is {MOST_POINTS}.")
    corners, heading = points[:1], np.zeros(2)
    for before, point in pairwise(points):
        step = np.subtract(point, before)
        way = np.sign(step) * (np.abs(step) > ROUNDING)
        if way.all():
            raise ValueError(
                f"path runs diagonally from {_place(before)} to {_place(point)}. Each leg must "
                "run along x or along y: add a corner between them."
            )
        if way @ heading < 0:
            raise ValueError(f"path turns back on itself at {_place(before)}. Add a corner there.")
        if way.any():
            corner = np.where(way, point, corners[-1]).tolist()
            corners, heading = [*corners[: -1 if way @ heading else None], corner], way
    if len(corners) < 2:
        raise ValueError("path has no length. Give an inlet and an outlet at different places.")
    return corners


def leg_outlines(centreline: Floats, width: float) -> Floats:
    """Shaped (legs, low and high, x and y). A corner's square belongs to both of its legs."""
    reach = np.full(centreline.shape, width / 2)
    for end, neighbour in ((0, 1), (-1, -2)):
        reach[end] *= centreline[end] == centreline[neighbour]
    low, high = centreline - reach, centreline + reach
    return np.stack([np.minimum(low[:-1], low[1:]), np.maximum(high[:-1], high[1:])], axis=1)


def check_fit(centreline: Floats, width: float, least_rib: float, plate: Floats) -> None:
    """Raise ValueError unless the ports lie on edges, and metal surrounds the rest."""
    legs = leg_outlines(centreline, width)
    walls = np.stack([legs[:, 0], plate - legs[:, 1]], axis=1)
    for name, end, neighbour in (("start", 0, 1), ("end", -1, -2)):
        outwards = centreline[end] - centreline[neighbour]
        axis = int(outwards[1] != 0)
        if abs(walls[end, side := int(outwards[axis] > 0), axis]) > ROUNDING:
            raise ValueError(
                f"path must {name} on an edge of the plate, at a right angle to it, and it {name}s "
                f"at {_place(centreline[end])}. Make its {'xy'[axis]} {mm(side * plate[axis])}."
            )
        walls[end, side, axis] = np.inf
    if walls.min() < least_rib - ROUNDING:
        leg, side, axis = map(int, np.unravel_index(walls.argmin(), walls.shape))
        leaves = f"leaves only {mm(walls.min())} of metal to" if walls.min() > 0 else "cuts"
        raise ValueError(
            f"{_leg(centreline, leg)} {leaves} the plate's edge at {'xy'[axis]} = "
            f"{mm(side * plate[axis])}, with channel_width {mm(width)} and least_rib "
            f"{mm(least_rib)}. Move it inwards, or narrow the channel."
        )
    gaps = np.maximum(legs[:, None, 0] - legs[:, 1], legs[:, 0] - legs[:, None, 1]).clip(min=0)
    ribs = np.linalg.norm(gaps, axis=-1)
    for first, second in combinations(range(len(legs)), 2):
        if second > first + 1 and (rib := ribs[first, second]) < least_rib - ROUNDING:
            leaves = f"leaves a rib of only {mm(rib)} to" if rib > ROUNDING else "runs into"
            raise ValueError(
                f"{_leg(centreline, first)} {leaves} its leg from {_place(centreline[second])}, "
                f"with channel_width {mm(width)} and least_rib {mm(least_rib)}. Move them apart, "
                "or narrow the channel."
            )


def _leg(centreline: Floats, number: int) -> str:
    return f"The path's leg from {_place(centreline[number])} to {_place(centreline[number + 1])}"


def _place(point: Floats | list[float]) -> str:
    return f"({point[0] * 1e3:.6g}, {point[1] * 1e3:.6g}) mm"
