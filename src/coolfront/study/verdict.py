"""Everything that can be said of a study at one moment."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from coolfront.problem.problem import Problem
from coolfront.study.advice import Advice, TrackRecord, advise, remarks
from coolfront.study.history import History
from coolfront.study.models import compare
from coolfront.study.run import Run, Suggestion
from coolfront.study.selection import Selection, select
from coolfront.study.suggest import suggest
from coolfront.study.suspects import find_suspects
from coolfront.surrogates.forecaster import Forecast
from coolfront.surrogates.scoring import Score

State = Literal["finished", "waiting", "running"]


@dataclass(frozen=True)
class Verdict:
    title: str
    problem: Problem
    state: State
    budget: int | None
    spent: int
    runs: list[Run]
    selection: Selection
    baseline: Run | None
    next: list[Suggestion]
    suspect: dict[str, str]
    models: dict[str, Score]
    track_record: TrackRecord
    verification: TrackRecord
    advice: Advice
    notes: list[str]

    @classmethod
    def of(cls, history: History, upcoming: list[Suggestion], running: bool = False) -> Self:
        definition = history.definition
        suspects = find_suspects(history)
        selection = select(history, suspects)
        finished = not running and not upcoming and _is_finished(history)
        advice = advise(history, selection, upcoming, finished)
        return cls(
            title=definition.title,
            problem=history.problem,
            state="running" if running else "finished" if finished else "waiting",
            budget=definition.file.search.budget,
            spent=history.returned,
            runs=history.runs,
            selection=selection,
            baseline=next((r for r in history.runs if r.id == definition.file.data.baseline), None),
            next=upcoming,
            suspect=suspects,
            models=compare(history).models if history.situation.can_forecast else {},
            track_record=TrackRecord.of(history),
            verification=TrackRecord.of(history, "verify"),
            advice=Advice(True, "The study is running.") if running else advice,
            notes=remarks(history, selection, suspects),
        )

    @property
    def front(self) -> list[Run]:
        return self.selection.front

    @property
    def recommended(self) -> Run | None:
        """The knee of the simulated, feasible front."""
        return self.selection.recommended

    @property
    def closest(self) -> Run | None:
        """The least infeasible run, when nothing is feasible."""
        return self.selection.closest

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        names = [*self.problem.variables, *self.problem.responses]
        return {
            "title": self.title,
            "state": self.state,
            "budget": self.budget,
            "spent": self.spent,
            "units": {name: self.problem.unit_of(name) for name in names},
            "runs": [_run_json(run) for run in self.runs],
            "front": [run.id for run in self.front],
            "recommended": _id(self.recommended),
            "safer": _id(self.selection.safer),
            "closest": _id(self.closest),
            "baseline": _id(self.baseline),
            "next": [
                {"design": s.design, **forecast_json(s.forecast), "role": s.role, "why": s.why}
                for s in self.next
            ],
            "suspect": list(self.suspect),
            "suspect_reasons": self.suspect,
            "models": {name: asdict(score) for name, score in self.models.items()},
            "track_record": asdict(self.track_record),
            "advice": asdict(self.advice),
            "notes": self.notes,
        }


def forecast_json(forecast: Forecast | None) -> dict[str, Any]:
    if forecast is None:
        return {"forecast": {}, "chance": None}
    return {"forecast": asdict(forecast)["intervals"], "chance": forecast.chance}


def _run_json(run: Run) -> dict[str, Any]:
    fields = ("id", "role", "status", "design", "results", "feasible", "why", "failure")
    return {name: getattr(run, name) for name in fields} | forecast_json(run.forecast)


def _id(run: Run | None) -> str | None:
    return run.id if run else None


def _is_finished(history: History) -> bool:
    budget = history.definition.file.search.budget
    if budget is not None and history.returned >= budget:
        return True
    if history.having("pending"):
        return False
    if history.definition.simulator is None:
        return True  # by hand, and there was nothing to suggest
    return history.problem.space.count is not None and not suggest(history.search_situation, 1)
