"""Fins with a size, a fluid, a speed and two temperatures."""

import math

import pytest
from CoolProp.CoolProp import PropsSI
from ht import Nu_cylinder_Churchill_Bernstein
from pydantic import ValidationError
from studies import write

from coolfront.errors import SolverError
from coolfront.geometry.bezier import circle
from coolfront.geometry.family import outlines_of
from coolfront.physics.fins import MODEL, Fins, solve

WIRE = {"outlines": [circle(0.5)], "size": 1e-3, "fluid": "air", "speed": 0.3}
WIRE |= {"inlet_temperature": 20, "fin_temperature": 60}


@pytest.mark.parametrize(("fluid", "speed"), [("air", 0.34), ("water", 0.0132)])
def test_a_wire_has_the_published_heat(fluid, speed):
    rho, mu, k, prandtl = (
        PropsSI(n, "T", 313.15, "P", 101_325, fluid) for n in ("D", "V", "L", "Prandtl")
    )
    case = Fins(**WIRE | {"fluid": fluid, "speed": speed})
    assert (case.reynolds, case.prandtl) == pytest.approx(
        (rho * speed * 1e-3 / mu, prandtl), rel=0.01
    )
    assert Fins(**case.model_dump()) == case
    found, nusselt = solve(case).outputs, Nu_cylinder_Churchill_Bernstein(20, prandtl)
    assert found["heat_per_height"] == pytest.approx(math.pi * k * nusselt * 40, rel=0.05)
    assert found["pressure_loss"] == pytest.approx(
        found["pressure_drop"] * rho * speed**2, rel=1e-3
    )


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ({"speed": None}, "also need speed"),
        ({"speed": 3}, r"give reynolds 17.* from 0\.0169 to 1\.69 m/s"),
        ({"fin_temperature": 20}, "no heat flows"),
        ({"reynolds": 10}, "already set reynolds"),
        ({"conductivity_ratio": 5}, "no conductivity_ratio"),
        ({"fluid": "water", "fin_temperature": 120}, "liquid only from 0 to 100"),
        ({"fluid": "Air"}, 'stand in "air"'),
    ],
)
def test_what_does_not_fit_is_refused(inputs, said):
    with pytest.raises(ValidationError, match=said):
        Fins(**WIRE | inputs)


def test_a_cooler_exchanges_the_heat_that_a_heater_does():
    cooler = WIRE | {"inlet_temperature": 60, "fin_temperature": 20}
    assert solve(Fins(**cooler)).outputs == solve(Fins(**WIRE)).outputs


def test_buoyancy_widens_the_bands_and_then_fails_by_name():
    def accuracy(scale):
        case = Fins(**WIRE | {"size": 1e-3 * scale, "speed": 0.3 / scale})
        return MODEL.accuracy(case.model_dump(), solve(case).outputs)

    # Gr/Re² = 9.81 · (40 / 313) · 0.001 / 0.3² = 0.014, times the cube of the scale.
    forced, mixed = accuracy(1), accuracy(3)
    assert (forced.basis, mixed.basis) == ("checked", "correlations")
    assert mixed.regime.startswith("leaves out buoyancy at Gr/Re² 0.37")
    assert mixed.bands["heat_per_height"] > 1.5 * forced.bands["heat_per_height"]
    with pytest.raises(SolverError, match="Buoyancy outweighs"):
        accuracy(5)
    with pytest.raises(SolverError, match="incompressible"):
        accuracy(0.001)


def test_plain_fins_are_compared_in_real_units():
    note, _ = MODEL.compare(case := Fins(**WIRE))
    found = solve(case).outputs
    assert f"{found['heat_per_height']:.4g} W/m and {found['pressure_loss']:.4g} Pa; circ" in note


def test_a_study_gives_them_in_its_own_units(cli, tmp_path):
    text = """
        [variables]
        shape = { fins = 1 }
        [constants]
        size = 0.25
        fluid = "air"
        speed = "30 cm/s"
        inlet_temperature = "293.15 K"
        fin_temperature = 60
        [responses]
        heat = { output = "heat_per_height", unit = "W/mm", goal = "max" }
        [simulator]
        model = "fins"
        [search]
        strategy = "sample"
        budget = 1
    """
    [run] = cli("run", write(tmp_path / "s.toml", text), "--json").json["runs"]
    same = Fins(**WIRE | {"outlines": outlines_of(run["design"]["shape"]), "size": 2.5e-4})
    assert 1e3 * run["results"]["heat"] == pytest.approx(solve(same).outputs["heat_per_height"])
