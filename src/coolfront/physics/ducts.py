"""Friction and heat transfer in smooth rectangular ducts, from creeping to turbulent flow.

Reynolds and Nusselt numbers use the hydraulic diameter, and `distance` is in hydraulic diameters.
`aspect` is the short side over the long one. Losses are in dynamic pressures, ρ v²/2.
"""

import numpy as np
from numpy.polynomial.polynomial import polyval

from coolfront.physics.materials import Array

LAMINAR_BELOW = 2300.0
TURBULENT_ABOVE = 4000.0
HIGHEST_REYNOLDS = 1e6
PRANDTL_RANGE = (0.5, 2000.0)


def developed_fre(aspect: float) -> float:
    """Fanning friction factor times Reynolds number in laminar flow (Shah and London, 1978)."""
    return 24 * float(polyval(aspect, [1, -1.3553, 1.9467, -1.7012, 0.9564, -0.2537]))


def developed_nusselt(aspect: float) -> float:
    """Laminar flow, even heating along a wall that conducts well: H1 of Shah and London (1978)."""
    return 8.235 * float(polyval(aspect, [1, -2.0421, 3.0853, -2.4765, 1.0578, -0.1861]))


def turbulent_share(reynolds: Array) -> Array:
    """Rises from 0 to 1 across the transition, with no kink at either end."""
    across = np.clip((reynolds - LAMINAR_BELOW) / (TURBULENT_ABOVE - LAMINAR_BELOW), 0, 1)
    return across**2 * (3 - 2 * across)


def turbulent_darcy(reynolds: Array) -> Array:
    """Konakov's law for smooth tubes, held constant where the flow is laminar."""
    return (1.8 * np.log10(np.maximum(reynolds, LAMINAR_BELOW / 2)) - 1.5) ** -2.0


def friction_loss(reynolds: Array, distance: Array, aspect: float) -> Array:
    fre = developed_fre(aspect)
    laminar = 4 * fre * distance / reynolds
    laminar = laminar + 1.4 * (1 - np.exp(-13.76 / 1.4 * np.sqrt(distance / reynolds)))
    turbulent = turbulent_darcy(reynolds * 16 / fre) * distance
    return _blend(reynolds, laminar, turbulent)


def u_turn_loss(reynolds: Array) -> Array:
    laminar = np.full_like(reynolds, 4.8)
    turbulent = 2.4 * 45 * turbulent_darcy(reynolds)
    return _blend(reynolds, laminar, turbulent)


def nusselt_integral(reynolds: Array, prandtl: Array, distance: Array, aspect: float) -> Array:
    """The integral of the local Nusselt number from where the boundary layers start."""
    graetz = reynolds * prandtl
    laminar = np.cbrt((developed_nusselt(aspect) * distance) ** 3 + 1.953**3 * graetz * distance**2)
    fast = np.maximum(reynolds, LAMINAR_BELOW)
    eighth = turbulent_darcy(fast) / 8
    developed = (
        eighth * (fast - 1000) * prandtl / (1 + 12.7 * np.sqrt(eighth) * (prandtl ** (2 / 3) - 1))
    )
    turbulent = developed * (distance + np.cbrt(distance))
    return _blend(reynolds, laminar, turbulent)


def _blend(reynolds: Array, laminar: Array, turbulent: Array) -> Array:
    return laminar + turbulent_share(reynolds) * (turbulent - laminar)
