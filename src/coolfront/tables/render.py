"""Writing tables: plain CSV, or more rows for a user's own file."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence

from coolfront.problem.units import tidy
from coolfront.tables.cells import escape, readings
from coolfront.tables.headers import Column
from coolfront.tables.records import BLANKS, Dialect, Record
from coolfront.tables.table import Table

Value = str | float | bool | None


def render_csv(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    """Plain UTF-8 CSV in which no text can become a spreadsheet formula."""
    lines = [[_cell(value, ".") for value in row] for row in (header, *rows)]
    return _join(lines, Dialect(newline="\n")).encode()


def render_like(table: Table, rows: Sequence[Mapping[Column, str | float]]) -> bytes:
    """The table's header and these rows, in its columns, delimiter, decimal mark and encoding."""
    form, mark = table.form, _decimal_mark(table)
    lines = [[escape(cell) for cell in cells] for cells in form.heading]
    for row in rows:
        written = {column.index: _cell_of(column, value, mark) for column, value in row.items()}
        lines.append(
            _as_a_row(["" if slot is None else written.get(slot, "") for slot in form.slots])
        )
    return _encoded(lines, form.dialect)


def render_beside(table: Table, added: Sequence[tuple[str, str, Sequence[Value]]]) -> bytes:
    """The table's heading and rows, with more columns: each a name, a unit and its values."""
    form, mark = table.form, _decimal_mark(table)
    # An earlier block of a log may have had columns that its last header lacks.
    others = [column for column in table.columns if column.index not in form.slots]
    titles = [*((c.name, c.unit) for c in others), *((name, unit) for name, unit, _ in added)]
    more = [[f"{name} [{unit}]" if unit else name for name, unit in titles]]
    if form.has_units_row:
        more = [[name for name, _ in titles], [f"[{unit}]" if unit else "" for _, unit in titles]]
    lines, width = [list(cells) for cells in form.heading], len(form.slots)
    for cells, own in zip(lines[-len(more) :], more, strict=True):
        cells[:] = [*cells, *[""] * width][:width] + own
    lines = [list(map(escape, cells)) for cells in lines]
    slots = [*form.slots, *(column.index for column in others)]
    for row, *values in zip(table.rows, *(values for *_, values in added), strict=True):
        cells = ["" if slot is None else escape(row.cells[slot]) for slot in slots]
        lines.append(_as_a_row([*cells, *(_cell(value, mark) for value in values)]))
    return _encoded(lines, form.dialect)


def _as_a_row(cells: list[str]) -> list[str]:
    return [f"'{cells[0]}", *cells[1:]] if Record(0, tuple(cells)).is_comment else cells


def _encoded(lines: list[list[str]], dialect: Dialect) -> bytes:
    text = _join(lines, dialect)
    if dialect.declares_delimiter:
        text = f"sep={dialect.delimiter}{dialect.newline}{text}"
    if dialect.encoding in ("utf-16-le", "utf-16-be"):  # these codecs write no byte-order mark
        text = f"\ufeff{text}"
    try:
        return text.encode(dialect.encoding)
    except UnicodeEncodeError:
        return text.encode("utf-8-sig")  # by its byte-order mark, Excel knows it in any country


def _decimal_mark(table: Table) -> str:
    marks, dialect = table.form.decimal_marks, table.form.dialect
    if not marks and dialect.delimiter == ";":  # semicolons go with decimal commas
        return "." if any("." in cell for row in table.rows for cell in row.cells) else ","
    return "," if marks == {","} and not dialect.is_workbook else "."


def _cell_of(column: Column, value: Value, decimal_mark: str) -> str:
    """A number has its unit with it, if the column's cells do."""
    if value is None or isinstance(value, str | bool) or not math.isfinite(value):
        return _cell(value, decimal_mark)
    number = tidy(100 * value) if column.shows_percentages else value
    return column.cell_pattern.format(_cell(number, decimal_mark))


def _cell(value: Value, decimal_mark: str) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return escape(value)
    if isinstance(value, bool):
        return str(value).lower()
    text = repr(float(value) + 0.0).removesuffix(".0").replace(".", decimal_mark)
    if text == "-inf":  # a formula to a spreadsheet
        return escape(text)
    # 1,234 could be read back as a thousand and more. 1,2340 cannot.
    return f"{text}0" if "," in text and len(readings(text)) > 1 else text


def _join(lines: list[list[str]], dialect: Dialect) -> str:
    if dialect.delimiter == BLANKS:
        return "".join(" ".join(map(_token, cells)) + dialect.newline for cells in lines)
    stream = io.StringIO()
    # The writer quotes only the characters of its own line ending, and both need it.
    writer = csv.writer(stream, delimiter=dialect.delimiter, lineterminator="\r\n")
    for cells in lines:
        writer.writerow(cells)
        stream.seek(stream.tell() - 2)
        stream.truncate()
        stream.write(dialect.newline)
    return stream.getvalue()


def _token(cell: str) -> str:
    """Between blanks, quotes keep an empty cell in its place and a name in one piece."""
    if re.fullmatch(r'([#%] )?[^\s"(\[,;|#%][^\s",;|]*|[#%][^\s",;|]+|-?\d+,\d+', cell):
        return cell
    return '"{}"'.format(" ".join(cell.splitlines()).replace('"', '""'))
