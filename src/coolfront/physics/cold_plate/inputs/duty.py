"""What a module is asked to do: its current, and the state in which it starts."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from coolfront.physics.cold_plate.inputs.cells import MODULE
from coolfront.physics.materials import ZERO_CELSIUS
from coolfront.physics.model import Case, CurrentProfile, Unit
from coolfront.physics.tabulated import Rows


class DutyInputs(Case):
    c_rate: Annotated[float | None, MODULE] = 2.0
    current_profile: Annotated[Rows | None, CurrentProfile(), MODULE] = None
    duration: Annotated[float | None, Unit("s"), Field(gt=0), MODULE] = 1800.0
    initial_soc: Annotated[float | None, Field(ge=0, le=1), MODULE] = None
    initial_temperature: Annotated[float | None, Unit("degC"), Field(gt=-ZERO_CELSIUS), MODULE] = (
        None
    )

    @field_validator("current_profile")
    @classmethod
    def _counted_from_its_start(cls, rows: Rows | None) -> Rows | None:
        if rows is None:
            return None
        if len(rows) < 2 or any(len(row) != 2 for row in rows):
            raise ValueError(
                "current_profile needs two or more rows of [time in s, current in A], such as "
                "[[0, 10], [1800, 10]]."
            )
        for number, ((earlier, _), (later, _)) in enumerate(pairwise(rows), start=2):
            if later < earlier:
                raise ValueError(
                    f"Row {number} of current_profile goes back from {earlier:g} s to {later:g} s. "
                    "Sort the rows by time."
                )
        if rows[-1][0] == (start := rows[0][0]):
            raise ValueError(f"Every row of current_profile is at {start:g} s. Add a later one.")
        return [[time - start, current] for time, current in rows]

    @model_validator(mode="after")
    def _one_current(self) -> Self:
        if self.current_profile is None:
            if self.c_rate is None or self.duration is None:
                raise ValueError("Give both c_rate and duration, or a current_profile.")
        elif self.c_rate is not None:
            raise ValueError(
                f"c_rate ({self.c_rate:g}) and current_profile both set the current. Give only "
                "one of them."
            )
        elif (self.duration or 0) > (end := self.current_profile[-1][0]):
            raise ValueError(
                f"duration is {self.duration:g} s, but current_profile lasts {end:g} s. Leave "
                "duration out, or add rows to the profile."
            )
        return self
