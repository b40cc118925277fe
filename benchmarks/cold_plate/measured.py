"""The cold plate against experiments: `python benchmarks/cold_plate/measured.py`.

It prints the tables of docs/cold-plate-validation.md. The tests run the same checks on fewer rows.
"""

import numpy as np
from common import columns
from threadpoolctl import threadpool_limits

from coolfront.physics import ducts
from coolfront.physics.cold_plate import MODEL, ColdPlate, solve
from coolfront.physics.materials import liquid

# In W/(m² K). On the cell's side and top, it gives the loss for each K that fit_cell.py finds.
CHAMBER_H = 27.5

# Qu and Mudawar's part. They do not give the plenums, so these sizes are ours.
CHANNELS, LENGTH, PLENUM = 21, 0.044764, 0.004
MICROCHANNELS = {
    "layout": "parallel",
    "passes": CHANNELS,
    "channel_width": 0.231e-3,
    "channel_height": 0.713e-3,
    "header_width": PLENUM,
    "header_height": 0.006,
    "port_diameter": 0.004,
    "plate_length": LENGTH + 2 * (PLENUM + 0.005),
    "plate_width": CHANNELS * 0.467e-3,
    "plate_thickness": 0.010,
    "base_thickness": 2.462e-3,  # so that the thermocouples lie on the heated face
    "plate_material": {"density": 8933, "conductivity": 401, "heat_capacity": 385},
    "lid_material": "polycarbonate",
    "inlet_temperature": 15,
    "outlet_pressure": 2e5,  # at the least flow, the walls reach 101 degC
}


def duct_errors():
    """Cornish's rows: the Reynolds number of each, and the pressure drop's relative error."""
    table, duct = columns("duct_friction.csv"), ducts.Duct(0.01178, 0.00404)
    water, speed = liquid("water").at(table["t_C"]), table["velocity_m_s"]
    reynolds = water.density * speed * duct.diameter / water.viscosity
    taps = np.stack([table["first_tap_m"], table["last_tap_m"]]) / duct.diameter
    first, last = ducts.friction_loss(reynolds, taps, duct.aspect)
    return reynolds, (last - first) * water.density * speed**2 / 2 / table["dp_Pa"] - 1


def microchannel_errors(every=1, **changes):
    """For each flow: the relative errors of the four rises and of the pressure drop, and bands."""
    drops, rises = (
        columns("microchannel_pressure_drop.csv"),
        columns("microchannel_temperatures.csv"),
    )
    inputs, water = MICROCHANNELS | changes, liquid("water").at(15)
    duct, middle = ducts.Duct(0.231e-3, 0.713e-3), inputs["plate_length"] / 2
    heater = {
        "x": middle,
        "y": inputs["plate_width"] / 2,
        "length": LENGTH,
        "width": inputs["plate_width"],
    }
    heater = {name: f"{size} m" for name, size in heater.items()} | {"power": 448}
    places = middle - LENGTH / 2 + np.unique(rises["x_tc_mm"]) / 1e3
    rows = zip(
        drops["Re"], 1e5 * drops["dP_bar"], rises["dT_th_in_C"].reshape(4, -1).T, strict=True
    )
    errors, bands = [], []
    for reynolds, drop, measured in list(rows)[::every]:
        flow = CHANNELS * duct.area * reynolds * water.viscosity / (water.density * duct.diameter)
        solution = solve(ColdPlate(**inputs, flow_rate=flow, heat_sources=[heater]))
        x, face = solution.grid.x, solution.top_face.mean(axis=1)
        found = np.interp(places, (x[1:] + x[:-1]) / 2, face) - 15
        errors.append([*(found / measured - 1), solution.outputs["pressure_drop"] / drop - 1])
        band = MODEL.accuracy(solution.case.model_dump(), solution.outputs).bands
        bands.append([*(band["t_max"] / measured), band["pressure_drop"] / drop])
    return np.array(errors), np.array(bands)


def cell_errors(chamber, rate, **changes):
    """One cell in the chamber's air: its mean temperature less the measured one, in K."""
    table = columns("m50_discharges.csv")
    rows = (table["chamber_C"] == chamber) & (table["c_rate"] == rate)
    time, current, measured = (table[n][rows] for n in ("time_s", "current_A", "t_surface_mid_C"))
    inputs = {"load": "module", "cell": "lg_m50", "cell_rows": 1, "cells_per_row": 1}
    inputs |= {"passes": 1, "plate_length": 0.022, "plate_width": 0.022, "pad_conductivity": 0}
    inputs |= {"inlet_temperature": measured[0], "ambient_temperature": measured[0]}
    inputs |= {"ambient_h": CHAMBER_H, "current_profile": np.column_stack([time, current]).tolist()}
    history = solve(ColdPlate(**inputs | changes)).history
    return np.interp(time, history.time, history.t_mean) - measured, np.ptp(measured)


if __name__ == "__main__":
    with threadpool_limits(1):
        reynolds, errors = duct_errors()
        for low, high in ((0, 2000), (2000, 4000), (4000, 64_200)):
            found = np.abs(errors[(low < reynolds) & (reynolds <= high)])
            print(f"| Re {low} to {high} | {found.size} | {found.mean():.1%} | {found.max():.1%} |")
        errors, bands = microchannel_errors()
        for name, part in (("rise", np.s_[:, :4]), ("pressure drop", np.s_[:, 4])):
            found, inside = errors[part], np.sum(np.abs(errors[part]) <= bands[part])
            print(f"| {name} | {np.abs(found).mean():.1%} | {found.min():+.1%} to", end=" ")
            print(f"{found.max():+.1%} | {inside} of {found.size} |")
        for chamber, rates in ((10, (0.5, 1, 2)), (25, (0.5, 1, 2)), (45, (0.5, 1, 1.5))):
            runs = (cell_errors(chamber, rate) for rate in rates)
            cells = (f"{np.sqrt(np.mean(error**2)):.1f} ({rise:.0f})" for error, rise in runs)
            print("", f"{chamber} °C", *cells, "", sep=" | ")
