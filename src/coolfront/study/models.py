"""Scoring and comparing the surrogates of a study's responses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from coolfront.errors import InputError
from coolfront.study.history import History
from coolfront.study.run import Run
from coolfront.study.wording import counted
from coolfront.surrogates.base import Training
from coolfront.surrogates.forecaster import Forecaster
from coolfront.surrogates.kinds import ranked
from coolfront.surrogates.scoring import Score
from coolfront.surrogates.sensitivity import total_effects


@dataclass(frozen=True)
class Comparison:
    """The best surrogate of each response, and every one's score, best first."""

    model: Forecaster
    compared: dict[str, list[Score]]

    @property
    def models(self) -> dict[str, Score]:
        return {name: scores[0] for name, scores in self.compared.items()}

    @cached_property
    def effects(self) -> dict[str, dict[str, float]]:
        return total_effects(self.model)

    def to_json(self) -> dict[str, Any]:
        return {
            "models": {name: best.to_json() for name, best in self.models.items()},
            "compared": {
                name: [s.to_json() for s in scores] for name, scores in self.compared.items()
            },
            "effects": self.effects,
        }


def compare(history: History, kinds: Sequence[str] = ()) -> Comparison:
    """Score the kinds on the same held-out runs. With none named, score the study's own."""
    situation = history.situation
    if not situation.can_forecast:
        raise InputError(
            f"{history.definition.path} has {counted(len(history.training), 'finished run')}, and "
            "a fit needs three different ones. Add a table under [data], or use `coolfront run`."
        )
    tested = [run for run in history.having("done") if run.held_out]
    compared, best = {}, {}
    for name, response in history.problem.measured.items():
        training, test = rows_of(history, history.training, name), rows_of(history, tested, name)
        own = [] if kinds else [situation.forecaster.surrogates[name]]
        pairs = ranked(kinds or [response.kind], training, situation.seed, test, own)
        compared[name] = [replace(s, details=m.details(name) if s.rows else {}) for m, s in pairs]
        best[name] = pairs[0][0]
    return Comparison(Forecaster(history.problem, situation.designs, best), compared)


def rows_of(history: History, runs: list[Run], name: str) -> Training:
    values = np.array([run.results[name] for run in runs])
    trusted = np.array([run.trusted for run in runs], dtype=bool)
    problem = history.problem
    return Training(problem.space, problem.responses[name], history.designs(runs), values, trusted)
