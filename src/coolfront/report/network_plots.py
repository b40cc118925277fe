"""Pictures and the table of an architecture search."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from coolfront.analysis.models.architectures import ArchitectureSearch
from coolfront.files import replace_file
from coolfront.report.drawing import plain, png
from coolfront.surrogates.network.selection import ACTIVATIONS, Candidate
from coolfront.tables import render_csv
from coolfront.wording import file_stem


def write_search(name: str, search: ArchitectureSearch, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    stem, rows = file_stem(name), search.table()
    table = render_csv(list(rows[0]), [list(row.values()) for row in rows])
    replace_file(folder / f"{stem}.csv", table)
    name = plain(name)
    error = f"RMSE of ln({name})" if search.candidates[0].scaling.logged else f"RMSE of {name}"
    figures = {
        "epochs": _by_epoch(search, error),
        "sizes": _by_size(search, error),
        "parity": _parity(search, name),
    }
    for kind, figure in figures.items():
        replace_file(folder / f"{stem}_{kind}.png", png(figure))


def _best_of_each(search: ArchitectureSearch) -> list[Candidate]:
    return [
        next(c for c in search.finalists if c.net.architecture.activation == a) for a in ACTIVATIONS
    ]


def _by_epoch(search: ArchitectureSearch, error: str) -> Figure:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for index, candidate in enumerate(_best_of_each(search)):
        epochs = np.arange(1, candidate.training_curves.shape[1])
        label = candidate.net.architecture.label
        axes.loglog(epochs, candidate.training_curves.mean(axis=0)[1:], f"C{index}-", label=label)
        axes.loglog(epochs, candidate.validation_curves.mean(axis=0)[1:], f"C{index}--")
    axes.set(xlabel="epoch", ylabel=error, title="Training (solid) and validation (dashed) rows")
    axes.legend(title="layers x neurons")
    return figure


def _by_size(search: ArchitectureSearch, error: str) -> Figure:
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    panels = figure.subplots(1, 4, sharex=True, sharey=True)
    rounds = sorted({c.net.architecture.epochs for c in search.candidates})
    for axes, activation in zip(panels, ACTIVATIONS, strict=True):
        own = [c for c in search.candidates if c.net.architecture.activation == activation]
        for index, epochs in enumerate(rounds):
            stopped = [c for c in own if c.net.architecture.epochs == epochs]
            sizes, errors = [c.net.size for c in stopped], [c.validation_rmse for c in stopped]
            axes.loglog(sizes, errors, f"C{index}o", ms=4, label=f"{epochs} epochs")
        axes.set(title=activation, xlabel="weights")
        axes.tick_params(axis="x", which="minor", labelbottom=False)
    figure.axes[0].set_ylabel(f"validation {error}")
    figure.axes[-1].legend(title="stopped after", loc="lower left")
    return figure


def _parity(search: ArchitectureSearch, name: str) -> Figure:
    figure = Figure(figsize=(12, 3.5), layout="constrained")
    panels = figure.subplots(1, 4, sharex=True, sharey=True)
    for axes, candidate in zip(panels, _best_of_each(search), strict=True):
        for label, rows in (("training", search.training), ("test", search.test)):
            axes.plot(rows.values, candidate.forecasts(rows)[0], ".", ms=4, alpha=0.6, label=label)
        middle = float(search.test.values.mean())
        axes.axline((middle, middle), slope=1, color="k", lw=0.6)
        axes.set(title=candidate.net.architecture.label, xlabel=f"true {name}")
    figure.axes[0].set_ylabel(f"forecast {name}")
    figure.axes[0].legend()
    return figure
