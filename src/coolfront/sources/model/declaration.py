"""A study's entries, checked against what a built-in model declares."""

from typing import Any, TypeVar

import numpy as np
from pydantic import ValidationError

from coolfront.errors import EntryError, InputError, at_entry, nearest_hint
from coolfront.physics.model import OnlyWith, Unit
from coolfront.problem.checks import check_entries
from coolfront.problem.entries import Entries
from coolfront.problem.entry import Measured, explain
from coolfront.problem.images import OUTLINES, Shape
from coolfront.problem.service import Scenario
from coolfront.problem.units import Quantity, conversion
from coolfront.sources.model.inputs import ModelInputs, is_difference

M = TypeVar("M", bound=Measured)

# Unit coordinates at which each variable is tried against the model: the ends, and between levels.
_TRIAL_POINTS = np.array([0.0, 0.137, 0.371, 0.613, 0.859, 1.0])


def declare(inputs: ModelInputs, entries: Entries) -> Entries:
    """Check the entries' names and units against the model, and fill in the units left out."""
    used = entries.names_used()
    sections: dict[str, dict[str, Any]] = {"conditions": {}, "responses": dict(entries.responses)}
    for section in ("variables", "constants"):
        written = getattr(entries, section).items()
        sections[section] = {n: _declared(inputs, e, (section, n), used) for n, e in written}
    units = {name: constant.unit for name, constant in sections["constants"].items()}
    for condition, overrides in entries.conditions.items():
        sections["conditions"][condition] = own = {}
        for name, entry in overrides.items():
            # A bare number is in the unit that the constant has under [constants].
            with_unit = entry.model_copy(update={"unit": entry.unit or units.get(name, "")})
            own[name] = _declared(inputs, with_unit, ("conditions", condition, name), used)
    for name, response in entries.responses.items():
        if response.formula is None:
            with at_entry("responses", name):
                unit = _output_unit(inputs, response.output or name)
                sections["responses"][name] = _with_unit(response, unit)
    for name in (entries.variables.keys() & inputs.model.case.model_fields.keys()) - used:
        sections["variables"][name] = _where_it_applies(inputs, name, sections["variables"])
    declared = entries.model_copy(update=sections)
    check_entries(declared)
    for scenario in declared.scenarios:
        _check_values(inputs, declared, scenario)
    _check_relevance(inputs, declared, used)
    return declared


def _declared(inputs: ModelInputs, entry: M, keys: tuple[str, ...], used: set[str]) -> M:
    fields, name = inputs.model.case.model_fields, keys[-1]
    with at_entry(*keys):
        if isinstance(entry, Shape):
            if OUTLINES not in fields:
                raise InputError(f'the {inputs.name} model takes no shape. Use model = "fins".')
        elif name in fields:
            is_count = fields[name].annotation is int
            if is_count and getattr(entry, "tolerance", None):
                raise InputError("the model counts it, so it has no `tolerance`. Remove that.")
            given = getattr(entry, "choices", None) or getattr(entry, "value", 0)
            if inputs.is_tabulated(name) and not Quantity(given).is_number:
                return entry  # each of its columns has a unit of its own
            return _with_unit(entry, inputs.unit_of(name))
        elif name not in used:
            raise InputError(
                f"the {inputs.name} model has no such input, and no formula or rule uses it. "
                f"{nearest_hint(name, fields)}"
            )
    return entry


def _where_it_applies(inputs: ModelInputs, name: str, variables: dict[str, Any]) -> Any:
    """The variable, `unused_if` another one makes a choice with which the model ignores it."""
    causes = {}
    for need in inputs.model.case.model_fields[name].metadata:
        if isinstance(need, OnlyWith) and need.name in variables:
            choices = variables[need.name].choices or []
            if 0 < len(others := [x for x in choices if x not in need.values]) < len(choices):
                causes[need.name] = others
    own = variables[name]
    return own.model_copy(update={"unused_if": own.unused_if or causes or None})


