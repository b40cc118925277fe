"""Tables that are dropped on the page. They are kept in the study's `uploads` folder."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PureWindowsPath

from coolfront.errors import InputError

FOLDER = "uploads"

_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".out", ".xlsx", ".xlsm", ".ods")
_LONGEST_STEM = 50


@contextmanager
def kept(home: Path, name: str, content: bytes) -> Iterator[Path]:
    """The new file, which is removed again if the block fails. No file is ever replaced."""
    given = PureWindowsPath(name)  # either kind of slash
    suffix = given.suffix.lower()
    if suffix not in _SUFFIXES:
        raise InputError(
            f"{given.name} is not a table. Drop a file that ends in {', '.join(_SUFFIXES)}."
        )
    stem = re.sub(r"[^\w -]", "_", given.stem)[:_LONGEST_STEM].strip() or "table"
    if (folder := home / FOLDER).is_symlink():
        raise InputError(f"{folder} is a link, which may lead out of the study's folder.")
    folder.mkdir(parents=True, exist_ok=True)
    paths = (folder / f"{stem}{f'-{n}' * (n > 1)}{suffix}" for n in count(1))
    path = next(p for p in paths if not (p.exists() or p.is_symlink() or p.is_reserved()))
    try:
        with path.open("xb") as stream:
            stream.write(content)
        yield path
    except BaseException:
        path.unlink(missing_ok=True)
        raise
