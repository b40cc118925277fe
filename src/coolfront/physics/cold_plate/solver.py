"""Joins the plate, the coolant and the load into one network, solves it and reads the outputs."""

import math
from functools import partial

import numpy as np
from scipy.sparse import diags_array

from coolfront.arrays import Floats
from coolfront.errors import SolverError
from coolfront.physics.cold_plate.balance import Balance
from coolfront.physics.cold_plate.bars import Bars
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.grid import serpentine
from coolfront.physics.cold_plate.plate import Plate
from coolfront.physics.cold_plate.solution import Cells, History, PlateSolution
from coolfront.physics.cold_plate.stepping import block_ends, march
from coolfront.physics.cold_plate.stream import Stream
from coolfront.physics.materials import SOLIDS

LARGEST_ENERGY_ERROR = 1e-3
NEGLIGIBLE_RISE = 1e-3  # K; keeps the energy error finite when nothing is heated


def solve(
    case: ColdPlate, *, mesh_refinement: float = 1, time_refinement: int = 1
) -> PlateSolution:
    """Solve the case, or raise SolverError. The refinements are for convergence studies."""
    grid, path = serpentine(case, mesh_refinement)
    plate = Plate(grid, SOLIDS[case.plate_material])
    stream = Stream(case, plate, path)
    if case.load == "flux":
        return _steady_flux(case, plate, stream)
    bars = Bars(case, plate, plate.size + stream.size, mesh_refinement)
    return _transient_module(case, plate, stream, bars, time_refinement)


def _steady_flux(case: ColdPlate, plate: Plate, stream: Stream) -> PlateSolution:
    capacity = np.concatenate([plate.capacity, stream.capacity])
    flux = case.power / (case.plate_length * case.plate_width)
    heat, cold = np.zeros((2, capacity.size))
    heat[plate.top.node] = flux * plate.top.area
    stream.check(cold)
    balance = Balance(capacity, plate.conduction(capacity.size), stream.exchange)
    rise = balance.solve(heat, cold, cold)
    stream.check(rise)

    face = case.inlet_temperature + rise[plate.top.node] + flux * plate.top.resistance
    imbalance = abs(case.power - stream.heat_removed(rise))
    outputs = {
        **_temperatures(face, plate.top.area),
        "t_peak": float(face.max()),
        **_hydraulics(case, plate, stream, rise),
        "energy_error": _checked(imbalance / case.power if case.power else 0.0),
    }
    return PlateSolution(outputs, plate.grid, face)


def _transient_module(
    case: ColdPlate, plate: Plate, stream: Stream, bars: Bars, refinement: int
) -> PlateSolution:
    capacity = np.concatenate([plate.capacity, stream.capacity, bars.capacity])
    size, cell_nodes, inlet = capacity.size, bars.nodes.ravel(), case.inlet_temperature
    heat, heat_slope = np.zeros((2, size))
    heat[cell_nodes], heat_slope[cell_nodes] = bars.bernardi_heat()
    conduction = plate.conduction(size) + bars.conduction(size) - diags_array(heat_slope)

    def snapshot(time: float, rise: Floats) -> tuple[float, ...]:
        stream.check(rise)
        bars.check(rise)
        cells = inlet + rise[cell_nodes]
        mean = np.average(cells, weights=bars.capacity)
        return time, cells.max(), cells.min(), mean, stream.outlet_temperature(rise)

    warm_start = 0.0 if case.initial_temperature is None else case.initial_temperature - inlet
    rise = initial = np.full(size, warm_start)
    snapshots = [snapshot(0.0, initial)]
    released = removed = 0.0
    ends = block_ends(_first_block(case), case.duration)
    balance_for = partial(Balance, capacity, conduction, stream.exchange)
    for step in march(balance_for, heat, initial, ends, refinement):
        rise = step.rise
        snapshots.append(snapshot(step.time, rise))
        for state, seconds in step.quadrature:
            released += seconds * float(heat.sum() + heat_slope @ state)
            removed += seconds * stream.heat_removed(state)

    stored = float(capacity @ (rise - initial))
    turnover = max(abs(released), abs(removed), abs(stored), NEGLIGIBLE_RISE * capacity.sum())
    history = History(*np.array(snapshots).T)
    cells = Cells(bars.x, bars.y, case.cell_diameter, inlet + bars.cell_means(rise))
    outputs = {
        **_temperatures(inlet + rise[cell_nodes], bars.capacity),
        "cell_spread": float(np.ptp(cells.mean)),
        "t_peak": float(history.t_max.max()),
        **_hydraulics(case, plate, stream, rise),
        "energy_error": _checked(abs(released - removed - stored) / float(turnover)),
    }
    return PlateSolution(outputs, plate.grid, inlet + rise[plate.top.node], cells, history)


def _first_block(case: ColdPlate) -> float:
    """How long the shortest steps last, in s: about the time a cell takes to follow the plate."""
    section = math.pi * case.cell_diameter**2 / 4
    within_cell = case.cell_height / (3 * case.cell_k_axial * section)
    pad = case.pad_conductivity * section / case.pad_thickness
    rate = pad / (1 + pad * within_cell) / case.cell_heat_capacity
    return 1 / max(rate, 1 / 300)


def _temperatures(field: Floats, weights: Floats) -> dict[str, float]:
    return {
        "t_max": float(field.max()),
        "t_min": float(field.min()),
        "t_mean": float(np.average(field, weights=weights)),
        "t_spread": float(np.ptp(field)),
    }


def _hydraulics(case: ColdPlate, plate: Plate, stream: Stream, rise: Floats) -> dict[str, float]:
    pressure_drop = stream.pressure_drop(rise)
    return {
        "t_outlet": stream.outlet_temperature(rise),
        "pressure_drop": pressure_drop,
        "pump_power": pressure_drop * case.volume_flow,
        "mass": plate.mass + stream.mass,
    }


def _checked(energy_error: float) -> float:
    if not energy_error <= LARGEST_ENERGY_ERROR:
        raise SolverError(
            f"The energy balance is off by {energy_error:.2%}, more than the "
            f"{LARGEST_ENERGY_ERROR:.1%} allowed. Check the inputs for a value in the wrong unit."
        )
    return energy_error
