"""Small pieces of the sentences that users read."""

import math
import re
from collections.abc import Sequence

from coolfront.problem.problem import Problem
from coolfront.problem.space import Design
from coolfront.problem.units import conversion, is_temperature, is_unit
from coolfront.problem.variable import Anchors, Value

MOST_DIGITS = 10

_MOST_LISTED = 6
_SYMBOLS = {"degC": "°C", "degF": "°F", "delta_degC": "K"}


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def file_stem(name: str) -> str:
    return re.sub(r"\W", "_", name)


def symbol(unit: str) -> str:
    return _SYMBOLS.get(unit, unit)


def decimals_in(unit: str) -> int:
    """The least that a result needs. Four digits would cut a temperature in kelvin to tenths."""
    return 2 if is_unit(unit) and is_temperature(unit) else 0


def amount(value: Value | None, unit: str = "", digits: int | None = None) -> str:
    if isinstance(value, Anchors):
        return f"{counted(len(value), 'fin')} of {'+'.join(str(len(fin)) for fin in value)} anchors"
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if not isinstance(value, str):
        digits = digits or 4 + (100 <= abs(value) < 1e4 and decimals_in(unit) > 0)
        rounded = f"{value:.{digits}g}"
        value = f"{value:.0f}" if 10**digits <= abs(float(rounded)) < 1e9 else rounded
    return f"{value} {symbol(unit)}".strip()


def gap(value: float, unit: str) -> str:
    """A difference between two values, which for degrees Celsius is in kelvin."""
    is_in_kelvin = decimals_in(unit) and conversion(unit, "K", difference=True)[0] == 1
    return amount(value, "K" if is_in_kelvin else unit, digits=2)


def percent(chance: float) -> str:
    """A forecast is never certain."""
    return {"100%": ">99%", "0%": "<1%"}.get(text := f"{chance:.0%}", text)


def described(problem: Problem, design: Design) -> str:
    used = {name: value for name, value in design.items() if value is not None}
    return ", ".join(f"{n} = {amount(v, problem.unit_of(n), digits=6)}" for n, v in used.items())
