"""Pictures of a solved heat sink."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.collections import PatchCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from coolfront.geometry.plans import MM, rectangle
from coolfront.physics.heat_sink.base import BaseField
from coolfront.physics.heat_sink.case import HeatSink
from coolfront.physics.heat_sink.drawings import fin_outlines, pin_centres
from coolfront.physics.heat_sink.forced import Airway

INK, BLUE, ORANGE = "#222222", "#1f6fb2", "#e08e0b"
HOUR = 3600


def draw(
    sink: HeatSink, field: BaseField, outputs: Mapping[str, float], folder: Path
) -> list[Path]:
    figures = {"base.png": _base(sink, field)}
    if sink.is_forced:
        figures["curves.png"] = _curves(sink, outputs["air_flow"], outputs["pressure_drop"])
    for name, figure in figures.items():
        figure.savefig(folder / name, dpi=130, bbox_inches="tight")
    return [folder / name for name in figures]


def _base(sink: HeatSink, field: BaseField) -> Figure:
    x, y = (np.linspace(0, side, 201) for side in (sink.base_length, sink.base_width))
    face = sink.inlet_temperature + field.at(x, y).T
    axes = (figure := Figure(figsize=(6.5, 5), layout="compressed")).subplots()
    # At least a kelvin, with no level at its middle, so that an even face has one colour.
    levels = (face.min() + face.max()) / 2 + max(np.ptp(face), 1) * np.linspace(-0.501, 0.501, 22)
    filled = axes.contourf(MM * x, MM * y, face, levels, cmap="RdYlBu_r")
    figure.colorbar(filled, label="°C", format="%.1f")
    pins = [Circle(centre, MM * sink.pin_diameter / 2) for centre in MM * pin_centres(sink)]
    axes.add_collection(PolyCollection(fin_outlines(sink), fc=INK, alpha=0.13, lw=0))
    axes.add_collection(PatchCollection(pins, fc=INK, alpha=0.13, lw=0))
    sources = [rectangle(source.x_span, source.y_span) for source in sink.heat_sources]
    axes.add_collection(PolyCollection(sources, fc="none", ec=INK, lw=1.2))
    way = "the air flows this way" if sink.is_forced else "this way is up"
    axes.set(xlabel=f"x (mm): {way} →", ylabel="y (mm)", aspect="equal")
    axes.set_title(f"Heated face of the base: {face.min():.1f} to {face.max():.1f} °C")
    return figure


def _curves(sink: HeatSink, flow: float, drop: float) -> Figure:
    airway = Airway(sink)
    axes = (figure := Figure(figsize=(6.5, 4.2), layout="constrained")).subplots()
    most, top = 1.5 * flow, 2 * drop
    if fan := airway.fan:
        most, top = fan.flows[-1], 1.15 * fan.pressures.max()
        label = "the fan" if sink.fans == 1 else f"{sink.fans} fans"
        axes.plot(HOUR * fan.flows, fan.pressures, color=ORANGE, label=label)
        if fan.stall:
            axes.axvspan(0, HOUR * fan.stall, color=ORANGE, alpha=0.12, lw=0, label="stall")
    flows = np.linspace(most / 200, most, 200)
    axes.plot(HOUR * flows, airway.pressure_drop(flows), color=BLUE, label="the sink")
    axes.plot(HOUR * flow, drop, "o", color=INK, label=f"{HOUR * flow:.3g} m³/h at {drop:.3g} Pa")
    axes.set(xlabel="air flow (m³/h)", ylabel="pressure (Pa)", xlim=(0, HOUR * most), ylim=(0, top))
    axes.set_title("The operating point")
    axes.legend()
    return figure
