"""A guess at which columns of a table are a study's variables, and which its responses."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from coolfront.arrays import Floats
from coolfront.errors import InputError
from coolfront.problem.images import ImageVariable, Picture, Shape
from coolfront.problem.variable import Variable
from coolfront.study.columns import is_image
from coolfront.study.wording import amount
from coolfront.tables import Column, Table

_OUTPUT_WORDS = re.compile(
    r"(?i)-op$|out(let|put)?\b|drop|loss|resist|result|response|objective|constr|max|min\b|peak|avg|average|mean|spread|"
    r"nusselt|effic|pump|stress|deform|\b(d|delta_?|Δ)[pt]\b|^(nu|f|y|rth|htc)\d?$"
)
_INPUT_WORDS = re.compile(
    r"(?i)inlet|width|height|length|thick|diam|radius|pitch|gap|angle|count|number|passes|fins|"
    r"depth|spacing|flow|veloc|speed|reynolds|^(x|parameter_)\d+$"
)
_SUBSTANCE_WORDS = re.compile(r"(?i)fluid|coolant|material")
_SOLVER_WORDS = re.compile(r"(?i)iter|cells|elements|nodes|mesh|resid|converg|cores|cpu")
_ROWS_FOR_A_CONSTANT = 3
_MOST_LEVELS = 8
_MOST_CHOICES = 12
_ROWS_JUDGED = 200
_MOST_PARTS = 12


@dataclass(frozen=True)
class Guess:
    """`ignored` says why each other column was passed over."""

    variables: dict[Column, Variable]
    constants: dict[Column, float | str]
    responses: list[Column]
    ignored: dict[Column, str]


def guess(
    table: Table, variables: Collection[Column] = (), responses: Collection[Column] = ()
) -> Guess:
    """The given variables and responses are taken as such. Given variables are the only ones."""
    kinds = {c: _kind(table, c, variables, c in variables or c in responses) for c in table.columns}
    numbers = {c: kind for c, kind in kinds.items() if isinstance(kind, np.ndarray)}
    found = {c: kind for c, kind in kinds.items() if isinstance(kind, Variable)}
    ignored = {c: kind for c, kind in kinds.items() if isinstance(kind, str)}
    open_columns = {c: v[:_ROWS_JUDGED] for c, v in numbers.items() if c not in responses}
    has_image = any(isinstance(variable, ImageVariable) for variable in found.values())
    inputs = (
        [c for c in numbers if c in variables]
        if variables
        else _inputs(open_columns, bool(responses), has_image)
    )
    for column in inputs:
        parts = {c: open_columns[c] for c in found if c in numbers}
        if not variables and (sources := _computed_from(open_columns[column], parts)):
            ignored[column] = f"computed from {', '.join(source.name for source in sources)}"
        else:
            found[column] = _variable(column, numbers[column][np.isfinite(numbers[column])])
    results, constants = [column for column in numbers if column not in inputs], {}
    for column, kind in kinds.items():
        if not isinstance(kind, _Unvarying):
            continue
        # What stands among the results is probably one that has not changed yet.
        if kind.may_be_an_input and not (results and column.index > results[0].index):
            constants[column] = kind.value
        else:
            ignored[column] = f"always {amount(kind.value, digits=6)}"
    ordered = {column: found[column] for column in table.columns if column in found}
    return Guess(ordered, constants, results, ignored)


class _Unvarying(NamedTuple):
    value: float | str
    may_be_an_input: bool


def _kind(
    table: Table, column: Column, variables: Collection[Column], is_named: bool
) -> Floats | Variable | _Unvarying | str:
    """What a column is, taken alone: numbers, a variable, one value, or why it is of no use."""
    texts = [text for row in table.rows if (text := row.cells[column.index])]
    if image := _image(texts):
        # Pictures under another name may well be of the results, or just for the record.
        is_drawn = isinstance(image, Shape) or column.name.lower() == "picture"
        is_wanted = column in variables if variables else is_drawn
        return image if is_wanted else "to learn from these images, name the column with --variable"
    if table.is_bookkeeping(column) and not is_named:
        return "bookkeeping"
    is_result = _OUTPUT_WORDS.search(column.name) or _SOLVER_WORDS.search(column.name)
    may_be_an_input = len(texts) >= _ROWS_FOR_A_CONSTANT and not is_result
    if table.is_numeric(column):
        values = np.array(table.numbers(column), dtype=float)
        known = values[np.isfinite(values)]
        if is_named or not np.allclose(known, known[:1], rtol=1e-9, atol=0):
            return values
        return _Unvarying(float(known[0]), may_be_an_input) if len(known) else "empty"
    choices = list({text.casefold(): text for text in reversed(texts)}.values())[::-1]
    if column in variables or (not variables and _is_choice(choices, len(texts), len(table.rows))):
        return Variable(choices=choices)
    if len(choices) != 1:
        return "text"
    return _Unvarying(choices[0], may_be_an_input and bool(_SUBSTANCE_WORDS.search(column.name)))


def is_plainly_an_input(table: Table, column: Column) -> bool:
    """Whether it stands before Fluent's first output, or is named as an input and precedes one."""
    if outputs := [other for other in table.columns if other.is_fluent_output]:
        return column.index < outputs[0].index
    is_named_so = _INPUT_WORDS.search(column.name) and not _OUTPUT_WORDS.search(column.name)
    return bool(is_named_so) and column in list(guess(table).variables)[:-1]


