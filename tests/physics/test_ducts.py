import numpy as np
import pytest
from scipy.optimize import brentq

from coolfront.physics import ducts

REYNOLDS = np.geomspace(1, ducts.HIGHEST_REYNOLDS, 3000)


def array(value: float) -> np.ndarray:
    return np.array([value], dtype=float)


@pytest.mark.parametrize(
    ("aspect", "fre", "nusselt"), [(0, 24, 8.2353), (0.5, 15.548, 4.123), (1, 14.227, 3.608)]
)
def test_far_downstream_laminar_flow_is_developed(
    aspect: float, fre: float, nusselt: float
) -> None:
    far = array(1e7)
    assert ducts.friction_loss(array(500), far, aspect) / far == pytest.approx(
        4 * fre / 500, rel=1e-3
    )
    flow = (array(500), array(7), far, aspect)
    assert ducts.nusselt_after_inlet(*flow) / far == pytest.approx(nusselt, rel=1e-3)
    assert ducts.nusselt_after_corner(*flow, rib=3) / far == pytest.approx(nusselt, rel=1e-3)


@pytest.mark.parametrize("reynolds", [1e4, 1e5])
def test_turbulent_flow_agrees_with_prandtl_and_dittus_boelter(reynolds: float) -> None:
    far, aspect = array(1e6), 0.44  # this duct has a tube's laminar friction
    darcy = ducts.friction_loss(array(reynolds), far, aspect) / far
    prandtl = brentq(lambda f: f**-0.5 - 2 * np.log10(reynolds * f**0.5) + 0.8, 0.01, 0.1)
    assert darcy == pytest.approx(prandtl, rel=0.003)
    nusselt = ducts.nusselt_after_corner(array(reynolds), array(2), far, aspect, rib=3) / far
    assert nusselt == pytest.approx(0.023 * reynolds**0.8 * 2**0.4, rel=0.12)


@pytest.mark.parametrize("aspect", [0.1, 1])
@pytest.mark.parametrize("length", [10, 200])
@pytest.mark.parametrize("prandtl", [2, 100])
def test_heat_transfer_and_pressure_rise_with_flow_without_a_jump(
    aspect: float, length: float, prandtl: float
) -> None:
    distance, rib = array(length), 5
    loss = ducts.friction_loss(REYNOLDS, distance, aspect) + ducts.u_turn_loss(
        REYNOLDS, rib, aspect
    )
    after_inlet = ducts.nusselt_after_inlet(REYNOLDS, array(prandtl), distance, aspect)
    after_corner = ducts.nusselt_after_corner(REYNOLDS, array(prandtl), distance, aspect, rib)
    for quantity in (loss * REYNOLDS**2, after_inlet, after_corner):
        exponent = np.diff(np.log(quantity)) / np.diff(np.log(REYNOLDS))
        assert exponent.min() > 0
        assert np.abs(np.diff(exponent)).max() < 0.2


@pytest.mark.parametrize(
    ("reynolds", "ratio", "friction", "nusselt"),
    [(500, 0.5, 0.58, -0.14), (500, 2, 0.5, -0.14), (1e4, 0.5, 0.25, -0.11), (1e4, 2, 0.25, -0.25)],
)
def test_a_cooled_liquid_has_exponents_of_its_own(reynolds, ratio, friction, nusselt) -> None:
    state = array(reynolds), array(ratio)
    assert ducts.wall_factor_on_friction(*state) == pytest.approx(ratio**friction)
    assert ducts.wall_factor_on_nusselt(*state) == pytest.approx(ratio**nusselt)
