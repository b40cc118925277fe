"""The folder of solver files that is copied, and filled in, for every run."""

import os
import re
import stat
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from hashlib import file_digest, sha256
from pathlib import Path
from shutil import copyfile

from coolfront.errors import InputError, nearest_hint

PLACEHOLDER = re.compile(rb"\{\{ *([A-Za-z_][\w-]*) *\}\}")

# Larger files are meshes and fields: they are copied as they are.
_MOST_TEXT_BYTES = 20_000_000
_CLUTTER = ("__pycache__", ".git", ".DS_Store", "Thumbs.db")


@dataclass(frozen=True)
class Template:
    """`results` holds the patterns of files that a run must make anew, and so never inherits."""

    folder: Path
    results: tuple[str, ...]

    def digests(self) -> dict[str, str]:
        return {self._name(file): digest_of(file) for file in self._files()}

    def check(self, names: Collection[str]) -> None:
        for file in self._files():
            text = _text_of(file) or b""
            for match in PLACEHOLDER.finditer(text):
                line = text.count(b"\n", 0, match.start()) + 1
                check_placeholder(match[1].decode(), names, f"{file}, line {line}")

    def copy(self, case: Path, values: Mapping[str, str]) -> None:
        for directory, _ in self._walk():
            (case / self._name(directory)).mkdir(exist_ok=True)
        for file in self._files():
            target = case / self._name(file)
            if (text := _text_of(file)) is None:
                copyfile(file, target)
            else:
                target.write_bytes(fill(text, values))
            target.chmod(stat.S_IMODE(file.stat().st_mode) | stat.S_IWUSR)

    def _files(self) -> list[Path]:
        stale = {file for pattern in self.results for file in self.folder.glob(pattern)}
        return sorted(file for _, files in self._walk() for file in files if file not in stale)

    def _walk(self) -> Iterator[tuple[Path, list[Path]]]:
        # Links are followed: a run that wrote through one would change every other run's input.
        for directory, folders, files in os.walk(self.folder, followlinks=True):
            folders[:] = [name for name in folders if name not in _CLUTTER]
            yield Path(directory), [Path(directory, name) for name in files if name not in _CLUTTER]

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


def fill(text: bytes, values: Mapping[str, str]) -> bytes:
    """One pass, so that a value which looks like a placeholder stays as it is."""
    return PLACEHOLDER.sub(lambda match: values[match[1].decode()].encode(), text)


def check_placeholder(name: str, names: Collection[str], place: str) -> None:
    if name not in names:
        hint = nearest_hint(name, names)
        raise InputError(f"{place}: the placeholder '{name}' is no variable or constant. {hint}")


def digest_of(file: Path) -> str:
    if (text := _text_of(file)) is not None:
        return sha256(text.replace(b"\r\n", b"\n")).hexdigest()
    with file.open("rb") as stream:
        return file_digest(stream, sha256).hexdigest()


def _text_of(file: Path) -> bytes | None:
    if file.stat().st_size > _MOST_TEXT_BYTES:
        return None
    content = file.read_bytes()
    return None if b"\0" in content else content
