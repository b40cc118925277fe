"""The studies that `coolfront init` hands out: one folder each, with a study.toml."""

from pathlib import Path

from coolfront.errors import InputError, nearest_hint

STUDY_FILE = "study.toml"

_FOLDER = Path(__file__).parent


def example_names() -> list[str]:
    return sorted(study.parent.name for study in _FOLDER.glob(f"*/{STUDY_FILE}"))


def copy_example(name: str, directory: Path) -> tuple[Path, list[Path]]:
    """Copy the example and return its study file and all its files. No edit is overwritten."""
    if name not in example_names():
        raise InputError(f"'{name}' is not an example. {nearest_hint(name, example_names())}")
    source = _FOLDER / name
    files = [f for f in sorted(source.rglob("*")) if f.is_file() and "__pycache__" not in f.parts]
    copies = {directory / file.relative_to(source): file.read_bytes() for file in files}
    for copy, content in copies.items():
        if copy.exists() and (copy.is_dir() or copy.read_bytes() != content):
            raise InputError(f"{copy} already exists and differs. Name another folder.")
    for copy, content in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
    return directory / STUDY_FILE, list(copies)
