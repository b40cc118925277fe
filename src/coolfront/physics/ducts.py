"""Friction and heat transfer in smooth rectangular ducts, from creeping to turbulent flow.

Reynolds and Nusselt numbers use the hydraulic diameter, and lengths are in hydraulic diameters.
`aspect` is the short side over the long one. Losses are in dynamic pressures, ρ v²/2. Functions of
a `distance` are integrals from 0 to there, so that differences give exact means over segments.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.polynomial.polynomial import polyval

from coolfront.arrays import Floats

# The Reynolds numbers between which a duct turns turbulent. Friction follows Cornish's (1928)
# rectangular duct, and heat transfer Gnielinski (2013). Each errs on the side of a worse plate.
FRICTION_TRANSITION = (2200.0, 3000.0)
HEAT_TRANSITION = (2300.0, 4000.0)
QUIET_HEAT_TRANSITION = (2300.0, 10_000.0)  # behind a smooth inflow (Gnielinski, 1995)
UNSTEADY_ABOVE = 1000.0  # in corners and tees; the laminar fits end here
HIGHEST_REYNOLDS = 1e6
PRANDTL_RANGE = (0.5, 2000.0)  # of Gnielinski's correlation

# Fitted to the rows marked "fit" in tests/physics/data/cold_plate_cfd.csv, which span Reynolds
# numbers 60-1000, Prandtl numbers 7-28, width over height 0.5-4 and ribs 0.5-10 diameters thick.
TURN_LOSS = 7.1  # a square duct at speed, with corners far apart
TURN_HALF_REYNOLDS = 89.0
TURN_FLATNESS_POWER = 2.25
THIN_RIB_SAVING = 0.63
RIB_REACH = 3.9
LEVEQUE_AT_INLET = 1.54
FLAT_PLATE_AT_INLET = 0.77
LEVEQUE_AFTER_CORNER = 1.14
VORTEX_STRENGTH = 0.13
VORTEX_REACH = 16.8

# Fitted by benchmarks/cold_plate/fit_resolved.py, to the serpentines marked "fit" in
# tests/physics/data/cold_plate_resolved.csv.
TURBULENT_TURN_LOSS = 3.5
TURBULENT_RIB_SAVING = 0.71
HAIRPIN_LOSS = 2.6
TRIPPED_NUSSELT = 24.0

# Judgements, which those rows are too few to fit.
HAIRPIN_RIB = 0.4  # in widths
CORNER_TRANSITION = (UNSTEADY_ABOVE, 2300.0)  # of the flow behind a corner
TRIPPED_REACH = 50.0  # how far that turbulence lasts where a straight duct is laminar


@dataclass(frozen=True)
class Duct:
    """A rectangular cross-section, in m."""

    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def diameter(self) -> float:
        return 2 * self.area / (self.width + self.height)

    @property
    def aspect(self) -> float:
        return min(self.width, self.height) / max(self.width, self.height)

    @property
    def three_wall_nusselt(self) -> float:
        """Developed laminar flow (H1), where one of the walls of this `width` is insulated.

        It is within 1 % of a finite-volume solution, which the tests repeat.
        """
        flatness = self.width / (self.width + self.height)
        return float(polyval(flatness, [8.282, -15.159, 14.862, -11.378, 8.82]))


@lru_cache
def developed_fre(aspect: float) -> float:
    """Fanning friction factor times Reynolds number in laminar flow (Shah and London, 1978)."""
    return 24 * float(polyval(aspect, [1, -1.3553, 1.9467, -1.7012, 0.9564, -0.2537]))


def developed_nusselt(aspect: float) -> float:
    """Laminar flow, even heating along a wall that conducts well: H1 of Shah and London (1978)."""
    return 8.235 * float(polyval(aspect, [1, -2.0421, 3.0853, -2.4765, 1.0578, -0.1861]))


def darcy_friction(reynolds: Floats, aspect: float) -> Floats:
    """The loss of developed flow for each diameter of length."""
    fre = developed_fre(aspect)
    # Jones (1976): a tube's law holds at the Reynolds number that would give it this laminar f.
    turbulent = _prandtl_darcy(np.maximum(reynolds, FRICTION_TRANSITION[0]) * 16 / fre)
    return _across(FRICTION_TRANSITION, reynolds, 4 * fre / reynolds, turbulent)


def friction_loss(reynolds: Floats, distance: Floats, aspect: float) -> Floats:
    """A straight duct after a uniform inflow."""
    entrance = _laminar_entrance(reynolds, distance, aspect)
    developed = darcy_friction(reynolds, aspect) * distance
    return developed + _across(FRICTION_TRANSITION, reynolds, entrance, np.zeros(1))


def short_duct_loss(reynolds: Floats, distance: float, aspect: float) -> Floats:
    """The same where the entrance may be most of the duct. Turbulence then never lessens it."""
    fre = developed_fre(aspect)
    laminar = 4 * fre / reynolds * distance + _laminar_entrance(reynolds, distance, aspect)
    return _at_least(
        FRICTION_TRANSITION, reynolds, laminar, darcy_friction(reynolds, aspect) * distance
    )


def momentum_factor(reynolds: Floats, distance: float, aspect: float) -> Floats:
    """The momentum of the profile so far from the inlet, over that of an even one.

    Its excess grows with the entrance's loss, to 0.2 of 0.67 between parallel plates.
    """
    laminar = 1 + 0.3 * _laminar_entrance(reynolds, distance, aspect)
    return _across(FRICTION_TRANSITION, reynolds, laminar, np.ones(1)).reshape(np.shape(reynolds))


def isothermal_nusselt(
    reynolds: Floats, prandtl: Floats | float, distance: Floats, aspect: float
) -> Floats:
    """After an inlet, between walls at one temperature, as fins nearly are.

    Laminar flow follows Stephan's (1959) parallel plates near the inlet, where the boundary layers
    are thin, and the rectangle's value (Shah and London, 1978) once it has developed.
    """
    developed = 7.541 * float(polyval(aspect, [1, -2.610, 4.970, -5.119, 2.702, -0.548]))
    graetz = reynolds * prandtl / distance
    entrance = 0.024 * graetz**1.14 / (1 + 0.0358 * prandtl**0.17 * graetz**0.64)
    turbulent = _gnielinski(reynolds, np.asarray(prandtl), distance)
    laminar = np.cbrt((7.541 + entrance) ** 3 - 7.541**3 + developed**3)
    return _at_least(QUIET_HEAT_TRANSITION, reynolds, laminar * distance, turbulent)


def u_turn_loss(reynolds: Floats, rib: Floats | float, aspect: float, width: float = 1) -> Floats:
    """What two square corners, `rib` apart, add to the friction along their centreline.

    `width` is the duct's side in the plane of the turn.
    """
    # Close corners share one pair of vortices, and the near walls of a flat duct damp them.
    flatness, closeness = developed_fre(aspect) / developed_fre(1), np.exp(-rib / RIB_REACH)
    shape = (1 - THIN_RIB_SAVING * closeness) / flatness**TURN_FLATNESS_POWER
    laminar = TURN_LOSS * shape * reynolds / (reynolds + TURN_HALF_REYNOLDS)
    # A fast stream cannot follow the tip of a rib that is thin beside the channel's width.
    hairpin = HAIRPIN_LOSS * np.exp(-((rib / (HAIRPIN_RIB * width)) ** 2))
    turbulent = TURBULENT_TURN_LOSS * (1 - TURBULENT_RIB_SAVING * closeness) + hairpin
    loss: Floats = laminar + turbulence_in_fittings(reynolds) * (turbulent - laminar)
    return loss


def turbulence_in_fittings(reynolds: Floats) -> Floats:
    """The weight of the turbulent loss of a corner or a tee, from 0 to 1.

    These turn unsteady well before a straight duct does. The decade from 1000 to 10,000 is an
    interpolation between the end of the fitted range and the turbulent value.
    """
    return smooth_step(np.log10(np.maximum(reynolds / UNSTEADY_ABOVE, 1)))


def nusselt_after_inlet(
    reynolds: Floats, prandtl: Floats, distance: Floats, aspect: float, lid: float = 1
) -> Floats:
    """Velocity and temperature both start uniform, so at first the wall is a flat plate.

    `lid` is the factor by which a lid that conducts poorly changes the developed laminar value.
    """
    flat_plate = FLAT_PLATE_AT_INLET * np.cbrt(prandtl) * np.sqrt(reynolds * distance)
    leveque = LEVEQUE_AT_INLET * _leveque(reynolds, prandtl, distance, aspect)
    laminar = _cube_sum(lid * developed_nusselt(aspect) * distance, leveque, flat_plate)
    return _across(HEAT_TRANSITION, reynolds, laminar, _gnielinski(reynolds, prandtl, distance))


def nusselt_after_corner(
    reynolds: Floats,
    prandtl: Floats,
    distance: Floats,
    aspect: float,
    rib: Floats | float,
    lid: float = 1,
) -> Floats:
    """After either corner of a U-turn."""
    stirring = u_turn_loss(reynolds, rib, aspect) * reynolds**2
    straight = nusselt_after_restart(reynolds, prandtl, distance, aspect, lid)
    # A corner trips the flow long before a duct turns turbulent, and its turbulence then dies away.
    near = -TRIPPED_REACH * np.expm1(-distance / TRIPPED_REACH)
    tripped = TRIPPED_NUSSELT * np.cbrt(prandtl) * near
    tripped = _across(CORNER_TRANSITION, reynolds, np.zeros(1), tripped)
    return with_vortices(_cube_sum(straight, tripped), stirring, prandtl, distance)


def nusselt_after_restart(
    reynolds: Floats, prandtl: Floats, distance: Floats, aspect: float, lid: float = 1
) -> Floats:
    """A corner or a tee mixes the stream, so that its thermal layer starts anew."""
    leveque = LEVEQUE_AFTER_CORNER * _leveque(reynolds, prandtl, distance, aspect)
    laminar = _cube_sum(lid * developed_nusselt(aspect) * distance, leveque)
    return _across(HEAT_TRANSITION, reynolds, laminar, _gnielinski(reynolds, prandtl, distance))


def with_vortices(nusselt: Floats, stirring: Floats, prandtl: Floats, distance: Floats) -> Floats:
    """The vortices of a corner or a tee thin the thermal layer while they last.

    They enter by Lévêque's law too, with the fitting's loss as their wall shear. `stirring` is that
    loss times the square of the Reynolds number that it refers to.
    """
    spent = -stirring * np.expm1(-distance / VORTEX_REACH)
    return _cube_sum(nusselt, np.cbrt(VORTEX_STRENGTH * spent * prandtl * distance))


def wall_factor_on_friction(reynolds: Floats, viscosity_ratio: Floats) -> Floats:
    """A heated liquid is thinner at the wall, and a cooled one thicker (Kays and Crawford, 1993).

    The ratio is the wall's viscosity over the bulk's.
    """
    laminar = viscosity_ratio ** np.where(viscosity_ratio < 1, 0.58, 0.5)
    return _across(FRICTION_TRANSITION, reynolds, laminar, viscosity_ratio**0.25)


def wall_factor_on_nusselt(reynolds: Floats, viscosity_ratio: Floats) -> Floats:
    """The same effect on heat transfer, from the same source."""
    turbulent = viscosity_ratio ** np.where(viscosity_ratio < 1, -0.11, -0.25)
    return _across(HEAT_TRANSITION, reynolds, viscosity_ratio**-0.14, turbulent)


def _laminar_entrance(reynolds: Floats, distance: Floats | float, aspect: float) -> Floats:
    """Hagenbach's loss (as fitted by Steinke and Kandlikar), which comes at first at the rate of a
    thin boundary layer, f Re = 3.44 / √(distance / Re) (Shah, 1978).
    """
    hagenbach = float(polyval(aspect, [0.6796, 1.2197, 3.3089, -9.5921, 8.9089, -2.9959]))
    return -hagenbach * np.expm1(-4 * 3.44 * np.sqrt(distance / reynolds) / hagenbach)


def _at_least(
    transition: tuple[float, float], reynolds: Floats, laminar: Floats, turbulent: Floats
) -> Floats:
    """Across the transition to whichever is larger, without a kink where they cross."""
    return _across(transition, reynolds, laminar, (laminar**12 + turbulent**12) ** (1 / 12))


def _leveque(reynolds: Floats, prandtl: Floats, distance: Floats, aspect: float) -> Floats:
    """The scale of a thin thermal layer in developed laminar flow; a tube's fRe is 16."""
    return np.cbrt(developed_fre(aspect) / 16 * reynolds * prandtl * distance**2)


