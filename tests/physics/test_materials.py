import subprocess
import sys

import numpy as np
import pytest

from coolfront.physics.materials import FixedProperties, glycol_in, liquid


def test_water_has_its_handbook_properties() -> None:
    water = liquid("water")
    at_20 = water.at(20.0)
    assert at_20.density == pytest.approx(998.2, rel=1e-3)
    assert at_20.viscosity == pytest.approx(1.002e-3, rel=2e-3)
    assert at_20.conductivity == pytest.approx(0.598, rel=2e-3)
    assert at_20.heat_capacity == pytest.approx(4184, rel=1e-3)
    assert water.at(80.0).viscosity == pytest.approx(0.354e-3, rel=3e-3)
    assert water.enthalpy_rise(20, 80) == pytest.approx(335.0e3 - 84.0e3, rel=1e-3)
    assert (water.freezes, water.boils) == pytest.approx((0, 100), abs=0.05)


def test_more_glycol_is_thicker_and_freezes_later() -> None:
    mixtures = [liquid(name) for name in ("water", "glycol12.5", "glycol30", "glycol50")]
    assert np.all(np.diff([mixture.at(25.0).viscosity for mixture in mixtures]) > 0)
    assert np.all(np.diff([mixture.freezes for mixture in mixtures]) < 0)
    assert mixtures[-1].freezes == pytest.approx(-36, abs=1)


def test_propylene_glycol_is_thicker_than_ethylene_glycol() -> None:
    propylene, ethylene = (liquid(name).at(20.0) for name in ("propylene_glycol25", "glycol25"))
    assert propylene.viscosity == pytest.approx(2.45e-3, rel=0.03)
    assert propylene.viscosity > 1.2 * ethylene.viscosity
    assert liquid("propylene_glycol25").freezes == pytest.approx(-10, abs=1)


def test_boiling_points_follow_the_pressure() -> None:
    assert liquid("water", 2e5).boils == pytest.approx(120.2, abs=0.1)
    assert liquid("glycol50").boils == pytest.approx(107.2, abs=0.5)
    hot = liquid("glycol50", 2e5).at([90.0, 100.0, 110.0]).viscosity
    assert hot[2] / hot[1] == pytest.approx(hot[1] / hot[0], rel=0.03)


def test_fixed_properties_hold_at_any_temperature() -> None:
    oil = liquid(FixedProperties(density=800, viscosity=0.01, conductivity=0.1, heat_capacity=2000))
    assert oil.at([-60, 25, 250]).prandtl == pytest.approx([200, 200, 200])


@pytest.mark.parametrize("name", ["Water", "glycol", "glycol0", "glycol61", "glycol50%", "oil"])
def test_an_unknown_coolant_is_refused_with_the_choices(name: str) -> None:
    with pytest.raises(ValueError, match=f"'{name}' is not a known coolant.*glycol50"):
        glycol_in(name)


def printed_by_a_fresh_python(script: str) -> str:
    prelude = "import sys; from coolfront.physics.cold_plate import ColdPlate, solve"
    command = [sys.executable, "-c", prelude + script]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def test_heavy_packages_load_on_use() -> None:
    script = """
ColdPlate(coolant="glycol50")
solve(ColdPlate(coolant=dict(density=1000, viscosity=1e-3, conductivity=0.6, heat_capacity=4200)))
print([name for name in sys.modules if name.startswith(("CoolProp", "matplotlib"))])
"""
    assert printed_by_a_fresh_python(script) == "[]"


@pytest.mark.slow
def test_the_whole_of_coolprop_still_imports_after_a_solve() -> None:
    script = """
solve(ColdPlate())
import CoolProp
print(round(CoolProp.CoolProp.PropsSI("D", "T", 293.15, "P", 1e5, "Water")))
"""
    assert printed_by_a_fresh_python(script) == "998"
