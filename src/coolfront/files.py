"""Decoding text and replacing files safely."""

import math
import os
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(content: bytes) -> Decoded | None:
    """Text in UTF-8, UTF-16 or Windows-1252; None for anything else."""
    # These files are not prose: scored as language, UTF-8 "m²" loses to cp1252 "mÂ²". A sample of
    # one character turns the scoring off, so the first encoding that decodes every byte wins.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in str(match):
        return None
    is_signed = match.bom and match.encoding == "utf_8"
    return Decoded(str(match).replace("\ufeff", ""), "utf-8-sig" if is_signed else match.encoding)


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
