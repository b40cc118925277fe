"""Solves the network: for its steady state under a flux, or through time under a module."""

from functools import partial

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.cold_plate.ambient import Ambient
from coolfront.physics.cold_plate.assembly import Assembly, temperatures
from coolfront.physics.cold_plate.battery.duty import Duty
from coolfront.physics.cold_plate.battery.module import Module, cell_time_constant
from coolfront.physics.cold_plate.battery.schedule import schedule
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.course import Course
from coolfront.physics.cold_plate.fields import Cells
from coolfront.physics.cold_plate.hydraulics.channel import Flow
from coolfront.physics.cold_plate.numerics.balance import Balance, Heat
from coolfront.physics.cold_plate.numerics.linear import two_level
from coolfront.physics.cold_plate.numerics.stepping import Interval, march
from coolfront.physics.cold_plate.solution import WORST_AND_END, PlateSolution
from coolfront.physics.materials import ZERO_CELSIUS

NEGLIGIBLE_RISE = 1e-3  # K


def solve(
    case: ColdPlate, *, mesh_refinement: float = 1, time_refinement: int = 1
) -> PlateSolution:
    """Solve the case, or raise SolverError. The refinements are for convergence studies."""
    if case.load == "flux":
        return _steady(case, Assembly(case, mesh_refinement))
    duty = Duty(case)
    duty.check_charge()
    assembly = Assembly(case, mesh_refinement)
    module = Module(case, assembly.plate, assembly.size, mesh_refinement)
    return _transient(case, assembly, module, duty, time_refinement)


def _steady(case: ColdPlate, assembly: Assembly) -> PlateSolution:
    plate, stream, cold = assembly.plate, assembly.stream, np.zeros(assembly.size)
    stream.checked_flow(cold)
    ambient = Ambient(case, assembly.exposed, assembly.size)
    conduction = plate.conduction(assembly.size) + ambient.conduction
    invert = partial(two_level, groups=assembly.groups, bandwidth=plate.layers)
    balance = Balance(assembly.capacity, conduction, stream.exchange, invert)
    rise = balance.solve(Heat(assembly.heat + ambient.heat, cold), cold, cold)

    flow, power, lost = stream.checked_flow(rise), float(assembly.heat.sum()), ambient.loss(rise)
    stream.check_pump(flow)
    figures = assembly.figures(rise, flow) | {"ambient_loss": lost}
    figures |= temperatures(assembly.top_face(rise), plate.top.area, assembly.under_sources(rise))
    imbalance, turnover = abs(power - lost - stream.heat_removed(rise)), max(power, abs(lost))
    return assembly.solution(rise, figures, {}, imbalance / turnover if turnover else 0.0)


def _transient(
    case: ColdPlate, assembly: Assembly, module: Module, duty: Duty, refinement: int
) -> PlateSolution:
    capacity = np.concatenate([assembly.capacity, module.capacity])
    size, stream, inlet = capacity.size, assembly.stream, case.inlet_temperature
    ambient = Ambient(case, [*assembly.exposed, *module.exposed], size)
    conduction = assembly.plate.conduction(size) + module.conduction(size) + ambient.conduction
    fraction = np.pad(module.fraction.ravel(), (assembly.size, 0))
    from_outside = np.pad(assembly.heat, (0, module.capacity.size)) + ambient.heat

    def heat_during(interval: Interval) -> Heat:
        mean = duty.mean_heat(interval.start, interval.end)

        def ohmic(rise: Floats) -> Floats:
            by_cell = mean.ohmic(inlet + module.cell_means(rise).ravel())
            return np.pad(module.fraction.ravel() * by_cell[module.cell], (assembly.size, 0))

        slope = mean.entropic * fraction
        return Heat(from_outside + slope * (inlet + ZERO_CELSIUS), slope, ohmic)

    def figures(rise: Floats, flow: Flow) -> dict[str, float]:
        of_cells = temperatures(inlet + rise[module.nodes], module.fraction)
        of_cells["cell_spread"] = float(np.ptp(module.cell_means(rise)))
        return assembly.figures(rise, flow) | of_cells | {"ambient_loss": ambient.loss(rise)}

    def checked_figures(rise: Floats) -> dict[str, float]:
        flow = stream.checked_flow(rise)
        stream.check_pump(flow)
        module.check(rise)
        return figures(rise, flow)

    warm_start = 0.0 if case.initial_temperature is None else case.initial_temperature - inlet
    rise = initial = np.full(size, warm_start)
    course = Course(checked_figures(initial))
    released = removed = lost = 0.0
    groups = np.concatenate([assembly.groups, assembly.groups.max() + 1 + module.cell])
    bandwidth = max(assembly.plate.layers, module.nodes.shape[-1])
    invert = partial(two_level, groups=groups, bandwidth=bandwidth, negligible=NEGLIGIBLE_RISE)
    balance_for = partial(Balance, capacity, conduction, stream.exchange, invert)
    intervals = schedule(duty, cell_time_constant(case), refinement)
    for step in march(balance_for, heat_during, initial, intervals):
        rise = step.rise
        end = checked_figures(rise)
        course.add_step(step.time, figures(step.halfway, stream.flow(step.halfway)), end)
        for state, seconds in step.quadrature:
            released += seconds * float(step.heat.at(state).sum() - ambient.heat.sum())
            removed += seconds * stream.heat_removed(state)
            lost += seconds * ambient.loss(state)

    stored = float(capacity @ (rise - initial))
    # The last term keeps the energy error finite when nothing is heated.
    turnover = max(*map(abs, (released, removed, lost, stored)), NEGLIGIBLE_RISE * capacity.sum())
    field = inlet + rise[module.nodes]
    cells = Cells(case.cell_centres, inlet + module.cell_means(rise), module.section, field)
    energy_error = abs(released - removed - lost - stored) / float(turnover)
    worst = _worst(case, course)
    if case.starting_soc is not None:
        worst["soc_end"] = float(duty.soc(duty.duration).clip(0, 1))
    return assembly.solution(rise, course.end, worst, energy_error, cells, course.history)


def _worst(case: ColdPlate, course: Course) -> dict[str, float]:
    names = [*WORST_AND_END, "flow_imbalance", "reynolds"]
    worst = {name: course.highest(name) for name in names if name in course.end}
    worst |= {"t_mean_peak": course.highest("t_mean"), "t_min_lowest": course.lowest("t_min")}
    worst |= {name: course.lowest(name) for name in ("least_flow", "flow_rate")}
    # Cells do not feel the first seconds of a warm plate's flush. A heat source does.
    felt = course.highest_felt("film_drop", cell_time_constant(case))
    worst["film_drop"] = course.highest("film_drop") if case.heat_sources else felt
    return worst
