"""How far a solve may be from the truth, and where the model has no basis at all.

docs/heat-sink.md gives the errors that were measured, from which the bands are set.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy.constants import g

from coolfront.physics.evidence import Figure, judged, number, require_a_basis
from coolfront.physics.heat_sink.case import HeatSink
from coolfront.physics.heat_sink.drawings import pin_centres
from coolfront.physics.heat_sink.passages import SHEDDING, PinBank
from coolfront.physics.materials import ZERO_CELSIUS, solid
from coolfront.physics.model import Accuracy

HOTTEST_BASE = 250.0  # degC; beyond it the air's properties vary across a gap by half
FASTEST_AIR = 60.0  # m/s, where air begins to be compressed
HIGHEST_DROP = 5000.0  # Pa
PIN_REYNOLDS, PITCH_RATIOS = (10.0, 1e5), (1.2, 4.0)  # of the tube banks' laws, and a little more
HIGHEST_RAYLEIGH = 1e9  # where a vertical plate turns turbulent
HIGHEST_RICHARDSON = 10.0
HIGHEST_BIOT = 0.5  # across a fin, which is taken to be at one temperature

# Of the rise in temperature, and of the pressure drop: where checked, and far beyond the checks.
_PLATES, _PINS = ((0.08, 0.15), (0.15, 0.25)), ((0.12, 0.20), (0.20, 0.45))
_STILL_AIR = 0.20
_WITH_ALL_BYPASSED = (0.25, 0.60)
# In-line pins that may or may not shed vortices.
_IF_SHEDDING = 0.15


def accuracy(inputs: Mapping[str, Any], outputs: Mapping[str, float]) -> Accuracy:
    sink = HeatSink.model_validate(inputs)
    figures = list(_figures(sink, outputs))
    require_a_basis(list(_objections(sink, outputs)), figures, "CFD")
    beyond = max((figure.departure() for figure in figures), default=0)
    laws = _PINS if sink.fin_shape == "pin" else _PLATES
    heat, drop = (
        float(np.interp(beyond, (0, 1), ends)) + more * outputs["bypass"]
        for ends, more in zip(laws, _WITH_ALL_BYPASSED, strict=True)
    )
    heat += _of_pins(sink, outputs["reynolds"])
    # On a fan's curve the flow moves by about half of the pressure's error, and the rise by less.
    flow = drop / 2 if sink.fan_curve else 0.0
    heat = math.hypot(heat, 0.7 * flow) if sink.is_forced else _STILL_AIR
    # Spreading is exact, so the error is that of the rise of the base as a whole.
    rise = heat * (outputs["t_mean"] - sink.inlet_temperature)
    bands = dict.fromkeys(["t_max", "t_mean", "t_source"], rise)
    bands["resistance"] = rise / sink.total_power
    bands |= {name: drop * outputs[name] for name in ("pressure_drop", "fan_power")}
    bands["air_flow"] = flow * outputs["air_flow"]
    if sink.is_forced:
        bands["t_outlet"] = flow * (outputs["t_outlet"] - sink.inlet_temperature)
    pins = solid(sink.material).density * sink.solidity * sink.base_area * sink.fin_height
    bands["mass"] = pins * _miscount(sink)
    bands = {name: band for name, band in bands.items() if band > 1e-9 * abs(outputs[name])}
    if not sink.is_forced:
        return Accuracy("correlations", bands, "rests on published correlations for still air")
    return judged(figures, bands, "CFD")


def _of_pins(sink: HeatSink, reynolds: float) -> float:
    is_in_line = sink.fin_shape == "pin" and sink.pin_layout == "inline"
    return _miscount(sink) + is_in_line * float(np.interp(reynolds, SHEDDING, (0, _IF_SHEDDING)))


def _miscount(sink: HeatSink) -> float:
    """The part as drawn has whole pins, and the model fractions of them."""
    if sink.fin_shape != "pin":
        return 0.0
    return abs(len(pin_centres(sink)) * math.prod(sink.pitches) / sink.base_area - 1)


def _figures(sink: HeatSink, outputs: Mapping[str, float]) -> Iterator[Figure]:
    if not sink.is_forced:
        return
    yield Figure("bypass", outputs["bypass"], 0, 0.61)
    if sink.fin_shape == "plate":
        yield Figure("Re", outputs["reynolds"], 300, 8500)
        yield Figure("fin height over gap", sink.fin_height / sink.gap, 4, 35)
        yield Figure("length over gap", sink.base_length / sink.gap, 14, 125)
    else:
        a, b = PinBank(sink).pitch_ratios
        yield Figure("Re", outputs["reynolds"], 90, 350)
        yield Figure("pitch over diameter", a, 1.55, 2.5)
        yield Figure("row pitch over pitch", b / a, 0.99, 1.01)
        yield Figure("pin height over diameter", sink.fin_height / sink.pin_diameter, 7, 10.5)


def _objections(sink: HeatSink, outputs: Mapping[str, float]) -> Iterator[str]:
    rise = outputs["t_mean"] - sink.inlet_temperature
    if outputs["t_max"] > HOTTEST_BASE:
        yield (
            f"The base reaches {number(outputs['t_max'])} degC, and the model holds only up to "
            f"{HOTTEST_BASE:g} degC. Lower the power, or use a larger sink or more air."
        )
    half = sink.pin_diameter / 4 if sink.fin_shape == "pin" else sink.fin_thickness / 2
    if outputs["film"] * half / solid(sink.material).conductivity > HIGHEST_BIOT:
        yield "The fins conduct too poorly to be at one temperature across. Use thinner ones."
    if not sink.is_forced:
        if outputs["elenbaas"] * (sink.base_length / sink.gap) ** 4 > HIGHEST_RAYLEIGH:
            yield "Air that rises so far turns turbulent, which is not modelled. Shorten the sink."
        return
    across = sink.gap / (
        sink.pin_pitch if sink.fin_shape == "pin" else sink.gap + sink.fin_thickness
    )
    through = outputs["air_flow"] * (1 - outputs["bypass"])
    speed = through / (across * sink.base_width * sink.fin_height)
    if (
        max(speed, outputs["air_flow"] / sink.duct_area) > FASTEST_AIR
        or outputs["pressure_drop"] > HIGHEST_DROP
    ):
        yield (
            f"The air passes the fins at {number(speed)} m/s and loses "
            f"{number(outputs['pressure_drop'])} Pa. It is compressed above {FASTEST_AIR:g} m/s or "
            f"{HIGHEST_DROP:g} Pa. Check the flow's unit."
        )
    if (
        g * rise / (sink.inlet_temperature + ZERO_CELSIUS) * sink.fin_height
        > HIGHEST_RICHARDSON * speed**2
    ):
        yield (
            f"At {number(speed)} m/s between the fins, buoyancy outweighs the fan. Raise the flow, "
            "or give none for natural convection."
        )
    if sink.fin_shape == "pin":
        yield from _to_the_pins(PinBank(sink), outputs["reynolds"])


def _to_the_pins(bank: PinBank, reynolds: float) -> Iterator[str]:
    (a, b), (closest, widest) = bank.pitch_ratios, PITCH_RATIOS
    if not PIN_REYNOLDS[0] <= reynolds <= PIN_REYNOLDS[1]:
        yield (
            f"A pin's Re is {number(reynolds)}, and the laws of tube banks hold from "
            f"{number(PIN_REYNOLDS[0])} to {number(PIN_REYNOLDS[1])}. Change the flow or the pins."
        )
    if min(a, b) < closest - 1e-9 or max(a, b) > widest + 1e-9:
        yield (
            f"The pitches are {a:.3g} and {b:.3g} diameters, and the laws of tube banks hold from "
            f"{closest:g} to {widest:g}. Change pin_pitch or pin_diameter."
        )
    elif bank.sink.pin_layout == "staggered" and 2 * b < math.sqrt(2 * a + 1):
        yield "The narrowest gap lies between the rows, which is not modelled. Raise row_pitch."
