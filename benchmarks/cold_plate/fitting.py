"""Least-squares fits of a module's constants to stored CFD."""

from collections.abc import Callable
from types import ModuleType

import numpy as np
from common import Row, case_of, errors, share_errors
from scipy.optimize import least_squares

from coolfront.physics.cold_plate import solve


def hydraulic(row: Row) -> np.ndarray:
    # With fixed properties the flow depends on neither the mesh nor the heat.
    solution = solve(case_of(row).model_copy(update={"power": 0}), mesh_refinement=0.1)
    shares = share_errors(row, solution)
    return np.append(shares * np.sqrt(shares.size), errors(row, solution)[2])


def thermal(row: Row) -> np.ndarray:
    return errors(row, solve(case_of(row)))[:2]


def fit(
    module: ModuleType, names: list[str], residuals: Callable[[Row], np.ndarray], rows: list[Row]
) -> None:
    start = np.array([getattr(module, name) for name in names])

    def misfit(factors: np.ndarray) -> np.ndarray:
        vars(module).update(zip(names, (start * factors).tolist(), strict=True))
        return np.concatenate([residuals(row) for row in rows])

    best = least_squares(misfit, np.ones(start.size), bounds=(0, np.inf), ftol=5e-3, diff_step=0.01)
    print(f"rms {np.sqrt(np.mean(misfit(best.x) ** 2)):.4f}")
    for name in names:
        print(f"{name} = {getattr(module, name):.3g}")
