"""Solve sinks with OpenFOAM's chtMultiRegionSimpleFoam, and add them to heat_sink_openfoam.csv.

`python benchmarks/heat_sink/openfoam_runs.py FOLDER [RUN ...]` makes the rows that the table lacks.
The air is a perfect gas with Sutherland's viscosity. A row takes one to five CPU minutes.
It needs OpenFOAM v2412, as conda-forge has it. Debian's build diverges on the pins' meshes.
"""

import csv
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import shapely
from sink_mesh import ABSENT, AIR, HEADER, METAL, mesh_of, write

from coolfront.physics.heat_sink import HeatSink
from coolfront.physics.materials import solid

TABLE = Path(__file__).parents[2] / "tests/physics/data/heat_sink_openfoam.csv"
INLET, PRESSURE, ITERATIONS = 298.15, 101_325, 300


def plates(length, height, thickness, gap, speed, flux, fins=201, base=5, **more):
    """Lengths are in mm. With so many fins, one gap stands for them all."""
    width = fins * thickness + (fins - 1) * gap
    sizes = {"base_length": length, "base_width": width, "base_thickness": base}
    sizes |= {"fin_height": height, "fin_thickness": thickness}
    return _sink(sizes, speed, flux, fins=fins, **more)


def pins(layout, rows, height, diameter, pitch, speed, flux, **more):
    sizes = {"base_length": rows * pitch, "base_width": 20 * pitch, "base_thickness": 4}
    sizes |= {"fin_height": height, "pin_diameter": diameter, "pin_pitch": pitch}
    return _sink(sizes, speed, flux, fin_shape="pin", pin_layout=layout, **more)


def _sink(sizes, speed, flux, top=0, side=0, **more):
    sizes |= {"top_clearance": top, "side_clearance": side}
    power = round(flux * sizes["base_length"] * sizes["base_width"] / 1e6, 3)
    lengths = {name: round(size / 1e3, 7) for name, size in sizes.items()}
    return lengths | {"air_velocity": speed, "power": power} | more


MEASURED = {"material": "copper", "base": 12.7}
# Each has the sink, whether k-omega SST models its turbulence, and the mesh's fineness.
RUNS = {
    "F1": (plates(100, 30, 1, 2.5, 2, 12e3), False, 1),
    "F2": (plates(50, 20, 0.8, 3.5, 3, 10e3), False, 1),
    "F3": (plates(80, 45, 0.4, 1.4, 1.5, 20e3), False, 1),
    "F4": (plates(150, 30, 2, 7, 9, 15e3), True, 1),
    "F5": (plates(100, 25, 1, 3, 2.5, 8e3, top=8), False, 1),
    "F6": (plates(60, 20, 1, 3, 2, 6e3, fins=6, side=5), False, 1),
    "M1": (plates(253.6, 49, 1.33, 2.1, 1.72, 15e3, **MEASURED), False, 1),
    "M2": (plates(253.6, 49, 1.33, 2.1, 4.5, 15e3, **MEASURED), False, 1),
    "P1": (pins("inline", 8, 20, 2, 4, 1, 10e3), False, 1),
    "P2": (pins("staggered", 8, 20, 2, 4, 1, 12e3), False, 1),
    "P3": (pins("staggered", 6, 25, 3, 7.5, 3, 15e3), True, 1),
    "P4": (pins("inline", 7, 30, 4, 7, 3, 20e3), True, 1),
    "P5": (pins("staggered", 8, 15, 1.5, 3.5, 1.5, 8e3, top=4), False, 1),
    "P8": (pins("inline", 10, 15, 1.5, 2.4, 0.4, 6e3), False, 1),
    # Solved after the model's laws were final.
    "F7": (plates(70, 35, 1.5, 2, 1.2, 10e3, material="copper"), False, 1),
    "F8": (plates(120, 30, 0.8, 2.2, 3, 10e3, top=15), False, 1),
    "P6": (pins("staggered", 10, 12, 1.5, 2.5, 1.2, 15e3, material="copper"), False, 1),
    "P7": (pins("inline", 6, 18, 2.5, 6, 0.7, 5e3), False, 1),
    "F1 finer": (plates(100, 30, 1, 2.5, 2, 12e3), False, 1.5),
    "P2 finer": (pins("staggered", 8, 20, 2, 4, 1, 12e3), False, 1.4),
}

