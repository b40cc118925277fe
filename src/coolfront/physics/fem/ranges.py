"""The range of an input over which a solver has been checked."""

from pydantic import AfterValidator, ValidationInfo


def within(low: float, high: float) -> AfterValidator:
    def check(value: float, info: ValidationInfo) -> float:
        # The ends of a study's log scale come back with rounding.
        if not low * (1 - 1e-9) <= value <= high * (1 + 1e-9):
            raise ValueError(
                f"{info.field_name} is {value:g}, but the solver supports {low:g} to {high:g}. "
                "Choose a value in that range."
            )
        return value

    return AfterValidator(check)
