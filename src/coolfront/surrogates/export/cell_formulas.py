"""Recorded arithmetic as the cells of a worksheet. A result that is not a number is an error."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from coolfront.surrogates.export.graph import Node, View
from coolfront.surrogates.export.plan import Plan

# Spreadsheets lack expm1 and log1p, which a warp close to the identity needs in full precision.
_FORMS = {
    "add": "({0}+{1})",
    "subtract": "({0}-{1})",
    "multiply": "({0}*{1})",
    "divide": "({0}/{1})",
    "power": "IF(AND({0}<0,{1}<>INT({1})),NA(),POWER({0},{1}))",
    "square": "({0}^2)",
    "remainder": "MOD({0},{1})",
    "absolute": "ABS({0})",
    "exp": "EXP(MIN({0},700))",
    "log": "LN({0})",
    "expm1": "IF(ABS({0})<0.0001,{0}*(1+{0}/2*(1+{0}/3)),EXP({0})-1)",
    "log1p": "IF(ABS({0})<0.0001,{0}*(1-{0}*(0.5-{0}/3)),LN(1+{0}))",
    "minimum": "MIN({0},{1})",
    "maximum": "MAX({0},{1})",
    "less": "IF({0}<{1},1,0)",
    "less_equal": "IF({0}<={1},1,0)",
    "equal": "IF({0}={1},1,0)",
    "logical_and": "({0}*{1})",
    "logical_or": "MAX({0},{1})",
    "logical_not": "(1-{0})",
    "isnan": "IF(ISERROR({0}),1,0)",
    "where": "IF({0},{1},{2})",
}
_REPEATING = ("expm1", "log1p", "power")
_WIDEST = 4096
_INFINITY = 1e307


class Cell(NamedTuple):
    """A constant has no formula. `value` is what a formula gives for the starting design."""

    row: int
    column: int
    formula: str
    value: float


class TooManyCellsError(Exception):
    pass


class Workings:
    """The cells from which the outputs follow, and the address of each output among them."""

    def __init__(self, inputs: Sequence[str], outputs: Sequence[View], most: int, top: int) -> None:
        """`inputs` are the formulas of the design's numbers. The cells begin in the row `top`."""
        self._plan, self._most, self._row = Plan.of(outputs, _REPEATING), most, top
        self._inputs, self._blocks = inputs, dict[object, tuple[int, int]]()
        self.cells: list[Cell] = []
        for node in self._plan.stored:
            self._check_room(node.value.size)
            self._place(node, node.whole, self._formulas(node))
        self.addresses = [self._address(view) for view in outputs]

    def _formulas(self, node: Node) -> list[str]:
        if node.operation == "join":
            return [text for part in node.operands for text in self._texts(part)]
        if node.operation == "dot":
            ranges = map(self._ranges, node.operands)
            return list(map("SUMPRODUCT({},{})".format, *ranges))
        if node.operation == "rank":
            form = "SMALL({0},1+ROUND((COUNT({0})-1)*{1!r},0))"
            return [form.format(own, node.fraction) for own in self._ranges(node.operands[0], True)]
        return self._texts(node.whole, is_definition=True)

    def _texts(self, view: View, is_definition: bool = False) -> list[str]:
        return self._plan.written(view, self._references, _applied, is_definition)

    def _references(self, view: View) -> list[str]:
        node, places = view
        if node.operation == "constant":
            return list(map(_literal, view.value.ravel().tolist()))
        top, width = self._block_of(node)
        return [xl_rowcol_to_cell(top + n // width, n % width) for n in places.ravel().tolist()]

    def _address(self, view: View) -> str:
        top, width = self._block_of(view.node)
        row, column = divmod(int(view.places), width)
        return str(xl_rowcol_to_cell(top + row, column))

    def _ranges(self, view: View, without_errors: bool = False) -> list[str]:
        """A range for each row along the last axis. Rows that lie otherwise are copied first."""
        count = view.places.shape[-1]
        self._check_room(view.places.size // count)
        rows = view.places.reshape(-1, count)
        top, width = self._block_of(view.node)
        starts = rows[:, 0]
        is_in_line = (np.diff(rows) == 1).all() and (starts % width + count <= width).all()
        if without_errors or not is_in_line:
            distinct, which = np.unique(rows, axis=0, return_inverse=True)
            if (key := (view.node, distinct.tobytes(), without_errors)) not in self._blocks:
                copied = View(view.node, distinct)
                form = 'IFERROR({},"")' if without_errors else "{}"
                self._place(key, copied, list(map(form.format, self._references(copied))), count)
            (top, width), starts = self._blocks[key], which.ravel() * count
        ends = (divmod(start, width) for start in starts.tolist())
        return [xl_range(top + row, left, top + row, left + count - 1) for row, left in ends]

    def _block_of(self, node: Node) -> tuple[int, int]:
        """Its first row and its width. The input and a constant are placed on their first use."""
        if node not in self._blocks:
            formulas = self._inputs if node.operation == "input" else [""] * node.value.size
            self._place(node, node.whole, formulas)
        return self._blocks[node]

    def _place(self, key: object, view: View, formulas: Sequence[str], width: int = 0) -> None:
        self._check_room(len(formulas))
        sizes = [size for size in view.places.shape if size > 1]
        width = width or min(sizes[-1] if sizes else 1, _WIDEST)
        pairs = enumerate(zip(formulas, view.value.ravel().tolist(), strict=True))
        self.cells += [Cell(self._row + n // width, n % width, *pair) for n, pair in pairs]
        self._blocks[key] = self._row, width
        self._row += -(-len(formulas) // width)

    def _check_room(self, count: int) -> None:
        if len(self.cells) + count > self._most:
            raise TooManyCellsError


def _applied(operation: str, operands: list[list[str]]) -> list[str]:
    return list(map(_FORMS.get(operation, f"{operation.upper()}({{0}})").format, *operands))


def _literal(value: float) -> str:
    if math.isnan(value):
        return "NA()"
    # Excel takes no number beyond these.
    size = min(abs(value), _INFINITY) if abs(value) > 1 / _INFINITY else 0.0
    text = repr(size).upper().removesuffix(".0")
    return f"(-{text})" if value < 0 else text
