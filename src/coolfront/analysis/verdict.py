"""Everything that can be said of a study at one moment."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from coolfront.analysis.advice import Advice, TrackRecord, advise, stops_early
from coolfront.analysis.assessment import Assessment
from coolfront.analysis.cautions import Caution, find_cautions
from coolfront.analysis.confirmation import confirmed_first
from coolfront.analysis.guidance import GuideTrust, guides_due, notes_on_guides, trust_in_guides
from coolfront.analysis.landscape.overview import Landscape
from coolfront.analysis.models.comparison import unskilled
from coolfront.analysis.outstanding import corner_checks, finer_checks, missing_conditions
from coolfront.analysis.remarks import remarks
from coolfront.analysis.selection import Selection
from coolfront.analysis.service import Service
from coolfront.analysis.standings import Standing, standings
from coolfront.data.run import Run, results_of
from coolfront.data.suggestion import Suggestion
from coolfront.data.trial import PLANNED
from coolfront.physics.model import Accuracy
from coolfront.problem.problem import Problem
from coolfront.search.front import growth
from coolfront.search.objectives import Objectives
from coolfront.search.scan import Scan, scan
from coolfront.search.strategies.sample import needs_first_runs
from coolfront.search.suggest import suggest
from coolfront.surrogates.forecaster import Forecaster
from coolfront.surrogates.scoring import Score

State = Literal["finished", "waiting", "running"]


@dataclass(frozen=True)
class Verdict:
    title: str
    seed: int
    problem: Problem
    state: State
    budget: int | None
    spent: int
    runs: list[Run]
    selection: Selection
    standings: dict[str, Standing]
    baseline: Run | None
    next: list[Suggestion]
    suspect: dict[str, str]
    cautions: list[Caution]
    # By run id, a built-in model's error in each response.
    bands: dict[str, dict[str, float]]
    model: Forecaster | None
    compared: dict[str, list[Score]]
    scan: Scan | None
    track_record: TrackRecord
    verification: TrackRecord
    advice: Advice
    service: Service
    solves: int
    notes: list[str]
    guides: dict[str, GuideTrust]
    # By run id, the results on the finer mesh; and the runs that break a limit only there.
    finer: dict[str, dict[str, float]]
    overturned: list[Run]
    # The recommended design's drawings and pictures, once a `run` has written them.
    files: list[Path] = field(default_factory=list)
    # Where a `run` has put these two: under other names, if another program held the old ones.
    next_file: Path | None = None
    report_file: Path | None = None
    # The model that `fit` has saved for the same runs. `predict` uses it, so the report does too.
    fitted: Forecaster | None = None
    # Whether the runs come from a built-in model, which can draw any of them.
    has_a_model: bool = False

    @classmethod
    def of(
        cls,
        assessment: Assessment,
        title: str,
        baseline: str | None,
        upcoming: list[Suggestion],
        running: bool = False,
    ) -> Self:
        dataset, problem, state = assessment.dataset, assessment.problem, assessment.state
        finished = not running and not upcoming and _is_finished(assessment)
        model = state.forecaster if state.can_forecast else None
        compared = assessment.scores() if model else {}
        blind, done = unskilled(compared), dataset.having("done")
        advice = Advice(True, "The study is running.")
        if not running:
            advice = advise(assessment, upcoming, finished, list(filter(problem.decides, blind)))
        scanned, bands, service = None, assessment.bands(done), Service.of(assessment)
        if model and _wants_scan(assessment) and not needs_first_runs(state):
            scanned = scan(model, Objectives.of(problem, state.typical), state.settings, state.seed)
        observations = (o for run in dataset.runs for o in run.observations.values())
        notes = remarks(assessment, blind) + service.notes(problem) + _winners(assessment, compared)
        guides = trust_in_guides(assessment)
        notes += notes_on_guides(assessment, guides)
        return cls(
            title=title,
            seed=assessment.seed,
            problem=problem,
            state="running" if running else "finished" if finished else "waiting",
            budget=assessment.settings.budget,
            spent=dataset.returned,
            runs=list(dataset.runs),
            selection=assessment.selection,
            standings=standings(assessment),
            baseline=next((run for run in dataset.runs if run.id == baseline), None),
            next=upcoming,
            suspect={run_id: suspect.reason for run_id, suspect in assessment.suspects.items()},
            cautions=find_cautions(assessment, blind, baseline),
            bands={
                run.id: {name: float(values[row]) for name, values in bands.items()}
                for row, run in enumerate(done if bands else [])
            },
            model=model,
            compared=compared,
            scan=scanned,
            track_record=TrackRecord.of(assessment),
            verification=TrackRecord.of(assessment, "verify"),
            advice=advice,
            service=service,
            solves=len({(o.source, o.id) for o in observations if o.status != "pending"}),
            notes=notes + (scanned.notes if scanned else []),
            guides=guides,
            finer=assessment.finer.results,
            overturned=assessment.finer.overturned,
        )

    @property
    def models(self) -> dict[str, Score]:
        """The score of the surrogate that each measured response uses."""
        kinds = {name: s.kind for name, s in self.model.surrogates.items()} if self.model else {}
        return {
            n: next(s for s in scores if s.kind == kinds[n]) for n, scores in self.compared.items()
        }

    @property
    def front(self) -> list[Run]:
        return self.selection.front

    @property
    def recommended(self) -> Run | None:
        """The user's own pick, or else the knee of the simulated, feasible front."""
        return self.selection.recommended

    @property
    def closest(self) -> Run | None:
        """The least infeasible run, when nothing is feasible."""
        return self.selection.closest

    @property
    def has_open_plan(self) -> bool:
        """Whether runs that the user planned are still to come, which may beat the recommended."""
        return any(run.status == "pending" and run.why == PLANNED for run in self.runs)

    @property
    def accuracy(self) -> Accuracy | None:
        """What a built-in model's results rest on, at the pick's least checked solve."""
        solves = self.selection.pick.stored if self.selection.pick else ()
        found = [solve.accuracy for solve in solves if solve.accuracy]
        return min(found, key=lambda accuracy: accuracy.basis == "checked", default=None)

    @property
    def focus(self) -> Run | None:
        """The run that there is most to say about."""
        return self.selection.pick or next((r for r in self.runs if r.results), None)

    def landscape(self) -> Landscape | None:
        """The model around the `focus`. It takes a while, so only the report asks for it."""
        model = self.fitted or self.model
        if model is None or self.focus is None or not model.scan_points or self.state == "running":
            return None
        return Landscape.of(model, self.focus.design, self.scan, self.seed)

    def growth(self) -> dict[int, float]:
        """By the place of each run that added to the front, today's hypervolume reached by then."""
        problem, runs = self.problem, {n: run for n, run in enumerate(self.runs, 1) if run.feasible}
        if not (problem.goals and self.front):
            return {}
        front = problem.costs(results_of(self.front, problem.goals))
        costs, places = problem.costs(results_of([*runs.values()], problem.goals)), list(runs)
        return {places[row]: ratio for row, ratio in growth(costs, front).items()}


