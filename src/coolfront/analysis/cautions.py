"""What the study knows against its own recommendation. With none, the verdict says "Build"."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Literal

import numpy as np

from coolfront.analysis.assessment import Assessment
from coolfront.analysis.confirmation import unchecked_tests
from coolfront.analysis.corners import unchecked
from coolfront.analysis.evidence.repeats import scatter
from coolfront.analysis.outranking import against_by_tests, against_by_the_finer_mesh
from coolfront.analysis.selection import select
from coolfront.analysis.standings import refusal_of_the_pick
from coolfront.arrays import Floats
from coolfront.data.run import Run, results_of
from coolfront.problem.problem import Problem
from coolfront.problem.units import Quantity
from coolfront.surrogates.base import LEAST_DESIGNS
from coolfront.wording import amount, gap, listed

Kind = Literal[
    "unchecked",
    "disagreement",
    "suspect",
    "placeholder",
    "scatter",
    "corners",
    "tests",
    "finer",
    "pick",
]

# A result that is this many times further from the other runs than they span stands alone.
_ALONE = 10
# A pressure drop, a power, a mass or a resistance is negative only when a solve goes wrong.
_SIZES = ("Pa", "W", "kg", "K/W")


@dataclass(frozen=True)
class Caution:
    """`text` says what to confirm about the recommended `run`, and how."""

    run: str
    kind: Kind
    text: str


def find_cautions(
    assessment: Assessment, skill: dict[str, float], baseline: str | None
) -> list[Caution]:
    """`skill` holds the held-out Q² of the responses that are forecast poorly."""
    selection = assessment.selection
    if (run := selection.recommended) is None:
        return []
    found = [
        *_within_errors(assessment, run),
        *_within_scatter(assessment, run),
        *_untested(assessment),
        *(_doubted(assessment, run) or _may_be_a_fluke(assessment, run, skill)),
    ]
    if assessment.dataset.pick not in (None, run.id):
        found.insert(0, ("pick", refusal_of_the_pick(assessment)))
    found += [("tests", text) for text in against_by_tests(assessment, run)]
    found += [("finer", text) for text in against_by_the_finer_mesh(assessment, run)]
    following = [name for name, r in assessment.problem.limits.items() if r.of_baseline]
    if following and baseline in assessment.suspects:
        text = (
            f"The limit on {listed(following)} follows the baseline, {baseline}, which is suspect. "
            "Correct that run, or list it under `trust`."
        )
        found.append(("suspect", text))
    if doubtful := [r for r in selection.front if r.maybe_placeholder]:
        other = run if run in doubtful else doubtful[0]
        name = other.maybe_placeholder or ""
        value = amount(other.results[name], assessment.problem.unit_of(name))
        text = (
            f"{name} is {value} in run {other.id}, as it might be after a crash, and the other "
            "runs cannot tell. Look at that run, then list it under `trust` or `exclude`."
        )
        found.append(("placeholder", text))
    if unchecked(assessment, run):
        how = "Solve them" if assessment.is_by_hand else "`coolfront run` solves them"
        text = f"Its worst corners have not all been simulated. {how} once the search is over."
        found.append(("corners", text))
    return [Caution(run.id, kind, text) for kind, text in found]


def _spare(assessment: Assessment, name: str) -> float:
    return assessment.problem.responses[name].spare(assessment.selection.tightest[name])


def _within_errors(assessment: Assessment, run: Run) -> Iterator[tuple[Kind, str]]:
    for name, [error] in assessment.open_errors([run]).items():
        unit = assessment.problem.unit_of(name)
        if (spare := _spare(assessment, name)) >= error:
            continue
        thin = f"{name} keeps its limit by {gap(spare, unit)}"
        everywhere = " at every condition" * bool(assessment.problem.conditions)
        how = f"{everywhere}, add the results to a table and list them under `trust`"
        tables = [(a.optimism.get(name, 0), a.table) for a in assessment.agreements]
        optimism, table = max(tables, default=(0, ""))
        if optimism < error <= assessment.finer.feared([run], name)[0]:
            yield "finer", f"{thin}, and another run lost {gap(error, unit)} on the finer mesh."
        elif optimism < error and name in run.corrected:
            within = f"within the uncertainty of that correction, {gap(error, unit)}"
            how = "Test this design and add the result to `measured`, or raise `budget`."
            yield "tests", f"As corrected by the tests, {thin}, which is {within}. {how}"
        elif optimism >= error:
            worse = f"a trusted row of {table} was {gap(optimism, unit)} worse than the simulator"
            yield "disagreement", f"{thin}, and {worse}. Test this design{how}."
        else:
            within = f"within the model's error of ±{gap(error, unit)}"
            yield "unchecked", f"{thin}, which is {within}. Confirm it with CFD or a test{how}."


def _untested(assessment: Assessment) -> list[tuple[Kind, str]]:
    rows = [row.id for a in assessment.agreements for row in unchecked_tests(assessment, a)]
    text = (
        f"The simulator has not been held against the trusted run {listed(rows)}, and may be "
        "optimistic. `coolfront run` checks that, with one more run of `budget`."
    )
    return [("disagreement", text)] if rows else []


def _within_scatter(assessment: Assessment, run: Run) -> Iterator[tuple[Kind, str]]:
    """A design that was run once may have been lucky. A repeated one is judged by its worst."""
    kept = [other.id not in assessment.suspects for other in assessment.training]
    runs, groups = list(compress(assessment.training, kept)), assessment.repeats[kept]
    own = [group for other, group in zip(runs, groups, strict=True) if other.id == run.id]
    if not own or np.count_nonzero(groups == own[0]) > 1:
        return
    for name in assessment.problem.limits:
        deviation, freedom = scatter(assessment.state.results[name][kept], groups)
        unit, spare = assessment.problem.unit_of(name), _spare(assessment, name)
        if freedom > 1 and spare < deviation:
            thin = f"{name} keeps its limit by {gap(spare, unit)}"
            spread = f"repeated runs scatter by {gap(deviation, unit)}"
            yield "scatter", f"{thin}, and {spread}. Run this design again."


def _doubted(assessment: Assessment, run: Run) -> list[tuple[Kind, str]]:
    """Whether the pick is suspect, or would be another if the suspects were judged otherwise."""
    if run.id in (suspects := assessment.suspects):
        text = (
            f"It is suspect: {suspects[run.id].reason} Confirm it with a run close by, or list it "
            "under `trust`."
        )
        return [("suspect", text)]
    now, gross = assessment.held_off, {key for key, s in suspects.items() if s.gross}
    for held, were in ((gross, "right"), (set(suspects), "wrong")):
        other = select(assessment, held) if held != now else None
        if other and other.recommended and not _is_same(assessment, other.recommended, run):
            changed = [key for key in suspects if (key in held) != (key in now)]
            front = {r.id for r in (other if were == "right" else assessment.selection).front}
            named = [key for key in changed if key in front] or changed
            text = (
                f"Run {other.recommended.id} would be recommended if the suspect run "
                f"{listed(named)} were {were}. Check that run, then correct it or list it under "
                "`trust` or `exclude`."
            )
            return [("suspect", text)]
    return []


def _may_be_a_fluke(
    assessment: Assessment, run: Run, skill: dict[str, float]
) -> list[tuple[Kind, str]]:
    """A doubt about the pick where no run is suspect, but its result is odd among the others."""
    problem, suspects = assessment.problem, assessment.suspects
    done = assessment.dataset.having("done")
    if run.trusted:
        return []
    others = [r for r in done if r.id not in suspects and r is not run]
    known = results_of(others, filter(problem.decides, problem.fitted))
    reasons = [_oddity(problem, key, run.results[key], values) for key, values in known.items()]
    gross = [r.id for r in done if r.id in suspects and suspects[r.id].gross]
    if len(gross) >= max(2, len(done) / 4):
        reasons.append(
            f"The runs fall into two groups far apart, and {listed(gross)} may be the real ones."
        )
    designs = len(np.unique(assessment.repeats))
    if designs >= 3 * (len(problem.space) + 2):  # enough for a smooth response to show
        reasons += [
            f"The other runs do not bear out its {key}, which follows no trend."
            for key, q2 in skill.items()
            if q2 < 0 and problem.decides(key)
        ]
    how = "Check that run, and any like it. Then list it under `trust` or `exclude`."
    return [("suspect", f"{reason} {how}") for reason in filter(None, reasons)][:1]


def _oddity(problem: Problem, key: str, value: float, others: Floats) -> str | None:
    response, result = problem.fitted[key], Quantity(value, problem.unit_of(key))
    found = f"Its {key} is {amount(*result)}"
    has_spread = len(np.unique(others)) >= LEAST_DESIGNS
    if has_spread and np.abs(others - value).min() > _ALONE * np.ptp(others):
        return f"{found}, far from that of every other run."
    is_a_size = result.unit and any(map(result.fits, _SIZES)) and not response.may_cross_zero
    is_wanted_low = response.goal != "max" and response.min is None
    if is_a_size and is_wanted_low and value < 0 < others.max(initial=0):
        return f"{found}, where other runs are above zero."
    return None


def _is_same(assessment: Assessment, first: Run, second: Run) -> bool:
    return bool(assessment.problem.space.same(*assessment.dataset.designs([first, second])))
