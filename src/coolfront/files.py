"""Decoding text, and reading and replacing files that other programs may have open."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import chardet

# What Windows saves in the West, Japan, China and Russia. More would be mistaken for these.
_CODE_PAGES = ("cp1252", "cp932", "gb18030", "cp1251")
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", *_CODE_PAGES)

# Windows' sharing violations, also as a Linux client of a Windows share reports them.
_IN_USE = (errno.EACCES, errno.EBUSY)
_PAUSE_SECONDS = 0.05


class FileInUseError(OSError):
    """Another program keeps the file from being changed."""


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(content: bytes) -> Decoded | None:
    """The text in whichever of ENCODINGS fits it best; None if none does."""
    # Lines of ASCII say nothing about the encoding, and rows of numbers would drown the header.
    sample = b"\n".join(line for line in content.splitlines() if not line.isascii())
    found = chardet.detect(
        sample, include_encodings=ENCODINGS, empty_input_encoding="ascii", compat_names=False
    )
    encoding = found["encoding"] or "ascii"
    try:
        return Decoded(content.decode(encoding).removeprefix("\ufeff"), encoding)
    except UnicodeDecodeError:
        return None


def read_shared(path: Path) -> bytes:
    """The file's bytes, whatever another program that has it open may be allowed to do with it."""
    with open(path, "rb", opener=_open_shared) as stream:
        return stream.read()


def made_folder(folder: Path | str) -> Path:
    Path(folder).mkdir(parents=True, exist_ok=True)
    return Path(folder)


def replace_file(path: Path, content: str | bytes, patience: float = 2.0) -> None:
    """Write the file so that a reader, or a crash, sees either all of the old or all of the new.

    On Windows any reader is in the way, be it a virus scanner. It gets `patience` seconds to go.
    """
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(OSError):  # a private file stays private
            draft.chmod(path.stat().st_mode & 0o777 | 0o200)
        for _ in range(round(patience / _PAUSE_SECONDS)):
            with suppress(FileInUseError), changing(path):
                draft.replace(path)
                return
            time.sleep(_PAUSE_SECONDS)
        with changing(path):
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def changing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to touch the file into a FileInUseError."""
    try:
        yield
    except OSError as error:
        if error.errno not in _IN_USE:
            raise
        raise FileInUseError(f"{path} is open in another program, or is read-only") from error


def _open_shared(path: str, flags: int) -> int:
    """Python's `open` fails on Windows beside a program that may rename or delete the file."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt
        from ctypes import wintypes

        generic_read, share_all, open_existing = wintypes.DWORD(0x80000000), 7, 3
        create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
        create_file.restype = ctypes.c_ssize_t
        handle = create_file(path, generic_read, share_all, None, open_existing, 0, None)
        if handle == -1:
            code = ctypes.get_last_error()
            raise OSError(None, ctypes.FormatError(code).rstrip("."), path, code)
        return msvcrt.open_osfhandle(handle, flags)
    return os.open(path, flags)
