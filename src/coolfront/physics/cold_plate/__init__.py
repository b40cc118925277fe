"""A liquid-cooled plate, alone or under a battery module. See docs/cold-plate.md."""

from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.solution import OUTPUTS, PlateSolution
from coolfront.physics.cold_plate.solver import solve
from coolfront.physics.model import Model

# A 3D mesh four times finer takes minutes and 10 GB, so a mesh study starts from a coarser one.
MODEL = Model(version=1, case=ColdPlate, outputs=OUTPUTS, solve=solve, meshes=(0.5, 1, 2))

__all__ = ["MODEL", "ColdPlate", "PlateSolution", "solve"]
