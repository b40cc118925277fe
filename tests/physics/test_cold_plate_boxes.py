"""Prismatic and pouch cells, and the loss to the ambient, against exact solutions."""

import math

import ezdxf
import numpy as np
import pytest
from common import WATER
from pydantic import ValidationError
from scipy.optimize import brentq

from coolfront.physics.cold_plate import MODEL, ColdPlate, solve

PERFECT_SINK = {"density": 1000, "viscosity": 1e-3, "conductivity": 1e7, "heat_capacity": 1e11}
LENGTH, WIDTH, HEIGHT, CAPACITY, HEAT = 0.174, 0.072, 0.207, 5400, 280**2 * 4e-4
BOX = {"load": "module", "cell_shape": "prismatic", "cell_rows": 1, "cells_per_row": 1}
BOX |= {"cell_length": LENGTH, "cell_width": WIDTH, "cell_height": HEIGHT, "c_rate": 1}
BOX |= {"cell_capacity": 280, "cell_heat_capacity": CAPACITY, "cell_resistance": 4e-4}
BOX |= {"passes": 1, "plate_length": WIDTH, "plate_width": LENGTH}
STACK = BOX | {"cells_per_row": 4, "plate_length": 0.3}


def outputs(inputs, refinement=1, **changes):
    return solve(ColdPlate(**inputs | changes), mesh_refinement=refinement).outputs


def slab_modes(biot):
    """Of a slab that is insulated on one face: each mode's root, and its part of an even load."""
    brackets = [(n * math.pi, (n + 0.5) * math.pi) for n in range(40)]
    roots = np.array([brentq(lambda r: r * np.sin(r) - biot * np.cos(r), *ab) for ab in brackets])
    return roots, 2 * np.sin(roots) / (roots + np.sin(roots) * np.cos(roots))


@pytest.mark.parametrize("shape", ["prismatic", "pouch"])
def test_uncooled_cells_keep_their_joule_heat(shape):
    found = outputs(STACK, cell_shape=shape, pad_conductivity=0)
    for name in ("t_max", "t_min", "t_mean"):
        assert found[name] == pytest.approx(25 + HEAT * 1800 / CAPACITY, abs=1e-5)


@pytest.mark.parametrize("duration", [600, 2e4])
def test_a_cell_on_a_cold_wall_is_a_heated_slab(duration):
    conductance = 25 * LENGTH * WIDTH / HEIGHT
    roots, parts = slab_modes(3 / 0.001 * HEIGHT / 25)
    modes = (
        -HEAT
        / conductance
        * parts
        / roots**2
        * np.expm1(-(roots**2) * conductance * duration / CAPACITY)
    )
    wall = {"channel_width": LENGTH - 1e-4, "channel_height": 0.00799, "coolant": PERFECT_SINK}
    found = outputs(BOX, **wall, duration=duration)
    assert found["t_max"] - 25 == pytest.approx(modes.sum(), rel=0.004)
    assert found["t_mean"] - 25 == pytest.approx(modes @ (np.sin(roots) / roots), rel=0.007)


@pytest.mark.parametrize("stack", [{}, {"cell_rows": 2, "plate_length": LENGTH, "cell_gap": 0}])
def test_cells_in_air_follow_the_series_for_three_conductivities(stack):
    # Two cells that touch are one of twice the width.
    count, film, conductivities = stack.get("cell_rows", 1), 40, (2, 8, 25)
    lengths = count * WIDTH / 2, LENGTH / 2, HEIGHT
    rates, parts = 0, 1
    for axis, (length, k) in enumerate(zip(lengths, conductivities, strict=True)):
        roots, own = (x.reshape(-1, *[1] * axis) for x in slab_modes(film * length / k))
        rates, parts = rates + k * (roots / length) ** 2, parts * own * np.sin(roots) / roots
    exact = HEAT / (LENGTH * WIDTH * HEIGHT) * np.sum(parts / rates)

    named = dict(zip(("cell_k_radial", "cell_k_lengthwise"), conductivities, strict=False))
    inputs = BOX | stack | named | {"pad_conductivity": 0, "ambient_h": film, "duration": 4e4}
    coarse, fine = (outputs(inputs, refinement) for refinement in (0.6, 1.2))
    errors = np.array([found["t_mean"] - 25 for found in (coarse, fine)]) / exact - 1
    assert abs(errors[1]) < 0.017
    assert errors[0] / errors[1] == pytest.approx(4, abs=0.3)
    assert fine["ambient_loss"] == pytest.approx(count * HEAT, rel=1e-3)


def test_a_pad_between_cells_evens_them_out():
    slow = STACK | {"inlet_velocity": 0.04, "duration": 2e4, "c_rate": 0.5}
    none, air, pad = (outputs(slow, 0.5, gap_conductivity=k) for k in (0, 0.026, 3))
    assert pad["cell_spread_end"] < air["cell_spread_end"] < none["cell_spread_end"]
    assert pad["energy_error"] < 1e-5


