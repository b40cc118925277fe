"""Designs for which the cold plate's equations do not hold at all, however wide the band."""

from collections.abc import Iterator

from coolfront.physics.cold_plate.validity.regime import MOST_CHECKED_IMBALANCE, Regime
from coolfront.physics.evidence import number
from coolfront.physics.materials import ATMOSPHERE

COLDEST_CELL, HOTTEST_CELL = -60.0, 130.0  # degC; the electrolyte freezes, the separator melts
HOTTEST_PLATE = 400.0  # degC; aluminium is soft, and radiation counts
WIDEST_FIXED_RANGE = 100.0  # K; more than water has between freezing and boiling
HIGHEST_LIQUID_DROP = 20e5  # Pa; friction warms water by 0.5 K
HIGHEST_GAS_DROP = 0.1 * ATMOSPHERE  # the density changes by a tenth
HIGHEST_RICHARDSON = 100.0  # ten times where free convection takes over


def objections(regime: Regime) -> list[str]:
    """For each figure that is out of range: its value, the range, and what to change."""
    return [*_to_the_flow(regime), *_to_the_temperatures(regime)]


def _to_the_flow(regime: Regime) -> Iterator[str]:
    found = regime.outputs
    if found.get("least_flow", 0) < 0:
        yield (
            f"A pass runs backwards: least_flow is {number(found['least_flow'])}, and it was above "
            "0 in every check. Use longer or narrower passes, or less flow."
        )
    if found["flow_imbalance"] > MOST_CHECKED_IMBALANCE:
        fix = (
            "Use larger headers or ports, longer passes or less flow."
            if regime.is_ported
            else "Without port_diameter the inlet port has one channel's section, so a jet of "
            f"{number(regime.port_speed)} m/s drives the first pass. Give port_diameter, or use "
            "fewer or longer passes or less flow."
        )
        yield (
            f"Its flow_imbalance is {number(found['flow_imbalance'])}, and the split between "
            f"parallel passes was checked only up to {MOST_CHECKED_IMBALANCE:g}. {fix}"
        )
    highest = HIGHEST_GAS_DROP if regime.is_gas else HIGHEST_LIQUID_DROP
    if found["pressure_drop"] > highest:
        yield (
            f"Its pressure_drop is {number(found['pressure_drop'] / 1e5)} bar, and the model "
            f"holds only up to {highest / 1e5:.2g} bar, since it leaves out compression and the "
            "heat of friction. Lower the flow, or use a larger or shorter channel."
        )
    # The pressure in a corner's eddy falls by about one dynamic pressure.
    fastest = (2 * min(highest, regime.case.outlet_pressure) / float(regime.coolant.density)) ** 0.5
    if (speed := max(regime.port_speed, regime.pass_speed)) > fastest:
        effect = "a gas is compressed" if regime.is_gas else "a liquid may cavitate"
        yield (
            f"The coolant reaches {number(speed)} m/s, and {effect} above {fastest:.0f} m/s. "
            "Lower the flow, or use a larger channel or port_diameter."
        )
    # A module can store its heat, so its temperatures have a meaning even with no flow.
    if regime.case.load == "flux" and regime.richardson.value > HIGHEST_RICHARDSON:
        yield (
            f"Buoyancy drives the flow above a Richardson number of {HIGHEST_RICHARDSON:g}, and "
            "the model has no gravity. Raise the flow, or use a smaller channel."
        )


def _to_the_temperatures(regime: Regime) -> Iterator[str]:
    case, found = regime.case, regime.outputs
    if case.load == "module" and found["t_peak"] > HOTTEST_CELL:
        yield (
            f"The cells reach {number(found['t_peak'])} degC, and the model holds only up to "
            f"{HOTTEST_CELL:g} degC, where a separator melts. Lower the current or the duration, "
            "or check cell_resistance and the pad."
        )
    coldest = found.get("t_min_lowest", found["t_min"])
    if case.load == "module" and coldest < COLDEST_CELL:
        yield (
            f"The cells fall to {number(coldest)} degC, and the model holds only "
            f"down to {COLDEST_CELL:g} degC, where an electrolyte freezes. Check cell_entropic, "
            "inlet_temperature and initial_temperature."
        )
    plate = found["t_max"] if case.load == "flux" else found.get("t_source", 0)
    if plate > HOTTEST_PLATE:
        yield (
            f"The plate reaches {number(plate)} degC, and the model holds only up to "
            f"{HOTTEST_PLATE:g} degC, since the metal neither softens nor radiates in it. Lower "
            "the power, spread it over more area, or raise the flow."
        )
    # A named coolant is held to its boiling point during the solve.
    wall = found.get("t_wall", found["t_outlet"] + regime.film_drop)
    rise = wall - case.inlet_temperature
    if not isinstance(case.coolant, str) and not regime.is_gas and rise > WIDEST_FIXED_RANGE:
        yield (
            f"The coolant meets {number(wall)} degC, {number(rise)} K above the inlet. Fixed "
            f"properties hold over {WIDEST_FIXED_RANGE:g} K at most, and the liquid may boil. "
            "Raise the flow or lower the load."
        )
