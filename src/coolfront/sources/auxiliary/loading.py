"""Making the auxiliary solvers from a study's settings. What cannot work is refused before any run.

Errors are placed at the keys of the guide's section, or of `finer`.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from coolfront.data.observation import FINER
from coolfront.errors import EntryError, InputError, at_entry, nearest_hint, under_entry
from coolfront.problem.constant import Constant
from coolfront.problem.entries import Entries
from coolfront.problem.entry import explain
from coolfront.problem.problem import Problem
from coolfront.problem.response import Response
from coolfront.problem.units import Quantity
from coolfront.sources.auxiliary.declaration import declared, placed, trial_designs
from coolfront.sources.auxiliary.mapping import InputMap, check_outputs
from coolfront.sources.auxiliary.settings import GuideSettings
from coolfront.sources.auxiliary.solver import Auxiliary
from coolfront.sources.kinds import load_simulator
from coolfront.sources.simulator import Simulator, SimulatorSettings


def guide_solver(
    source: str,
    guide: GuideSettings,
    problem: Problem,
    reference: Simulator,
    settings: SimulatorSettings,
) -> Auxiliary:
    if guide.solver is not None:
        return _other_solver(source, problem, guide, reference.directory, reference.ignored)
    if not reference.is_automatic:
        raise InputError(
            "the study has no [simulator] for these `constants`. Name the guide's own."
        )
    for key in guide.model_fields_set & {"inputs", "outputs", "units"}:
        raise EntryError((key,), "the study's own solver needs none. Remove it.")
    with under_entry("constants"):
        return _own_solver(source, problem, reference, settings, guide.constants)


def finer_solver(
    problem: Problem, reference: Simulator, settings: SimulatorSettings
) -> Auxiliary | None:
    """Unless it is told to or not to, a built-in model checks the limits where that is cheap."""
    if isinstance(written := settings.finer, dict) and written:
        constants = {}
        for name, value in written.items():
            try:
                constants[name] = Constant.model_validate(value)
            except ValidationError as error:
                raise EntryError((name,), explain(error, Constant).reason) from error
        return _own_solver(FINER, problem, reference, settings, constants)
    if written is None and problem.limits and problem.variables and not problem.space.image:
        cases = product(trial_designs(problem), problem.scenarios)
        written = all(reference.refines_quickly(problem.solver_inputs(*case)) for case in cases)
    if written is None or written is False:
        return None
    if written is not True or not reference.input_names:
        raise InputError('give the constants of the finer mesh, as in { cell_size = "0.5 mm" }.')
    meshes = reference.mesh_study()
    if max(meshes) <= 1:
        raise InputError("the model has no finer mesh. Remove it.")
    finer = meshes[min(mesh for mesh in meshes if mesh > 1)]
    return _own_solver(FINER, problem, finer, settings, {})


def _own_solver(
    source: str,
    problem: Problem,
    simulator: Simulator,
    settings: SimulatorSettings,
    constants: Mapping[str, Constant],
) -> Auxiliary:
    """The reference with other constants. Errors are placed at the key of the constant."""
    known, converted = [*problem.every_constant, *simulator.input_names], {}
    for name, constant in constants.items():
        with at_entry(name):
            if name not in known and name not in problem.variables:
                add = " If the solver takes it, give the reference's value under [constants]."
                hint = nearest_hint(name, known) + add * (not simulator.input_names)
                raise InputError(f"'{name}' is not a constant of the study. {hint}")
            converted[name] = _like(constant, problem.every_constant.get(name))
    own = _with_constants(problem, converted, problem.measured)
    if constants and all(own.inputs({}, at) == problem.inputs({}, at) for at in problem.scenarios):
        raise InputError("these are the study's own values, so nothing would differ. Change one.")
    if constants:
        # With the study's rules and formulas, which are why a model may be given other names.
        whole = own.replacing(responses=problem.responses, rules=problem.rules)
        with placed({name: (name,) for name in constants}):
            own = own.replacing(constants=simulator.declare(whole).constants)
    return Auxiliary(source, own, simulator, settings, InputMap.of(problem, {}), True)


def _other_solver(
    source: str, problem: Problem, guide: GuideSettings, home: Path, ignored: tuple[Path, ...]
) -> Auxiliary:
    """A guide that names its solver."""
    settings = guide.solver or SimulatorSettings()
    with under_entry("inputs"):
        mapped = InputMap.of(problem, guide.inputs)
    with under_entry("outputs"):
        check_outputs(problem, guide.outputs)
    for name in guide.inputs.keys() & guide.constants.keys():
        raise EntryError(("constants", name), "it is also under `inputs`. Remove one.")
    is_a_command = "command" in settings.model_fields_set
    responses = {
        name: Response(
            **r.model_dump(include={"unit", "difference", "condition"}),
            output=guide.outputs.get(name, r.output),
        ).model_copy(update={"read": r.read} if is_a_command and name not in guide.outputs else {})
        for name, r in problem.measured.items()
    }
    with under_entry("constants"):
        own = _with_constants(problem, guide.constants, responses)
    names = {*own.variables, *own.every_constant, *guide.inputs}
    outputs = {response.source(name) for name, response in responses.items()}
    for name in guide.units.keys() - names - outputs:
        hint = nearest_hint(name, sorted(names | outputs))
        raise EntryError(("units", name), f"the guide has no such input or output. {hint}")
    placeholders = Entries(constants=dict.fromkeys(names, Constant(value=0)), responses=responses)
    with placed({}):
        simulator = load_simulator(settings, placeholders, home, ignored)
    if guide.units and simulator.input_names:
        raise EntryError(("units",), "a built-in model knows its own. Remove it.")
    found = {name: guide.units.get(name, unit) for name, unit in simulator.units.items()}
    simulator = replace(simulator, units=found)
    units = {name: unit for name, unit in guide.units.items() if name in names}
    solver = Auxiliary(source, own, simulator, settings, mapped, False, units)
    return declared(solver, guide) if simulator.input_names else _checked(solver, guide)


def _checked(solver: Auxiliary, guide: GuideSettings) -> Auxiliary:
    """A user's solver is known only by the `units` that are given for it."""
    with at_entry("units"):
        solver.inputs(trial_designs(solver.problem)[0], solver.problem.scenarios[0])
        for name, response in solver.problem.measured.items():
            unit = guide.units.get(response.source(name), "")
            try:
                Quantity(1.0, unit).to(response.unit, response.difference)
            except InputError as error:
                raise InputError(f"for the response {name}, {error}") from error
    return solver


def _like(constant: Constant, model: Constant | None) -> Constant:
    """In the unit that the study gives it, since a user's solver gets plain numbers."""
    if model is None:
        return constant
    if model.quantity.is_number != constant.quantity.is_number:
        raise InputError(f"it is {constant.value!r} here, but {model.value!r} in the study.")
    return model.model_copy(update={"value": constant.quantity.to(model.unit, model.difference)})


def _with_constants(
    problem: Problem, constants: Mapping[str, Constant], responses: Mapping[str, Response]
) -> Problem:
    """These constants hold at every condition. Errors are placed at the key of the constant."""
    for name in constants.keys() & {*problem.variables, *responses}:
        kind = "variable" if name in problem.variables else "response"
        raise EntryError((name,), f"it is a {kind} of the study, so it cannot be fixed. Remove it.")
    conditions = {
        condition: {name: entry for name, entry in overrides.items() if name not in constants}
        for condition, overrides in problem.conditions.items()
    }
    sections: dict[str, Any] = {"constants": {**problem.constants, **constants}, "rules": {}}
    return problem.replacing(**sections, conditions=conditions, responses=dict(responses))
