"""A guess at the role of each column of a table: variable, constant, response or none."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

import numpy as np

from coolfront.arrays import Floats
from coolfront.errors import InputError, at_entry
from coolfront.problem.images import ImageVariable
from coolfront.problem.variable import Variable
from coolfront.studyfile.candidates import EMPTY, Candidate, Unvarying, counts_rows, kind_of
from coolfront.studyfile.dependence import Dependence, resemble
from coolfront.studyfile.inputs import InputSearch
from coolfront.studyfile.signs import Signs, column_signs
from coolfront.studyfile.vocabulary import is_a_dimension, is_a_record, is_a_result, is_derived
from coolfront.studyfile.weights import Weights
from coolfront.tables import Column, Table
from coolfront.wording import amount

Role = Literal["variable", "constant", "response", "label", "unused"]

_MOST_WEIGHED = 40  # columns; the others look too much like results
_MOST_ALIKE = 6
_DOUBT = 0.02  # the probability of the other role, from which it is worth a question
_AIMED = -4.0  # a goal or a limit is seldom set on an input
_COMPUTED = 0.5  # nats for each row: the least evidence for leaving a column out as computed
_MOST_SOURCES = 3


@dataclass
class Guess:
    """`ignored` says why each other column was passed over. `label` names the runs. The columns
    in `doubts` may be variables though they were not taken as such, or the reverse.
    """

    variables: dict[Column, Variable] = field(default_factory=dict)
    constants: dict[Column, float | str] = field(default_factory=dict)
    responses: list[Column] = field(default_factory=list)
    ignored: dict[Column, str] = field(default_factory=dict)
    label: Column | None = None
    doubts: list[Column] = field(default_factory=list)

    def role_of(self, column: Column) -> Role:
        roles: dict[Role, Collection[Column | None]] = {
            "variable": self.variables,
            "constant": self.constants,
            "response": self.responses,
            "label": [self.label],
        }
        return next((role for role, columns in roles.items() if column in columns), "unused")


def as_told(table: Table, roles: Mapping[Column, Role], guessed: Guess) -> Guess:
    """With the roles that a user gives. An error's keys are the column's place and "role"."""
    found = Guess()
    for column, role in roles.items():
        with at_entry(str(column.index), "role"):
            if role == "variable":
                found.variables[column] = _as_variable(table, column)
            elif role == "constant":
                found.constants[column] = _as_constant(table, column)
            elif role == "unused":
                found.ignored[column] = guessed.ignored.get(column, "left out")
            elif role == "label":
                if found.label is not None:
                    raise InputError(f"'{found.label.name}' names the runs already.")
                found.label = column
            elif table.is_numeric(column):
                found.responses.append(column)
            else:
                raise InputError(f"'{column.name}' is text, and a response is a number.")
    return found


def _as_variable(table: Table, column: Column) -> Variable:
    kind = kind_of(table, column, [column], is_named=True)
    assert isinstance(kind, Candidate | ImageVariable)  # as it is named
    return kind.as_variable() if isinstance(kind, Candidate) else kind


def _as_constant(table: Table, column: Column) -> float | str:
    cells = table.numbers(column) if table.is_numeric(column) else table.cells(column)
    values = {x for x in cells if isinstance(x, str) or (x is not None and np.isfinite(x))} - {""}
    if len(values) != 1:
        raise InputError(f"'{column.name}' has {len(values)} different values, and a constant one.")
    return values.pop()


def guess(
    table: Table,
    variables: Collection[Column] = (),
    aimed: Collection[Column] = (),
    answers: Mapping[Column, bool] | None = None,
) -> Guess:
    """Given `variables` are the only ones. `aimed` columns have a goal or a limit. `answers` say
    of single columns whether they are variables.
    """
    kinds = {c: kind_of(table, c, variables, c in variables or c in aimed) for c in table.columns}
    candidates = [kind for kind in kinds.values() if isinstance(kind, Candidate)]
    inputs = set(variables)
    computed: dict[Column, str] = {}
    doubts: list[Column] = []
    if candidates and table.rows:
        has_image = any(isinstance(kind, ImageVariable) for kind in kinds.values())
        settled = {c: c in variables for c in kinds} if variables else answers or {}
        inputs, computed, doubts = _weigh(candidates, aimed, settled, has_image)
    found = Guess(doubts=doubts)
    is_a_plan = all(c.column in inputs or c.counts_rows or not len(c.known) for c in candidates)
    for column, kind in kinds.items():
        if isinstance(kind, ImageVariable):
            found.variables[column] = kind
        elif kind == EMPTY and is_a_plan and (column.unit or is_a_result(column)):
            found.responses.append(column)
        elif isinstance(kind, str):
            found.ignored[column] = kind
        elif isinstance(kind, Unvarying):
            # What stands among the results is probably one that has not changed yet.
            is_among_inputs = not found.responses or any(c.index > column.index for c in inputs)
            before = [c.column for c in candidates if c.column.index < column.index]
            is_among_inputs |= bool(before) and before[-1] in inputs
            if kind.may_be_an_input and (is_among_inputs or is_a_dimension(column)):
                found.constants[column] = kind.value
            else:
                found.ignored[column] = f"always {amount(kind.value, digits=6)}"
        elif column in inputs:
            found.variables[column] = kind.as_variable()
        elif column in aimed or not (why := computed.get(column) or _why_no_response(kind)):
            found.responses.append(column)
        else:
            found.ignored[column] = why
    counters = (column for column in found.ignored if counts_rows(table, column))
    if (label := table.label or next(counters, None)) in found.ignored:
        found.label = label
        del found.ignored[label]
    return found


def _weigh(
    candidates: list[Candidate],
    aimed: Collection[Column],
    settled: Mapping[Column, bool],
    has_image: bool,
) -> tuple[set[Column], dict[Column, str], list[Column]]:
    """The inputs, the columns computed from them, and the columns in doubt."""
    weights = Weights.of(candidates)
    evidence = np.array(column_signs(candidates)) @ weights.column
    for index, candidate in enumerate(candidates):
        evidence[index] += _AIMED * (candidate.column in aimed)
        if (is_input := settled.get(candidate.column)) is not None:
            evidence[index] = np.inf if is_input else -np.inf
    kept = _worth_weighing(candidates, evidence)
    weighed = [candidates[index] for index in kept]
    dependence = Dependence(weighed)
    search = InputSearch(Signs(weighed, dependence), weights, evidence[kept], has_image)
    inputs, probabilities = search.best()
    columns = [candidate.column for candidate in weighed]
    doubts = [c for i, c in enumerate(columns) if abs(probabilities[i] - (i in inputs)) >= _DOUBT]
    return {columns[i] for i in inputs}, _computed(weighed, sorted(inputs), dependence), doubts


def _worth_weighing(candidates: list[Candidate], evidence: Floats) -> list[int]:
    """The likeliest inputs, but few of any family of look-alikes, such as probes in one part.

    A large family would elect one of its own, which explains the others best.
    """
    alike = resemble([candidate.values for candidate in candidates])
    most = max(_MOST_WEIGHED, int(np.isposinf(evidence).sum()) + 1)
    kept: list[int] = []
    for index in np.argsort(-evidence, kind="stable").tolist():
        if evidence[index] == np.inf or alike[index, kept].sum() < _MOST_ALIKE:
            kept.append(index)
    return sorted(kept[:most])


def _computed(
    candidates: list[Candidate], inputs: list[int], dependence: Dependence
) -> dict[Column, str]:
    """A result follows from the inputs too, so only its name and place can show that a column is
    part of the design. Any other stays a response, which does no harm.
    """
    others = [index for index in range(len(candidates)) if index not in inputs]
    among = [candidates[i].column for i in others if inputs and inputs[0] < i < inputs[-1]]
    stand_together = all(is_a_dimension(column) or is_derived(column) for column in among)
    computed = {}
    for index in others:
        column = candidates[index].column
        is_design = is_derived(column) or (stand_together and column in among)
        if is_design and (sources := _sources(index, inputs, dependence)):
            names = ", ".join(candidates[source].column.name for source in sources)
            computed[column] = f"computed from {names}"
    return computed if len(computed) < len(others) else {}


def _sources(column: int, inputs: list[int], dependence: Dependence) -> tuple[int, ...]:
    """The few inputs that determine the column, if there are any."""
    best: tuple[int, ...] = ()
    most = _COMPUTED * dependence.rows[column]
    for _ in range(_MOST_SOURCES):
        grown = [*combinations(inputs, 1), *combinations(inputs[:12], 2)]
        for subset in [tuple(sorted({*best, new})) for new in inputs] if best else grown:
            if (evidence := dependence.on(frozenset(subset))[column]) > most:
                best, most = subset, evidence
        if best and dependence.is_lookup(frozenset(best))[column]:
            break
    return best


def _why_no_response(candidate: Candidate) -> str | None:
    if candidate.counts_rows or is_a_record(candidate.column):
        return "bookkeeping"
    return "text that does not look chosen" if candidate.choices else None
