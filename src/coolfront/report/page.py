"""The report: one HTML file that needs no network."""

import platform
import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from plotly.offline import get_plotlyjs

from coolfront.analysis.verdict import Verdict
from coolfront.report import summary, tables
from coolfront.report.content import content_of
from coolfront.report.forms import runs_columns, verdict_json
from coolfront.report.pictures import embedded, galleries
from coolfront.tables.frames import frame_of

SCRIPTS = ("common", "front", "details", "what_if", "matters", "trust", "runs", "paper", "start")

_plotly = cache(get_plotlyjs)
_IN_BACKTICKS = re.compile(r"`([^`\n]+)`")


class Report(NamedTuple):
    """The markup of a report's body, and the data that its scripts draw from."""

    body: Markup
    content: dict[str, Any]


def report_of(verdict: Verdict, out: Path, within: Sequence[Path] = ()) -> Report:
    """The runs' pictures lie in the results folder, `out`. `within` is as in `galleries`."""
    content = content_of(verdict, galleries(verdict, out, within))
    drawings = (file for file in verdict.files if file.suffix == ".png")
    versions = {name: version(name) for name in ("coolfront", "numpy", "scipy")}
    body = _rendered(
        "body.html.j2",
        verdict=verdict,
        content=content,
        pictures=[address for file in drawings for address in embedded(file)],
        versions={"Python": platform.python_version()} | versions,
    )
    return Report(Markup(body), content)


def report_page(title: str, report: Report) -> bytes:
    values = {"title": title, "report": report, "script": report_script(), "style": report_style()}
    return _rendered("page.html.j2", **values).encode()


def report_script() -> str:
    """Plotly, and the functions that draw a report."""
    own = (_rendered(f"{name}.js") for name in SCRIPTS)
    return "\n".join([_plotly(), ";", *own])


def report_style() -> str:
    return _rendered("page.css")


def withdrawn_page(title: str, reason: str | None) -> bytes:
    """A page without a verdict, in the place of a report that the study may have outgrown."""
    return _rendered("withdrawn.html.j2", title=title, reason=reason).encode()


def _rendered(template: str, **values: object) -> str:
    date = f"{datetime.now().astimezone():%Y-%m-%d at %H:%M %Z}"
    return _templates().get_template(template).render(date=date, **values)


class ShownVerdict(Verdict):
    """A verdict that shows itself, at a prompt, in a notebook, as JSON and as a data frame."""

    def __repr__(self) -> str:
        lines = [summary.headline(self), *summary.to_confirm(self)]
        return "\n".join([*lines, summary.tally(self), self.advice.text])

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return verdict_json(self)

    def to_frame(self, library: str | None = None) -> Any:
        """A row for each run, in "pandas", "polars" or "pyarrow": by default the first found."""
        return frame_of(runs_columns(self, self.runs), library)

    def _repr_html_(self) -> str:
        return _templates().get_template("notebook.html.j2").render(verdict=self)


def _coded(sentence: str) -> Markup:
    """What stands between backticks, as code. It is escaped first, so users' text stays text."""
    return Markup(_IN_BACKTICKS.sub(r"<code>\1</code>", str(escape(sentence))))


@cache
def _templates() -> Environment:
    loader = PackageLoader("coolfront.report", "template")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.globals |= {"summary": summary, "tables": tables}
    templates.filters["coded"] = _coded
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates
