"""Times that are written as a stopwatch or a calendar shows them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

# 01:02:03.5, Maccor's "2d 01:02:03.50", and "2 days, 1:02:03" from a workbook. Excel's 02:03.5 has
# no hours, which only its fraction tells.
_DURATION = re.compile(
    r"(?:(\d+) ?d(?:ays?,?)? +)?(?:(\d+):|(?=.*[.,]\d+$))(\d\d?):(\d\d?(?:[.,]\d+)?)"
)
_DATES = ("%m/%d/%Y", "%d/%m/%Y", "%Y/%m/%d", "%d.%m.%Y")
_TIMES_OF_DAY = ("%H:%M:%S", "%H:%M:%S.%f", "%I:%M:%S %p")
_FORMS = ("ISO", *(f"{date} {time}" for date in _DATES for time in _TIMES_OF_DAY))


def seconds_of(cells: Sequence[str]) -> list[float]:
    """The seconds from some start; empty unless all cells are durations, or all are dates."""
    durations = [match for cell in cells if (match := _DURATION.fullmatch(cell))]
    if len(durations) == len(cells):
        return list(map(_seconds, durations))
    readings = []
    for form in _FORMS:
        with suppress(ValueError, TypeError):  # the latter if only some cells have a time zone
            moments = [_moment(cell, form) for cell in cells]
            readings.append([(moment - moments[0]).total_seconds() for moment in moments])
    # A log that goes from 01/02 to 02/02 has passed one midnight, and not a month.
    return min(readings, key=lambda times: max(times) - min(times), default=[])


def _moment(cell: str, form: str) -> datetime:
    return datetime.fromisoformat(cell) if form == "ISO" else datetime.strptime(cell, form)


def _seconds(duration: re.Match[str]) -> float:
    days, hours, minutes, seconds = (float(x.replace(",", ".")) for x in duration.groups("0"))
    return ((24 * days + hours) * 60 + minutes) * 60 + seconds
