"""Space-filling runs: every strategy's initial design, and all the runs of `sample`."""

import numpy as np

from coolfront.arrays import Floats, unique_rows
from coolfront.search.sampling import farthest, planned_designs, random_designs
from coolfront.search.strategy import Proposal, SearchState, Strategy

_POOL = 2000


def sample(state: SearchState, count: int) -> list[Proposal]:
    """The strategy that only fills the space.

    With a budget it proposes all that is left at once, since no result would change the choice.
    """
    budget = state.settings.budget
    if budget is None:
        return fill_space(state, count, count)
    return fill_space(state, int(state.left), budget) if state.left > 0 else []


def first_run_count(state: SearchState) -> int:
    """The initial design's size: d + 2, or enough for every choice and every fixed term."""
    problem = state.problem
    needs = [len(problem.space) + 2, *(len(v.choices or []) for v in problem.variables.values())]
    needs += [response.least_runs for response in problem.measured.values()]
    return max(*needs, len(first_plan(state, 0)) if state.plan == "fccd" else 0)


def needs_first_runs(state: SearchState) -> bool:
    """Whether to go on filling the space: there are too few runs, or no goal and no limit."""
    has_aim = state.problem.goals or state.problem.limits
    done, wanted = len(unique_rows(state.designs)[0]), first_run_count(state)
    # More random runs would fail as often, and a search steers clear of failures.
    needs = [response.least_runs for response in state.problem.measured.values()]
    may_cut_short = state.plan != "fccd" and done > max(len(state.problem.space) - 1, 3, *needs)
    if not has_aim or done + len(state.failed) * may_cut_short >= wanted:
        return not has_aim
    # Guides have filled the space, for as long as the runs bear them out.
    return not (state.is_guided and state.plan != "fccd" and state.forecaster.follows_guides)


def first_runs(state: SearchState, count: int) -> list[Proposal]:
    return fill_space(state, count, first_run_count(state))


def first_plan(state: SearchState, size: int) -> Floats:
    """The initial design. It is the same at every step, so a resumed study goes on with it."""
    rng = np.random.default_rng([state.seed, len(state.skipped)])
    return planned_designs(state.problem, state.plan, size, rng)


def fill_space(state: SearchState, count: int, planned: int) -> list[Proposal]:
    """The designs of a plan of that size that are still open, then those far from every run."""
    problem, taken = state.problem, state.taken
    designs = farthest(problem, first_plan(state, planned), taken, count)
    if len(designs) < count:
        pool = random_designs(problem, max(_POOL, 3 * count), state.rng())
        more = farthest(problem, pool, np.vstack([taken, designs]), count - len(designs))
        designs = np.vstack([designs, more])
    return [Proposal(design, "initial", "spreads the runs over the space") for design in designs]


STRATEGY = Strategy(sample, optimises=False, takes_images=True)
