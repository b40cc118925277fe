"""The kinds of surrogate, and the choice among them on held-out runs."""

from collections.abc import Sequence

import numpy as np

from coolfront.errors import InputError, nearest_hint
from coolfront.surrogates.base import Surrogate, Training
from coolfront.surrogates.gp import GaussianProcess
from coolfront.surrogates.rsm import ResponseSurface
from coolfront.surrogates.scoring import Score, score

KINDS: dict[str, type[Surrogate]] = {"gp": GaussianProcess, "rsm": ResponseSurface}


def fit(training: Training, seed: int) -> Surrogate:
    """The surrogate that the response asks for."""
    if (kind := training.response.kind) == "auto":
        return ranked([kind], training, seed)[0][0]
    return KINDS[kind].fit(training, seed)


def ranked(
    kinds: Sequence[str], training: Training, seed: int, test: Training | None = None
) -> list[tuple[Surrogate, Score]]:
    """Each kind fitted, and scored on the same held-out runs, best first. "auto" is all of them."""
    for kind in kinds:
        if kind not in (known := [*KINDS, "auto"]):
            raise InputError(f"'{kind}' is not a kind of surrogate. {nearest_hint(kind, known)}")
    models = [
        KINDS[k].fit(training, seed) for k in (KINDS if "auto" in kinds else dict.fromkeys(kinds))
    ]
    singly_up_to = min(model.leave_one_out_up_to for model in models)
    pairs = [(model, score(model, training, seed, test, singly_up_to)) for model in models]
    return sorted(pairs, key=lambda pair: np.inf if pair[1].rmse is None else pair[1].rmse)
