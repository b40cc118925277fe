"""Our own small residual network, on the signed distance to the outlines."""

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from coolfront.surrogates.image.canvas import Canvas

_WIDTHS = (32, 48, 64)
_LAST_CELLS = 4 * 6  # stages are added until the picture is this small


def sdfnet(canvas: Canvas, patch: int, blocks: list[int]) -> nn.Sequential:
    """It ends in a mean over the picture, as a total heat or drag is a sum over the bodies.

    It has no normalisation layers, so a forecast never depends on the rest of its batch.
    """
    (before, depth), *stages = zip(_WIDTHS, blocks, strict=True)
    first = nn.Conv2d(canvas.channels + 3, before, patch, stride=4, padding=(patch - 4) // 2)
    layers = [_Views(canvas), first, *(_Residual(before) for _ in range(depth))]
    rows, columns = (-(-side // 4) for side in canvas.size)
    while stages or rows * columns > _LAST_CELLS:
        width, depth = stages.pop(0) if stages else (before, 1)
        layers += [nn.SiLU(), nn.Conv2d(before, width, 3, 2, padding=1)]
        layers += [_Residual(width) for _ in range(depth)]
        before, rows, columns = width, (rows + 1) // 2, (columns + 1) // 2
    return nn.Sequential(*layers, nn.SiLU(), nn.Conv2d(before, before, 1), nn.SiLU(), _Mean())


class _Mean(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return 3 * x.float().mean(dim=(2, 3))  # a mean is smaller than what it is the mean of


class _Views(nn.Module):
    """The distance at two reaches, any tones, and x and y: where a fin stands matters."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.sharpness = max(canvas.size) / 2
        y, x = (torch.linspace(-1, 1, side) for side in canvas.size)
        self.places: Tensor
        self.register_buffer("places", torch.stack(torch.meshgrid(y, x, indexing="ij")), False)

    def forward(self, pictures: Tensor) -> Tensor:
        distance, tones = pictures[:, :1], pictures[:, 1:]
        views = torch.tanh(self.sharpness * distance), torch.tanh(8 * distance), tones
        places = self.places.expand(len(pictures), -1, -1, -1)
        return torch.cat([*views, places], dim=1).contiguous(memory_format=torch.channels_last)


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))
        self.second.weight.data *= 0.1  # so that the block starts close to doing nothing

    def forward(self, x: Tensor) -> Tensor:
        return torch.add(x, self.second(silu(self.first(silu(x)))))
