"""Where a study was written, so that an error can name the file and the line."""

import bisect
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from coolfront.errors import EntryError, InputError
from coolfront.files import decode
from coolfront.problem.entry import explain

MAX_BYTES = 256_000


class PlacedError(InputError):
    """An error about an `entry`, with its file and line."""

    def __init__(self, place: str, entry: EntryError) -> None:
        super().__init__(f"{place}{entry}")
        self.entry = entry


@dataclass(frozen=True)
class Origin:
    """The study's paths start at `home`. A study that is built in code has no `file`."""

    home: Path
    file: Path | None = None
    text: str = ""

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.is_file():
            raise InputError(
                f"{path} is not a file. Name a study file, or make one with `coolfront init`."
            )
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES // 1000} kB, too large for a study file.")
        decoded = decode(path.read_bytes())
        if decoded is None:
            raise InputError(f"{path} is not text. Name the study's .toml file, saved as UTF-8.")
        return cls(path.parent, path, decoded.text)

    def sections(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(
                f"{self.file} is not valid TOML: {error}. Check the quotes, commas and brackets "
                'there; text and quantities need quotes, as in "5 mm", and a path needs / for \\.'
            ) from error

    @contextmanager
    def placing_errors(self, sections: type[BaseModel]) -> Iterator[None]:
        """Give the file and the line to an error about an entry."""
        try:
            yield
        except (ValidationError, EntryError) as error:
            entry = explain(error, sections) if isinstance(error, ValidationError) else error
            line = _line_of(self.text, entry.keys)
            place = f"{self.file}{f', line {line}' if line else ''}: " if self.file else ""
            raise PlacedError(place, entry) from error


def _line_of(text: str, keys: tuple[str, ...]) -> int | None:
    """Where the deepest of these keys is written: tomllib keeps no positions, so parse prefixes."""
    lines = text.split("\n")

    def depth(count: int) -> int:
        for end in range(count, len(lines) + 1):  # a value may run on over several lines
            try:
                return _depth(tomllib.loads("\n".join(lines[:end]) + "\n"), keys)
            except tomllib.TOMLDecodeError:
                continue
        return 0

    deepest = depth(len(lines))
    return bisect.bisect_left(range(len(lines) + 1), deepest, key=depth) if deepest else None


def _depth(table: Any, keys: tuple[str, ...]) -> int:
    if keys and isinstance(table, dict) and keys[0] in table:
        return 1 + _depth(table[keys[0]], keys[1:])
    return 0
