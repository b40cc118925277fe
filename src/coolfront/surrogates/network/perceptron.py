"""A fully connected network with one linear output, and its Jacobian.

Inputs are (n, width). The weights are one flat vector: for each layer in turn, a matrix with a row
for each of its inputs and a last row of biases.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.special import expit

from coolfront.arrays import Floats
from coolfront.problem.architecture import Activation, Architecture

# F(q, k), and dF/dq given q, F and k.
_ACTIVATIONS: dict[Activation, tuple[Callable[..., Floats], Callable[..., Floats | float]]] = {
    "sigmoid": (lambda q, k: expit(k * q), lambda q, f, k: k * f * (1 - f)),
    "tanh": (lambda q, k: np.tanh(k * q), lambda q, f, k: k * (1 - f**2)),
    "gaussian": (lambda q, k: np.exp(-(q**2) / k), lambda q, f, k: -2 * q * f / k),
    "linear": (lambda q, k: k * q, lambda q, f, k: k),
}


class Perceptron:
    def __init__(self, architecture: Architecture, width: int) -> None:
        self.architecture = architecture
        self._shapes = [(a + 1, b) for a, b in pairwise([width, *architecture.layers, 1])]
        self._ends = np.cumsum([rows * columns for rows, columns in self._shapes])
        self.size = int(self._ends[-1])

    def start(self, inputs: Floats, rng: np.random.Generator) -> Floats:
        """Random weights, scaled so that every neuron begins on the slope of its activation.

        Scaling on the data, layer by layer, is what lets ten sigmoid layers learn at all.
        """
        activation, k = self.architecture.activation, self.architecture.slope
        reach = {"sigmoid": 1.2 / k, "gaussian": 0.35 * k**0.5}.get(activation, 0.6 / k)
        weights, signal = np.zeros(self.size), inputs
        *hidden, last = self._matrices(weights)
        for matrix in hidden:
            neurons = matrix.shape[1]
            rotation = np.linalg.qr(rng.normal(size=(max(matrix.shape),) * 2))[0]
            mixing = rotation[: len(matrix) - 1, :neurons]
            matrix[:-1] = mixing * reach / np.maximum((signal @ mixing).std(axis=0), 0.05)
            # A Gaussian is flat at 0, so its neurons start to one side.
            offsets = rng.normal(0, 0.5 * reach, neurons) + 2 * reach * (activation == "gaussian")
            matrix[-1] = offsets - (signal @ matrix[:-1]).mean(axis=0)
            signal = _ACTIVATIONS[activation][0](signal @ matrix[:-1] + matrix[-1], k)
        last[:-1] = rng.normal(0, 0.3, last[:-1].shape)
        last[-1] = -(signal @ last[:-1]).mean()
        return weights

    def __call__(self, weights: Floats, inputs: Floats) -> Floats:
        return self._forward(weights, inputs)[0]

    def jacobian(self, weights: Floats, inputs: Floats) -> Floats:
        """The derivative of each row's output by each weight, (n, size), by backpropagation."""
        _, signals, sums = self._forward(weights, inputs)
        slope = _ACTIVATIONS[self.architecture.activation][1]
        blocks, sensitivity = list[Floats](), np.ones((len(inputs), 1))
        for layer, matrix in reversed(list(enumerate(self._matrices(weights)))):
            # With the rows last, each product fills contiguous memory.
            by_bias, signal = sensitivity.T.copy(), signals[layer].T.copy()
            by_weight = (signal[:, None] * by_bias).reshape(len(signal) * len(by_bias), len(inputs))
            blocks[:0] = by_weight, by_bias
            if layer:
                local = slope(sums[layer - 1], signals[layer], self.architecture.slope)
                sensitivity = sensitivity @ matrix[:-1].T * local
        return np.concatenate(blocks).T

    def _forward(
        self, weights: Floats, inputs: Floats
    ) -> tuple[Floats, list[Floats], list[Floats]]:
        activate = _ACTIVATIONS[self.architecture.activation][0]
        *hidden, last = self._matrices(weights)
        signals, sums = [inputs], []
        for matrix in hidden:
            sums.append(signals[-1] @ matrix[:-1] + matrix[-1])
            signals.append(activate(sums[-1], self.architecture.slope))
        return signals[-1] @ last[:-1, 0] + last[-1, 0], signals, sums

    def _matrices(self, weights: Floats) -> list[Floats]:
        spans = zip(self._ends, self._shapes, strict=True)
        return [weights[end - m * n : end].reshape(m, n) for end, (m, n) in spans]
