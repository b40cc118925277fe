"""Ask and tell: what a user who makes the runs is asked for, and the results that they give."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, fields, replace
from itertools import compress
from typing import NamedTuple

from coolfront.analysis.advice import stops_early
from coolfront.analysis.assessment import Assessment
from coolfront.analysis.confirmation import confirmed_first
from coolfront.analysis.guidance import guides_due
from coolfront.analysis.outstanding import corner_checks, missing_conditions
from coolfront.arrays import Floats
from coolfront.data.run import Run
from coolfront.data.store import Store
from coolfront.data.suggestion import Suggestion
from coolfront.data.trial import PLANNED, Role, StoredTrial, Trial, recall_designs
from coolfront.errors import InputError
from coolfront.problem.problem import Problem
from coolfront.problem.quantities import digest, output
from coolfront.problem.service import Scenario
from coolfront.problem.space import Design
from coolfront.processes.outcome import Outcome
from coolfront.search.strategy import Proposal, SearchState
from coolfront.search.suggest import suggest, trials_of
from coolfront.sources.table.answers import open_suggestions
from coolfront.sources.table.rounding import nearest, rounds_to
from coolfront.study.running.queueing import trial_id_of
from coolfront.study.snapshot import Snapshot

_BATCH = 3


class Request(NamedTuple):
    """The solves for the user to make, and those of their trials that the store still lacks."""

    suggestions: list[Suggestion]
    unstored: list[StoredTrial]

    def stored_in(self, store: Store) -> list[Suggestion]:
        with store.transaction():
            for trial in self.unstored:
                store.add_trial(trial)
        return self.suggestions


def request(snapshot: Snapshot, own: Sequence[Trial] = (), count: int | None = None) -> Request:
    """What the user is asked to run. It stays the same until the study or its runs change.

    The plan comes before new designs, and comes whole unless a `count` is given.
    """
    assessment, known = snapshot.assessment, snapshot.records.trials.values()
    problem, rows = assessment.problem, assessment.plan[: count or None]
    proposals = [Proposal(design, "imported", PLANNED) for design in snapshot.dataset.designs(rows)]
    plan = trials_of(assessment.state, proposals)
    count = count or assessment.settings.batch or _BATCH
    basis = _basis(assessment, count)
    standing = [t for stored in known if stored.basis == basis and (t := stored.recall(problem))]
    is_plan_stored = any(trial.why == PLANNED for trial in standing)
    standing = [trial for trial in standing if trial.why != PLANNED]
    is_over = stops_early(assessment)
    completions, checks = _outstanding(assessment, is_over)
    is_busy = len({str(suggestion.drawn) for suggestion in completions}) + len(plan) >= count
    chosen, new = [], list[Trial]()
    is_busy |= bool(assessment.is_by_hand and guides_due(assessment))
    if not (is_busy or any(trial.role != "imported" for trial in standing) or is_over):
        chosen = confirmed_first(assessment, suggest(_as_asked(snapshot), count - len(plan)))
    for trial in (*chosen, *own):
        if all(trial.design != other.design for other in standing + new):
            new.append(trial)
    forecast = [trial for trial in plan if trial.forecast and not is_plan_stored]
    unstored = [StoredTrial.of(problem, trial, basis=basis) for trial in new + forecast]
    # A corner that moves a variable comes back as a row, which must not pass for a new design.
    moved = (check for check in checks if check.design != check.drawn and snapshot.dataset.tables)
    asked = (StoredTrial.of(problem, check, "corner") for check in moved)
    unstored += (trial for trial in asked if trial not in known)
    planned = [
        _of_row(problem, trial, row, scenario)
        for trial, row in zip(plan, rows, strict=True)
        for scenario in problem.scenarios
    ]
    fresh = [Suggestion.of(problem, t, at) for t in standing + new for at in problem.scenarios]
    return Request(completions + checks + planned + fresh, unstored)


def rest_of_batches(snapshot: Snapshot) -> list[Suggestion]:
    """Designs that were handed out beside one whose result was told, latest first.

    That result has changed the suggestions, but its companions may be under way.
    """
    problem, records, dataset = snapshot.spec.problem, snapshot.records, snapshot.dataset
    begun = {records.trials[solve.trial].basis for solve in records.observations} - {None}
    offers = open_suggestions(problem, records)
    trials = [trial for key, trial in offers.items() if records.trials[key].basis in begun]
    made = dataset.designs(dataset.runs)
    is_open = problem.space.distance_to_nearest(dataset.designs(trials), made) > 0
    trials = [replace(t, why="suggested earlier") for t in compress(trials, is_open)][: 3 * _BATCH]
    return [Suggestion.of(problem, trial, at) for trial in trials for at in problem.scenarios]


def _basis(assessment: Assessment, count: int) -> str:
    dataset, problem = assessment.dataset, assessment.problem
    results = (run.results or [o.results for o in run.as_drawn] for run in dataset.runs)
    runs = [
        (run.design, run.status, found, run.trusted, run.held_out, run.role)
        for run, found in zip(dataset.runs, results, strict=True)
    ]
    settings = assessment.settings.model_dump()
    known = [problem.model_dump(), settings, assessment.seed, runs, dataset.left_out, count]
    guides = [{key: own.values.tolist() for key, own in g.rows.items()} for g in dataset.guides]
    return digest(*known, *guides, *map(astuple, dataset.tests.measurements))


def _of_row(problem: Problem, trial: Trial, row: Run, scenario: Scenario) -> Suggestion:
    label = row.observations.get(scenario, row.as_drawn[0]).label
    trial = replace(trial, why=f"planned as run {row.id}")
    return replace(Suggestion.of(problem, trial, scenario, row.id), label=label)


def _outstanding(
    assessment: Assessment, is_over: bool
) -> tuple[list[Suggestion], list[Suggestion]]:
    """The solves that complete earlier runs, and those that check their corners."""
    problem, dataset = assessment.problem, assessment.dataset

    def solve(run: Run, at: Scenario, role: Role, why: str) -> Suggestion:
        return Suggestion.of(problem, Trial(run.design, role, f"{why} run {run.id}"), at, run.id)

    missing = [(run, at) for run, at in missing_conditions(assessment) if _has_come_back(run)]
    is_last = not dataset.having("pending") and (is_over or dataset.returned >= assessment.budget)
    checks = [solve(r, at, "verify", "a corner of") for r, at in corner_checks(assessment, is_last)]
    return [solve(run, at, run.role, "completes") for run, at in missing], checks


def _has_come_back(run: Run) -> bool:
    return not run.is_a_row or any(o.status == "done" for o in run.observations.values())


@dataclass(frozen=True)
class _AsAsked(SearchState):
    """A search state in which a design that was typed back rounded counts as the one asked for.

    The model still learns from it as typed. `answers` pairs the two.
    """

    answers: tuple[tuple[Floats, Floats], ...] = ()

    @property
    def taken(self) -> Floats:
        taken = super().taken
        for typed, asked in self.answers:
            taken[(taken == typed).all(axis=1)] = asked
        return taken


def _as_asked(snapshot: Snapshot) -> SearchState:
    problem, state, answers = snapshot.spec.problem, snapshot.assessment.proposal_state, []
    asked = recall_designs(problem, (t for key, t in snapshot.records.trials.items() if key > 0))
    tables = list(snapshot.imported.tables.values())
    typed = snapshot.dataset.designs(run for run in snapshot.dataset.runs if run.why)
    for row in typed[problem.space.distance_to_nearest(typed, asked) > 0]:
        if (fitting := rounds_to(problem, asked, row, tables)).any():
            answers.append((row, asked[nearest(problem, asked, row, fitting)]))
    known = {field.name: getattr(state, field.name) for field in fields(state)}
    return _AsAsked(**known, answers=tuple(answers)).with_model_of(state) if answers else state


def outcome_told(
    problem: Problem, scenario: Scenario, results: Mapping[str, float], failure: str | None
) -> Outcome:
    """The results are in the responses' units, by their names or by those of their outputs."""
    outputs = {name: output(value, "") for name, value in results.items()}
    wanted = problem.measured_at(scenario.condition) if failure is None else {}
    for name, response in wanted.items():
        if (given := results.get(name, results.get(response.source(name)))) is not None:
            outputs[response.source(name)] = output(given, response.unit)
        elif name in problem.deciding:
            raise InputError(f"The results have no '{name}'. Give it, or a `failure`.")
    return Outcome(outputs, failure)


