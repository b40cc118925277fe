"""Scoring and comparing the surrogates of a study's responses."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from coolfront.errors import InputError, nearest_hint
from coolfront.study.history import History
from coolfront.study.run import Run
from coolfront.study.wording import counted
from coolfront.surrogates.base import Training
from coolfront.surrogates.forecaster import KINDS, Forecaster
from coolfront.surrogates.scoring import Score, score


@dataclass(frozen=True)
class Comparison:
    """The best surrogate of each response, and every one's score, best first."""

    model: Forecaster
    compared: dict[str, list[Score]]

    @property
    def models(self) -> dict[str, Score]:
        return {name: scores[0] for name, scores in self.compared.items()}

    def to_json(self) -> dict[str, Any]:
        return {
            "models": {name: asdict(best) for name, best in self.models.items()},
            "compared": {name: list(map(asdict, scores)) for name, scores in self.compared.items()},
        }


def compare(history: History, kinds: Sequence[str] = ()) -> Comparison:
    """Score the kinds on the same held-out runs. With none named, score the study's own."""
    for kind in kinds:
        if kind not in KINDS:
            raise InputError(f"'{kind}' is not a kind of surrogate. {nearest_hint(kind, KINDS)}")
    situation = history.situation
    if not situation.can_forecast:
        raise InputError(
            f"{history.definition.path} has {counted(len(history.training), 'finished run')}, and "
            "a fit needs three different ones. Add a table under [data], or use `coolfront run`."
        )
    tested = [run for run in history.having("done") if run.held_out]
    compared, best = {}, {}
    for name, own in situation.forecaster.surrogates.items():
        training, test = _rows(history, history.training, name), _rows(history, tested, name)
        fitted = {
            kind: own if kind == own.kind else KINDS[kind].fit(training, situation.seed)
            for kind in kinds or [own.kind]
        }
        scores = [
            score(kind, model, training, situation.seed, test) for kind, model in fitted.items()
        ]
        compared[name] = sorted(scores, key=lambda s: np.inf if s.rmse is None else s.rmse)
        best[name] = fitted[compared[name][0].kind]
    return Comparison(replace(situation.forecaster, surrogates=best), compared)


def _rows(history: History, runs: list[Run], name: str) -> Training:
    values = np.array([run.results[name] for run in runs])
    trusted = np.array([run.trusted for run in runs], dtype=bool)
    problem = history.problem
    return Training(problem.space, problem.responses[name], history.designs(runs), values, trusted)
