"""Refit the constants of junctions.py: `python benchmarks/cold_plate/fit_junctions.py`.

It reads only the rows of cold_plate_openfoam.csv that are marked "fit". About 1 CPU minute.
"""

from common import read
from fitting import fit, hydraulic, thermal
from threadpoolctl import threadpool_limits

from coolfront.physics.cold_plate.hydraulics import junctions

ROWS = read("cold_plate_openfoam.csv", role="fit")
CONSTANTS = [name for name in vars(junctions) if name.isupper() and "TURBULENT" not in name]
THERMAL = ["BRANCH_STIRRING", "DRAIN_STIRRING", "HEADER_FILM"]


if __name__ == "__main__":
    with threadpool_limits(1):
        fit(junctions, [name for name in CONSTANTS if name not in THERMAL], hydraulic, ROWS)
        fit(junctions, THERMAL, thermal, ROWS)
