import pytest

from coolfront.errors import InputError
from coolfront.problem.constant import Constant
from coolfront.problem.units import convert, is_unit


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (0.0048, "m", "mm", 4.8),
        (2, "kPa", "N/m^2", 2000),
        (60, "l/min", "m3/s", 0.001),
        (1, "kg s^-1", "g/s", 1000),
        (3, "W/mK", "W/(m K)", 3),
        (3, "W/m^2-K", "W/(m^2 K)", 3),
        (0.5, "°C/W", "K/W", 0.5),
        (33, "mΩ", "ohm", 0.033),
        (5, "%", "-", 0.05),
        (40, "C", "degC", 40),
        (7, "", "mm", 7),
    ],
)
def test_conversions(value, source, target, expected):
    assert convert(value, source, target) == expected


def test_temperatures_and_differences_are_kept_apart():
    assert convert(10, "°C", "K", difference=True) == 10
    assert convert(10, "°C", "K", difference=False) == 283.15
    assert convert(18, "degF", "degC", difference=True) == 10
    with pytest.raises(InputError, match="difference = true"):
        convert(10, "°C", "K")


@pytest.mark.parametrize(
    "text", ["mmm", "m^(", "9**9**9", "m^9^9^9", "m/0", "__import__('os')", ""]
)
def test_what_is_no_unit(text):
    assert not is_unit(text)


@pytest.mark.parametrize(
    ("written", "value", "unit"),
    [
        ("5 mm", 5, "mm"),
        ("5mm", 5, "mm"),
        ("-2.5e1 degC", -25, "degC"),
        ("0.5 m/s", 0.5, "m/s"),
        ("water", "water", ""),
        ("6061-T6", "6061-T6", ""),
        ("3d", "3d", ""),
        ("2nd", "2nd", ""),
        ("2D", "2D", ""),
        ({"value": "21700 cell", "unit": ""}, "21700 cell", ""),
        ({"density": 998}, {"density": 998}, ""),
    ],
)
def test_constants(written, value, unit):
    constant = Constant.model_validate(written)
    assert (constant.value, type(constant.value), constant.unit) == (value, type(value), unit)
