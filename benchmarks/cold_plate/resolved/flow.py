"""The steady flow by OpenFOAM's simpleFoam, laminar or with k-omega SST down to the wall."""

import os
import re
import subprocess
from dataclasses import dataclass

import numpy as np

AVERAGED = 100  # the last iterations, since the flow behind a corner may keep swaying
INLET_INTENSITY, INLET_EDDY_SIZE = 0.05, 0.07  # the latter in diameters
PATCHES = {"inlet": "patch", "outlet": "patch", "mirror": "symmetryPlane", "walls": "wall"}

SCHEMES = """
ddtSchemes { default steadyState; } gradSchemes { default Gauss linear; }
laplacianSchemes { default Gauss linear orthogonal; } snGradSchemes { default orthogonal; }
interpolationSchemes { default linear; } wallDist { method meshWave; }
divSchemes { default bounded Gauss upwind; div(phi,U) bounded Gauss linearUpwind grad(U);
             div((nuEff*dev2(T(grad(U))))) Gauss linear; }
"""
SOLUTION = """
solvers { p { solver GAMG; smoother DIC; tolerance 1e-9; relTol 0.1; maxIter 6; }
          "(U|k|omega)" { solver PBiCGStab; preconditioner DILU; tolerance 1e-12; relTol 0.1; } }
SIMPLE { consistent yes; }
relaxationFactors { equations { U 0.92; "(k|omega)" 0.9; } }
cache { grad(U); }
"""


@dataclass(frozen=True)
class Flow:
    """`fluxes` are volume flows through the faces normal to each axis, and pressures over ρ."""

    fluxes: list
    eddy_viscosity: np.ndarray
    drops: np.ndarray  # at each iteration
    cells: int


