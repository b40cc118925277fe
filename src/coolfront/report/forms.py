"""A verdict as plain data: the JSON that the commands print, and the table of its runs."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from coolfront.analysis.models.prediction import forecast_json
from coolfront.analysis.verdict import Verdict
from coolfront.data.run import Run, finite
from coolfront.data.suggestion import Suggestion
from coolfront.report.summary import headline, remark
from coolfront.search.scan import Scan
from coolfront.tables.frames import design_columns


def runs_columns(verdict: Verdict, runs: Sequence[Run]) -> dict[str, list[Any]]:
    """A variable or a response may share its name with a column of ours, which then ends in _."""
    problem, front = verdict.problem, {run.id for run in verdict.front}
    results = [finite(shown_results(verdict, run)) for run in runs]
    own = design_columns(problem.variables, [run.design for run in runs])
    own |= {key: [found.get(key) for found in results] for key in problem.keys}
    corrected = dict.fromkeys(key for run in verdict.runs for key in run.corrected)
    own |= {f"{key} corrected": [finite(run.judged).get(key) for run in runs] for key in corrected}
    before = {name: [getattr(run, name) for run in runs] for name in ("id", "role", "status")}
    after: dict[str, list[Any]] = {
        "feasible": [run.feasible for run in runs],
        "front": [run.id in front for run in runs],
        "recommended": [run is verdict.recommended for run in runs],
        "suspect": [run.id in verdict.suspect for run in runs],
        "note": [remark(verdict, run) for run in runs],
    }
    before, after = ({n + "_" * (n in own): x for n, x in ours.items()} for ours in (before, after))
    return before | own | after


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    names = [*verdict.problem.variables, *verdict.problem.responses]
    return {
        "title": verdict.title,
        "state": verdict.state,
        "budget": verdict.budget,
        "spent": verdict.spent,
        "units": {name: verdict.problem.unit_of(name) for name in names},
        "runs": [_run_json(verdict, run) for run in verdict.runs],
        "front": [run.id for run in verdict.front],
        "recommended": _id(verdict.recommended),
        "cautions": [asdict(caution) for caution in verdict.cautions],
        "guides": {
            name: {"runs": trust.runs, "weight": trust.weight, "error": trust.error}
            for name, trust in verdict.guides.items()
        },
        "basis": verdict.accuracy and verdict.accuracy.basis,
        "regime": verdict.accuracy and verdict.accuracy.regime,
        "safer": _id(verdict.selection.safer),
        "closest": _id(verdict.closest),
        "baseline": _id(verdict.baseline),
        "next": [_suggestion_json(verdict, suggestion) for suggestion in verdict.next],
        "solves": verdict.solves,
        "margins": {name: asdict(margin) for name, margin in verdict.service.margins.items()},
        "margin_costs": {
            name: {"with": tight, "without": loose, "cost": abs(tight - loose)}
            for name, (tight, loose) in verdict.service.margin_costs.items()
        },
        "suspect": list(verdict.suspect),
        "suspect_reasons": verdict.suspect,
        "models": {name: score.to_json() for name, score in verdict.models.items()},
        "track_record": asdict(verdict.track_record),
        "advice": asdict(verdict.advice),
        "notes": verdict.notes,
        "files": [str(file) for file in verdict.files],
        "headline": headline(verdict),
    } | ({"scan": _scan_json(verdict.scan)} if verdict.scan else {})


def _run_json(verdict: Verdict, run: Run) -> dict[str, Any]:
    problem, service = verdict.problem, verdict.service
    fields = ("id", "role", "status", "design", "results", "feasible", "why", "failure")
    written = {name: getattr(run, name) for name in fields} | forecast_json(run.forecast)
    found = run.known(problem) if run.status == "partial" else run.results
    written["standing"] = verdict.standings[run.id].state
    written["why_not"] = verdict.standings[run.id].reason or None
    written["results"] = finite({name: found[name] for name in problem.responses if name in found})
    if run.corrected:
        written["corrected"] = {key: asdict(interval) for key, interval in run.corrected.items()}
    if run.id in verdict.finer:
        written["finer"] = finite(verdict.finer[run.id])
    if verdict.bands:
        written["bands"] = verdict.bands.get(run.id, {})
    if problem.conditions:
        written["conditions"] = {
            o.scenario.condition: {
                "status": o.status,
                "results": finite(
                    problem.at_condition(run.results, o.scenario.condition) or o.results
                ),
                "failure": o.failure,
            }
            for o in run.as_drawn
        }
    if problem.toleranced:
        written["share"] = service.yields.get(run.id)
        written["corners"] = [
            asdict(c) | {"results": finite(c.results)} for c in service.corners.get(run.id, [])
        ]
    return written


def _suggestion_json(verdict: Verdict, suggestion: Suggestion) -> dict[str, Any]:
    written = {name: getattr(suggestion, name) for name in ("design", "role", "why", "of_run")}
    if verdict.problem.has_service:
        written |= {"condition": suggestion.condition, "inputs": suggestion.shown_inputs}
    return written | forecast_json(suggestion.forecast)


def _scan_json(scanned: Scan) -> dict[str, Any]:
    representatives = [
        {"name": point.name, "design": point.design, **forecast_json(point.forecast)}
        for point in scanned.representatives
    ]
    return {
        "optimizer": scanned.optimizer,
        "points": scanned.points,
        "feasible": scanned.feasible,
        "front": len(scanned.front),
        "by_level": [asdict(layer) for layer in scanned.by_level],
        "representatives": representatives,
    }


def shown_results(verdict: Verdict, run: Run) -> dict[str, float]:
    """With those that an unfinished run has so far."""
    return run.results if run.status in ("done", "failed") else run.known(verdict.problem)


def _id(run: Run | None) -> str | None:
    return run.id if run else None
