"""The error band of each output. docs/fins.md gives the evidence."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from coolfront.geometry.bezier import bounds
from coolfront.geometry.family import LARGEST_RADIUS
from coolfront.physics.evidence import Figure, judged, number, require_a_basis
from coolfront.physics.fins.scales import REAL_OUTPUTS, RealUnits
from coolfront.physics.model import Accuracy

REFERENCE = "published values and a second code"

STEADY = {"heat": 0.005, "theta_max": 0.005, "pressure_drop": 0.01}  # relative errors
# Reynolds numbers on a fin's height.
SHEDS_FROM = 25  # a flat plate across the stream; time averages have twice the steady error
FLAT_WAKE_UP_TO = 190  # a cylinder's wake turns 3D
LAMINAR_UP_TO = 1200  # its shear layers turn turbulent
ERROR_OF_A_FLAT_WAKE = 0.3  # at LAMINAR_UP_TO

# Gr/Re² on a fin's height. Each unit of it is taken to change the outputs by this fraction.
FORCED_UP_TO, MIXED_UP_TO, ERROR_OF_BUOYANCY = 0.1, 1, 0.25
INCOMPRESSIBLE_UP_TO = 100  # m/s: Mach 0.3 in air

LARGEST_ENERGY_ERROR = 0.1


def accuracy(inputs: Mapping[str, Any], outputs: Mapping[str, float]) -> Accuracy:
    """Raises SolverError where the model has no basis."""
    # A study does not store the outlines of a shape from the family.
    heights = (np.ptp(bounds([np.array(fin)])[:, 1]) for fin in inputs.get("outlines", ()))
    height = float(max(heights, default=2 * LARGEST_RADIUS))
    real = RealUnits(**{name: inputs.get(name) for name in RealUnits.model_fields})
    richardson = real.scales.richardson if real.scales else 0
    wake = Figure("Re on a fin's height", inputs["reynolds"] * height, 0, FLAT_WAKE_UP_TO)
    buoyancy = Figure("Gr/Re²", richardson * height, 0, FORCED_UP_TO)
    require_a_basis(list(_objections(wake, buoyancy, real, outputs)), [wake, buoyancy], REFERENCE)
    averaging = 1 + Figure(wake.name, wake.value, 0, SHEDS_FROM).departure()
    flatness = ERROR_OF_A_FLAT_WAKE * wake.departure(LAMINAR_UP_TO / FLAT_WAKE_UP_TO)
    # Heat that goes missing in the wake shows that the mesh is too coarse there.
    errors = {name: max(averaging * e, outputs["energy_error"]) for name, e in STEADY.items()}
    bands = {name: math.hypot(e, flatness) * abs(outputs[name]) for name, e in errors.items()}
    for plain, (name, _) in REAL_OUTPUTS.items():
        if name in outputs:
            of_the_fluid = _of_fixed_properties(real), ERROR_OF_BUOYANCY * buoyancy.value
            bands[name] = math.hypot(errors[plain], flatness, *of_the_fluid) * abs(outputs[name])
    # One of these two is given: the fins' temperature, or the heat that they release.
    del bands["theta_max" if inputs["conductivity_ratio"] is None else "heat"]
    liberties = {wake: "takes a 3D wake to be 2D", buoyancy: "leaves out buoyancy"}
    taken = " and ".join(text for figure, text in liberties.items() if not figure.is_checked)
    return judged(liberties, bands, REFERENCE, otherwise=taken)


def _of_fixed_properties(real: RealUnits) -> float:
    """An estimate: a quarter of the relative change in kinematic viscosity across the film."""
    sides = ("inlet_temperature", "fin_temperature")
    ends = (real.model_copy(update=dict.fromkeys(sides, getattr(real, s))).scales for s in sides)
    return float(np.ptp(np.log([end.reynolds for end in ends if end]))) / 4


def _objections(
    wake: Figure, buoyancy: Figure, real: RealUnits, outputs: Mapping[str, float]
) -> Iterator[str]:
    if buoyancy.value > MIXED_UP_TO:
        yield (
            f"Buoyancy outweighs the stream above Gr/Re² {MIXED_UP_TO}, and the model has none. "
            "Raise the speed and lower the size, or use the heat_sink model."
        )
    if (real.speed or 0) > INCOMPRESSIBLE_UP_TO:
        yield f"Its fluid is incompressible, so keep speed below {INCOMPRESSIBLE_UP_TO} m/s."
    if wake.value > LAMINAR_UP_TO:
        yield (
            f"The wake is turbulent above Re {number(LAMINAR_UP_TO)} on a fin's height. Lower "
            "reynolds, or scale the outlines down."
        )
    if outputs["energy_error"] > LARGEST_ENERGY_ERROR:
        yield (
            f"Its energy_error is {number(outputs['energy_error'])}, and the mesh resolves the "
            f"wake only up to {LARGEST_ENERGY_ERROR:g}. Lower reynolds or prandtl, or widen the "
            "gaps beside the fins."
        )
