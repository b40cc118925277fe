"""Whether outlines describe separate solid bodies."""

from collections.abc import Sequence

import numpy as np
import shapely

from coolfront.arrays import Floats
from coolfront.geometry.bezier import flatten

CLEARANCE = 0.3
SMALLEST = 0.05  # across; the mesh cannot span more scales than from this to the channel
JOINT = 1e-6  # ends closer than this are the same point


def fault(outlines: Sequence[Floats]) -> str | None:
    """What is wrong with the outlines and how to mend it, or None. They are counted from 1."""
    bodies = []
    for number, outline in enumerate(outlines, 1):
        gaps = np.linalg.norm(outline[:, 3] - np.roll(outline[:, 0], -1, axis=0), axis=1)
        if gaps.max() > JOINT:
            return (
                f"outline {number} is open: segment {gaps.argmax() + 1} ends {gaps.max():.3g} from "
                "the start of the next. Make each segment start where the one before it ends."
            )
        corners = flatten(outline)
        if (across := np.ptp(corners, axis=0).max()) < SMALLEST:
            return f"outline {number} is {across:.3g} across. Scale it up to at least {SMALLEST}."
        body = shapely.Polygon(corners)
        if not body.is_valid or body.area < (JOINT * across):
            return (
                f"outline {number} crosses or touches itself{_place(body)}. Move its control "
                "points until it encloses one area."
            )
        bodies.append(body)
    near = shapely.STRtree(bodies).query(bodies, predicate="dwithin", distance=CLEARANCE - JOINT)
    for first, second in near.T[near[0] < near[1]]:
        gap = bodies[first].distance(bodies[second])
        found = f"are {gap:.3g} apart" if gap else "overlap"
        return (
            f"outlines {first + 1} and {second + 1} {found}. Move them at least {CLEARANCE} apart."
        )
    return None


def _place(body: shapely.Polygon) -> str:
    _, _, coordinates = shapely.is_valid_reason(body).rstrip("]").partition("[")
    if not coordinates:
        return ""
    x, y = map(float, coordinates.split())
    return f" near ({x:.3g}, {y:.3g})"
