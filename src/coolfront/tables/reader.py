"""From a file to a table."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from coolfront.errors import InputError
from coolfront.files import read_shared
from coolfront.tables.bookkeeping import names_runs
from coolfront.tables.cell_units import number_in, with_unit_of_cells
from coolfront.tables.cells import decimal_marks, unescape
from coolfront.tables.formats.text import read_text
from coolfront.tables.formats.workbook import ZIP_SIGNATURE, read_sheet
from coolfront.tables.headers import Column, make_column
from coolfront.tables.layout.blocks import Block, last_invalidation, read_blocks
from coolfront.tables.limits import check_extent, check_limit
from coolfront.tables.records import Dialect, Record
from coolfront.tables.status import Ending, judge_of, status_of
from coolfront.tables.table import Form, Row, Table

_SERIAL_NAME = re.compile(r"[^\W\d]+[ _-]?\d+|Base DP")


def read_table(
    path: Path, sheet: str | None = None, encoding: str | None = None, may_be_a_grid: bool = False
) -> Table:
    """`sheet` is for a workbook, and `encoding` for text whose bytes leave it in doubt.

    The columns of a grid are headed by quantities, such as "25 degC", beside one name.
    """
    records, dialect = _read_records(path, sheet, encoding)
    if not records:
        raise InputError(f"{path} is empty. A table needs at least a line of column names.")
    first = next((n for n, record in enumerate(records) if record.is_data), 0)
    if may_be_a_grid and records[first].may_head_a_grid:
        records[first] = replace(records[first], is_header=True)
    blocks = read_blocks(path, records, dialect)
    count = sum(len(block.rows) for block in blocks)
    check_limit(path, count, "rows")
    columns, slots = _merge_columns(blocks)
    check_extent(path, count, len(columns))
    lines = {}
    for block, places in zip(blocks, slots, strict=True):
        for record in block.rows:
            placed = dict(zip(places, record.cells, strict=False))
            lines[record.line] = tuple(unescape(placed.get(c.index, "")) for c in columns)
    skipped = tuple(line for block in blocks for line in block.skipped)
    form = Form(dialect, _heading(blocks[-1]), slots[-1], has_units_row=bool(blocks[-1].units))
    table = _assembled(path, columns, lines, form, last_invalidation(records))
    return replace(table, skipped=skipped)


def table_of(
    name: str,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    units: Sequence[str] = (),
    first_row: int = 0,
) -> Table:
    """From the cells of a data frame."""
    check_limit(Path(name), len(rows), "rows")
    check_extent(Path(name), len(rows), len(header))
    titles = enumerate(zip_longest(header, units, fillvalue=""))
    columns = tuple(make_column(index, title, title, unit) for index, (title, unit) in titles)
    form = Form(Dialect(is_workbook=True), (tuple(header),), tuple(range(len(header))))
    lines = dict(enumerate(map(tuple, rows), first_row))
    return replace(_assembled(Path(name), columns, lines, form), is_frame=True)


def _assembled(
    path: Path,
    columns: tuple[Column, ...],
    lines: dict[int, tuple[str, ...]],
    form: Form,
    invalid_above: int = 0,
) -> Table:
    texts = [[cells[column.index] for cells in lines.values()] for column in columns]
    columns = tuple(map(with_unit_of_cells, columns, texts))
    judges = {c: judge for c in columns if (judge := judge_of(c, texts[c.index]))}
    invalid = Ending.VOID, f"declared invalid by Workbench on line {invalid_above}"
    rows = [
        Row(line, cells, *(invalid if line < invalid_above else status_of(cells, judges, columns)))
        for line, cells in lines.items()
    ]
    label = _find_label(columns, texts)
    values = (number_in(cell, c) for c in columns if c != label for cell in texts[c.index])
    form = replace(form, decimal_marks=frozenset(decimal_marks(values)))
    return Table(path, columns, tuple(rows), label, form=form)


def _read_records(
    path: Path, sheet: str | None, encoding: str | None
) -> tuple[list[Record], Dialect]:
    try:
        check_limit(path, path.stat().st_size / 1e6, "MB")
        content = read_shared(path)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the table's name and folder.") from None
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. Name a file that no program has locked."
        ) from error
    if content.startswith(ZIP_SIGNATURE):
        return read_sheet(path, content, sheet), Dialect(is_workbook=True)
    if sheet is not None:
        raise InputError(f"{path} is not a workbook, so it has no sheet '{sheet}'. Leave it out.")
    return read_text(path, content, encoding)


def _merge_columns(blocks: list[Block]) -> tuple[tuple[Column, ...], list[tuple[int | None, ...]]]:
    """The columns of all blocks, and for each block the column at each position of its lines."""
    columns: dict[tuple[str, str, int], Column] = {}
    slots = []
    for block in blocks:
        headers = [unescape(cell) for cell in block.header.uncommented]
        units = dict(enumerate(block.units.uncommented if block.units else ()))
        places: list[int | None] = []
        for position, header in enumerate(headers):
            if not header and not any(any(r.cells[position : position + 1]) for r in block.rows):
                places.append(None)
                continue
            described = block.parameters.get(header.upper(), header)
            column = make_column(len(columns), header, described, unescape(units.get(position, "")))
            # A parameter keeps its id when it is renamed. In another unit it is another column.
            key = (header, column.unit, headers[:position].count(header))
            columns[key] = replace(column, index=columns.get(key, column).index)
            places.append(columns[key].index)
        slots.append(tuple(places))
    return tuple(columns.values()), slots


def _find_label(columns: tuple[Column, ...], texts: list[list[str]]) -> Column | None:
    for column in columns:
        cells = [cell for cell in texts[column.index] if cell]
        is_distinct = len(set(cells)) == len(cells)
        is_serial = bool(cells) and all(_SERIAL_NAME.fullmatch(cell) for cell in cells)
        is_first = column.index == 0
        if names_runs(column) and (is_first or is_distinct):
            return column
        if is_first and is_distinct and (not column.header or is_serial):
            return column
    return None


def _heading(block: Block) -> tuple[tuple[str, ...], ...]:
    lines = [record.cells for record in (block.header, block.units) if record]
    ids = [cell.upper() for cell in block.header.cells]
    if defined := [block.parameters[name] for name in ids if name in block.parameters]:
        lines[:0] = [("# The parameters defined in the project are:",), ("# ", *defined)]
    return tuple(tuple(map(unescape, cells)) for cells in lines)
