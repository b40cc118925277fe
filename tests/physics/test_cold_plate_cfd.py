"""The cold plate against resolved CFD. The head of the table says where its rows come from."""

import csv
from pathlib import Path

import pytest

from coolfront.physics.cold_plate import ColdPlate, solve

TABLE = Path(__file__).parent / "data" / "cold_plate_cfd.csv"
ROWS = list(csv.DictReader(line for line in TABLE.read_text().splitlines() if line[0] != "#"))
COOLANT = ("density", "viscosity", "conductivity", "heat_capacity")
# Relative errors allowed in temperature rise and pressure drop.
ALLOWED = {"reference": (0.05, 0.06), "check": (0.05, 0.06), "fit": (0.08, 0.06)}


@pytest.mark.parametrize(
    "row",
    [
        pytest.param(row, id=row["run"], marks=[pytest.mark.slow] if row["role"] == "fit" else [])
        for row in ROWS
        if row["role"] in ALLOWED
    ],
)
def test_agrees_with_resolved_cfd(row: dict[str, str]) -> None:
    inputs = {name: value for name, value in row.items() if name in ColdPlate.model_fields}
    case = ColdPlate.model_validate(inputs | {"coolant": {name: row[name] for name in COOLANT}})
    outputs = solve(case).outputs
    rise, pressure = ALLOWED[row["role"]]
    for name in ("t_max", "t_mean"):
        assert outputs[name] - 25 == pytest.approx(float(row[name]) - 25, rel=rise)
    assert outputs["pressure_drop"] == pytest.approx(float(row["pressure_drop"]), rel=pressure)
    assert outputs["energy_error"] < 1e-3
