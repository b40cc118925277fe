"""Pareto fronts of costs, which have shape (points, goals)."""

import moocore
import numpy as np

from coolfront.arrays import Floats, Indices, Mask

# The reference point of a hypervolume, with each goal scaled to [0, 1] over the front.
REFERENCE = 1.1


def widths(costs: Floats, otherwise: Floats | float = 1.0) -> Floats:
    """Each goal's range over the points, and `otherwise` where they are all alike."""
    return np.where(np.ptp(costs, axis=0) > 0, np.ptp(costs, axis=0), otherwise)


def nondominated(costs: Floats) -> Mask:
    """Which points are Pareto-optimal. Of several equal points, only the first counts."""
    if costs.shape[1] == 1 or not len(costs):
        return np.isin(np.arange(len(costs)), np.argsort(costs[:, 0], kind="stable")[:1])
    return np.asarray(moocore.is_nondominated(costs))


def resolved_front(costs: Floats, noise: Floats, margins: Floats) -> Indices:
    """The front, without points that owe their place to a difference within the noise.

    Of points that are alike within the noise, the one with the most margin stays.
    """
    by_margin = np.argsort(-margins, kind="stable")
    front = by_margin[nondominated(costs[by_margin])]
    # covers[a, b]: a is nowhere worse than b by more than the noise.
    covers = np.all(costs[front, None] <= (costs + noise)[None, front], axis=-1)
    np.fill_diagonal(covers, False)
    kept = np.ones(len(front), dtype=bool)
    for beats in (covers & ~covers.T, covers):
        for point in reversed(range(len(front))):
            kept[point] &= not beats[kept, point].any()
    return np.sort(front[kept])


def distances_to_ideal(costs: Floats, front: Floats, weights: Floats) -> Floats:
    """Each point's weighted distance to the ideal point, with the front scaled to [0, 1]."""
    scaled = (costs - front.min(axis=0)) / widths(front)
    return np.asarray(np.linalg.norm(scaled * weights, axis=1))


def knee(front: Floats, weights: Floats, margins: Floats, whole: Floats | None = None) -> int:
    """The point nearest the ideal, which may be that of a `whole` front. A tie goes by margin."""
    distances = distances_to_ideal(front, front if whole is None else whole, weights)
    tied = np.flatnonzero(distances <= distances.min() + 1e-9)
    return int(tied[margins[tied].argmax()])


def hypervolume(costs: Floats, reference: Floats) -> float:
    inside = costs[np.all(costs < reference, axis=1)]
    if not len(inside):
        return 0.0
    if len(reference) == 1:
        return float(reference[0] - inside.min())
    return float(moocore.hypervolume(inside, ref=reference))


def hypervolume_ratio(costs: Floats, front: Floats, spread: Floats) -> float:
    """The points' hypervolume over the front's. `spread` scales a goal where the front is flat."""
    width = widths(front, np.where(spread > 0, spread, 1))
    reference = np.full(front.shape[1], REFERENCE)
    own, whole = (hypervolume((x - front.min(axis=0)) / width, reference) for x in (costs, front))
    return own / whole


def growth(costs: Floats, front: Floats) -> dict[int, float]:
    """The hypervolume ratio of the points so far, at each row that no earlier row dominates."""
    ratios, best, spread = {}, costs[:0], np.ptp(costs, axis=0)
    for row, point in enumerate(costs):
        if not np.all(best <= point, axis=1).any():
            best = np.vstack([best[~np.all(point <= best, axis=1)], point])
            ratios[row] = min(hypervolume_ratio(best, front, spread), 1.0)
    return ratios


def box_decomposition(front: Floats, reference: Floats) -> tuple[Floats, Floats]:
    """Disjoint boxes (lower, upper) that fill the nondominated region below the reference."""
    lower, upper = np.full((1, len(reference)), -np.inf), reference[None].astype(float)
    for point in front[np.argsort(front[:, 0])]:
        hit = np.all(upper > point, axis=1)
        lowers, uppers = [lower[~hit]], [upper[~hit]]
        rest_lower, rest_upper = lower[hit], upper[hit]
        # Slice off, goal by goal, the part of each box that is better than the point.
        for goal, value in enumerate(point):
            better = rest_lower[:, goal] < value
            lowers.append(rest_lower[better])
            uppers.append(rest_upper[better])
            uppers[-1][:, goal] = value
            rest_lower[better, goal] = value
        lower, upper = np.vstack(lowers), np.vstack(uppers)
    return lower, upper


def expected_hypervolume_improvement(draws: Floats, boxes: tuple[Floats, Floats]) -> Floats:
    """The EHVI of each of m designs, from (samples, m, goals) posterior samples of the costs.

    The goals are taken as independent, so a box [l, h] adds the product over the goals of E[max(h -
    cost, 0)] - E[max(l - cost, 0)]. An infinite sample adds nothing.
    """
    lower, upper = boxes
    volumes = np.ones((len(lower), draws.shape[1]))
    for goal in range(draws.shape[2]):
        edges, index = np.unique([lower[:, goal], upper[:, goal]], return_inverse=True)
        index = index.reshape(2, -1)
        costs = np.ascontiguousarray(draws[:, :, goal])
        shortfall = np.array([np.maximum(edge - costs, 0).mean(axis=0) for edge in edges])
        volumes *= shortfall[index[1]] - shortfall[index[0]]
    return np.asarray(volumes.sum(axis=0))
