"""Circular and rectangular fins that give off a wanted heat, to hold other fins against."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from coolfront.arrays import Floats
from coolfront.geometry.bezier import circle, flatten, polygon
from coolfront.geometry.family import CENTRES, REACH
from coolfront.physics.fins import solver
from coolfront.physics.fins.case import Fins
from coolfront.physics.fins.scales import REAL_OUTPUTS

_SOLVES = 6
_EQUAL_HEAT = 0.002
_ORANGE, _GREY = "#e08e0b", "#9aa5b1"
_RECTANGLE = np.array([[1, 0.25], [-1, 0.25], [-1, -0.25], [1, -0.25]])

# One fin of a size about the origin; and the first size to try, and the largest for five fins.
_FORMS: dict[str, tuple[Callable[[float], Floats], float, float]] = {
    "circular": (circle, 1.5, 2.6),
    "rectangular": (lambda size: polygon(size * _RECTANGLE), 2.0, 3.8),
}


@dataclass(frozen=True)
class PlainFins:
    """Rectangles are four times as long, along the stream, as they are thick."""

    form: str
    outlines: list[Floats]
    outputs: Mapping[str, float]


def beside_plain_fins(case: Fins) -> tuple[str, bytes]:
    """A sentence and a PNG picture. The plain fins are as many, at the family's centres."""
    own = PlainFins("recommended", case.curves, solver.solve(case, 1).outputs)
    sets = [own, *(_sized(case, own.outputs["heat"], form) for form in _FORMS)]
    found = [f"{fins.form} {' and '.join(_figures(case, fins))}" for fins in sets]
    note = f"Heat and pressure drop beside plain fins, by the solver: {'; '.join(found)}."
    return note, _picture(case, sets)


def _figures(case: Fins, fins: PlainFins) -> list[str]:
    """Heat and pressure drop, in real units if the case has them."""
    if (scales := case.scales) is None:
        return [f"{fins.outputs[name]:.4g}" for name in REAL_OUTPUTS]
    real = scales.real(fins.outputs)
    return [f"{real[name]:.4g} {unit.solver}" for name, unit in REAL_OUTPUTS.values()]


def _picture(case: Fins, sets: list[PlainFins]) -> bytes:
    figure = Figure(figsize=(3.6 * len(sets), 4.2), layout="constrained")
    points = [flatten(outline) for fins in sets for outline in fins.outlines]
    reach = max(REACH[len(sets[0].outlines)], *(1.05 * abs(p).max() for p in points))
    for axes, fins in zip(figure.subplots(1, len(sets), sharey=True), sets, strict=True):
        for outline in fins.outlines:
            axes.fill(*flatten(outline).T, fc=_ORANGE if fins is sets[0] else _GREY, ec="k", lw=0.6)
        heat, drop = _figures(case, fins)
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect=1, xlabel="x (flow →)")
        axes.set_title(f"{fins.form}\nheat {heat}, pressure drop {drop}", size=11)
    figure.savefig(picture := io.BytesIO(), format="png", dpi=110)
    return picture.getvalue()


def _sized(case: Fins, heat: float, form: str) -> PlainFins:
    """The secant method on logarithms: heat is close to a power of the size."""
    outline, size, largest = _FORMS[form]
    centres = CENTRES[len(case.outlines)]
    tried: dict[float, PlainFins] = {}
    power = 2.0 if case.conductivity_ratio else 0.5
    while len(tried) < _SOLVES and size not in tried:
        outlines = [outline(size) + centre for centre in centres]
        plain = Fins.model_validate(case.model_dump() | {"outlines": outlines})
        outputs = solver.solve(plain, 1).outputs
        if tried:
            before, last = list(tried.items())[-1]
            power = max(np.log(outputs["heat"] / last.outputs["heat"]) / np.log(size / before), 0.1)
        tried[size] = PlainFins(form, outlines, outputs)
        if abs(outputs["heat"] / heat - 1) < _EQUAL_HEAT:
            break
        most = largest * (1 if len(centres) > 1 else 2)
        size = float(np.clip(size * (heat / outputs["heat"]) ** (1 / power), 0.2, most))
        if size in tried:  # larger fins choke the gaps, so the most heat is near the best so far
            near = [min(_nearest(tried, heat) * factor, most) for factor in (0.85, 1.15)]
            size = next((other for other in near if other not in tried), size)
    return tried[_nearest(tried, heat)]


def _nearest(tried: dict[float, PlainFins], heat: float) -> float:
    return min(tried, key=lambda size: abs(tried[size].outputs["heat"] - heat))
