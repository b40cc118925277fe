"""The verdict in the sentences that the terminal and the report both show."""

from collections.abc import Iterable

import numpy as np

from coolfront.analysis.verdict import Verdict
from coolfront.data.run import Run, results_of
from coolfront.data.suggestion import Suggestion
from coolfront.problem.problem import Problem
from coolfront.problem.service import scattered
from coolfront.problem.units import is_temperature
from coolfront.report.figures import Figures
from coolfront.search.scan import Scan
from coolfront.surrogates.scoring import Score
from coolfront.wording import amount, counted, described, gap, listed, percent, symbol

# Results this many of their spans from zero, as an absolute pressure is, are not compared in %.
_LARGE_OFFSET = 20


def tally(verdict: Verdict) -> str:
    done = [run for run in verdict.runs if run.status == "done"]
    parts = [f"{counted(len(done), 'run')} done"]
    for status in ("partial", "failed", "pending"):
        if count := sum(run.status == status for run in verdict.runs):
            parts.append(f"{count} {status}")
    parts += [
        f"{sum(bool(run.feasible) for run in done) - len(verdict.overturned)} feasible",
        f"{len(verdict.front)} on the front",
    ]
    used = "" if verdict.budget is None else f" Budget used: {verdict.spent} of {verdict.budget}."
    is_several = verdict.problem.has_service
    return f"{', '.join(parts)}.{used}" + f" Solves made: {verdict.solves}." * is_several


def headline(verdict: Verdict) -> str:
    if run := verdict.recommended:
        is_open = verdict.cautions or verdict.has_open_plan
        start = "Best so far is" if is_open else "Build"
        return f"{start} run {run.id}: {described(verdict.problem, run.design)}"
    if run := verdict.closest:
        design = described(verdict.problem, run.design)
        return f"No run meets every limit. Closest is run {run.id}: {design}"
    return "There is no design to recommend yet."


def to_confirm(verdict: Verdict) -> list[str]:
    """What stands between the best run so far and building it."""
    return [f"Confirm first: {caution.text}" for caution in verdict.cautions]


def standing(verdict: Verdict) -> list[str]:
    """What there is to say of the recommended or closest run, beside its margins."""
    found = _comparison(verdict), _thin_margin(verdict), _margin_costs(verdict), _scatter(verdict)
    return list(filter(None, [_correction(verdict), *_on_the_finer_mesh(verdict), *found]))


def _correction(verdict: Verdict) -> str | None:
    problem, run = verdict.problem, verdict.selection.pick
    if run is None or not run.corrected:
        return None
    changes = [
        _change(run.judged[name] - run.results[name], problem.unit_of(name), name)
        for name in problem.measured
        if name in run.corrected
    ]
    untested = listed([name for name in problem.limits if name not in run.corrected])
    return (
        f"Going by the tests, a real part {' and '.join(changes)}. The design is judged on these "
        "corrected figures, which are shown with their 90 % intervals."
    ) + f" No test bears on {untested}." * bool(untested)


def _on_the_finer_mesh(verdict: Verdict) -> list[str]:
    """Of the pick, and then of the runs that it replaced."""
    problem, pick, sentences = verdict.problem, verdict.selection.pick, []
    overturned = {run.id for run in verdict.overturned}
    solved = (run for run in verdict.runs if run.id in verdict.finer)
    for run in sorted(solved, key=lambda run: run is not pick):
        ends = problem.tightest_of(run.results), problem.tightest_of(verdict.finer[run.id])
        parts = []
        for name, response in problem.limits.items():
            default, finer = (found[scattered(name)] for found in ends)
            unit, slack = problem.unit_of(name), float(response.slack(default))
            spare = f"{'passes' if slack >= 0 else 'misses'} by {gap(abs(slack), unit)}"
            parts.append(
                f" Its simulated {name} {spare}; the finer mesh {_change(finer - default, unit)}."
            )
        start = "was solved again on a finer mesh" + ", and is no longer the best" * (
            run is not pick
        )
        start = "breaks a limit on the finer mesh" if run.id in overturned else start
        sentences.append(f"Run {run.id} {start}.{''.join(parts)}")
    return sentences


def _change(change: float, unit: str, name: str = "") -> str:
    verb, link = ("adds", "to") if change >= 0 else ("takes", "from" if name else "off")
    return f"{verb} {gap(abs(change), unit)}" + f" {link} {name}".rstrip() * bool(
        name or change < 0
    )


def _comparison(verdict: Verdict) -> str | None:
    problem, run, other = verdict.problem, verdict.recommended, verdict.baseline
    if run is None or other is None or other is run or not other.results:
        return None
    changes = []
    for name in problem.goals or problem.limits:
        now, before, unit = run.results[name], other.results[name], problem.unit_of(name)
        by = gap(abs(now - before), unit)
        known = results_of([r for r in verdict.runs if r.results], [name])[name]
        has_zero = min(now, before) > 0 and known.min() < _LARGE_OFFSET * np.ptp(known)
        way = "higher" if now > before else "lower"
        if has_zero and not is_temperature(unit):
            by = gap(abs(100 * now / before - 100), "%")
            if now >= 2 * before:
                by, way = f"{now / before:.3g} times", "as high"
        changes.append(f"{name} is {by} {way}" if now != before else f"{name} is the same")
    state = "" if other.feasible else ", which breaks a limit"
    return f"Against the baseline ({other.id}){state}: {', '.join(changes)}."


