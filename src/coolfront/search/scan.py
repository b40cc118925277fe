"""The front that the model forecasts: from a dense grid, or else from an optimiser."""

import math
from dataclasses import dataclass

import numpy as np

from coolfront.arrays import Floats, Mask
from coolfront.problem.space import Design, Space
from coolfront.problem.variable import Variable
from coolfront.search.front import knee, nondominated
from coolfront.search.objectives import Objectives
from coolfront.search.optimisers import optimise
from coolfront.search.optimisers.base import Evaluate
from coolfront.search.strategy import SearchSettings
from coolfront.surrogates.forecaster import Forecast, Forecaster

MOST_POINTS = 5_000_000
_GRID = 301
_COARSEST_GRID = 11
_AT_ONCE = 50_000
_CLOUD = 4000


@dataclass(frozen=True)
class Layer:
    level: Design
    points: int
    feasible: int
    front: int


@dataclass(frozen=True)
class Representative:
    name: str
    design: Design
    forecast: Forecast


@dataclass(frozen=True)
class Scan:
    """The predicted Pareto front, with counts of the designs that were evaluated to find it.

    `cloud` samples the feasible designs. `closest` holds each layer's best designs: its own front
    or, if it has no feasible design, the least infeasible one.
    """

    optimizer: str
    points: int
    feasible: int
    front: Floats
    cloud: Floats
    closest: list[Floats]
    by_level: list[Layer]
    representatives: list[Representative]
    notes: list[str]


def scan(model: Forecaster, objectives: Objectives, settings: SearchSettings, seed: int) -> Scan:
    space, evaluate = model.problem.space, evaluator(model, objectives)
    optimizer, notes = settings.optimizer or "scan", []
    grid = settings.grid or _default_grid(model)
    if optimizer == "scan" and (not grid or _size(space, grid) > MOST_POINTS):
        optimizer = "hdcpo"
        if settings.optimizer or settings.grid:
            notes.append("The grid is too large to scan, so the forecast front is from hdcpo.")
    if optimizer == "scan":
        axes = [_axis(variable, grid) for variable in space.variables.values()]
        designs = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(space))
        designs = space.distinct(designs)
    else:
        designs = optimise(optimizer, space, evaluate, seed=seed).visited
    designs = designs[model.problem.admits(designs)]
    parts = [evaluate(part) for part in np.array_split(designs, 1 + len(designs) // _AT_ONCE)]
    costs, violations = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    feasible = violations == 0
    on_front = _front_among(costs, feasible)
    by_level, closest = [], []
    for level, inside in _layers(space, designs):
        counts = (int(np.count_nonzero(mask & inside)) for mask in (inside, feasible, on_front))
        by_level.append(Layer(level, *counts))
        own = _front_among(costs, feasible & inside)
        least_infeasible = designs[inside][[violations[inside].argmin()]]
        closest.append(designs[own] if own.any() else least_infeasible)
    return Scan(
        optimizer,
        len(designs),
        int(feasible.sum()),
        designs[on_front],
        np.random.default_rng(seed).permutation(designs[feasible])[:_CLOUD],
        closest,
        by_level,
        _representatives(model, objectives, designs[on_front]),
        notes,
    )


def evaluator(model: Forecaster, objectives: Objectives) -> Evaluate:
    """The forecast costs of designs, and how far they are from meeting the limits and rules."""
    problem = model.problem

    def evaluate(designs: Floats) -> tuple[Floats, Floats]:
        centre = model.across_scatter(designs, model.centre(designs))
        broken_rules = sum(~met for met in problem.rules_met(designs).values())
        violations = np.clip(-objectives.margin(centre), 0, 1e6) + broken_rules
        violations[(violations == 0) & ~problem.feasible(centre)] = 1e6  # a formula has no value
        return np.nan_to_num(objectives.costs(centre)), violations

    return evaluate


def _front_among(costs: Floats, among: Mask) -> Mask:
    on_front = np.zeros(len(costs), dtype=bool)
    on_front[among] = nondominated(costs[among])
    return on_front


def _representatives(
    model: Forecaster, objectives: Objectives, front: Floats
) -> list[Representative]:
    """The end of the front that is best in each goal, and the knee."""
    if not len(front):
        return []
    centre = model.centre(front)
    costs = objectives.costs(centre)
    rows = {
        f"{goal.goal} {name}": int(costs[:, k].argmin())
        for k, (name, goal) in enumerate(model.problem.goals.items())
    }
    rows["knee"] = knee(costs, objectives.weights, objectives.margin(centre))
    designs = front[list(rows.values())]
    decoded = map(model.problem.space.decode, designs)
    return list(map(Representative, rows, decoded, model.forecast(designs)))


def _layers(space: Space, designs: Floats) -> list[tuple[Design, Mask]]:
    layered = space.layer_positions()
    names, variables = list(space.variables), list(space.variables.values())
    keys = np.zeros(len(designs))
    for j in layered:
        keys = keys * (variables[j].count or 1) + np.unique(designs[:, j], return_inverse=True)[1]
    return [
        ({names[j]: space.decode(designs[first])[names[j]] for j in layered}, keys == key)
        for key, first in zip(*np.unique(keys, return_index=True), strict=True)
    ]


def _axis(variable: Variable, grid: int) -> Floats:
    if variable.count is not None:
        size = min(variable.count, grid) if variable.step else variable.count
        return variable.nth(np.linspace(0, variable.count - 1, size).round())
    spaced = np.geomspace if variable.scale == "log" else np.linspace
    return np.asarray(spaced(variable.low, variable.high, grid))


def _size(space: Space, grid: int) -> int:
    return math.prod(
        min(v.count or grid, grid) if v.range else v.count or 1 for v in space.variables.values()
    )


def _default_grid(model: Forecaster) -> int:
    """The finest grid that the surrogates scan quickly; 0 if even a coarse one is too large."""
    grids = range(_GRID, _COARSEST_GRID - 1, -2)
    return next(
        (grid for grid in grids if _size(model.problem.space, grid) <= model.scan_points), 0
    )
