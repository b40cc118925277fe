"""Which arrays a format stores. The arithmetic of the others is folded into their one user."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from coolfront.surrogates.export.graph import Node, View, needed_for
from coolfront.surrogates.export.symbol import ELEMENTWISE

_DEEPEST = 6  # a spreadsheet limits a formula's nesting, and a reader's patience ends sooner

Text = TypeVar("Text")


@dataclass(frozen=True)
class Plan:
    """`stored` is in working order, and leaves out the input and the constants."""

    stored: list[Node]
    folded: set[Node]

    @classmethod
    def of(cls, outputs: Sequence[View], repeating: Collection[str] = ()) -> Self:
        """The format writes the operands of the `repeating` operations more than once."""
        nodes = needed_for(outputs)
        uses = Counter({view.node: 2 for view in outputs})
        for node in nodes:
            takes_arrays = node.operation in ("dot", "rank", *repeating)
            for operand, places in node.operands:
                uses[operand] += 1 + (takes_arrays or places.size > operand.value.size)
        depths: dict[Node, int] = {}
        for node in nodes:
            depth = 1 + max((depths.get(view.node, 0) for view in node.operands), default=0)
            if node.operation in ELEMENTWISE and uses[node] == 1 and depth < _DEEPEST:
                depths[node] = depth
        return cls([node for node in nodes if node.operands and node not in depths], set(depths))

    def written(
        self,
        view: View,
        reference: Callable[[View], Text],
        apply: Callable[[str, list[Text]], Text],
        is_definition: bool = False,
    ) -> Text:
        """The view in a format's words: its own arithmetic, or else a reference to its array."""
        node, places = view
        if not (is_definition or node in self.folded):
            return reference(view)
        operands = (View(own, np.asarray(at.ravel()[places])) for own, at in node.operands)
        return apply(node.operation, [self.written(each, reference, apply) for each in operands])
