"""Plotly figures of a verdict. Plotly reads tags in its labels, so users' text is escaped."""

from html import escape
from itertools import combinations
from typing import Any

import plotly.graph_objects as go

from coolfront.problem.problem import Problem
from coolfront.report.summary import headings
from coolfront.study.run import Run
from coolfront.study.verdict import Verdict
from coolfront.study.wording import described

BLUE, GREY, RED, ORANGE = "#1f6fb2", "#9aa5b1", "#c0392b", "#e08e0b"
GREEN, PALE = "#2e8b57", "#d5e5f2"

# A quantity that spans more than this factor is drawn on a log axis.
_WIDE_SPAN = 20
_MOST_DOTS = 2000


def front_figures(verdict: Verdict) -> list[go.Figure]:
    """Each pair of goals. With fewer than two, each goal or limit against the order of the runs."""
    problem = verdict.problem
    if not any(run.results for run in verdict.runs):
        return []
    if len(problem.goals) > 1:
        return [_front_figure(verdict, x, y) for y, x in combinations(problem.goals, 2)]
    shown = {**problem.goals, **problem.limits} or problem.responses
    return [_front_figure(verdict, None, name) for name in shown]


def styled(figure: go.Figure) -> go.Figure:
    return figure.update_layout(
        template="simple_white",
        height=380,
        margin={"l": 60, "r": 10, "t": 10, "b": 50},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom", "font": {"size": 11}},
    )


def axis(problem: Problem, name: str, values: list[float]) -> dict[str, Any]:
    is_wide = min(values) > 0 and max(values) > _WIDE_SPAN * min(values)
    scale = (
        {
            "type": "log",
            "dtick": "D2" if max(values) < 1e3 * min(values) else 1,
            "minorloglabels": "complete",
        }
        if is_wide
        else {}
    )
    return {"title": escape(headings(problem, [name])[0]), "showgrid": True, **scale}


def _front_figure(verdict: Verdict, x: str | None, y: str) -> go.Figure:
    problem, front = verdict.problem, {run.id for run in verdict.front}
    done = [run for run in verdict.runs if run.results]
    order = {run.id: number for number, run in enumerate(verdict.runs, start=1)}
    groups: list[tuple[str, list[Run], dict[str, Any]]] = [
        (
            "breaks a limit",
            [r for r in done if not r.feasible],
            {"color": GREY, "symbol": "x-thin-open"},
        ),
        ("feasible", [r for r in done if r.feasible and r.id not in front], {"color": GREY}),
        ("front", verdict.front, {"color": BLUE}),
        (
            "recommended",
            [r for r in done if r is verdict.recommended],
            {"color": ORANGE, "symbol": "star", "size": 17},
        ),
    ]
    figure = go.Figure()
    if x is not None and verdict.scan and verdict.model:
        clouds = (
            ("forecast feasible", verdict.scan.cloud, PALE),
            ("forecast front", verdict.scan.front, GREEN),
        )
        for label, designs, colour in clouds:
            forecast = verdict.model.centre(designs[:: 1 + len(designs) // _MOST_DOTS])
            dots = {"x": forecast[x].tolist(), "y": forecast[y].tolist(), "hoverinfo": "skip"}
            figure.add_scatter(
                name=label, mode="markers", marker={"color": colour, "size": 4}, **dots
            )
    for label, runs, marker in groups:
        figure.add_scatter(
            name=label,
            mode="markers",
            marker={"size": 9} | marker,
            x=[run.results[x] if x else order[run.id] for run in runs],
            y=[run.results[y] for run in runs],
            hovertext=[escape(f"run {r.id}: {described(problem, r.design)}") for r in runs],
        )
    if x is not None:
        _add_forecasts(figure, verdict, x, y)
    for name, add_line in ((x, figure.add_vline), (y, figure.add_hline)):
        for limit in (problem.responses[name].min, problem.responses[name].max) if name else ():
            if limit is not None:
                add_line(limit, line={"color": RED, "dash": "dash", "width": 1}, opacity=1)
    across = axis(problem, x, [run.results[x] for run in done]) if x else {"title": "run"}
    return styled(figure).update_layout(
        xaxis=across, yaxis=axis(problem, y, [r.results[y] for r in done])
    )


def _add_forecasts(figure: go.Figure, verdict: Verdict, x: str, y: str) -> None:
    known = [s for s in verdict.next if s.forecast and {x, y} <= set(s.forecast.intervals)]
    points: dict[str, Any] = {}
    for key, name in (("x", x), ("y", y)):
        intervals = [s.forecast.intervals[name] for s in known if s.forecast]
        points[key] = [interval.value for interval in intervals]
        points[f"error_{key}"] = {
            "array": [interval.high - interval.value for interval in intervals],
            "arrayminus": [interval.value - interval.low for interval in intervals],
            "thickness": 1,
        }
    figure.add_scatter(
        name="next (forecast)",
        mode="markers",
        marker={"color": GREEN, "symbol": "diamond-open", "size": 9},
        hovertext=[escape(described(verdict.problem, s.design)) for s in known],
        **points,
    )
