"""One simulation, outside the study's store and budget."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from coolfront.data.run import Run
from coolfront.data.store import Store
from coolfront.errors import EntryError, InputError, SolverError, nearest_hint
from coolfront.execution.executor import Executor, open_executor
from coolfront.execution.job import Job
from coolfront.geometry.drawings import write_drawings
from coolfront.geometry.family import outlines_of
from coolfront.physics.model import Accuracy
from coolfront.problem.constant import Constant
from coolfront.problem.formulas.formula import names_in
from coolfront.problem.problem import Problem
from coolfront.problem.quantities import Quantities, output
from coolfront.problem.service import Scenario
from coolfront.problem.units import Quantity, convert
from coolfront.problem.variable import Anchors, Variable
from coolfront.processes.folder import OWN_FILES, failure_with_log
from coolfront.processes.outcome import Outcome
from coolfront.report.pictures import drawn_folder
from coolfront.sources.stored.changes import Changes
from coolfront.sources.stored.setup import Setup
from coolfront.sources.stored.solver_units import SolverUnits
from coolfront.study.assignments import read_value
from coolfront.study.convergence import Convergence
from coolfront.study.running.decks import handed_to_solver
from coolfront.study.spec import StudySpec

_NO_DESIGN = np.empty((1, 0))


@dataclass(frozen=True)
class Simulation:
    inputs: dict[str, Quantity]
    results: dict[str, Quantity]
    folder: Path
    files: list[Path]
    convergence: dict[str, Convergence]
    accuracy: Accuracy | None  # of a built-in model, with each band in its result's unit

    def to_json(self) -> dict[str, Any]:
        studied = {name: asdict(found) for name, found in self.convergence.items()}
        return {
            "results": {name: result.value for name, result in self.results.items()},
            "units": {name: result.unit for name, result in self.results.items()},
            "inputs": {name: given.value for name, given in self.inputs.items()},
            "files": [str(file) for file in self.files],
            **(asdict(self.accuracy) if self.accuracy else {}),
        } | ({"mesh_study": studied} if studied else {})


def simulate(
    spec: StudySpec,
    settings: Mapping[str, object],
    out: Path,
    mesh_study: bool,
    condition: str | None = None,
    folder: Path | None = None,
) -> Simulation:
    """Variables that are not set take the middle of their range, or their first choice.

    Unless they are named, the condition is the first and the folder a new one.
    """
    if not spec.simulator.is_automatic:
        reason = 'there is none to run. Add one, like model = "cold_plate".'
        raise EntryError(("simulator",), reason)
    condition = spec.problem.condition_named(condition)
    fixed = _with_everything_fixed(spec, settings, condition)
    problem, simulator = _without_unused(spec.problem, fixed.problem), fixed.simulator
    if broken := [name for name, met in problem.rules_met(_NO_DESIGN).items() if not met[0]]:
        raise EntryError(("rules", broken[0]), "this design breaks the rule. Change it with --set.")
    numbered = (out.resolve() / f"simulations/{n:04}" for n in count(1))
    folder = folder or next(path for path in numbered if not path.exists())
    records, setup = Store.read(out), Setup(problem, simulator)
    job = fixed.job({}, folder, units=SolverUnits.of(Changes(fixed.setup(), records)))
    jobs: dict[float, Job] = {1: replace(job, pictures=True)}
    for mesh, other in simulator.mesh_study().items() if mesh_study else ():
        jobs.setdefault(mesh, replace(job, simulator=other, folder=folder / f"mesh{mesh}"))
    with handed_to_solver(spec, records), open_executor(simulator, None, 1, None) as executor:
        outcomes = {mesh: _solved(executor, each, setup) for mesh, each in jobs.items()}
    solved = {mesh: _results(outcome, setup) for mesh, outcome in outcomes.items()}
    here = spec.problem.at_condition(spec.problem.keys, condition)
    elsewhere = spec.problem.responses.keys() - here
    results = {name: found for name, found in solved[1].items() if name not in elsewhere}
    convergence = {
        name: Convergence.of({mesh: found[name].value for mesh, found in solved.items()})
        for name, result in results.items()
        if mesh_study and result.is_number
    }
    files = [folder / file for file in outcomes[1].files]
    accuracy = _accuracy(job, outcomes[1], problem, results)
    return Simulation(fixed.problem.inputs({}), results, folder, files, convergence, accuracy)


def show_run(
    spec: StudySpec, run: Run, out: Path, mesh_study: bool, condition: str | None
) -> Simulation:
    """A built-in model solves it again to draw it. A user's solver is not made to repeat a run."""
    problem, scenario = spec.problem, Scenario(spec.problem.condition_named(condition))
    folder, solve = (
        out.resolve() / drawn_folder(problem, run, scenario),
        run.observations.get(scenario),
    )
    if spec.simulator.is_built_in or mesh_study:
        settings = {name: value for name, value in run.design.items() if value is not None}
        unruled = replace(spec, written={**spec.written, "rules": {}})  # it has been made already
        drawn = simulate(unruled, settings, out, mesh_study, condition, folder)
        spec.simulator.export(problem.solver_inputs(run.design, scenario), folder)
        return replace(drawn, files=_files_in(folder))
    files = []
    if solve and solve.folder:
        folder = out.resolve() / solve.folder
        files = _files_in(folder)
    for shape in (value for value in run.design.values() if isinstance(value, Anchors)):
        folder.mkdir(parents=True, exist_ok=True)
        files += write_drawings(folder, outlines_of(shape))
    if not files:
        raise InputError(
            f"Run {run.id} has no pictures or drawings. A built-in model draws its runs, and "
            "your own solver can leave PNG or JPEG files in a run's folder."
        )
    found = problem.at_condition(run.known(problem), scenario.condition)
    results = {name: Quantity(value, problem.unit_of(name)) for name, value in found.items()}
    inputs = problem.inputs(run.design, scenario)
    return Simulation(inputs, results, folder, list(dict.fromkeys(files)), {}, None)


