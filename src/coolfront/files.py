"""Replacing files safely."""

import os
from pathlib import Path


def replace_file(path: Path, content: str | bytes) -> None:
    """Write the file so that a reader, or a crash, sees either all of the old or all of the new."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
