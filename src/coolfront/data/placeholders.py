"""Numbers that are no results: those of a diverged solve, and those written in for a crashed one.

A placeholder is a value such as 0 or -999, or any that several designs share beyond all the others.
So is a true floor, such as a hot area of 0. A model of the other runs tells the two apart: it
forecasts runs on a floor to be at or near it, and crashed runs to be like any other.
"""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial import KDTree

from coolfront.arrays import Floats, Indices, Mask, unique_rows
from coolfront.surrogates.base import LEAST_DESIGNS, Training, predictive_interval
from coolfront.surrogates.gp import GaussianProcess

# A factor this large between one run and the next is beyond any slip of unit.
ORDERS_APART = 1e4

_STOCK = (0, -1)
_NINES = re.compile(r"-99(\.9*)?|-?9{3,}(\.9*)?")
_MOST_SHARED_VALUES = 3  # at each end of the range
_MOST_ROWS_FITTED = 100
# Other runs come this close to a floor, as a fraction of their median distance from it.
_APPROACHED = 0.02


@dataclass(frozen=True)
class Placeholders:
    """Masks of the rows. `unclear` ones look like placeholders, and the others cannot tell."""

    certain: Mask
    unclear: Mask


def diverged(training: Training) -> Mask:
    """The rows that are many orders of magnitude above the others.

    They must be large in themselves too, or real values beside round-off would count.
    """
    sizes = np.abs(training.values)
    ranked = np.sort(sizes[sizes > 0])
    is_gap = (ranked[1:] >= ORDERS_APART * ranked[:-1]) & (ranked[1:] >= ORDERS_APART)
    is_gap[:1] &= len(ranked) <= LEAST_DESIGNS  # else that is one tiny value, not many huge ones
    above = sizes >= ranked[1:][is_gap].min(initial=np.inf)
    is_a_regime = training.space.is_a_level(training.designs, above)
    is_a_regime = is_a_regime and np.ptp(np.log10(sizes[above])) < np.log10(ORDERS_APART)
    return np.asarray(above & ~training.trusted & (not is_a_regime))


def copied_rows(columns: list[Training]) -> Mask:
    """The rows of several designs that are the same in all these responses, if no others are."""
    results = np.column_stack([column.values for column in columns])
    group = np.unique(results, axis=0, return_inverse=True)[1].ravel()
    is_shared = _are_shared(group, columns[0].designs)
    return np.asarray(is_shared[group] & (is_shared.sum() == 1))


def _are_shared(group: Indices, designs: Floats) -> Mask:
    """Which groups hold more than one design."""
    pairs = unique_rows(np.column_stack([group, designs]))[0]
    return np.bincount(pairs[:, 0].astype(int)) > 1


def look_alikes(training: Training, copied: Mask) -> list[Mask]:
    """The groups of rows whose one value might be a placeholder."""
    values = _without_dust(training.values)
    levels, group = np.unique(values, return_inverse=True)
    is_shared = _are_shared(group, training.designs)
    is_stock = np.isin(levels, _STOCK) | _are_nines(levels)
    is_odd = is_stock | is_shared
    outermost = np.zeros(len(levels), dtype=bool)
    for end in (slice(_MOST_SHARED_VALUES), slice(None, -_MOST_SHARED_VALUES - 1, -1)):
        outermost[end] |= np.logical_and.accumulate(is_odd[end])
    if np.count_nonzero(~outermost) < LEAST_DESIGNS:  # a count, or the mass of each choice
        outermost &= is_stock | (np.abs(levels) >= ORDERS_APART)
    found = outermost | (is_shared & (levels == 0) & (is_shared.sum() == 1))
    groups = [group == index for index in np.flatnonzero(found)]
    groups += [copied] if copied.any() and not found[group[copied]].all() else []
    return [rows for rows in groups if not training.trusted[rows].any()]


