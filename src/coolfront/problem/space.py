"""All the variables together. A set of designs is an array with one row a design.

A variable may be *unused* in a design, as a pin's diameter is without pins. A `Design` then has
None for it, and an array in *canonical* form has the variable's stand-in, so that one design is
one row.

With an image among the variables, the array holds objects. Rows are picked and stacked as ever,
and `columns` gives each variable's values in their own type.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from coolfront.arrays import Floats, Indices, Mask, unique_rows
from coolfront.errors import InputError
from coolfront.problem.images import ImageVariable
from coolfront.problem.variable import Value, Variable

Design = dict[str, Value | None]

_CLOSE = 1e-3  # designs further apart than this are never the same


class ImageSlot(NamedTuple):
    name: str
    column: int
    variable: ImageVariable


@dataclass(frozen=True)
class Space:
    variables: Mapping[str, Variable]

    def __len__(self) -> int:
        return len(self.variables)

    @cached_property
    def image(self) -> ImageSlot | None:
        """The shape or picture variable, if there is one."""
        named = enumerate(self.variables.items())
        slots = (ImageSlot(name, j, v) for j, (name, v) in named if isinstance(v, ImageVariable))
        return next(slots, None)

    @cached_property
    def numeric(self) -> "Space":
        """The variables that arrays hold as numbers: all but an image."""
        return Space({name: v for name, v in self.variables.items() if v.dtype is float})

    def numbers(self, designs: Floats) -> Floats:
        """The designs in the `numeric` space."""
        kept = [name in self.numeric.variables for name in self.variables]
        return designs[:, kept].astype(float, copy=False)

    def columns(self, designs: Floats) -> list[tuple[Variable, Floats]]:
        return [(v, designs[..., j].astype(v.dtype, copy=False)) for j, v in self._numbered()]

    @property
    def count(self) -> int | None:
        """How many designs there are at most; None if some variable is continuous."""
        counts = [variable.count or 0 for variable in self.variables.values()]
        return math.prod(counts) or None

    @cached_property
    def is_conditional(self) -> bool:
        return any(variable.unused_if for variable in self.variables.values())

    def ancestors(self, name: str) -> set[str]:
        """The variables that decide whether this one is used."""
        parents = self.variables[name].unused_if or {}
        return set(parents).union(*map(self.ancestors, parents))

    def unused(self, designs: Floats) -> Mask:
        """For each entry of the designs. A variable is also unused wherever a parent of it is."""
        if not self.is_conditional:
            return np.zeros(designs.shape, dtype=bool)
        columns = dict(zip(self.variables, self.columns(designs), strict=True))

        def is_unused(name: str) -> Mask:
            found = np.zeros(designs.shape[:-1], dtype=bool)
            for own in (name, *sorted(self.ancestors(name))):
                for other, values in (self.variables[own].unused_if or {}).items():
                    parent, column = columns[other]
                    for value in values:
                        found |= parent.same(column, np.array(parent.encode(value)))
            return found

        return np.stack(list(map(is_unused, self.variables)), axis=-1)

    def unused_in(self, settings: Mapping[str, object]) -> list[str]:
        """The unused variables of a design, which may lack values or have unlisted choices."""
        if not self.is_conditional:
            return []
        valid = {
            name: value
            for name, variable in self.variables.items()
            if isinstance(value := settings.get(name), int | float)
            or value in (variable.choices or ())
        }
        return list(compress(self.variables, self.unused(self._encode_partly([valid]))[0]))

    def canonical(self, designs: Floats) -> Floats:
        if not self.is_conditional:
            return designs
        stand_ins = [v.stand_in if v.unused_if else 0.0 for v in self.variables.values()]
        return np.where(self.unused(designs), stand_ins, designs)

    def distinct(self, designs: Floats) -> Floats:
        """A grid without the points that differ only in unused variables."""
        return np.unique(self.canonical(designs), axis=0) if self.is_conditional else designs

    def layer_positions(self, most: int = 64) -> list[int]:
        """The variables, of levels or choices, that split the space into at most `most` layers."""
        counts = {j: v.count or 1 for j, v in self._numbered() if v.range is None}
        chosen: list[int] = []
        for j in sorted(counts, key=counts.__getitem__):
            if math.prod(counts[k] for k in [*chosen, j]) <= most:
                chosen.append(j)
        return sorted(chosen)

    def every_design(self) -> Floats:
        """The full grid of a space whose `count` is small."""
        axes = [v.nth(np.arange(v.count or 0, dtype=float)) for v in self.variables.values()]
        grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
        return self.distinct(grid.reshape(-1, len(self)))

    def from_unit_cube(self, coordinates: Floats) -> Floats:
        columns = [v.from_unit_cube(coordinates[:, j]) for j, v in self._numbered()]
        return self.canonical(np.column_stack(columns))

    def to_unit_cube(self, designs: Floats) -> Floats:
        coordinates = np.column_stack([v.to_unit_cube(x) for v, x in self.columns(designs)])
        return coordinates.round(10)  # so that a study in mm and one in m make the same choices

    def allows(self, designs: Floats) -> Mask:
        return np.asarray(np.all([v.allows(x) for v, x in self.columns(designs)], axis=0))

    def same(self, first: Floats, second: Floats) -> Mask:
        """Whether the rows are one design, give or take rounding. The two arrays broadcast."""
        ours, theirs = (self.columns(self.canonical(rows)) for rows in (first, second))
        alike = [v.same(x, y) for (v, x), (_, y) in zip(ours, theirs, strict=True)]
        return np.asarray(np.all(alike, axis=0))

    def is_a_level(self, designs: Floats, rows: Mask) -> bool:
        """Whether the rows are just those with certain choices, or one level, of a variable."""
        for j, variable in self._numbered():
            own = np.unique(designs[rows, j])
            is_few = bool(variable.choices) or (variable.range is None and len(own) == 1)
            if rows.any() and is_few and np.array_equal(np.isin(designs[:, j], own), rows):
                return True
        return False

    def positions(self, designs: Floats) -> Floats:
        """Points with the distances of the unit cube, and with two different choices 1 apart."""
        designs = self.canonical(designs)
        coordinates = self.to_unit_cube(designs)
        blocks = [
            np.eye(len(v.choices))[designs[:, j].astype(int)] / math.sqrt(2)
            if v.choices
            else coordinates[:, j, None]
            for j, v in self._numbered()
        ]
        return np.hstack(blocks)

    def distance_to_nearest(self, designs: Floats, taken: Floats) -> Floats:
        """How far each design is from the nearest taken one: 0 if it is the same design."""
        if not len(taken):
            return np.full(len(designs), np.inf)
        distance, nearest = self._query(designs, taken)
        return np.where(self.same(designs, taken[nearest]), 0.0, distance)

    def nearest(self, designs: Floats, taken: Floats) -> Indices:
        return self._query(designs, taken)[1]

    def groups(self, designs: Floats) -> Indices:
        """A number for each row, which those that are one design share."""
        distinct, rows = unique_rows(designs)
        pairs = KDTree(self.positions(distinct)).query_pairs(_CLOSE, np.inf, output_type="ndarray")
        pairs = pairs[self.same(*distinct[pairs.T])]
        links = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(distinct),) * 2)
        return np.asarray(connected_components(links, directed=False)[1][rows], np.intp)

    def encode(self, designs: Iterable[Mapping[str, object]]) -> Floats:
        rows = self.canonical(self._encode_partly(designs))
        if len(lacking := np.argwhere(rows != rows)):  # NaN, also among objects
            name = list(self.variables)[lacking[0, 1]]
            raise InputError(f"The design has no value for '{name}'. Give every variable.")
        return rows

    def decode(self, row: Floats) -> Design:
        entries = zip(self.variables.items(), row, self.unused(row), strict=True)
        return {name: None if is_unused else v.decode(x) for (name, v), x, is_unused in entries}

    def _query(self, designs: Floats, taken: Floats) -> tuple[Floats, Indices]:
        positions = self.positions(np.vstack([designs, taken]))  # at once, as images are ranked
        distance, nearest = KDTree(positions[len(designs) :]).query(positions[: len(designs)])
        return np.asarray(distance), np.asarray(nearest)

    def _encode_partly(self, designs: Iterable[Mapping[str, object]]) -> Floats:
        """With NaN for each value that a design lacks."""
        rows = [[self._encode(design, name) for name in self.variables] for design in designs]
        dtype = np.result_type(float, *(variable.dtype for variable in self.variables.values()))
        return np.fromiter(chain.from_iterable(rows), dtype).reshape(len(rows), len(self))

    def _encode(self, design: Mapping[str, object], name: str) -> float:
        if design.get(name) is None:
            return math.nan
        try:
            return self.variables[name].encode(design[name])
        except InputError as error:
            raise InputError(f"{name}: {error}") from error

    def _numbered(self) -> Iterable[tuple[int, Variable]]:
        return enumerate(self.variables.values())
