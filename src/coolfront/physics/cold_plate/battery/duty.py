"""The current through one cell against time, its state of charge, and the heat that it releases."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coolfront.arrays import Floats
from coolfront.errors import SolverError
from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.materials import ZERO_CELSIUS

SLICES = 2048  # of the duration, in each of which a table's value at the middle holds
SOC_TOLERANCE = 1e-3  # for a profile whose numbers were rounded


@dataclass(frozen=True)
class MeanHeat:
    """Bernardi's heat, I²R - I T dU/dT, over some time."""

    temperatures: Floats  # of the resistance's table, rising, in degC
    at_temperatures: Floats  # I²R, in W
    entropic: float  # -I dU/dT, in W/K

    def ohmic(self, temperature: Floats) -> Floats:
        """In W, by Arrhenius's law between the table's temperatures and below them.

        Above them the last value holds, which errs on the hot side.
        """
        if self.temperatures.size == 1 or not self.at_temperatures.all():
            return np.interp(temperature, self.temperatures, self.at_temperatures)
        knots, wanted = (-1 / (t + ZERO_CELSIUS) for t in (self.temperatures, temperature))
        logs = np.log(self.at_temperatures)
        colder = (logs[1] - logs[0]) / (knots[1] - knots[0]) * (wanted - knots[0]).clip(max=0)
        heat: Floats = np.exp(np.interp(wanted, knots, logs) + colder.clip(min=0))
        return heat


class Duty:
    """The current is linear between the profile's rows. Two rows at one time make a step."""

    def __init__(self, case: ColdPlate) -> None:
        self._case = case
        constant = (case.c_rate or 0.0) * case.cell_capacity
        rows = case.current_profile or [[0.0, constant], [case.duration or 0.0, constant]]
        self.times, self._current = np.array(rows).T
        self.duration = case.duration or float(self.times[-1])
        self.is_constant = bool(np.ptp(self._current) == 0) and not case.has_cell_tables
        spans = np.diff(self.times)
        # A step has no slope: its later row takes over.
        self._slope = np.append(np.diff(self._current) / np.where(spans > 0, spans, np.inf), 0)
        between_rows = _integrals(self._current[:-1], self._slope[:-1], spans)
        self._at_rows = np.cumsum(np.pad(between_rows, ((0, 0), (1, 0))), axis=1)

        self._slices = np.linspace(0, self.duration, (SLICES if case.has_cell_tables else 1) + 1)
        soc = self.soc((self._slices[1:] + self._slices[:-1]) / 2)
        self._temperatures, resistances = _resistances(case.cell_resistance, soc)
        entropic = case.cell_entropic
        entropic_at = (
            np.interp(soc, *np.transpose(entropic)) if isinstance(entropic, list) else entropic
        )
        # The first row multiplies the integral of the current, and the others that of its square.
        self._factors = np.vstack([-entropic_at * np.ones_like(soc), resistances])
        self._integral_of = np.minimum(np.arange(len(self._factors)), 1)
        self._at_slices = self._integrals(self._slices)[self._integral_of]
        in_slices = self._factors * np.diff(self._at_slices)
        self._before_slices = np.cumsum(in_slices, axis=1) - in_slices

    def soc(self, time: ArrayLike) -> Floats:
        """A cell whose charge is not tracked counts as full at the start."""
        start = self._case.starting_soc
        drawn: Floats = self._integrals(time)[0] / (3600 * self._case.cell_capacity)
        return (1.0 if start is None else start) - drawn

    @property
    def swing(self) -> float:
        """From the highest charge to the lowest, in capacities."""
        return float(np.ptp(self.soc(self._turning_times)))

    def check_charge(self) -> None:
        """Raise SolverError if the cell's charge is tracked, and leaves the range 0 to 1."""
        if (case := self._case).starting_soc is None:
            return
        times = np.union1d(self._turning_times, np.linspace(0, self.duration, 4097))
        soc = self.soc(times)
        if np.abs(soc - 0.5).max() <= 0.5 + SOC_TOLERANCE:
            return
        is_emptied = soc[np.argmax(np.abs(soc - 0.5) > 0.5 + SOC_TOLERANCE)] < 0
        beyond, extreme = (soc < 0, soc.min()) if is_emptied else (soc > 1, soc.max())
        harm, change = ("empties", "Raise") if is_emptied else ("overfills", "Lower")
        raise SolverError(
            f"The current {harm} the cell after {times[beyond.argmax()]:.0f} s of "
            f"{self.duration:g} s: from initial_soc {case.starting_soc:g}, the state of charge of "
            f"{case.cell_capacity:g} Ah would reach {extreme:.3g}. {change} initial_soc, shorten "
            "the duration, or check cell_capacity and that discharge is positive."
        )

    def mean_heat(self, start: float, end: float) -> MeanHeat:
        entropic, *ohmic = np.diff(self._released([start, end]))[:, 0] / (end - start)
        return MeanHeat(self._temperatures, np.maximum(ohmic, 0), float(entropic))

    def released(self, time: ArrayLike) -> Floats:
        """From the start to `time`, in J, by a cell that stays near the inlet temperature."""
        inlet, released = self._case.inlet_temperature, self._released(time)
        ohmic = released[1 + np.abs(self._temperatures - inlet).argmin()]
        heat: Floats = ohmic + released[0] * (inlet + ZERO_CELSIUS)
        return heat

    @property
    def _turning_times(self) -> Floats:
        """Those at which the charge may have an extreme."""
        to_zero = -self._current / np.where(self._slope == 0, np.inf, self._slope)
        return np.append(self.times, self.times + to_zero).clip(0, self.duration)

    def _released(self, time: ArrayLike) -> Floats:
        """The integrals of -I dU/dT, and of I²R at each of the table's temperatures."""
        at = np.searchsorted(self._slices[1:-1], time)
        since = self._integrals(time)[self._integral_of] - self._at_slices[:, at]
        released: Floats = self._before_slices[:, at] + self._factors[:, at] * since
        return released

    def _integrals(self, time: ArrayLike) -> Floats:
        """Of the current and of its square, from the start."""
        row = np.searchsorted(self.times, time, side="right") - 1
        since = _integrals(self._current[row], self._slope[row], time - self.times[row])
        integrals: Floats = self._at_rows[:, row] + since
        return integrals


def _resistances(given: float | list[list[float]], soc: Floats) -> tuple[Floats, Floats]:
    """The table's temperatures, and a row for each with the resistance at these charges."""
    charges, at, values = np.transpose(given if isinstance(given, list) else [[0, 0, given]])
    temperatures = np.unique(at)
    rows = [np.interp(soc, charges[at == each], values[at == each]) for each in temperatures]
    return temperatures, np.array(rows)


def _integrals(start: Floats, slope: Floats, span: Floats) -> Floats:
    """Of a linear current and of its square."""
    end = start + slope * span
    return np.stack([(start + end) / 2, (start**2 + start * end + end**2) / 3]) * span
