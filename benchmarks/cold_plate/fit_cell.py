"""Refit the preset lg_m50: `python benchmarks/cold_plate/fit_cell.py`. It prints lines of its file.

The resistance comes from the voltages alone. One heat capacity and one cooling coefficient then
come from the temperatures, by a lumped cell. The runs at 45 degC are left out.
"""

import tomllib

import numpy as np
from common import ROOT, columns
from scipy.optimize import least_squares

PRESET = ROOT / "src/coolfront/physics/cold_plate/inputs/presets/lg_m50.toml"
CHARGES = np.array([0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 0.9, 1])
TEMPERATURES = np.array([10, 25, 60])
STEPS = 1000


def discharges():
    """Each run's time, current, state of charge, voltage and temperature."""
    table = columns("m50_discharges.csv")
    for chamber, rate in ((chamber, rate) for chamber in (10, 25) for rate in (0.5, 1, 2)):
        rows = (table["chamber_C"] == chamber) & (table["c_rate"] == rate)
        time, current = table["time_s"][rows], table["current_A"][rows]
        drawn = np.append(0, np.cumsum(np.diff(time) * (current[1:] + current[:-1]) / 2))
        soc = 1 - drawn / (5 * 3600)
        yield time, current, soc, table["voltage_V"][rows], table["t_surface_mid_C"][rows]


def resistance(logs, soc, temperature):
    """A curve over charge at 25 degC, times a factor by Arrhenius's law."""
    *curve, cold, hot = logs
    factor = np.interp(-1 / (temperature + 273.15), -1 / (TEMPERATURES + 273.15), [cold, 0, hot])
    return np.interp(soc, CHARGES, np.exp(curve)) * np.exp(factor)


def fit_resistance(runs):
    rows = np.hstack(runs)
    _, current, soc, voltage, temperature = rows[:, rows[1] > 0]
    lost = np.interp(soc, *columns("m50_ocv.csv").values()) - voltage

    def misfit(logs):  # in V, with a light penalty on the curve's bends
        errors = current * resistance(logs, soc, temperature) - lost
        return np.append(errors, 0.2 * np.diff(logs[:-2], 2))

    start = np.append(np.full(CHARGES.size, np.log(0.05)), [0, 0])
    # The voltage collapses at the end of each discharge, and those rows must not rule the fit.
    return least_squares(misfit, start, loss="soft_l1", f_scale=0.02).x


def lumped_errors(runs, logs, capacity, cooling):
    entropic = np.transpose(tomllib.loads(PRESET.read_text())["cell_entropic"])
    errors = []
    for time, current, soc, _, measured in runs:
        times, found = np.linspace(0, time[-1], STEPS), [measured[0]]
        middles = (times[1:] + times[:-1]) / 2
        for amps, charge in zip(
            *(np.interp(middles, time, x) for x in (current, soc)), strict=True
        ):
            heat = amps**2 * resistance(logs, charge, found[-1]) - cooling * (found[-1] - found[0])
            heat -= amps * (found[-1] + 273.15) * np.interp(charge, *entropic)
            found.append(found[-1] + heat * times[1] / capacity)
        errors.append(np.interp(time, times, found) - measured)
    return np.concatenate(errors)


if __name__ == "__main__":
    runs = [np.array(run) for run in discharges()]
    logs = fit_resistance(runs)
    capacity, cooling = least_squares(lambda x: lumped_errors(runs, logs, *x), [80, 0.1]).x
    print(f"# Fitted together with a loss of {cooling:.3f} W/K to the chamber's air.")
    print(f"cell_heat_capacity = {capacity:.0f}\n")
    print("# State of charge, degC, and the loss of voltage in a discharge over its current.")
    print("cell_resistance = [")
    for soc in CHARGES:
        print("   ", *(f"[{soc:.2f}, {t}, {resistance(logs, soc, t):.4f}]," for t in TEMPERATURES))
    print("]")
