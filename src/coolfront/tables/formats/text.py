"""Text files: from bytes to lines of cells."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from coolfront.errors import InputError
from coolfront.tables.cells import clean
from coolfront.tables.formats.encodings import decode_table
from coolfront.tables.limits import LIMITS, MAX_LINES, check_extent, check_limit
from coolfront.tables.records import BLANKS, Dialect, Record

_DELIMITERS = "\t;|,"  # on a tie the comma loses, since it may be a decimal mark
_DECLARATION = re.compile(r'"?sep=([^\w\s"]|\t)"?[,;\s]*', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_CONTENT = re.compile(r"[^\s,;|]")
_IN_BRACKETS = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"  # up to three deep
_TOKEN = re.compile(rf'"((?:[^"]|"")*)"|((?:{_IN_BRACKETS}|\[[^\[\]]*\]|\S)+)')
_ROW_OF_NESTED_VECTORS = re.compile(r"\s*[-+.\de]+\s+(\([^()]*\)\s+)?\(\(")
_TITLE_OF_COMSOL_TEXT = re.compile(r"% Model: +\S")
_SPLIT_NUMBER = re.compile(r"\d\n\d+([eE][-+]?\d+)?(?!\w)")
_SAMPLE_LINES = 200


def read_text(path: Path, content: bytes, encoding: str | None) -> tuple[list[Record], Dialect]:
    text, encoding = decode_table(path, content, encoding)
    text = text.replace("\ufeff", "")  # files that were joined have a byte-order mark each
    lines = [match[0] for match in islice(_LINE.finditer(text), MAX_LINES + 1)]
    check_extent(path, len(lines), 1)
    declared = _DECLARATION.fullmatch(lines[0]) if lines else None
    lines = ["\n" if _DECLARATION.fullmatch(line) else line for line in lines]
    records, cells = [], 0
    try:
        delimiter = declared[1] if declared else _choose_delimiter(lines)
        for record in _split(lines, delimiter):
            cells += len(record.cells)
            check_limit(path, len(record.cells), "columns")
            check_limit(path, cells, "cells")
            _check_quotes(path, record, delimiter)
            records.append(record)
    except csv.Error as error:
        raise InputError(
            f"{path} cannot be split into cells: {error}. Look for a quote that is never closed."
        ) from error
    newline = "\r\n" if "\r\n" in text else "\n"
    return records, Dialect(delimiter, encoding, newline, declares_delimiter=bool(declared))


def _choose_delimiter(lines: list[str]) -> str:
    """The delimiter that gives the most rows of numbers under a header."""
    sample = list(islice(filter(_CONTENT.search, lines), _SAMPLE_LINES))
    if any(map(_ROW_OF_NESTED_VECTORS.match, sample)):
        return BLANKS  # OpenFOAM puts a tab between some of these cells, and blanks between others
    splits = {mark: list(_split(sample, mark)) for mark in _DELIMITERS}
    best = max(_DELIMITERS, key=lambda mark: _rows_under_header(splits[mark]))
    if _rows_under_header(splits[best]):
        return best
    splits[BLANKS] = list(_split(sample, BLANKS))
    if _rows_under_header(splits[BLANKS]) and not splits[best][-1].cells[1:]:
        return BLANKS
    if sample and _TITLE_OF_COMSOL_TEXT.match(sample[0]) and not splits[best][-1].cells[1:]:
        return BLANKS  # there is one column, and its name may hold commas
    # Without numbers to go by, the last line decides. Blanks also occur inside names.
    last = {mark: len(records[-1].cells) if records else 0 for mark, records in splits.items()}
    best = max(",\t;|", key=last.__getitem__)
    is_spaced = last[BLANKS] > 1 and len({len(r.cells) for r in splits[BLANKS]}) == 1
    return BLANKS if is_spaced and best not in re.sub('"[^"]*"', "", sample[-1]) else best


def _rows_under_header(records: list[Record]) -> int:
    split = [record for record in records if len(record.cells) > 1]
    header = next((n for n, record in enumerate(split) if _may_be_header(record)), len(split))
    return sum(record.is_data for record in split[header:])


def _may_be_header(record: Record) -> bool:
    # "1 0,5 7" split at its decimal comma holds no number, and is no header either.
    has_names = not record.is_data or record.may_head_a_grid
    return has_names and not _SPLIT_NUMBER.search("\n".join(record.cells))


def _split(lines: list[str], delimiter: str) -> Iterator[Record]:
    """The lines that hold anything, as stripped cells."""
    numbered: Iterator[tuple[int, list[str]]]
    if delimiter == BLANKS:
        numbered = enumerate(map(_split_at_blanks, lines), start=1)
    else:
        numbered = _split_as_csv(lines, delimiter)
    for line, cells in numbered:
        # One cell past the limit is enough to refuse the file.
        if any(stripped := tuple(map(clean, cells[: LIMITS["columns"] + 1]))):
            yield Record(line, stripped, lines[line - 1].rstrip() if delimiter == BLANKS else "")


def _split_as_csv(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 1
    for cells in reader:
        yield start, cells
        start = reader.line_num + 1


def _split_at_blanks(line: str) -> list[str]:
    line = line.strip()
    if line.startswith('("') and line.endswith('")'):  # the header of a Fluent report
        line = line[1:-1]
    cells: list[str] = []
    for token in islice(_TOKEN.finditer(line), 3 * LIMITS["columns"]):
        cell = token[2] or token[1].replace('""', '"')
        if token[2] and cells and _continues(cells[-1], cell):
            cells[-1] += f" {cell}"
        else:
            cells.append(cell)
    return cells


def _continues(cell: str, token: str) -> bool:
    """Whether the token belongs to the cell before it, as in "# Time" and "width [mm]"."""
    is_name = re.fullmatch(r"(?i)(?!units?$)(# |% )?[#%]?[^\W\d][^\])]*", cell)
    return cell in ("#", "%") or bool(is_name and re.match(r"[\[(][^\d.+-]|\[-\]|[\[(]1/", token))


def _check_quotes(path: Path, record: Record, delimiter: str) -> None:
    """A quote that is never closed would swallow the rows below it without a word."""
    for cell in record.cells:
        if "\n" in cell or "\r" in cell:
            swallowed = _split(cell.splitlines()[1:], delimiter)
            if any(r.is_data and len(r.cells) >= max(2, len(record.cells)) for r in swallowed):
                raise InputError(
                    f"{path}, line {record.line}: a quote opens here and takes in the rows below. "
                    "Close it or remove it."
                )
