"""The fins against an independent code, published values and what symmetry demands."""

import json
from pathlib import Path

import numpy as np
import pytest
from finite_elements import assembled
from scipy.sparse.linalg import LinearOperator, eigs, splu

from coolfront.errors import SolverError
from coolfront.geometry.bezier import area, circle, polygon
from coolfront.geometry.family import outlines_of, random_shape
from coolfront.physics.fem.steady import steady_flow
from coolfront.physics.fem.unsteady import stepping
from coolfront.physics.fins import Fins, shedding, solve, solver
from coolfront.physics.fins.channel import Channel

# The steady two are from FEniCSx (P3-P2); the third is from two other time-stepping schemes.
ONE, FIVE, SHEDDING = json.loads(Path(__file__).with_name("reference.json").read_text())
INPUTS = ("outlines", "reynolds", "prandtl", "sides")


def outputs(outlines, **inputs):
    return solve(Fins(outlines=outlines, **inputs)).outputs


def figures(found):
    return [found["heat"], found["pressure_drop"]]


def shape(fins, index):
    return outlines_of(random_shape(np.random.default_rng([fins, index]), fins))


@pytest.mark.parametrize(("known", "share"), [(ONE, 0.002), (FIVE, 0.002), (SHEDDING, 0.01)])
def test_reference_cases(known, share):
    found = outputs(**{name: known[name] for name in INPUTS})
    assert found["shedding"] is known["shedding"]
    assert figures(found) == pytest.approx(figures(known), rel=share)


@pytest.mark.parametrize(("reynolds", "low", "high"), [(20, 2.41, 2.52), (40, 3.25, 3.28)])
def test_nusselt_number_of_a_cylinder(reynolds, low, high):
    # A diameter of 0.4 blocks 1.3 % of the channel.
    found = outputs([circle(0.2)], reynolds=reynolds / 0.4)
    assert not found["shedding"]
    nusselt = found["heat"] * (reynolds / 0.4) * 0.7 / np.pi
    assert low <= round(nusselt, 2) <= high  # as the values are published


def test_a_cylinder_starts_to_shed_near_reynolds_47_at_the_known_frequency():
    assert not outputs([circle(0.5)], reynolds=45)["shedding"]
    above = solve(Fins(outlines=[circle(0.5)], reynolds=50))
    assert above.outputs["shedding"]
    assert 1 / above.period == pytest.approx(0.125, rel=0.04)


@pytest.mark.parametrize("index", [4, 11, 0])
def test_the_stability_check_agrees_with_arpack(index):
    channel = Channel(Fins(outlines=shape(1, index)))
    flow, state = channel.flow, steady_flow(channel.flow, channel.stream)
    jacobian, target = assembled(flow, flow.jacobian(state)), 0.05 + 0.22j
    mass = assembled(flow, flow.jacobian(state, 1.0)) - jacobian
    factors = splu((jacobian + target * mass).tocsc())
    inverse = LinearOperator(mass.shape, lambda x: factors.solve(mass @ x), dtype=complex)
    rate = target - 1 / eigs(inverse, k=1, tol=1e-8, v0=np.ones(mass.shape[0]))[0][0]
    mode = shedding.instability(channel, state)
    assert (mode.rate if mode else None) == (
        pytest.approx(rate, abs=5e-4) if rate.real > 0 else None
    )


def test_without_a_steady_start_a_march_finds_the_same_answers(monkeypatch):
    expected = [outputs(known["outlines"]) for known in (ONE, SHEDDING)]

    def only_later(flow, start, *effort):
        return steady_flow(flow, start, *effort) if flow.velocity(start)[1].any() else None

    monkeypatch.setattr(solver, "steady_flow", only_later)
    for known, direct in zip((ONE, SHEDDING), expected, strict=True):
        marched = outputs(known["outlines"])
        assert marched["shedding"] is direct["shedding"]
        assert figures(marched) == pytest.approx(figures(direct), rel=0.006)


def test_periodic_sides_equal_symmetry_planes_for_a_symmetric_fin():
    fin = [polygon([(-2, 0), (1, -1.2), (1, 1.2)])]
    periodic, mirrored = outputs(fin), outputs(fin, sides="symmetry")
    assert figures(periodic) == pytest.approx(figures(mirrored), rel=5e-4)


@pytest.mark.parametrize("shift", [2.7, -14])
def test_periodic_sides_do_not_see_a_shift(shift):
    moved = [np.add(outline, [0, shift]) for outline in FIVE["outlines"]]
    assert figures(outputs(moved)) == pytest.approx(figures(outputs(FIVE["outlines"])), rel=1e-6)


