"""Tests on real parts."""

from collections.abc import Sequence
from dataclasses import dataclass

from coolfront.problem.space import Design


@dataclass(frozen=True)
class Measurement:
    """One result of the test with this `id`.

    `uncertainty` is one standard deviation, in the response's unit; None if it is not stated.
    """

    id: str
    design: Design
    condition: str
    response: str
    value: float
    uncertainty: float | None
    trusted: bool


@dataclass(frozen=True)
class Tests:
    """`failed` gives the id and design of each test that is marked as failed. `objections` says
    why rows or columns that may matter could not be used. `ids` are those of all the rows.
    """

    measurements: Sequence[Measurement] = ()
    failed: Sequence[tuple[str, Design]] = ()
    objections: Sequence[str] = ()
    notes: Sequence[str] = ()
    ids: Sequence[str] = ()