def _image(texts: list[str]) -> ImageVariable | None:
    if texts and all(map(is_image, texts)):
        return Picture(image=True)
    for shape in (Shape(fins=1), Shape(fins=5)) if texts and texts[0].startswith("[[") else ():
        with suppress(InputError):
            shape.encode(texts[0])
            return shape
    return None


def _is_choice(choices: list[str], filled: int, rows: int) -> bool:
    is_flag = {choice.casefold() for choice in choices} <= {
        "yes",
        "no",
        "true",
        "false",
        "train",
        "test",
    }
    return 1 < len(choices) <= min(_MOST_CHOICES, rows // 2) and filled == rows and not is_flag


def _inputs(numbers: dict[Column, Floats], has_response: bool, has_image: bool) -> list[Column]:
    """People and solvers put inputs first, so look for the best place to cut the columns in two."""
    columns = [column for column in numbers if not column.is_fluent_output]
    if len(columns) < len(numbers):
        return columns  # Fluent marks every output
    # optiSLang alone puts its criteria before its parameters.
    columns.sort(key=lambda column: bool(re.match(r"(?i)constr|obj", column.name)))
    odds = []
    for position, column in enumerate(columns):
        values = numbers[column]
        known = values[np.isfinite(values)]
        score = 2.0 * (len(np.unique(known)) <= 0.6 * len(known)) - 3.0 * (len(known) < len(values))
        score += 1.5 * bool(_INPUT_WORDS.search(column.name)) - 2.5 * bool(
            _OUTPUT_WORDS.search(column.name)
        )
        earlier = [numbers[other] for other in columns[:position]]
        if not _computed_from(values, {c: numbers[c] for c in columns[:position]}):
            score += 1.0 - 2.5 * max(0.0, _predictability(values, earlier))
        odds.append(score)
    cuts = np.cumsum(odds[: len(columns) - (not has_response)])
    if not len(cuts) or (has_image and cuts.max() <= 0):
        return []
    return columns[: int(cuts.argmax()) + 1]


def _predictability(values: Floats, earlier: list[Floats]) -> float:
    """The leave-one-out Q² of a plane through the earlier columns, in ranks. Inputs have none."""
    table = np.column_stack([values, *earlier[:_MOST_PARTS]])
    table = table[np.isfinite(table).all(axis=1)]
    if not earlier or len(table) < table.shape[1] + 2 or not np.ptp(table[:, 0]):
        return 0.4  # no evidence either way
    ranks = np.column_stack([np.searchsorted(np.sort(column), column) for column in table.T])
    plane = np.column_stack([np.ones(len(ranks)), ranks[:, 1:]])
    hat = plane @ np.linalg.pinv(plane)
    misses = (ranks[:, 0] - hat @ ranks[:, 0]) / np.maximum(1 - hat.diagonal(), 1e-9)
    return float(1 - np.mean(misses**2) / ranks[:, 0].var())


def _computed_from(values: Floats, others: dict[Column, Floats]) -> tuple[Column, ...]:
    """The fewest columns of which the values are a sum or a product of powers, within rounding."""
    for size in (1, 2, 3):
        for sources in combinations(list(others)[:_MOST_PARTS], size):
            table = np.column_stack([values, *(others[source] for source in sources)])
            table = np.unique(table[np.isfinite(table).all(axis=1)], axis=0)
            if len(table) < size + 3:
                continue
            for form in [table, np.log(table)] if table.min() > 0 else [table]:
                plane = np.column_stack([np.ones(len(form)), form[:, 1:]])
                residuals = form[:, 0] - plane @ np.linalg.lstsq(plane, form[:, 0])[0]
                if np.abs(residuals).max() <= 3e-3 * np.ptp(form[:, 0]):
                    return sources
    return ()


def _variable(column: Column, values: Floats) -> Variable:
    if not (distinct := np.unique(values).tolist()):
        raise InputError(
            f"'{column.name}' has no values, so its bounds are unknown. Add two rows, with the "
            "least and the greatest value of each variable, and no results."
        )
    is_count = all(value.is_integer() for value in distinct) and not column.unit
    if len(distinct) == 1 or (is_count and len(distinct) <= min(_MOST_LEVELS, 0.6 * len(values))):
        return Variable(levels=distinct, unit=column.unit)
    low, high, middle = distinct[0], distinct[-1], float(np.median(distinct))
    # Runs that crowd toward the low end were probably spread evenly in the logarithm.
    is_log = low > 0 and high >= 4 * low and middle < (np.sqrt(low * high) + (low + high) / 2) / 2
    return Variable(
        range=[low, high],
        step=1.0 if is_count else None,
        scale="log" if is_log else "linear",
        unit=column.unit,
    )
