"""A stand-in for a NumPy array, which records what is done with it (NEP 13 and NEP 18)."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from coolfront.arrays import Floats, Indices
from coolfront.surrogates.export.graph import Graph, View

# What every format can write. Other functions are made of these.
ELEMENTWISE = frozenset(
    {"add", "subtract", "multiply", "divide", "power", "remainder", "square", "sqrt", "absolute"}
    | {"exp", "expm1", "log", "log1p", "log10", "sin", "cos", "tan", "tanh", "minimum", "maximum"}
    | {"less", "less_equal", "equal", "logical_and", "logical_or", "logical_not", "isnan", "where"}
)
_SAME = {"bitwise_and": "logical_and", "bitwise_or": "logical_or", "invert": "logical_not"}
# Rounding to so many decimals only makes fits repeat. It would put steps into an export.
_NO_ROUNDING = 10


class UntraceableError(TypeError):
    """Something was asked of a symbol that needs its value, or that no format can write."""


class Symbol(NDArrayOperatorsMixin):
    """It never changes, so `x += 1` and `out=` give a new one."""

    dtype = np.dtype(float)

    def __init__(self, graph: Graph, view: View) -> None:
        self.graph, self.view = graph, view

    @classmethod
    def input(cls, value: Floats) -> "Symbol":
        return cls(graph := Graph(), graph.add("input", (), value))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.view.places.shape)

    @property
    def T(self) -> "Symbol":
        return self._moved(np.transpose)

    @property
    def mT(self) -> "Symbol":
        return self._moved(np.matrix_transpose)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator["Symbol"]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: Any) -> "Symbol":
        return self._moved(lambda places: places[key])

    def reshape(self, *shape: int) -> "Symbol":
        return self._moved(np.reshape, shape)

    def copy(self) -> "Symbol":
        return self

    def astype(self, dtype: type, copy: bool = True) -> "Symbol":
        if dtype is not float:
            raise UntraceableError(f"astype({dtype.__name__})")
        return self

    def round(self, decimals: int) -> "Symbol":
        if decimals < _NO_ROUNDING:
            raise UntraceableError("round")
        return self

    def sum(self, axis: int) -> "Symbol":
        return _dot(self._moved(np.moveaxis, axis, -1), np.ones(self.shape[axis]))

    def mean(self, axis: int) -> Any:
        return self.sum(axis) / self.shape[axis]

    def var(self, axis: int) -> Any:
        return ((self - np.expand_dims(self.mean(axis), axis)) ** 2).mean(axis)

    def ranked(self, fraction: float, axis: int) -> "Symbol":
        """Of the finite elements along the axis, the one at that fraction of their order."""
        rows = self._moved(np.moveaxis, axis, -1).view
        ordered = np.sort(np.where(np.isfinite(rows.value), rows.value, np.nan))
        last = np.maximum(np.isfinite(ordered).sum(axis=-1, keepdims=True) - 1, 0)
        value = np.take_along_axis(ordered, np.rint(last * fraction).astype(int), -1)[..., 0]
        return Symbol(self.graph, self.graph.add("rank", [rows], value, fraction))

    def lifted(self, other: Any) -> "Symbol":
        """A number or an array as a constant of the same graph."""
        if isinstance(other, Symbol):
            return other
        return Symbol(self.graph, self.graph.add("constant", (), other))

    def __array__(self, *_: Any, **__: Any) -> Any:
        raise UntraceableError("np.array or np.asarray")

    def __bool__(self) -> bool:
        raise UntraceableError("a branch on a design's value")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keys: Any) -> Any:
        name = _SAME.get(ufunc.__name__, ufunc.__name__)
        if method != "__call__" or keys.keys() - {"out"} or name not in {*ELEMENTWISE, *_UFUNCS}:
            raise UntraceableError(f"np.{name}")
        return _UFUNCS.get(name, partial(_elementwise, name))(*inputs)

    def __array_function__(self, function: Any, _: Any, given: Any, keys: dict[str, Any]) -> Any:
        if function in (np.transpose, np.moveaxis, np.expand_dims, np.broadcast_to, np.reshape):
            return self._moved(function, *given[1:], **keys)
        if function in (np.concatenate, np.stack, np.hstack, np.vstack, np.column_stack):
            return _joined(function, *given, **keys)
        if function not in _FUNCTIONS:
            raise UntraceableError(f"np.{function.__name__}")
        return _FUNCTIONS[function](*given, **keys)

    def _moved(self, move: Callable[..., Indices], *given: Any, **keys: Any) -> "Symbol":
        node, places = self.view
        return Symbol(self.graph, View(node, np.asarray(move(places, *given, **keys))))


def _symbols(operands: Sequence[Any]) -> list[Symbol]:
    first = next(operand for operand in operands if isinstance(operand, Symbol))
    return list(map(first.lifted, operands))


def _broadcast(operands: Sequence[Any]) -> tuple[Graph, list[View]]:
    symbols = _symbols(operands)
    shape = np.broadcast_shapes(*(symbol.shape for symbol in symbols))
    views = [View(s.view.node, np.broadcast_to(s.view.places, shape)) for s in symbols]
    return symbols[0].graph, views


def _elementwise(name: str, *operands: Any) -> Symbol:
    graph, views = _broadcast(operands)
    with np.errstate(all="ignore"):
        return Symbol(graph, graph.add(name, views, getattr(np, name)(*(v.value for v in views))))


def _dot(first: Any, second: Any) -> Symbol:
    graph, views = _broadcast([first, second])
    if not views[0].places.shape[-1]:
        return Symbol(graph, graph.add("constant", (), np.zeros(views[0].places.shape[:-1])))
    return Symbol(graph, graph.add("dot", views, np.vecdot(*(view.value for view in views))))


def _matmul(first: Any, second: Any) -> Symbol:
    if len(second.shape) == 1:
        return _dot(first, second)
    # A constant is laid out along the axis that is summed.
    columns = second.mT if isinstance(second, Symbol) else np.ascontiguousarray(second.mT)
    if len(first.shape) == 1:
        return _dot(first, columns)
    return _dot(first[..., :, None, :], columns[..., None, :, :])


def _einsum(subscripts: str, first: Any, second: Any) -> Symbol:
    """Only of two operands with the same axes, of which one is summed."""
    left, right, kept = subscripts.replace("->", ",").split(",")
    summed = [axis for axis, letter in enumerate(left) if letter not in kept]
    if left != right or len(summed) != 1 or left.replace(left[summed[0]], "") != kept:
        raise UntraceableError(f"np.einsum('{subscripts}')")
    return _dot(np.moveaxis(first, summed[0], -1), np.moveaxis(second, summed[0], -1))


def _joined(join: Callable[..., Indices], parts: Sequence[Any], *given: Any, **keys: Any) -> Symbol:
    symbols = _symbols(parts)
    graph, views = symbols[0].graph, [symbol.view for symbol in symbols]
    if len({view.node for view in views}) > 1:
        node, flat = graph.add("join", views, np.concatenate([v.value.ravel() for v in views]))
        pieces = np.split(flat, np.cumsum([view.places.size for view in views])[:-1])
        views = [View(node, x.reshape(v.places.shape)) for x, v in zip(pieces, views, strict=True)]
    return Symbol(graph, View(views[0].node, join([v.places for v in views], *given, **keys)))


def _sorted(symbol: Symbol, axis: int = -1) -> Symbol:
    fractions = np.linspace(0, 1, symbol.shape[axis]).tolist()
    return _joined(np.stack, [symbol.ranked(fraction, axis) for fraction in fractions], axis)


def _power(base: Any, exponent: Any) -> Symbol:
    is_square = isinstance(exponent, int) and exponent == 2
    return _elementwise("square", base) if is_square else _elementwise("power", base, exponent)


_UFUNCS: dict[str, Callable[..., Any]] = {
    "matmul": _matmul,
    "vecdot": _dot,
    "power": _power,
    "negative": lambda x: -1 * x,
    "greater": lambda a, b: np.less(b, a),
    "greater_equal": lambda a, b: np.less_equal(b, a),
    "not_equal": lambda a, b: ~np.equal(a, b),
    "expit": lambda x: (1 + np.tanh(x / 2)) / 2,
}
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.where: partial(_elementwise, "where"),
    np.clip: lambda x, low, high: np.minimum(np.maximum(x, low), high),
    np.isclose: lambda a, b, rtol, atol: np.abs(a - b) <= atol + rtol * np.abs(b),
    np.isin: lambda x, known: reduce(np.logical_or, (x == k for k in np.unique(known)), 0 * x),
    np.array_split: lambda x, count: [x[rows] for rows in np.array_split(range(len(x)), count)],
    np.einsum: _einsum,
    np.sort: _sorted,
    np.shape: lambda x: x.shape,
    np.sum: Symbol.sum,
    np.mean: Symbol.mean,
}
