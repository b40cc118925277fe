"""Changing single values of a study file, and leaving its comments and layout as they are."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import tomlkit
from tomlkit.items import InlineTable

from coolfront.errors import CoolfrontError
from coolfront.files import read_shared, replace_file
from coolfront.studyfile.origin import Origin

Keys = tuple[str, ...]


class ChangedElsewhereError(CoolfrontError):
    """The file is no longer the one that an edit was meant for."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path.name} was changed elsewhere, so this change was not saved. The page now shows "
            "the file as it is."
        )


@dataclass(frozen=True)
class Edit:
    """A study file's text as it is to be, and the `version` that it was made from."""

    origin: Origin
    version: str

    @classmethod
    def of(cls, origin: Origin, changes: Mapping[Keys, Any]) -> Self:
        """A value of None removes its key."""
        has_crlf = origin.text.count("\r\n") == origin.text.count("\n") > 0
        text = origin.text.replace("\r\n", "\n") if has_crlf else origin.text
        for keys, value in changes.items():
            text = with_value(text, keys, value)
        text = text.replace("\n", "\r\n") if has_crlf else text
        return cls(Origin(origin.home, origin.file, text), version_of(origin))

    def save(self, path: Path) -> None:
        """As UTF-8, which is what TOML is. A link is followed, and not replaced."""
        if not os.access(path, os.W_OK):
            raise CoolfrontError(f"{path.name} is read-only, so this change was not saved.")
        has_mark = read_shared(path).startswith("\ufeff".encode())
        if version_of(Origin.read(path)) != self.version:
            raise ChangedElsewhereError(path)
        replace_file(path.resolve(), "\ufeff" * has_mark + self.origin.text)


def version_of(origin: Origin) -> str:
    return sha256(origin.text.encode()).hexdigest()


def with_value(text: str, keys: Keys, value: Any) -> str:
    document = tomlkit.parse(text)
    *path, last = keys
    parent: Any = None
    table: Any = document
    for key in path:
        if key not in table:
            if value is None:
                return text
            table[key] = tomlkit.table() if table is document else tomlkit.inline_table()
        parent, table = table, table[key]
    if isinstance(table, InlineTable) and (value is None or last not in table):
        parent[path[-1]] = _respaced(table, last, value)
    elif value is not None:
        table[last] = value
    elif last in table:
        del table[last]
        if parent is document and not table.as_string().strip():
            del document[path[-1]]
            return tomlkit.dumps(document).rstrip("\n") + "\n"
    return tomlkit.dumps(document)


def _respaced(table: InlineTable, key: str, value: Any) -> Any:
    """With that key added or removed. tomlkit would leave stray or missing spaces around it."""
    members = {name: table.item(name) for name in table} | {key: value}
    pairs = [
        f"{tomlkit.key(name).as_string()} = {_inline(member)}"
        for name, member in members.items()
        if member is not None
    ]
    return tomlkit.value(f"{{ {', '.join(pairs)} }}" if pairs else "{}")


def _inline(value: Any) -> str:
    if isinstance(value, dict) and not isinstance(value, InlineTable):  # dotted keys
        (table := tomlkit.inline_table()).update(value)
        value = table
    return str(tomlkit.item(value).as_string()).strip()