def placeholders(
    training: Training, groups: list[Mask], whole_rows: Mask, responses: int
) -> Placeholders:
    """Judge the `look_alikes`. In `whole_rows`, each of so many deciding `responses` has one."""
    space, response, values = training.space, training.response, _without_dust(training.values)
    others = training.rows(~np.any(groups, axis=0))
    count, distinct = len(unique_rows(others.designs)[0]), len(np.unique(others.values))
    model = cache(lambda: _fitted(others))
    certain, unclear = np.zeros((2, len(training)), dtype=bool)
    for rows in groups:
        value, is_whole = float(values[rows][0]), bool(whole_rows[rows].all())
        is_echoed = is_whole and responses > 1
        # Nothing levels off at -999, or at 0 °C.
        is_unnatural = _are_nines(values[rows])[0] or (not value and response.is_on_a_scale)
        distances = np.abs(others.values - value)
        is_detached = bool(count and distances.min() > np.ptp(others.values))
        can_test = (
            min(count, distinct) >= LEAST_DESIGNS
            and (is_unnatural or is_whole or count >= len(space) + 2)
            and not (space.image or space.is_a_level(training.designs, rows))
        )
        if not can_test:
            certain |= rows & (is_unnatural and is_detached)
            unclear |= rows & (is_echoed or (is_whole and (is_unnatural or value in _STOCK)))
            continue
        is_by_chance = value not in _STOCK and distinct < count  # ties come of rounding
        is_approached = distances.min() < _APPROACHED * np.median(distances)
        is_plain = is_unnatural or is_detached
        if not (is_plain or is_echoed) and (is_by_chance or is_approached):
            continue
        least = max(distances.min() / 2, _APPROACHED * np.median(distances))
        if _miss(model(), training.designs[rows], value) > least:
            # A true zero may begin with a jump. It then fills a region, and is often the limit.
            is_aimed_at = value in (response.min, response.max) and not is_unnatural
            may_be_a_floor = not (value or is_echoed) and _is_a_region(training, rows)
            is_likely = is_plain or (rows.sum() <= len(others) and not may_be_a_floor)
            certain |= rows & (is_likely and not is_aimed_at)
            unclear |= rows
        elif is_echoed and value and rows.sum() > len(others):
            unclear |= rows
    return Placeholders(certain, unclear & ~certain)


def _is_a_region(training: Training, rows: Mask) -> bool:
    """Whether most of the rows have another of them for their nearest neighbour."""
    positions = training.space.positions(training.designs)
    neighbours = KDTree(positions).query(positions[rows], k=2)[1][:, 1]
    return bool(rows[neighbours].mean() > 2 / 3)


def _miss(model: GaussianProcess, designs: Floats, value: float) -> float:
    """How far the forecasts typically stop short of the value. Going beyond a floor is no miss."""
    _, low, high = predictive_interval(model, designs[:_MOST_ROWS_FITTED])
    above = low - value if value < model.values.max() else -np.inf
    below = value - high if value > model.values.min() else -np.inf
    return float(np.median(np.maximum(above, below)))


def _fitted(others: Training) -> GaussianProcess:
    rows = np.random.default_rng(0).permutation(len(others))[:_MOST_ROWS_FITTED]
    return GaussianProcess.fit(others.rows(np.sort(rows)))


def _are_nines(values: Floats) -> Mask:
    found = np.zeros(len(values), dtype=bool)
    for row in np.flatnonzero(np.floor(np.abs(values)) % 100 == 99):
        found[row] = bool(_NINES.fullmatch(f"{values[row]:.15g}"))
    return found


def _without_dust(values: Floats) -> Floats:
    """Values that are many orders of magnitude below the others count as 0."""
    sizes = np.abs(values)
    ranked = np.sort(sizes[sizes > 0])
    is_gap = (ranked[1:] >= ORDERS_APART * ranked[:-1]) & (ranked[:-1] < 1 / ORDERS_APART)
    return np.where(sizes <= ranked[:-1][is_gap].max(initial=0), 0.0, values)
