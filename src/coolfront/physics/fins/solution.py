"""What a solve of the fins returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from coolfront.physics.model import Unit

if TYPE_CHECKING:
    from coolfront.physics.fem.fields import Fields

OUTPUTS = dict.fromkeys(
    ("heat", "pressure_drop", "theta_max", "shedding", "mass_error", "energy_error"), Unit("")
)


@dataclass(frozen=True)
class FinsSolution:
    """A flow that sheds has a `period`, its mean one if irregular, and `fields` at one instant."""

    outputs: Mapping[str, float]
    fields: "Fields"
    period: float | None = None

    def draw(self, folder: Path) -> list[Path]:
        """Write PNG pictures and a VTK file into an existing folder and return their paths."""
        from coolfront.physics.fem.pictures import View, draw

        note = "" if self.period is None else f"one instant of shedding, period {self.period:.3g}"
        return draw(self.fields, folder, View(note=note, close_up=True))
