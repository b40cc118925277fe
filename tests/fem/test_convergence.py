"""Orders of convergence on manufactured solutions."""

from itertools import pairwise

import numpy as np
import pytest
from finite_elements import assembled
from scipy.linalg import eigvals

from coolfront.geometry.bezier import circle
from coolfront.physics.fem.backflow import Backflow
from coolfront.physics.fem.element import PRESSURES, on_a_side
from coolfront.physics.fem.flow import Flow, held_velocity
from coolfront.physics.fem.heat import Heat
from coolfront.physics.fem.meshing.mesher import channel_mesh
from coolfront.physics.fem.meshing.spacing import Sizing
from coolfront.physics.fem.space import Space
from coolfront.physics.fem.sparse import Factors
from coolfront.physics.fem.steady import steady_flow
from coolfront.physics.fem.unsteady.stepping import Stepper

BOX = np.array([[0.0, 0.0], [np.pi, 2 * np.pi]])
SIZING = Sizing(0.3, 1.0, 1.0, 0.05, 1.0, 0.3, lambda points: np.full(len(points), 0.3))
NU, ALPHA = 0.5, 0.3


def stream(x, y):
    """Free of divergence and periodic in y. With `pressure`, it has a natural outlet at x = π."""
    return np.array([1 + 0.5 * np.sin(x) * np.cos(y), -0.5 * np.cos(x) * np.sin(y)])


def pressure(x, y):
    return np.sin(x) * np.sin(y) + NU * 0.5 * np.cos(x) * np.cos(y)


def theta(x, y):
    return np.cos(x) * np.sin(y + 1)


def slopes(function, x, y):
    """Gradient and Laplacian by differences, so that no derivative is worked out twice."""
    h = 1e-4
    east, west = function(x + h, y), function(x - h, y)
    north, south = function(x, y + h), function(x, y - h)
    laplacian = (east + west + north + south - 4 * function(x, y)) / h**2
    return (east - west) / (2 * h), (north - south) / (2 * h), laplacian


def transport(function, diffusivity, x, y):
    (u, v), (d_x, d_y, laplacian) = stream(x, y), slopes(function, x, y)
    return u * d_x + v * d_y - diffusivity * laplacian


def space_of(refinement):
    mesh = channel_mesh(BOX, [circle(0.6, (1.5, 2))], SIZING.refined(refinement), periodic=True)
    return Space(mesh, ~mesh.solid)


def errors(refinement):
    space = space_of(refinement)
    mesh, held = space.mesh, space.mesh.nodes_on("inlet", "bodies")
    force = transport(stream, NU, *space.x) + slopes(pressure, *space.x)[:2]
    flow = Flow(space, NU, held_velocity(mesh, ("inlet", "bodies")), force=force)
    start = np.zeros(flow.size)
    flow.velocity(start)[:, held] = stream(*mesh.points[held].T)
    state = steady_flow(flow, start, 8 * refinement)

    heat = Heat(space, ALPHA, held, source=transport(theta, ALPHA, *space.x))
    heat.carry(flow.carrier(state))
    start = np.zeros(space.count)
    start[held] = theta(*mesh.points[held].T)
    u, t = (space.values(space.local(f)) for f in (flow.carrier(state), heat.steady(start)))
    pairs = (u, stream), (flow.pressure(state) @ PRESSURES.T, pressure), (t, theta)
    norms = [np.sqrt(np.sum((found - exact(*space.x)) ** 2 * space.dx)) for found, exact in pairs]
    return len(mesh.cells) ** -0.5, *norms


def test_velocity_and_temperature_converge_at_fourth_order_and_pressure_at_third():
    sizes, *norms = np.array([errors(k) for k in (1, 1.5, 2.25)]).T
    orders = [np.polyfit(np.log(sizes), np.log(norm), 1)[0] for norm in norms]
    assert orders == pytest.approx([4, 3, 4], abs=0.2)
    assert np.all(np.array(norms)[:, -1] < [2e-6, 1e-4, 2e-6])


