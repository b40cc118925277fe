"""A table's columns on the page, and the study that the user's corrections make of them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from coolfront.errors import InputError, at_entry
from coolfront.problem.quantities import digest
from coolfront.problem.units import split_quantity
from coolfront.studyfile.draft import Draft
from coolfront.studyfile.guess import Role
from coolfront.tables import Column
from coolfront.wording import counted

_CELLS_SHOWN = 4


class Corrected(BaseModel):
    """One column as the user has left it."""

    role: Role
    unit: str = ""
    goal: Literal["min", "max", ""] = ""
    min: str = ""
    max: str = ""


def key_of(draft: Draft) -> str:
    return digest(str(draft.table.path), [column.header for column in draft.table.columns])


def columns_of(draft: Draft) -> dict[str, Any]:
    table, guess = draft.table, draft.guess

    def shown(column: Column) -> dict[str, Any]:
        unit = column.unknown_unit
        doubts = [
            "The table does not show whether you chose its values." * (column in guess.doubts),
            f"'{unit}' was not understood as a unit." * bool(unit),
        ]
        return {
            "name": column.name,
            "cells": [cell[:30] for cell in table.cells(column)[:_CELLS_SHOWN]],
            "role": guess.role_of(column),
            "unit": column.unit,
            "doubt": " ".join(filter(None, doubts)),
            "why": guess.ignored.get(column, ""),
        }

    summary = f"{table.path.name}: {counted(len(table.rows), 'row')}"
    return {"key": key_of(draft), "summary": summary, "columns": list(map(shown, table.columns))}


def write_study(guessed: Draft, corrections: Sequence[Corrected], path: Path) -> list[str]:
    """Gives the draft's warnings. An error's keys are the column's place and the field."""
    draft = replace(guessed, aims={}, units={})
    pairs = list(zip(draft.table.columns, corrections, strict=True))
    draft.assign({column: given.role for column, given in pairs})
    for column, given in pairs:
        place = str(column.index)
        if given.role in ("variable", "constant", "response"):
            with at_entry(place, "unit"):
                draft.set_unit(column, given.unit)
        if given.role != "response":
            continue
        with at_entry(place, "goal"):
            if given.goal:
                draft.set_goal(column, given.goal)
        for key, sign, text in (("min", ">=", given.min), ("max", "<=", given.max)):
            with at_entry(place, key):
                if text.strip() and ("," in text or split_quantity(text) is None):
                    raise InputError(f"'{text}' is not a number. Write it like 52.5 or 2 kPa.")
                if text.strip():
                    draft.set_limit(column, f"{sign} {text}")
    if not (draft.guess.variables and draft.guess.responses):
        raise InputError("A study needs at least one variable and one response.")
    return draft.write(path)
