"""The commands. Each imports what it needs when it runs, so that --help answers at once."""

import json
import signal
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from coolfront.errors import CoolfrontError, InputError

app = typer.Typer(
    help="Choose a thermal design in about twenty CFD runs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="The study file.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Results folder [default: STUDY.results].")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value instead of text.")]


def main() -> None:
    # A study started in the background by a script inherits an ignored Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app()
    except CoolfrontError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        print(f"Error: {error}. Mend that and run the same command again.", file=sys.stderr)
        sys.exit(1)


@app.command()
def init(
    example: Annotated[str, typer.Argument(metavar="EXAMPLE", help="cold_plate or auv.")],
    directory: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Where to write it [default: EXAMPLE].")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a study to start from."""
    from coolfront.examples import copy_example

    study, files = copy_example(example, directory or Path(example))
    if as_json:
        _print_json({"study": str(study), "files": [str(file) for file in files]})
    else:
        print(f"Wrote {', '.join(map(str, files))}.\nNext: coolfront run {study}")


@app.command()
def run(
    study: StudyPath,
    out: Out = None,
    workers: Annotated[int, typer.Option(min=1, max=1024, help="Runs at once.")] = 1,
    tries: Annotated[
        list[str] | None,
        typer.Option("--try", metavar="NAME=VALUE,...", help="Add a design of your own."),
    ] = None,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Run the failed designs again.")
    ] = False,
    keep_runs: Annotated[
        bool, typer.Option("--keep-runs", help="Keep the runs after a harmless change.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Do all that can be done now. Resumes a study that was begun."""
    from coolfront.api import Study
    from coolfront.cli import terminal
    from coolfront.study.assignments import split_assignments

    loaded = Study.load(study, out)
    designs = [split_assignments(text.split(",")) for text in tries or []]
    try:
        with terminal.progress_bar() as watch:
            verdict = loaded.run(
                workers=workers,
                tries=designs,
                retry_failed=retry_failed,
                keep_runs=keep_runs,
                watch=watch,
            )
    except KeyboardInterrupt:
        print("Interrupted. Finished runs are kept; the same command resumes.", file=sys.stderr)
        raise typer.Exit(130) from None
    if as_json:
        _print_json(verdict.to_json())
    else:
        terminal.show_verdict(verdict, loaded.out)


@app.command()
def status(study: StudyPath, out: Out = None, as_json: AsJson = False) -> None:
    """The verdict so far, also while a run is going."""
    from coolfront.api import Study
    from coolfront.cli import terminal

    verdict = Study.load(study, out).verdict()
    if as_json:
        _print_json(verdict.to_json())
    else:
        terminal.show_verdict(verdict, None)


@app.command()
def simulate(
    study: StudyPath,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Set one input.")
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """One run, with pictures of its fields."""
    from coolfront.api import Study
    from coolfront.cli import terminal
    from coolfront.study.assignments import split_assignments

    simulation = Study.load(study, out).simulate(split_assignments(settings or []))
    if as_json:
        _print_json(simulation.to_json())
    else:
        terminal.show_simulation(simulation)


@app.command()
def fit(
    study: StudyPath,
    surrogate: Annotated[str, typer.Option(metavar="A,B", help="The kinds to compare.")] = "",
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Compare surrogates on the same held-out runs and keep the best."""
    from coolfront.api import MODEL_FOLDER, Study
    from coolfront.cli import terminal

    loaded = Study.load(study, out)
    comparison = loaded.fit([kind.strip() for kind in surrogate.split(",") if kind.strip()])
    if as_json:
        _print_json(comparison.to_json())
    else:
        terminal.show_comparison(comparison, loaded.out / MODEL_FOLDER)


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL_DIR", help="A study's model folder.")],
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="The designs, one a row.")],
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    as_json: AsJson = False,
) -> None:
    """Forecasts for new designs."""
    from coolfront.cli import terminal
    from coolfront.study.prediction import predict_table
    from coolfront.surrogates.saving import load_model

    forecaster = load_model(model)
    predictions = predict_table(forecaster, table, sheet)
    if as_json:
        _print_json([prediction.to_json() for prediction in predictions])
    else:
        terminal.show_predictions(forecaster.problem, predictions)


def _print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))
