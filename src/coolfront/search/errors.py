"""How far a simulator's results may be from the truth, at designs that have not been run."""

from collections.abc import Callable

import numpy as np

from coolfront.arrays import Floats
from coolfront.problem.problem import Results
from coolfront.problem.response import Response
from coolfront.problem.space import Space
from coolfront.surrogates.base import Training
from coolfront.surrogates.gp import GaussianProcess

Errors = Callable[[Floats], Results]


def error_model(space: Space, runs: Floats, errors: Results) -> Errors:
    """A Gaussian process of each response's error band, fitted to the bands of the runs.

    A band is not constant: it grows with the result, and where a model is less validated.
    """
    models = {
        name: _interpolated(space, runs, values) for name, values in errors.items() if len(values)
    }
    return lambda designs: {name: model(designs) for name, model in models.items()}


def _interpolated(space: Space, runs: Floats, values: Floats) -> Callable[[Floats], Floats]:
    if space.image is not None or np.ptp(values) == 0:
        return lambda designs: np.full(len(designs), np.median(values))
    trusted = np.ones(len(values), dtype=bool)
    model = GaussianProcess.fit(Training(space, Response(), runs, values, trusted))
    return lambda designs: model.predict(designs).centre
