"""A study's guides: their solvers, and what each has found. Nothing here writes."""

import json
from collections.abc import Mapping
from pathlib import Path

from coolfront.data.guides import GuideData
from coolfront.errors import at_entry, under_entry
from coolfront.sources.auxiliary.settings import GuideSettings
from coolfront.sources.auxiliary.stored import AuxiliaryRuns, check_returned, guide_data
from coolfront.sources.auxiliary.tabled import tabled_guide
from coolfront.sources.stored.runs import StoredRuns
from coolfront.study.earlier import earlier_study, table_of_solves
from coolfront.study.spec import StudySpec, guide_source
from coolfront.surrogates.base import LEAST_DESIGNS

# Unless it has a `budget`, a guide is run so often for each variable that it sees, up to a limit.
_RUNS_PER_VARIABLE, _MOST_RUNS = 25, 100


def read_guides(spec: StudySpec, out: Path) -> dict[str, GuideData]:
    """Those that are tables or other studies."""
    found = {}
    for name, guide in spec.sections.guides.items():
        if guide.is_solved or _is_this_study(spec, guide, out):
            continue
        with at_entry("guides", name, "table" if guide.table else "study"):
            path = spec.home / (guide.study or "")
            table = guide.table.read(spec.home) if guide.table else earlier_study(path)
        with under_entry("guides", name):
            found[name] = tabled_guide(name, spec.problem, guide, table)
    return found


def all_guides(
    spec: StudySpec,
    read: Mapping[str, GuideData],
    stored: StoredRuns,
    auxiliary: Mapping[str, AuxiliaryRuns],
) -> list[GuideData]:
    found = []
    for name, guide in spec.sections.guides.items():
        with under_entry("guides", name):
            if name in read:
                found.append(read[name])
            elif guide.is_solved:
                check_returned(runs := auxiliary[guide_source(name)], guide.outputs)
                usual = min(_RUNS_PER_VARIABLE * len(runs.solver.columns), _MOST_RUNS)
                budget = usual if guide.budget is None else guide.budget
                found.append(guide_data(name, spec.problem, runs, budget))
            else:
                found.append(_of_runs_set_aside(name, spec, guide, stored))
    return found


def guide_hint(spec: StudySpec, stored: StoredRuns, out: Path) -> list[str]:
    """How runs that were set aside can still be of use."""
    designs = {solve.trial for solve in stored.aside.solves if solve.status == "done"}
    is_used = any(_is_this_study(spec, guide, out) for guide in spec.sections.guides.values())
    if is_used or len(designs) < LEAST_DESIGNS or spec.problem.space.image:
        return []
    own = json.dumps(
        spec.origin.file.name if spec.origin.file else out.as_posix(), ensure_ascii=False
    )
    return [
        f"The runs set aside can still guide the search: add [guides.earlier] with study = {own}."
    ]


def _is_this_study(spec: StudySpec, guide: GuideSettings, out: Path) -> bool:
    own = {path.resolve() for path in (out, spec.origin.file) if path}
    return guide.study is not None and (spec.home / guide.study).resolve() in own


def _of_runs_set_aside(
    name: str, spec: StudySpec, guide: GuideSettings, stored: StoredRuns
) -> GuideData:
    excluded = spec.sections.data.exclude
    solves = [
        s for s in stored.aside.solves if {str(s.trial), f"sim{s.trial}"}.isdisjoint(excluded)
    ]
    table = table_of_solves("the runs set aside", solves, spec.problem)
    return tabled_guide(name, spec.problem, guide, table) if table.rows else GuideData(name, {}, 0)
