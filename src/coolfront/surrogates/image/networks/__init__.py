"""The three architectures. Each maps pictures and ordinary numbers to standardised responses."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from coolfront.surrogates.image.canvas import Canvas
from coolfront.surrogates.image.networks.cnn import cnn
from coolfront.surrogates.image.networks.sdfnet import sdfnet
from coolfront.surrogates.image.networks.xception import xception
from coolfront.surrogates.image.recipe import Recipe

_MIXING_NEURONS = 128


class ImageNetwork(nn.Module):
    """A body that reads the picture, and dense layers that join the ordinary numbers to it."""

    def __init__(self, recipe: Recipe, canvas: Canvas, numbers: int, outputs: int) -> None:
        super().__init__()
        self._reads_both_ways = recipe.mirror and recipe.reads_both_ways
        activation: type[nn.Module] = nn.ReLU
        if recipe.kind == "sdfnet":
            self.body = sdfnet(canvas, recipe.patch, recipe.blocks)
            dense, activation = [128], nn.SiLU
        elif recipe.kind == "cnn":
            self.body, dense = cnn(canvas, recipe.filters), recipe.dense
        else:
            self.body, dense = xception(), []
        with torch.no_grad():
            width = self.body.eval()(torch.zeros(1, canvas.channels, *canvas.size)).shape[1]
        # The numbers enter beside a narrow layer: beside thousands of features they would drown.
        self.dense = _layers([width, *dense], activation)
        width, mixing = [width, *dense][-1], [_MIXING_NEURONS] * 2 * bool(numbers)
        self.mixing = _layers([width + numbers, *mixing], activation)
        self.last = nn.Linear([width, *mixing][-1] + numbers, outputs)

    def features(self, pictures: Tensor, numbers: Tensor) -> Tensor:
        found = self._features(pictures, numbers)
        if self._reads_both_ways and not self.training:
            return (found + self._features(pictures.flip(2), numbers)) / 2
        return found

    def _features(self, pictures: Tensor, numbers: Tensor) -> Tensor:
        seen = self.body(pictures.contiguous(memory_format=torch.channels_last))
        with torch.autocast(seen.device.type, enabled=False):  # a half has only three digits
            mixed = self.mixing(torch.cat([self.dense(seen.float()), numbers], dim=1))
        return torch.cat([mixed, numbers], dim=1)

    @torch.no_grad()
    def start_from_a_plane(self, numbers: Tensor, targets: Tensor) -> None:
        """A Reynolds number often explains most of a response, and descent finds that slowly."""
        centred = numbers - numbers.mean(dim=0)
        gram = centred.T @ centred + 0.1 * torch.eye(numbers.shape[1])
        slopes = torch.linalg.solve(gram, centred.T @ targets)
        self.last.weight[:, self.last.in_features - len(slopes) :] = slopes.T
        self.last.bias.copy_(targets.mean(dim=0) - numbers.mean(dim=0) @ slopes)

    def forward(self, pictures: Tensor, numbers: Tensor) -> Tensor:
        features = self.features(pictures, numbers)
        with torch.autocast(features.device.type, enabled=False):
            return torch.as_tensor(self.last(features))


def _layers(widths: list[int], activation: type[nn.Module]) -> nn.Sequential:
    pairs = pairwise(widths)
    return nn.Sequential(*(layer for pair in pairs for layer in (nn.Linear(*pair), activation())))
