"""Pictures of image networks: how they learnt, how they miss, and what the test rows look like."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coolfront.files import replace_file
from coolfront.problem.quantities import Quantities
from coolfront.report.drawing import BLUE, PALE, plain, png
from coolfront.report.summary import headings
from coolfront.surrogates.forecaster import Forecaster
from coolfront.surrogates.image.split import TEST
from coolfront.surrogates.image.surrogate import ImageSurrogate
from coolfront.surrogates.image.trained import TrainedNetwork
from coolfront.surrogates.image.training_set import ImageDataset, ImageTrainingSet
from coolfront.wording import file_stem

_BAND = np.array([0.005, 0.995])
_GALLERY = (2, 4)

# Paints the field of a solver's inputs on the axes, and says whether it could.
Painter = Callable[[Quantities, Axes], bool]


def write_training_plots(
    model: Forecaster,
    networks: list[ImageSurrogate],
    training_set: ImageTrainingSet,
    paint: Painter,
    folder: Path,
) -> None:
    figures = {}
    for surrogate in networks:
        stem = f"{surrogate.kind}_{file_stem(surrogate.name)}"
        label = plain(headings(model.problem, [surrogate.name])[0])
        figures[f"{stem}_errors"] = _errors(surrogate, label)
        is_shared = len(surrogate.network.scalings) > 1
        figures[f"{surrogate.kind if is_shared else stem}_learning"] = _learning(surrogate)
    figures["gallery"] = _gallery(model, networks[0].network, training_set, paint)
    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        replace_file(folder / f"{name}.png", png(figure))


def _learning(surrogate: ImageSurrogate) -> Figure:
    figure = Figure(figsize=(6.5, 4), layout="constrained")
    axes, curves = figure.subplots(), np.array(surrogate.network.record.curves)
    axes.semilogy(1 + np.arange(len(curves)), curves, ".-", label=["training", "validation"])
    title = plain(f"{surrogate.kind} for {', '.join(surrogate.network.scalings)}")
    axes.set(xlabel="epoch", ylabel="mean squared error, standardised", title=title)
    axes.legend()
    return figure


def _errors(surrogate: ImageSurrogate, label: str) -> Figure:
    """The band is where 99 in 100 results are expected, for a picture of typical novelty."""
    network, test = surrogate.network, surrogate.network.ledger.parts == TEST
    true, forecast = surrogate.values[test], surrogate.recalled.centre[test]
    scaling, along = network.scalings[surrogate.name], np.linspace(forecast.min(), forecast.max())
    typical = np.full(len(along), network.typical_novelty)
    low, high = scaling.outward(
        scaling.inward(along) + network.spread(surrogate.name, typical, _BAND)
    )
    figure = Figure(figsize=(11.5, 4.8), layout="constrained")
    panels = figure.subplot_mosaic(
        [["parity", "top", "."], ["parity", "residual", "side"]],
        width_ratios=[4, 4, 1],
        height_ratios=[1, 4],
    )
    parity, residual = panels["parity"], panels["residual"]
    parity.fill_betweenx(along, low, high, color=PALE, label="99 % band")
    parity.plot(along, along, "k", lw=0.6)
    parity.plot(true, forecast, ".", ms=4, color=BLUE, label=f"{test.sum()} test runs")
    parity.set(xlabel=f"true {label}", ylabel=f"forecast {label}", title=surrogate.kind)
    parity.legend()
    residual.fill_between(along, along - high, along - low, color=PALE)
    residual.axhline(0, color="k", lw=0.6)
    residual.plot(forecast, forecast - true, ".", ms=4, color=BLUE)
    residual.set(xlabel=f"forecast {label}", ylabel="forecast − true")
    panels["top"].sharex(residual)
    panels["side"].sharey(residual)
    panels["top"].hist(forecast, bins=30, color=BLUE)
    panels["side"].hist(forecast - true, bins=30, color=BLUE, orientation="horizontal")
    for name in ("top", "side"):
        panels[name].set_axis_off()
    return figure


def _gallery(
    model: Forecaster, network: TrainedNetwork, training_set: ImageTrainingSet, paint: Painter
) -> Figure:
    """Test rows from the lowest result to the highest."""
    problem = model.problem
    tested = np.isin(training_set.keys, network.ledger.keys[network.ledger.parts == TEST])
    ranked = np.flatnonzero(tested)[np.argsort(training_set.values[tested, 0])]
    rows = np.unique(np.linspace(0, len(ranked) - 1, np.prod(_GALLERY)).astype(int))
    designs, values = training_set.designs[ranked[rows]], training_set.values[ranked[rows]]
    forecasts = model.centre(designs)
    figure = Figure(figsize=(14, 7), layout="constrained")
    for axes in (panels := figure.subplots(*_GALLERY).ravel()):
        axes.set_axis_off()
    dataset = ImageDataset(problem.space, designs, replace(network.canvas, distances=False))
    for row, (axes, design) in enumerate(zip(panels, designs, strict=False)):
        if not paint(problem.solver_inputs(problem.space.decode(design)), axes):
            axes.imshow(dataset.pictures(np.array([row]))[0, 0], cmap="Greys", vmin=-0.05, vmax=1)
        lines = [
            f"{name} {true:.4g} (forecast {forecasts[name][row]:.4g})"
            for name, true in zip(training_set.responses, values[row], strict=True)
        ]
        axes.set_title(plain("\n".join(lines[:3])), size=10)
    return figure
