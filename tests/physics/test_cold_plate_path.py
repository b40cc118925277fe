"""One channel along any right-angled path."""

import ezdxf
import numpy as np
import pytest
import shapely
from common import WATER
from pydantic import ValidationError

from coolfront.physics.cold_plate import MODEL, ColdPlate, solve

PLATE = {"layout": "path", "plate_length": 0.1, "plate_width": 0.08, "channel_width": 0.005}
HOOK = [[0, 10], [85, 10], [85, 60], [50, 60], [50, 40], [20, 40], [20, 80]]
DUG = 85 + 50 + 35 + 20 + 30 + 40


def along(points, **inputs):
    return ColdPlate(**PLATE | {"path": (np.array(points) / 1e3).tolist(), "power": 50} | inputs)


def rises(case, **refinement):
    found = solve(case, **refinement).outputs
    return np.array([found["t_max"] - 25, found["t_mean"] - 25, found["pressure_drop"]])


@pytest.mark.parametrize(("passes", "speed"), [(1, 0.1), (4, 0.1), (5, 1.0)])
def test_a_serpentine_is_a_special_case(passes, speed):
    serpentine = ColdPlate(passes=passes, inlet_velocity=speed)
    path = ColdPlate(layout="path", path=serpentine.centreline.tolist(), inlet_velocity=speed)
    assert rises(path) == pytest.approx(rises(serpentine), rel=0.005)


@pytest.mark.parametrize("points", [HOOK, HOOK[::-1], [[0, 10], [50, 10], [50, 80]]])
def test_turning_or_mirroring_the_plate_changes_nothing(points):
    x, y = np.transpose(points)
    turned = along(np.c_[y, x], plate_length=0.08, plate_width=0.1)
    assert rises(turned) == pytest.approx(rises(along(points)), rel=1e-3)
    assert rises(along(np.c_[100 - x, y])) == pytest.approx(rises(along(points)), rel=3e-3)


def test_the_mass_the_drawing_and_the_energy_are_those_of_the_path(tmp_path):
    case = along(HOOK, coolant=WATER)
    found, dug = solve(case).outputs, DUG * 1e-3 * 25e-6
    assert found["mass"] == pytest.approx(2719 * (0.1 * 0.08 * 0.008 - dug) + 998.2 * dug)
    assert found["t_outlet"] - 25 == pytest.approx(50 / (998.2 * 2.5e-6 * 4182))
    [outline] = (
        ezdxf.readfile(MODEL.export(case, tmp_path)[0]).modelspace().query('*[layer=="CHANNEL"]')
    )
    exact = shapely.LineString(HOOK).buffer(2.5, cap_style="flat", join_style="mitre")
    assert shapely.Polygon(outline.get_points("xy")).symmetric_difference(exact).area < 1e-4


def test_the_default_mesh_is_within_one_percent_of_converged():
    default, fine = rises(along(HOOK)), rises(along(HOOK), mesh_refinement=2)
    assert default == pytest.approx(fine + (fine - default) / (2 ** (4 / 3) - 1), rel=0.01)


def test_a_corner_that_passes_another_legs_wall_makes_no_jump():
    def at(x):
        return rises(along([[0, 10], [85, 10], [85, 40], [30, 40], [30, 60], [x, 60], [x, 80]]))

    for in_line in (80, 85):
        assert at(in_line - 1e-3) == pytest.approx(at(in_line), rel=1e-4)
        assert at(in_line + 1e-3) == pytest.approx(at(in_line), rel=1e-4)
    places = np.linspace(77, 88, 8)
    for curve in np.transpose([at(x) for x in places]):
        assert curve == pytest.approx(
            np.polynomial.Polynomial.fit(places, curve, 2)(places), rel=5e-3
        )


def test_a_path_that_visits_a_source_cools_it():
    source = [{"x": "50 mm", "y": "60 mm", "length": "30 mm", "width": "30 mm", "power": 60}]
    detour = [[0, 10], [42, 10], [42, 65], [58, 65], [58, 10], [100, 10]]
    straight, visiting = (
        solve(along(points, heat_sources=source, power=0), mesh_refinement=0.5).outputs["t_source"]
        for points in ([[0, 10], [100, 10]], detour)
    )
    assert visiting - 25 < 0.5 * (straight - 25)


def test_needless_points_are_dropped():
    assert along([[0, 10], [0, 10], [40, 10], *HOOK[1:]]) == along(HOOK)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([[0, 10], [100, 20]], r"diagonally from \(0, 10\) mm to \(100, 20\) mm"),
        ([[5, 10], [100, 10]], r"must start on an edge.*Make its x 0 mm"),
        ([[0, 10], [50, 10], [50, 70]], r"must end on an edge.*Make its y 80 mm"),
        ([[0, 0], [100, 0]], "cuts the plate's edge at y = 0 mm"),
        ([[0, 10], [97.2, 10], [97.2, 80]], "leaves only 0.3 mm of metal to .* x = 100 mm"),
        ([[0, 10], [80, 10], [80, 15.2], [0, 15.2]], "rib of only 0.2 mm.*least_rib 0.5 mm"),
        ([[0, 40], [80, 40], [80, 60], [50, 60], [50, 0]], r"runs into its leg from \(50, 60\)"),
        ([[0, 10], [80, 10], [0, 10]], r"turns back on itself at \(80, 10\)"),
        ([[0, 10], [0, 10]], "no length"),
        ([[0, 10]], "two or more rows"),
        ([[0, 10]] * 401, "the limit is 400"),
    ],
)
def test_a_path_that_cannot_be_milled_is_refused_by_name(points, message):
    with pytest.raises(ValidationError, match=message):
        along(points)


def test_a_single_short_pass_needs_no_room_for_turns():
    found = solve(ColdPlate(passes=1, plate_length=0.008, plate_width=0.01, power=2, coolant=WATER))
    assert found.outputs["t_outlet"] - 25 == pytest.approx(2 / (998.2 * 3e-6 * 4182))
