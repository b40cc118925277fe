"""What the tees of a parallel plate cost in pressure, and how much they stir the coolant.

The inlet port is in line with the first pass and the outlet port with the last, so those two run
straight across a header and the others turn into or out of it. Speeds are in port speeds, and
losses in the port's dynamic pressure. The last axis of an array counts passes or stretches.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coolfront.arrays import Floats
from coolfront.physics.ducts import turbulence_in_fittings

# Fitted by benchmarks/cold_plate/fit_junctions.py, to the rows marked "fit" in
# tests/physics/data/cold_plate_openfoam.csv.
JET_LOSS = 0.89
HEADER_ENTRY_LOSS = 0.42
BRANCH_LOSS = 1.5
OUTLET_LOSS = 1.1
OUTLET_EDDY_LOSS = 2.2
OUTLET_TURN_LOSS = 1.0
EDDY_HALF_REYNOLDS = 174.0
BRANCH_STIRRING = 0.33
DRAIN_STIRRING = 1.5
HEADER_FILM = 0.61
# Fitted by benchmarks/cold_plate/fit_resolved.py, to those in cold_plate_resolved.csv.
TURBULENT_OUTLET = 0.83
TURBULENT_TEE_STIRRING = 58.0
TURBULENT_JET_STIRRING = 0.17


@dataclass(frozen=True)
class Speeds:
    """In each pass, and in each stretch of the headers."""

    passes: Floats
    supply: Floats
    drain: Floats

    @classmethod
    def of(cls, fractions: Floats, port_over_header_area: float) -> Self:
        drain = port_over_header_area * np.cumsum(fractions[..., :-1], axis=-1)
        return cls(fractions, port_over_header_area - drain, drain)


def along_routes(supply: Floats, drain: Floats) -> Floats:
    """Adds up the losses of the stretches on each pass's route: supply before it, drain after."""
    after = np.cumsum(drain[..., ::-1], axis=-1)[..., ::-1]
    return _but_first(np.cumsum(supply, axis=-1)) + _but_last(after)


def laminar_losses(speeds: Speeds, reynolds: Floats, port_over_width: float) -> Floats:
    """Of each route. `reynolds` is the outlet port's, and the last is its length over its width."""
    supply, drain = speeds.supply**2, speeds.drain**2
    # The jet from the inlet drives the first pass. The others get little more than its static
    # pressure, and must turn twice.
    dividing = JET_LOSS + HEADER_ENTRY_LOSS * supply[..., :1] + BRANCH_LOSS * supply
    # A momentum balance: the drain's pressure speeds up all that joins it from the side.
    combining = along_routes(0 * supply, _but_first(2 * np.diff(drain)))
    losses: Floats = _but_first(dividing) + combining
    return losses + outlet_loss(speeds, reynolds, port_over_width)


def outlet_loss(speeds: Speeds, reynolds: Floats, port_over_width: float) -> Floats:
    """The flow contracts into the outlet port. In a short port its eddy is open at the face."""
    eddy, contraction = reynolds / (reynolds + EDDY_HALF_REYNOLDS), 1 - speeds.passes[..., -1:] ** 2
    outlet = (OUTLET_LOSS + OUTLET_EDDY_LOSS * eddy * np.exp(-port_over_width)) * contraction
    loss: Floats = outlet + OUTLET_TURN_LOSS * eddy * speeds.drain[..., -1:] ** 2
    return loss


def turbulent_losses(speeds: Speeds) -> Floats:
    """Of each route, by Crane's (2009) right-angled tees, as the `fluids` library documents them.

    Crane's coefficients jump with the ratio of the areas. To keep the outputs smooth, a pass always
    counts as a narrow branch of its header, and a header as a wide branch of its port.
    """
    passes, supply, drain = speeds.passes, speeds.supply, speeds.drain
    first, last, own = passes[..., :1], passes[..., -1:], passes * np.abs(passes)
    runs = along_routes(
        _but_first(_dividing_run(supply[..., :-1], supply[..., 1:])),
        _but_first(_combining_run(drain[..., 1:], drain[..., :-1])),
    )
    into_pass = 1 + 0.3 * supply[..., :1] ** 2 + supply**2 + own[..., 1:]
    out_of_pass = drain**2 + own[..., :-1] - 2 * _but_first(drain[..., :-1] ** 2)
    into_port = 0.55 * (1 + drain[..., -1:] ** 2 - 2 * last**2)
    dividing = np.concatenate([_dividing_run(1, first), into_pass], axis=-1)
    combining = np.concatenate([out_of_pass + into_port, _combining_run(1, last)], axis=-1)
    losses: Floats = dividing + runs + combining
    return losses


def pass_stirring(speeds: Speeds) -> Floats:
    """The loss whose vortices enter each pass. The first is entered without a turn."""
    return _but_first(BRANCH_STIRRING * speeds.supply**2)


def header_film(reynolds: Floats) -> Floats:
    """Heat transfer over a plain duct's. A laminar stream leaves dead water behind each tee."""
    return HEADER_FILM + (1 - HEADER_FILM) * turbulence_in_fittings(reynolds)


def _dividing_run(combined: Floats | float, run: Floats) -> Floats:
    return 0.4 * (combined - run) ** 2


def _combining_run(combined: Floats | float, run: Floats) -> Floats:
    return (1.55 * combined - (combined - run)) * (combined - run)


def _but_first(values: Floats) -> Floats:
    return np.concatenate([np.zeros((*values.shape[:-1], 1)), values], axis=-1)


def _but_last(values: Floats) -> Floats:
    return np.concatenate([values, np.zeros((*values.shape[:-1], 1))], axis=-1)
