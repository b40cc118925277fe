"""The model as a workbook, with input cells and live formulas."""

import math
from io import BytesIO
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs

from coolfront.errors import InputError
from coolfront.problem.variable import Variable
from coolfront.surrogates.export.cell_formulas import TooManyCellsError, Workings
from coolfront.surrogates.export.description import Description, Input, unique

# Beyond this, a change of an input takes a spreadsheet seconds.
MOST_CELLS = 250_000

_FRONT, _WORKINGS = "Forecast", "Workings"
_FIRST_INPUT = 3  # a row, from 0
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14},
    "heading": {"bold": True, "bottom": 1},
    "numbers": {"bold": True, "bottom": 1, "align": "right"},
    "input": {"bg_color": "#FFF7D6", "border": 1, "align": "right"},
    "choice": {"bg_color": "#FFF7D6", "border": 1, "align": "right", "num_format": "@"},
    "unit": {"indent": 1},
    "warning": {"bold": True, "font_color": "#C0392B", "indent": 1},
    "remark": {"font_color": "#5D6B79"},
}


def workbook(description: Description, name: str) -> bytes:
    workings, has_intervals = _workings(description)
    # Every cell is written by its type, so no text of the user's becomes a formula or a link.
    book = Workbook(packed := BytesIO(), {"in_memory": True, "nan_inf_to_errors": True})
    styles = {key: book.add_format(style) for key, style in _STYLES.items()}
    front, back = book.add_worksheet(_FRONT), book.add_worksheet(_WORKINGS)
    back.write_string(0, 0, "The choices, and then the model's arithmetic. Change nothing here.")
    for row, column, formula, value in workings.cells:
        if formula:
            back.write_formula(row, column, formula, None, _cached(value))
        else:
            back.write_number(row, column, value)
    back.protect()

    def heading(row: int, *titles: str) -> None:
        for column, title in enumerate(titles):
            is_numeric = column in (1, 3, 4)
            front.write_string(row, column, title, styles["numbers" if is_numeric else "heading"])

    front.write_string(0, 0, name, styles["title"])
    heading(_FIRST_INPUT - 1, "input", "value", "  unit", "from", "to")
    for place, each in enumerate(description.inputs):
        _write_input(front, back, styles, place, each)
    top = _FIRST_INPUT + len(description.inputs) + 2
    heading(top - 1, "response", "forecast", "  unit", *["90 % low", "90 % high"] * has_intervals)
    beyond, *addresses = (f"{_WORKINGS}!{address}" for address in workings.addresses)
    count = len(description.outputs)
    for place, (key, unit, _, *views) in enumerate(description.outputs):
        front.write_string(top + place, 0, key)
        front.write_string(top + place, 2, unit, styles["unit"])
        digits = book.add_format({"num_format": _number_format(*(float(v.value) for v in views))})
        for column, address, view in zip((1, 3, 4), addresses[place::count], views, strict=False):
            front.write_formula(top + place, column, address, digits, _cached(float(view.value)))
    row, is_beyond = top + count + 1, bool(description.extrapolates.value)
    names = [each.name for each in description.inputs] + [o.key for o in description.outputs]
    front.write_string(row, 0, unique("extrapolates", names))
    front.write_formula(row, 1, f"{beyond}=1", None, is_beyond)
    warning = "This design is beyond the runs: take care."
    formula = f'IF({beyond}=1,"{warning}","")'
    front.write_formula(row, 2, formula, styles["warning"], warning * is_beyond)
    lacking = ["The intervals would need too many cells, and are left out."] * (not has_intervals)
    for place, remark in enumerate(description.remarks + lacking, start=row + 2):
        front.write_string(place, 0, remark, styles["remark"])
    front.set_column(0, 0, min(max(14, *map(len, names)) + 2, 50))
    front.set_column(1, 4, 14)
    front.set_column(5, 5, 30)
    front.hide_gridlines(2)
    front.set_landscape()
    front.fit_to_pages(1, 0)
    book.close()
    return packed.getvalue()


