"""How close an optimiser's front is to a reference front."""

from dataclasses import dataclass

import moocore
import numpy as np

from coolfront.arrays import Floats
from coolfront.search.front import hypervolume
from coolfront.search.optimisers.base import Result

REFERENCE_POINT = 1.1


@dataclass(frozen=True)
class Indicators:
    igd: float
    hypervolume: float
    feasible_ratio: float


def indicators(result: Result, reference: Floats) -> Indicators:
    """Each goal is scaled so that the reference front runs from 0 to 1."""
    ideal, width = reference.min(axis=0), np.ptp(reference, axis=0)
    found, wanted = (
        (costs - ideal) / np.where(width > 0, width, 1) for costs in (result.costs, reference)
    )
    igd = float(moocore.igd(found, ref=wanted)) if len(found) else np.inf
    volume = hypervolume(found, np.full(len(ideal), REFERENCE_POINT))
    return Indicators(igd, volume, result.feasible_ratio)
