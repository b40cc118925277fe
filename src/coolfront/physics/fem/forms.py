"""The terms of the weak forms. u is the trial function, v the test function, w a given velocity."""

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.fem.element import POINTS, PRESSURES, SHAPES, SLOPES, WEIGHTS, linear
from coolfront.physics.fem.space import Space

_LINEAR = linear(POINTS)
_TESTED = _LINEAR.T * WEIGHTS
_WIGGLES = SLOPES - _LINEAR @ np.linalg.solve(_TESTED @ _LINEAR, _TESTED) @ SLOPES


def mass(s: Space, weight: Floats | float = 1.0) -> Floats:
    """∫ weight u v"""
    return s.integral(SHAPES, weight, SHAPES)


def diffusion(s: Space, k: Floats | float, slopes: Floats = SLOPES) -> Floats:
    """∫ k ∇u · ∇v"""
    metric = np.einsum("arcp,ascp->rscp", s.inverse, s.inverse)
    return s.integral(slopes[:, None], k * metric, slopes[None])


def subgrid_diffusion(s: Space, k: Floats) -> Floats:
    """Diffusion of the part of ∇u that is not linear within its cell.

    It damps wiggles of one cell's width and leaves quadratic fields alone (local projection).
    """
    return diffusion(s, k, _WIGGLES)


def convection(s: Space, w: Floats) -> Floats:
    """∫ (w · ∇u) v, with w in the reference triangle"""
    return s.integral(SHAPES, w, SLOPES)


def convected(s: Space, w: Floats, local: Floats) -> Floats:
    """w · ∇u at the quadrature points, for a known u"""
    found: Floats = np.einsum("rcp,r...cp->...cp", w, s.slopes(local))
    return found


def divergence(s: Space) -> Floats:
    """∫ q ∂u/∂x and ∫ q ∂u/∂y, for each pressure q"""
    return np.array([s.integral(PRESSURES, along, SLOPES) for along in s.inverse])


def applied(term: Floats, local: Floats) -> Floats:
    """Each cell's matrix times its part of one or more fields."""
    found: Floats = local.reshape(-1, *local.shape[-2:]).swapaxes(0, 1) @ term.mT
    return found.swapaxes(0, 1).reshape(local.shape)