def test_periodic_sides_join_top_to_bottom():
    """The same endless row of two fins, cut in different gaps."""
    first, second = np.array(ONE["outlines"][0]), circle(1, (3, 0))
    cuts = [[first, second + np.array([0, y])] for y in (9, -21)]
    one, other = (figures(outputs(cut, reynolds=4)) for cut in cuts)
    assert one == pytest.approx(other, rel=1.5e-3)


def test_a_mirror_image_gives_the_same_answer():
    mirrored = [np.multiply(outline, [1, -1]) for outline in ONE["outlines"]]
    assert figures(outputs(mirrored)) == pytest.approx(figures(outputs(ONE["outlines"])), rel=2e-3)


def test_walls_add_friction_that_converges_with_the_mesh():
    case = Fins(outlines=[circle(1)], sides="wall", reynolds=3)
    coarse, fine = (solve(case, mesh_refinement=k).outputs for k in (1, 2))
    assert figures(coarse) == pytest.approx(figures(fine), rel=3e-3)
    developed_friction = 12 / 3 * 45 / 30**2
    assert (
        fine["pressure_drop"]
        > outputs([circle(1)], reynolds=3)["pressure_drop"] + developed_friction
    )


@pytest.mark.parametrize("corners", [[0, 1, 2, 3], [0, 1, 1, 2, 3]])
def test_corners_in_a_narrow_gap_converge_with_the_mesh(corners):
    block = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])[corners] * [0.5, 14.65]
    case = Fins(outlines=[polygon(block)], reynolds=1, sides="symmetry")
    coarse, fine = (solve(case, mesh_refinement=k).outputs for k in (1, 2))
    assert figures(coarse) == pytest.approx(figures(fine), rel=5e-3)


def test_a_fin_beside_the_outlet_converges_with_the_mesh():
    case = Fins(outlines=[circle(1, (28.6, 0))], reynolds=8, prandtl=7, conductivity_ratio=10)
    coarse, fine = (solve(case, mesh_refinement=k).outputs["theta_max"] for k in (1, 2))
    assert coarse == pytest.approx(fine, rel=3e-3)


def test_a_fin_that_conducts_well_is_isothermal():
    isothermal = outputs(ONE["outlines"])
    found = outputs(ONE["outlines"], conductivity_ratio=1e5, heat_source=3)
    assert found["heat"] == pytest.approx(3 * area(np.array(ONE["outlines"][0])), rel=2e-4)
    assert found["heat"] / found["theta_max"] == pytest.approx(isothermal["heat"], rel=1e-3)


def test_a_disc_that_conducts_badly_has_the_parabolic_peak():
    peaks = [outputs([circle(1.5)], conductivity_ratio=k)["theta_max"] for k in (1e-3, 2e-3)]
    diffusivity = 1 / 7
    assert peaks[0] - peaks[1] == pytest.approx(1.5**2 / (4 * diffusivity) * 500, rel=2e-3)


def test_a_conducting_fin_that_sheds_gives_off_what_it_releases():
    found = outputs(SHEDDING["outlines"], conductivity_ratio=20)
    assert found["shedding"]
    assert found["heat"] == pytest.approx(area(np.array(SHEDDING["outlines"][0])), rel=5e-3)
    assert found["energy_error"] < 0.01


@pytest.mark.parametrize("index", range(8))
@pytest.mark.parametrize("fins", [1, 5])
def test_random_shapes_solve_and_balance(fins, index):
    found = outputs(shape(fins, index))
    assert min(figures(found)) > 0
    assert found["mass_error"] < 1e-8
    assert found["energy_error"] < 0.01


@pytest.mark.slow
@pytest.mark.parametrize("prandtl", [0.05, 10])
@pytest.mark.parametrize(("fins", "reynolds"), [(1, 1), (1, 100), (5, 1), (5, 25)])
def test_the_corners_of_the_range_solve_and_balance(fins, reynolds, prandtl):
    found = outputs(shape(fins, 1), reynolds=reynolds, prandtl=prandtl)
    assert found["shedding"] is (reynolds > 1)
    assert found["energy_error"] < 0.05


def test_averages_that_do_not_settle_are_a_named_failure(monkeypatch):
    monkeypatch.setattr(shedding, "MOST_STEPS", 30)
    with pytest.raises(SolverError, match="had not settled"):
        outputs(SHEDDING["outlines"])


def test_a_temperature_that_blows_up_is_a_named_failure(monkeypatch):
    monkeypatch.setattr(Channel, "steady_theta", lambda channel, _: channel.unheated - 1e4)
    with pytest.raises(SolverError, match="cannot follow the temperature"):
        outputs(SHEDDING["outlines"])


def test_steps_that_do_not_converge_are_a_named_failure(monkeypatch):
    monkeypatch.setattr(stepping.Stepper, "advance", lambda *_: False)
    with pytest.raises(SolverError, match="did not converge at time 0"):
        outputs(SHEDDING["outlines"])
