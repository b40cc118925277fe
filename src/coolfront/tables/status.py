"""What a table says about how each run ended."""

import re
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from coolfront.tables.cells import is_failure, is_number
from coolfront.tables.headers import Column, fold


class Ending(Enum):
    """A run FAILED if the solver could not solve its design. The others do not blame the design:
    a VOID run came to nothing, and an OUTDATED row is yet to get its results.
    """

    GOOD = "good"
    FAILED = "failed"
    VOID = "void"
    OUTDATED = "outdated"


class Status(NamedTuple):
    ending: Ending = Ending.GOOD
    reason: str | None = None


_OF_A_RUN = r"(run|case|solver?|solution|update|design(point)?|dp|job|sim(ulation)?|cfd|exit|mesh)?"
_STATUS_NAME = re.compile(rf"{_OF_A_RUN}(convergence)?(status|state)")
_STATUS_NAME_IF_WORDS = re.compile(rf"{_OF_A_RUN}(outcome|convergence)")
_YES, _NO = ("yes", "y", "true", "1"), ("no", "n", "false", "0")
_FAILING_FLAGS = {"converged": _NO, "success": _NO, "diverged": _YES, "crashed": _YES}

_HARMLESS = re.compile(
    r"\b(no|not|0|zero|without) (error|fail|diverg|crash)\w*|error free|error\W+\d[\d.]*e \d+"
)
_NOT_THE_DESIGN = re.compile(r"licen[cs]e|by (the )?user|node fail|preempt")
_FAILED = re.compile(
    r"fail|error|diverg|crash|abort|killed|terminated|fatal|exception|segfault|segmentation"
    r"|\b(sig)?(fpe|segv)\b|bl[eo]wn? ?up|unstable|\bstall|overflow|out of memory|\b(oom|err|nok)\b"
    r"|time[d ]*(out|limit)|wall ?time|not ok|(not|n't|\bno|\bnon|\bun|never) ?(fully |yet )?"
    r"(converg|succe)|(max\w*|limit)\W.*iter|iter\w* limit"
)
_OUT_OF_DATE = re.compile(
    r"needs? (an )?update|out ?of ?date|outdated|update (required|needed)|not up to date|stale"
    r"|obsolete|superseded|pending|queued|running|updating|in progress|not (yet )?(run|started)"
)
_VOID = re.compile(
    r"invalid|not valid|cancel|interrupt|stopped|skipped|incomplete|unfinished|partial"
    r"|not (complete|finished|solved)"
)


def tells_status(column: Column, cells: Sequence[str]) -> bool:
    name = fold(column.name).removesuffix("?")
    if name in _FAILING_FLAGS:
        return not any(is_number(cell) and cell not in ("0", "1") for cell in cells)
    if _STATUS_NAME_IF_WORDS.fullmatch(name):
        return any(cells) and not column.unit and not any(map(is_number, cells))
    return bool(_STATUS_NAME.fullmatch(name))


def status_of(cells: Sequence[str], telling: Sequence[Column], columns: Sequence[Column]) -> Status:
    """What the `telling` columns say of a row. A failure outweighs the rest."""
    outputs = [cells[column.index] for column in columns if column.is_fluent_output]
    is_waiting = bool(outputs) and not any(outputs)
    found = {}
    for column in reversed(telling):
        text = cells[column.index]
        found[_ending(column, text, is_waiting)] = f"its {column.name} is '{text}'"
    for ending in (Ending.FAILED, Ending.VOID, Ending.OUTDATED):
        if ending in found:
            return Status(ending, found[ending])
    return Status()


def _ending(column: Column, text: str, is_waiting: bool) -> Ending:
    if text.lower() in _FAILING_FLAGS.get(fold(column.name).removesuffix("?"), ()):
        return Ending.FAILED
    words = _HARMLESS.sub("", re.sub(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", " ", text).lower())
    if _FAILED.search(words):
        return Ending.VOID if _NOT_THE_DESIGN.search(words) else Ending.FAILED
    if _VOID.search(words) or (is_failure(text) and "error" not in text.lower()):
        return Ending.VOID
    # Fluent keeps the old outputs of a design point whose inputs have been changed.
    return Ending.OUTDATED if _OUT_OF_DATE.search(words) and not is_waiting else Ending.GOOD