def _wants_scan(assessment: Assessment) -> bool:
    search = assessment.settings
    has_polynomial = any(r.kind == "rsm" for r in assessment.problem.measured.values())
    return bool(search.optimizer or search.grid or assessment.strategy.scans or has_polynomial)


def _winners(assessment: Assessment, compared: dict[str, list[Score]]) -> list[str]:
    notes = []
    for name, scores in compared.items():
        errors = [f"{score.kind} {score.rmse:.3g}" for score in scores if score.rmse is not None]
        if len(errors) > 1:
            kind = assessment.state.forecaster.surrogates[name].kind
            notes.append(f"For {name}, {kind} won. Held-out RMSE: {', '.join(errors)}.")
    return notes


def _is_finished(assessment: Assessment) -> bool:
    dataset, budget = assessment.dataset, assessment.settings.budget
    is_checking = any(o.status == "pending" for run in dataset.runs for o in run.corners.values())
    if is_checking or missing_conditions(assessment) or corner_checks(assessment, is_last=True):
        return False
    is_refining = finer_checks(assessment) or any(run.status == "pending" for run in dataset.finer)
    if is_refining and dataset.finer_check == "required":
        return False
    if budget is not None and dataset.returned >= budget:
        return True
    if any(run.is_awaited for run in dataset.having("pending")):
        return False
    if assessment.is_by_hand:
        return not guides_due(assessment)  # or else there was nothing to suggest
    if stops_early(assessment):
        return True
    if assessment.problem.space.count is None:
        return False
    return not confirmed_first(assessment, suggest(assessment.proposal_state, 1))
