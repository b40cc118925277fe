"""Telling the user's edits from the solver's, in a file that the solver both reads and writes.

Such a file is the solver's while any solve is under way, and the user's the rest of the time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from coolfront.simulators.builtin import ModelSimulator
from coolfront.simulators.version import digests_of
from coolfront.study.changes import Changes
from coolfront.study.definition import Definition
from coolfront.study.setup import Setup
from coolfront.study.store import Handover, Store


def hand_to_solver(definition: Definition, store: Store) -> None:
    """Record the user's edits before a solve writes over them."""
    handover = store.handover()
    if handover.is_with_solver:
        return
    with store.transaction():
        if handover.left:
            changes = Changes(Setup(definition.problem, definition.simulator), store)
            for solve in (solve for solve in changes.solves if solve.status != "pending"):
                for edit in changes.unrecorded_edits:
                    store.vouch(solve, edit)
        store.note_handover(Handover(handover.left, is_with_solver=True))


def hand_back(definition: Definition, store: Store) -> None:
    """Record how the solver has left its files. No solve may be under way."""
    simulator, handover = definition.simulator, store.handover()
    if simulator is None or isinstance(simulator, ModelSimulator) or not handover.is_with_solver:
        return
    own = Changes(Setup(definition.problem, simulator), store).own
    left = digests_of({name: simulator.directory / name for name in (*own.inputs, *handover.left)})
    store.note_handover(Handover({**handover.left, **left}, is_with_solver=False))


@contextmanager
def handed_to_solver(definition: Definition, out: Path) -> Iterator[None]:
    """For a solve outside the study, which writes the same files."""
    with Store.reading(out) as store:
        handover = store.handover()
    is_watched = bool(handover.left) and not handover.is_with_solver
    if is_watched and not Store.is_running(out):
        with Store.coordinating(out) as store:
            hand_to_solver(definition, store)
    try:
        yield
    finally:
        if is_watched and not Store.is_running(out):
            with Store.coordinating(out) as store:
                hand_back(definition, store)
