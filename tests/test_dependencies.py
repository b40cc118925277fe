"""Faults of dependencies that set a lower bound. `make test-lowest` shows that each is past."""

import pytest
from studies import function_study

from coolfront.physics.cold_plate import ColdPlate, solve


def test_the_default_plate_has_warm_waters_pressure_drop():
    """CoolProp before 8.0 keeps the viscosity of a state's first temperature, giving 373 Pa."""
    assert solve(ColdPlate()).outputs["pressure_drop"] == pytest.approx(211, rel=0.03)


def test_a_study_with_units_runs(cli, tmp_path):
    """Before 0.25.1, the type of pint's registry takes no parameter, and importing fails."""
    verdict = cli("run", function_study(tmp_path, budget=1), "--json").json
    assert [run["status"] for run in verdict["runs"]] == ["done"]


@pytest.mark.parametrize("command", ["run", "status"])
def test_a_missing_study_is_a_usage_error(cli, command):
    """typer before 0.18 with click 8.3 or later passes None in place of the argument."""
    reply = cli(command)
    assert reply.status == 2
    assert "Missing argument" in reply.err
