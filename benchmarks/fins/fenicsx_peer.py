"""The steady fins problem in FEniCSx, with gmsh and MUMPS. It shares no code with coolfront.

Run by `speed.py` and `accuracy.py` with the Python of a FEniCSx environment. Each line of standard
input is a JSON case, with `scale` (of all cell sizes) and `degree` (of velocity and temperature),
and is answered by one line. The sides are symmetry planes and the fins are isothermal.

It is written to be quick: a mesh graded by curvature with a finer wake, forms compiled once and
outside the timing, factors reused while they still converge, and outputs taken from residuals.
"""

import json
import sys
import time
from functools import cache

import basix.ufl
import gmsh
import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem import petsc
from mpi4py import MPI
from petsc4py import PETSc
from ufl import div, dot, grad, inner

TOLERANCE = 1e-6
GEOMETRY = basix.ufl.element("Lagrange", "triangle", 2, shape=(2,))


def triangulate(outlines, scale):
    gmsh.clear()
    geo = gmsh.model.geo
    corners = [geo.addPoint(x, y, 0) for x, y in [(-15, -15), (30, -15), (30, 15), (-15, 15)]]
    loops = [geo.addCurveLoop([geo.addLine(corners[i - 1], corners[i]) for i in range(4)])]
    for outline in outlines:
        tags = [geo.addPoint(x, y, 0) for segment in outline for x, y in segment[:3]]
        tags.append(tags[0])
        segments = [geo.addBezier(tags[i : i + 4]) for i in range(0, len(tags) - 1, 3)]
        loops.append(geo.addCurveLoop(segments))
    geo.addPlaneSurface(loops)
    geo.synchronize()
    size_by_curvature(np.concatenate(outlines), scale)
    gmsh.model.mesh.generate(2)
    gmsh.model.mesh.setOrder(2)
    tags, coordinates, _ = gmsh.model.mesh.getNodes()
    used, cells = np.unique(gmsh.model.mesh.getElementsByType(9)[1], return_inverse=True)
    points = coordinates.reshape(-1, 3)[np.argsort(tags)][np.searchsorted(np.sort(tags), used), :2]
    cells = cells.reshape(-1, 6)[:, [0, 1, 2, 4, 5, 3]].astype(np.int64)
    return mesh.create_mesh(MPI.COMM_SELF, cells=cells, x=points, e=ufl.Mesh(GEOMETRY))


def size_by_curvature(segments, scale):
    """A size that grows from each point of the outlines, by its radius of curvature."""
    t = np.linspace(0, 1, 33)[:, None]
    p0, p1, p2, p3 = (segments @ [1, 1j]).T
    seeds = (1 - t) ** 3 * p0 + 3 * t * (1 - t) * ((1 - t) * p1 + t * p2) + t**3 * p3
    slope = 3 * ((1 - t) ** 2 * (p1 - p0) + 2 * t * (1 - t) * (p2 - p1) + t**2 * (p3 - p2))
    bend = 6 * ((1 - t) * (p2 - 2 * p1 + p0) + t * (p3 - 2 * p2 + p1))
    radius = np.abs(slope) ** 3 / (np.abs((slope.conj() * bend).imag) + 1e-12)
    seeds, sizes = seeds.ravel(), np.clip(0.55 * radius, 0.03, 0.5).ravel()
    front, back, low, high = seeds.real.min(), seeds.real.max(), seeds.imag.min(), seeds.imag.max()

    def size(dimension, tag, x, y, z, default):
        near = (sizes + 0.37 * np.abs(seeds - complex(x, y))).min()
        behind = max(x - back, 0)
        outside = max(low - y - 1 - 0.1 * behind, y - high - 1 - 0.1 * behind, front - x, 0)
        return scale * min(near, 1.05 + 0.04 * behind + 0.37 * outside, 4)

    gmsh.model.mesh.setSizeCallback(size)


@cache
def compiled(degree):
    """The elements and forms, on no mesh in particular."""
    domain = ufl.Mesh(GEOMETRY)
    dx = ufl.dx(domain, metadata={"quadrature_degree": 3 * degree - 1})
    scalar = basix.ufl.element("Lagrange", "triangle", degree)
    vector = basix.ufl.element("Lagrange", "triangle", degree, shape=(2,))
    mixed = basix.ufl.mixed_element([vector, basix.ufl.element("Lagrange", "triangle", degree - 1)])
    flow_space, heat_space = ufl.FunctionSpace(domain, mixed), ufl.FunctionSpace(domain, scalar)
    state, theta = ufl.Coefficient(flow_space), ufl.Coefficient(heat_space)
    nu, alpha, newton = (ufl.Constant(domain) for _ in range(3))
    (u, p), (du, dp) = ufl.split(state), ufl.TrialFunctions(flow_space)
    (v, q), s = ufl.TestFunctions(flow_space), ufl.TestFunction(heat_space)

    def oseen(w, r):
        return nu * inner(grad(w), grad(v)) + dot(grad(w) * u, v) - r * div(v) - q * div(w)

    def energy(t):
        return alpha * dot(grad(t), grad(s)) + dot(u, grad(t)) * s

    forms = {
        "momentum": oseen(u, p),
        "jacobian": oseen(du, dp) + newton * dot(grad(u) * du, v),
        "energy": energy(theta),
        "transport": energy(ufl.TrialFunction(heat_space)),
    }
    kernels = {name: fem.compile_form(MPI.COMM_SELF, form * dx) for name, form in forms.items()}
    return mixed, scalar, kernels, (state, theta), (nu, alpha, newton)