SCHEMES = """ddtSchemes { default steadyState; } gradSchemes { default Gauss linear; }
laplacianSchemes { default Gauss linear corrected; } interpolationSchemes { default linear; }
snGradSchemes { default corrected; } wallDist { method meshWave; }
divSchemes { default bounded Gauss upwind; div(phi,U) bounded Gauss linearUpwind grad(U);
  div(phi,h) bounded Gauss linearUpwind grad(h);
  div(((rho*nuEff)*dev2(T(grad(U))))) Gauss linear; }"""
AIR_SOLUTION = """solvers { p_rgh { solver GAMG; smoother DIC; tolerance 1e-10; relTol 0.1; }
  "(U|h|k|omega)" { solver PBiCGStab; preconditioner DILU; tolerance 1e-10; relTol 0.1; } }
SIMPLE { momentumPredictor yes; rhoMin 0.7; rhoMax 1.4; } cache { grad(U); }
relaxationFactors { fields { p_rgh 0.3; rho 1; } equations { "(U|k|omega)" 0.7; h 1; } }"""
METAL_SOLUTION = (
    "solvers { h { solver PCG; preconditioner DIC; tolerance 1e-10; relTol 0.01; } } SIMPLE {}"
)
BOUNDS = "bounds { type limitTemperature; selectionMode all; min 280; max 500; }"
THERMO = """thermoType {{ type {}; mixture pureMixture; transport {}; thermo hConst;
  equationOfState {}; specie specie; energy sensibleEnthalpy; }}
mixture {{ specie {{ molWeight 28.96; }} {} }}"""


def set_up(sink, is_turbulent, folder):
    def coupled(kappa):
        kind = "compressible::turbulentTemperatureCoupledBaffleMixed"
        return f"{kind}; Tnbr T; kappaMethod {kappa}; value $internalField"

    def field(dimensions, start, wall, **patches):
        fixed, kind = (
            "fixedValue; value $internalField",
            "Vector" if "(" in str(start) else "Scalar",
        )
        patches = {'".*"': wall, "inlet": fixed, "outlet": "zeroGradient", "slip": "slip"} | patches
        entries = " ".join(f"{name} {{ type {own}; }}" for name, own in patches.items())
        text = f"dimensions [{dimensions} 0 0 0]; internalField uniform {start};"
        return f"vol{kind}Field", f"{text} boundaryField {{ {entries} }}"

    metal, speed, value = solid(sink.material), sink.air_velocity, "; value $internalField"
    flux = sink.power / sink.base_length / sink.base_width
    energy, calculated = 1.5 * (0.05 * speed) ** 2, f"calculated{value}"
    worked_out = dict.fromkeys(["inlet", "outlet", "slip"], calculated)
    air = "thermodynamics { Cp 1007; Hf 0; } transport { As 1.458e-6; Ts 110.4; }"
    own = "equationOfState { rho 1e3; } thermodynamics { Cp 1e3; Hf 0; }"
    own += f" transport {{ kappa {metal.conductivity}; }}"
    model = "RAS; RAS { RASModel kOmegaSST; turbulence on; }" if is_turbulent else "laminar;"
    files = {
        "constant/regionProperties": "regions (fluid (air) solid (metal));",
        "constant/g": (
            "uniformDimensionedVectorField",
            "dimensions [0 1 -2 0 0 0 0]; value (0 0 0);",
        ),
        "constant/air/turbulenceProperties": f"simulationType {model}",
        "constant/air/thermophysicalProperties": THERMO.format(
            "heRhoThermo", "sutherland", "perfectGas", air
        ),
        "constant/metal/thermophysicalProperties": THERMO.format(
            "heSolidThermo", "constIso", "rhoConst", own
        ),
        # The first iterations would drive it below 0 K.
        "constant/air/fvOptions": BOUNDS,
        "system/air/fvSolution": AIR_SOLUTION,
        "system/metal/fvSolution": METAL_SOLUTION,
        **dict.fromkeys(["system/air/fvSchemes", "system/metal/fvSchemes"], SCHEMES),
        "0/air/U": field(
            "0 1 -1 0", "(0 0 0)", "noSlip", inlet=f"fixedValue; value uniform ({speed} 0 0)"
        ),
        "0/air/T": field("0 0 0 1", INLET, "zeroGradient", air_to_metal=coupled("fluidThermo")),
        "0/air/p": field("1 -1 -2 0", PRESSURE, calculated, **worked_out),
        "0/air/p_rgh": field(
            "1 -1 -2 0", PRESSURE, "zeroGradient", inlet="zeroGradient", outlet=f"fixedValue{value}"
        ),
        "0/air/k": field("0 2 -2 0", energy, "fixedValue; value uniform 1e-12"),
        "0/air/omega": field("0 0 -1 0", energy**0.5 / 0.55 / 2e-3, f"omegaWallFunction{value}"),
        "0/air/nut": field("0 2 -1 0", 0, f"nutLowReWallFunction{value}", **worked_out),
        "0/air/alphat": field("1 -1 -1 0", 0, f"fixedValue{value}", **worked_out),
        "0/metal/p": field("1 -1 -2 0", PRESSURE, calculated),
        "0/metal/T": field(
            "0 0 0 1",
            INLET + 25,
            "zeroGradient",
            metal_to_air=coupled("solidThermo"),
            heated=f"fixedGradient; gradient uniform {flux / metal.conductivity}",
        ),
    }
    for name, content in files.items():
        put(folder / name, *(content if isinstance(content, tuple) else ("dictionary", content)))


