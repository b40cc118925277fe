"""Published values: the Schäfer-Turek cylinder, and developed flow between parallel plates."""

from itertools import islice

import numpy as np
import pytest
from scipy.integrate import simpson

from coolfront.geometry.bezier import circle
from coolfront.physics.fem.fields import Fields
from coolfront.physics.fem.flow import Flow, held_velocity
from coolfront.physics.fem.heat import Heat
from coolfront.physics.fem.mesh import cubic_mesh
from coolfront.physics.fem.meshing.mesher import channel_mesh
from coolfront.physics.fem.meshing.spacing import Sizing
from coolfront.physics.fem.space import Space
from coolfront.physics.fem.sparse import Factors
from coolfront.physics.fem.steady import steady_flow
from coolfront.physics.fem.unsteady.averaging import cycle_starts
from coolfront.physics.fem.unsteady.marching import march
from coolfront.physics.fem.unsteady.stability import growing_mode


def cylinder(reynolds, refinement):
    """In diameters and mean speeds, so that a force coefficient is twice the force."""
    sizing = Sizing(0.08, 1, 0.3, 0.01, 0.25, 0.3, lambda at: 0.3 + 0.02 * at[:, 0])
    mesh = channel_mesh(
        np.array([[0, 0], [22, 4.1]]), [circle(0.5, (2, 2))], sizing.refined(refinement)
    )
    held = held_velocity(mesh, ("inlet", "bodies", "top", "bottom"))
    flow = Flow(Space(mesh, ~mesh.solid), 1 / reynolds, held)
    start, height = np.zeros(flow.size), mesh.points[:, 1] / 4.1
    flow.velocity(start)[0] = 6 * height * (1 - height)
    flow.velocity(start)[0, mesh.nodes_on("bodies")] = 0
    return mesh, flow, steady_flow(flow, start, refinement)


def coefficients(mesh, flow, reaction):
    return -2 * flow.velocity(reaction)[:, mesh.nodes_on("bodies")].sum(axis=1)


def push(mesh, flow):
    seed = np.zeros(flow.size)
    flow.velocity(seed)[1] = np.exp(-np.sum((mesh.points - [3, 2.3]) ** 2, axis=1))
    return seed


def pressure_of(flow, state):
    return Fields.of(flow, state, np.zeros(flow.space.count)).pressure


def test_schaefer_turek_2d_1():
    mesh, flow, state = cylinder(20, refinement=1.4)
    drag, lift = coefficients(mesh, flow, flow.residual(state))
    rim = mesh.nodes_on("bodies")
    angles = np.angle((mesh.points[rim] - 2) @ [1, 1j])
    front, back = np.interp([np.pi, 0], angles, pressure_of(flow, state)[rim], period=2 * np.pi)
    assert drag == pytest.approx(5.57953523, rel=2e-3)
    assert lift == pytest.approx(0.01061895, rel=2e-2)
    assert 0.2**2 * (front - back) == pytest.approx(0.11752017, rel=2e-3)
    assert growing_mode(flow, state, push(mesh, flow), 1.5, 2) is None


@pytest.mark.slow
def test_schaefer_turek_2d_2():
    mesh, flow, state = cylinder(100, refinement=1.4)
    mode = growing_mode(flow, state, push(mesh, flow), 1.5, 2)
    start = (
        state + 0.8 * mode.shape / np.abs(flow.velocity(mode.shape)).max(),
        np.zeros(flow.space.count),
    )
    steps = march(flow, Heat(flow.space, 1.0, mesh.nodes_on("inlet")), start, mode.rate.imag)
    times, drag, lift = np.array(
        [(s.times[0], *coefficients(mesh, flow, s.reaction())) for s, _ in islice(steps, 900)]
    ).T
    begin, end = cycle_starts(times, lift)[-2:]
    assert 1 / (end - begin) == pytest.approx(0.3018, rel=0.02)
    assert drag[times > begin].max() == pytest.approx(3.2274, rel=0.02)
    assert lift[times > begin].max() == pytest.approx(0.9866, rel=0.02)


@pytest.fixture(scope="module")
def plates():
    """Half of a gap of width 2, so a hydraulic diameter of 4, entered at a uniform speed."""
    x, y = np.meshgrid(np.linspace(0, 1, 121) ** 1.5 * 160, np.linspace(0, 1, 9), indexing="ij")
    node = np.arange(x.size).reshape(x.shape)
    a, b, c, d = node[:-1, :-1], node[1:, :-1], node[1:, 1:], node[:-1, 1:]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    chains = {"inlet": node[0], "outlet": node[-1], "wall": node[:, 0], "axis": node[:, -1]}
    edges = {name: np.column_stack([chain[:-1], chain[1:]]) for name, chain in chains.items()}
    vertices = np.column_stack([x.ravel(), y.ravel()])
    mesh = cubic_mesh(vertices, triangles, np.zeros(len(triangles), bool), edges)
    flow = Flow(Space(mesh, ~mesh.solid), 0.1, held_velocity(mesh, ("inlet", "wall"), ("axis",)))
    start = np.zeros(flow.size)
    flow.velocity(start)[0] = 1
    flow.velocity(start)[0, np.setdiff1d(mesh.nodes_on("wall"), mesh.nodes_on("inlet"))] = 0
    return mesh, flow, steady_flow(flow, start, refinement=10)


def across(mesh, field, column):
    """A field along one line of the grid, from the wall to the axis, and the line's x."""
    x = (column / 120) ** 1.5 * 160
    nodes = np.flatnonzero(np.isclose(mesh.points[:, 0], x))
    return field[nodes[np.argsort(mesh.points[nodes, 1])]], x


def test_friction_between_plates(plates):
    mesh, flow, state = plates
    (high, near), (low, far) = (across(mesh, pressure_of(flow, state), i) for i in (60, 100))
    wall_shear = (high.mean() - low.mean()) / (far - near)
    assert 2 * wall_shear * 4 / 0.1 == pytest.approx(24, rel=1e-5)


@pytest.mark.parametrize(("wall", "nusselt"), [("temperature", 7.5407), ("flux", 8.2353)])
def test_nusselt_between_plates(plates, wall, nusselt):
    (mesh, flow, state), alpha = plates, 1 / 150
    start, held = np.zeros(flow.space.count), mesh.nodes_on("inlet")
    if wall == "temperature":
        start[mesh.nodes_on("wall")], held = 1, mesh.nodes_on("inlet", "wall")
    heat = Heat(flow.space, alpha, held)
    heat.carry(flow.carrier(state))
    if wall == "temperature":
        theta = heat.steady(start)
    else:
        theta, flux = start.copy(), start.copy()
        flux[: len(mesh.points)] = alpha * mesh.lengths_on("wall")
        theta[heat.free] = Factors(heat.unknowns, heat.jacobian(start)).solve(flux[heat.free])

    def excess(column):
        (speed, x), (values, _) = (
            across(mesh, flow.velocity(state)[0], column),
            across(mesh, theta, column),
        )
        return values[0] - simpson(speed * values) / simpson(speed), x

    (first, near), (second, far) = excess(90), excess(110)
    found = 4 / second if wall == "flux" else 4 * np.log(first / second) / (far - near) / alpha
    assert found == pytest.approx(nusselt, rel=5e-4)
