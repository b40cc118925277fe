"""A solver beside the reference, which is given the study's designs in its own terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from coolfront.data.observation import Observation
from coolfront.errors import at_entry
from coolfront.problem.problem import Problem
from coolfront.problem.quantities import Quantities
from coolfront.problem.service import Scenario
from coolfront.problem.space import Design
from coolfront.problem.units import Quantity
from coolfront.sources.auxiliary.mapping import InputMap
from coolfront.sources.simulator import Simulator, SimulatorSettings


@dataclass(frozen=True)
class Auxiliary:
    """`problem` is the study's, with this solver's constants and with the responses that it covers.

    `units` are those of inputs that it takes in another unit than the study's, or in any at all.
    It `is_the_reference` if it is the study's own solver, with other settings.
    """

    source: str
    problem: Problem
    simulator: Simulator
    settings: SimulatorSettings
    mapped: InputMap
    is_the_reference: bool
    units: Mapping[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> tuple[int, ...]:
        """Those of an augmented design that reach it."""
        names = self.simulator.input_names or self.mapped.problem.augmented_space.variables
        passed = {*names} - {*self.mapped.renamed, *self.mapped.computed}
        return self.mapped.reach(passed & {*self.problem.variables, *self.problem.toleranced})

    def inputs(self, design: Design, scenario: Scenario) -> dict[str, Quantity]:
        given = self.problem.solver_inputs(design, scenario) | self.mapped(design, scenario)
        if names := self.simulator.input_names:
            given = {name: value for name, value in given.items() if name in names}
        for name in self.units.keys() & given.keys():
            entries = self.problem.variables | self.problem.every_constant
            entry = entries.get(self.mapped.renamed.get(name, name))
            value = given[name].to(self.units[name], entry.difference if entry else None)
            given[name] = Quantity(value, self.units[name])
        return given

    def stored_inputs(self, design: Design, scenario: Scenario) -> dict[str, Quantity]:
        """With the defaults filled in, and a drawing's content in place of its file's name."""
        given = self.inputs(design, scenario)
        return {**given, **self.simulator.resolve(given)}

    def pending(self, trial: int, design: Design, scenario: Scenario) -> Observation:
        inputs = self.stored_inputs(design, scenario)
        fingerprint = self.simulator.version(inputs).fingerprint
        return Observation(
            source=self.source,
            trial=trial,
            scenario=scenario,
            fingerprint=fingerprint,
            inputs=inputs,
        )

    def read(self, outputs: Quantities, condition: str) -> dict[str, float]:
        """The responses that these outputs give a number for, in the study's units."""
        results = {}
        for name, response in self.problem.measured_at(condition).items():
            # Another command may put in results.json what the reference's monitors hold.
            named = (outputs.get(key) for key in (response.source(name), response.output or name))
            if found := next((each for each in named if each and each.is_number), None):
                with at_entry("responses", name):
                    results[name] = float(found.to(response.unit, response.difference))
        return results