def put(path, kind, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(HEADER.format(kind, path.name) + text)


def call(folder, until, *command):
    control = f"startFrom latestTime; stopAt endTime; endTime {until}; deltaT 1; writePrecision 12;"
    control += f" writeControl timeStep; writeInterval {ITERATIONS};"
    put(folder / "system/controlDict", "dictionary", control)
    with (folder / f"log.{command[0]}").open("a") as log:
        subprocess.run(command, cwd=folder, stdout=log, stderr=log, check=True)


def results(sink, mesh, folder):
    """The mean of the heated face, and the static pressure at the inlet."""

    def read(name, zone):
        text = re.search(r"internalField[^(]*\(([^)]*)\)", (folder / name).read_text())[1]
        values = np.full(mesh.zones.shape, np.nan)
        values[mesh.zones == zone] = text.split()
        return values

    areas, bounds = shapely.area(mesh.polygons), shapely.bounds(mesh.polygons)
    base, layers = mesh.zones[:, 0] != ABSENT, np.diff(mesh.heights)
    flux = sink.power / sink.base_length / sink.base_width
    face = (
        read("metal/T", METAL)[base, 0] + flux * layers[0] / 2 / solid(sink.material).conductivity
    )
    at_inlet = bounds[:, 0] == bounds[:, 0].min()
    pressures = read("air/p_rgh", AIR)[at_inlet]
    weights = np.outer(areas[at_inlet], layers)[is_air := np.isfinite(pressures)]
    drop = np.average(pressures[is_air], weights=weights) - PRESSURE
    return (np.average(face, weights=areas[base]) - INLET) / sink.power, drop


def solved(inputs, is_turbulent, fineness, folder):
    """Until both results move by less than 0.3 % in a round, or ten rounds are over."""
    mesh = mesh_of(sink := HeatSink(**inputs), fineness)
    shutil.rmtree(folder, ignore_errors=True)
    write(mesh, sink, folder / "constant/polyMesh")
    put(folder / "system/fvSchemes", "dictionary", SCHEMES)
    put(folder / "system/fvSolution", "dictionary", "")
    call(folder, 0, "splitMeshRegions", "-cellZones", "-overwrite")
    set_up(sink, is_turbulent, folder)
    found = np.zeros(2)
    for until in range(ITERATIONS, 11 * ITERATIONS, ITERATIONS):
        call(folder, until, "chtMultiRegionSimpleFoam")
        before, found = found, np.array(results(sink, mesh, folder / str(until)))
        print(folder.name, until, found, flush=True)
        if (change := np.abs(before / found - 1).max()) < 0.003:
            break
    return *(f"{x:.5g}" for x in found), f"{change:.4f}", np.count_nonzero(mesh.zones)


if __name__ == "__main__":
    if not TABLE.exists():
        TABLE.write_text("run,inputs,turbulence,resistance,pressure_drop,last_change,cells\n")
    made = {row["run"] for row in csv.DictReader(TABLE.read_text().splitlines())}
    for name in (name for name in sys.argv[2:] or RUNS if name not in made):
        inputs, is_turbulent, fineness = RUNS[name]
        found = solved(inputs, is_turbulent, fineness, Path(sys.argv[1], name.replace(" ", "_")))
        with TABLE.open("a", newline="") as stream:
            row = [name, json.dumps(inputs), "SST" if is_turbulent else "none", *found]
            csv.writer(stream, lineterminator="\n").writerow(row)
