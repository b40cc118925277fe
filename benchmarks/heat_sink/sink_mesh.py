"""A sink and its air as one OpenFOAM mesh: a plan of polygons, stacked in layers.

The plan is a strip between two planes of symmetry or, with room at the sides, half of the duct.
Round a pin it is a Voronoi diagram, whose faces are at right angles to the lines between its seeds.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import shapely
from scipy.spatial import Voronoi

ABSENT, AIR, METAL = 0, 1, 2
HEADER = "FoamFile {{ version 2.0; format ascii; class {}; object {}; }}\n"


@dataclass
class Mesh:
    polygons: list
    is_fin: np.ndarray
    heights: np.ndarray
    zones: np.ndarray  # (polygons, layers)


def graded(start, end, count, first, last=None):
    """Edges whose steps grow smoothly from `first`, and shrink again to `last`."""
    if end - start < 1e-9:
        return np.array([start])
    even, places = (end - start) / count, np.arange(count) + 0.5
    sizes = np.minimum(first * 1.25**places, (last or np.inf) * 1.25 ** places[::-1])
    caps = np.geomspace(even / 2, 50 * even, 400)
    totals = np.minimum(sizes, caps[:, None]).sum(axis=1)
    sizes = np.minimum(sizes, caps[min(np.searchsorted(totals, end - start), len(caps) - 1)])
    return start + (end - start) * np.r_[0, np.cumsum(sizes)] / sizes.sum()


def joined(*parts):
    return np.unique(np.concatenate(parts).round(10))


def mesh_of(sink, fineness):
    def count(cells):
        return round(cells * fineness)

    is_plate = sink.fin_shape == "plate"
    gap = sink.gap if is_plate else sink.pin_pitch - sink.pin_diameter
    wall, top = gap / 25 / fineness, sink.fin_height
    polygons, is_fin = (_plate_plan if is_plate else _pin_plan)(sink, count, wall)
    heights = joined(
        np.linspace(-sink.base_thickness, 0, 3),
        graded(0, top, count(22), 2 * wall, 2 * wall),
        graded(top, top + sink.top_clearance, count(12), 2 * wall, 3 * wall),
    )
    x, y = shapely.get_coordinates(shapely.centroid(polygons)).T
    z = (heights[1:] + heights[:-1]) / 2
    on_base = (x > 0) & (x < sink.base_length) & (y < sink.base_width / 2)
    above = np.where(is_fin[:, None] & (z < top), METAL, AIR)
    return Mesh(polygons, is_fin, heights, np.where(z < 0, METAL * on_base[:, None], above))


def _ends(sink, count, step):
    reach = sink.fin_height * (1 if sink.top_clearance + sink.side_clearance else 0.4)
    length, after = (
        sink.base_length,
        10 * reach if sink.top_clearance + sink.side_clearance else 0.1,
    )
    upstream = -graded(0, 2 * reach, count(18), step)[::-1]
    return upstream, graded(length, length + after, count(30), step)


def _plate_plan(sink, count, wall):
    thickness, gap = sink.fin_thickness, sink.gap
    upstream, downstream = _ends(sink, count, 2 * wall)
    along = graded(0, sink.base_length, count(50), 2 * wall, 5 * wall)
    if sink.side_clearance:  # the fins are even in number, so the middle is that of a gap
        half = sink.base_width / 2
        roots = gap / 2 + (gap + thickness) * np.arange(sink.fins // 2)
        across = [graded(0, gap / 2, count(5), gap, 2 * wall)]
        across += [np.linspace(root, root + thickness, 3) for root in roots]
        across += [graded(root - gap, root, count(10), 2 * wall, 2 * wall) for root in roots[1:]]
        across.append(graded(half, half + sink.side_clearance, count(12), 2 * wall, 2 * wall))
    else:
        roots = np.array([gap / 2])
        across = [
            graded(0, gap / 2, count(10), gap, wall),
            gap / 2 + np.linspace(0, thickness / 2, 4),
        ]
    spans = product(pairwise(joined(upstream, along, downstream)), pairwise(joined(*across)))
    polygons = np.array([shapely.box(x[0], y[0], x[1], y[1]) for x, y in spans])
    x, y = shapely.get_coordinates(shapely.centroid(polygons)).T
    in_a_fin = ((y[:, None] > roots) & (y[:, None] < roots + thickness)).any(axis=1)
    return polygons, in_a_fin & (x > 0) & (x < sink.base_length)


def _pin_plan(sink, count, wall):
    pitch, radius, sectors = sink.pin_pitch, sink.pin_diameter / 2, count(24)
    rows = np.arange(round(sink.base_length / pitch))
    centres = np.c_[(rows + 0.5) * pitch, rows % 2 * pitch / 2 * (sink.pin_layout == "staggered")]
    first, step = min(wall, radius / 12 / (sectors / 24)), pitch / 2 / count(10)
    outward = first * np.cumsum([0.5, *1.25 ** np.arange(30)])
    outward = outward[(radius + outward < pitch / 2 - step / 2) & (np.gradient(outward) < step)]
    # The mirror image of the first ring puts the faces between the two on the circle.
    side = np.sqrt(np.pi / sectors / 2 / np.tan(np.pi / sectors / 2)) * radius
    radii = np.r_[side - outward[0], 0.7 * radius, 0.3 * radius, side + outward]
    rings = np.outer(radii, np.exp(1j * np.pi * (np.arange(sectors) + 0.5) / sectors)).ravel()
    seeds = [np.c_[x + rings.real, abs(y - rings.imag)] for x, y in centres]
    upstream, downstream = _ends(sink, count, step)
    x = joined(
        upstream, np.linspace(0, sink.base_length, 2 * count(10) * len(rows) + 1), downstream
    )
    grid = np.array([*product((x[1:] + x[:-1]) / 2, (np.arange(count(10)) + 0.5) * step)])
    distances = np.linalg.norm(grid[:, None] - centres, axis=2).min(axis=1)
    seeds = np.vstack([*seeds, grid[distances > radii.max() + 0.6 * step]])
    # The seeds' mirror images close the cells at the strip's four sides.
    mirrors = [
        ((-1, 1), (2 * x[0], 0)),
        ((-1, 1), (2 * x[-1], 0)),
        ((1, -1), 0),
        ((1, -1), (0, pitch)),
    ]
    diagram = Voronoi(
        np.vstack([seeds, *(seeds * flip + shift for flip, shift in mirrors)]) / pitch
    )
    corners = (
        pitch * diagram.vertices[diagram.regions[n]] for n in diagram.point_region[: len(seeds)]
    )
    polygons = shapely.convex_hull([shapely.multipoints(own.round(10)) for own in corners])
    return polygons, np.linalg.norm(seeds[:, None] - centres, axis=2).min(axis=1) < side


def write(mesh, sink, folder: Path):
    """The duct's walls hold the air back only along the sink, as the model's do."""
    corners, edges, rings = {}, defaultdict(list), []
    for polygon in mesh.polygons:
        points = shapely.geometry.polygon.orient(polygon).exterior.coords[:-1]
        ring = [corners.setdefault((round(x, 10), round(y, 10)), len(corners)) for x, y in points]
        rings.append(ring := list(dict.fromkeys(ring)))
        for edge in pairwise([*ring, ring[0]]):
            edges[frozenset(edge)].append((len(rings) - 1, edge))
    plan, count = np.array(list(corners)), len(corners)
    is_there = np.pad(mesh.zones != ABSENT, [(0, 1), (0, 1)])
    cell = np.where(is_there, np.cumsum(is_there).reshape(is_there.shape) - 1, -1)
    inner, patches = [], defaultdict(list)

    def add(points, behind, ahead, boundary):
        """The face's normal leads from the cell behind it to the one ahead."""
        low, high = sorted([behind, ahead])
        points = points if behind == (high if low < 0 else low) else points[::-1]
        if low >= 0:
            inner.append((low, high, points))
        elif high >= 0:
            patches[boundary].append((high, None, points))

    def wall_at(x):
        return "wall" if 0 < x < sink.base_length else "slip"

    for (own, (a, b)), *others in edges.values():
        (x, y), other = (plan[a] + plan[b]) / 2, others[0][0] if others else -1
        side = wall_at(x) if sink.side_clearance and y > 1e-9 else "slip"
        side = "inlet" if x == plan[:, 0].min() else "outlet" if x == plan[:, 0].max() else side
        for k, z in enumerate(mesh.heights[:-1]):
            face = [a + k * count, b + k * count, b + (k + 1) * count, a + (k + 1) * count]
            add(face, cell[own, k], cell[other, k], "insulated" if z < -1e-9 else side)
    for own, ring in enumerate(rings):
        for k, z in enumerate(mesh.heights):
            is_metal = mesh.zones[own, min(k, len(mesh.heights) - 2)] == METAL
            outside = wall_at(plan[ring, 0].mean())
            boundary = ("heated" if z < 0 else "insulated") if is_metal else outside
            add([n + k * count for n in ring], cell[own, k - 1], cell[own, k], boundary)
    faces = sorted(inner) + [face for own in patches.values() for face in own]
    used, numbers = np.unique(np.concatenate([points for *_, points in faces]), return_inverse=True)
    numbers = iter(numbers.tolist())
    starts = np.cumsum([len(inner), *map(len, patches.values())])
    zones = mesh.zones[mesh.zones != ABSENT]
    lists = {
        ("vectorField", "points"): [
            "({} {} {})".format(*plan[n % count], mesh.heights[n // count]) for n in used.tolist()
        ],
        ("faceList", "faces"): [_list(next(numbers) for _ in points) for *_, points in faces],
        ("labelList", "owner"): [face[0] for face in faces],
        ("labelList", "neighbour"): [face[1] for face in faces[: len(inner)]],
        ("polyBoundaryMesh", "boundary"): [
            f"{name} {{ type {'wall' if name == 'wall' else 'patch'}; nFaces {len(own)}; "
            f"startFace {start}; }}"
            for (name, own), start in zip(patches.items(), starts, strict=False)
        ],
        ("regIOobject", "cellZones"): [
            f"{name} {{ type cellZone; cellLabels List<label> {_list(np.flatnonzero(own))}; }}"
            for name, own in (("air", zones == AIR), ("metal", zones == METAL))
        ],
    }
    folder.mkdir(parents=True)
    for (kind, name), entries in lists.items():
        (folder / name).write_text(HEADER.format(kind, name) + _list(entries, "\n"))


def _list(entries, between=" "):
    texts = list(map(str, entries))
    return f"{len(texts)}({between.join(texts)})"
