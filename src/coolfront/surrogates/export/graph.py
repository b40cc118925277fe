"""Recorded arithmetic: a graph of operations on arrays."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from coolfront.arrays import Floats, Indices


class View(NamedTuple):
    """Elements of a node, by their flat places. Slicing or broadcasting changes only those."""

    node: "Node"
    places: Indices

    @property
    def value(self) -> Floats:
        return np.asarray(self.node.value.ravel()[self.places])


@dataclass(frozen=True, eq=False)
class Node:
    """One array. `value` is what it holds for the design that was traced.

    | operation | result |
    |---|---|
    | input, constant | has no operands |
    | join | the operands' elements, one after another |
    | dot | the sum of products along the last axis |
    | rank | of the finite elements along the last axis, the one at `fraction` of their order |
    | any other | the numpy function of that name, element by element. True is 1 |
    """

    number: int
    operation: str
    operands: tuple[View, ...]
    value: Floats
    fraction: float = 0.0

    @property
    def whole(self) -> View:
        return View(self, np.arange(self.value.size).reshape(self.value.shape))


@dataclass
class Graph:
    """What is worked out twice is one node. A node's operands have lower numbers than it has."""

    _nodes: dict[bytes, Node] = field(default_factory=dict)

    def add(
        self, operation: str, operands: Iterable[View], value: Floats, fraction: float = 0.0
    ) -> View:
        operands, value = tuple(operands), np.asarray(value, dtype=float)
        key = sha256(repr((operation, fraction, value.shape)).encode())
        for node, places in operands:
            key.update(repr((node.number, places.shape)).encode() + places.tobytes())
        key.update(b"" if operands else value.tobytes())
        new = Node(len(self._nodes), operation, operands, value, fraction)
        return self._nodes.setdefault(key.digest(), new).whole


def needed_for(outputs: Iterable[View]) -> list[Node]:
    """In an order in which they can be worked out."""
    found, waiting = set(), [view.node for view in outputs]
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += [operand.node for operand in node.operands]
    return sorted(found, key=lambda node: node.number)
