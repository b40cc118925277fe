"""The cold plate against resolved CFD. The head of each table says where its rows come from."""

import numpy as np
import pytest
from common import case_of, errors, read

from coolfront.physics.cold_plate import solve

# Relative errors allowed in temperature rise and pressure drop.
SERPENTINE = {"reference": (0.05, 0.06), "check": (0.05, 0.06), "fit": (0.08, 0.06)}
ALLOWED = {
    "serpentine": SERPENTINE | {"validation": (0.05, 0.1)},
    "parallel": dict.fromkeys(("validation", "check", "fit"), (0.1, 0.1)),
}


def rows(table: str) -> list[dict[str, str]]:
    return [{"layout": "serpentine"} | row for row in read(table)]


def converged(row: dict[str, str], name: str) -> float:
    """Extrapolated at second order, where the run was also made with 12 cells across for 16."""
    medium = [
        other for other in rows("cold_plate_openfoam.csv") if other["run"] == f"{row['run']}m"
    ]
    fine = float(row[name])
    return fine + (fine - float(medium[0][name])) / ((16 / 12) ** 2 - 1) if medium else fine


@pytest.mark.parametrize(
    "row",
    [
        pytest.param(
            row,
            id=f"{row['layout']}-{row['run']}",
            marks=[pytest.mark.slow] if row["role"] == "fit" else [],
        )
        for row in rows("cold_plate_cfd.csv") + rows("cold_plate_openfoam.csv")
        if row["role"] in ALLOWED[row["layout"]]
    ],
)
def test_agrees_with_resolved_cfd(row: dict[str, str]) -> None:
    solution = solve(case_of(row))
    outputs = solution.outputs
    rise, pressure = ALLOWED[row["layout"]][row["role"]]
    for name in ("t_max", "t_mean"):
        assert outputs[name] - 25 == pytest.approx(converged(row, name) - 25, rel=rise)
    assert outputs["pressure_drop"] == pytest.approx(float(row["pressure_drop"]), rel=pressure)
    assert outputs["energy_error"] < 1e-3
    if row.get("shares"):
        assert solution.fractions == pytest.approx(np.array(row["shares"].split(), float), abs=0.05)


@pytest.mark.parametrize(
    "row",
    [row for row in read("cold_plate_resolved.csv", "check") if row["layout"] != "path"],
    ids=lambda row: row["run"],
)
def test_held_out_turbulent_and_ported_plates(row: dict[str, str]) -> None:
    peak, _, drop = np.abs(errors(row, solve(case_of(row))))
    assert peak < 0.10
    assert drop < 0.15


@pytest.mark.parametrize("row", read("cold_plate_resolved.csv", "lid"), ids=lambda row: row["run"])
def test_a_channel_under_a_plastic_lid(row: dict[str, str]) -> None:
    assert np.abs(errors(row, solve(case_of(row)))).max() < 0.05