def test_a_cell_has_an_even_divergence_whatever_its_nodes_do():
    space = space_of(1)
    flow = Flow(space, NU, held_velocity(space.mesh, ("inlet",)))
    state = np.random.default_rng(0).uniform(-1, 1, flow.size)
    divergence = np.trace(space.gradient(space.local(flow.carrier(state))))
    outflow = (divergence * space.dx).sum(axis=1, keepdims=True)
    uneven = divergence - outflow / space.dx.sum(axis=1, keepdims=True)
    np.testing.assert_allclose((uneven * space.dx) @ PRESSURES, 0, atol=1e-12)
    np.testing.assert_allclose(flow.residual(state)[-len(outflow) :], -outflow[:, 0], atol=1e-12)


def test_backflow_gives_up_more_energy_than_it_brings_however_it_wiggles():
    mesh, rng = space_of(1).mesh, np.random.default_rng(0)
    edges = mesh.boundaries["outlet"]
    lengths = np.outer(np.ptp(mesh.points[edges, 1], axis=1), np.full(400, 1 / 400))
    for _ in range(20):
        # Flow leaves at every node, and comes back only between them.
        velocity = 100 * np.array([rng.random(len(mesh.points)) ** 8, np.ones(len(mesh.points))])
        u, v = velocity[:, mesh.twin[edges]] @ on_a_side((np.arange(400) + 0.5) / 400).T
        brought = np.sum(np.maximum(-u, 0) * (u**2 + v**2) / 2 * lengths)
        assert np.sum(Backflow(mesh).force(velocity) * velocity) > brought > 0


def test_what_flows_back_through_the_outlet_grows_no_wiggles():
    space = space_of(0.5)
    heat, (_, y) = Heat(space, 1e-3, space.mesh.nodes_on("inlet", "bodies")), space.mesh.points.T
    heat.carry(np.pad([np.cos(y), 0 * y], [(0, 0), (0, space.bubbles.size)]))
    steady, shifted = (assembled(heat, heat.jacobian(np.zeros(space.count), s)) for s in (0, 1))
    decay_rates = eigvals(steady.toarray(), (shifted - steady).toarray())
    # An even temperature comes back as it left, at a rate near 0. Wiggles grew at a rate of 8.
    assert decay_rates.real.min() > -0.01


def test_steps_of_changing_length_converge_at_third_order():
    space = space_of(1)
    warmed = Heat(space, ALPHA, space.mesh.nodes_on("bodies"), source=theta(*space.x))
    rest = warmed.steady(np.zeros(space.count))
    carrier = np.pad(stream(*space.mesh.points.T), [(0, 0), (0, space.bubbles.size)])

    def final(steps):
        # The flow starts smoothly, so the state has indeed been at rest until time 0.
        times = np.linspace(0, 1, steps + 1) ** 1.2
        stepper = Stepper(warmed, rest, times[1], precision=1e-4)
        for before, now in pairwise(times):
            warmed.carry(np.sin(2 * now) ** 4 * carrier)
            assert stepper.advance(now - before)
        return stepper.state

    coarse, middle, fine = (final(steps) for steps in (60, 120, 240))
    order = np.log2(np.linalg.norm(coarse - middle) / np.linalg.norm(middle - fine))
    assert order == pytest.approx(3, abs=0.2)


def test_the_jacobian_is_the_derivative_of_the_residual():
    space, rng = space_of(1), np.random.default_rng(0)
    held = held_velocity(space.mesh, ("inlet", "bodies"))
    flow = Flow(space, NU, held, subgrid=0.1 * space.cell_size)
    state, nudge = rng.uniform(0, 1, flow.size), np.zeros(flow.size)
    nudge[flow.free] = rng.uniform(-0.1, 0.1, len(flow.free))
    # The residual is quadratic, so the central difference is exact.
    ahead, behind = (flow.residual(state + s * nudge, 0.7 * s * nudge) for s in (1, -1))
    jacobian = flow.jacobian(state, 0.7)
    found = assembled(flow, jacobian) @ nudge[flow.free]
    np.testing.assert_allclose(found, (ahead - behind)[flow.free] / 2, atol=1e-9)
    solved = Factors(flow.unknowns, jacobian).solve(found)
    np.testing.assert_allclose(solved, nudge[flow.free], atol=1e-6)