def _workings(description: Description) -> tuple[Workings, bool]:
    """With the intervals, if there is room for them."""
    inputs = [_read(place, each.variable) for place, each in enumerate(description.inputs)]
    for outputs in (description.everything, description.values):
        try:
            found = Workings(
                inputs, [description.extrapolates, *outputs], MOST_CELLS, len(inputs) + 2
            )
        except TooManyCellsError:
            continue
        return found, len(outputs) > len(description.outputs)
    keys = ", ".join(output.key for output in description.outputs)
    raise InputError(
        f"The model of {keys} is too large for a sheet: it needs more than {MOST_CELLS:,} cells. "
        "Export it as .c or .fmu, or fit a smaller one with `coolfront fit --surrogate rsm`."
    )


def _read(place: int, variable: Variable) -> str:
    """An empty cell, text or an unknown choice is an error, and never a 0."""
    cell = f"{_FRONT}!B{_FIRST_INPUT + place + 1}"
    if not variable.choices:
        blank = f"IF(ISBLANK({cell}),{variable.stand_in!r},NA())" if variable.unused_if else "NA()"
        return f"IF(ISNUMBER({cell}),{cell},{blank})"
    # MATCH would take * and ? for wildcards.
    options = _options(place, variable)
    found = f"SUMPRODUCT(EXACT({cell},{options})*COLUMN({options}))"
    return f"IF({found}>0,{found}-1,NA())"


def _options(place: int, variable: Variable) -> str:
    return f"{_WORKINGS}!{xl_range_abs(place + 1, 0, place + 1, int(variable.high))}"


def _write_input(front: Any, back: Any, styles: dict[str, Any], place: int, given: Input) -> None:
    name, variable, start = given
    row, cell = _FIRST_INPUT + place, f"B{_FIRST_INPUT + place + 1}"
    front.write_string(row, 0, name)
    if variable.choices:
        for column, choice in enumerate(variable.choices):
            back.write_string(place + 1, column, choice)
        front.write_string(row, 1, variable.choices[int(start)], styles["choice"])
        source = f"={_options(place, variable)}"
        front.data_validation(row, 1, row, 1, {"validate": "list", "source": source})
        check = f'IF(ISERROR({_read(place, variable)}),"none of the choices","")'
    else:
        front.write_number(row, 1, start, styles["input"])
        front.write_string(row, 2, variable.unit, styles["unit"])
        front.write_row(row, 3, [variable.low, variable.high])
        outside = f"OR({cell}<D{row + 1},{cell}>E{row + 1})"
        inside, other = '""', '"not a number"'
        if levels := variable.levels:
            back.write_row(place + 1, 0, levels)
            source = f"{_WORKINGS}!{xl_range_abs(place + 1, 0, place + 1, len(levels) - 1)}"
            menu = {"validate": "list", "source": f"={source}", "show_error": False}
            front.data_validation(row, 1, row, 1, menu)
            inside = f'IF(COUNTIF({source},{cell}),"","none of the levels")'
        if variable.unused_if:
            other = f'IF(ISBLANK({cell}),"taken as {start:g} where it applies",{other})'
        check = f'IF(ISNUMBER({cell}),IF({outside},"out of range",{inside}),{other})'
    front.write_formula(row, 5, check, styles["warning"], "")


def _number_format(value: float, low: float, high: float) -> str:
    """Five digits of the starting design's value, and at least one of its interval's width."""
    sizes = [size for size in (abs(value) / 1e4, (high - low) / 2) if 0 < size < math.inf]
    finest = max(min(sizes, default=0), abs(value) / 1e7) if sizes else 1e-3
    decimals = max(2, -math.floor(math.log10(finest)))
    return "0.0000E+00" if decimals > 8 else "0." + "0" * decimals


def _cached(value: float) -> float | str:
    """What a viewer shows before anything is recalculated."""
    return value if math.isfinite(value) else "#N/A"
