"""Write system/blockMeshDict for the plate in design.json. Lengths are in mm."""

import json
import sys
from itertools import pairwise, product
from pathlib import Path

# Cells in each kind of block, and how much larger its middle cells are than its outer ones. The
# counts do not depend on the design, so the results do not jump as a width changes.
MESHES = {
    "coarse": {"across": (8, 2.5), "along": (30, 25), "rib": (8, 5), "rim": (2, 1), "skin": (1, 1)},
    "fine": {"across": (16, 2.5), "along": (70, 25), "rib": (20, 6), "rim": (4, 1), "skin": (2, 1)},
}
TURN_TO_END = 5

# A block's corners in blockMesh's order, and the corners of its outward faces.
CORNERS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]
LEFT, RIGHT, TOP = (0, 4, 7, 3), (1, 2, 6, 5), (4, 5, 6, 7)

design = json.loads(Path("design.json").read_text(encoding="utf-8"))
passes, width, height = int(design["passes"]), design["channel_width"], design["channel_height"]
length, breadth, thickness = (design[f"plate_{size}"] for size in ("length", "width", "thickness"))
if design["mesh"] not in MESHES:
    sys.exit(f"mesh is '{design['mesh']}', and must be one of: {', '.join(MESHES)}.")
mesh = MESHES[design["mesh"]]

# The planes that cut the plate into blocks, and the kind of block between each two.
centres = [(n + 0.5) * breadth / passes for n in range(passes)]
xs = [
    0,
    TURN_TO_END,
    TURN_TO_END + width,
    length - TURN_TO_END - width,
    length - TURN_TO_END,
    length,
]
ys = [0, *(centre + side * width / 2 for centre in centres for side in (-1, 1)), breadth]
zs = [0, (thickness - height) / 2, (thickness + height) / 2, thickness]
x_kinds = ["rim", "across", "along", "across", "rim"]
y_kinds = ["rim", *["across", "rib"] * (passes - 1), "across", "rim"]
z_kinds = ["skin", "across", "skin"]
if any(low >= high for planes in (xs, ys, zs) for low, high in pairwise(planes)):
    sys.exit("The channel does not fit in the plate.")

# The channel seen from above, as blocks (i, j). Odd rows j are passes; the turns change ends.
inlet, outlet = (0, 1), (4 if passes % 2 else 0, 2 * passes - 1)
channel = {inlet, outlet, *product((1, 2, 3), range(1, 2 * passes, 2))}
channel |= {(3 if n % 2 else 1, 2 * n) for n in range(1, passes)}


def corners(i: int, j: int, k: int, which: tuple[int, ...] = tuple(range(8))) -> str:
    offsets = (CORNERS[corner] for corner in which)
    numbers = (((i + a) * len(ys) + j + b) * len(zs) + k + c for a, b, c in offsets)
    return f"({' '.join(map(str, numbers))})"


def block(i: int, j: int, k: int) -> str:
    zone = "coolant" if k == 1 and (i, j) in channel else "metal"
    sides = [mesh[x_kinds[i]], mesh[y_kinds[j]], mesh[z_kinds[k]]]
    cells = " ".join(str(count) for count, _ in sides)
    grading = " ".join("1" if r == 1 else f"((1 1 {r}) (1 1 {1 / r}))" for _, r in sides)
    return f"hex {corners(i, j, k)} {zone} ({cells}) simpleGrading ({grading})"


columns = list(product(range(len(x_kinds)), range(len(y_kinds))))
lines = [
    "FoamFile { version 2.0; format ascii; class dictionary; object blockMeshDict; }",
    "scale 0.001;",
    "vertices (",
    *(f"({x} {y} {z})" for x, y, z in product(xs, ys, zs)),
    ");",
    "blocks (",
    *(block(i, j, k) for i, j in columns for k in range(3)),
    ");",
    "boundary (",
    f"inlet {{ type patch; faces ({corners(*inlet, 1, LEFT)}); }}",
    f"outlet {{ type patch; faces ({corners(*outlet, 1, RIGHT if passes % 2 else LEFT)}); }}",
    f"top {{ type wall; faces ({' '.join(corners(i, j, 2, TOP) for i, j in columns)}); }}",
    ");",
    "defaultPatch { name insulated; type wall; }",
]
Path("system/blockMeshDict").write_text("\n".join(lines) + "\n", encoding="utf-8")
