"""The heat that enters through the plate's top face, and the temperature under each source."""

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.grid import Grid, centres
from coolfront.physics.heat_sources import HeatSource


def top_heat(case: ColdPlate, grid: Grid) -> Floats:
    """In W for each box of the grid's plan: the even `power` of a flux load, and the sources."""
    patches = [(source.power, source.x_span, source.y_span) for source in case.heat_sources]
    even = case.power if case.load == "flux" else 0.0
    patches.append((even, (0, case.plate_length), (0, case.plate_width)))
    maps = [w * np.outer(_fractions(grid.x, *x), _fractions(grid.y, *y)) for w, x, y in patches]
    return np.asarray(sum(maps))


def uncovered(case: ColdPlate, grid: Grid) -> Floats:
    """The fraction of each box of the plan that has no load on it, and so meets the ambient."""
    sizes = np.diff(grid.x), np.diff(grid.y)
    spans = [(source.x_span, source.y_span) for source in case.heat_sources]
    if case.load == "module":
        spans.append(case.module_spans)
    elif case.power or not spans:
        spans.append(((0, case.plate_length), (0, case.plate_width)))
    covered = sum(np.outer(np.diff(grid.x.clip(*x)), np.diff(grid.y.clip(*y))) for x, y in spans)
    return np.asarray(1 - covered / np.outer(*sizes)).clip(min=0)


def hottest_under(source: HeatSource, grid: Grid, face: Floats) -> float:
    """The peak mostly lies between boxes, where a spline finds it."""
    from scipy.interpolate import RectBivariateSpline  # slow to import

    spline = RectBivariateSpline(centres(grid.x), centres(grid.y), face)
    return float(spline(np.linspace(*source.x_span, 101), np.linspace(*source.y_span, 101)).max())


def _fractions(edges: Floats, low: float, high: float) -> Floats:
    covered = np.diff(edges.clip(low, high))
    fractions: Floats = covered / covered.sum()
    return fractions
