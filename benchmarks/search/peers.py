"""Other optimisers. Each takes a problem and a seed, yields designs, and is sent their results.

A failed run is sent as None, and those that need numbers are given the worst seen so far.
"""

import logging
import warnings

import numpy as np
from scipy.stats import qmc


def design_at(problem, unit):
    return {name: x[0].item() for name, x in problem.from_unit(np.array([unit])).items()}


def sobol_points(problem, seed):
    return qmc.Sobol(len(problem.variables), rng=seed).random_base2(8)


def sobol(problem, seed):
    for unit in sobol_points(problem, seed):
        yield design_at(problem, unit)


def names_of(problem):
    return list(dict.fromkeys([*problem.objectives, *problem.limits]))


def or_worst(problem, results, seen):
    """For a failure: the worst of each result so far, and past every limit."""
    worst = {n: max((r[n] for r in seen if r), default=1.0) for n in names_of(problem)}
    beyond = {name: max(worst[name], 1.05 * limit) for name, limit in problem.limits.items()}
    return results or worst | beyond


def nsga2(problem, seed):
    """A population of 8, so that 30 runs make nearly four generations."""
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.core.problem import Problem
    from pymoo.core.termination import NoTermination

    sizes = len(problem.variables), len(problem.objectives), len(problem.limits)
    algorithm, seen = NSGA2(pop_size=8), []
    algorithm.setup(Problem(*sizes, xl=0.0, xu=1.0), termination=NoTermination(), seed=seed)
    while True:
        population = algorithm.ask()
        for member in population:
            seen.append((yield design_at(problem, member.X)))
            results = or_worst(problem, seen[-1], seen)
            member.F = np.array([results[name] for name in problem.objectives])
            member.G = np.array(
                [(results[n] - x) / (abs(x) or 1) for n, x in problem.limits.items()]
            )
        algorithm.tell(infills=population)


