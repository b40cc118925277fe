"""The error band of each output. docs/fins.md gives the evidence."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from coolfront.geometry.family import LARGEST_RADIUS
from coolfront.physics.evidence import Figure, judged, number, require_a_basis
from coolfront.physics.fins.case import bounds
from coolfront.physics.fins.scales import REAL_OUTPUTS, RealUnits
from coolfront.physics.model import Accuracy

REFERENCE = "published values and a second code"

STEADY = {"heat": 0.005, "theta_max": 0.005, "pressure_drop": 0.01}  # relative errors
# Reynolds numbers on a fin's height.
SHEDS_FROM = 25  # a flat plate across the stream; time averages have twice the steady error
FLAT_WAKE_UP_TO = 190  # a cylinder's wake turns 3D
LAMINAR_UP_TO = 1200  # its shear layers turn turbulent
ERROR_OF_A_FLAT_WAKE = 0.3  # at LAMINAR_UP_TO

LARGEST_ENERGY_ERROR = 0.1


def accuracy(inputs: Mapping[str, Any], outputs: Mapping[str, float]) -> Accuracy:
    """Raises SolverError where the model has no basis."""
    # A study does not store the outlines of a shape from the family.
    heights = (np.ptp(bounds([np.array(fin)])[:, 1]) for fin in inputs.get("outlines", ()))
    height = float(max(heights, default=2 * LARGEST_RADIUS))
    wake = Figure("Re on a fin's height", inputs["reynolds"] * height, 0, FLAT_WAKE_UP_TO)
    require_a_basis(list(_objections(wake, outputs)), [wake], REFERENCE)
    averaging = 1 + Figure(wake.name, wake.value, 0, SHEDS_FROM).departure()
    flatness = ERROR_OF_A_FLAT_WAKE * wake.departure(LAMINAR_UP_TO / FLAT_WAKE_UP_TO)
    # Heat that goes missing in the wake shows that the mesh is too coarse there.
    errors = {name: max(averaging * e, outputs["energy_error"]) for name, e in STEADY.items()}
    bands = {name: math.hypot(e, flatness) * abs(outputs[name]) for name, e in errors.items()}
    for plain, (real, _) in REAL_OUTPUTS.items():
        if real in outputs:
            relative = math.hypot(errors[plain], flatness, _of_fixed_properties(inputs))
            bands[real] = relative * abs(outputs[real])
    # One of these two is given: the fins' temperature, or the heat that they release.
    del bands["theta_max" if inputs["conductivity_ratio"] is None else "heat"]
    return judged([wake], bands, REFERENCE, otherwise="takes a 3D wake to be 2D")


def _of_fixed_properties(inputs: Mapping[str, Any]) -> float:
    """An estimate: a quarter of the relative change in kinematic viscosity across the film."""
    given = {name: inputs[name] for name in RealUnits.model_fields}
    sides = ("inlet_temperature", "fin_temperature")
    ends = (RealUnits(**given | dict.fromkeys(sides, given[side])).scales for side in sides)
    return float(np.ptp(np.log([end.reynolds for end in ends if end]))) / 4


def _objections(wake: Figure, outputs: Mapping[str, float]) -> Iterator[str]:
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
