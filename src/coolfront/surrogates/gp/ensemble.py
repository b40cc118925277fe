"""The Gaussian process surrogate: an ensemble over hyperparameters, robust to outliers."""

from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax

from coolfront.arrays import Floats
from coolfront.problem.space import Space
from coolfront.surrogates.base import Refittable, Training, even_quantiles
from coolfront.surrogates.gp.floor import has_floor, uncut
from coolfront.surrogates.gp.inference import Posterior, hypotheses
from coolfront.surrogates.gp.kernel import Coded, Logged
from coolfront.surrogates.gp.members import Members, Rows
from coolfront.surrogates.gp.mixture import Mixture
from coolfront.surrogates.gp.outliers import contradicted, suspect_rows
from coolfront.surrogates.gp.warp import Span

# An exact fit costs the cube of this in time and its square in memory.
MOST_ROWS = 2500
# More rows than this sharpen the forecasts, but tell little more about the hyperparameters.
_ROWS_FOR_HYPERPARAMETERS = 120
_OUTLIER_PASSES = 3
_MOST_MEMBERS = 12
_DESIGNS_AT_ONCE = 256  # keeps the temporaries in the processor's cache

Setting = tuple[Logged, Floats]


@dataclass(frozen=True)
class GaussianProcess(Refittable):
    kind: ClassVar[str] = "gp"
    leave_one_out_up_to: ClassVar[int] = 32
    automatic_from: ClassVar[float] = 0
    exclusion_radius: ClassVar[float] = 0.02

    space: Space
    designs: Floats
    values: Floats
    span: Span
    settings: list[Setting]
    extra_noise: Floats
    outliers: dict[int, float] = field(default_factory=dict)
    pending: Floats | None = None
    # The mean log density of the fitted runs' values, by which other models compete with this one.
    log_evidence_per_row: float = 0.0

    @classmethod
    def fit(cls, training: Training, seed: int = 0) -> Self:
        """Fit the hyperparameters without the outliers, then add those with a large noise."""
        if len(training) > MOST_ROWS:
            rows = np.sort(np.random.default_rng(seed).permutation(len(training))[:MOST_ROWS])
            model = cls.fit(training.rows(rows), seed)
            return replace(model, outliers={int(rows[i]): v for i, v in model.outliers.items()})
        if has_floor(training):
            off_floor = np.flatnonzero(training.values)
            # The kink at a floor would make good runs look wrong, so only nonzero runs are tested.
            found = cls._fit_without_outliers(training.rows(off_floor), seed)[1]
            outliers = {int(off_floor[row]): expected for row, expected in found.items()}
            kept = np.delete(np.arange(len(training)), list(outliers))
            model = cls._fit_all(training.rows(kept), seed)
        else:
            model, outliers = cls._fit_without_outliers(training, seed)
        if not outliers:
            return model
        # An outlier stands in at the nearest plausible value, with noise far larger than its miss.
        extra_noise = np.zeros(len(training))
        for row, expected in outliers.items():
            extra_noise[row] = 50 * ((training.values[row] - expected) / model.span.width) ** 2
        designs, values = training.designs, uncut(training)[0]
        noisy = replace(model, designs=designs, values=values, extra_noise=extra_noise)
        return replace(noisy, outliers=outliers)

    def predict(self, designs: Floats) -> Mixture:
        chunks = np.array_split(designs, 1 + len(designs) // _DESIGNS_AT_ONCE)
        return Mixture(self.span, self.members, list(map(self.coded, chunks)), self._pending)

    def kriging_believer(self, designs: Floats) -> Self:
        believer = replace(self, pending=designs)
        vars(believer)["members"] = self.members  # the factorisations do not change
        return believer

    def to_data(self) -> dict[str, Any]:
        return {
            "designs": self.designs.tolist(),
            "values": self.values.tolist(),
            "span": astuple(self.span),
            "members": [{"logged": logged, "scales": h.tolist()} for logged, h in self.settings],
            "extra_noise": self.extra_noise.tolist(),
            "outliers": list(self.outliers.items()),
        }

    @classmethod
    def from_data(cls, space: Space, data: dict[str, Any]) -> Self:
        settings = [(tuple(m["logged"]), np.array(m["scales"])) for m in data["members"]]
        designs, values = np.array(data["designs"]), np.array(data["values"])
        extra_noise, outliers = np.array(data["extra_noise"]), dict(data["outliers"])
        return cls(space, designs, values, Span(*data["span"]), settings, extra_noise, outliers)

    @classmethod
    def _fit_without_outliers(cls, training: Training, seed: int) -> tuple[Self, dict[int, float]]:
        """The model of the other runs, and each outlier's row with its predicted value."""
        model = cls._fit_all(training, seed)
        kept = np.ones(len(training), dtype=bool)
        outliers: dict[int, float] = {}
        # Outliers can only be told with rows to spare beyond the d + 2 of a linear model.
        most = min(len(training) // 5, (len(training) - len(training.space) - 2) // 3)
        for _ in range(_OUTLIER_PASSES):
            flagged = suspect_rows(model.members, training.rows(kept), most - len(outliers))
            if not len(flagged):
                break
            suspects = np.flatnonzero(kept)[flagged]
            others = np.delete(np.flatnonzero(kept), flagged)
            without = cls._fit_all(training.rows(others), seed)
            forecast = without.predict(training.designs[suspects])
            wrong = contradicted(training, suspects, forecast)
            if not wrong:
                break
            outliers |= wrong
            kept[list(outliers)] = False
            cleared = len(wrong) < len(flagged)
            model = cls._fit_all(training.rows(kept), seed) if cleared else without
        return model, outliers

    @classmethod
    def _fit_all(cls, training: Training, seed: int) -> Self:
        """The ensemble for all these runs: the MAP member first, then posterior samples."""
        rng = np.random.default_rng(seed)
        space, designs, (values, span) = training.space, training.designs, uncut(training)
        few = np.sort(rng.permutation(len(values))[:_ROWS_FOR_HYPERPARAMETERS])
        kinds = hypotheses(space, designs, values, span)
        points = Coded.of(space, designs[few], [kind.logged for kind in kinds])
        posterior = Posterior(kinds, Rows(points, span.inward(values[few]), np.zeros(len(few))))
        order = np.argsort(-posterior.log_evidence, kind="stable")
        # With many runs the members agree, and each costs more.
        size = int(np.clip(1000 // len(values), 1, _MOST_MEMBERS))
        odds = np.cumsum(softmax(posterior.log_evidence[order]))
        owners = order[np.searchsorted(odds, even_quantiles(size)[1:])]
        settings = [(kinds[order[0]].logged, posterior.mode(order[0]))]
        if len(owners):
            drawn = zip(owners, posterior.draws(owners, rng), strict=True)
            settings += [(kinds[owner].logged, hyperparameters) for owner, hyperparameters in drawn]
        evidence = posterior.log_marginal_likelihood / len(few) - np.log(span.width)
        model = cls(space, designs, values, span, settings, np.zeros(len(values)))
        return replace(model, log_evidence_per_row=float(evidence))

    @cached_property
    def members(self) -> Members:
        normalised = self.span.inward(self.values).clip(0, 1)
        rows = Rows(self.coded(self.designs), normalised, self.extra_noise)
        return Members(rows, np.array([hyperparameters for _, hyperparameters in self.settings]))

    @cached_property
    def _pending(self) -> Coded:
        return self.coded(self.designs[:0] if self.pending is None else self.pending)

    def coded(self, designs: Floats) -> Coded:
        return Coded.of(self.space, designs, [logged for logged, _ in self.settings])
