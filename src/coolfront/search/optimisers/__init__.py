"""Multi-objective optimisers for cheap functions, such as a surrogate's forecasts."""

from importlib import import_module

import numpy as np

from coolfront.errors import InputError, nearest_hint
from coolfront.problem.space import Space
from coolfront.search.optimisers.base import Evaluate, Ledger, Result

NAMES = ("nsga2", "mopso", "hdcpo")


def optimise(
    name: str,
    space: Space,
    evaluate: Evaluate,
    *,
    budget: int = 12_120,
    population: int = 120,
    archive: int = 120,
    seed: int = 0,
) -> Result:
    """Search with at most `budget` evaluations, and keep at most `archive` points of the front."""
    if name not in NAMES:
        raise InputError(f"'{name}' is not an optimiser. {nearest_hint(name, NAMES)}")
    if not 4 <= population <= budget:
        raise InputError(f"A population of {population} must be at least 4 and fit the budget.")
    ledger = Ledger(space, evaluate, budget, archive)
    search = import_module(f"{__name__}.{name}").search  # pymoo is slow to import
    return ledger.result(search(ledger, population, np.random.default_rng(seed)))