def _check_relevance(inputs: ModelInputs, entries: Entries, used: set[str]) -> None:
    """Refuse an input that every solve which is given it would ignore."""
    fields = inputs.model.case.model_fields
    places: dict[tuple[str, ...], list[str]] = {
        (section, name): entries.condition_names
        for section in ("variables", "constants")
        for name in getattr(entries, section)
    }
    for condition, overrides in entries.conditions.items():
        places |= {("conditions", condition, name): [condition] for name in overrides}
    for keys, conditions in places.items():
        for need in fields[keys[-1]].metadata if keys[-1] in fields.keys() - used else ():
            if not isinstance(need, OnlyWith):
                continue
            default = fields[need.name].default
            found = [x for at in conditions for x in _choices(entries, need.name, at) or [default]]
            if set(need.values).isdisjoint(found):
                wanted = " or ".join(f'"{value}"' for value in need.values)
                raise EntryError(
                    keys,
                    f"the model uses it only with {need.name} = {wanted}, and {need.name} is "
                    f'"{found[0]}". Set {need.name} = {wanted}, or remove {keys[-1]}.',
                )


def _choices(entries: Entries, name: str, condition: str) -> list[Any]:
    """The values that the study gives an input at a condition."""
    if name in entries.variables:
        return list(entries.variables[name].choices or [])
    constant = entries.constants_at(condition).get(name)
    return [constant.value] if constant else []


def _check_values(inputs: ModelInputs, entries: Entries, scenario: Scenario) -> None:
    """Refuse a value that the model never takes, and a study in which no trial is a case."""
    rng = np.random.default_rng(0)
    columns = {
        name: [v.decode(x) for x in v.from_unit_cube(rng.permutation(np.tile(_TRIAL_POINTS, 20)))]
        for name, v in entries.variables.items()
    }
    for name, variable in entries.variables.items():
        columns[name][: len(variable.choices or [])] = variable.choices or []
    rows = zip(*columns.values(), strict=False)
    trials = [dict(zip(columns, row, strict=True)) for row in rows] or [{}]
    refusals = []
    for design in trials:
        try:
            inputs.case(entries.solver_inputs(design, scenario))
        except ValidationError as error:
            refusals.append(refusal := explain(error, inputs.model.case))
            if not refusal.keys:
                continue
            section = "variables" if refusal.keys[0] in design else "constants"
            is_count = error.errors()[0]["type"] == "int_from_float" and section == "variables"
            fix = " Give it `levels`, or `step = 1`." if is_count else ""
            is_overridden = refusal.keys[0] in entries.conditions.get(scenario.condition, {})
            place = ("conditions", scenario.condition) if is_overridden else (section,)
            raise EntryError((*place, *refusal.keys), refusal.reason + fix) from error
    if len(refusals) == len(trials):
        keys = ("conditions", scenario.condition) if scenario.condition else ("simulator", "model")
        raise EntryError(keys, refusals[0].reason)


def _output_unit(inputs: ModelInputs, name: str) -> Unit:
    if name not in inputs.model.outputs:
        hint = nearest_hint(name, inputs.model.outputs)
        raise InputError(f"the {inputs.name} model has no output '{name}'. {hint}")
    return inputs.model.outputs[name]


def _with_unit(entry: M, declared: Unit) -> M:
    difference, usual = is_difference(declared.solver), declared.bare or declared.solver
    if None not in (difference, entry.difference) and difference != entry.difference:
        kind = "a temperature difference" if difference else "a temperature, not a difference"
        raise InputError(f"the model says that this is {kind}. Remove `difference`.")
    if isinstance(text := getattr(entry, "value", None), str | bool) and declared.solver:
        raise InputError(f'{text!r} is not a number. Write it like "5 {usual}".')
    try:
        conversion(entry.unit, declared.solver or "1", difference)
    except InputError as error:
        wanted = f"a unit like {usual}" if declared.solver else "no unit"
        raise InputError(f"the unit is {entry.unit}, but the model needs {wanted}.") from error
    return entry.model_copy(update={"unit": entry.unit or usual, "difference": difference})
