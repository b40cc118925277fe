"""A whole design problem.

Results are dicts of arrays, in the responses' units. A response's name is the key of its worst
value over the conditions, and `name@condition` that of its value at one of them.

A set of designs may be *augmented*: after the variables, it then has a column for each constant
with a tolerance, which says by how many tolerances that constant is off.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import Any, Self, TypeVar

import numpy as np
from pydantic import model_validator

from coolfront.arrays import Floats, Mask
from coolfront.errors import EntryError, InputError, at_entry
from coolfront.problem.checks import check_entries
from coolfront.problem.entries import Entries
from coolfront.problem.entry import Measured
from coolfront.problem.formulas.formula import Formula, Scope, compile_formula, names_in
from coolfront.problem.formulas.polynomial import Monomial
from coolfront.problem.formulas.rule import Rule
from coolfront.problem.response import Response
from coolfront.problem.service import Scenario, biased, corrected, scattered, tightest, worst
from coolfront.problem.space import Space
from coolfront.problem.variable import Variable

Results = Mapping[str, Floats]
T = TypeVar("T")

# A constant's offset in tolerances, as a surrogate's input. The range is wide, so that the effect
# of one tolerance is modelled as small and smooth.
_CONSTANT_OFF = Variable(range=[-3, 3])


class Problem(Entries):
    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        check_entries(self)
        space = self.augmented_space
        for name, response in self.measured.items():
            with at_entry("responses", name, "terms"):
                terms = [Monomial.parse(text, space) for text in response.terms or []]
                if len(set(terms)) < len(terms):
                    raise InputError("a term is listed twice. List each once.")
                used = {list(space.variables)[j] for term in terms for j in term.factors}
                if terms and self.limits and (left := sorted({*self.toleranced_constants} - used)):
                    raise InputError(f'{left[0]} has a tolerance, and no term. Add "{left[0]}".')
        _ = self.formulas, self._rules
        return self

    def replacing(self, **sections: Any) -> Self:
        """A copy that is checked anew. `model_copy` would keep what this one has cached."""
        kept = {key: getattr(self, key) for key in type(self).model_fields}
        return self.model_validate(kept | sections)

    @cached_property
    def space(self) -> Space:
        return Space(self.variables)

    @cached_property
    def toleranced_constants(self) -> list[str]:
        return [name for name in self.toleranced if name in self.constants]

    @cached_property
    def augmented_space(self) -> Space:
        """What the surrogates are functions of."""
        return Space(self.variables | dict.fromkeys(self.toleranced_constants, _CONSTANT_OFF))

    @property
    def goals(self) -> dict[str, Response]:
        return {name: r for name, r in self.responses.items() if r.goal}

    @property
    def targets(self) -> dict[str, Response]:
        return {name: r for name, r in self.goals.items() if r.target is not None}

    @property
    def limits(self) -> dict[str, Response]:
        return {name: r for name, r in self.responses.items() if r.is_limited}

    @property
    def measured(self) -> dict[str, Response]:
        """The responses that a solve returns: all but the formulas."""
        return {name: r for name, r in self.responses.items() if r.formula is None}

    @property
    def needs_corners(self) -> bool:
        """Whether a design has limits to meet across tolerances."""
        return bool(self.toleranced and self.limits)

    def measured_at(self, condition: str) -> dict[str, Response]:
        return {n: r for n, r in self.measured.items() if condition in self.keys_of(n)}

    @cached_property
    def deciding(self) -> dict[str, Response]:
        """The responses with a goal or a limit, and those in their formulas; all, if none has one.

        The others are *side* responses. They are shown and forecast, and judge no run: where one
        has no usable value, its result is NaN.
        """
        names = {*self.goals, *self.limits}
        for name in reversed(self.formulas):
            if name in names:
                names |= {*names_in(self.responses[name].formula or "")}
        return {n: r for n, r in self.responses.items() if n in names or not names}

    def decides(self, key: str) -> bool:
        return self.keys[key] in self.deciding

    @cached_property
    def fitted(self) -> dict[str, Response]:
        """The keys that have a surrogate: each measured response at each of its conditions."""
        return {key: r for name, r in self.measured.items() for key in self.keys_of(name).values()}

    @cached_property
    def keys(self) -> dict[str, str]:
        """Every key of a set of results, with the name of its response."""
        named = {name: name for name in self.responses}
        return named | {key: name for name in named for key in self.keys_of(name).values()}

    def keys_of(self, name: str) -> dict[str, str]:
        """The key of the response at each condition where it counts."""
        if (only := self.responses[name].condition) or not self.conditions:
            return {only or "": name}
        return {condition: f"{name}@{condition}" for condition in self.conditions}

    def at_condition(self, results: Mapping[str, T], condition: str) -> dict[str, T]:
        """By response name."""
        keys = {name: self.keys_of(name).get(condition) for name in self.responses}
        return {name: results[key] for name, key in keys.items() if key and key in results}

    @cached_property
    def formulas(self) -> dict[str, Formula]:
        """Each formula after those that it uses."""
        texts = {n: r.formula for n, r in self.responses.items() if r.formula is not None}
        uses = {}
        for name, text in texts.items():
            with at_entry("responses", name, "formula"):
                uses[name] = [used for used in names_in(text) if used in texts]
        try:
            order = list(TopologicalSorter(uses).static_order())
        except CycleError as error:
            loop = error.args[1]
            reason = f"it depends on itself ({' -> '.join(loop)}). Break the loop."
            raise EntryError(("responses", loop[0], "formula"), reason) from error
        inputs, formulas = self._input_scope, {}
        numbers: dict[str, Measured] = {**inputs.numbers, **self.responses}
        for name in order:
            response = self.responses[name]
            with at_entry("responses", name, "formula"):
                formula = compile_formula(texts[name], Scope(numbers, inputs.texts), response)
            kind = formula.term.difference if response.difference is None else response.difference
            numbers[name] = Measured(unit=formula.term.unit, difference=kind)
            formulas[name] = formula
        return formulas

    def unit_of(self, key: str) -> str:
        return self._units[self.keys.get(key, key)]

    def difference_of(self, key: str) -> bool | None:
        """Whether a response is a temperature difference, if that is known."""
        declared = self.responses[name := self.keys[key]].difference
        is_inferred = declared is None and name in self.formulas
        return self.formulas[name].term.difference if is_inferred else declared

    def augmented(self, designs: Floats) -> Floats:
        """Designs as the surrogates take them: augmented, and canonical."""
        lacking = len(self.augmented_space) - designs.shape[1]
        padded = np.hstack([designs, np.zeros((len(designs), lacking))]) if lacking else designs
        return self.augmented_space.canonical(padded)

    def offsets(self, scenarios: Iterable[Scenario]) -> Floats:
        """For each scenario, the sign by which it moves each entry that has a tolerance."""
        signs = [[dict(at.corner).get(name, 0) for name in self.toleranced] for at in scenarios]
        return np.array(signs, dtype=float).reshape(len(signs), len(self.toleranced))

    def every_corner(self, condition: str) -> list[Scenario]:
        ends = product(*([(name, -1), (name, 1)] for name in self.toleranced))
        return list(map(Scenario(condition).moved, ends))

    def displaced(self, designs: Floats, offsets: Floats) -> Floats:
        """Augmented designs, off by so many of each tolerance. Rows broadcast."""
        count = len(designs) if len(offsets) == 1 else len(offsets)
        shape = count, len(self.augmented_space)
        moved = np.array(np.broadcast_to(self.augmented(designs), shape))
        for (name, entry), offset in zip(self.toleranced.items(), offsets.T, strict=True):
            column = moved[:, list(self.augmented_space.variables).index(name)]
            column += offset * entry.half_width(column) if name in self.variables else offset
        return moved

    def complete(self, designs: Floats, measured: Results) -> dict[str, Floats]:
        """Every key, from the fitted ones, which have shape (..., designs). Any left out is NaN."""
        shape = np.broadcast_shapes((len(designs),), *(np.shape(v) for v in measured.values()))
        results = dict.fromkeys(self.fitted, np.broadcast_to(np.nan, shape)) | dict(measured)
        values = {c: self._numbers(designs, c) for c in self.condition_names}
        for name in [*self.measured, *self.formulas]:
            keys = self.keys_of(name)
            for condition, key in keys.items() if name in self.formulas else ():
                results[key] = np.broadcast_to(self.formulas[name](values[condition]), shape)
            results[name] = worst(self.responses[name], [results[key] for key in keys.values()])
            for condition, known in values.items():
                known[name] = results[keys.get(condition, name)]
        return {key: results[key] for key in self.keys}

    def rules_met(self, designs: Floats, exactly: bool = False) -> dict[str, Mask]:
        """A run may miss an equality by its rounding. A proposal meets it `exactly`."""
        met = {name: np.ones(len(designs), dtype=bool) for name in self.rules}
        for name, values, is_exempt in self._rule_cases(designs):
            rule = self._rules[name]
            met[name] &= (
                is_exempt | rule.holds_exactly(values) | (not exactly and rule.holds(values))
            )
        return met

    def rule_gaps(self, designs: Floats) -> Floats:
        """By how much the designs break each inequality of the rules: (inequalities, designs)."""
        with np.errstate(all="ignore"):
            gaps = [
                np.where(is_exempt, -np.inf, self._rules[name].gaps(values, len(designs)))
                for name, values, is_exempt in self._rule_cases(designs)
            ]
        return np.vstack([np.empty((0, len(designs))), *gaps])

    def _rule_cases(self, designs: Floats) -> Iterator[tuple[str, dict[str, Any], Mask]]:
        """Each rule at every condition, and at every corner of the tolerances that it mentions.

        A design is exempt from a rule that mentions one of its unused variables.
        """

        @cache
        def values(signs: tuple[float, ...], condition: str) -> dict[str, Any]:
            return self.input_values(self.displaced(designs, np.array([signs])), condition)

        unused = self.space.unused(designs)
        for name, rule in self._rules.items():
            is_exempt = unused @ np.isin(list(self.variables), rule.names)
            ends = ((-1.0, 1.0) if n in rule.names else (0.0,) for n in self.toleranced)
            for signs, condition in product(product(*ends), self.condition_names):
                yield name, values(signs, condition), is_exempt

    def obeys(self, designs: Floats, exactly: bool = False) -> Mask:
        met = [np.ones(len(designs), dtype=bool), *self.rules_met(designs, exactly).values()]
        return np.asarray(np.all(met, axis=0))

    def admits(self, designs: Floats, exactly: bool = False) -> Mask:
        """Which designs are inside the bounds and break no rule."""
        return self.space.allows(designs) & self.obeys(designs, exactly)

    def slacks(self, results: Results) -> dict[str, Floats]:
        """How far inside each limit: across the tolerances, where the results know that."""
        limits = self.limits.items()
        return {n: r.slack(results.get(scattered(n), results[n])) for n, r in limits}

    def tightest_of(self, *found: Mapping[str, float]) -> dict[str, float]:
        """By its `scattered` key, each limited response at its tightest over these runs' keys."""
        values = {
            name: [run[key] for run in found for key in self.keys_of(name).values() if key in run]
            for name in self.limits
        }
        return {scattered(n): float(tightest(self.limits[n], x)) for n, x in values.items() if x}

    def allowing_for(self, results: Results, errors: Results) -> dict[str, Floats]:
        """The results, judged as if each limited response were off by its error, the wrong way.

        A `margin` is room for such errors, so the larger of the two counts. Beside an error there
        may be a known bias, under the response's `biased` key, which is added first. A goal with a
        target gains what is under its `corrected` key.
        """
        judged = dict(results) | {
            name: results[name] + errors[key]
            for name in self.targets
            if (key := corrected(name)) in errors
        }
        for name in errors.keys() & self.responses:
            response, values = self.responses[name], results.get(scattered(name), results[name])
            values = values + errors.get(biased(name), 0)
            beyond = np.maximum(errors[name] - response.margin, 0)
            judged[scattered(name)] = tightest(response, [values - beyond, values + beyond])
        return judged

    def feasible(self, results: Results) -> Mask:
        """Which results meet every limit. One that is not a number meets none."""
        met = [slack >= 0 for slack in self.slacks(results).values()]
        known = [np.isfinite(x) for k, x in results.items() if self.keys.get(k) in self.deciding]
        return np.asarray(np.all([*met, *known], axis=0))

    def margin(self, results: Results, scales: Mapping[str, float]) -> Floats:
        """The thinnest slack over all limits, each divided by its scale; inf without limits."""
        slacks = [slack / scales[name] for name, slack in self.slacks(results).items()]
        unlimited = np.full(np.shape(next(iter(results.values()))), np.inf)
        return np.asarray(np.min([unlimited, *slacks], axis=0))

    def reaches_targets(self, results: Results) -> Mask:
        reached = [r.sign * results[name] <= r.least_cost for name, r in self.targets.items()]
        everywhere = np.ones(np.shape(next(iter(results.values()))), dtype=bool)
        return np.asarray(np.all([everywhere, *reached], axis=0))

    def costs(self, results: Results) -> Floats:
        """The goals as values to minimise, with shape (..., goals)."""
        return np.stack([r.sign * results[name] for name, r in self.goals.items()], axis=-1)

    @cached_property
    def _units(self) -> dict[str, str]:
        entries: dict[str, Measured] = {**self.variables, **self.every_constant, **self.responses}
        units = {name: entry.unit for name, entry in entries.items()}
        return units | {name: formula.term.unit for name, formula in self.formulas.items()}

    @cached_property
    def _rules(self) -> dict[str, Rule]:
        rules = {}
        for name, text in self.rules.items():
            with at_entry("rules", name):
                if results := [used for used in names_in(text) if used in self.responses]:
                    raise InputError(
                        f"a rule is checked before the run, so it cannot use '{results[0]}'. "
                        "Give that response a `min` or `max` instead."
                    )
                rules[name] = Rule.of(text, self._input_scope)
        return rules

    @property
    def _input_scope(self) -> Scope:
        variables = self.space.numeric.variables
        numbers: dict[str, Measured] = {n: v for n, v in variables.items() if not v.choices}
        numbers |= {n: c for n, c in self.every_constant.items() if c.quantity.is_number}
        texts = {n: v.choices for n, v in variables.items() if v.choices}
        texts |= {n: [] for n, c in self.every_constant.items() if isinstance(c.value, str)}
        return Scope(numbers, texts)

    def input_values(self, designs: Floats, condition: str) -> dict[str, Any]:
        """An unused variable is 0 or no text, as a blank cell is to a spreadsheet."""
        values, unused = self._numbers(designs, condition), self.space.unused(designs)
        for j, (name, variable) in enumerate(self.variables.items()):
            if variable.choices:
                chosen = np.array(variable.choices)[designs[:, j].astype(int)]
                values[name] = np.where(unused[:, j], "", chosen)
        return values

    def _numbers(self, designs: Floats, condition: str) -> dict[str, Any]:
        """Without the choices, which only a rule can use."""
        values = {name: constant.value for name, constant in self.constants_at(condition).items()}
        variables, unused = self.augmented_space.variables.items(), self.space.unused(designs)
        for j, (column, (name, variable)) in enumerate(zip(designs.T, variables, strict=False)):
            column = column.astype(variable.dtype, copy=False)
            if name in self.constants:
                values[name] += column * self.constants[name].half_width(float(values[name]))
            elif not variable.choices:
                values[name] = np.where(unused[:, j], 0.0, column)
        return values


def spreads(results: Results) -> dict[str, float]:
    """A scale for each response that does not depend on its unit's size or zero."""
    return {name: float(np.ptp(values)) or 1.0 for name, values in results.items()}
