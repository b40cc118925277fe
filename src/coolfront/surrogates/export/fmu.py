"""The model as an FMI 2.0 unit: its description, its C source, and binaries built with Zig."""

import platform
import subprocess
import sys
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from uuid import NAMESPACE_OID, uuid5
from zipfile import ZIP_DEFLATED, ZipFile

from coolfront.errors import CoolfrontError, InputError
from coolfront.surrogates.export.c_source import c_source, rendered
from coolfront.surrogates.export.description import Description
from coolfront.surrogates.export.fmi_description import model_description


class Target(NamedTuple):
    triple: str
    folder: str
    suffix: str


WINDOWS = Target("x86_64-windows-gnu", "win64", ".dll")
# glibc 2.17 is that of the oldest clusters.
LINUX = Target("x86_64-linux-gnu.2.17", "linux64", ".so")


def require_compiler() -> None:
    if find_spec("ziglang") is None:
        raise InputError(
            'An FMU needs a C compiler, which `pip install ".[fmu]"` adds in coolfront\'s folder. '
            "A .c or .xlsx file needs none."
        )


def targets(system: str = sys.platform, machine: str = platform.machine()) -> list[Target]:
    """FMI 2.0 has one folder for each system, whatever its processor, and this machine's tools
    look there. So on Arm Linux the x86-64 binary moves to the folder that FMI 3.0 has for it.
    """
    processor = "aarch64" if machine.lower() in ("aarch64", "arm64") else "x86_64"
    if system == "darwin":
        return [Target(f"{processor}-macos", "darwin64", ".dylib"), LINUX, WINDOWS]
    if system == "linux" and processor == "aarch64":
        own = LINUX._replace(triple="aarch64-linux-gnu.2.17")
        return [own, LINUX._replace(folder="x86_64-linux"), WINDOWS]
    return [LINUX, WINDOWS]


def fmu(description: Description, name: str) -> bytes:
    model = c_source(description, name)
    guid = f"{{{uuid5(NAMESPACE_OID, model)}}}"
    counts = [len(each.variable.choices or ()) for each in description.inputs]
    starts = [each.start + bool(each.variable.choices) for each in description.inputs]
    interface = rendered("fmi2.c.j2", name=name, guid=guid, starts=starts, choices=counts)
    sources = {f"{name}_model.c": model, f"{name}.c": interface}
    with (
        ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive,
        TemporaryDirectory() as scratch,
    ):
        archive.writestr("modelDescription.xml", model_description(description, name, guid))
        for file, text in sources.items():
            archive.writestr(f"sources/{file}", text)
            Path(scratch, file).write_text(text, encoding="utf-8")
        for target in targets():
            archive.write(
                _built(Path(scratch), name, target),
                f"binaries/{target.folder}/{name}{target.suffix}",
            )
    return packed.getvalue()


def _built(folder: Path, name: str, target: Target) -> Path:
    binary = folder / f"{name}{target.suffix}"
    # Fused multiplications would make the last digits depend on the processor.
    options = ["-shared", "-O2", "-s", "-std=c99", "-ffp-contract=off", "-target", target.triple]
    command = [
        sys.executable,
        "-P",
        "-m",
        "ziglang",
        "cc",
        *options,
        f"{name}.c",
        "-o",
        binary.name,
    ]
    ended = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    if ended.returncode:
        raise CoolfrontError(f"The compiler failed for {target.triple}:\n{ended.stderr[-2000:]}")
    return binary
