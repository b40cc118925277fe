"""The stored CFD of the cold plate, and the model's errors against it."""

import csv
import json
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from coolfront.physics.cold_plate import MODEL, ColdPlate, PlateSolution, solve
from coolfront.physics.model import Accuracy

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "physics" / "data"
WATER = {"density": 998.2, "viscosity": 1.003e-3, "conductivity": 0.6, "heat_capacity": 4182}
INLET = 25.0
CFD_TABLES = ("cold_plate_cfd.csv", "cold_plate_openfoam.csv", "cold_plate_resolved.csv")

Row = dict[str, str]


def read(name: str, role: str | None = None) -> list[Row]:
    lines = (DATA / name).read_text().splitlines()
    rows = csv.DictReader(line for line in lines if not line.startswith("#"))
    return [row for row in rows if role in (None, row.get("role"))]


def columns(name: str) -> dict[str, np.ndarray]:
    rows = read(name)
    return {key: np.array([row[key] for row in rows], dtype=float) for key in rows[0]}


def case_of(row: Row) -> ColdPlate:
    inputs = {
        name: value for name, value in row.items() if value and name in ColdPlate.model_fields
    }
    if "path" in inputs:
        inputs["path"] = json.loads(row["path"])
    if conductivity := row.get("lid_conductivity"):
        inputs["lid_material"] = {"density": 1, "conductivity": conductivity, "heat_capacity": 1}
    return ColdPlate.model_validate(inputs | {"coolant": {name: row[name] for name in WATER}})


def errors(row: Row, solution: PlateSolution) -> np.ndarray:
    """Relative, in the peak rise, the mean rise and the pressure drop."""
    datums = {"t_max": INLET, "t_mean": INLET, "pressure_drop": 0}
    found = solution.outputs
    return np.array(
        [(found[n] - datum) / (float(row[n]) - datum) - 1 for n, datum in datums.items()]
    )


def share_errors(row: Row, solution: PlateSolution) -> np.ndarray:
    """In each pass's share of the whole flow."""
    return solution.fractions - np.array(row.get("shares", "").split() or [1], dtype=float)


def reference_outputs(row: Row) -> dict[str, float]:
    known = {n: float(row[n]) for n in ("t_max", "t_mean", "t_min", "pressure_drop") if n in row}
    if "t_min" in known:
        known["t_spread"] = known["t_max"] - known["t_min"]
    if row.get("layout") == "parallel":
        shares = np.array(row["shares"].split(), float)
        known["flow_imbalance"] = np.ptp(shares) / shares.mean()
    return known


def errors_over_bands(row: Row) -> tuple[Accuracy, dict[str, float]]:
    case = case_of(row)
    found = solve(case).outputs
    accuracy = MODEL.accuracy(case.model_dump(), found)
    known = reference_outputs(row).items()
    return accuracy, {name: abs(found[name] - x) / accuracy.bands[name] for name, x in known}


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
