"""Forecasts on grids through one run. The page's sliders only look them up."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from coolfront.arrays import Floats
from coolfront.problem.variable import Value, Variable
from coolfront.surrogates.forecaster import Forecaster
from coolfront.surrogates.scatter import yields_of

_MOST_POINTS = 2600
_STOPS = (25, 21, 17, 13, 11, 9)  # of a slider: the most that the grid allows
_STOPS_IN_PAIRS = 11
_MOST_PAIRED = 6


@dataclass(frozen=True)
class Slice:
    """The grid `of` some variables, flattened. The last three fields list its rows."""

    of: tuple[int, ...]
    intervals: list[Floats]  # by response
    chance: Floats
    share: Floats | None  # of parts within the limits
    extrapolating: list[int]
    breaking_a_rule: list[int]
    unused: list[list[int]]  # by variable


@dataclass(frozen=True)
class WhatIf:
    """Each variable's values, and the place of the anchor's among them."""

    stops: list[list[Value]]
    anchor: list[int]
    slices: list[Slice]


def what_if(model: Forecaster, anchor: Floats, ranked: list[int]) -> WhatIf:
    """One grid of all the variables if that is small; else of pairs of the `ranked` first ones."""
    variables = list(model.problem.variables.values())
    for stops in _STOPS:
        axes = [stops_of(v, stops, x) for v, x in zip(variables, anchor, strict=True)]
        if np.prod([len(axis) for axis in axes], dtype=float) <= _MOST_POINTS:
            subsets = [tuple(range(len(variables)))]
            break
    else:
        axes = [stops_of(v, _STOPS_IN_PAIRS, x) for v, x in zip(variables, anchor, strict=True)]
        subsets = list(combinations(sorted(ranked[:_MOST_PAIRED]), 2))
        subsets += [(j,) for j in ranked[_MOST_PAIRED:]]
    return WhatIf(
        [list(map(v.decode, axis)) for v, axis in zip(variables, axes, strict=True)],
        [int(np.abs(axis - x).argmin()) for axis, x in zip(axes, anchor, strict=True)],
        [_slice(model, anchor, {j: axes[j] for j in subset}) for subset in subsets],
    )


def _slice(model: Forecaster, anchor: Floats, axes: dict[int, Floats]) -> Slice:
    problem, designs = model.problem, grid_through(anchor, axes)
    intervals, chance = model.forecast_arrays(designs)
    broken = np.flatnonzero(~problem.obeys(designs)).tolist()
    unused = [np.flatnonzero(own).tolist() for own in problem.space.unused(designs).T]
    share = yields_of(model, designs) if problem.needs_corners else None
    beyond = np.flatnonzero(model.extrapolates(designs)).tolist()
    by_response = [intervals[name] for name in problem.responses]
    return Slice(tuple(axes), by_response, chance, share, beyond, broken, unused)


def stops_of(variable: Variable, most: int, including: float) -> Floats:
    """Values across the variable's bounds, with the nearest moved onto the one to include."""
    if variable.choices:
        return np.arange(len(variable.choices), dtype=float)
    if variable.count is not None and variable.count <= most:
        return np.union1d(variable.nth(np.arange(variable.count, dtype=float)), including)
    stops = np.unique(variable.from_unit_cube(np.linspace(0, 1, most)))
    nearest = np.abs(stops - including).argmin()
    is_an_end = nearest in (0, len(stops) - 1)
    return np.union1d(stops if is_an_end else np.delete(stops, nearest), including)


def grid_through(anchor: Floats, axes: dict[int, Floats]) -> Floats:
    """The anchor with these columns varied, the last of them fastest."""
    columns = [axis.ravel() for axis in np.meshgrid(*axes.values(), indexing="ij")]
    designs = np.repeat(anchor[None], len(columns[0]), axis=0)
    designs[:, list(axes)] = np.column_stack(columns)
    return designs