def test_boxes_stand_face_to_face_however_they_are_named(tmp_path):
    swapped = STACK | {"cell_length": WIDTH, "cell_width": LENGTH, "cell_pitch": WIDTH + 0.001}
    assert ColdPlate(**swapped).cell_centres == pytest.approx(ColdPlate(**STACK).cell_centres)
    path, *_ = MODEL.export(ColdPlate(**STACK), tmp_path)
    cells = [
        c.get_points("xy") for c in ezdxf.readfile(path).modelspace().query('*[layer=="CELLS"]')
    ]
    assert np.ptp(cells, axis=1) == pytest.approx(np.tile([72, 174], (4, 1)))
    assert np.ptp(cells, axis=(0, 1)) == pytest.approx([4 * 72 + 3, 174])


@pytest.mark.parametrize("cell_model", ["bars", "cells"])
@pytest.mark.parametrize(("count", "sides"), [(1, 4), (3, 8)])
def test_only_the_outside_of_a_module_meets_the_air(cell_model, count, sides):
    inputs = {"load": "module", "cell_model": cell_model, "cell_rows": 1, "cells_per_row": count}
    inputs |= {"passes": 1, "plate_length": 0.07, "plate_width": 0.022, "pad_conductivity": 0}
    inputs |= {"cell_k_radial": 1e4, "cell_k_axial": 1e4, "c_rate": 0, "duration": 1}
    found = outputs(inputs, ambient_temperature=15, ambient_h=0.01)
    cells = sides * math.pi * 0.021 * 0.07 / 4 + count * math.pi * 0.0105**2
    bare_top = 0.07 * 0.022 - (0.022 * count - 0.001) * 0.021
    plate = 0.07 * 0.022 + 2 * 0.008 * 0.092 - 2 * 30e-6 + bare_top
    assert found["ambient_loss"] == pytest.approx(0.01 * 10 * (cells + plate), rel=1e-3)


def test_an_idle_plate_in_warm_air_is_a_heat_exchanger():
    even = {"density": 1, "conductivity": 1e7, "heat_capacity": 1}
    inputs = {"power": 0, "plate_material": even, "coolant": WATER, "ambient_temperature": 65}
    found = outputs(inputs)
    area = 0.33 * 0.11 + 2 * 0.44 * 0.008 - 2 * 30e-6
    assert found["ambient_loss"] == pytest.approx(5 * area * (found["t_mean"] - 65), rel=1e-3)
    assert (found["t_outlet"] - 25) * 998.2 * 3e-6 * 4182 == pytest.approx(-found["ambient_loss"])


def test_still_coolant_follows_its_wall_so_a_cold_soak_has_a_narrow_band():
    soak = {"coolant": "glycol50", "ambient_temperature": -20, "c_rate": 0, "duration": 3e5}
    case = ColdPlate(**STACK | soak, inlet_velocity=0)
    found = solve(case, mesh_refinement=0.3).outputs
    assert found["t_mean"] == pytest.approx(-20, abs=0.1)
    assert MODEL.accuracy(case.model_dump(), found).bands["t_mean"] < 0.5


def test_cells_that_lie_flat_have_their_long_side_along_the_row():
    flat = {"cell_length": 0.14, "cell_width": 0.1, "cell_height": 0.01, "cells_per_row": 2}
    assert ColdPlate(**STACK | flat).footprint == (0.14, 0.1)


def test_a_heater_warms_still_cells_until_the_air_takes_its_power():
    heater = {"x": "150 mm", "y": "87 mm", "length": "300 mm", "width": "174 mm", "power": 60}
    cold = {"coolant": "propylene_glycol50", "inlet_temperature": -20, "ambient_temperature": -20}
    found = outputs(
        STACK | cold, 0.3, heat_sources=[heater], c_rate=0, inlet_velocity=0, duration=3e5
    )
    assert found["ambient_loss"] == pytest.approx(60, rel=1e-3)
    assert found["energy_error"] < 1e-4


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (
            {"load": "module", "cell_shape": "pouch", "cell_length": 0.3},
            "pouch cell needs cell_width",
        ),
        (STACK | {"cells_per_row": 5}, "cells_per_row = 5 .* needs 364 mm.*plate_length is 300"),
        (STACK | {"cell_pitch": 0.07}, "thickness 72 mm overlap at cell_pitch 70 mm"),
        (STACK | {"cell_pitch": 0.073, "cell_gap": 0.001}, "Give only one"),
        (STACK | {"cell": "lg_m50"}, "'lg_m50' is not prismatic"),
    ],
)
def test_an_impossible_module_is_refused_by_name(inputs, message):
    with pytest.raises(ValidationError, match=message):
        ColdPlate(**inputs)
