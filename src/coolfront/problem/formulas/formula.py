"""Formulas and conditions: Python's syntax for arithmetic, parsed and checked, never run."""

import ast
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np

from coolfront.arrays import floats
from coolfront.errors import InputError, nearest_hint
from coolfront.problem.entry import Measured
from coolfront.problem.formulas.terms import Term, Values, combine, multiply, power, pure_number

MAX_LENGTH = 500


def _equal(a: Any, b: Any) -> Any:
    # 3 * 0.1 <= 0.3 must hold, as it does on paper.
    return np.isclose(a, b, rtol=1e-9, atol=0)


_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: _equal,
    ast.NotEq: lambda a, b: ~_equal(a, b),
    ast.LtE: lambda a, b: (a < b) | _equal(a, b),
    ast.GtE: lambda a, b: (a > b) | _equal(a, b),
    ast.Lt: lambda a, b: (a < b) & ~_equal(a, b),
    ast.Gt: lambda a, b: (a > b) & ~_equal(a, b),
}
_SAME_UNIT: dict[type, np.ufunc] = {ast.Add: np.add, ast.Sub: np.subtract, ast.Mod: np.mod}
_EXTREMES: dict[str, np.ufunc] = {"min": np.minimum, "max": np.maximum}
_OF_PURE_NUMBERS: dict[str, np.ufunc] = {
    name: getattr(np, name) for name in ("exp", "log", "log10", "sin", "cos", "tan", "tanh")
}
_FUNCTIONS = ["abs", "sqrt", *_EXTREMES, *_OF_PURE_NUMBERS]


