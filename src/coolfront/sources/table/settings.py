"""The [data] section of a study, and the tables that it lists."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, model_validator

from coolfront.errors import EntryError, InputError, nearest_hint
from coolfront.problem.entry import Entry
from coolfront.problem.variable import as_list
from coolfront.tables import Table, read_table
from coolfront.tables.formats.encodings import codec_named


class TableSettings(Entry):
    file: str
    sheet: str | None = None
    encoding: Annotated[str, AfterValidator(codec_named)] | None = None
    label: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _read_shorthand(cls, written: Any) -> Any:
        if hasattr(written, "columns"):
            raise InputError("a data frame cannot stand here. Save it as a file, and name that.")
        return {"file": written} if isinstance(written, str) else written

    def read(self, home: Path) -> Table:
        table = read_table(home / self.file, self.sheet, self.encoding)
        if self.label is None:
            return table
        if (column := table.find(self.label)) is None:
            hint = nearest_hint(self.label, [other.name for other in table.columns])
            reason = f"{table.path.name} has no column '{self.label}' to name its runs. {hint}"
            raise EntryError(("data", "tables"), reason)
        return replace(table, label=column)


class MeasuredSettings(TableSettings):
    """`columns` names those that differ from the study's names."""

    uncertainty: dict[str, Any] = {}
    columns: dict[str, str] = {}


class DataSettings(Entry):
    tables: list[TableSettings] = []
    measured: Annotated[list[MeasuredSettings], BeforeValidator(as_list)] = []
    where: str | None = None
    test: str | None = None
    exclude: list[str] = []
    trust: list[str] = []
    baseline: str | None = None

    def read_tables(self, home: Path) -> list[Table]:
        if len({((home / t.file).resolve(), t.sheet) for t in self.tables}) < len(self.tables):
            raise EntryError(("data", "tables"), "a table is listed twice. List each once.")
        return [table.read(home) for table in self.tables]

    def check_ids(self, ids: list[str]) -> None:
        named = {"exclude": self.exclude, "trust": self.trust, "baseline": [self.baseline or ""]}
        for key, labels in named.items():
            for label in filter(None, labels):
                if label not in ids:
                    hint = nearest_hint(label, ids)
                    raise EntryError(("data", key), f"no run has the id '{label}'. {hint}")
