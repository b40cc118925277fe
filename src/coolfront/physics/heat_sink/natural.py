"""Vertical plate fins in still air, with radiation to surroundings at the air's temperature."""

import math
from typing import NamedTuple

from scipy.constants import Stefan_Boltzmann, g

from coolfront.physics.air import Air
from coolfront.physics.heat_sink.case import HeatSink


class Films(NamedTuple):
    """Conductances in W/K from the fins' and the base's surfaces, and radiation's part in them."""

    fins: float
    base: float
    radiated: float
    elenbaas: float


def films(sink: HeatSink, ambient: Air, rise: float) -> Films:
    """With the surfaces so many K above the ambient."""
    from ht import Nu_vertical_plate_Churchill  # slow to import

    length, height, gap = sink.base_length, sink.fin_height, sink.gap
    film = Air(ambient.temperature + rise / 2, ambient.pressure)
    grashof = g * rise / film.kelvin * length**3 * (film.density / film.viscosity) ** 2
    grashof, prandtl = float(grashof), float(film.prandtl)
    elenbaas = grashof * prandtl * (gap / length) ** 4
    # Bar-Cohen and Rohsenow (1984), between two plates at one temperature.
    between = film.conductivity / gap / math.sqrt(576 / elenbaas**2 + 2.873 / math.sqrt(elenbaas))
    outside = film.conductivity / length * Nu_vertical_plate_Churchill(prandtl, grashof)
    surface = ambient.kelvin + rise
    black = Stefan_Boltzmann * (surface**2 + ambient.kelvin**2) * (surface + ambient.kelvin)
    seen, own = view_of_the_surroundings(height, length, gap), sink.emissivity
    from_gaps = black * own * seen / (own + seen - own * seen)
    walls, floors = 2 * (sink.fins - 1) * height * length, (sink.fins - 1) * gap * length
    edges = sink.fins * sink.fin_thickness * (length + 2 * height)
    outer = 2 * height * length + edges
    fins = (between + from_gaps) * walls + (outside + own * black) * outer
    base = (between + from_gaps) * floors
    radiated = (from_gaps * (walls + floors) + own * black * outer) / (fins + base)
    return Films(float(fins), float(base), float(radiated), elenbaas)


def view_of_the_surroundings(height: float, length: float, gap: float) -> float:
    """From the two walls and the floor of a channel, through its open side and ends.

    Each wall sees the other and the floor, and the floor sees both.
    """
    wall, floor = height * length, gap * length
    facing, at_a_corner = (
        _facing(length / gap, height / gap),
        _at_a_corner(gap / length, height / length),
    )
    return 1 - (2 * wall * facing + 4 * floor * at_a_corner) / (2 * wall + floor)


def _facing(x: float, y: float) -> float:
    """The view factor of two equal, parallel rectangles, with sides of x and y distances."""
    rx, ry = math.hypot(1, x), math.hypot(1, y)
    terms = math.log(rx * ry / math.hypot(1, x, y)) - x * math.atan(x) - y * math.atan(y)
    return 2 / (math.pi * x * y) * (terms + x * ry * math.atan(x / ry) + y * rx * math.atan(y / rx))


def _at_a_corner(w: float, h: float) -> float:
    """From a rectangle of width w to one of height h, at a right angle, on a common edge of 1."""
    w2, h2, both = w * w, h * h, math.hypot(w, h)
    logs = math.log1p(w2 * h2 / (1 + w2 + h2))
    logs += w2 * math.log1p(-h2 / (1 + w2) / (w2 + h2)) + h2 * math.log1p(
        -w2 / (1 + h2) / (w2 + h2)
    )
    angles = w * math.atan(1 / w) + h * math.atan(1 / h) - both * math.atan(1 / both)
    return (angles + logs / 4) / (math.pi * w)
