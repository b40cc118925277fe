"""The array types used throughout, and what numpy lacks for them."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def floats(values: Any) -> Floats:
    """`np.asarray` for the path of a forecast, where it has to let an export's symbols through."""
    return values if getattr(values, "dtype", None) == np.float64 else np.asarray(values, float)


class Columns:
    """A base for dataclasses whose fields are arrays with the same first axis."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __add__(self, more: Self) -> Self:
        pairs = zip(vars(self).values(), vars(more).values(), strict=True)
        return type(self)(*map(np.concatenate, pairs))

    def rows(self, kept: Indices | Mask | slice) -> Self:
        return type(self)(*(array[kept] for array in vars(self).values()))


def unique_rows(array: Floats) -> tuple[Floats, Indices]:
    """The distinct rows, sorted, and each row's place among them. `np.unique` takes no objects."""
    ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in array.T])
    _, first, places = np.unique(ranks, axis=0, return_index=True, return_inverse=True)
    return array[first], places.ravel()
