"""A built-in model as a guide, checked against what it declares."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from coolfront.errors import EntryError, InputError, nearest_hint
from coolfront.problem.constant import Constant
from coolfront.problem.entries import Entries
from coolfront.problem.problem import Problem
from coolfront.problem.space import Design
from coolfront.sources.auxiliary.settings import GuideSettings
from coolfront.sources.auxiliary.solver import Auxiliary

# A guide is tried on so many designs before any run. It has to accept one of them.
_TRIAL_DESIGNS = 24


def declared(solver: Auxiliary, guide: GuideSettings) -> Auxiliary:
    """With the responses that it covers, and the units of the numbers that have none."""
    problem, simulator = solver.problem, solver.simulator
    for section, names in (("inputs", guide.inputs), ("constants", guide.constants)):
        for name in names.keys() - simulator.input_names:
            hint = nearest_hint(name, simulator.input_names)
            raise EntryError((section, name), f"the model has no such input. {hint}")
    if not solver.columns:
        raise InputError(
            f"the model has none of the study's variables ({', '.join(problem.variables)}). Map "
            f'them, as in inputs = {{ its_name = "{next(iter(problem.variables))}" }}. Its inputs '
            f"are: {', '.join(simulator.input_names)}."
        )
    covered = {
        name: response
        for name, response in problem.measured.items()
        if name in guide.outputs or response.source(name) in simulator.output_names
    }
    if not covered:
        raise InputError(
            f"the model has none of the study's responses ({', '.join(problem.measured)}). Map "
            f'them, as in outputs = {{ {next(iter(problem.measured))} = "its_name" }}. Its '
            f"outputs are: {', '.join(simulator.output_names)}."
        )
    places = {name: ("inputs", name) for name in simulator.input_names}
    places |= {name: ("constants", name) for name in guide.constants}
    # A response may share its name with an input of the model, as a flow rate does.
    outputs = {
        f"{n} ": r.model_copy(update={"output": r.source(n), "condition": None})
        for n, r in covered.items()
    }
    places |= {f"{name} ": ("outputs", name) for name in covered}
    units: dict[str, str] = {}
    refusals = []
    for design in trial_designs(problem):
        given = solver.inputs(design, problem.scenarios[0])
        ignored = simulator.ignored_inputs({name: each.value for name, each in given.items()})
        constants = {
            n: Constant(value=q.value, unit=q.unit) for n, q in given.items() if n not in ignored
        }
        try:
            with placed(places):
                entries = simulator.declare(Entries(constants=constants, responses=outputs))
        except InputError as refusal:
            refusals.append(refusal)
            continue
        units |= {name: c.unit for name, c in entries.constants.items() if not given[name].unit}
    if len(refusals) == _TRIAL_DESIGNS:
        raise refusals[0]
    responses = {
        name: entries.responses[f"{name} "].model_copy(update={"condition": r.condition})
        for name, r in covered.items()
    }
    return replace(solver, problem=problem.replacing(responses=responses), units=units)


def trial_designs(problem: Problem) -> list[Design]:
    coordinates = np.random.default_rng(0).random((_TRIAL_DESIGNS, len(problem.space)))
    return list(map(problem.space.decode, problem.space.from_unit_cube(coordinates)))


@contextmanager
def placed(places: Mapping[str, tuple[str, ...]]) -> Iterator[None]:
    """Move an error from an entry of the solver's own to the key of the guide that gave it."""
    try:
        yield
    except EntryError as error:
        section, *keys = error.keys
        own = tuple(keys) if section == "simulator" else places.get(keys[0] if keys else "")
        raise (InputError(str(error)) if own is None else EntryError(own, error.reason)) from error
