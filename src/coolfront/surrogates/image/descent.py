"""Gradient descent, epoch by epoch. Stopped and resumed, it ends with the same weights."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import grid_sample, mse_loss, smooth_l1_loss

from coolfront.arrays import Floats, Indices
from coolfront.errors import EntryError
from coolfront.files import replace_file
from coolfront.surrogates.image.muon import Muon
from coolfront.surrogates.image.networks import ImageNetwork
from coolfront.surrogates.image.recipe import Recipe
from coolfront.surrogates.image.runtime import half_precision, inputs_of, passes, read, tensor
from coolfront.surrogates.image.trained import packed, unpacked
from coolfront.surrogates.image.training_set import ImageDataset

_WARM_UP = 0.05  # of the steps
# Beyond this many deviations an error counts by its size, not its square: a wrong label pulls less.
_ROBUST_BEYOND = 0.1
_SECONDS_BETWEEN_CHECKPOINTS = 10


@dataclass(frozen=True)
class TrainingTask:
    """The data and the schedule. `targets` are standardised; `deal` gives an epoch's rows.

    `digest` names the rows and the recipe, so that no other task resumes from its checkpoint.
    """

    dataset: ImageDataset
    targets: Floats
    deal: Callable[[np.random.Generator], Indices]
    validation: Indices
    epochs: int
    learning_rate: float
    keeps_best: bool
    digest: str


@dataclass
class Descent:
    """The training loop. `curves` holds each epoch's training and validation error (MSE)."""

    network: ImageNetwork
    recipe: Recipe
    task: TrainingTask
    curves: list[list[float]] = field(default_factory=list)
    seconds: float = 0.0

    def __post_init__(self) -> None:
        self._device = self.network.last.weight.device
        self._half = half_precision(self._device)
        self._scaler = torch.amp.GradScaler(self._device.type, enabled=self._half is torch.float16)
        self._optimizers = _optimizers(self.network, self.recipe)
        self._best: dict[str, Tensor] = {}
        self._normalisations = [m for m in self.network.modules() if isinstance(m, nn.BatchNorm2d)]

    def run(self, checkpoint: Path | None, watch: Callable[[int, int], None]) -> None:
        if checkpoint is not None:
            self._resume(checkpoint)
        saved_at = self.seconds
        while (epoch := len(self.curves)) < self.task.epochs:
            watch(epoch, self.task.epochs)
            started = time.monotonic()
            self.curves.append([self._learn(epoch), self._validate()])
            if not math.isfinite(sum(self.curves[-1])):
                reason = f"training diverged in epoch {epoch + 1}. Lower it."
                raise EntryError(("training", "learning_rate"), reason)
            if not self.task.keeps_best or self.curves[-1][1] <= min(v for _, v in self.curves):
                self._best = {n: t.clone() for n, t in self.network.state_dict().items()}
            self.seconds += time.monotonic() - started
            if checkpoint is not None and self.seconds - saved_at >= _SECONDS_BETWEEN_CHECKPOINTS:
                self._save(checkpoint)
                saved_at = self.seconds
        self.network.load_state_dict(self._best)
        watch(self.task.epochs, self.task.epochs)

    def _learn(self, epoch: int) -> float:
        rng = np.random.default_rng([self.recipe.seed, epoch])
        rows = self.task.deal(rng)
        batches = np.array_split(rows, max(1, round(len(rows) / self.recipe.batch_for(len(rows)))))
        self.network.train()
        squares = torch.zeros((), device=self._device)
        for index, batch in enumerate(batches):
            step = epoch * len(batches) + index
            rate = self._rate(step, self.task.epochs * len(batches))
            for layer in self._normalisations:
                # Their running statistics start far off, and would take a hundred steps to forget.
                layer.momentum = max(0.1, 1 / (1 + step / 2))
            self.network.zero_grad()
            for part in passes(batch, self.task.dataset.canvas, len(batch)):
                squares += self._backward(part, len(part) / len(batch), rng) * len(part)
            for optimizer in self._optimizers:
                optimizer.param_groups[0]["lr"] = rate
                self._scaler.step(optimizer)
            self._scaler.update()
        return float(squares) / len(rows)

    def _backward(self, rows: Indices, weight: float, rng: np.random.Generator) -> Tensor:
        pictures, numbers = inputs_of(self.task.dataset, rows, self.network)
        pictures = _augmented(pictures, self.recipe, rng)
        targets = tensor(self.task.targets[rows], self._device)
        with torch.autocast(self._device.type, self._half, enabled=self._half is not None):
            outputs = self.network(pictures, numbers)
        squared = mse_loss(outputs, targets)
        robust = smooth_l1_loss(outputs, targets, beta=_ROBUST_BEYOND)
        loss = weight * (squared if self.recipe.as_published else robust)
        self._scaler.scale(loss).backward()  # type: ignore[no-untyped-call]
        return squared.detach()

    def _rate(self, step: int, steps: int) -> float:
        if self.recipe.as_published:
            return self.task.learning_rate / (1 + self.recipe.decay * step)
        fraction = (step + 0.5) / steps
        return self.task.learning_rate * min(fraction / _WARM_UP, (1 - fraction) / (1 - _WARM_UP))

    def _validate(self) -> float:
        task = self.task
        outputs, _ = read(self.network, task.dataset, task.validation)
        return float(np.mean((outputs - task.targets[task.validation]) ** 2))

    def _save(self, checkpoint: Path) -> None:
        groups = {"weights": self.network.state_dict(), "best": self._best}
        for number, optimizer in enumerate(self._optimizers):
            groups |= {f"{number}.{i}": s for i, s in optimizer.state_dict()["state"].items()}
        arrays = {g: {n: t.numpy(force=True) for n, t in own.items()} for g, own in groups.items()}
        notes = {"task": self.task.digest, "curves": self.curves, "seconds": self.seconds}
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        replace_file(checkpoint, packed(arrays, notes | {"scaler": self._scaler.state_dict()}))

    def _resume(self, checkpoint: Path) -> None:
        try:
            arrays, notes = unpacked(checkpoint.read_bytes())
        except (FileNotFoundError, LookupError, ValueError):
            return  # it only saves time
        if notes.get("task") != self.task.digest:
            return
        groups = {g: {n: torch.tensor(a) for n, a in own.items()} for g, own in arrays.items()}
        self.network.load_state_dict(groups["weights"])
        self._best, self.curves, self.seconds = groups["best"], notes["curves"], notes["seconds"]
        if notes["scaler"]:
            self._scaler.load_state_dict(notes["scaler"])
        for number, optimizer in enumerate(self._optimizers):
            # Fused steps walk a weight and its state in memory order, so they must share a layout.
            state = {
                index: {
                    name: torch.empty_like(weight).copy_(held) if held.dim() else held
                    for name, held in groups.get(f"{number}.{index}", {}).items()
                }
                for index, weight in enumerate(optimizer.param_groups[0]["params"])
            }
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})


