"""All that the page's scripts draw, as plain data. They compute no forecast of their own."""

import math
from collections.abc import Mapping
from dataclasses import astuple, is_dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coolfront.analysis.standings import Standing
from coolfront.analysis.verdict import Verdict
from coolfront.data.run import Run
from coolfront.problem.problem import Problem
from coolfront.report import tables
from coolfront.report.figures import Figures
from coolfront.report.pictures import Gallery
from coolfront.report.summary import heading, remark
from coolfront.surrogates.forecaster import Forecast
from coolfront.wording import amount, described, percent

_DIGITS = 8  # an absolute pressure spends six on its offset


def content_of(verdict: Verdict, galleries: Mapping[str, Gallery]) -> dict[str, Any]:
    problem, figures = verdict.problem, Figures.of(verdict.problem, verdict.runs)
    landscape = _plain(verdict.landscape()) or {}
    if maps := landscape.get("maps"):
        maps["held"] = described(problem, maps["held"])
        for layer in maps["layers"]:
            layer["title"] = described(problem, layer["level"])
    return landscape | {
        "variables": [
            {
                "name": name,
                "title": heading(problem, name),
                "log": v.scale == "log",
                "choices": bool(v.choices),
                "isRange": bool(v.range),
            }
            for name, v in problem.variables.items()
        ],
        "responses": [
            aims | {"precision": figures.precision[name]}
            for name, aims in zip(problem.responses, aims_of(problem), strict=True)
        ],
        "runs": [
            _run(verdict, figures, run, galleries.get(run.id, Gallery())) for run in verdict.runs
        ],
        "next": [_intervals(problem, s.forecast) for s in verdict.next if s.forecast],
        "focus": verdict.focus and verdict.focus.id,
        "growth": [[place, round(ratio, 4)] for place, ratio in verdict.growth().items()],
    }


def aims_of(problem: Problem) -> list[dict[str, Any]]:
    """What the plots mark of each response."""
    return [
        {
            "title": heading(problem, name),
            "goal": r.goal,
            "limits": [x for x in (r.lowest, r.highest) if np.isfinite(x)],
            "target": r.target,
            "fitted": not r.formula,
        }
        for name, r in problem.responses.items()
    ]


def standing_of(standing: Standing) -> dict[str, Any]:
    return {
        "state": standing.state,
        "whyNot": standing.reason,
        "canBePicked": standing.can_be_picked,
    }


def _run(verdict: Verdict, figures: Figures, run: Run, gallery: Gallery) -> dict[str, Any]:
    problem, share = verdict.problem, verdict.service.yields.get(run.id)
    known = run.results or run.known(problem)
    record = standing_of(verdict.standings[run.id]) | {
        "id": run.id,
        "role": run.role,
        "design": [
            x if isinstance(x, int | float | None) else amount(x) for x in run.design.values()
        ],
        "isDone": bool(run.results),
        "results": _numbers([known.get(name, np.nan) for name in problem.responses]),
        "shown": [_shown(figures, name, known) for name in problem.responses],
        "forecast": _intervals(problem, run.forecast) if run.forecast else None,
        "note": remark(verdict, run),
        "suspect": run.id in verdict.suspect,
        "share": None if share is None else percent(share),
        "corners": _plain(tables.corners(verdict, run)),
        "pictures": gallery.shown,
        "morePictures": gallery.others,
        "isDrawable": gallery.can_be_drawn,
        "hasLog": any(solve.folder for solve in run.stored),
        "conditions": [
            [condition, [figures.number(name, own.get(name)) for name in problem.responses]]
            for condition in problem.conditions
            if (own := problem.at_condition(known, condition))
        ],
    }
    return {key: value for key, value in record.items() if value or key == "id"}


def _shown(figures: Figures, name: str, known: Mapping[str, float]) -> str:
    """A partly solved run has no worst value yet, so it shows those of its solved conditions."""
    if name in known:
        return figures.number(name, known[name])
    keys = figures.problem.keys_of(name).items()
    return ", ".join(f"{figures.number(name, known[k])} at {at}" for at, k in keys if k in known)


def _intervals(problem: Problem, forecast: Forecast) -> list[Any]:
    found = [forecast.intervals.get(name) for name in problem.responses]
    return [interval and _numbers(astuple(interval)) for interval in found]


def _plain(value: Any) -> Any:
    """Dataclasses as dicts, and arrays as lists of short numbers."""
    if is_dataclass(value):
        return {name: _plain(field) for name, field in vars(value).items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return _numbers(value) if isinstance(value, np.ndarray) else value


def _numbers(values: ArrayLike) -> list[Any]:
    """Short, and null where they are not finite."""
    array = np.asarray(values, dtype=float)
    if array.ndim > 1:
        return [_numbers(row) for row in array]
    return [float(f"{x:.{_DIGITS}g}") if math.isfinite(x) else None for x in array.tolist()]
