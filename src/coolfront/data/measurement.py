"""One result of a test on a real part."""

from dataclasses import dataclass

from coolfront.problem.space import Design


@dataclass(frozen=True)
class Measurement:
    """`uncertainty` is one standard deviation, in the response's unit; None if it is not stated."""

    table: str
    design: Design
    condition: str
    response: str
    value: float
    uncertainty: float | None