def solve_flow(mesh, speed, diameter, viscosity, is_turbulent, iterations, folder):
    """`speed` and `diameter` are the inlet's, and `viscosity` is kinematic."""
    fluid = mesh.fluid.copy()
    if mesh.mirror is not None:
        np.moveaxis(fluid, mesh.mirror, 0)[fluid.shape[mesh.mirror] // 2 :] = False
    faces = write_mesh(mesh, fluid, folder / "constant" / "polyMesh")
    write_case(speed, diameter, viscosity, is_turbulent, iterations, folder)
    with (folder / "log").open("w") as log:
        settings = {"WM_PROJECT_DIR": "/usr/share/openfoam"} | dict(os.environ)
        subprocess.run(["simpleFoam"], cwd=folder, env=settings, stdout=log, check=True)

    fluxes = [np.zeros(np.add(fluid.shape, np.eye(3, dtype=int)[a])) for a in range(3)]
    text = (folder / str(iterations) / "phiMean").read_text()
    for name in ("internalField", "inlet", "outlet"):
        axis, sign, *where = faces[name].T
        found = sign * values_of(text, name)
        for a in range(3):
            fluxes[a][tuple(w[axis == a] for w in where)] = found[axis == a]
    eddies = np.zeros(fluid.shape)
    if is_turbulent:
        eddies[fluid] = values_of((folder / str(iterations) / "nutMean").read_text())
    if (m := mesh.mirror) is not None:
        fluxes = [flux + np.flip(flux, m) * (-1 if a == m else 1) for a, flux in enumerate(fluxes)]
        eddies += np.flip(eddies, m)
    drops = np.loadtxt(folder / "postProcessing/drop/0/surfaceFieldValue.dat")[:, 1]
    return Flow(fluxes, eddies, drops, int(fluid.sum()))


def values_of(text, part="internalField"):
    listed, even = re.search(rf"\b{part}\b.*?(?:\((.*?)\)| uniform (\S+);)", text, re.S).groups()
    return np.array((listed or even).split(), dtype=float)


def write(path, kind, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    header = f"FoamFile {{ version 2.0; format ascii; class {kind}; object {path.name}; }}"
    path.write_text(f"{header}\n{body}\n")


def write_list(path, kind, rows, form):
    body = "\n".join([form] * len(rows)) % tuple(rows.ravel().tolist())
    write(path, kind, f"{len(rows)}\n(\n{body}\n)")


def write_mesh(mesh, fluid, folder):
    """Gives each patch's faces as rows of axis, outward sign and the three indices."""
    number = np.where(fluid, np.cumsum(fluid).reshape(fluid.shape) - 1, -1)
    groups = {name: [] for name in ("internalField", *PATCHES)}
    for axis in range(3):
        low, high = (
            np.pad(number, [pad if a == axis else (0, 0) for a in range(3)], constant_values=-1)
            for pad in ((1, 0), (0, 1))
        )
        rim = (low < 0) != (high < 0)
        masks = {"internalField": (low >= 0) & (high >= 0)}
        for name, port in (("inlet", mesh.inlet), ("outlet", mesh.outlet)):
            normal, mask = mesh.port_faces(port)
            masks[name] = rim & (mask if normal == axis else False)
        masks["mirror"] = np.zeros_like(rim)
        if axis == mesh.mirror:
            middle = (slice(None),) * axis + (fluid.shape[axis] // 2,)
            masks["mirror"][middle] = rim[middle] & mesh.fluid[middle]
        masks["walls"] = rim & ~(masks["inlet"] | masks["outlet"] | masks["mirror"])
        for name, mask in masks.items():
            a, b = low[mask], high[mask]
            columns = [np.where(a < 0, b, a), b, 0 * a + axis, np.where(a < 0, -1, 1)]
            groups[name].append(np.column_stack([*columns, *np.nonzero(mask)]))
    groups = {name: np.vstack(parts) for name, parts in groups.items()}
    groups = {name: rows[np.lexsort(rows.T[1::-1])] for name, rows in groups.items()}

    rows = np.vstack(list(groups.values()))
    steps = np.eye(3, dtype=int)[(rows[:, 2] + [[1], [2]]) % 3]
    first, second = np.where(rows[:, 3:4] > 0, steps, steps[::-1])
    corners = rows[:, 4:] + np.stack([0 * first, first, first + second, second])
    lattice = np.add(fluid.shape, 1)
    used, quads = np.unique(np.ravel_multi_index(corners.T, lattice), return_inverse=True)
    points = [e[i] for e, i in zip(mesh.edges, np.unravel_index(used, lattice), strict=True)]
    write_list(folder / "points", "vectorField", np.column_stack(points), "(%.12g %.12g %.12g)")
    write_list(folder / "faces", "faceList", quads.reshape(-1, 4), "4(%d %d %d %d)")
    write_list(folder / "owner", "labelList", rows[:, 0], "%d")
    write_list(folder / "neighbour", "labelList", groups["internalField"][:, 1], "%d")
    starts = np.cumsum([len(rows) for rows in groups.values()])
    patches = [
        f"{name} {{ type {kind}; nFaces {len(groups[name])}; startFace {start}; }}"
        for (name, kind), start in zip(PATCHES.items(), starts, strict=False)
    ]
    write(folder / "boundary", "polyBoundaryMesh", f"{len(patches)} ({' '.join(patches)})")
    return {name: rows[:, 2:] for name, rows in groups.items()}


def write_case(speed, diameter, viscosity, is_turbulent, iterations, folder):
    k = 1.5 * (INLET_INTENSITY * speed) ** 2
    omega = k**0.5 / (0.09**0.25 * INLET_EDDY_SIZE * diameter)
    inflow = f"surfaceNormalFixedValue; refValue uniform {-speed}"
    no_return = "inletOutlet; inletValue $internalField"
    fields = {  # dimensions, initial value, and the conditions at inlet, outlet and walls
        "U": ("0 1 -1", "(0 0 0)", inflow, no_return, "noSlip"),
        "p": ("0 2 -2", 0, "zeroGradient", "fixedValue", "zeroGradient"),
        "k": ("0 2 -2", k, "fixedValue", no_return, "fixedValue; value uniform 1e-20"),
        "omega": ("0 0 -1", omega, "fixedValue", no_return, "omegaWallFunction"),
        "nut": ("0 2 -1", 0, "calculated", "calculated", "nutLowReWallFunction"),
    }
    for name, (dimensions, value, inlet, outlet, walls) in fields.items():
        kinds = zip(PATCHES, (inlet, outlet, "symmetryPlane", walls), strict=True)
        patches = " ".join(f"{n} {{ value $internalField; type {kind}; }}" for n, kind in kinds)
        write(
            folder / "0" / name,
            "volVectorField" if name == "U" else "volScalarField",
            f"dimensions [{dimensions} 0 0 0 0]; internalField uniform {value}; "
            f"boundaryField {{ {patches} }}",
        )
    library = 'libs ("libfieldFunctionObjects.so");'
    mean = "{ mean on; prime2Mean off; base iteration; }"
    model = "RAS; RAS { RASModel kOmegaSST; turbulence on; }" if is_turbulent else "laminar;"
    control = f"""
        startFrom startTime; startTime 0; stopAt endTime; endTime {iterations}; deltaT 1;
        writeControl timeStep; writeInterval {iterations}; writeFormat ascii; writePrecision 9;
        functions {{
            drop {{ type surfaceFieldValue; {library} regionType patch; name inlet; fields (p);
                    operation areaAverage; writeFields no; log no; }}
            means {{ type fieldAverage; {library} timeStart {iterations - AVERAGED + 1};
                     writeControl writeTime;
                     fields (phi {mean} {f"nut {mean}" if is_turbulent else ""}); }} }}"""
    for path, body in {
        "system/controlDict": control,
        "system/fvSchemes": SCHEMES,
        "system/fvSolution": SOLUTION,
        "constant/transportProperties": f"transportModel Newtonian; nu {viscosity};",
        "constant/turbulenceProperties": f"simulationType {model}",
    }.items():
        write(folder / path, "dictionary", body)