@dataclass(frozen=True)
class Scope:
    """The names that a formula may use: numbers with their units, and text with its options.

    Text with no listed options may be compared with anything.
    """

    numbers: Mapping[str, Measured]
    texts: Mapping[str, Collection[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Formula:
    term: Term

    def __call__(self, values: Values) -> Any:
        """Evaluate on numbers or arrays. Where there is no answer, the result is NaN or inf."""
        with np.errstate(all="ignore"):
            return self.term.evaluate(values)


def names_in(text: str) -> list[str]:
    nodes = list(ast.walk(parse(text)))
    functions = {node.func for node in nodes if isinstance(node, ast.Call)}
    return [node.id for node in nodes if isinstance(node, ast.Name) and node not in functions]


def compile_formula(text: str, scope: Scope, result: Measured) -> Formula:
    """Arithmetic whose value comes out in the unit of `result`, if that has one."""
    term = Compiler(scope).number(parse(text))
    if not result.unit:
        return Formula(term)
    if not term.unit and any(scope.numbers.get(n, Measured()).unit for n in names_in(text)):
        term = replace(term, unit="1")  # its units cancelled, which is not the same as having none
    try:
        return Formula(term.in_unit(result.unit, result.difference))
    except InputError as error:
        gives = "a pure number" if term.unit == "1" else term.unit
        raise InputError(f"the formula gives {gives}, and {error}") from error


def compile_condition(text: str, scope: Scope) -> Formula:
    """A comparison, or several joined by `and`, `or` and `not`."""
    return Formula(Term(Compiler(scope).truth(parse(text))))


def parse(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise InputError(f"it is longer than {MAX_LENGTH} characters. Split it into several.")
    try:
        return ast.parse(" ".join(text.replace("^", "**").split()), mode="eval").body
    except (SyntaxError, ValueError) as error:
        raise InputError(
            f"'{text}' cannot be read as arithmetic. Check its brackets and operators, compare "
            'with ==, and give a quantity such as "5 mm" a name under [constants].'
        ) from error


@dataclass(frozen=True)
class Compiler:
    scope: Scope
    equal: Callable[[Any, Any], Any] = _equal  # the meaning of ==

    def number(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=int() | float() as value) if abs(value) < 1e308:
                return Term(lambda _: np.float64(value))
            case ast.Name(id=name):
                return self._name(name)
            case ast.UnaryOp(op=ast.UAdd()):
                return self.number(node.operand)
            case ast.UnaryOp(op=ast.USub()):
                return multiply(self.number(node.operand), Term(lambda _: -1.0))
            case ast.BinOp(op=ast.Mult() | ast.Div()):
                left, right = self.number(node.left), self.number(node.right)
                return multiply(left, right, divide=isinstance(node.op, ast.Div))
            case ast.BinOp(op=ast.Pow()):
                return self._power(node.left, node.right)
            case ast.BinOp() if type(node.op) in _SAME_UNIT:
                left, right = self.number(node.left), self.number(node.right)
                return combine(_SAME_UNIT[type(node.op)], left, right)
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self._call(name, [self.number(argument) for argument in node.args])
        raise InputError(
            f"'{ast.unparse(node)}' is not arithmetic. Use names, numbers, + - * / ^ and "
            f"{', '.join(_FUNCTIONS)}."
        )

    def truth(self, node: ast.expr) -> Callable[[Values], Any]:
        match node:
            case ast.UnaryOp(op=ast.Not()):
                negated = self.truth(node.operand)
                return lambda values: np.logical_not(negated(values))
            case ast.BoolOp():
                parts = [self.truth(value) for value in node.values]
                join: np.ufunc = np.logical_and if isinstance(node.op, ast.And) else np.logical_or
            case ast.Compare() if all(type(op) in _COMPARISONS for op in node.ops):
                lefts = [node.left, *node.comparators[:-1]]
                parts = list(map(self._compare, node.ops, lefts, node.comparators))
                join = np.logical_and
            case _:
                written = ast.unparse(node)
                raise InputError(f"'{written}' is not a comparison. Write it like a <= b.")
        return lambda values: reduce(join, (part(values) for part in parts))

    def _compare(self, op: ast.cmpop, left: ast.expr, right: ast.expr) -> Callable[[Values], Any]:
        match (right, left) if isinstance(left, ast.Constant) else (left, right):
            case ast.Name(name), ast.Constant(str(text)) if (
                isinstance(op, ast.Eq | ast.NotEq) and name in self.scope.texts
            ):
                options = self.scope.texts[name]
                if options and text not in options:
                    raise InputError(f"{name} is never '{text}'. {nearest_hint(text, options)}")
                return lambda v: (np.asarray(v[name]) == text) == isinstance(op, ast.Eq)
        comparison = self.equal if isinstance(op, ast.Eq) else _COMPARISONS[type(op)]
        return combine(comparison, self.number(left), self.number(right)).evaluate

    def _name(self, name: str) -> Term:
        if (entry := self.scope.numbers.get(name)) is not None:
            return Term(lambda v: floats(v[name]), entry.unit, entry.difference)
        if name in self.scope.texts:
            raise InputError(f"'{name}' is text, not a number. Compare it like {name} == 'a'.")
        if name == "pi":
            return Term(lambda _: math.pi)
        hint = nearest_hint(name, [*self.scope.numbers, *self.scope.texts])
        raise InputError(f"'{name}' is not a name that can be used here. {hint}")

    def _power(self, base: ast.expr, exponent: ast.expr) -> Term:
        raised, times = self.number(base), pure_number(self.number(exponent), "an exponent")
        if not raised.unit:
            return Term(lambda v: np.power(raised.evaluate(v), times.evaluate(v)))
        if any(isinstance(node, ast.Name) for node in ast.walk(exponent)):
            raise InputError(f"{raised.unit} can be raised only to a fixed number, not a name.")
        return power(raised, float(Formula(times)({})))

    def _call(self, name: str, arguments: list[Term]) -> Term:
        if name not in _FUNCTIONS:
            raise InputError(f"'{name}' is not a function. {nearest_hint(name, _FUNCTIONS)}")
        if name in _EXTREMES and len(arguments) > 1:
            return reduce(lambda a, b: combine(_EXTREMES[name], a, b), arguments)
        if name in _EXTREMES or len(arguments) != 1:
            wanted = "two or more values" if name in _EXTREMES else "one"
            raise InputError(f"{name} takes {wanted}.")
        (argument,) = arguments
        if name == "sqrt":
            return power(argument, 0.5)
        if name == "abs":
            return replace(argument, evaluate=lambda v: np.abs(argument.evaluate(v)))
        pure = pure_number(argument, name)
        return Term(lambda v: _OF_PURE_NUMBERS[name](pure.evaluate(v)))
