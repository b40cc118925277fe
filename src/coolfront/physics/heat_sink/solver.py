"""One solve of a heat sink. Temperatures are in degC."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

from coolfront.arrays import Floats, floats
from coolfront.errors import SolverError
from coolfront.files import made_folder
from coolfront.physics.air import HEAT_CAPACITY, Air, pressure_at
from coolfront.physics.heat_sink.base import BaseField, heated_patches
from coolfront.physics.heat_sink.case import HeatSink
from coolfront.physics.heat_sink.fans import AIR_FLOW
from coolfront.physics.heat_sink.fins import admittance, to_warming_air
from coolfront.physics.heat_sink.forced import Airway
from coolfront.physics.heat_sink.natural import films
from coolfront.physics.materials import solid
from coolfront.physics.model import Unit

STRIPS = 32
OUTPUTS = {
    **dict.fromkeys(["t_max", "t_mean", "t_source", "t_outlet"], Unit("degC")),
    "resistance": Unit("K/W"),
    "pressure_drop": Unit("Pa"),
    "air_flow": AIR_FLOW,
    "fan_power": Unit("W"),
    "mass": Unit("kg"),
    "film": Unit("W/(m^2*K)"),
    **dict.fromkeys(["bypass", "reynolds", "elenbaas", "radiated", "energy_error"], Unit("")),
}
_RISES = (1e-9, 3000.0)  # K, between which that of a sink in still air is sought


@dataclass(frozen=True)
class SinkSolution:
    sink: HeatSink
    field: BaseField
    outputs: Mapping[str, float]

    def draw(self, folder: Path | str) -> list[Path]:
        """Write pictures of the base and of the fan's and the sink's curves, and the DXF."""
        from coolfront.physics.heat_sink.drawings import write_dxf
        from coolfront.physics.heat_sink.pictures import draw

        folder = made_folder(folder)
        return [*draw(self.sink, self.field, self.outputs, folder), write_dxf(self.sink, folder)]


def solve(sink: HeatSink, *, mesh_refinement: float = 1) -> SinkSolution:
    strips = round(STRIPS * mesh_refinement)
    found, flow = (_in_a_duct if sink.is_forced else _in_still_air)(sink, strips)
    field, patches = BaseField.of(sink, found), heated_patches(sink)
    inlet, power = sink.inlet_temperature, sink.total_power
    peaks = [field.peak(spans) for _, spans in patches]
    given_off = (found @ field.strips).mean() * sink.base_area
    depth = sink.base_thickness + sink.solidity * sink.fin_height
    outputs = {
        "t_max": inlet + max(peaks),
        "t_mean": inlet + field.terms[0, 0],
        "t_source": inlet + max(peaks[1:] or peaks),
        "resistance": sum(own * field.mean(spans) for own, spans in patches) / power**2,
        "mass": solid(sink.material).density * sink.base_area * depth,
        "energy_error": abs(given_off / power - 1),
    }
    # Still air has no fan and no outlet.
    every = dict.fromkeys(OUTPUTS.keys() - {"t_outlet"}, 0.0) | flow | outputs
    return SinkSolution(sink, field, {n: float(every[n]) for n in OUTPUTS if n in every})


def _in_a_duct(sink: HeatSink, strips: int) -> tuple[Floats, dict[str, float]]:
    airway, edges = Airway(sink), np.linspace(0, 1, strips + 1)
    streams = airway.streams(flow := floats(airway.operating_flow()))
    (of_fins, of_base), found = np.zeros((2, strips, strips)), []
    for passage, flux, air in (stream for stream in streams if sum(stream.passage.wetted)):
        units = np.r_[0, passage.transfer_units(flux, air, edges[1:])]
        rate = flux * passage.area * HEAT_CAPACITY / (sink.base_area / strips)
        # Fins and base each have their own part of the stream.
        fins, base = np.divide(passage.wetted, sum(passage.wetted)) * rate
        warming = to_warming_air(units)
        found.append(units[-1] * flux * passage.area * HEAT_CAPACITY / sum(passage.wetted))
        of_fins, of_base = of_fins + fins * warming, of_base + base * warming
    drop, mass_flow, first = airway.pressure_drop(flow), flow * airway.inlet.density, streams[0]
    outputs = {
        "t_outlet": sink.inlet_temperature + sink.total_power / (mass_flow * HEAT_CAPACITY),
        "pressure_drop": drop,
        "air_flow": flow,
        "fan_power": drop * flow / sink.fan_efficiency,
        "bypass": sum(stream.mass_flow for stream in streams[1:]) / mass_flow,
        "film": found[0],
        "reynolds": first.passage.reynolds(first.flux, first.air),
    }
    return admittance(sink, of_fins, of_base), {name: float(x) for name, x in outputs.items()}


def _in_still_air(sink: HeatSink, strips: int) -> tuple[Floats, dict[str, float]]:
    """The films are those of the surfaces' mean temperature, at which they give off the power."""
    ambient = Air(sink.inlet_temperature, pressure_at(sink.altitude))

    def surplus(logarithm: float) -> float:
        own = films(sink, ambient, rise := np.exp(logarithm))
        return float(np.log((own.fins + own.base) * rise / sink.total_power))

    least, most = np.log(_RISES)
    if not surplus(least) < 0 < surplus(most):
        raise SolverError(
            f"In still air the sink cannot give off {sink.total_power:g} W within "
            f"{_RISES[0]:g} to {_RISES[1]:g} K of the air. Check the power's unit, or add a flow."
        )
    found = films(sink, ambient, np.exp(brentq(surplus, least, most, xtol=1e-12)))
    of_fins, of_base = (np.eye(strips) * own / sink.base_area for own in (found.fins, found.base))
    return admittance(sink, of_fins, of_base), {
        "film": found.base / ((1 - sink.solidity) * sink.base_area),
        "elenbaas": found.elenbaas,
        "radiated": found.radiated,
    }
