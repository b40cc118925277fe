"""Least thicknesses and tip radii, against shapes whose own are known."""

import numpy as np
import pytest
import shapely

from coolfront import InputError
from coolfront.geometry.bezier import circle, flatten, polygon
from coolfront.geometry.family import outlines_of, random_shape
from coolfront.geometry.making import Sturdiness

HALF = np.array([[3, 1], [1, 1], [0.5, 0.1], [-0.5, 0.1], [-1, 1], [-3, 1]])
DUMBBELL = polygon(np.vstack([HALF, -HALF]))


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    ("outline", "name", "exact"),
    [
        (circle(0.7), "thickness", 1.4),
        (circle(0.7), "tip_radius", 0.7),
        (circle(1) * [2, 0.5], "tip_radius", 0.5**2 / 2),
        (polygon([[0, 0], [4, 0], [4, 0.3], [0, 0.3]]), "thickness", 0.3),
        (DUMBBELL, "thickness", 0.2),
    ],
)
def test_a_fin_meets_its_own_measure_and_no_more(outline, name, exact, way):
    outline = outline[::way, ::way]
    assert Sturdiness(**{name: 0.99 * exact}).is_met_by(outline)
    assert not Sturdiness(**{name: 1.01 * exact}).is_met_by(outline)


def test_a_fin_just_short_of_a_limit_does_not_slip_between_the_samples():
    thin = [[0.985, -0.988, 0.64], [0.366, 0.359, -0.669], [0.411, -0.59, 0.961]]
    [outline] = outlines_of([[*thin, [0.515, -0.212, -0.033]]])  # 0.990 thick
    assert [Sturdiness(least).is_met_by(outline) for least in (0.985, 0.995)] == [True, False]
    sharp = [[0.471, -0.232, 0.488], [0.639, -0.826, 0.2], [0.9, 0.558, 0.892]]
    [outline] = outlines_of([[*sharp, [0.2, 0.802, 0.692], [0.201, -0.232, 0.376]]])  # 0.1976
    assert [Sturdiness(0, least).is_met_by(outline) for least in (0.197, 0.198)] == [True, False]


def test_random_fins_survive_an_opening_by_a_disc_of_their_radius():
    rng, least = np.random.default_rng(0), Sturdiness(0.4, 0.2)
    for _ in range(10):
        for outline in outlines_of(random_shape(rng, 5, least=least)):
            body = shapely.Polygon(flatten(outline))
            assert body.buffer(-0.195).buffer(0.2).covers(body)


def test_a_fin_that_the_family_lacks_is_refused():
    with pytest.raises(InputError, match="Lower min_thickness"):
        random_shape(np.random.default_rng(0), 1, least=Sturdiness(tip_radius=3))
