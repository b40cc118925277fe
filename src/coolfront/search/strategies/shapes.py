"""The search over Bézier shapes: random ones to learn from, then rounds on the forecast front."""

from itertools import count as counting

import numpy as np

from coolfront.arrays import Floats, unique_rows
from coolfront.data.trial import Role
from coolfront.errors import EntryError
from coolfront.geometry import family
from coolfront.geometry.validity import fault
from coolfront.problem.images import Shape
from coolfront.problem.problem import Problem
from coolfront.problem.space import Space
from coolfront.problem.variable import Anchors, Variable
from coolfront.search.acquisition import Acquisition, Candidates
from coolfront.search.objectives import Objectives
from coolfront.search.optimisers.base import Ledger, Points
from coolfront.search.strategy import Proposal, SearchState
from coolfront.surrogates.image.training_set import LEAST_ROWS

_SAMPLES_AT_ONCE = 200
_TRIES_AT_THE_RULES = 20_000
_ROUNDS = 8
_ROUND_SIZES = (10, 100)
_POPULATION = 80
_AMPLE_MARGIN = 0.1  # of a limited response's span
_FORECASTS_PER_GENE = 100
_GENES_PER_FIN = 1 + 3 * max(family.ANCHORS)


def search_shapes(state: SearchState, count: int) -> list[Proposal]:
    """The strategy for a shape variable: random shapes, then large batches.

    Training a network takes long, so all the runs of a batch come back before the next is chosen.
    """
    settings, problem = state.settings, state.problem
    slot = problem.space.image
    if slot is None or not isinstance(slot.variable, Shape) or state.left <= 0:
        return []
    genome = _Genome(problem, slot.column, slot.variable)
    is_open = settings.budget is None
    wanted = runs_before_a_network(state) - len(state.designs) - len(state.pending)
    if wanted > 0:
        most = count if is_open else min(_SAMPLES_AT_ONCE, state.left)
        return _sampled(state, genome, int(min(wanted, most)))
    if state.still_learning or not state.can_forecast:
        return []
    size = settings.batch or (
        count if is_open else np.clip((settings.budget or 0) // _ROUNDS, *_ROUND_SIZES)
    )
    if (before_verifying := state.left - settings.verify_count) > 0:
        return _round(state, genome, int(min(size, before_verifying)), "refine")
    return _round(state, genome, int(state.left), "verify")


def runs_before_a_network(state: SearchState) -> float:
    """How many runs, tables' rows included, precede the first network: half the budget.

    Infinite for a study that only samples, or that has no goal and no limit.
    """
    problem, settings = state.problem, state.settings
    if not (state.strategy.optimises and (problem.goals or problem.limits)):
        return np.inf
    return max(LEAST_ROWS, (settings.budget or 0) // 2)


class _Genome:
    """The encoding of a design in the unit cube: every anchor, then each ordinary variable.

    The signs of an anchor's first and last numbers change nothing, so they are left out.
    """

    def __init__(self, problem: Problem, column: int, shape: Shape) -> None:
        self.column, self.shape, self.others = column, shape, problem.space.numeric
        self._counts: list[int] = sorted(set(shape.anchors))
        self._size = shape.fins * _GENES_PER_FIN
        genes = range(self._size + len(self.others))
        self.space = Space({str(gene): Variable(range=[0, 1]) for gene in genes})

    def design(self, shape: Anchors, coordinates: Floats) -> Floats:
        row = list(self.others.from_unit_cube(coordinates[None])[0]) if len(self.others) else []
        return np.fromiter([*row[: self.column], shape, *row[self.column :]], object)

    def decoded(self, genes: Floats) -> Floats | None:
        """The design, or None if its outlines cross or crowd each other."""
        fins, least = [], family.SMALLEST_FRACTION
        for fin in genes[: self._size].reshape(-1, _GENES_PER_FIN):
            anchors = self._counts[min(int(fin[0] * len(self._counts)), len(self._counts) - 1)]
            numbers = fin[1:].reshape(-1, 3)[:anchors] * [1 - least, 2, 1] + [least, -1, 0]
            fins.append(numbers.round(family.DECIMALS))
        if fault(family.outlines_of(fins)):
            return None
        return self.design(Anchors.of(fins), genes[self._size :])

    def genes_of(self, design: Floats) -> Floats:
        genes, least = np.full((self.shape.fins, _GENES_PER_FIN), 0.5), family.SMALLEST_FRACTION
        for row, fin in zip(genes, design[self.column], strict=True):
            a, b, c = np.transpose(fin)
            coordinates = np.column_stack([(abs(a) - least) / (1 - least), (b + 1) / 2, abs(c)])
            row[0] = (self._counts.index(len(fin)) + 0.5) / len(self._counts)
            row[1 : 1 + coordinates.size] = coordinates.ravel()
        others = np.delete(design, self.column).astype(float)
        coordinates = self.others.to_unit_cube(others[None])[0] if len(others) else others
        return np.concatenate([genes.ravel(), coordinates]).clip(0, 1)


def _sampled(state: SearchState, genome: _Genome, count: int) -> list[Proposal]:
    """Random designs. The n-th depends on the seed and n alone, whatever the budget."""
    taken, proposals = set(map(tuple, state.taken)), []
    for index in counting(len(state.taken)):
        rng = np.random.default_rng([state.seed, index])
        shape = genome.shape.random(rng)
        for _ in range(_TRIES_AT_THE_RULES):
            design = genome.design(shape, rng.random(len(genome.others)))
            if state.problem.admits(design[None])[0]:
                break
        else:
            reason = (
                "no design within the bounds meets the rules. Check their units, or widen a range."
            )
            raise EntryError(("rules",), reason)
        if tuple(design) not in taken:
            proposals.append(Proposal(design, "initial", "a random shape to learn from"))
        if len(proposals) == count:
            break
    return proposals


def _round(state: SearchState, genome: _Genome, count: int, role: Role) -> list[Proposal]:
    """A batch from the predicted front, chosen greedily by expected hypervolume improvement."""
    problem, model = state.problem, state.forecaster
    counts = state.credible & problem.admits(state.designs)
    results = problem.allowing_for(state.results, state.errors)
    results = {name: values[counts] for name, values in results.items()}
    objectives = Objectives.of(problem, state.results, state.error_model)
    costs, feasible = objectives.costs(results), problem.feasible(results)
    runs = Points(state.designs[counts], costs, np.where(feasible, 0, -objectives.margin(results)))
    designs = _evolved(state, genome, objectives, runs.fittest(_POPULATION).coordinates)
    designs = designs[problem.space.distance_to_nearest(designs, state.taken) > 0]
    if not len(designs):
        return _sampled(state, genome, count)
    results = {name: values[feasible] for name, values in results.items()}
    objectives = objectives.aimed(results)
    pool = Candidates.assess(designs, model, objectives, lambda rows: np.ones(len(rows)))
    achieved = objectives.costs(results)[objectives.on_target(results)]
    why = "checks the frozen model" if role == "verify" else "may improve the front"
    proposals: list[Proposal] = []
    while len(proposals) < count and len(pool):
        improvements = Acquisition(pool, achieved, objectives)(pool)
        best = int(improvements.argmax() if improvements.max() > 0 else pool.margin.argmax())
        if _trades_margin(problem) and len(proposals) % 2:
            # Every other run keeps clear of the limits, each by a larger margin than the last.
            margin = _AMPLE_MARGIN * len(proposals) / count
            merits = np.where(pool.margin >= margin, improvements + 1, pool.margin - margin)
            best = int(merits.argmax())
        proposals.append(Proposal(pool.designs[best], role, why, float(improvements[best])))
        achieved = np.vstack([achieved, pool.costs[[best]][pool.feasible[[best]]]])
        pool = pool.rows(np.arange(len(pool)) != best)
    return proposals


def _trades_margin(problem: Problem) -> bool:
    """Whether the margin to the limits is an extra objective.

    Otherwise a whole batch would lie on a predicted limit, and a small bias in the network would
    make all of it infeasible.
    """
    return bool(problem.goals and problem.limits)


def _evolved(
    state: SearchState, genome: _Genome, objectives: Objectives, parents: Floats
) -> Floats:
    """NSGA-II on the forecasts, from the best runs. It gives its front and its last generation."""
    from coolfront.search.optimisers import nsga2  # pymoo is slow to import

    problem, model, rng = state.problem, state.forecaster, state.rng()

    def decoded(population: Floats) -> tuple[list[int], Floats]:
        found = {i: d for i, d in enumerate(map(genome.decoded, population)) if d is not None}
        designs = np.reshape(list(found.values()), (-1, len(problem.space)))
        allowed = problem.admits(designs)
        return [i for i, ok in zip(found, allowed, strict=True) if ok], designs[allowed]

    def evaluate(population: Floats) -> tuple[Floats, Floats]:
        costs = np.zeros((len(population), len(objectives.weights) + 1))
        violations = np.full(len(population), 1e9)
        rows, designs = decoded(population)
        forecast = problem.allowing_for(model.centre(designs), objectives.errors(designs))
        margin = objectives.margin(forecast).clip(0, _AMPLE_MARGIN)
        costs[rows] = np.column_stack([np.nan_to_num(objectives.costs(forecast)), -margin])
        violations[rows] = np.clip(-objectives.margin(forecast), 0, 1e9)
        return costs if _trades_margin(problem) else costs[:, :-1], violations

    start = rng.random((_POPULATION, len(genome.space)))
    start[: len(parents)] = np.reshape([genome.genes_of(p) for p in parents], (-1, start.shape[1]))
    effort = _FORECASTS_PER_GENE * len(genome.space)
    ledger = Ledger(genome.space, evaluate, min(effort, 20 * len(state.designs)), 2 * _POPULATION)
    last = nsga2.evolve(ledger, start, rng)
    _, designs = decoded(genome.space.from_unit_cube((ledger.archive + last).coordinates))
    return unique_rows(designs)[0]
