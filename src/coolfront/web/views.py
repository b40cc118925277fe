"""What the page's scripts are sent."""

from typing import Any

from coolfront.errors import CoolfrontError
from coolfront.problem.quantities import digest
from coolfront.report import summary
from coolfront.report.content import aims_of, standing_of
from coolfront.study.results.folder import REPORT_FILE
from coolfront.study.review import Choice, drawings_in
from coolfront.web.drafting import columns_of
from coolfront.web.fields import form_of
from coolfront.web.workspace import Workspace
from coolfront.wording import described


def settings_view(workspace: Workspace) -> dict[str, Any]:
    """All that is known without a verdict: the draft, or the study's settings."""
    view: dict[str, Any] = {"file": workspace.path.name, "folder": str(workspace.path.parent)}
    if not workspace.path.exists():
        return view | {"draft": workspace.draft and columns_of(workspace.draft)}
    try:
        return view | {"title": workspace.study.title, "form": form_of(workspace.study.spec)}
    except CoolfrontError as error:
        return view | {"title": workspace.path.name, "error": str(error)}


def review_view(workspace: Workspace) -> dict[str, Any]:
    review, out = workspace.review(), workspace.study.out
    verdict, problem = review.verdict, review.verdict.problem
    awaited = [
        {
            "key": key,
            "design": described(problem, solve.design),
            "why": summary.why(problem, solve),
            "responses": list(problem.measured_at(solve.scenario.condition)),
        }
        for key, solve in review.awaited.items()
    ]
    return {
        "stamp": digest(review.stamp),
        "body": review.report.body,
        "content": review.report.content,
        "headline": summary.headline(verdict),
        "tally": summary.tally(verdict),
        "hasNext": bool(verdict.next),
        "hasFailures": any(run.failed_solves for run in verdict.runs),
        "isWritten": review.is_written,
        "results": out.name if (out / REPORT_FILE).exists() else None,
        "drawings": list(drawings_in(out)) if review.is_written else [],
        "awaited": awaited,
    }


def choice_view(choice: Choice) -> dict[str, Any]:
    """It never says "Build", which only the whole verdict may."""
    headline = "There is no design to recommend yet."
    if run := choice.pick:
        is_feasible = choice.standings[run.id].state == "recommended"
        start = "The pick is" if is_feasible else "No run meets every limit. Closest is"
        headline = f"{start} run {run.id}: {described(choice.problem, run.design)}"
    return {
        "headline": headline,
        "focus": run and run.id,
        "responses": aims_of(choice.problem),
        "standings": [[key, standing_of(standing)] for key, standing in choice.standings.items()],
    }
