"""The kinds of surrogate, and the choice among them on held-out runs."""

from collections.abc import Sequence

import numpy as np

from coolfront.errors import InputError, nearest_hint
from coolfront.problem.response import DEFAULT_KIND
from coolfront.problem.space import Space
from coolfront.surrogates.base import Refittable, Surrogate, Training
from coolfront.surrogates.gp import GaussianProcess
from coolfront.surrogates.guided import GuidedProcess
from coolfront.surrogates.image.recipe import ARCHITECTURES
from coolfront.surrogates.image.surrogate import ImageSurrogate
from coolfront.surrogates.network import Network
from coolfront.surrogates.rsm import ResponseSurface
from coolfront.surrogates.scoring import Score, gross_outliers, score

KINDS: dict[str, type[Refittable]] = {
    "gp": GaussianProcess,
    "rsm": ResponseSurface,
    "network": Network,
}
# The first is the default.
IMAGE_KINDS: dict[str, type[Surrogate]] = dict.fromkeys(ARCHITECTURES, ImageSurrogate)


def kind_for(space: Space, kind: str | None) -> str:
    """The kind that a name, or the lack of one, means in this space. It must suit the space."""
    known = [*KINDS, *IMAGE_KINDS, "auto"]
    if kind is not None and kind not in known:
        raise InputError(f"'{kind}' is not a kind of surrogate. {nearest_hint(kind, known)}")
    if space.image is None:
        if kind in IMAGE_KINDS:
            raise InputError(f"{kind} learns from images, and no variable is a shape or a picture.")
        return kind or DEFAULT_KIND
    if kind in KINDS:
        raise InputError(
            f"{kind} cannot learn from an image such as {space.image.name}. "
            f"Choose from: {', '.join(IMAGE_KINDS)}."
        )
    return next(iter(IMAGE_KINDS)) if kind is None or kind == "auto" else kind


def fit(training: Training, seed: int) -> Surrogate:
    """The surrogate that the response asks for."""
    if (kind := training.response.kind) == "auto":
        return ranked([kind], training, seed)[0][0]
    return _class_for(kind, training).fit(training, seed)


def _class_for(kind: str, training: Training) -> type[Refittable]:
    """Only the Gaussian process learns from guides."""
    return GuidedProcess if training.guides and kind == GuidedProcess.kind else KINDS[kind]


def ranked(
    kinds: Sequence[str],
    training: Training,
    seed: int,
    test: Training | None = None,
    fitted: Sequence[Surrogate] = (),
) -> list[tuple[Refittable, Score]]:
    """Each kind fitted, and scored on the same held-out runs, best first.

    `fitted` holds any that were fitted to these runs already.
    """
    automatic = [name for name, kind in KINDS.items() if len(training) >= kind.automatic_from]
    asked = [kind_for(training.space, kind) for kind in kinds]
    named = [each for kind in asked for each in (automatic if kind == "auto" else [kind])]
    ready = {model.kind: model for model in fitted if isinstance(model, Refittable)}
    models = [
        ready.get(kind) or _class_for(kind, training).fit(training, seed)
        for kind in dict.fromkeys(named)
    ]
    singly_up_to = min(model.leave_one_out_up_to for model in models)
    unscored = [row for model in models for row in gross_outliers(model, training)]
    pairs = [
        (model, score(model, training, seed, test, singly_up_to, unscored)) for model in models
    ]
    return sorted(pairs, key=lambda pair: np.inf if pair[1].rmse is None else pair[1].rmse)
