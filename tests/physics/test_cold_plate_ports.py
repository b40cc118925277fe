"""Round ports, headers of their own height, and the channel's depth under a lid."""

import math

import ezdxf
import numpy as np
import pytest
from common import WATER
from pydantic import ValidationError
from scipy.sparse import diags_array, kronsum
from scipy.sparse.linalg import spsolve

from coolfront.physics.cold_plate import MODEL, ColdPlate, solve
from coolfront.physics.cold_plate.hydraulics.layouts import layout_of
from coolfront.physics.ducts import Duct
from coolfront.physics.materials import liquid

POSITIONS = ("middle", "opposite", "same_side")
PERFECT_SINK = {"density": 1000, "viscosity": 1e-3, "conductivity": 1e7, "heat_capacity": 1e11}
FINE = {"layout": "parallel", "channel_width": 0.001, "channel_height": 0.001, "coolant": WATER}
FINE |= {"header_width": 0.004, "header_height": 0.004, "port_diameter": 0.004, "power": 20}
FINE |= {
    "plate_length": 0.06,
    "plate_width": 0.06,
    "plate_thickness": 0.006,
    "base_thickness": 0.001,
}


def ported(**inputs):
    return ColdPlate(**FINE | inputs)


def flow_of(case, mass_flow):
    layout = layout_of(case, 0.1)
    ones = np.ones(layout.channel.length.size)
    return layout.channel, layout.flow(mass_flow, liquid(case.coolant).at(25 * ones), ones)


@pytest.mark.parametrize("position", POSITIONS)
def test_creeping_flow_in_300_channels_follows_the_exact_ladder(position):
    case = ported(passes=300, plate_width=0.6, port_position=position)
    # A header's resistance over a pitch, over that of a pass. Both are square.
    decay = math.sqrt(2 * (0.002 / 0.004**4) / (0.042 / 0.001**4))
    n = np.arange(300)
    from_dead_end = {
        "middle": 150 - np.abs(n - 149.5),
        "opposite": n - 149.5,
        "same_side": 299.5 - n,
    }
    exact = np.cosh(decay * from_dead_end[position])
    assert flow_of(case, 1e-8)[1].fractions == pytest.approx(exact / exact.sum(), rel=2e-3)


@pytest.mark.parametrize("position", POSITIONS)
@pytest.mark.parametrize("passes", [2, 7, 30])
def test_mass_and_energy_are_conserved(position, passes):
    case = ported(passes=passes, port_position=position, inlet_velocity=0.2)
    channel, flow = flow_of(case, 0.004)
    through, inner = flow.mass_flow[channel.carries], channel.tail >= 0
    size = channel.length.size
    gained = np.bincount(channel.head, through, size)
    gained -= np.bincount(channel.tail[inner], through[inner], size)
    assert gained == pytest.approx(0.004 * channel.drained, abs=1e-12)
    found = solve(case, mesh_refinement=0.5).outputs
    assert found["flow_rate"] == pytest.approx(0.2 * math.pi * 0.002**2)
    assert found["t_outlet"] - 25 == pytest.approx(20 / (998.2 * found["flow_rate"] * 4182))


def test_at_speed_opposite_ports_favour_the_far_passes_and_middle_ones_split_best():
    middle, opposite, same_side = (
        flow_of(ported(passes=20, port_position=position), 0.02)[1].fractions
        for position in POSITIONS
    )
    assert opposite.argmax() == 19
    assert same_side.argmax() < 3 < 10 < same_side.argmin()  # as in the CFD of N2
    assert middle == pytest.approx(middle[::-1])
    assert np.ptp(middle) < np.ptp(opposite)


def test_larger_ports_and_headers_cost_less_and_split_better():
    small, large = (
        flow_of(ported(passes=20, port_diameter=size, header_height=size), 0.02)[1]
        for size in (0.002, 0.02)
    )
    assert large.pressure_drop < 0.5 * small.pressure_drop
    assert np.ptp(large.fractions) < 0.5 * np.ptp(small.fractions)


def test_a_narrow_port_on_one_channel_costs_an_expansion_a_contraction_and_its_pipes():
    inputs = {"passes": 1, "flow_rate": 3e-5, "coolant": WATER, "power": 0}
    plain, narrow = (solve(ColdPlate(**inputs, port_diameter=d)).outputs for d in (None, 0.003))
    jet = 3e-5 / (math.pi * 0.0015**2)
    friction = 6 * 0.3164 / (998.2 * jet * 0.003 / 1.003e-3) ** 0.25 * jet**2
    exact = 998.2 / 2 * ((jet - 1) ** 2 + 0.5 * jet * (jet - 1) + friction)
    assert narrow["pressure_drop"] - plain["pressure_drop"] == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("header_height", [0.0005, 0.004, 0.02])
