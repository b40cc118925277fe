"""Moves designs onto the set that the rules allow, however thin that is.

Gauss-Newton steps close the gaps of the broken rules, with levels and steps taken as continuous.
The variables are then rounded one at a time, and those that are left make up for each.
"""

from dataclasses import dataclass

import numpy as np

from coolfront.arrays import Floats, Mask
from coolfront.problem.problem import Problem

_STEPS = 16
_DIFFERENCE = 1e-7  # in the unit cube, like the next three
_LONGEST_STEP = 0.5
_DEEPEST_CLEARANCE = 0.1
_CLOSED = 1e-12
_CLEARANCE_DECAY = 0.3
_DAMPING = 1e-9


def onto_the_rules(problem: Problem, designs: Floats, rng: np.random.Generator) -> Floats:
    """For each design, an allowed one close by. Those for which none is found are left out."""
    designs, is_allowed = designs.copy(), problem.admits(designs, exactly=True)
    if len(broken := np.flatnonzero(~is_allowed)):
        designs[broken] = _Relaxation(problem).repaired(designs[broken], rng)
        is_allowed = problem.admits(designs, exactly=True)
    return designs[is_allowed]


@dataclass(frozen=True)
class _Relaxation:
    problem: Problem

    def repaired(self, designs: Floats, rng: np.random.Generator) -> Floats:
        space = self.problem.space
        variables = list(space.variables.values())
        can_move = [v.choices is None and v.low < v.high for v in variables]
        is_free = np.tile(can_move, (len(designs), 1))
        # Most land close to the edge of the set, where optima lie, and some well inside it.
        clearance = _DEEPEST_CLEARANCE * rng.random(len(designs)) ** 4
        designs = self._projected(designs, is_free, clearance)
        rows = np.arange(len(designs))
        for j in sorted(rng.permutation(len(space)), key=lambda j: variables[j].count is None):
            rounded = np.column_stack([v.snap(x) for v, x in space.columns(designs[rows])])
            is_done = self.problem.admits(rounded, exactly=True)
            designs[rows[is_done]] = rounded[is_done]
            rounded, rows = rounded[~is_done], rows[~is_done]
            trial, was_free = designs[rows], is_free[rows]
            trial[:, j], was_free[:, j] = rounded[:, j], False
            trial = self._projected(trial, was_free, np.zeros(len(rows)))
            # The last variable of an equality keeps all its digits.
            is_kept = self.problem.obeys(trial, exactly=True) | (variables[j].count is not None)
            designs[rows[is_kept]], is_free[rows[is_kept]] = trial[is_kept], was_free[is_kept]
        return space.canonical(designs)

    def _projected(self, designs: Floats, is_free: Mask, clearance: Floats) -> Floats:
        """It aims inside each inequality by the `clearance`, and by less where that is too much."""
        designs, rows = designs.copy(), np.arange(len(designs))
        for number in range(_STEPS):
            if not len(rows):
                break
            distances, normals = self._linearised(designs[rows], is_free[rows])
            is_open = distances.max(axis=1, initial=0) > _CLOSED
            rows, distances, normals = rows[is_open], distances[is_open], normals[is_open]
            wanted = distances + clearance[rows, None] * _CLEARANCE_DECAY**number
            step = self._step(designs[rows], wanted, normals)
            designs[rows] = self._moved(designs[rows], step)
        return designs

    def _step(self, designs: Floats, distances: Floats, normals: Floats) -> Floats:
        """The shortest that meets the linearised rules and the bounds, by a growing active set."""
        low, high = self._bounds
        sides = np.broadcast_to(np.eye(len(low)), (len(designs), len(low), len(low)))
        normals = np.concatenate([normals, sides, -sides], axis=1)
        beyond = np.hstack([designs - high, low - designs]) / np.tile(self._units(designs), 2)
        distances = np.hstack([distances, beyond])
        step = np.zeros(designs.shape)
        is_active = np.zeros(distances.shape, dtype=bool)
        for _ in range(len(low)):
            is_broken = distances + np.vecdot(normals, step[:, None]) > _CLOSED
            if not (is_broken & ~is_active).any():
                break
            is_active |= is_broken
            active = normals * is_active[..., None]
            pull = active.mT @ np.where(is_active, distances, 0)[..., None]
            step[:] = -np.linalg.solve(active.mT @ active + _DAMPING * np.eye(len(low)), pull)[
                ..., 0
            ]
        length = np.linalg.norm(step, axis=1, keepdims=True)
        return np.asarray(step * _LONGEST_STEP / np.maximum(length, _LONGEST_STEP))

    def _linearised(self, designs: Floats, is_free: Mask) -> tuple[Floats, Floats]:
        """The distance beyond each inequality, and its unit normal among the free variables."""
        (count, size), nudges = designs.shape, _DIFFERENCE * self._units(designs) * is_free
        nudged = designs + np.eye(size + 1, size, -1)[:, None] * nudges
        gaps = self.problem.rule_gaps(nudged.reshape(-1, size)).T.reshape(size + 1, count, -1)
        with np.errstate(all="ignore"):
            slopes = np.moveaxis(gaps[1:] - gaps[0], 0, -1) / _DIFFERENCE
            steepness = np.linalg.norm(slopes, axis=-1)
            is_usable = np.isfinite(steepness) & (steepness > 0)
            normals = np.where(is_usable[..., None], slopes / steepness[..., None], 0)
            return np.where(is_usable, gaps[0] / steepness, -np.inf), normals

    def _moved(self, designs: Floats, step: Floats) -> Floats:
        return np.clip(designs + step * self._units(designs), *self._bounds)

    def _units(self, designs: Floats) -> Floats:
        """How far each value moves for a unit step in the cube."""
        columns = [
            x * np.log(v.high / v.low) if v.scale == "log" else np.full_like(x, v.high - v.low)
            for v, x in self.problem.space.columns(designs)
        ]
        units = np.column_stack(columns)
        return np.where(units > 0, units, 1)

    @property
    def _bounds(self) -> Floats:
        return np.transpose([(v.low, v.high) for v in self.problem.variables.values()])
