"""Refit constants to resolved CFD: `python benchmarks/cold_plate/fit_resolved.py [GROUP ...]`.

It reads only the rows of cold_plate_resolved.csv that are marked "fit".
"""

import sys

from common import read
from fitting import fit, hydraulic, thermal
from threadpoolctl import threadpool_limits

from coolfront.physics import ducts
from coolfront.physics.cold_plate.hydraulics import junctions, ported_manifold

ROWS = read("cold_plate_resolved.csv", role="fit")
# Each group's rows and module, and its hydraulic and its thermal constants.
GROUPS = {
    "corners": (
        [row for row in ROWS if row["layout"] == "serpentine"],
        ducts,
        "TURBULENT_TURN_LOSS TURBULENT_RIB_SAVING HAIRPIN_LOSS",
        "TRIPPED_NUSSELT",
    ),
    "tees": (
        [row for row in ROWS if row["layout"] == "parallel" and not row["port_diameter"]],
        junctions,
        "TURBULENT_OUTLET",
        "TURBULENT_TEE_STIRRING TURBULENT_JET_STIRRING",
    ),
    "ports": (
        [row for row in ROWS if row["port_diameter"]],
        ported_manifold,
        "DRAIN_MOMENTUM SIDE_ENTRY_LOSS SIDE_PORTS_LOSS STAGNATION",
        "PORT_STIRRING JETS_STIRRING JET_FADING PASS_STIRRING",
    ),
}

if __name__ == "__main__":
    with threadpool_limits(1):
        for rows, module, of_flow, of_heat in (GROUPS[name] for name in sys.argv[1:] or GROUPS):
            fit(module, of_flow.split(), hydraulic, rows)
            fit(module, of_heat.split(), thermal, rows)
