"""The choice of a format by the file's ending."""

from collections.abc import Callable
from pathlib import Path

from coolfront.errors import InputError
from coolfront.files import replace_file
from coolfront.surrogates.export.c_source import c_source, identifier
from coolfront.surrogates.export.description import Description
from coolfront.surrogates.export.fmu import fmu, require_compiler
from coolfront.surrogates.export.workbook import workbook
from coolfront.surrogates.forecaster import Forecaster

_WRITERS: dict[str, Callable[[Description, str], str | bytes]] = {
    ".fmu": fmu,
    ".c": c_source,
    ".xlsx": workbook,
}


def export(model: Forecaster, path: Path, replace: bool = False) -> list[str]:
    """Gives notes for the user."""
    if (suffix := path.suffix.lower()) not in _WRITERS:
        raise InputError(
            f"{path} must end in one of {', '.join(_WRITERS)}, which names its format."
        )
    if path.exists() and not replace:
        raise InputError(f"{path} already exists. Name another file, or add --replace.")
    description = Description.of(model)
    if suffix == ".fmu":
        require_compiler()
    content = _WRITERS[suffix](
        description, path.stem if suffix == ".xlsx" else identifier(path.stem)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, content)
    return [
        f"{name} is left out, as it had too few results to fit." for name in description.lacking
    ]
