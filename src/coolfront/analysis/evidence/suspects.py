"""Runs that disagree with the others. They are named, never dropped."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from coolfront.analysis.evidence.evidence import Evidence
from coolfront.analysis.evidence.repeats import conflicting
from coolfront.arrays import Floats, Indices
from coolfront.data.run import Run
from coolfront.problem.response import Response
from coolfront.problem.units import conversion, convert, is_temperature, parse_unit
from coolfront.surrogates.base import GROSS_ERROR, Training, even_quantiles
from coolfront.surrogates.gp import GaussianProcess
from coolfront.surrogates.guided import GuidedProcess
from coolfront.wording import amount, listed

_SCALES = {"kelvin": "K", "°C": "degC", "°F": "degF"}
_A_TEMPERATURE = re.compile(r"(?i)t(max|min|mean|avg|peak|in|out)?([_\d].*)?|.*temp.*")
_DRAWS = 200

# From a response's key to the rows of its training that are outliers, with the expected values.
Outliers = Callable[[str], dict[int, float]]


@dataclass(frozen=True)
class Suspect:
    """A `gross` one is too far out to be believed, whatever its source."""

    reason: str
    size: float
    gross: bool = False


def find_suspects(evidence: Evidence, outliers: Outliers) -> dict[str, Suspect]:
    """Side responses make no run suspect."""
    problem, found = evidence.problem, []
    for name in filter(problem.decides, problem.fitted if evidence.training else ()):
        found += [(run.id, suspect) for run, suspect in _in_response(evidence, name, outliers)]
    for run in evidence.dataset.runs:
        if run.is_implausible:
            found.append((run.id, Suspect(run.failure or "", np.inf, gross=True)))
        elif run.status == "done" and run.unsettled and not run.trusted:
            reason = (
                f"it is unsettled: {listed(run.unsettled)} was still drifting at the end. Run it "
                "for longer, or, if it is a transient, set `steady = false` in `read`."
            )
            found.append((run.id, Suspect(reason, np.inf)))
    suspects: dict[str, Suspect] = {}
    for run_id, suspect in sorted(found, key=lambda item: -item[1].size):
        suspects.setdefault(run_id, suspect)
    return suspects


def _in_response(evidence: Evidence, name: str, find: Outliers) -> list[tuple[Run, Suspect]]:
    runs, training = evidence.training_rows.runs_with(name), evidence.state.trainings[name]
    values, response = training.values, training.response
    outliers = find(name) if evidence.state.can_forecast else {}
    span = float(np.ptp(np.delete(training.values, list(outliers))))
    originals = {run.id: run.results for run in evidence.training}  # a table's may be corrected
    is_guided = outliers and evidence.state.forecaster.surrogates[name].follows_a_guide
    found, and_guide = [], " and the guide that they follow" if is_guided else ""
    for row, expected in outliers.items():
        own = originals.get(runs[row].id, {}).get(name, values[row])
        given, suggested = (amount(x, response.unit) for x in (own, expected))
        reason = f"{name} is {given}, where the other runs{and_guide} suggest {suggested}"
        slip = unit_slip(evidence.problem.keys[name], response, values[row], expected, span)
        size = abs(values[row] - expected) / (span or 1)
        # A model that has judged its own solve is a better witness than the other runs.
        if size > GROSS_ERROR or not all(o.accuracy for o in runs[row].as_drawn):
            found.append((row, Suspect(f"{reason}{slip}.", size, size > GROSS_ERROR)))
    groups = evidence.repeats
    known = [row for row in outliers if row < len(groups)]
    for row, miss in conflicting(values[: len(groups)], groups, response, span, known).items():
        others = [runs[other].id for other in np.flatnonzero(groups == groups[row]) if other != row]
        reason = f"it has the same design as {listed(others)}, but another {name}."
        found.append((row, Suspect(reason, miss / (span or 1))))
    return [(runs[row], suspect) for row, suspect in found if not training.trusted[row]]


def gp_outliers(evidence: Evidence, name: str) -> dict[int, float]:
    """The Gaussian process judges the runs, whichever surrogate of numbers the response uses."""
    state = evidence.state
    model, training = state.forecaster.surrogates[name], state.trainings[name]
    if model.follows_a_guide:  # a run far from the others may be just where the guide put it
        return model.outliers
    # A design has one vote, or its corners and repeats would make it a majority.
    designs = evidence.dataset.designs(evidence.training_rows.runs_with(name))
    voters = np.sort(np.unique(designs, axis=0, return_index=True)[1])
    far = voters[_stragglers(training.rows(voters))]
    if len(far) and not {*far} <= model.outliers.keys():
        rest = np.delete(np.arange(len(training)), far)
        without = GaussianProcess.fit(training.rows(rest), state.seed)
        if wrong := _ruled_out(without, training, far):
            return wrong | {int(rest[row]): x for row, x in without.outliers.items()}
    if not isinstance(model, GaussianProcess | GuidedProcess):
        model = GaussianProcess.fit(training, state.seed)
    return model.outliers


def _stragglers(training: Training) -> Indices:
    """Rows far apart from a majority of the others. Many such would hide each other from a fit."""
    distances = np.abs(training.values - np.median(training.values))
    ranked = np.sort(distances)[len(distances) // 2 :]
    gaps = ranked[1:][ranked[1:] > (2 * GROSS_ERROR + 1) * ranked[:-1]]
    far = (distances >= gaps.min(initial=np.inf)) & ~training.trusted
    is_testable = len(np.unique(training.values[~far])) >= len(training.space) + 2
    is_a_regime = training.space.is_a_level(training.designs, far)
    return np.flatnonzero(far & (is_testable and not is_a_regime))


def _ruled_out(model: GaussianProcess, training: Training, rows: Indices) -> dict[int, float]:
    forecast, values = model.predict(training.designs[rows]), training.values[rows]
    draws: Floats = forecast.draw(even_quantiles(_DRAWS))
    beyond = np.maximum(draws.min(axis=0) - values, values - draws.max(axis=0))
    # Runs that crowd together span little, so that is scaled up to a row's distance from them.
    extent = np.linalg.norm(np.ptp(training.space.positions(model.designs), axis=0))
    distances = training.space.distance_to_nearest(training.designs[rows], model.designs)
    spans = model.span.width * np.maximum(distances / (extent or 1), 1)
    wrong = (beyond > 0) & (np.abs(values - forecast.centre) > GROSS_ERROR * spans)
    return dict(zip(rows[wrong].tolist(), forecast.centre[wrong].tolist(), strict=True))


def unit_slip(name: str, response: Response, value: float, expected: float, span: float) -> str:
    for slip, mended in _slips(name, response, value).items():
        if abs(mended - expected) < 0.25 * min(span, abs(expected)):
            return f"; it may be in {slip}"
    return ""


def _slips(name: str, response: Response, value: float) -> dict[str, float]:
    """What the value would be, had it been given in another unit that its quantity has."""
    unit = response.unit or "degC" * bool(_A_TEMPERATURE.fullmatch(name))
    if is_temperature(unit):
        is_difference = bool(response.difference) or "delta" in unit
        own = next((n for n, u in _SCALES.items() if parse_unit(u) == parse_unit(unit)), unit)
        return {
            f"{word} for {own}": convert(value, other, unit, is_difference)
            for word, other in _SCALES.items()
            if conversion(other, unit, is_difference) != (1, 0)
        }
    is_pressure = not unit or parse_unit(unit).dimensionality == parse_unit("Pa").dimensionality
    factors = (1e3, 1e5, 1e6) if is_pressure else (1e3, 1e6)
    too_small = {f"a unit {f:g} times too small": value / f for f in factors}
    return too_small | {f"a unit {f:g} times too large": value * f for f in factors}
