"""The settings that the page shows and may change. No command, function or path is among them."""

from typing import Any

from coolfront.errors import InputError
from coolfront.problem.constant import Constant
from coolfront.problem.response import BASELINE
from coolfront.report.summary import heading
from coolfront.study.assignments import read_value
from coolfront.study.spec import StudySpec
from coolfront.studyfile.editing import Keys, version_of

_AIMS = ("goal", "min", "max", "target", "weight")


def form_of(spec: StudySpec) -> dict[str, Any]:
    """Each setting as it is written in the file."""
    problem, sections = spec.problem, spec.sections
    written = spec.written.get("responses", {})
    return {
        "version": version_of(spec.origin),
        "responses": [
            {"name": name, "title": heading(problem, name), "isFormula": bool(response.formula)}
            | {key: written.get(name, {}).get(key) for key in _AIMS}
            for name, response in problem.responses.items()
        ],
        "variables": [
            {"name": name, "title": heading(problem, name), "range": v.range, "choices": v.choices}
            for name, v in problem.variables.items()
        ],
        "conditions": list(problem.conditions),
        "budget": sections.search.budget,
        "pick": sections.decision.pick,
        "exclude": sections.data.exclude,
        "trust": sections.data.trust,
        "tables": [table.file for table in sections.data.tables],
        "isByHand": not spec.simulator.is_automatic,
        "hasGuides": bool(spec.auxiliaries),
    }


def setting_of(spec: StudySpec, field: Keys, text: str) -> tuple[Keys, Any]:
    """The keys and the value to write for what was typed into a field. None removes the key."""
    problem, typed = spec.problem, text.strip()
    match field:
        case ("responses", name, key) if name in problem.responses and key in _AIMS:
            if not typed or key == "goal" or (key in ("min", "max") and BASELINE in typed):
                return field, typed or None
            unit = "" if key == "weight" else problem.unit_of(name)
            return field, number_in(typed, unit, problem.difference_of(name))
        case ("variables", name, "low" | "high" as end) if name in problem.variables:
            variable = problem.variables[name]
            if variable.range is not None:
                bounds = list(spec.written["variables"][name]["range"])
                bounds[end == "high"] = number_in(typed, variable.unit, variable.difference)
                return ("variables", name, "range"), bounds
        case ("search", "budget"):
            return field, number_in(typed) if typed else None
        case ("decision", "pick"):
            return field, text or None
        case ("data", "exclude" | "trust" as key, run_id):
            others = [other for other in getattr(spec.sections.data, key) if other != run_id]
            return ("data", key), others + [run_id] * bool(typed) or None
    raise InputError(f"{'.'.join(field)} cannot be set from the page. Edit the study file.")


def number_in(text: str, unit: str = "", difference: bool | None = None) -> float:
    """In that unit, from a plain number or one with a unit of its own."""
    entry = Constant(value=0, unit=unit, difference=difference)
    try:
        number: float = read_value("", text.replace("−", "-"), entry)
    except InputError as error:
        reason = str(error).removeprefix(": ")
        if "`difference" in reason:
            reason = f"This may be a temperature or a difference. Give the number in {unit}."
        raise InputError(reason) from None
    if isinstance(number, bool):
        raise InputError(f"'{text}' is not a number.")
    return number
