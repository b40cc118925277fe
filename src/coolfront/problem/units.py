"""Units as engineers write them. The empty string means that no unit was given."""

import re
from functools import cache
from tokenize import TokenError
from typing import Any, NamedTuple

import pint

from coolfront.errors import InputError

_QUANTITY = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*")
_UNIT_CHARACTERS = re.compile(r"[\w\s°%µΩ·⁻*/^().-]{1,60}")
_TOWER_OF_POWERS = re.compile(r"(\^|\*\*)[\s\d().-]*(\^|\*\*)")

# Spellings that pint would reject or, worse, misread (C as coulomb, W/mK as per millikelvin).
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"^(-|1)$", "dimensionless"),
        (r"(?i)(?:[°º]|\bdeg(?:rees?)?)[ _]?([CF])\b", lambda m: f" deg{m[1].upper()}"),
        (r"(?<![\w°])([CF])\b", r"deg\1"),
        (r"(?<=\w)-(?=[a-zA-Z])", " "),
        (r"/\s*(m\^?[23²³]?|kg)[ .·*]*(K|degC)$", r"/(\1 \2)"),
        (r"(?<=[(\s])mK(?=\))", "m K"),
        (r"\b([cmk]?m|ft|in|s)(-?[1-4])\b", r"\1^\2"),
        (r"(?<=[a-zA-Z])\.(?=[a-zA-Z])", " "),
    ]
]


class Quantity(NamedTuple):
    """A value with its unit. Text and other plain data have no unit."""

    value: Any
    unit: str = ""

    @property
    def is_number(self) -> bool:
        return isinstance(self.value, int | float) and not isinstance(self.value, bool)

    def fits(self, unit: str) -> bool:
        """Whether it measures the same kind of thing as the unit."""
        if not (self.unit and unit):
            return True
        return parse_unit(self.unit).dimensionality == parse_unit(unit).dimensionality

    def to(self, unit: str, difference: bool | None = None) -> Any:
        return convert(self.value, self.unit, unit, difference) if self.is_number else self.value


@cache
def registry() -> pint.UnitRegistry[Any]:
    units: pint.UnitRegistry[Any] = pint.UnitRegistry(on_redefinition="ignore")
    units.define("cfm = foot ** 3 / minute = CFM")
    units.define("gpm = gallon / minute = GPM")
    units.define("@alias turn = rev")
    units.define("lpm = liter / minute = LPM")
    return units


@cache
def parse_unit(text: str) -> pint.Unit:
    spelled = text.strip()
    if not spelled:
        return registry().Unit("")
    if _UNIT_CHARACTERS.fullmatch(spelled) and not _TOWER_OF_POWERS.search(spelled):
        for pattern, replacement in _RESPELLINGS:
            spelled = pattern.sub(replacement, spelled)  # type: ignore[call-overload]
        try:
            return registry().parse_units(spelled.strip())
        # pint's parser lets all of these escape on malformed text.
        except (
            pint.PintError,
            ArithmeticError,
            AssertionError,
            LookupError,
            TokenError,
            TypeError,
            ValueError,
        ):
            pass
    raise InputError(f"'{text}' is not a known unit. Write it like mm, m/s, kPa, L/min or degC.")


def is_unit(text: str) -> bool:
    try:
        parse_unit(text)
    except InputError:
        return False
    return bool(text.strip())


def split_quantity(text: str) -> tuple[float, str] | None:
    """The number and unit of text such as "5 mm", or None if it does not start with a number."""
    match = _QUANTITY.fullmatch(text)
    return (float(match[1]), match[2]) if match else None


def is_temperature(unit: str) -> bool:
    return parse_unit(unit).dimensionality == parse_unit("K").dimensionality


def has_offset(unit: str) -> bool:
    """Whether the unit's zero is arbitrary, as for degC and degF."""
    return is_temperature(unit) and conversion(unit, "K", difference=False)[1] != 0


@cache
def conversion(source: str, target: str, difference: bool | None = None) -> tuple[float, float]:
    """The (factor, shift) with which `value * factor + shift` goes from source to target.

    A number without a unit on either side is taken as it is. `difference` says whether a
    temperature is a difference; it is needed only between scales whose zeros differ.
    """
    if not source or not target:
        return 1.0, 0.0
    start, end = parse_unit(source), parse_unit(target)
    if start.dimensionality != end.dimensionality:
        raise InputError(f"{source} cannot be converted to {target}. Correct one of the two units.")
    quantity = registry().Quantity
    step = (quantity(1.0, start) - quantity(0.0, start)).to_base_units()
    factor = step / (quantity(1.0, end) - quantity(0.0, end)).to_base_units()
    is_delta = "delta_" in f"{start}{end}"
    shift = 0.0 if difference or is_delta else quantity(0.0, start).to(end).magnitude
    if shift and difference is None:
        raise InputError(
            f"converting {source} to {target} depends on whether this is a temperature or a "
            "temperature difference. Add `difference = true` or `difference = false` to its entry."
        )
    return tidy(factor.magnitude), tidy(shift)


def convert(value: float, source: str, target: str, difference: bool | None = None) -> float:
    factor, shift = conversion(source, target, difference)
    return value if (factor, shift) == (1.0, 0.0) else tidy(value * factor + shift)


def tidy(value: float) -> float:
    """Drop the binary dust of arithmetic, so that 0.0048 m is 4.8 mm and not 4.799999999999999."""
    return float(f"{value:.13g}")
