"""What a solve of the battery channel returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from coolfront.physics.model import Unit

if TYPE_CHECKING:
    from coolfront.physics.fem.fields import Fields

OUTPUTS = dict.fromkeys(
    ("nusselt", "theta_max", "pressure_drop", "mass_error", "energy_error"), Unit("")
)


@dataclass(frozen=True)
class BatterySolution:
    outputs: Mapping[str, float]
    fields: "Fields"

    def draw(self, folder: Path) -> list[Path]:
        """Write PNG pictures and a VTK file into an existing folder and return their paths."""
        from coolfront.physics.fem.pictures import View, draw

        length, height = np.ptp(self.fields.mesh.points, axis=0)
        return draw(self.fields, folder, View(stretch=round(0.4 * length / height)))