def _gnielinski(reynolds: Floats, prandtl: Floats, distance: Floats) -> Floats:
    """Turbulent flow (Gnielinski, 1976), with the entrance factor 1 + distance^(-2/3)."""
    reynolds = np.maximum(reynolds, HEAT_TRANSITION[0])
    shear = (0.79 * np.log(reynolds) - 1.64) ** -2.0 / 8  # by Petukhov's law, as he has it
    sublayer = 1 + 12.7 * np.sqrt(shear) * (prandtl ** (2 / 3) - 1)
    developed: Floats = shear * (reynolds - 1000) * prandtl / sublayer
    return developed * (distance + np.cbrt(distance))


def _prandtl_darcy(reynolds: Floats) -> Floats:
    """A smooth tube: 1/√f = 2 log10(Re √f) - 0.8. Two rounds from Konakov's law leave 0.1 %."""
    inverse_root = 1.8 * np.log10(reynolds) - 1.5
    for _ in range(2):
        inverse_root = 2 * np.log10(reynolds / inverse_root) - 0.8
    return inverse_root**-2.0


def _cube_sum(*asymptotes: Floats) -> Floats:
    """Follows whichever asymptote is largest."""
    blend: Floats = np.cbrt(sum(asymptote**3 for asymptote in asymptotes))
    return blend


def _across(
    transition: tuple[float, float], reynolds: Floats, laminar: Floats, turbulent: Floats
) -> Floats:
    start, end = transition
    intermittency = smooth_step((reynolds - start) / (end - start))
    return laminar + intermittency * (turbulent - laminar)


def smooth_step(progress: Floats) -> Floats:
    """Rises from 0 to 1 as `progress` does, with no kink at either end."""
    within = np.clip(progress, 0, 1)
    return within**2 * (3 - 2 * within)
