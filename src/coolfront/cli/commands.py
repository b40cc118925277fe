"""The commands. Each imports what it needs when it runs, so that --help answers at once."""

import json
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

from coolfront.errors import CoolfrontError, InputError

app = Typer(
    help="Choose a thermal design in about twenty CFD runs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

StudyPath = Annotated[Path, Argument(metavar="STUDY", help="The study file.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="Results folder [default: STUDY.results].")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The table's encoding, such as shift_jis.")
]
Names = list[str] | None
AsJson = Annotated[bool, Option("--json", help="Print one JSON value instead of text.")]


def main() -> None:
    # Both mean "stop", also in a study started in the background, where Ctrl-C is ignored.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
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
    words: Annotated[
        Names, Argument(metavar="EXAMPLE [DIR]", help="An example's name, and where to write it.")
    ] = None,
    table: Annotated[
        Path | None, Option("--from", metavar="TABLE", help="Guess a study from a table.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    variable: Annotated[Names, Option(metavar="COLUMN", help="Name every input.")] = None,
    minimize: Annotated[Names, Option(metavar="COLUMN", help="A goal.")] = None,
    maximize: Annotated[Names, Option(metavar="COLUMN", help="A goal.")] = None,
    limit: Annotated[Names, Option(metavar="COLUMN<=X", help="A limit.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a study to start from: an example, or with --from TABLE [DIR] a guess."""
    from coolfront.examples import STUDY_FILE, copy_example, example_names

    words, guides = words or [], variable or minimize or maximize or limit or sheet or encoding
    if len(words) > (1 if table else 2) or not (table or words) or (guides and not table):
        raise InputError(
            "Use `coolfront init EXAMPLE [DIR]`, or `coolfront init --from TABLE [DIR]` with any "
            f"other options. The examples are {', '.join(example_names())}."
        )
    roles: list[str] = []
    guessed: dict[str, object] = {}
    if table is None:
        study, files = copy_example(words[0], Path(words[-1]))
    else:
        from coolfront.cli import interview
        from coolfront.studyfile.draft import Draft

        study = Path(*words, STUDY_FILE)
        if study.exists():
            raise InputError(f"{study} already exists. Name another folder, or remove it.")
        goals = {"minimize": minimize or [], "maximize": maximize or [], "limits": limit or []}
        draft = Draft.of(table, sheet, encoding, variables=variable or [], **goals)
        if sys.stdin.isatty() and not as_json:
            interview.settle_doubts(draft)
            draft.check()
            if not draft.aims:
                interview.ask_for_aims(draft)
        for warning in draft.write(study):
            print(f"Warning: {warning}", file=sys.stderr)
        files, roles, guessed = [study], interview.roles(draft), interview.roles_json(draft)
        if draft.guess.doubts:
            print(interview.doubts(draft, study), file=sys.stderr)
    if as_json:
        _print_json({"study": str(study), "files": list(map(str, files))} | guessed)
    else:
        print(*roles, f"Wrote {', '.join(map(str, files))}.", sep="\n")
        print(f"Next: coolfront run {study}")


@app.command()
def run(
    study: StudyPath,
    out: Out = None,
    workers: Annotated[
        int | None, Option(min=1, max=4096, metavar="N", help="Runs at once [default: 1].")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None,
    once: Annotated[bool, Option("--once", help="Collect, submit and exit.")] = False,
    tries: Annotated[
        Names, Option("--try", metavar="NAME=VALUE,...", help="Add a design of your own.")
    ] = None,
    retry_failed: Annotated[
        bool, Option("--retry-failed", help="Run the failed designs again.")
    ] = False,
    keep_runs: Annotated[
        bool, Option("--keep-runs", help="Keep the runs after a harmless edit of the solver.")
    ] = False,
    keep_runs_despite: Annotated[
        Names, Option(metavar="NAME", help="A constant or data file that changed harmlessly.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Do all that can be done now. Resumes a study that was begun."""
    from coolfront.cli import terminal
    from coolfront.study.api import Study
    from coolfront.study.assignments import split_assignments

    loaded = Study.load(study, out)
    designs = [split_assignments([text]) for text in tries or []]
    try:
        with terminal.progress_bar() as watch:
            verdict = loaded.run(
                workers=workers,
                scheduler=scheduler,
                once=once,
                tries=designs,
                retry_failed=retry_failed,
                keep_runs=keep_runs,
                keep_runs_despite=keep_runs_despite or (),
                watch=watch,
            )
    except KeyboardInterrupt:
        print("Interrupted. Finished runs are kept; the same command resumes.", file=sys.stderr)
        raise Exit(130) from None
    if as_json:
        _print_json(verdict.to_json())
    else:
        terminal.show_verdict(verdict)


@app.command()
def status(study: StudyPath, out: Out = None, as_json: AsJson = False) -> None:
    """The verdict so far, also while a run is going."""
    from coolfront.cli import terminal
    from coolfront.study.api import Study

    verdict = Study.load(study, out).verdict()
    if as_json:
        _print_json(verdict.to_json())
    else:
        terminal.show_verdict(verdict)


@app.command("open")
def open_page(
    given: Annotated[
        Path, Argument(metavar="[STUDY or TABLE]", help="A study, a table, or a folder for one.")
    ] = Path(),
    sheet: Sheet = None,
    encoding: Encoding = None,
    out: Out = None,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="[default: a free one]", show_default=False)
    ] = 0,
    browser: Annotated[bool, Option(help="Start a browser.")] = True,
) -> None:
    """Work on a study, or start one from a table, in a page on this machine."""
    from coolfront.web.server import serve
    from coolfront.web.workspace import Workspace

    def announce(address: str) -> None:
        print(address, flush=True)
        print("Ctrl-C closes the page. A run that it started goes on.", file=sys.stderr)

    with suppress(KeyboardInterrupt):
        serve(Workspace.of(given, out, sheet, encoding), port, browser, announce)


@app.command()
def simulate(
    study: StudyPath,
    settings: Annotated[
        Names, Option("--set", metavar="NAME=VALUE,...", help="Set inputs.")
    ] = None,
    run_id: Annotated[
        str | None, Option("--run", metavar="ID", help="Draw a run that has been made.")
    ] = None,
    condition: Annotated[
        str | None, Option(metavar="NAME", help="The operating point [default: the first].")
    ] = None,
    mesh_study: Annotated[
        bool, Option("--mesh-study", help="Solve a built-in model on three meshes.")
    ] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """One run, with pictures of its fields."""
    from coolfront.cli import terminal
    from coolfront.study.api import Study
    from coolfront.study.assignments import split_assignments

    simulation = Study.load(study, out).simulate(
        split_assignments(settings or []), mesh_study=mesh_study, condition=condition, run=run_id
    )
    if as_json:
        _print_json(simulation.to_json())
    else:
        terminal.show_simulation(simulation)


@app.command()
def fit(
    study: StudyPath,
    surrogate: Annotated[str, Option(metavar="A,B", help="The kinds to compare.")] = "",
    architectures: Annotated[
        bool, Option("--architectures", help="Search for the best small network, or cnn, too.")
    ] = False,
    full: Annotated[bool, Option("--full", help="Drop no architecture early: hours.")] = False,
    quick: Annotated[bool, Option("--quick", help="Try a few architectures, briefly.")] = False,
    workers: Annotated[
        int | None, Option(min=1, metavar="N", help="Networks at once [default: cores].")
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Compare surrogates on the same held-out runs and keep the best."""
    from coolfront.analysis.models.architectures import ArchitectureSearch
    from coolfront.cli import terminal
    from coolfront.study.api import Study
    from coolfront.study.results.folder import NETWORKS_FOLDER
    from coolfront.surrogates.network.selection import Effort

    if full + quick > architectures:
        raise InputError("--full and --quick go with --architectures, one at a time.")
    loaded = Study.load(study, out)
    kinds = [kind.strip() for kind in surrogate.split(",") if kind.strip()]
    effort: Effort = "full" if full else "quick" if quick else "pruned"
    searches: dict[str, ArchitectureSearch] = {}
    layouts: list[dict[str, Any]] = []
    with terminal.progress_bar() as watch:
        if not architectures:
            comparison = loaded.fit(kinds, watch=watch)
        elif loaded.spec.problem.space.image:
            comparison, layouts = loaded.search_layouts(kinds, effort=effort, watch=watch)
        else:
            comparison, searches = loaded.search_architectures(
                kinds, effort=effort, workers=workers, watch=watch
            )
    if as_json:
        tables = {name: search.table() for name, search in searches.items()}
        tables |= {"cnn": layouts} if layouts else {}
        _print_json(comparison.to_json() | ({"architectures": tables} if tables else {}))
        return
    for name, search in searches.items():
        terminal.show_search(name, search, loaded.out / NETWORKS_FOLDER)
    if layouts:
        terminal.show_layouts(layouts)
    terminal.show_comparison(comparison, loaded.out)


@app.command()
def predict(
    model: Annotated[Path, Argument(metavar="MODEL_DIR", help="A study's model folder.")],
    table: Annotated[
        Path, Argument(metavar="TABLE", help="Designs, one a row; or a PNG, JPEG, SVG or DXF.")
    ],
    sheet: Sheet = None,
    encoding: Encoding = None,
    settings: Annotated[
        Names, Option("--set", metavar="NAME=VALUE,...", help="Variables that go with an image.")
    ] = None,
    as_csv: Annotated[
        bool, Option("--csv", help="Print the table with the forecasts beside it.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Forecasts for new designs."""
    from coolfront.cli import terminal
    from coolfront.study.assignments import split_assignments
    from coolfront.study.saved_model import load_model

    saved = load_model(model)
    if as_csv:
        if as_json or settings:
            raise InputError("--csv goes with neither --json nor --set.")
        written, notes = saved.predict_csv(table, sheet, encoding)
        sys.stdout.buffer.write(written)
        sys.stdout.flush()
        _print_notes(notes)
        return
    predictions = saved.predict_file(table, sheet, split_assignments(settings or []), encoding)
    if as_json:
        _print_json([prediction.to_json() for prediction in predictions])
    else:
        terminal.show_predictions(saved.problem, predictions)


@app.command()
def export(
    model: Annotated[Path, Argument(metavar="MODEL_DIR", help="A study's model folder.")],
    file: Annotated[Path, Argument(metavar="FILE", help="Ending in .fmu, .c or .xlsx.")],
    replace: Annotated[bool, Option("--replace", help="Write over a file of that name.")] = False,
    as_json: AsJson = False,
) -> None:
    """The fitted model for Simulink, Modelica, a C program or Excel."""
    from coolfront.study.saved_model import load_model

    _print_notes(load_model(model).export(file, replace=replace))
    if as_json:
        _print_json({"files": [str(file)]})
    else:
        print(f"Wrote {file}.")


def _print_notes(notes: list[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def _print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))