def _margin_costs(verdict: Verdict) -> str | None:
    costs = []
    for name, (tight, loose) in verdict.service.margin_costs.items():
        unit = verdict.problem.unit_of(name)
        best = f"(at best {amount(tight, unit)}, against {amount(loose, unit)})"
        cost = f"{gap(abs(tight - loose), unit)} in {name} {best}"
        costs.append(cost if tight != loose else f"nothing in {name}")
    return f"The margins are forecast to cost {' and '.join(costs)}." if costs else None


def _scatter(verdict: Verdict) -> str | None:
    """What is known of the run's parts, across their tolerances."""
    run, service = verdict.selection.pick, verdict.service
    if run is None or not verdict.problem.needs_corners:
        return None
    share = ""
    if run.id in service.yields:
        share = f"{percent(service.yields[run.id])} of parts are forecast to be within the limits. "
    if run.id in service.runs_with("breaks a limit") | service.runs_with("failed"):
        return f"{share}It fails at a corner of its tolerances."
    if service.is_checked:
        return f"{share}It meets them at its worst corners, which were simulated."
    return f"{share}Its worst corners have not all been simulated, so its margins are forecasts."


def _thin_margin(verdict: Verdict) -> str | None:
    if not verdict.selection.thin:
        return None
    if (run := verdict.selection.safer) is None:
        return "The margin is thin, and no run has a comfortable one."
    problem = verdict.problem
    figures = Figures.of(problem, verdict.runs)
    limited = ", ".join(f"{n} {figures.quantity(n, run.judged[n])}" for n in problem.limits)
    design = described(problem, run.design)
    return f"The margin is thin. Safer is run {run.id}: {design} ({limited})."


def confidence(verdict: Verdict) -> list[str]:
    sentences = []
    if verdict.recommended:
        which = "The simulated" if verdict.recommended.corrected else "These"
        sentences.append(f"{which} figures are the run's own results, not forecasts.")
    if verdict.selection.pick and (accuracy := verdict.accuracy):
        sentences.append(f"The built-in model {accuracy.regime.rstrip('.')}.")
    record, checks = verdict.track_record, verdict.verification
    if record.total:
        frozen = f" ({checks.inside} of {checks.total} with the model frozen)" * bool(checks.total)
        sentences.append(
            f"{record.inside} of {record.total} results fell inside the 90 % interval forecast "
            f"before their run{frozen}."
        )
    errors = [
        f"{name} {error(verdict.problem, name, score.rmse)}"
        for name, score in verdict.models.items()
        if score.rmse is not None
    ]
    if errors:
        sentences.append(f"Typical error on runs held out from the model: {', '.join(errors)}.")
    return sentences


def equations(compared: dict[str, list[Score]]) -> list[str]:
    lines = []
    for score in (score for ranked in compared.values() for score in ranked):
        if equation := score.details.get("equation"):
            if (adjusted := score.details["adjusted_r2"]) is not None:
                equation += f"  (adjusted R² {adjusted:.3f}, held-out MAE {score.mae:.3g})"
            lines.append(equation)
    return lines


def coding(problem: Problem) -> str:
    """What the variables in the equations stand for."""
    spans = [
        f"{name} from {amount(v.low)} to {amount(v.high, v.unit)}"
        + " in its logarithm" * (v.scale == "log")
        for name, v in problem.variables.items()
        if not v.choices and v.low < v.high
    ] + [f"{name} across its tolerance" for name in problem.toleranced_constants]
    return f"In the equations, each number is coded from -1 to 1: {'; '.join(spans)}." * bool(spans)


def scan_tally(scanned: Scan) -> str:
    split = [
        f"{layer.front} with " + " and ".join(f"{name} = {x}" for name, x in layer.level.items())
        for layer in scanned.by_level
        if layer.level and layer.front
    ]
    return (
        f"Of {scanned.points:,} designs tried on the model ({scanned.optimizer}), "
        f"{scanned.feasible:,} are forecast feasible and {len(scanned.front):,} on the front"
    ) + (f" ({listed(split)})." if split else ".")


def heading(problem: Problem, name: str) -> str:
    return f"{name} [{symbol(unit)}]" if (unit := problem.unit_of(name)) else name


def headings(problem: Problem, names: Iterable[str]) -> list[str]:
    return [heading(problem, name) for name in names]


def state_of(verdict: Verdict, run: Run) -> str:
    return verdict.standings[run.id].state + ", suspect" * (run.id in verdict.suspect)


def remark(verdict: Verdict, run: Run) -> str:
    return run.failure or verdict.suspect.get(run.id) or run.why


def why(problem: Problem, suggestion: Suggestion) -> str:
    """With the scenario at which to solve it."""
    moved = problem.moved(suggestion.drawn, suggestion.scenario)
    constants = described(problem, {n: x for n, x in moved.items() if n in problem.constants})
    place = [suggestion.condition, constants]
    return suggestion.why + f" (at {', '.join(filter(None, place))})" * any(place)


def error(problem: Problem, name: str, rmse: float) -> str:
    is_relative = problem.fitted[name].scale == "log"
    return gap(100 * rmse, "%") if is_relative else gap(rmse, problem.unit_of(name))
