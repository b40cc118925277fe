"""What the commands print. Markup is off throughout, so users' text stays text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import shorten
from typing import Any

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.table import Table

from coolfront.analysis.models.architectures import ArchitectureSearch
from coolfront.analysis.models.comparison import Comparison
from coolfront.analysis.models.prediction import Prediction
from coolfront.analysis.verdict import Verdict
from coolfront.problem.problem import Problem
from coolfront.progress import Progress, Watcher
from coolfront.report import summary, tables
from coolfront.report.figures import Figures
from coolfront.report.tables import Grid
from coolfront.study.results.folder import MODEL_FOLDER, NETWORKS_FOLDER
from coolfront.study.single import Simulation
from coolfront.surrogates.forecaster import Forecast
from coolfront.surrogates.kinds import kind_for
from coolfront.wording import amount, described, gap, percent


@contextmanager
def progress_bar() -> Iterator[Watcher]:
    """A bar on standard error; in a log, a line for each twentieth of the work."""
    console = _console(stderr=True)
    activity = TextColumn("{task.description}", markup=False)
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), activity
    logged: dict[str, int] = {}
    with Bar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("reading the study", total=None)

        def watch(progress: Progress) -> None:
            if progress.notice:
                console.print(f"Note: {progress.notice}", style="yellow")
            bar.update(
                task, completed=progress.done, total=progress.total, description=progress.activity
            )
            step = progress.done // max(1, progress.total // 20)
            is_new, logged[progress.things] = step > logged.get(progress.things, 0), step
            if is_new and not console.is_terminal:
                console.print(f"{progress.done}/{progress.total} {progress.things}")

        yield watch


def show_verdict(verdict: Verdict) -> None:
    console, problem = _console(), verdict.problem
    console.print(verdict.title, style="bold")
    console.print(summary.tally(verdict), end="\n\n")
    colour = "yellow" if verdict.cautions else "green" if verdict.recommended else ""
    console.print(summary.headline(verdict), style=f"bold {colour}")
    for sentence in summary.to_confirm(verdict):
        console.print(sentence, style="yellow")
    if margins := tables.margins(verdict):
        console.print(_table(margins))
    for sentence in summary.standing(verdict):
        console.print(sentence)
    if corners := tables.corners(verdict, verdict.selection.pick):
        console.print(_table(corners))
    for sentence in summary.confidence(verdict):
        console.print(sentence)
    if (guides := tables.guides(verdict)).rows:
        console.print(_table(guides))
    console.print(f"\n{verdict.advice.text}", style="bold")
    for number, suggestion in enumerate(verdict.next, start=1):
        why = summary.why(problem, suggestion)
        console.print(f"  {number}. {described(problem, suggestion.design)}: {why}")
        _show_forecast(console, Figures.of(problem, verdict.runs), suggestion.forecast)
    if verdict.scan:
        console.print(f"\n{summary.scan_tally(verdict.scan)}")
    for equation in summary.equations({name: [score] for name, score in verdict.models.items()}):
        console.print(equation, style="dim")
    if verdict.notes:
        console.print()
    for note in verdict.notes:
        console.print(f"Note: {note}", style="yellow")
    if verdict.report_file is not None:
        _show_path("\nReport:", verdict.report_file)
        for file in verdict.files:
            _show_path("Recommended design:", file)
        if verdict.next:
            _show_path("Next designs:", verdict.next_file)


def show_simulation(simulation: Simulation) -> None:
    console = _console()
    accuracy = simulation.accuracy
    for title, values, bands in (
        ("input", simulation.inputs, {}),
        ("result", simulation.results, accuracy.bands if accuracy else {}),
    ):
        rows = []
        for name, q in values.items():
            value = amount(q.value if q.is_number else shorten(str(q.value), 60), q.unit, 5)
            rows.append([name, value, f"± {gap(bands[name], q.unit)}" if bands.get(name) else ""])
        if rows:
            console.print(_table(Grid([title, "", "error band" if bands else ""], rows)))
    if accuracy:
        console.print(f"The model {accuracy.regime}.")
    if simulation.convergence:
        rows = []
        for name, c in simulation.convergence.items():
            order = "none" if c.order is None else f"{c.order:.1f}"
            error = gap(c.error, simulation.results[name].unit)
            rows.append([name, *(amount(x, digits=5) for x in c.values), order, error])
        meshes = next(iter(simulation.convergence.values())).meshes
        titles = ["default" if k == 1 else "coarser" if k < 1 else f"{k:g} x finer" for k in meshes]
        console.print(_table(Grid(["", *titles, "order", "default's error"], rows)))
    for file in simulation.files:
        _show_path("Wrote", file)


def show_comparison(comparison: Comparison, out: Path) -> None:
    console = _console()
    problem = comparison.model.problem
    console.print(_table(tables.scores(problem, comparison.compared)))
    if equations := summary.equations(comparison.compared):
        console.print(*equations, summary.coding(problem), sep="\n\n", end="\n\n")
    for name, effects in comparison.effects.items():
        ranked = sorted(effects.items(), key=lambda item: -item[1])
        console.print(f"What matters to {name}: " + ", ".join(f"{n} {x:.1%}" for n, x in ranked))
    for subject in comparison.plots:
        _show_path(f"{subject} are in", out / NETWORKS_FOLDER)
    _show_path("The best model of each response is saved in", out / MODEL_FOLDER)
    for key, best in comparison.models.items():
        own = kind_for(problem.space, problem.fitted[key].named_kind)
        if own not in (best.kind, "auto"):
            console.print(
                f'`run` puts {own} back for {key}, unless it has `surrogate = "{best.kind}"`.'
            )


def show_search(name: str, search: ArchitectureSearch, folder: Path) -> None:
    rows = []
    for c, row in zip(search.finalists, search.table(), strict=False):
        r2 = amount(row["test_r2"], digits=7)
        rows.append([c.net.architecture.label, str(c.net.size), f"{c.validation_rmse:.3g}", r2])
    console = _console()
    console.print(f"Networks for {name}, of {len(search.candidates)} tried", style="bold")
    error = "validation RMSE" + " of ln" * search.candidates[0].scaling.logged
    console.print(_table(Grid(["layers x neurons", "weights", error, "test R²"], rows)))
    _show_path("The whole table and its plots are in", folder)


def show_layouts(trials: list[dict[str, Any]]) -> None:
    rows = [[f"{x:.3g}" if isinstance(x, float) else str(x) for x in t.values()] for t in trials]
    _console().print(_table(Grid([key.replace("_", " ") for key in trials[0]], rows)))


def show_predictions(problem: Problem, predictions: list[Prediction]) -> None:
    console = _console()
    console.print("Forecasts with 90 % intervals. None of these has been simulated.", style="bold")
    how, figures = "unlike" if problem.space.image else "beyond", Figures.of(problem)
    for prediction in predictions:
        beyond = f" ({how} the runs: take care)" * prediction.extrapolates
        beyond += " (it breaks a rule)" * prediction.breaks_a_rule
        console.print(f"  {prediction.id}: {described(problem, prediction.design)}{beyond}")
        _show_forecast(console, figures, prediction.forecast)
        if prediction.share is not None:
            console.print(
                f"     {percent(prediction.share)} of parts within the limits", style="dim"
            )


def _show_forecast(console: Console, figures: Figures, forecast: Forecast | None) -> None:
    cells = tables.forecast_cells(figures, forecast)
    pairs = zip(tables.forecast_headings(figures.problem), cells, strict=True)
    if text := ", ".join(f"{heading} {cell}" for heading, cell in pairs if cell):
        console.print(Padding(f"forecast {text}", (0, 0, 0, 5), expand=False), style="dim")


def _show_path(words: str, path: Path | None) -> None:
    _console().print(f"{words} {path}", soft_wrap=True)


def _console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def _table(grid: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
    for heading in grid.header:
        table.add_column(heading, overflow="fold")
    for row in grid.rows:
        table.add_row(*row)
    return table
