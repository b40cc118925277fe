"""What a solve by finite elements returns. It loads no solver, so a model may name it freely."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from coolfront.files import made_folder

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from coolfront.physics.fem.fields import Fields


@dataclass(frozen=True)
class FieldSolution:
    """A flow that sheds has a `period`, its mean one if irregular, and `fields` at one instant."""

    outputs: Mapping[str, float]
    fields: "Fields"
    period: float | None = None
    is_slender: bool = False  # pictures then magnify y, and need no close-up of the mesh

    def draw(self, folder: Path | str) -> list[Path]:
        """Write PNG pictures and a VTK file into a folder and return their paths."""
        from coolfront.physics.fem.pictures import draw

        note = "" if self.period is None else f"one instant of shedding, period {self.period:.3g}"
        return draw(self.fields, made_folder(folder), note, self.is_slender)

    def paint(self, axes: "Axes") -> None:
        from coolfront.physics.fem.pictures import paint_temperature

        paint_temperature(axes, self.fields)