def record(
    snapshot: Snapshot, store: Store, design: Design, scenario: Scenario, outcome: Outcome
) -> bool:
    """Store a solve made elsewhere, with the role and forecast of the suggestion it answers.

    A second result for a solve is ignored, and gives False.
    """
    problem, dataset = snapshot.spec.problem, snapshot.dataset
    space, row = problem.space, problem.space.encode([design])
    offers = open_suggestions(problem, snapshot.records)
    designs, offered = dataset.designs(dataset.runs), dataset.designs(offers.values())
    same, asked = space.same(designs, row), space.same(offered, row)
    if not (is_exact := same.any() or asked.any()):
        same, asked = rounds_to(problem, designs, row[0]), rounds_to(problem, offered, row[0])
    begun, why = None, "your own design"
    for run in compress(dataset.runs, same):
        if run.is_planned:
            design, why = run.design, PLANNED
        own = run.observations.get(scenario)
        if own and own.is_stored and own.status == "pending":
            begun = run  # as a new attempt: the folder of the pending one does not hold this result
            break
        if own and own.is_stored and own.status == "done" and is_exact:
            return False
        is_one_of_several = scenario != Scenario()
        if is_one_of_several and _has_come_back(run) and not (own and own.status == "done"):
            begun = run
    if begun is not None:
        key, design = trial_id_of(problem, store, begun), begun.design
    elif asked.any():
        key = list(offers)[nearest(problem, offered, row[0], asked)]
    else:
        key = store.add_trial(StoredTrial.of(problem, Trial(design, why=why)))
    solve = store.add_pending(snapshot.spec.setup().at(scenario).pending(key, design))
    store.finish(solve, outcome)
    return True
