"""Other tools that learn from a cheap model, given the same runs of it as coolfront has."""

import warnings

import numpy as np
from peers import design_at, names_of
from score import solve

FIRST_RUNS = 2


def coded(problem, designs):
    """In the unit cube, with a level at the middle of its share, and a last choice one-hot."""
    columns = []
    for v in problem.variables:
        values = [design[v.name] for design in designs]
        if v.levels:
            ranks = np.array([v.levels.index(value) for value in values])
            is_a_choice = v.kind == "categorical"
            columns.append(
                np.eye(len(v.levels))[ranks] if is_a_choice else (ranks + 0.5) / len(v.levels)
            )
        else:
            low, high, values = (np.log(x) if v.log else np.array(x) for x in (*v.bounds, values))
            columns.append((values - low) / (high - low))
    return np.column_stack(columns)


def evaluated(problem, model, designs):
    results = model({v.name: np.array([d[v.name] for d in designs]) for v in problem.variables})
    return np.column_stack([results[name] for name in names_of(problem)])


def multi_task_study(problem, guide, lead, seed, budget):
    """qLogNEHVI on a MultiTaskGP of each logged result. The guide is run at each new design too.

    The model needs a few runs of each task, so the first are the guide's own best designs.
    """
    import torch

    torch.manual_seed(seed)
    warnings.simplefilter("ignore")
    designs, states = best_of_the_guide(problem, guide, lead), {}
    results = [solve(problem, design) for design in designs]
    while len(designs) < budget:
        cheap = lead + designs
        rows = np.array([[found[name] for name in names_of(problem)] for found in results])
        tasks = np.repeat([0.0, 1.0], [len(cheap), len(designs)])
        inputs = torch.tensor(np.column_stack([coded(problem, cheap + designs), tasks]))
        outputs = torch.tensor(np.vstack([evaluated(problem, guide, cheap), rows]))
        designs.append(design_at(problem, next_by_multi_task(problem, inputs, outputs, states)))
        results.append(solve(problem, designs[-1]))
    return designs, results


def best_of_the_guide(problem, guide, lead):
    """The designs that add most hypervolume in turn, of those that the guide finds feasible."""
    from coolfront.search.front import REFERENCE, hypervolume, nondominated

    rows, goals = evaluated(problem, guide, lead), len(problem.objectives)
    feasible = np.flatnonzero(problem.feasible(dict(zip(names_of(problem), rows.T, strict=True))))
    feasible = feasible if len(feasible) >= FIRST_RUNS else np.arange(len(lead))
    costs = rows[feasible, :goals]
    front, chosen = costs[nondominated(costs)], []
    costs = (costs - front.min(axis=0)) / (np.ptp(front, axis=0) + 1e-12)
    for _ in range(FIRST_RUNS):
        others = [row for row in range(len(costs)) if row not in chosen]
        chosen.append(
            max(others, key=lambda r: hypervolume(costs[[*chosen, r]], np.full(goals, REFERENCE)))
        )
    return [lead[row] for row in feasible[chosen]]


def next_by_multi_task(problem, inputs, outputs, states):
    """Each fit starts from the last one's hyperparameters, which `states` keeps."""
    import torch
    from botorch.acquisition.multi_objective.logei import qLogNoisyExpectedHypervolumeImprovement
    from botorch.acquisition.multi_objective.objective import GenericMCMultiOutputObjective
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import ModelListGP, MultiTaskGP
    from botorch.optim import optimize_acqf, optimize_acqf_mixed
    from gpytorch.mlls import ExactMarginalLogLikelihood

    names, goals, size = names_of(problem), len(problem.objectives), len(problem.variables)
    models = []
    for name, column in zip(names, outputs.log().T, strict=True):
        model = MultiTaskGP(inputs, column[:, None], task_feature=-1, output_tasks=[1])
        with torch.no_grad():
            for own, last in zip(model.parameters(), states.get(name, ()), strict=False):
                own.copy_(last)
        options = {"options": {"maxiter": 25 if name in states else 150}}
        fit_gpytorch_mll(
            ExactMarginalLogLikelihood(model.likelihood, model), optimizer_kwargs=options
        )
        states[name] = list(model.parameters())
        models.append(model)
    limits = torch.tensor([problem.limits.get(name, np.inf) for name in names], dtype=float)
    feasible, is_dear = (outputs <= limits).all(dim=1), inputs[:, -1] == 1
    # As for the unguided peer, but the guide's runs show the front's extent from the start.
    gains = -(outputs[feasible] if feasible.sum() > 1 else outputs)[:, :goals]
    inferred = gains.amin(dim=0) - 0.1 * (gains.amax(dim=0) - gains.amin(dim=0))
    spread = outputs.log().std(dim=0)
    acquisition = qLogNoisyExpectedHypervolumeImprovement(
        ModelListGP(*models),
        ref_point=torch.where(limits[:goals].isfinite(), -limits[:goals], inferred),
        X_baseline=inputs[is_dear, :-1],
        prune_baseline=True,
        cache_root=False,
        objective=GenericMCMultiOutputObjective(
            lambda y, X=None: -y.clamp(max=50).exp()[..., :goals]
        ),
        constraints=[
            lambda y, j=j: (y[..., j] - limits[j].log()) / spread[j]
            for j in range(len(names))
            if limits[j].isfinite()
        ],
    )
    box = torch.tensor([[0.0], [1.0]], dtype=float).expand(2, inputs.shape[1] - 1)
    if (choices := inputs.shape[1] - size) == 1:
        return optimize_acqf(acquisition, box, 1, 4, 128, {"maxiter": 40})[0][0].numpy()
    fixed = [dict(enumerate(row, start=size - 1)) for row in np.eye(choices).tolist()]
    best = optimize_acqf_mixed(acquisition, box, 1, 1, fixed, 48, {"maxiter": 25})[0][0].numpy()
    return np.append(best[: size - 1], (best[size - 1 :].argmax() + 0.5) / choices)


def mfk_forecasts(problem, guide, cheap, designs, results, others):
    """SMT's multi-fidelity kriging of each logged result. It needs the guide at each design."""
    from smt.applications.mfk import MFK

    warnings.simplefilter("ignore")
    cheap, forecasts = cheap + designs, []
    for low, high in zip(
        np.log(evaluated(problem, guide, cheap)).T, np.log(results).T, strict=True
    ):
        model = MFK(
            theta0=[1.0] * coded(problem, designs).shape[1],
            print_global=False,
            hyper_opt="Cobyla",
            n_start=3,
        )
        model.set_training_values(coded(problem, cheap), low, name=0)
        model.set_training_values(coded(problem, designs), high)
        model.train()
        forecasts.append(np.exp(model.predict_values(coded(problem, others))[:, 0]))
    return np.column_stack(forecasts)