def test_the_mass_has_the_lid_and_headers_of_any_height(header_height):
    case = ported(passes=10, header_height=header_height, lid_material="polycarbonate")
    plan, headers, passes = 0.06**2, 2 * 0.004 * 0.055, 10 * 0.042 * 0.001
    metal = plan * 0.002 - passes * 0.001 - headers * min(header_height, 0.001)
    lid = plan * 0.004 - headers * np.clip(header_height - 0.001, 0, 0.004)
    exact = 2719 * metal + 1200 * lid + 998.2 * (passes * 0.001 + headers * header_height)
    # The two bores run from the lid's outside to the headers.
    in_lid, in_metal = np.clip(0.005 - header_height, 0, 0.004), max(0.001 - header_height, 0)
    exact -= 2 * np.pi * 0.002**2 * ((1200 - 998.2) * in_lid + (2719 - 998.2) * in_metal)
    found = solve(case, mesh_refinement=0.5).outputs
    assert (found["mass"], found["energy_error"]) == pytest.approx((exact, 0), abs=1e-7)


def test_the_base_over_a_cold_wall_is_a_slab_whatever_the_lid():
    wall = {"passes": 1, "channel_width": 0.1099, "coolant": PERFECT_SINK, "power": 15_000}
    found = solve(ColdPlate(**wall, base_thickness=0.0025, lid_material="polycarbonate")).outputs
    assert found["t_mean"] - 25 == pytest.approx(15_000 / 0.0363 * 0.0025 / 202.4, rel=2e-3)


def developed_nusselt_under_an_insulated_lid(width, height, cells=70):
    def second_difference(size, last):
        middle = [3.0, *[2.0] * (cells - 2), last]
        ones = -np.ones(cells - 1)
        return diags_array([ones, middle, ones], offsets=[-1, 0, 1]) * (cells / size) ** 2

    across = second_difference(width, 3)
    speed = spsolve(kronsum(second_difference(height, 3), across).tocsc(), np.ones(cells**2))
    speed /= speed.mean()
    drop = spsolve(kronsum(second_difference(height, 1), across).tocsc(), speed)
    duct = Duct(width, height)
    return duct.area / (width + 2 * height) * duct.diameter / np.mean(speed * drop)


@pytest.mark.parametrize("width", [0.1, 0.33, 1, 2, 8])
def test_three_heated_walls_follow_a_finite_volume_solution(width):
    exact = developed_nusselt_under_an_insulated_lid(width, 1)
    assert Duct(width, 1).three_wall_nusselt == pytest.approx(exact, rel=0.01)


def test_a_plastic_lid_leaves_three_walls_to_a_long_duct():
    duct = {"passes": 1, "channel_width": 0.002, "channel_height": 0.001, "plate_length": 1.0}
    duct |= {"plate_width": 0.004, "plate_thickness": 0.003, "power": 5, "inlet_velocity": 0.05}
    lid = {"density": 1000, "conductivity": 1e-5, "heat_capacity": 1000}
    found = solve(ColdPlate(**duct, coolant=WATER, lid_material=lid)).outputs
    preheat = 202.4 * 6e-6 / (998.2 * 0.05 * 2e-6 * 4182)  # by conduction along the metal
    film = found["t_mean"] - 25 - (0.5 + preheat) * (found["t_outlet"] - 25)
    exact = developed_nusselt_under_an_insulated_lid(2, 1)
    assert 5 / 0.004 * (0.004 / 3) / (0.6 * film) == pytest.approx(exact, rel=0.05)


@pytest.mark.parametrize(
    ("position", "diameter", "kind"),
    [
        ("middle", 0.003, "CIRCLE"),
        ("middle", 0.005, "LWPOLYLINE"),
        ("opposite", 0.004, "LWPOLYLINE"),
    ],
)
def test_the_drawing_has_the_ports(tmp_path, position, diameter, kind):
    path, *_ = MODEL.export(ported(port_position=position, port_diameter=diameter), tmp_path)
    ports = ezdxf.readfile(path).modelspace().query('*[layer=="PORTS"]')
    assert [port.dxftype() for port in ports] == [kind, kind]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"base_thickness": 0.003}, "under base_thickness 3 mm leaves no wall"),
        ({"port_position": "opposite"}, "Give port_diameter too"),
        ({"lid_material": "polycarbonat"}, "Did you mean 'polycarbonate'"),
        ({"passes": 301, "channel_width": 1e-4}, "less than or equal to 300"),
    ],
)
def test_an_impossible_plate_is_refused_by_name(inputs, message):
    with pytest.raises(ValidationError, match=message):
        ColdPlate(**inputs)
