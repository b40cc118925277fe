"""The heat sink against exact solutions, and what must hold for any sink."""

import math

import numpy as np
import pytest
from random_sinks import random_sinks
from scipy.integrate import solve_bvp

from coolfront import SolverError
from coolfront.physics.air import Air, pressure_at
from coolfront.physics.heat_sink import MODEL, HeatSink
from coolfront.physics.heat_sink.base import BaseField
from coolfront.physics.heat_sink.fins import admittance, constriction, to_warming_air
from coolfront.physics.heat_sink.natural import view_of_the_surroundings
from coolfront.physics.heat_sink.solver import solve

K = 202.4
PINS = {"fin_shape": "pin", "pin_diameter": 0.003, "pin_pitch": 0.006}
FAN = [[0, 80], [0.01, 50], [0.02, 0]]


def source(x, y, length, width, power):
    sizes = {"x": x, "y": y, "length": length, "width": width}
    return {name: f"{size} m" for name, size in sizes.items()} | {"power": power}


def outputs(**inputs):
    return solve(HeatSink(**inputs)).outputs


def muzychka(sink, film, x, y, terms=1500):
    """The rise under one source, by the series of Muzychka, Culham and Yovanovich (2003)."""
    (own,), t = sink.heat_sources, sink.base_thickness

    def along(side, span, place):
        waves = np.arange(1, terms) * np.pi / side
        shares = 2 * np.diff(np.sin(np.outer(span, waves)), axis=0)[0] / waves / np.ptp(span)
        return np.r_[0, waves], np.r_[1, shares * np.cos(waves * place)]

    (a, of_x), (b, of_y) = (
        along(sink.base_length, own.x_span, x),
        along(sink.base_width, own.y_span, y),
    )
    beta = np.hypot.outer(a, b)
    beta[0, 0] = 1
    resistances = (
        (beta + film / K * np.tanh(beta * t)) / (beta * np.tanh(beta * t) + film / K) / (K * beta)
    )
    resistances[0, 0] = t / K + 1 / film
    return own.power / sink.base_area * of_x @ resistances @ of_y


@pytest.mark.parametrize(
    ("patch", "thickness", "film"),
    [((0.05, 0.03, 0.02, 0.01), 0.005, 500), ((0.012, 0.05, 0.004, 0.008), 0.001, 3000)],
)
def test_spreading_matches_the_exact_series(patch, thickness, film):
    sink = HeatSink(base_width=0.06, base_thickness=thickness, heat_sources=[source(*patch, 50)])
    field = BaseField.of(sink, film * np.eye(32))
    for x, y in (patch[:2], (0.1, 0), (0.08, 0.04)):
        assert field.at([x], [y]).item() == pytest.approx(muzychka(sink, film, x, y), rel=1e-3)
    spans = sink.heat_sources[0].x_span, sink.heat_sources[0].y_span
    assert field.peak(spans) == pytest.approx(
        field.at(*(np.linspace(*s, 300) for s in spans)).max(), rel=1e-5
    )


@pytest.mark.parametrize("shape", [{}, PINS])
def test_fins_have_the_textbook_efficiency(shape):
    sink = HeatSink(fin_height=0.08, air_velocity=1, **shape)
    film, section = 90, 4 / sink.pin_diameter if shape else 2 / sink.fin_thickness
    ideal, reach = film * section * sink.solidity * 0.08, math.sqrt(film * section / K) * 0.08
    found = admittance(sink, ideal * np.eye(32), np.zeros((32, 32))).sum(axis=1)
    expected = 1 / (reach / math.tanh(reach) / ideal + constriction(sink))
    assert found == pytest.approx(np.full(32, expected), rel=1e-6)


def test_the_air_warms_as_in_the_exact_slab_at_second_order():
    sink, units, rate = HeatSink(base_length=0.3, base_thickness=0.0005, power=10), 2.0, 0.5
    conduction, flux = K * sink.base_thickness * sink.base_width, 10 / 0.3

    def slopes(x, state):
        wall, slope, air = state
        given = units * rate / 0.3 * (wall - air)
        return slope, (given - flux) / conduction, given / rate

    def ends(start, end):
        return start[1], end[1], start[2]

    exact = solve_bvp(slopes, ends, np.linspace(0, 0.3, 50), np.zeros((3, 50)), tol=1e-8).sol
    mean, errors = exact(np.linspace(0, 0.3, 4001)[1::2])[0].mean(), []
    for strips in (8, 16, 32):
        cooling = to_warming_air(np.linspace(0, units, strips + 1)) * rate * strips / sink.base_area
        errors.append(abs(BaseField.of(sink, cooling).strips.mean() - mean))
    assert errors[-1] < 1e-3 * mean
    assert np.log2(errors[0] / errors[1]) == pytest.approx(2, abs=0.15)


def test_natural_convection_finds_bar_cohens_optimum_spacing():
    thin = {"base_length": 0.1, "base_width": 1, "fin_thickness": 1e-4, "fin_height": 0.08}
    perfect = {"material": {"density": 1, "conductivity": 1e7, "heat_capacity": 1}, "emissivity": 0}
    rises = {
        n: outputs(**thin, **perfect, fins=n, power=400)["t_mean"] - 25 for n in range(110, 190)
    }
    best = min(rises, key=rises.get)
    air = Air(25 + rises[best] / 2, 101_325)
    rayleigh = (
        9.81 * rises[best] / air.kelvin * 0.1**3 * (air.density / air.viscosity) ** 2 * air.prandtl
    )
    assert HeatSink(**thin, fins=best).gap == pytest.approx(2.714 * 0.1 / rayleigh**0.25, rel=0.02)


