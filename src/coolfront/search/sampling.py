"""Designs chosen without a model. All of them lie in the bounds and meet the rules."""

from typing import Literal

import numpy as np

from coolfront.arrays import Floats
from coolfront.errors import EntryError
from coolfront.problem.problem import Problem
from coolfront.search.composite import composite_design
from coolfront.search.projection import onto_the_rules
from coolfront.wording import listed

Plan = Literal["lhs", "sobol", "fccd"]

_LISTABLE_DESIGNS = 4096
_HYPERCUBE_TRIALS = 30
_STARTS = (100, 4000)
_MOST_DRAWS = 400_000  # for rules that have no slope to follow


def random_designs(problem: Problem, count: int, rng: np.random.Generator) -> Floats:
    """Up to `count` random designs, or all of a small space."""
    if len(found := _drawn(problem, count, rng)):
        return found
    # Leave out each rule that is not needed for the contradiction.
    rules = dict(problem.rules)
    for name in problem.rules:
        others = {other: text for other, text in rules.items() if other != name}
        if others and not len(_drawn(problem.replacing(rules=others), 1, rng)):
            rules = others
    where = ["every condition"] * bool(problem.conditions)
    where += ["both ends of each tolerance"] * bool(problem.toleranced)
    raise EntryError(
        ("rules",),
        f"no design within the bounds meets the rules: {listed(list(rules))} cannot hold"
        f"{' together' * (len(rules) > 1)}{f' at {listed(where)}' * bool(where)}. Check the units, "
        "or widen a range.",
    )


def _drawn(problem: Problem, count: int, rng: np.random.Generator) -> Floats:
    space = problem.space
    if space.count is not None and space.count <= _LISTABLE_DESIGNS:
        designs = space.every_design()
        return rng.permutation(designs[problem.admits(designs, exactly=True)])
    found = np.empty((0, len(space)))
    # Rejection gives an even sample. Where the rules leave too little, draws are moved.
    for size, is_moved in _rounds(count):
        designs = space.from_unit_cube(rng.random((size, len(space))))
        designs = onto_the_rules(problem, designs, rng) if is_moved else designs
        found = np.vstack([found, designs[problem.admits(designs, exactly=True)]])[:count]
        if len(found) == count or (is_moved and len(found)):
            break
    return found


def _rounds(count: int) -> list[tuple[int, bool]]:
    """How many to draw in each round, and whether to move those that break a rule."""
    rejecting = [(count * 4**number, False) for number in range(3)]
    return [*rejecting, *((max(count, starts), True) for starts in _STARTS), (_MOST_DRAWS, False)]


def neighbours(
    problem: Problem, parents: Floats, count: int, step_size: float, rng: np.random.Generator
) -> Floats:
    """Up to `count` Gaussian mutations of the parents, with `step_size` in the unit cube."""
    space = problem.space
    coordinates = space.to_unit_cube(parents)[rng.integers(len(parents), size=count)]
    moves = rng.random(coordinates.shape) < max(0.5, 1 / len(space))
    coordinates += moves * rng.normal(0, step_size, coordinates.shape)
    # A short step never changes a choice or a coarse level, so some variables jump anywhere.
    jumps = rng.random(coordinates.shape) < 0.3 / len(space)
    anywhere = rng.uniform(-0.1, 1.1, coordinates.shape)  # optima often lie on a bound
    coordinates = np.where(jumps, anywhere, coordinates)
    return onto_the_rules(problem, space.from_unit_cube(coordinates), rng)


def planned_designs(problem: Problem, plan: Plan, count: int, rng: np.random.Generator) -> Floats:
    """A space-filling plan of `count` designs, less those that break a rule.

    A composite design has a size of its own.
    """
    space = problem.space
    if plan == "fccd":
        return _made_admissible(problem, composite_design(space), rng)
    if plan == "sobol":
        from scipy.stats import qmc  # slow to import

        exponent = int(np.ceil(np.log2(max(count, 1))))
        trials = [qmc.Sobol(len(space), rng=rng).random_base2(exponent)[:count]]
    else:
        repeats = _HYPERCUBE_TRIALS if count <= 200 else 1
        trials = [_latin_hypercube(count, len(space), rng) for _ in range(repeats)]
    plans = [x[problem.admits(x, exactly=True)] for x in map(space.from_unit_cube, trials)]
    return max(plans, key=lambda designs: _merit(problem, designs)) if len(plans) > 1 else plans[0]


def farthest(problem: Problem, pool: Floats, taken: Floats, count: int) -> Floats:
    """Up to `count` new designs from the pool, each as far as can be from all before it."""
    distance = problem.space.distance_to_nearest(pool, taken)
    positions = problem.space.positions(pool)
    picks: list[int] = []
    while len(picks) < count and distance.max(initial=0) > 0:
        picks.append(pick := int(distance.argmax()))
        distance = np.minimum(distance, np.linalg.norm(positions - positions[pick], axis=1))
    return pool[picks]


def _made_admissible(problem: Problem, designs: Floats, rng: np.random.Generator) -> Floats:
    """Move each design that breaks a rule to the nearest one that does not."""
    if (broken := ~problem.admits(designs, exactly=True)).any():
        pool = random_designs(problem, 4000, rng)
        designs[broken] = pool[problem.space.nearest(designs[broken], pool)]
    return designs[np.sort(np.unique(designs, axis=0, return_index=True)[1])]


def _latin_hypercube(count: int, size: int, rng: np.random.Generator) -> Floats:
    cells = np.argsort(rng.random((count, size)), axis=0)
    return np.asarray((cells + rng.random((count, size))) / count)


def _merit(problem: Problem, designs: Floats) -> tuple[int, float]:
    """A key to rank plans: by their number of designs, then by D-optimality for a linear model."""
    plane = np.column_stack([np.ones(len(designs)), problem.space.to_unit_cube(designs) - 0.5])
    ridge = 1e-3 * np.eye(plane.shape[1])
    return len(designs), float(np.linalg.slogdet(plane.T @ plane + ridge)[1])
