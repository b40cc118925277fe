"""The verdict in small tables of text, which the terminal and the report both show."""

import math
from dataclasses import dataclass
from functools import partial

from coolfront.analysis.guidance import FOLLOWED
from coolfront.analysis.verdict import Verdict
from coolfront.data.run import Run
from coolfront.problem.problem import Problem
from coolfront.problem.space import Design
from coolfront.report.figures import Figures
from coolfront.report.summary import error, heading, headings, state_of, why
from coolfront.search.scan import Scan
from coolfront.surrogates.forecaster import Forecast
from coolfront.surrogates.scoring import Score
from coolfront.wording import amount, gap, listed, percent, symbol

_MOST_ROWS = 50


@dataclass(frozen=True)
class Grid:
    """A table of text."""

    header: list[str]
    rows: list[list[str]]


def margins(verdict: Verdict) -> Grid | None:
    """The recommended or closest run against its goals and limits, and against the baseline."""
    run, baseline = verdict.selection.pick, verdict.baseline
    if run is None:
        return None
    figures = Figures.of(verdict.problem, verdict.runs)
    compared = [baseline] if baseline and baseline.results else []
    rows, bands, finer = [], verdict.bands.get(run.id, {}), verdict.finer.get(run.id, {})
    given = {"corrected by tests": run.corrected, "finer mesh": finer, "model error": bands}
    titles = [title for title, found in given.items() if found]
    for name, response in verdict.problem.responses.items():
        unit, value = verdict.problem.unit_of(name), run.results[name]
        shown = partial(figures.quantity, name)
        bounds = ((">=", response.min), ("<=", response.max))
        limit = " and ".join(
            f"{sign} {figures.setting(name, x)}" for sign, x in bounds if x is not None
        )
        margin = ""
        if (tightest := verdict.service.margins.get(name)) is not None:
            short = response.margin - tightest.spare
            spare = f"{gap(tightest.spare, unit)} to spare"
            margin = f"misses by {gap(short, unit)}" if short > 0 else spare
            margin += f" at {tightest.condition}" if tightest.condition else ""
            keys = verdict.problem.keys_of(name).values()
            own = [x[key] for key in keys for x in (run.judged, finer) if x]
            if (worst := shown(tightest.value)) not in map(shown, own):
                margin += f", from {worst} at worst"
        if response.margin:
            limit += f", margin {gap(response.margin, unit)}"
        corrected, band = run.corrected.get(name), bands.get(name)
        known = {
            "corrected by tests": f"{figures.interval(name, corrected)} {symbol(unit)}"
            if corrected
            else "",
            "finer mesh": shown(finer.get(name)),
            "model error": f"±{gap(band, unit)}" if band and not corrected else "",
        }
        found = [shown(value), *(known[title].strip() for title in titles)]
        before = [shown(other.results[name]) for other in compared]
        target = (
            "" if response.target is None else f", target {figures.setting(name, response.target)}"
        )
        rows.append([name, *found, (response.goal or "") + target, limit, margin, *before])
    header = ["", "simulated", *titles, "goal", "limit", "margin"]
    return Grid([*header, *(b.id for b in compared)], rows)


def corners(verdict: Verdict, run: Run | None) -> Grid | None:
    problem = verdict.problem
    if run is None or not verdict.service.corners.get(run.id):
        return None
    figures = Figures.of(problem, verdict.runs)
    rows = [
        [
            corner.place(problem),
            *(figures.number(name, corner.results.get(name)) for name in problem.limits),
            corner.failure or corner.state,
        ]
        for corner in verdict.service.corners[run.id]
    ]
    return Grid(["corner", *headings(problem, problem.limits), ""], rows)


def guides(verdict: Verdict) -> Grid:
    rows = []
    for name, trust in verdict.guides.items():
        for key, weight in trust.weight.items():
            off = gap(trust.error[key], verdict.problem.unit_of(key)) if key in trust.error else ""
            off = gap(100 * trust.relative_error[key], "%") if key in trust.relative_error else off
            state = "followed" if weight >= FOLLOWED else "not followed"
            state = state if trust.is_tested else "too few runs to tell"
            rows.append([name, str(trust.runs), key, f"{weight:.2f}", off, state])
    return Grid(["guide", "runs", "response", "weight", "off by", ""], rows)


def upcoming(verdict: Verdict) -> Grid:
    problem, figures = verdict.problem, Figures.of(verdict.problem, verdict.runs)
    rows = [
        [str(n), *design_cells(s.design), *forecast_cells(figures, s.forecast), why(problem, s)]
        for n, s in enumerate(verdict.next, start=1)
    ]
    names = *headings(problem, problem.variables), *forecast_headings(problem)
    return Grid(["", *names, "why"], rows)