def test_a_channels_view_is_that_of_traced_rays():
    height, length, gap, count = 0.03, 0.05, 0.012, 400_000
    rng, sizes = np.random.default_rng(0), np.array([length, gap, height])
    is_wall = rng.random(count) < 2 * height / (2 * height + gap)
    normals = np.where(is_wall[:, None], [0, 1, 0], [0, 0, 1])
    starts, ways = rng.random((count, 3)) * sizes * (1 - normals), rng.normal(size=(count, 3))
    ways = ways / np.linalg.norm(ways, axis=1, keepdims=True) + normals  # Lambert's law
    first = (((ways > 0) * sizes - starts) / ways).argmin(axis=1)
    escapes = (first == 0) | ((first == 2) & (ways[:, 2] > 0))
    assert view_of_the_surroundings(height, length, gap) == pytest.approx(escapes.mean(), abs=0.003)


def test_a_black_sink_in_thin_air_radiates_as_its_envelope_does():
    block = {"fins": 200, "fin_thickness": 0.0003, "emissivity": 1, "altitude": 20_000}
    found = outputs(**block, material="copper")
    envelope = 0.1 * 0.1 + 4 * 0.1 * 0.03
    emitted = 5.670e-8 * envelope * ((found["t_mean"] + 273.15) ** 4 - 298.15**4)
    assert 20 * found["radiated"] == pytest.approx(emitted, rel=0.01)


def test_air_has_coolprops_properties_at_altitude():
    from CoolProp.CoolProp import PropsSI

    assert pressure_at(3000) == pytest.approx(70_121, rel=1e-3)
    for celsius in (-40, 25, 150):
        air = Air(celsius, pressure_at(3000))
        expected = [PropsSI(key, "T", air.kelvin, "P", air.pressure, "Air") for key in "DVL"]
        assert [air.density, air.viscosity, air.conductivity] == pytest.approx(expected, rel=0.02)


def test_a_long_sink_is_as_good_as_its_air_and_no_better():
    found = outputs(
        base_length=1,
        fins=50,
        air_velocity=0.3,
        material={"density": 1, "conductivity": 1e6, "heat_capacity": 1},
    )
    assert found["t_mean"] - 25 == pytest.approx(found["t_outlet"] - 25, rel=5e-3)
    assert found["t_outlet"] - 25 == pytest.approx(20 / (1.184 * 0.3 * 0.003 * 1007), rel=1e-3)


@pytest.mark.parametrize("more", [{}, {"top_clearance": 0.01, "side_clearance": 0.004}])
@pytest.mark.parametrize(
    "shape", [{"fins": 30}, {"base_length": 0.03}, PINS, PINS | {"pin_layout": "staggered"}]
)
def test_more_air_never_heats_the_base_and_always_costs_pressure(shape, more):
    found = [outputs(**shape, **more, air_velocity=speed) for speed in np.geomspace(0.3, 25, 60)]
    assert (np.diff([each["t_max"] for each in found]) < 0).all()
    assert (np.diff([each["pressure_drop"] for each in found]) > 0).all()


@pytest.mark.parametrize(
    ("inputs", "name"),
    [
        *(
            ({"fan_curve": FAN}, n)
            for n in ("base_length", "base_width", "fin_height", "fin_thickness")
        ),
        *(
            ({"air_velocity": 1.5} | PINS, n)
            for n in ("base_length", "base_width", "pin_pitch", "pin_diameter")
        ),
        *(({"air_velocity": 3}, n) for n in ("top_clearance", "side_clearance", "base_thickness")),
        ({}, "base_length"),
    ],
)
def test_outputs_are_smooth_in_every_length(inputs, name):
    inputs = {"top_clearance": 0.005, "side_clearance": 0.003} | inputs
    inputs["heat_sources"] = [source(0.03, 0.04, 0.02, 0.015, 20)]
    lengths = getattr(HeatSink(**inputs), name) * np.linspace(1, 1.08, 17)
    found = [outputs(**inputs | {name: length}) for length in lengths]
    for key in ("t_source", "resistance", "pressure_drop", "mass"):
        values = np.array([each[key] for each in found])
        assert np.abs(np.diff(values, 3)).max() <= 0.01 * np.abs(np.diff(values)).max() + 1e-9


def test_energy_closes_in_fins_far_taller_than_long():
    assert outputs(base_length=0.01, fin_height=0.1, power=2)["energy_error"] < 1e-6


def test_a_clearance_grows_from_nothing():
    closed, open_ = (outputs(air_flow=0.01, top_clearance=x, side_clearance=x) for x in (0, 1e-7))
    assert open_ == pytest.approx(closed, rel=1e-4, abs=1e-7)


def test_random_sinks_close_their_energy_or_fail_by_name():
    solved = 0
    for sink in random_sinks(300):
        try:
            found = solve(sink).outputs
            bands = MODEL.accuracy(sink.model_dump(), found).bands
        except SolverError:
            continue
        solved += 1
        assert all(map(math.isfinite, [*found.values(), *bands.values()]))
        assert found["energy_error"] < 1e-6
        assert found["t_max"] >= found["t_mean"] > sink.inlet_temperature
    assert solved > 100
