"""A study's problem, sources and strategy, checked. A TOML file is one way to give them."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from coolfront.data.observation import FINER
from coolfront.errors import EntryError, at_entry, nearest_hint, under_entry
from coolfront.execution.job import Job
from coolfront.execution.settings import ClusterSettings
from coolfront.problem.entries import Entries
from coolfront.problem.entry import Entry
from coolfront.problem.images import Picture
from coolfront.problem.problem import Problem
from coolfront.problem.service import NOMINAL, Scenario
from coolfront.problem.space import Design, Space
from coolfront.search.strategies.catalogue import strategy_for
from coolfront.search.strategy import SearchSettings, Strategy
from coolfront.sources.auxiliary.loading import finer_solver, guide_solver
from coolfront.sources.auxiliary.settings import Guides
from coolfront.sources.auxiliary.solver import Auxiliary
from coolfront.sources.kinds import load_simulator, settings_of
from coolfront.sources.simulator import Simulator, SimulatorSettings
from coolfront.sources.stored.setup import Setup
from coolfront.sources.stored.solver_units import SolverUnits
from coolfront.sources.table.settings import DataSettings, TableSettings
from coolfront.studyfile.origin import Origin
from coolfront.surrogates.image.recipe import TrainingSettings
from coolfront.surrogates.kinds import kind_for


def _as_text(written: object) -> object:
    return str(written) if type(written) is int else written


class DecisionSettings(Entry):
    pick: Annotated[str, BeforeValidator(_as_text)] | None = None


class Sections(Entries):
    title: str | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    simulator: Annotated[SimulatorSettings, BeforeValidator(settings_of)] = SimulatorSettings()
    guides: Guides = {}
    data: DataSettings = DataSettings()
    search: SearchSettings = SearchSettings()
    decision: DecisionSettings = DecisionSettings()
    training: TrainingSettings = TrainingSettings()
    cluster: ClusterSettings | None = None

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        given, slot = self.model_fields_set, Space(self.variables).image
        if "cluster" in given and "simulator" not in given:
            raise EntryError(("cluster",), "there is no [simulator] to run there. Add one.")
        if slot is None and self.training.model_fields_set:
            reason = "it is for image networks, and no variable is a shape or a picture."
            raise EntryError(("training",), reason)
        if slot and isinstance(slot.variable, Picture) and "simulator" in given:
            reason = f"coolfront cannot make up a picture for {slot.name}. Remove this section."
            raise EntryError(("simulator",), reason)
        if slot and (self.guides or self.data.measured):
            keys = ("guides",) if self.guides else ("data", "measured")
            raise EntryError(keys, f"it does not go with an image such as {slot.name}. Remove it.")
        goals = [name for name, response in self.responses.items() if response.goal]
        if (cost := self.search.cost) is not None and cost not in goals:
            reason = f"'{cost}' is not a goal. {nearest_hint(cost, goals)}"
            raise EntryError(("search", "cost"), reason)
        return self

    @property
    def tables(self) -> list[TableSettings]:
        """Every table that the study reads."""
        guides = [guide.table for guide in self.guides.values() if guide.table]
        return [*self.data.tables, *self.data.measured, *guides]


@dataclass(frozen=True)
class StudySpec:
    """`written` is the plain data from which the `sections` were read."""

    origin: Origin
    written: Mapping[str, Any]
    sections: Sections
    problem: Problem
    simulator: Simulator
    strategy: Strategy

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.of((origin := Origin.read(path)).sections(), origin)

    @classmethod
    def of(cls, written: Mapping[str, Any], origin: Origin) -> Self:
        with origin.placing_errors(Sections):
            sections = Sections.model_validate(written)
            entries = Entries(**{key: getattr(sections, key) for key in Entries.model_fields})
            strategy = strategy_for(sections.search, Space(entries.variables))
            files = [origin.file.resolve()] if origin.file else []
            home = files[0].parent if files else origin.home
            files += (Path(os.path.normpath(home / table.file)) for table in sections.tables)
            simulator = load_simulator(sections.simulator, entries, home, tuple(files))
            entries = simulator.declare(entries)
            responses = {
                name: r
                if r.surrogate is not None or r.formula or r.network
                else r.model_copy(update={"surrogate": strategy.surrogate})
                for name, r in entries.responses.items()
            }
            problem = Problem.model_validate(dict(entries) | {"responses": responses})
            for name, response in problem.measured.items():
                with at_entry("responses", name, "surrogate"):
                    kind_for(problem.space, response.named_kind)
            spec = cls(origin, written, sections, problem, simulator, strategy)
            _ = spec.auxiliaries  # a misspelt name is refused now
            return spec

    @cached_property
    def auxiliaries(self) -> dict[str, Auxiliary]:
        """By source: the guides that coolfront runs, and the finer mesh."""
        found, reference = {}, (self.problem, self.simulator, self.sections.simulator)
        for name, guide in self.sections.guides.items():
            with under_entry("guides", name):
                if guide.is_solved:
                    found[guide_source(name)] = guide_solver(guide_source(name), guide, *reference)
        with under_entry("simulator", "finer"):
            return found | ({FINER: finer} if (finer := finer_solver(*reference)) else {})

    @property
    def home(self) -> Path:
        return self.origin.home

    def setup(self) -> Setup:
        """The reference source, with its files as they are now."""
        return Setup(self.problem, self.simulator)

    def job(
        self,
        design: Design,
        folder: Path,
        scenario: Scenario = NOMINAL,
        units: SolverUnits | None = None,
        auxiliary: Auxiliary | None = None,
    ) -> Job:
        """A solve by the reference, or by one of the `auxiliaries`."""
        given = (auxiliary.inputs if auxiliary else self.problem.solver_inputs)(design, scenario)
        settings = auxiliary.settings if auxiliary else self.sections.simulator
        simulator = (auxiliary or self).simulator
        simulator, inputs = (units or SolverUnits(self.problem)).apply(simulator, given)
        return Job(simulator, inputs, folder, settings.timeout, settings.retry_on)

    def placing_errors(self) -> AbstractContextManager[None]:
        return self.origin.placing_errors(Sections)

    def require_search(self) -> None:
        """What a study needs beyond a single simulation."""
        if not self.problem.variables:
            raise EntryError(("variables",), "there is none. Add one, like w = { range = [4, 8] }.")
        if not self.problem.measured:
            reason = 'there is none that a run returns. Add one, like t_max = { goal = "min" }.'
            raise EntryError(("responses",), reason)

    def require_budget(self) -> None:
        if self.simulator.is_automatic and self.sections.search.budget is None:
            reason = "a simulator needs a budget. Add `budget = 24` under [search]."
            raise EntryError(("search",), reason)


def guide_source(name: str) -> str:
    """The name under which a guide's solves are stored."""
    return f"guide {name}"


def plain(value: Any) -> Any:
    """Python's values as TOML would give them. A key whose value is None is left out."""
    if isinstance(value, Mapping):
        return {key: plain(member) for key, member in value.items() if member is not None}
    if isinstance(value, list | tuple | range):
        return list(map(plain, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") and not hasattr(value, "columns") else value
