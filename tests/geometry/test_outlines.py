import numpy as np
import pytest
import shapely

from coolfront.errors import InputError
from coolfront.geometry.bezier import area, circle, flatten, points_at, polygon
from coolfront.geometry.family import outlines_of, random_shape
from coolfront.geometry.validity import fault

SQUARE = polygon([(0, 0), (1, 0), (1, 1), (0, 1)])


def test_a_segment_is_the_bernstein_polynomial():
    outline = np.array([[[0, 0], [1, 2], [3, 3], [0, 0]]], float)
    expected = np.array([27, 27, 9, 1]) / 64 @ outline[0]
    np.testing.assert_allclose(points_at(outline, np.array([0.25, 1.25, -0.75])), [expected] * 3)


def test_areas_of_known_figures():
    assert area(polygon([(0, 0), (0, 2), (3, 2), (3, 0)])) == pytest.approx(6, rel=1e-14)
    assert area(circle(2, (5, -1))) == pytest.approx(4 * np.pi, rel=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_area_is_the_limit_of_polygons(seed):
    (outline,) = outlines_of(random_shape(np.random.default_rng(seed), 1))
    assert area(outline) == pytest.approx(shapely.Polygon(flatten(outline, 2000)).area, rel=1e-6)


def test_anchors_tangents_and_handles_follow_their_numbers():
    (outline,) = outlines_of([[[1, 0, 0], [-1, 0, 1], [0.1, 0, 0], [0.5, 1, 0]]])
    diagonal = 1.5 / np.sqrt(2)
    np.testing.assert_allclose(
        outline[:, 0], [[3, 0], [0, 3], [-0.6, 0], [diagonal, -diagonal]], atol=1e-12
    )
    # c = 1 points the tangent along the outgoing chord, and c = 0 halfway between the chords.
    np.testing.assert_allclose(outline[1, 1] - outline[1, 0], 0.354 * np.array([-0.6, -3]))
    incoming, outgoing = np.arctan2(diagonal, 3 - diagonal), 3 * np.pi / 4
    dx, dy = outline[0, 1] - outline[0, 0]
    assert np.arctan2(dy, dx) == pytest.approx((incoming + outgoing) / 2)
    assert np.hypot(*(outline[0, 3] - outline[0, 2])) == pytest.approx(0.354 * np.hypot(3, 3))


def test_five_fins_stand_on_their_centres():
    centres = [o[:, 0].mean(axis=0) for o in outlines_of([np.zeros((4, 3))] * 5)]
    np.testing.assert_allclose(centres, [(0, 0), (4, 4), (4, -4), (-4, 4), (-4, -4)], atol=1e-12)


@pytest.mark.parametrize("fins", [1, 5])
def test_random_shapes_are_valid_smooth_and_repeatable(fins):
    counts = set()
    for seed in range(25):
        first, again = (random_shape(np.random.default_rng(seed), fins) for _ in range(2))
        np.testing.assert_array_equal(np.vstack(first), np.vstack(again))
        assert fault(outlines_of(first)) is None
        for outline in outlines_of(first):
            counts.add(len(outline))
            leaving = (outline[:, 1] - outline[:, 0]) @ [1, 1j]
            arriving = np.roll(outline[:, 3] - outline[:, 2], 1, axis=0) @ [1, 1j]
            np.testing.assert_allclose(np.angle(leaving / arriving), 0, atol=1e-12)
    assert counts == {4, 5}


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ([np.zeros((4, 3))] * 2, "1 or 5 fins, not 2"),
        ([np.zeros((3, 3))], "4 or 5 anchors"),
        ([np.full((4, 3), 1.5)], "one is 1.5"),
        ([np.full((4, 3), np.nan)], "one is nan"),
    ],
)
def test_numbers_outside_the_family_are_refused(shape, message):
    with pytest.raises(InputError, match=message):
        outlines_of(shape)


@pytest.mark.parametrize(
    ("outlines", "message"),
    [
        ([SQUARE[:3]], "outline 1 is open: segment 3 ends 1 from"),
        ([polygon([(0, 0), (2, 2), (2, 0), (0, 2)])], "crosses or touches itself near (1, 1)"),
        ([polygon([(0, 0), (2, 0)])], "crosses or touches itself"),
        ([SQUARE / 100], "0.01 across"),
        ([SQUARE, SQUARE + np.array([1.29, 0])], "outlines 1 and 2 are 0.29 apart"),
        ([SQUARE + 9, circle(3), circle(1)], "outlines 2 and 3 overlap"),
    ],
)
def test_faults_are_named(outlines, message):
    assert message in fault(outlines)


def test_a_gap_of_exactly_the_clearance_is_allowed():
    assert fault([SQUARE, SQUARE + np.array([1.3, 0])]) is None
