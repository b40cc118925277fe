"""What a round port costs in pressure, from its pipe into a duct and back out.

Speeds are over that of the whole flow in the duct, and losses are in its dynamic pressure.
"""

import math
from dataclasses import dataclass

import numpy as np

from coolfront.physics import ducts

INLET_PIPE, OUTLET_PIPE = 2.0, 4.0  # the lengths that count towards the pressure drop, in diameters
TUBE_ASPECT = 0.44  # of the rectangle that has a tube's laminar friction
CONTRACTION_LOSS = 0.5  # of a sharp edge (Idelchik)


@dataclass(frozen=True)
class Port:
    """In line with the duct, or `is_sideways` to it, in one of the walls of its width."""

    diameter: float
    duct: ducts.Duct
    is_sideways: bool = False

    @property
    def speed(self) -> float:
        return self.duct.area / (math.pi * self.diameter**2 / 4)

    @property
    def neck_speed(self) -> float:
        """In the part of the port that opens into the duct. The port counts as a square."""
        side = self.diameter * math.sqrt(math.pi) / 2
        along = side if self.is_sideways else min(side, self.duct.height)
        return self.duct.area / (along * min(side, self.duct.width))

    @property
    def entry_loss(self) -> float:
        """Of a port in line with the duct."""
        return step_loss(self.speed, self.neck_speed) + step_loss(self.neck_speed, 1)

    @property
    def exit_loss(self) -> float:
        return step_loss(1, self.neck_speed) + step_loss(self.neck_speed, self.speed)

    def friction(self, at_inlet: float, at_outlet: float) -> float:
        """Of both pipes. Each argument is the duct's mass flux over the viscosity there."""
        reynolds = np.array([at_inlet, at_outlet]) * self.speed * self.diameter
        pipes = ducts.friction_loss(reynolds, np.array([INLET_PIPE, OUTLET_PIPE]), TUBE_ASPECT)
        return float(pipes.sum()) * self.speed**2


def step_loss(before: float, after: float) -> float:
    """A sudden contraction, or Borda and Carnot's sudden expansion, between these speeds."""
    return CONTRACTION_LOSS * after * (after - before) if after > before else (before - after) ** 2
