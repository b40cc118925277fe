"""A rule on the variables: whether it holds, and how far it is from holding."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from coolfront.arrays import Floats
from coolfront.problem.formulas.formula import Compiler, Formula, Scope, names_in, parse
from coolfront.problem.formulas.terms import Term, Values, combine

# A design that has been through a spreadsheet meets an equality only to about this fraction.
ROUNDED_EQUALITY = 1e-4
# The sides of a comparison that must not be above 0, as multiples of left - right.
_SIDES = {ast.Lt: [1], ast.LtE: [1], ast.Gt: [-1], ast.GtE: [-1], ast.Eq: [1, -1], ast.NotEq: []}
_NEGATED_SIDES = {op: [-s for s in _SIDES[op]] for op in _SIDES} | {ast.Eq: [], ast.NotEq: [1, -1]}

Gaps = Callable[[Values, int], Floats]


@dataclass(frozen=True)
class Rule:
    """`gaps` gives, for so many designs, (inequalities, designs): each is at most 0 where it holds.

    An equality is two of them. What has no slope, such as a choice, has a gap of -inf or inf.
    """

    names: list[str]
    holds: Formula
    holds_exactly: Formula
    gaps: Gaps

    @classmethod
    def of(cls, text: str, scope: Scope) -> Self:
        tree, exact = _Balanced().visit(parse(text)), Compiler(scope)
        truths = (c.truth(tree) for c in (Compiler(scope, _equal_when_rounded), exact))
        rounded, exactly = (Formula(Term(truth)) for truth in truths)
        return cls(names_in(text), rounded, exactly, _gaps(exact, tree, is_negated=False))


class _Balanced(ast.NodeTransformer):
    """Turns `a - b == 0` into `a == b`, since nothing is relatively close to 0."""

    def visit_Compare(self, node: ast.Compare) -> ast.Compare:
        sides = sorted([node.left, *node.comparators], key=lambda n: isinstance(n, ast.Constant))
        match node.ops, sides:
            case [ast.Eq()], [ast.BinOp(left, ast.Sub(), right), ast.Constant(0)]:
                return ast.Compare(left, node.ops, [right])
            case [ast.Eq()], [ast.BinOp(left, ast.Add(), right), ast.Constant(0)]:
                return ast.Compare(left, node.ops, [ast.UnaryOp(ast.USub(), right)])
        return node


def _equal_when_rounded(a: Any, b: Any) -> Any:
    are_counts = (a % 1 == 0) & (b % 1 == 0)
    return np.isclose(a, b, rtol=np.where(are_counts, 0, ROUNDED_EQUALITY), atol=0)


def _gaps(compiler: Compiler, node: ast.expr, is_negated: bool) -> Gaps:
    if isinstance(node, ast.UnaryOp):
        return _gaps(compiler, node.operand, not is_negated)
    if isinstance(node, ast.BoolOp):
        parts = [_gaps(compiler, value, is_negated) for value in node.values]
    else:
        assert isinstance(node, ast.Compare)
        links = zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)
        parts = [_comparison(compiler, *link, is_negated) for link in links]
    is_any = isinstance(getattr(node, "op", None), ast.Or) != is_negated
    join = _nearest_branch if is_any else np.vstack
    return lambda values, count: join([part(values, count) for part in parts])


def _comparison(
    compiler: Compiler, left: ast.expr, op: ast.cmpop, right: ast.expr, is_negated: bool
) -> Gaps:
    sides = (_NEGATED_SIDES if is_negated else _SIDES)[type(op)]
    is_text = any(isinstance(getattr(side, "value", None), str) for side in (left, right))
    if is_text or not sides:
        truth = compiler.truth(ast.Compare(left, [op], [right]))
        return lambda v, n: np.where(truth(v) != is_negated, -np.inf, np.full((1, n), np.inf))
    # Not np.subtract itself, with which a temperature would become a difference.
    excess = combine(partial(np.subtract), compiler.number(left), compiler.number(right)).evaluate
    return lambda values, count: np.outer(sides, np.broadcast_to(excess(values), count))


def _nearest_branch(branches: list[Floats]) -> Floats:
    most = max(map(len, branches))
    padded = np.array(
        [np.pad(b, [(0, most - len(b)), (0, 0)], constant_values=-np.inf) for b in branches]
    )
    nearest = np.nan_to_num(padded.max(axis=1), nan=np.inf).argmin(axis=0)
    return np.asarray(np.take_along_axis(padded, nearest[None, None], axis=0)[0])
