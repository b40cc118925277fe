"""A file as lines of cells, before anything is known about its header."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from coolfront.tables.cells import is_failure, is_number, is_quantity

BLANKS = " "


@dataclass(frozen=True)
class Dialect:
    """How a file is written. The defaults are the CSV that stands in for a workbook."""

    delimiter: str = ","
    encoding: str = "utf-8-sig"
    newline: str = "\r\n"
    declares_delimiter: bool = False
    is_workbook: bool = False


@dataclass(frozen=True)
class Record:
    line: int
    cells: tuple[str, ...]
    text: str = field(default="", compare=False)  # as written, if blanks separate the cells
    is_header: bool = False  # known to be one, though its cells are quantities

    @cached_property
    def filled(self) -> tuple[str, ...]:
        return tuple(cell for cell in self.cells if cell)

    @cached_property
    def is_comment(self) -> bool:
        first = self.cells[0]
        is_label = re.fullmatch(r"#\d+", first)
        return first.startswith(("#", "%")) and not is_label and not is_failure(first)

    @cached_property
    def is_data(self) -> bool:
        return not (self.is_comment or self.is_header) and (
            any(map(is_number, self.filled))
            or 2 * sum(map(is_quantity, self.filled)) > len(self.filled)
        )

    @cached_property
    def may_head_a_grid(self) -> bool:
        """Whether it has one name beside quantities, as in: soc, 10 degC, 25 degC."""
        names = [cell for cell in self.filled if not is_quantity(cell)]
        return len(names) == 1 and not is_number(names[0])

    @cached_property
    def uncommented(self) -> tuple[str, ...]:
        """The cells without a comment sign. A sign that fills its cell is a column's name."""
        if not self.is_comment:
            return self.cells
        return (self.cells[0].lstrip("#% ") or self.cells[0], *self.cells[1:])

    def padded(self, width: int) -> tuple[str, ...]:
        return self.cells + ("",) * (width - len(self.cells))
