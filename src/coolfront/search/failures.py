"""Where the solver fails."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from coolfront.arrays import Floats
from coolfront.problem.space import Space
from coolfront.surrogates.base import Training, even_shares
from coolfront.surrogates.gp import GaussianProcess


def success_model(space: Space, done: Floats, failed: Floats) -> Callable[[Floats], Floats]:
    """The chance that a run at each design returns a result.

    A Gaussian process through +1 and -1 learns which variables the failures depend on, which a
    plain distance to the failed runs would not.
    """
    if not len(failed):
        return lambda designs: np.ones(len(designs))
    labels = np.repeat([1.0, -1.0], [len(done), len(failed)])
    trusted = np.ones(len(labels), dtype=bool)
    training = Training.of(space, np.vstack([done, failed]), labels)
    model = GaussianProcess.fit(replace(training, trusted=trusted))
    return lambda designs: (model.predict(designs).draw(even_shares(32)) > 0).mean(axis=0)
