"""What the text of one cell means."""

import re
from collections.abc import Iterable

_EXPONENT = r"(?:[eEdD][-+]?\d+)?"
_GAP = "[ '’\u00a0\u2009\u202f]"
_NUMBER_WITH = {
    mark: re.compile(
        rf"[-+−–]?(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:{_GAP}|[{other}])\d{{3}})+)(?:[{mark}]\d*)?"
        rf"|[{mark}]\d+){_EXPONENT}",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_TO_PYTHON = str.maketrans("−–dD,", "--ee.")
_FAILURE = re.compile(
    r"#(n/?[av]|div/0|value|wert|num|zahl|ref|bezug|name|null|spill|calc|error)[!?]?|err:\d+"
    r"|[-+]?(nan(\(ind\))?|inf(inity)?|∞|1\.#(inf|ind|qnan)\d*)|n/a|n\.a\.|na"
    r"|(fail(ed|ure)?|error|diverge(d|nce)|crash(ed)?|abort(ed)?|invalid|timed? ?out"
    r"|(not |did not |un|non-?)converged?|no convergence)\b.*",
    re.IGNORECASE,
)
_NOTHING_YET = re.compile(r"[-–—?]*|null|none|tbd|todo|pending|running|queued", re.IGNORECASE)
_NEEDS_ESCAPE = re.compile(r"'*\s*[-=+@]")
_ESCAPED = re.compile(r"'+\s*[-=+@#%]")


def readings(text: str) -> dict[str, float]:
    """The value of the text under each decimal mark with which it is a number."""
    return {
        mark: float(re.sub(rf"[^\d{mark}eEdD+−–-]", "", text).translate(_TO_PYTHON))
        for mark, pattern in _NUMBER_WITH.items()
        if pattern.fullmatch(text)
    }


def is_number(text: str) -> bool:
    return bool(_NUMBER_WITH["."].fullmatch(text) or _NUMBER_WITH[","].fullmatch(text))


def is_failure(text: str) -> bool:
    return bool(_FAILURE.fullmatch(text))


def is_blank(text: str) -> bool:
    return bool(_NOTHING_YET.fullmatch(text))


def is_word(text: str) -> bool:
    """Whether the text is neither a value, nor an attempt at one such as "5 mm", nor its lack."""
    return not (re.match(r"[-+−–~<>]?\s?[.,]?\d", text) or is_failure(text) or is_blank(text))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that the cells prove: 1,5 proves a comma, and 1,234 proves nothing."""
    proven = set()
    for cell in cells:
        for mark, other in (".,", ",."):
            if (
                mark not in proven
                and mark in cell
                and _NUMBER_WITH[mark].fullmatch(cell)
                and not _NUMBER_WITH[other].fullmatch(cell)
            ):
                proven.add(mark)
    return proven


def escape(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_risky = _NEEDS_ESCAPE.match(text) or _ESCAPED.match(text)
    return f"'{text}" if is_risky and not is_number(text) else text


def unescape(text: str) -> str:
    return text[1:].strip() if _ESCAPED.match(text) else text
