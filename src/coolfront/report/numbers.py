"""Numbers as the page's scripts get them: short, and null where they are not finite."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def listed_numbers(values: ArrayLike, digits: int = 6) -> list[Any]:
    array = np.asarray(values, dtype=float)
    if array.ndim > 1:
        return [listed_numbers(row, digits) for row in array]
    return [float(f"{x:.{digits}g}") if math.isfinite(x) else None for x in array.tolist()]