def run_list(verdict: Verdict, runs: list[Run]) -> Grid:
    problem, figures = verdict.problem, Figures.of(verdict.problem, verdict.runs)
    rows = []
    for run in runs:
        results = [figures.number(name, run.results.get(name)) for name in problem.responses]
        state = state_of(verdict, run)
        rows.append([run.id, run.role, *design_cells(run.design), *results, state])
    names = headings(problem, [*problem.variables, *problem.responses])
    return Grid(["run", "role", *names, ""], rows)


def verification(verdict: Verdict) -> Grid:
    problem, figures = verdict.problem, Figures.of(verdict.problem, verdict.runs)
    rows = [
        [
            run.id,
            heading(problem, name),
            figures.number(name, run.results[name]),
            figures.interval(name, interval),
            "" if interval.holds(run.results[name]) else "outside",
        ]
        for run in verdict.runs
        if run.role == "verify" and run.results and run.forecast
        for name, interval in run.forecast.intervals.items()
        if name in problem.fitted and math.isfinite(run.results[name])
    ]
    return Grid(["run", "", "simulated", "forecast", ""], rows[:_MOST_ROWS])


def troubled(verdict: Verdict) -> Grid:
    failed = {run.id: run.failure or "" for run in verdict.runs if run.status == "failed"}
    runs: dict[tuple[str, str], list[str]] = {}
    for run_id, reason in (verdict.suspect | failed).items():
        runs.setdefault(("failed" if run_id in failed else "suspect", reason), []).append(run_id)
    rows = [[listed(ids), *trouble] for trouble, ids in runs.items()]
    more = [["", "", f"and {len(rows) - _MOST_ROWS} more, in runs.csv"]] * (len(rows) > _MOST_ROWS)
    return Grid(["run", "", "why"], rows[:_MOST_ROWS] + more)


def scores(problem: Problem, compared: dict[str, list[Score]]) -> Grid:
    if problem.space.image:
        return _network_scores(problem, compared)
    rows = []
    for name, ranked in compared.items():
        for score in ranked:
            fits = ["unknown" if x is None else _near_one(x) for x in (score.r2, score.q2)]
            rmse = "" if score.rmse is None else error(problem, name, score.rmse)
            inside = "" if score.coverage is None else f"{score.coverage:.0%} of {score.rows}"
            rows.append([name, score.details.get("architecture", score.kind), *fits, rmse, inside])
    return Grid(["", "model", "R²", "held-out Q²", "held-out RMSE", "inside 90 % interval"], rows)


def _network_scores(problem: Problem, compared: dict[str, list[Score]]) -> Grid:
    rows = [
        [
            *(name, score.kind, " x ".join(map(str, score.details["size"]))),
            *(str(score.details["epochs"]), "unknown" if score.q2 is None else _near_one(score.q2)),
            error(problem, name, score.mae or 0),
            gap(share, "%") if (share := score.details.get("percent_error")) is not None else "",
            f"{score.coverage:.0%} of {score.rows}",
        ]
        for name, ranked in compared.items()
        for score in ranked
    ]
    header = ["", "model", "pixels", "epochs", "test R²", "MAE"]
    # On two lines, or 80 columns would break a name in two.
    return Grid([*header, "mean\nerror", "inside 90 % interval"], rows)


def layers(scanned: Scan) -> Grid:
    rows = [
        [*design_cells(layer.level), f"{layer.points:,}", f"{layer.feasible:,}", f"{layer.front:,}"]
        for layer in scanned.by_level
    ]
    return Grid([*scanned.by_level[0].level, "designs", "forecast feasible", "on the front"], rows)


def representatives(problem: Problem, scanned: Scan) -> Grid:
    figures = Figures.of(problem)
    rows = [
        [point.name, *design_cells(point.design), *forecast_cells(figures, point.forecast)]
        for point in scanned.representatives
    ]
    return Grid(["", *headings(problem, problem.variables), *forecast_headings(problem)], rows)


def design_cells(design: Design) -> list[str]:
    return [amount(value, digits=5) for value in design.values()]


def forecast_headings(problem: Problem) -> list[str]:
    return [*headings(problem, _deciding(problem)), "chance feasible"]


def forecast_cells(figures: Figures, forecast: Forecast | None) -> list[str]:
    problem = figures.problem
    if forecast is None:
        return [""] * (len(_deciding(problem)) + 1)
    found = forecast.intervals
    cells = [figures.interval(n, found[n]) if n in found else "" for n in _deciding(problem)]
    return [*cells, percent(forecast.chance) if problem.limits else ""]


def _near_one(share: float) -> str:
    """Four decimals, or as many more as it takes not to claim a perfect fit."""
    return next((t for n in (4, 6) if not (t := f"{share:.{n}f}").startswith("1")), ">0.999999")


def _deciding(problem: Problem) -> list[str]:
    deciding = [name for name, r in problem.responses.items() if r.goal or r.is_limited]
    return deciding or list(problem.responses)
