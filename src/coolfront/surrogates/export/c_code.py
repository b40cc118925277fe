"""Recorded arithmetic as the body of a C function: loops over arrays, and tables of constants."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from textwrap import fill, indent

import numpy as np

from coolfront.arrays import Floats, Indices
from coolfront.surrogates.export.graph import Node, View
from coolfront.surrogates.export.plan import Plan

_FORMS = {
    "add": "({} + {})",
    "subtract": "({} - {})",
    "multiply": "({} * {})",
    "divide": "({} / {})",
    "less": "(double)({} < {})",
    "less_equal": "(double)({} <= {})",
    "equal": "(double)({} == {})",
    "logical_and": "(double)({} != 0 && {} != 0)",
    "logical_or": "(double)({} != 0 || {} != 0)",
    "logical_not": "(double)({} == 0)",
    "isnan": "(double)(isnan({}) != 0)",
    "where": "({} != 0 ? {} : {})",
    "power": "pow({}, {})",
    "absolute": "fabs({})",
}
_OWN_FUNCTIONS = ("minimum", "maximum", "remainder", "square")
_ALIKE = 8  # a table with so many entries for each different value is stored as indices


@dataclass
class Tables:
    """The constants of one file, whose names all have the `prefix`. Equal ones stand once."""

    prefix: str
    names: dict[tuple[str, bytes], str] = field(default_factory=dict)
    declarations: list[str] = field(default_factory=list)

    def name_of(self, array: Floats | Indices) -> str:
        kind = "double" if array.dtype == float else "int"
        if (key := (kind, array.tobytes())) not in self.names:
            self.names[key] = name = f"{self.prefix}_table{len(self.names)}"
            write = literal if kind == "double" else str
            entries = fill(
                ", ".join(map(write, array.ravel().tolist())), 96, break_on_hyphens=False
            )
            self.declarations.append(
                f"static const {kind} {name}[] = {{\n{indent(entries, '    ')}\n}};"
            )
        return self.names[key]


class Body:
    """It reads `x`, keeps its arrays in `w`, which has `size` doubles, and fills the targets."""

    def __init__(self, tables: Tables, targets: Sequence[str], outputs: Sequence[View]) -> None:
        self._tables, self._plan = tables, Plan.of(outputs)
        self._starts: dict[Node, int] = {}
        self.size, lines = 0, []
        for node in self._plan.stored:
            self._starts[node], self.size = self.size, self.size + node.value.size
            lines += self._statements(node)
        lines += [f"{to} = {self._text(view)};" for to, view in zip(targets, outputs, strict=True)]
        self.text = indent("\n".join(lines), "    ")

    def _statements(self, node: Node) -> list[str]:
        whole, shape = node.whole, node.value.shape
        if node.operation == "join":
            lines, start = [], 0
            for part in node.operands:
                to = View(node, start + np.arange(part.places.size).reshape(part.places.shape))
                lines += _loops(to.places.shape, f"{self._reference(to)} = {self._text(part)};")
                start += part.places.size
            return lines
        target, summed = self._reference(whole), f"i{len(shape)}"
        if node.operation not in ("dot", "rank"):
            return _loops(shape, f"{target} = {self._text(whole, is_definition=True)};")
        count, terms = node.operands[0].places.shape[-1], list(map(self._text, node.operands))
        over = f"for (int {summed} = 0; {summed} < {count}; {summed}++)"
        if node.operation == "dot":
            return _loops(
                shape, "double sum = 0;", f"{over} sum += {' * '.join(terms)};", f"{target} = sum;"
            )
        scratch, self.size = self.size, self.size + count
        arguments = f"w + {scratch}, {count}, {literal(node.fraction)}"
        ranked = f"{target} = {self._tables.prefix}_ranked({arguments});"
        return _loops(shape, f"{over} w[{scratch} + {summed}] = {terms[0]};", ranked)

    def _text(self, view: View, is_definition: bool = False) -> str:
        return self._plan.written(view, self._reference, self._applied, is_definition)

    def _applied(self, operation: str, operands: list[str]) -> str:
        if operation in _OWN_FUNCTIONS:
            return f"{self._tables.prefix}_{operation}({', '.join(operands)})"
        return _FORMS.get(operation, f"{operation}({{}})").format(*operands)

    def _reference(self, view: View) -> str:
        node, places = view
        if node.operation == "input":
            return f"x[{self._index(places)}]"
        if node.operation != "constant":
            return f"w[{self._index(places + self._starts[node])}]"
        values, first, places_there = np.unique(node.value, return_index=True, return_inverse=True)
        if len(values) == 1 or places.size == 1:
            return literal(float(view.value.flat[0]))
        if len(values) * _ALIKE > node.value.size or places.size > node.value.size:
            return f"{self._tables.name_of(node.value)}[{self._index(places)}]"
        # In the order of their first use, in which many tables have the same indices.
        order = np.argsort(first)
        ranks = np.argsort(order)[places_there.ravel()[places]]
        return f"{self._tables.name_of(values[order])}[{self._index(ranks)}]"

    def _index(self, places: Indices) -> str:
        """In terms of the loops' counters. Places with no even steps are looked up."""
        first = int(places.flat[0])
        steps = [
            int(np.take(places, 1, axis).flat[0]) - first if size > 1 else 0
            for axis, size in enumerate(places.shape)
        ]
        counters = np.indices(places.shape, sparse=True)
        if (places == first + sum(map(np.multiply, steps, counters))).all():
            terms = [
                f"{step} * i{axis}".removeprefix("1 * ") for axis, step in enumerate(steps) if step
            ]
            return " + ".join([str(first)] * bool(first or not terms) + terms)
        flat = np.arange(places.size).reshape(places.shape)
        return f"{self._tables.name_of(np.ascontiguousarray(places))}[{self._index(flat)}]"


def literal(value: float) -> str:
    if not math.isfinite(value):
        return "NAN" if math.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"
    return repr(value)


def _loops(shape: tuple[int, ...], *statements: str) -> list[str]:
    loops = [
        f"for (int i{n} = 0; i{n} < {size}; i{n}++)" for n, size in enumerate(shape) if size > 1
    ]
    if len(statements) == 1 and not loops:
        return [*statements]
    return [" ".join([*loops, "{"]), *(f"    {statement}" for statement in statements), "}"]
