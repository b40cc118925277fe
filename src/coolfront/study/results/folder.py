"""Writing a verdict into the results folder, and withdrawing one that may be out of date."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path

from coolfront.data.store import Store
from coolfront.errors import CoolfrontError, EntryError
from coolfront.report.page import ShownVerdict, report_of, report_page, withdrawn_page
from coolfront.study.results.handover import handover
from coolfront.study.results.publishing import Published, original_of, publish, withdraw
from coolfront.study.results.tables import next_csv, runs_csv
from coolfront.study.snapshot import Snapshot
from coolfront.study.spec import StudySpec
from coolfront.surrogates.saving import MODEL_FILE, save_model

RUNS_FILE, FRONT_FILE, NEXT_FILE, REPORT_FILE = "runs.csv", "front.csv", "next.csv", "report.html"
RECOMMENDED_FOLDER, MODEL_FOLDER, NETWORKS_FOLDER = "recommended", "model", "networks"


def check_inputs_are_safe(spec: StudySpec, out: Path) -> None:
    outputs = {(out / name).resolve() for name in (RUNS_FILE, FRONT_FILE, NEXT_FILE)}
    for path in (spec.home / table.file for table in spec.sections.tables):
        if original_of(path.resolve()) in outputs:
            reason = f"{path} would be overwritten by the results. Move it, or change --out."
            raise EntryError(("data", "tables"), reason)
    spec.simulator.check_results_folder(out)


def write_results(verdict: ShownVerdict, snapshot: Snapshot, store: Store) -> ShownVerdict:
    """Gives the verdict with the places of its files, and any notes on them."""
    out = store.directory
    drawings, comparisons = handover(snapshot.spec, verdict, out)
    contents = {
        out / RUNS_FILE: runs_csv(verdict, verdict.runs),
        out / FRONT_FILE: runs_csv(verdict, verdict.front),
        out / NEXT_FILE: next_csv(snapshot, verdict.next),
    } | {out / RECOMMENDED_FOLDER / name: content for name, content in drawings.items()}
    written = {}
    for path, content in contents.items():
        store.note_written(sha256(content).hexdigest())
        written[path] = publish(path, content, partial(_is_ours, store))
    on_files = [note for file in written.values() for note in file.notes]
    verdict = replace(
        verdict,
        notes=on_files + verdict.notes + comparisons,
        files=[written[out / RECOMMENDED_FOLDER / name].path for name in drawings],
        next_file=written[out / NEXT_FILE].path,
    )
    if verdict.model is not None:
        save_model(verdict.model, out / MODEL_FOLDER, snapshot.evidence)
    else:  # a model of an earlier problem must not pass for this one's
        (out / MODEL_FOLDER / MODEL_FILE).unlink(missing_ok=True)
    report = write_report(verdict, out)
    return replace(verdict, notes=report.notes + verdict.notes, report_file=report.path)


def write_report(verdict: ShownVerdict, out: Path) -> Published:
    return _publish_report(out, report_page(verdict.title, report_of(verdict, out)))


@contextmanager
def without_a_verdict(title: str, store: Store) -> Iterator[None]:
    """The old verdict goes first, as a run may end in an error or be killed.

    The front and the drawings go with it, so that none that is out of date reaches the workshop.
    """
    out = store.directory

    def withdraw_report(reason: str | None = None) -> None:
        if (out / REPORT_FILE).exists():
            _publish_report(out, withdrawn_page(title, reason))

    withdraw_report()
    for path in [out / FRONT_FILE, *(out / RECOMMENDED_FOLDER).glob("*")]:
        withdraw(path, partial(_is_ours, store))
    try:
        yield
    except (CoolfrontError, OSError) as error:
        store.check_lock()  # the report may be another coordinator's by now
        with suppress(OSError):  # a full disk may be the cause
            withdraw_report(str(error))
        raise


def _publish_report(out: Path, page: bytes) -> Published:
    return publish(out / REPORT_FILE, page, lambda _: True)  # nobody types results into a report


def _is_ours(store: Store, content: bytes) -> bool:
    return store.was_written(sha256(content).hexdigest())
