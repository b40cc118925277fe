"""The conjugate energy equation on OpenFOAM's fluxes and eddy viscosity, by finite volumes.

With fixed properties it is linear, so one solve replaces the hundreds of sweeps in which OpenFOAM
passes heat between its regions. Convection is linear upwind. Cells of metal are merged.
"""

import numpy as np
import pyamg
from scipy.sparse import coo_array
from scipy.sparse.linalg import gmres

TURBULENT_PRANDTL = 0.85
METAL = 202.4  # W/(m K)


def solve_heat(mesh, flow, plate):
    """The top face's rises and areas, and the fraction of the power that leaves with the flow."""
    capacity = plate["density"] * plate["heat_capacity"]
    node, centres = nodes_of(mesh, min(plate["channel_width"], plate["channel_height"]) / 4)
    size = node.max() + 1
    eddies = capacity * flow.eddy_viscosity / TURBULENT_PRANDTL
    conductivity = np.where(mesh.fluid, plate["conductivity"] + eddies, METAL)
    is_lid = mesh.centres[2] < lid_face(plate)
    conductivity[mesh.solid & is_lid] = plate.get("lid_conductivity", METAL)

    upwind, correction = [], []
    for axis in range(3):
        area = np.broadcast_to(mesh.face_area(axis), node.shape)
        n, k, x, wet, area, flux = (
            np.moveaxis(part, axis, -1)
            for part in (node, conductivity, centres[axis], mesh.fluid, area, flow.fluxes[axis])
        )
        a, b, face = n[..., :-1], n[..., 1:], mesh.edges[axis][1:-1]
        # No eddy reaches a wall.
        below = np.where(wet[..., :-1] > wet[..., 1:], plate["conductivity"], k[..., :-1])
        above = np.where(wet[..., 1:] > wet[..., :-1], plate["conductivity"], k[..., 1:])
        resistance = (face - x[..., :-1]) / below + (x[..., 1:] - face) / above
        joined = (a >= 0) & (b >= 0) & (a != b)
        upwind += exchange(a[joined], b[joined], area[..., 1:][joined] / resistance[joined])
        for way in (1, -1):
            ordered = (part[..., ::way] for part in (n, x, wet, way * capacity * flux))
            first, second = convection(*ordered, mesh.edges[axis][::way])
            upwind, correction = upwind + first, correction + second

    level = np.flatnonzero(mesh.solid.any(axis=(0, 1)))[-1]
    on_top = mesh.solid[:, :, level]
    top, area = node[:, :, level][on_top], mesh.face_area(2)[:, :, 0][on_top]
    heat_flux = plate["power"] / area.sum()
    upwind = assembled(upwind, size)
    cycle = pyamg.ruge_stuben_solver(upwind, max_coarse=3000, coarse_solver="splu")
    rise, failed = gmres(
        upwind + assembled(correction, size),
        np.bincount(top, heat_flux * area, size),
        M=cycle.aspreconditioner(),
        rtol=1e-4,
        restart=60,
        maxiter=4,
    )
    if failed:
        raise RuntimeError("the energy equation did not converge")
    to_face = (plate["plate_thickness"] - centres[2][:, :, level][on_top]) / METAL
    axis, faces = mesh.port_faces(mesh.outlet)
    cells = np.delete(faces, 0, axis) | np.delete(faces, -1, axis)
    carried = capacity * np.abs(flow.fluxes[axis][faces]) @ rise[node[cells]]
    return rise[top] + heat_flux * to_face, area, carried / plate["power"]


def lid_face(plate):
    thickness, height = plate["plate_thickness"], plate["channel_height"]
    return thickness - plate.get("base_thickness", (thickness - height) / 2) - height


def nodes_of(mesh, metal_size):
    """Each cell's node, or -1, and that node's centre along each axis."""
    blocks, centres = [], []
    for axis, (edges, planes) in enumerate(zip(mesh.edges, mesh.planes, strict=True)):
        lines = [edges[0]]
        for edge in edges[1:]:
            if edge - lines[-1] > metal_size or np.isclose(edge, planes, atol=1e-9).any():
                lines.append(edge)
        blocks.append(np.searchsorted(lines, mesh.centres[axis]) - 1)
        merged = (np.add(lines[1:], lines[:-1]) / 2)[blocks[-1]]
        shape = [-1 if a == axis else 1 for a in range(3)]
        centres.append(
            np.where(mesh.fluid, mesh.centres[axis].reshape(shape), merged.reshape(shape))
        )
    node = np.full(mesh.fluid.shape, -1)
    node[mesh.fluid] = np.arange(mesh.fluid.sum())
    block = np.ravel_multi_index(np.ix_(*blocks), node.shape)[mesh.solid]
    node[mesh.solid] = mesh.fluid.sum() + np.unique(block, return_inverse=True)[1]
    return node, centres


def exchange(a, b, conductance):
    return [(a, a, conductance), (b, b, conductance), (a, b, -conductance), (b, a, -conductance)]


def convection(node, centre, wet, rate, edges):
    """Of the flow towards higher indices of the last axis: upwind terms, and their correction."""
    enters = wet & (rate[..., :-1] > 0)
    *across, i = np.nonzero(enters)
    own, rate = node[enters], rate[..., :-1][enters]
    is_fed = (i > 0) & wet[(*across, i - 1)]
    upwind = [(own, own, rate), (own[is_fed], node[(*across, i - 1)][is_fed], -rate[is_fed])]
    keep = is_fed & (i > 1) & wet[(*across, i - 2)]
    across, i, own, rate = [a[keep] for a in across], i[keep], own[keep], rate[keep]
    before, donor = (*across, i - 2), (*across, i - 1)
    slope = rate * (edges[i] - centre[donor]) / (centre[(*across, i)] - centre[before])
    ends = ((own, slope), (node[before], -slope))
    rows = ((node[donor], 1), (own, -1))
    return upwind, [(row, column, sign * value) for row, sign in rows for column, value in ends]


def assembled(entries, size):
    rows, columns, values = (np.concatenate(parts) for parts in zip(*entries, strict=True))
    indices = rows.astype(np.int32), columns.astype(np.int32)
    return coo_array((values, indices), (size, size)).tocsr()