def solve(outlines, reynolds, prandtl, scale, degree):
    mixed, scalar, kernels, unknowns, constants = compiled(degree)
    started = time.process_time()
    domain = triangulate(outlines, scale)
    flow_space, heat_space = fem.functionspace(domain, mixed), fem.functionspace(domain, scalar)
    state, theta = fem.Function(flow_space), fem.Function(heat_space)
    values = [fem.Constant(domain, c) for c in (1 / reynolds, 1 / (reynolds * prandtl), 0.0)]
    bindings = dict(zip(unknowns, (state, theta), strict=True))
    numbers = dict(zip(constants, values, strict=True))

    def form(name, *spaces):
        return fem.create_form(kernels[name], list(spaces), domain, {}, bindings, numbers)

    def dofs(space, *places):
        facets = np.concatenate([mesh.locate_entities_boundary(domain, 1, at) for at in places])
        return fem.locate_dofs_topological(space, 1, np.sort(facets))

    along, across = flow_space.sub(0).sub(0), flow_space.sub(0).sub(1)
    state.x.array[along.dofmap.list] = 1
    state.x.array[dofs(along, on_fins)] = 0
    held = dofs(along, on_inlet, on_fins), dofs(across, on_inlet, on_fins, on_sides)
    conditions = [fem.dirichletbc(0.0, *pair) for pair in zip(held, (along, across), strict=True)]
    momentum, jacobian = form("momentum", flow_space), form("jacobian", flow_space, flow_space)
    system, previous, stale = System(jacobian, conditions, np.concatenate(held)), np.inf, True
    for _ in range(100):
        if stale:
            system.factor()
        change = system.correct(state, momentum)
        if change < TOLERANCE:
            break
        values[2].value = float(change < 0.05)
        stale, previous = change > (0.3 if change < 0.05 else 0.8) * previous, change
    else:
        raise RuntimeError("the flow did not converge")

    given, fins = dofs(heat_space, on_inlet, on_fins), dofs(heat_space, on_fins)
    theta.x.array[fins] = 1
    energy, transport = form("energy", heat_space), form("transport", heat_space, heat_space)
    system = System(transport, [fem.dirichletbc(0.0, given, heat_space)], given)
    system.factor()
    system.correct(theta, energy)
    return {
        "heat": fem.assemble_vector(energy).array[fins].sum(),
        "pressure_drop": fem.assemble_vector(momentum).array[dofs(along, on_inlet)].sum() / 30,
        "cells": domain.topology.index_map(2).size_local,
        "seconds": time.process_time() - started,
    }


class System:
    def __init__(self, form, conditions, held):
        self.form, self.conditions, self.held = form, conditions, held
        self.matrix = petsc.create_matrix(form)
        self.right, self.step = self.matrix.createVecs()
        self.lu = PETSc.PC().create(MPI.COMM_SELF)
        self.lu.setType("lu")
        self.lu.setFactorSolverType("mumps")

    def factor(self):
        self.matrix.zeroEntries()
        petsc.assemble_matrix(self.matrix, self.form, bcs=self.conditions)
        self.matrix.assemble()
        self.lu.setOperators(self.matrix)
        self.lu.setUp()

    def correct(self, function, residual):
        right = fem.assemble_vector(residual).array
        right[self.held] = 0
        self.right.array[:] = right
        self.lu.apply(self.right, self.step)
        function.x.array[:] -= self.step.array
        return np.sqrt(np.mean(self.step.array**2))


def on_inlet(x):
    return x[0] < -14.999


def on_sides(x):
    return np.abs(x[1]) > 14.999


def on_fins(x):
    return (x[0] > -14.9) & (x[0] < 29.9) & (np.abs(x[1]) < 14.9)


if __name__ == "__main__":
    gmsh.initialize()
    gmsh.option.setNumber("General.Terminal", 0)
    gmsh.option.setNumber("Mesh.MeshSizeExtendFromBoundary", 0)
    gmsh.option.setNumber("Mesh.LcIntegrationPrecision", 1e-2)  # the default is most of the cost
    for request in sys.stdin:
        print(json.dumps(solve(**json.loads(request))), flush=True)
