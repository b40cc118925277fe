"""The error band of each output. docs/cold-plate-validation.md gives the evidence.

Conduction and the coolant's energy balance are exact but for the mesh. What is uncertain in a
temperature is the film between wall and coolant, and the split between parallel passes.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from coolfront.physics.cold_plate.battery.duty import SOC_TOLERANCE, Duty
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.validity.basis import objections
from coolfront.physics.cold_plate.validity.regime import Regime
from coolfront.physics.evidence import judged, require_a_basis
from coolfront.physics.model import Accuracy

REFERENCE = "CFD"

# Relative errors of the film drop and of the pressure drop in laminar flow.
CHECKED_FILM, CHECKED_FRICTION = 0.10, 0.05
# The same by Reynolds number. Where a duct turns turbulent depends on its inlet: with a calm one,
# it is still laminar at 2900.
BY_REYNOLDS = (
    (1000, CHECKED_FILM, CHECKED_FRICTION),
    (2000, 0.20, 0.15),
    (2300, 0.40, 0.30),
    (2700, 0.40, 0.45),
    (3000, 0.40, 0.45),
    (4000, 0.25, 0.15),
    (15_000, 0.20, 0.15),
    (30_000, 0.20, 0.20),
)
PORT_LOSS = 0.4  # the error of a round port's losses, in its dynamic pressure
PORTED_FILM = 0.35  # what the eddies in the headers of round ports add to the film's error
PORTED_FRICTION = 0.06  # and to that of the pressure drop
OTHER_CORNERS = 0.20  # the same for the corners of a path that are in no U-turn
# The error of a preset cell's heat: by its measured discharges, and as judged beyond them.
PRESET_HEAT, UNMEASURED_HEAT = 0.10, 0.30
COLDEST_MEASURED = 10.0  # degC
# What is added in quadrature, far outside the checked range of each other figure.
UNCHECKED_SHAPE, UNCHECKED_PRANDTL, UNEVEN_WALL = 0.20, 0.15, 0.30
BUOYANT_FILM, BUOYANT_FRICTION = 0.50, 0.25

# The error of the film at the coolest point, in the checked regime. That point lies by the inlet,
# where the film changes fastest.
CHECKED_LOCAL_FILM = 0.15
BY_THE_MEAN_FILM = ("t_max", "t_peak", "t_mean", "t_mean_peak", "t_source", "t_wall", "t_outlet")
BY_THE_LOCAL_FILM = ("t_min", "t_min_lowest", "t_spread", "cell_spread")
SPLIT_OVER_FRICTION = 1.5  # the relative error of a pass's flow, over that of the pressure drop
STARVED_PASS = 0.2  # the fraction of that error, in the coolant's rise, that the plate leaves
FILM_IN_FLOW = 0.8  # the highest exponent of a film coefficient in the flow
MESH = {"flux": 0.01, "module": 0.005}  # of a rise

AT_THE_END = {
    **{name: f"{name}_end" for name in ("t_max", "t_source", "t_wall", "t_outlet")},
    "t_peak": "t_max_end",
    "t_mean_peak": "t_mean",
    "t_min_lowest": "t_min",
}


def accuracy(inputs: Mapping[str, Any], outputs: Mapping[str, float]) -> Accuracy:
    """Raises SolverError where the model has no basis."""
    regime = Regime(ColdPlate.model_validate(inputs), outputs)
    require_a_basis(objections(regime), regime.figures, REFERENCE)
    film, friction = _relative_errors(regime)
    bands = _hydraulic_bands(regime, friction)
    flow = _flow_error(regime, bands["pressure_drop"])
    bands |= _thermal_bands(regime, film, bands.get("flow_imbalance", 0.0), flow)
    if flow:
        bands |= {name: flow * outputs[name] for name in ("flow_rate", "flow_rate_end")}
    found = judged(regime.figures, {n: b for n, b in bands.items() if n in outputs}, REFERENCE)
    remarks = _of_the_charge(regime.case) + _beyond_the_preset(regime)
    return replace(found, regime=found.regime + remarks)


def _beyond_the_preset(regime: Regime) -> str:
    case = regime.case
    if case.load == "flux" or case.cell is None:
        return ""
    currents = [current for _, current in case.current_profile or ()] or [case.c_rate or 0]
    is_cold = regime.outputs["t_min_lowest"] < COLDEST_MEASURED - 1
    uses = ["on charge"] * (min(currents) < 0) + [f"below {COLDEST_MEASURED:g} degC"] * is_cold
    return f". The cell {case.cell} was not measured {' or '.join(uses)}" if uses else ""


def _of_the_charge(case: ColdPlate) -> str:
    if case.load == "flux" or case.starting_soc is not None:
        return ""
    if (swing := Duty(case).swing) <= 1 + SOC_TOLERANCE:
        return ""
    return (
        f". The current moves {swing:.3g} times cell_capacity, which no real cell holds: give "
        "initial_soc to have the charge checked"
    )


def _relative_errors(regime: Regime) -> tuple[float, float]:
    """Of the film drop and of the pressure drop."""
    reynolds = regime.reynolds
    knots, films, frictions = np.transpose(BY_REYNOLDS)
    # With ports in line, a parallel plate has every Reynolds number from a pass's to the port's.
    lowest = reynolds.value / (1 if regime.is_ported else regime.branches)
    met = np.log(np.clip(knots, lowest, reynolds.value).clip(min=1))
    film, friction = (np.interp(met, np.log(knots), errors).max() for errors in (films, frictions))
    shape = UNCHECKED_SHAPE * max(figure.departure() for figure in regime.shape)
    prandtl = UNCHECKED_PRANDTL * regime.prandtl.departure(factor=4)
    buoyancy = regime.richardson.departure(factor=100)
    fittings = PORTED_FRICTION * regime.is_ported, OTHER_CORNERS * regime.has_other_corners
    wall = UNEVEN_WALL * regime.conductivity.departure(factor=100)
    return (
        math.hypot(
            film, shape, prandtl, wall, BUOYANT_FILM * buoyancy, PORTED_FILM * regime.is_ported
        ),
        math.hypot(friction, shape, BUOYANT_FRICTION * buoyancy, *fittings),
    )


def _hydraulic_bands(regime: Regime, friction: float) -> dict[str, float]:
    found = regime.outputs
    friction = math.hypot(
        friction, PORT_LOSS * regime.port_pressure / (found["pressure_drop"] or 1)
    )
    names = ("pressure_drop", "pressure_drop_end", "pump_power", "pump_power_end")
    bands = {name: friction * found[name] for name in names if name in found}
    if regime.case.has_headers:
        bands["flow_imbalance"] = SPLIT_OVER_FRICTION * friction * (1 + found["flow_imbalance"])
        bands["least_flow"] = SPLIT_OVER_FRICTION * friction
    return bands


def _flow_error(regime: Regime, drop_band: float) -> float:
    """Relative. A pump's flow moves along its curve, and the plate's drop is at least linear."""
    if (curve := regime.case.pump_curve) is None:
        return 0.0
    flow, drop = regime.volume_flow, regime.outputs["pressure_drop"]
    fall = -np.diff(np.interp([0.95 * flow, 1.05 * flow], *np.transpose(curve)))[0] / 0.1
    return drop_band / (drop + max(float(fall), 0))


def _thermal_bands(
    regime: Regime, film_error: float, imbalance_error: float, flow_error: float
) -> dict[str, float]:
    case, found = regime.case, regime.outputs
    inlet, mesh = case.inlet_temperature, MESH[case.load]
    warming = abs(found.get("t_outlet_end", found["t_outlet"]) - inlet)
    split = STARVED_PASS * imbalance_error * warming
    pumped = flow_error * (warming + FILM_IN_FLOW * regime.film_drop)
    has_preset = case.load == "module" and case.cell is not None
    heat = UNMEASURED_HEAT if _beyond_the_preset(regime) else PRESET_HEAT * has_preset
    local_error = math.sqrt(film_error**2 - CHECKED_FILM**2 + CHECKED_LOCAL_FILM**2)
    errors = dict.fromkeys(BY_THE_MEAN_FILM, film_error)
    errors |= dict.fromkeys(BY_THE_LOCAL_FILM, local_error)
    if case.load == "flux":
        del errors["t_outlet"]  # the energy balance gives it
    bands = {"film_drop": film_error * regime.film_drop}
    for name, value in found.items():
        if (kind := name.removesuffix("_end")) in errors:
            size = value if kind.endswith("_spread") else abs(value - inlet)
            film = errors[kind] * min(regime.film_drop, size)
            bands[name] = math.hypot(film, split, min(pumped, size), heat * size) + mesh * size
    if case.load == "flux" and flow_error:
        bands["t_outlet"] = bands["t_outlet_end"] = flow_error * warming
    if case.load == "module":
        start = inlet if case.initial_temperature is None else case.initial_temperature
        for name, end in AT_THE_END.items():
            # The initial temperature is exact, unless a later one may pass it.
            if {name, end} <= found.keys() and math.isclose(found[name], start, abs_tol=1e-9):
                bands[name] = max(bands[end] - abs(found[end] - start), 0)
    return bands