def optuna(problem, seed):
    """GPSampler, with constraints, and told whether the results are free of noise."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")
    sampler = optuna.samplers.GPSampler(
        seed=seed,
        n_startup_trials=min(10, 2 * len(problem.variables) + 2),
        deterministic_objective=problem.name not in ("noisy", "failing"),
    )
    study, seen = (
        optuna.create_study(directions=["minimize"] * len(problem.objectives), sampler=sampler),
        [],
    )
    while True:
        trial, design = study.ask(), {}
        for v in problem.variables:
            if v.kind == "continuous":
                design[v.name] = trial.suggest_float(v.name, *v.bounds, log=v.log)
            elif v.kind == "discrete":
                design[v.name] = v.levels[trial.suggest_int(v.name, 0, len(v.levels) - 1)]
            else:
                design[v.name] = trial.suggest_categorical(v.name, v.levels)
        seen.append((yield design))
        results = or_worst(problem, seen[-1], seen)
        for name, limit in problem.limits.items():
            is_positive = limit > 0 and problem.name != "disc_brake"
            excess = np.log(results[name] / limit) if is_positive else results[name] - limit
            trial.set_constraint(name, float(excess))
        study.tell(trial, [results[name] for name in problem.objectives])


def botorch(problem, seed):
    """qLogNEHVI after 2(d + 1) Sobol points, on Gaussian processes of the logged results.

    With one goal it is qLogNEI, on the logarithm.

    The hypervolume is that of the results themselves. Its reference point is a goal's own limit,
    or else a tenth beyond the worst feasible run: `infer_reference_point` hugs the front so far,
    and did far worse.
    """
    import torch

    torch.manual_seed(seed)
    warnings.simplefilter("ignore")
    units, seen = [], []
    for unit in sobol_points(problem, seed)[: 2 * len(problem.variables) + 2]:
        units.append(unit)
        seen.append((yield design_at(problem, unit)))
    while True:
        rows = [[or_worst(problem, r, seen)[name] for name in names_of(problem)] for r in seen]
        units.append(next_by_botorch(problem, np.array(units), torch.tensor(rows, dtype=float)))
        seen.append((yield design_at(problem, units[-1])))


def next_by_botorch(problem, units, results):
    import torch
    from botorch.acquisition.logei import qLogNoisyExpectedImprovement
    from botorch.acquisition.multi_objective.logei import qLogNoisyExpectedHypervolumeImprovement
    from botorch.acquisition.multi_objective.objective import GenericMCMultiOutputObjective
    from botorch.acquisition.objective import GenericMCObjective
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from botorch.optim import optimize_acqf, optimize_acqf_mixed
    from gpytorch.mlls import ExactMarginalLogLikelihood

    names, goals, size = names_of(problem), len(problem.objectives), len(problem.variables)
    # Levels stand at the middles of their shares. A choice, always the last variable, is one-hot.
    for j, v in enumerate(problem.variables):
        if v.levels:
            units[:, j] = (
                np.minimum(units[:, j] * len(v.levels) // 1, len(v.levels) - 1) + 0.5
            ) / len(v.levels)
    choices = (
        len(problem.variables[-1].levels) if problem.variables[-1].kind == "categorical" else 0
    )
    if choices:
        units = np.hstack([units[:, :-1], np.eye(choices)[(units[:, -1] * choices).astype(int)]])
    limits = torch.tensor([problem.limits.get(name, np.inf) for name in names], dtype=float)
    logged = (results > 0).all(dim=0) & (limits > 0)
    inputs, targets = torch.tensor(units), torch.where(logged, results.log(), results)
    model = SingleTaskGP(inputs, targets)
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))

    feasible = (results <= limits).all(dim=1)
    gains = -(results[feasible] if feasible.sum() > 1 else results)[:, :goals]
    inferred = gains.amin(dim=0) - 0.1 * (gains.amax(dim=0) - gains.amin(dim=0))
    bounds, spread = torch.where(logged, limits.log(), limits), targets.std(dim=0).clamp(min=1e-9)
    constraints = [
        lambda y, j=j: (y[..., j] - bounds[j]) / spread[j]
        for j in range(len(names))
        if limits[j].isfinite()
    ]
    if goals == 1:
        objective = GenericMCObjective(lambda y, X=None: -y[..., 0])
        acquisition = qLogNoisyExpectedImprovement(
            model, inputs, objective=objective, constraints=constraints
        )
    else:
        acquisition = qLogNoisyExpectedHypervolumeImprovement(
            model,
            ref_point=torch.where(limits[:goals].isfinite(), -limits[:goals], inferred),
            X_baseline=inputs,
            prune_baseline=True,
            objective=GenericMCMultiOutputObjective(
                lambda y, X=None: -torch.where(logged, y.clamp(max=50).exp(), y)[..., :goals]
            ),
            constraints=constraints,
        )
    box = torch.tensor([[0.0], [1.0]], dtype=float).expand(2, inputs.shape[1])
    if not choices:
        return optimize_acqf(acquisition, box, 1, 8, 256, {"maxiter": 100})[0][0].numpy()
    fixed = [dict(enumerate(row, start=size - 1)) for row in np.eye(choices).tolist()]
    best = optimize_acqf_mixed(acquisition, box, 1, 2, fixed, 128, {"maxiter": 100})[0][0].numpy()
    return np.append(best[: size - 1], (best[size - 1 :].argmax() + 0.5) / choices)


def ax(problem, seed):
    """Ax's client with its defaults. A goal's own limit is its threshold."""
    from ax.api.client import Client
    from ax.api.configs import ChoiceParameterConfig, RangeParameterConfig

    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")

    def parameter(v):
        if v.kind == "continuous":
            return RangeParameterConfig(v.name, v.bounds, "float", scaling="log" if v.log else None)
        is_ordered = v.kind == "discrete"
        return ChoiceParameterConfig(
            v.name, list(v.levels), "int" if is_ordered else "str", is_ordered
        )

    client = Client(random_seed=seed)
    client.configure_experiment(list(map(parameter, problem.variables)))
    client.configure_optimization(
        ", ".join(f"-{name}" for name in problem.objectives),
        [f"{name} <= {limit}" for name, limit in problem.limits.items()],
    )
    while True:
        [(trial, design)] = client.get_next_trials(1).items()
        client.complete_trial(trial, (yield dict(design)))


PEERS = {"BoTorch": botorch, "Ax": ax, "Optuna": optuna, "NSGA-II": nsga2, "Sobol": sobol}