def _files_in(folder: Path) -> list[Path]:
    return [
        file for file in sorted(folder.glob("*")) if file.is_file() and file.name not in OWN_FILES
    ]


def _solved(executor: Executor, job: Job, setup: Setup) -> Outcome:
    job.folder.mkdir(parents=True, exist_ok=True)
    for name in OWN_FILES:  # those of an earlier solve would be taken for this one's
        (job.folder / name).unlink(missing_ok=True)
    executor.submit(job)
    while (ended := executor.collect(patience=0.1)) is None:
        pass
    outcome = ended[1]
    _, unread = setup.read(outcome.outputs)
    if failure := outcome.failure or unread:
        raise SolverError(f"The run failed: {failure_with_log(failure, job.folder)}")
    return outcome


def _results(outcome: Outcome, setup: Setup) -> dict[str, Quantity]:
    problem, (measured, _) = setup.problem, setup.read(outcome.outputs)
    responses = problem.complete(_NO_DESIGN, {name: np.array([v]) for name, v in measured.items()})
    read = {response.read.key for response in problem.responses.values() if response.read}
    results = {name: value for name, value in outcome.outputs.items() if name not in read}
    return results | {name: output(v[0], problem.unit_of(name)) for name, v in responses.items()}


def _accuracy(job: Job, outcome: Outcome, problem: Problem, results: Quantities) -> Accuracy | None:
    inputs = job.simulator.resolve(job.inputs)
    found = job.simulator.accuracy(outcome.fingerprint or "", inputs, outcome.outputs)
    if found is None:
        return None
    sources = {name: name for name in results if name not in problem.responses}
    sources |= {name: r.source(name) for name, r in problem.measured.items() if name in results}
    bands = {
        name: convert(found.bands[key], outcome.outputs[key].unit, results[name].unit, True)
        for name, key in sources.items()
        if key in found.bands
    }
    return replace(found, bands=bands)


def _without_unused(study: Problem, fixed: Problem) -> Problem:
    """With formulas and rules that treat the design's unused variables as the study does."""
    values = {name: constant.value for name, constant in fixed.constants.items()}
    blanks = {
        name: constant.model_copy(update={"value": "" if study.variables[name].choices else 0})
        for name in study.space.unused_in(values)
        if (constant := fixed.constants.get(name))
    }
    rules = {name: text for name, text in fixed.rules.items() if not blanks.keys() & names_in(text)}
    return fixed.replacing(constants=fixed.constants | blanks, rules=rules)


def _with_everything_fixed(
    spec: StudySpec, settings: Mapping[str, object], condition: str
) -> StudySpec:
    """The same study with each variable and setting turned into a constant."""
    problem, simulator, own = spec.problem, spec.simulator, spec.problem.constants_at(condition)
    entries: dict[str, Variable | Constant] = {**problem.variables, **own}
    known = [*entries, *simulator.input_names]
    constants: dict[str, Any] = {n: c.model_dump(exclude={"tolerance"}) for n, c in own.items()}
    for name, variable in problem.variables.items():
        constants[name] = {"value": variable.decode(variable.stand_in)}
        constants[name] |= variable.model_dump(include={"unit", "difference"})
    for name, written in settings.items():
        if name not in known:
            raise InputError(f"'{name}' is not an input of this study. {nearest_hint(name, known)}")
        value = read_value(name, written, entries.get(name))
        constants[name] = constants[name] | {"value": value} if name in entries else value
    for name, variable in problem.variables.items():
        for key, derived in variable.derived_inputs(constants[name]["value"]).items():
            constants[key] = {"value": derived.value}
            if key in simulator.input_names:  # which then takes that in place of the variable
                constants[key] = settings.get(key, constants[key])
                del constants[name]
    values = {n: c.get("value") if isinstance(c, dict) else c for n, c in constants.items()}
    for name in simulator.ignored_inputs(values) - {*settings, *problem.names_used()}:
        del constants[name]  # other solves of the study may use it
    unfitted = ("terms", "surrogate", "condition")  # this is one solve, and nothing is fitted
    responses = {
        name: {key: value for key, value in response.items() if key not in unfitted}
        for name, response in spec.written.get("responses", {}).items()
    }
    emptied: dict[str, Any] = {
        key: {} for key in ("variables", "conditions", "search", "training", "guides")
    }
    written = {**spec.written, **emptied, "constants": constants, "responses": responses}
    return StudySpec.of(written, replace(spec.origin, text="") if settings else spec.origin)