def _augmented(pictures: Tensor, recipe: Recipe, rng: np.random.Generator) -> Tensor:
    """Other pictures that are known to give the same results, which multiply a training set."""
    count, _, rows, columns = pictures.shape
    device = pictures.device
    if recipe.mirror:
        flipped = torch.from_numpy(rng.random(count) < 0.5).to(device)
        pictures = torch.where(flipped[:, None, None, None], pictures.flip(2), pictures)
    if recipe.slide:
        places = np.stack(np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows)), -1)
        offsets = rng.uniform(np.negative(recipe.slide_by), recipe.slide_by, (count, 1, 1, 2))
        grid = (tensor(places, device) + tensor(offsets, device)).clamp(-1, 1)
        pictures = grid_sample(pictures, grid, align_corners=True)
    return pictures


def _optimizers(network: ImageNetwork, recipe: Recipe) -> list[torch.optim.Optimizer]:
    rate, betas = recipe.learning_rate, (recipe.betas[0], recipe.betas[1])
    if recipe.optimizer == "sgd":
        return [torch.optim.SGD(network.parameters(), rate, momentum=0.9)]
    decay = 0 if recipe.as_published else recipe.weight_decay
    hidden: list[Tensor] = []
    rest: list[Tensor] = []
    for weight in network.parameters():
        is_hidden = weight.dim() > 1 and weight is not network.last.weight
        (hidden if is_hidden and recipe.optimizer == "muon" else rest).append(weight)
    adam = torch.optim.AdamW(rest, rate, betas, weight_decay=decay, fused=True)
    return [adam, Muon(hidden, rate, decay)] if hidden else [adam]
