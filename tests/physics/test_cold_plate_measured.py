"""The cold plate against experiments. The head of each table says where its rows come from."""

import numpy as np
import pytest
from measured import cell_errors, duct_errors, microchannel_errors


@pytest.mark.parametrize(
    ("low", "high", "allowed"), [(0, 2000, 0.03), (2000, 4000, 0.09), (4000, 1e5, 0.05)]
)
def test_the_friction_of_cornishs_duct(low, high, allowed):
    reynolds, errors = duct_errors()
    assert np.abs(errors[(low < reynolds) & (reynolds <= high)]).mean() < allowed


@pytest.mark.parametrize("every", [12, pytest.param(1, marks=pytest.mark.slow)])
def test_qu_and_mudawars_microchannels_under_their_cover(every):
    errors = np.abs(microchannel_errors(every)[0])
    assert errors[:, :4].mean() < 0.10
    assert errors[:, 4].mean() < 0.20


@pytest.mark.parametrize("chamber", [10, 25])
@pytest.mark.parametrize("rate", [0.5, 1, 2])
def test_the_lg_m50_in_its_chamber(chamber, rate):
    assert np.sqrt(np.mean(cell_errors(chamber, rate)[0] ** 2)) < 2
