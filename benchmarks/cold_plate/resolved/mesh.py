"""A plate as a grid of boxes that are metal, coolant or neither. Lengths are in m.

A box is three spans: along x, y and z. The heated face is z = `plate_thickness`.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

END_WALL = 0.005
INLET_PIPE, OUTLET_PIPE = 2, 4  # the lengths of ports of their own size, in diameters


@dataclass(frozen=True)
class Mesh:
    """The ports are boxes that are flat along one axis. `mirror` is an axis of symmetry."""

    edges: list
    fluid: np.ndarray
    solid: np.ndarray
    inlet: tuple
    outlet: tuple
    mirror: int | None
    planes: list

    @property
    def centres(self):
        return [(edges[1:] + edges[:-1]) / 2 for edges in self.edges]

    def face_area(self, axis):
        sizes = [np.ones(1) if a == axis else np.diff(e) for a, e in enumerate(self.edges)]
        return math.prod(np.ix_(*sizes))

    def port_faces(self, port):
        """Its axis, and a mask over the faces normal to that."""
        [axis] = [a for a, (low, high) in enumerate(port) if low == high]
        places = [self.edges[a] if a == axis else self.centres[a] for a in range(3)]
        return axis, inside(places, port)


def inside(places, box):
    x, y, z = ((a - 1e-9 < at) & (at < b + 1e-9) for at, (a, b) in zip(places, box, strict=True))
    return x[:, None, None] & y[:, None] & z


def mesh_of(plate, wall_sizes, growth):
    """Along each axis, cells grow by the factor `growth` from its size at every wall."""
    boxes, inlet, outlet, mirror = coolant_of(plate)
    body = [(0, plate[f"plate_{size}"]) for size in ("length", "width", "thickness")]
    edges, planes = [], []
    for axis in range(3):
        spans = np.round([box[axis] for box in boxes], 9)
        planes.append(np.unique(np.round([*spans.ravel(), *body[axis]], 9)))
        ports = [port[axis][0] for port in (inlet, outlet) if np.ptp(port[axis]) == 0]
        lines = [planes[-1][:1]]
        for low, high in pairwise(planes[-1]):
            if ((spans[:, 0] <= low) & (high <= spans[:, 1])).any():
                ends = [8 if np.isclose(end, ports).any() else 1 for end in (low, high)]
                sizes = graded(high - low, wall_sizes[axis] * np.array(ends), growth)
            else:
                sizes = np.full(4, (high - low) / 4)
            lines.append(low + np.cumsum(sizes))
        edges.append(np.concatenate(lines))
    centres = [(e[1:] + e[:-1]) / 2 for e in edges]
    fluid = np.any([inside(centres, box) for box in boxes], axis=0)
    return Mesh(edges, fluid, inside(centres, body) & ~fluid, inlet, outlet, mirror, planes)


def graded(length, firsts, growth):
    """An even number of sizes. They grow more slowly in the middle, where eddies close."""
    halves = []
    for first in firsts:
        sizes = [first]
        while sum(sizes) < length / 2 * (1 - 1e-6):
            slower = sizes[-1] > 100 * min(firsts)
            sizes.append(
                min(sizes[-1] * growth ** (0.5 if slower else 1), max(length / 9, 3 * first))
            )
        halves.append(np.array(sizes) * length / 2 / sum(sizes))
    return np.concatenate([halves[0], halves[1][::-1]])


def about(centre, size):
    return centre - size / 2, centre + size / 2


def coolant_of(plate):
    """Its boxes, the inlet, the outlet and the axis of symmetry."""
    length, width = plate["plate_length"], plate["channel_width"]
    thickness, height = plate["plate_thickness"], plate["channel_height"]
    ceiling = thickness - plate.get("base_thickness", (thickness - height) / 2)
    z, count = (ceiling - height, ceiling), plate["passes"]
    rows = [(n + 0.5) * plate["plate_width"] / count for n in range(count)]
    if plate["layout"] != "parallel":
        return along_a_path(plate.get("path") or serpentine(rows, length, width), width, z)
    link, depth = plate["header_width"], plate.get("header_height", height)
    across = rows[0] - width / 2, rows[-1] + width / 2
    headers = [
        (about(x, link), across, (ceiling - depth, ceiling))
        for x in (END_WALL + link / 2, length - END_WALL - link / 2)
    ]
    boxes = [((END_WALL + link, length - END_WALL - link), about(y, width), z) for y in rows]
    if "port_diameter" in plate:
        pipes, inlet, outlet = own_ports(plate, headers)
        mirror = 1 if plate["port_position"] == "middle" else None
        return [*boxes, *headers, *pipes], inlet, outlet, mirror
    first, last = (about(rows[0], width), z), (about(rows[-1], width), z)
    boxes += [((0, END_WALL), *first), ((length - END_WALL, length), *last)]
    return [*boxes, *headers], ((0, 0), *first), ((length, length), *last), 2


def serpentine(rows, length, width):
    turns = END_WALL + width / 2, length - END_WALL - width / 2
    points = [[x, y] for n, y in enumerate(rows) for x in turns[:: -1 if n % 2 else 1]]
    points[0][0], points[-1][0] = 0, length if len(rows) % 2 else 0
    return points


def along_a_path(points, width, z):
    spans = [[about(at, width) for at in point] for point in points]
    for end, neighbour in ((0, 1), (-1, -2)):
        axis = int(points[end][0] == points[neighbour][0])
        spans[end][axis] = (points[end][axis],) * 2
    boxes = [
        (*((min(*a, *b), max(*a, *b)) for a, b in zip(start, end, strict=True)), z)
        for start, end in pairwise(spans)
    ]
    return boxes, (*spans[0], z), (*spans[-1], z), 2


def own_ports(plate, headers):
    """Square pipes with the round ports' area, which narrow to the header where that is smaller."""
    diameter, position = plate["port_diameter"], plate["port_position"]
    side, axis = diameter * math.sqrt(math.pi) / 2, 2 if position == "middle" else 1
    boxes, ports = [], []
    far = False, position == "opposite"
    for header, pipe, is_far in zip(headers, (INLET_PIPE, OUTLET_PIPE), far, strict=True):
        full = [about(sum(span) / 2, side) for span in header]
        neck = [(max(a[0], b[0]), min(a[1], b[1])) for a, b in zip(full, header, strict=True)]
        start, way = header[axis][is_far], 1 if is_far else -1
        face = max(start, plate["plate_width"]) if is_far else min(start, 0)
        end = face + way * pipe * diameter
        neck[axis], full[axis] = tuple(sorted([start, face])), tuple(sorted([face, end]))
        boxes += [tuple(neck), tuple(full)]
        ports.append(tuple((end, end) if a == axis else full[a] for a in range(3)))
    return boxes, *ports
