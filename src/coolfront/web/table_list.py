"""Changing the list of tables, so that no result and no choice of a run is lost unseen."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from coolfront.errors import CoolfrontError, InputError
from coolfront.study.api import Study
from coolfront.study.review import Rows
from coolfront.studyfile.editing import Keys
from coolfront.wording import counted

# Another export may have fewer digits.
_SAME_RESULT = 1e-3


class OverlapError(InputError):
    """A new table has designs of the one at `place`, and lacks or contradicts some of its runs."""

    def __init__(self, file: str, place: int, lacking: int) -> None:
        super().__init__(
            f"This table has designs that {file} has too, but it lacks {counted(lacking, 'run')} "
            "of that one or has other results for them."
        )
        self.place = place


def listed_tables(study: Study) -> list[Any]:
    return list(study.spec.written.get("data", {}).get("tables", []))


def with_table(study: Study, table: Any, replacing: int | None) -> list[Any]:
    """In the place of each table whose runs it repeats, and of the one at `replacing`.

    A `replacing` of -1 is the user's word that it replaces no other.
    """
    new, listed, gone = study.rows([table]), listed_tables(study), []
    for place, entry in enumerate(listed):
        old = study.rows([entry])
        shared, lacking = _compared(old, new)
        if place == replacing or (shared and not lacking):
            gone.append(place)
        elif shared and replacing is None:
            raise OverlapError(study.spec.sections.data.tables[place].file, place, lacking)
    if not gone:
        return [*listed, table]
    if isinstance(first := listed[gone[0]], dict) and "label" in first:
        table = (table if isinstance(table, dict) else {"file": table}) | {"label": first["label"]}
    listed[gone[0]] = table
    return [entry for place, entry in enumerate(listed) if place not in gone[1:]]


def changes_for(study: Study, tables: Sequence[Any]) -> dict[Keys, Any]:
    """With the ids that the study names, which follow their runs: a row's may be just its line."""
    after, data = study.rows(tables), study.spec.sections.data
    try:
        before = study.rows(listed_tables(study))
    except CoolfrontError:  # the table that is being removed may be gone already
        before = after

    def followed(ids: Sequence[str | None]) -> list[str]:
        found = (_followed(each, before, after) for each in ids if each is not None)
        return list(dict.fromkeys(filter(None, found)))

    named: dict[Keys, tuple[Any, Any]] = {
        ("data", "exclude"): (data.exclude or None, followed(data.exclude) or None),
        ("data", "trust"): (data.trust or None, followed(data.trust) or None),
        ("data", "baseline"): (data.baseline, next(iter(followed([data.baseline])), None)),
        ("decision", "pick"): (
            pick := study.spec.sections.decision.pick,
            next(iter(followed([pick])), None),
        ),
    }
    moved = {keys: new for keys, (old, new) in named.items() if new != old}
    return {("data", "tables"): list(tables), **moved}


def _followed(run_id: str, before: Rows, after: Rows) -> str | None:
    if run_id not in before.ids:
        return run_id  # it is no row of a table
    place = before.ids.index(run_id)
    twins = after.twins_of(before, place)
    # Of repeats, one with the same results comes first, and then one with the same id.
    twins.sort(
        key=lambda n: (not _has(after.results[n], before.results[place]), after.ids[n] != run_id)
    )
    return after.ids[twins[0]] if twins else None


def _compared(old: Rows, new: Rows) -> tuple[int, int]:
    """How many of the old runs' designs the new table has, and how many of the runs it lacks."""
    twins = [new.twins_of(old, place) for place in range(len(old.ids))]
    pairs = zip(old.results, twins, strict=True)
    kept = sum(any(_has(new.results[n], results) for n in own) for results, own in pairs)
    return sum(map(bool, twins)), len(twins) - kept


def _has(new: Mapping[str, float], old: Mapping[str, float]) -> bool:
    return all(
        math.isclose(new.get(key, math.nan), x, rel_tol=_SAME_RESULT) for key, x in old.items()
    )
