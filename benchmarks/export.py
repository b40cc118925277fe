"""Each kind of model's exports against `predict`, and their speed beside it.

    python benchmarks/export.py FOLDER [--designs 1000]

It needs a C compiler, the extra `fmu`, FMPy, LibreOffice with python3-uno, and Wine.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from exports import MODELS, as_inputs, by_c, by_fmpy, compiled, errors, fitted, forecast

from coolfront import Study, load_model
from coolfront.examples import copy_example
from coolfront.studyfile.editing import with_value

HERE = Path(__file__).with_name("export_drivers")


def by_wine(folder: Path, model, inputs):
    ZipFile(folder / "plate.fmu").extract("binaries/win64/plate.dll", folder)
    guid = (
        ZipFile(folder / "plate.fmu").read("modelDescription.xml").decode().split('guid="')[1][:38]
    )
    if not (host := folder.parent / "host.exe").exists():
        zig = [sys.executable, "-m", "ziglang", "cc", "-target", "x86_64-windows-gnu"]
        subprocess.run([*zig, HERE / "host.c", "-o", host], check=True)
    kinds = "".join("rc"[bool(v.choices)] for v in model.problem.variables.values())
    np.savetxt(folder / "inputs.txt", inputs)
    command = [
        "wine",
        host,
        "binaries\\win64\\plate.dll",
        guid,
        kinds,
        str(3 * len(model.problem.keys)),
    ]
    quiet = {"WINEPREFIX": str(folder.parent / "wine"), "WINEDEBUG": "-all"}
    quiet["WINEDLLOVERRIDES"] = "mscoree=;mshtml="
    subprocess.run(
        command, cwd=folder, env=os.environ | quiet, check=True, stderr=subprocess.DEVNULL
    )
    found = np.loadtxt(folder / "outputs.txt")
    return found[:, :-1].reshape(len(inputs), 3, -1), found[:, -1]


def by_calc(folder: Path, model, designs):
    """One open workbook, whose input cells are changed."""
    variables = list(model.problem.variables.values())
    rows = [[v.decode(x) for v, x in zip(variables, row, strict=True)] for row in designs]
    request = json.dumps({"rows": rows, "keys": len(model.problem.keys)})
    command = ["/usr/bin/python3", HERE / "calc.py", folder / "plate.xlsx"]
    found = np.array(json.loads(subprocess.check_output(command, input=request.encode())))
    return found[:, :-1].reshape(len(rows), 3, -1), found[:, -1]


def microseconds(work, count: int) -> float:
    started = time.process_time()
    for _ in range(count):
        work()
    return 1e6 * (time.process_time() - started) / count


def speed(folder: Path) -> None:
    if not (path := folder / "study.toml").exists():
        copy_example("cold_plate", folder)
    path.write_text(with_value(path.read_text(), ("search", "budget"), 30))
    (study := Study.load(path)).run()
    load_model(fitted(study)).export(folder / "plate.c", replace=True)
    model, designs, *_ = forecast(study.out, 1)
    library, row = compiled(folder / "plate.c"), as_inputs(model, designs)[0]
    given = row.ctypes, *(part.ctypes for part in np.empty((3, len(model.problem.keys))))
    pairs = {
        "values": (lambda: library.plate_values(*given[:2]), lambda: model.centre(designs)),
        "intervals": (lambda: library.plate_forecast(*given), lambda: model.forecast(designs)),
    }
    for name, (in_c, in_python) in pairs.items():
        ours, peer = microseconds(in_c, 3000), microseconds(in_python, 300)
        print(
            f"{name}: {ours:.0f} µs in C, {peer:.0f} µs in predict, {peer / ours:.0f} times as fast"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--designs", type=int, default=1000)
    arguments = parser.parse_args()
    threadpool_limits(1)
    speed(arguments.folder / "cold_plate")
    print("| model | C | FMPy | Wine | LibreOffice |")
    for kind, make in MODELS.items():
        (folder := arguments.folder.resolve() / kind.replace(" ", "_")).mkdir(exist_ok=True)
        saved = next((file.parent for file in folder.rglob("model.json")), None) or make(folder)
        model, designs, expected, is_beyond = forecast(saved, arguments.designs)
        for suffix in ("c", "fmu", "xlsx"):
            load_model(saved).export(folder / f"plate.{suffix}", replace=True)
        inputs, cells = as_inputs(model, designs), []
        for found, flags in (
            by_c(compiled(folder / "plate.c"), "plate", inputs, expected.shape[2]),
            by_fmpy(str(folder / "plate.fmu"), model, inputs),
            by_wine(folder, model, inputs),
            by_calc(folder, model, designs),
        ):
            np.testing.assert_array_equal(flags, is_beyond)
            cells.append("{:.0e}, {:.0e}".format(*errors(found, expected)))
        print(f"| {kind} | {' | '.join(cells)} |", flush=True)
