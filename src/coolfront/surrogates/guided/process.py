"""The guided surrogate: the members that follow a guide, and the ordinary process beside them."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit, softmax

from coolfront.arrays import Floats, Indices, unique_rows
from coolfront.problem.space import Space
from coolfront.surrogates.base import (
    LEAST_DESIGNS,
    Distribution,
    Refittable,
    Training,
    even_quantiles,
)
from coolfront.surrogates.gp import GaussianProcess
from coolfront.surrogates.guided.blend import SLOTS, Blend, Linked
from coolfront.surrogates.guided.departures import departures
from coolfront.surrogates.guided.emulator import Emulator
from coolfront.surrogates.guided.hypotheses import Hypotheses
from coolfront.surrogates.guided.links import Links, log_evidence

# The prior odds of the ordinary process against all the hypotheses that have a guide.
_ODDS_OF_IGNORING = 0.1
# More rows than this sharpen the forecasts, but tell little more about the hypotheses.
_ROWS_FOR_EVIDENCE = 60


@dataclass(frozen=True)
class Followed:
    """A guide's members in the mixture, and the member of each of its slots."""

    links: Links
    slots: Indices


@dataclass(frozen=True)
class GuidedProcess(Refittable):
    """`floor` is as in `Linked`. `probabilities` says how likely each guide is to be of use."""

    kind: ClassVar[str] = GaussianProcess.kind
    leave_one_out_up_to: ClassVar[int] = GaussianProcess.leave_one_out_up_to
    exclusion_radius: ClassVar[float] = GaussianProcess.exclusion_radius

    followed: list[Followed]
    ordinary: GaussianProcess | None
    floor: float
    outliers: dict[int, float] = field(default_factory=dict)
    emulators: list[Emulator] = field(default_factory=list)
    probabilities: dict[str, float] = field(default_factory=dict)

    @classmethod
    def fit(cls, training: Training, seed: int = 0) -> Self:
        space, rng = training.space, np.random.default_rng(seed)
        emulators = [Emulator.fit(g, space, training.response, seed) for g in training.guides]
        whole = [Links.of(space, each, training.designs, training.values) for each in emulators]
        few = np.sort(rng.permutation(len(training))[:_ROWS_FOR_EVIDENCE])
        judges = [links.rows(few) for links in whole]
        outliers = {int(few[row]): x for row, x in departures(judges, training.rows(few)).items()}
        kept, ordinary, p_ordinary = np.delete(np.arange(len(training)), list(outliers)), None, 0.0
        if len(unique_rows(training.designs[kept])[0]) >= LEAST_DESIGNS:
            ordinary = GaussianProcess.fit(training.rows(kept), seed)
            doubted = {int(kept[row]): expected for row, expected in ordinary.outliers.items()}
            if outliers or doubted:
                judges = [links.rows(np.setdiff1d(few, [*outliers, *doubted])) for links in whole]
            # Each side's evidence is for its own sample of the rows, so it is taken for each row.
            rows = len(judges[0].values)
            log_odds = rows * ordinary.log_evidence_per_row - log_evidence(judges)
            p_ordinary = float(expit(log_odds + np.log(_ODDS_OF_IGNORING)))
            # What looks wrong beside the other runs alone may be just what a guide foretold.
            outliers |= doubted if p_ordinary > 0.5 else {}
            kept = np.delete(np.arange(len(training)), list(outliers))
        shares, slopes = softmax([links.log_posterior for links in judges]), whole[0].priors.slope
        # A guide that the ordinary process has outgrown was not wrong, so that is left out here.
        of_use = shares[:, slopes > 0].sum(axis=1).tolist()
        shares *= 1 - p_ordinary
        if ordinary is not None:  # it ignores a guide better than a member with no slope does
            shares[:, slopes == 0] = 0
        guide_of, member_of = _resampled(shares)
        followed = []
        for guide in np.unique(guide_of):
            members, slots = np.unique(member_of[guide_of == guide], return_inverse=True)
            followed.append(Followed(whole[guide].rows(kept).members(members), slots))
        probabilities = {each.name: p for each, p in zip(emulators, of_use, strict=True)}
        ordinary = ordinary if len(guide_of) < SLOTS else None
        floor = _floor(training.rows(kept))
        return cls(followed, ordinary, floor, outliers, emulators, probabilities)

    def predict(self, designs: Floats) -> Distribution:
        ordinary = self.ordinary.predict(designs) if self.ordinary else None
        if ordinary is not None and not self.followed:
            return ordinary
        linked = [Linked(own.links, own.slots, self.floor, designs) for own in self.followed]
        return Blend(linked, ordinary)

    def kriging_believer(self, designs: Floats) -> Self:
        if not len(designs):
            return self
        followed = [replace(f, links=replace(f.links, pending=designs)) for f in self.followed]
        ordinary = self.ordinary.kriging_believer(designs) if self.ordinary else None
        return replace(self, followed=followed, ordinary=ordinary)

    @property
    def follows_a_guide(self) -> bool:
        whole = (own.links.priors.slope[own.slots] == 1 for own in self.followed)
        return 2 * sum(map(np.count_nonzero, whole)) >= SLOTS

    def weights(self, designs: Floats) -> dict[str, float]:
        """For each guide, how far the forecasts follow it over these designs, from 0 to 1.

        That is the probability that it is of use, times its squared rank correlation with the
        forecasts. A guide that gets the trend backwards has none, whatever it adds to the detail.
        """
        forecast, weights = _ranks(self.predict(designs).centre), {}
        for emulator in self.emulators:
            correlation = max(float(forecast @ _ranks(emulator.centre(designs))), 0.0)
            weights[emulator.name] = self.probabilities[emulator.name] * correlation**2
        return weights

    def to_data(self) -> dict[str, Any]:
        followed = [
            {
                "emulator": own.links.emulator.to_data(),
                "priors": {name: x.tolist() for name, x in vars(own.links.priors).items()},
                "designs": own.links.designs.tolist(),
                "values": own.links.values.tolist(),
                "slots": own.slots.tolist(),
            }
            for own in self.followed
        ]
        ordinary = self.ordinary and self.ordinary.to_data()
        return {"followed": followed, "ordinary": ordinary, "floor": self.floor}

    @classmethod
    def from_data(cls, space: Space, data: dict[str, Any]) -> Self:
        followed = []
        for own in data["followed"]:
            priors = Hypotheses(**{name: np.array(x) for name, x in own["priors"].items()})
            designs, values = np.reshape(own["designs"], (-1, len(space))), np.array(own["values"])
            emulator = Emulator.from_data(space, own["emulator"])
            links = Links(space, emulator, priors, designs, values, designs[:0])
            followed.append(Followed(links, np.array(own["slots"])))
        ordinary = data["ordinary"] and GaussianProcess.from_data(space, data["ordinary"])
        return cls(followed, ordinary, data["floor"])


def _resampled(shares: Floats) -> tuple[Indices, Indices]:
    """The guide and the member in each slot, by systematic resampling. Any share left gets none."""
    order = np.argsort(-shares.round(12), axis=None, kind="stable")
    places = np.searchsorted(np.cumsum(shares.ravel()[order]), even_quantiles(SLOTS))
    return np.divmod(order[places[places < len(order)]], shares.shape[1])


def _floor(training: Training) -> float:
    known = np.concatenate([training.values, *(guide.values for guide in training.guides)])
    both = replace(training, values=known)
    return both.least or -replace(both, values=-known).least


def _ranks(values: Floats) -> Floats:
    """Centred and of unit length. Equal values share a rank."""
    ranks = np.searchsorted(np.sort(values), values).astype(float)
    ranks -= ranks.mean()
    return np.asarray(ranks / (np.linalg.norm(ranks) or 1))
