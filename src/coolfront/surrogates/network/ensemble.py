"""Five networks. Each is trained without a fifth of the runs, which calibrate the intervals, and
then trained further on them all.

A member's own uncertainty is that of its weights, linearised about the fit. The ensemble forecasts
the members' mean, and adds that mean's own variance to it.
"""

from collections import deque
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import stdtrit

from coolfront.arrays import Floats, floats
from coolfront.problem.architecture import Architecture
from coolfront.problem.space import Space
from coolfront.surrogates.base import INTERVAL, Refittable, Training
from coolfront.surrogates.network.marquardt import Epoch, epochs, first_epoch
from coolfront.surrogates.network.perceptron import Perceptron
from coolfront.surrogates.network.scaling import Scaling, network_inputs

_MEMBERS = 5
_LEAST_NOISE = 1e-8
_DESIGNS_AT_ONCE = 4096


@dataclass(frozen=True)
class Member:
    weights: Floats
    decay: float
    noise: float

    @classmethod
    def of(cls, state: Epoch) -> Self:
        return cls(state.weights, state.decay, state.noise + _LEAST_NOISE)

    def variance(self, net: Perceptron, known: Floats, inputs: Floats) -> Floats:
        """The predictive variance at each input, given runs at the known ones."""
        seen = net.jacobian(self.weights, known)
        root = np.linalg.inv(np.linalg.cholesky(seen.T @ seen + self.decay * np.eye(net.size)))
        parts = np.array_split(inputs, 1 + len(inputs) // _DESIGNS_AT_ONCE)
        leverages = [np.sum((net.jacobian(self.weights, x) @ root.T) ** 2, axis=1) for x in parts]
        return floats(self.noise * (1 + np.concatenate(leverages)))


@dataclass(frozen=True)
class Committee:
    network: "Network"
    inputs: Floats

    @cached_property
    def _outputs(self) -> Floats:
        return np.stack([self.network.net(m.weights, self.inputs) for m in self.network.members])

    @property
    def centre(self) -> Floats:
        return self.network.scaling.outward(self._outputs.mean(axis=0))

    def draw(self, quantiles: Floats) -> Floats:
        network = self.network
        own = network.variance(network.designs, self.inputs)
        variance = network.calibration**2 * own + self._outputs.var(axis=0) / _MEMBERS
        if network.pending is not None:
            known = np.vstack([network.designs, network.pending])
            variance *= network.variance(known, self.inputs) / own
        deviates = stdtrit(network.freedom, quantiles)[:, None]
        return network.scaling.outward(self._outputs.mean(axis=0) + np.sqrt(variance) * deviates)


@dataclass(frozen=True)
class Network(Refittable):
    kind: ClassVar[str] = "network"
    automatic_from: ClassVar[float] = 100  # with fewer runs, it has more weights than those
    scan_points: ClassVar[int] = 300_000

    space: Space
    architecture: Architecture
    scaling: Scaling
    designs: Floats
    members: list[Member]
    calibration: float
    freedom: int
    pending: Floats | None = None

    @classmethod
    def fit(cls, training: Training, seed: int = 0) -> Self:
        rng, architecture = np.random.default_rng(seed), training.response.network or Architecture()
        scaling, inputs = Scaling.of(training), network_inputs(training.space, training.designs)
        net, targets = Perceptron(architecture, inputs.shape[1]), scaling.inward(training.values)
        members, surprises = [], []
        for held in np.array_split(rng.permutation(len(targets)), min(_MEMBERS, len(targets))):
            seen = np.delete(np.arange(len(targets)), held)
            state = _trained(net, inputs[seen], targets[seen], first_epoch(net, inputs, rng))
            misses = targets[held] - net(state.weights, inputs[held])
            variances = Member.of(state).variance(net, inputs[seen], inputs[held])
            surprises.append(np.abs(misses) / np.sqrt(variances))
            members.append(Member.of(_trained(net, inputs, targets, state)))
        freedom, inside = max(len(targets) - 1, 2), INTERVAL[1] - INTERVAL[0]
        calibration = np.quantile(np.concatenate(surprises), inside) / stdtrit(freedom, INTERVAL[1])
        space, designs = training.space, training.designs
        return cls(space, architecture, scaling, designs, members, float(calibration), freedom)

    @cached_property
    def net(self) -> Perceptron:
        return Perceptron(self.architecture, network_inputs(self.space, self.designs[:1]).shape[1])

    def predict(self, designs: Floats) -> Committee:
        return Committee(self, network_inputs(self.space, designs))

    def variance(self, designs: Floats, inputs: Floats) -> Floats:
        known = network_inputs(self.space, designs)
        variances = [member.variance(self.net, known, inputs) for member in self.members]
        return floats(np.stack(variances).mean(axis=0))

    def kriging_believer(self, designs: Floats) -> Self:
        return replace(self, pending=designs)

    def details(self, name: str) -> dict[str, Any]:
        return {"architecture": self.architecture.label, "weights": self.net.size}

    def to_data(self) -> dict[str, Any]:
        return {
            "architecture": self.architecture.model_dump(),
            "scaling": astuple(self.scaling),
            "designs": self.designs.tolist(),
            "members": [[m.weights.tolist(), m.decay, m.noise] for m in self.members],
            "calibration": self.calibration,
            "freedom": self.freedom,
        }

    @classmethod
    def from_data(cls, space: Space, data: dict[str, Any]) -> Self:
        members = [Member(np.array(weights), *rest) for weights, *rest in data["members"]]
        architecture, scaling = Architecture(**data["architecture"]), Scaling(*data["scaling"])
        designs, calibration = np.array(data["designs"]), data["calibration"]
        return cls(space, architecture, scaling, designs, members, calibration, data["freedom"])


def _trained(net: Perceptron, inputs: Floats, targets: Floats, start: Epoch) -> Epoch:
    return deque(epochs(net, inputs, targets, start), maxlen=1)[0]
