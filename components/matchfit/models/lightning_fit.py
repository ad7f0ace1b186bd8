"""The one Lightning wrapper: it trains any classifier network on rows that fit in memory."""

import logging
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import lightning
import torch
from torch import Tensor

from matchfit.errors import InputError
from matchfit.models.network import NetworkClassifier
from matchfit.models.torch_network import Network, has_bfloat16

Batch = tuple[Tensor, ...]  # numbers, codes, labels, weights
CLIP = 1.0


@dataclass(frozen=True)
class Batches:
    """Slices of tensors already on the device: a DataLoader would collate row by row."""

    rows: Batch
    size: int
    shuffle: bool

    def __len__(self) -> int:
        return math.ceil(len(self.rows[0]) / self.size)

    def __iter__(self) -> Iterator[Batch]:
        order = (torch.randperm if self.shuffle else torch.arange)(len(self.rows[0]))
        # Even sizes, so that no row is left alone in the last batch.
        for part in order.to(self.rows[0].device).tensor_split(len(self)):
            yield tuple(tensor[part] for tensor in self.rows)


class Learner(lightning.LightningModule):
    """Cross-entropy under AdamW, keeping the weights of the best validation epoch."""

    def __init__(self, network: Network, settings: NetworkClassifier, bank: Batch) -> None:
        super().__init__()
        self.network, self.settings, self.bank = network, settings, bank
        self.curves: dict[str, list[float]] = {"train_loss": [], "validation_loss": []}
        self.losses: dict[str, list[Tensor]] = {name: [] for name in self.curves}
        self.best: dict[str, Tensor] = {}
        self.live = list(network.parameters())
        self.average = [w.detach().clone() for w in self.live] if settings.averaging else []

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(
            self.live,
            lr=self.settings.learning_rate,
            weight_decay=self.settings.weight_decay,
            fused=True,
        )

    def training_step(self, batch: Batch) -> Tensor:
        return self._loss(batch, "train_loss") + self.network.penalty()

    def on_train_batch_end(self, *_: Any) -> None:
        if self.average:  # The first steps are forgotten faster: they are far from any optimum.
            rate = max(1 - self.settings.averaging, 4 / (self.global_step + 3))
            torch._foreach_lerp_(self.average, [w.detach() for w in self.live], rate)

    def on_validation_epoch_start(self) -> None:
        self._swap_average()
        self.network.remember(*self.bank[:2])

    def validation_step(self, batch: Batch) -> Tensor:
        return self._loss(batch, "validation_loss")

    def on_train_epoch_end(self) -> None:
        for name, losses in self.losses.items():
            self.curves[name].append(torch.cat(losses).mean().item())
            losses.clear()
        curve = self.curves["validation_loss"]
        since_best = len(curve) - 1 - curve.index(min(curve))
        if since_best == 0:
            self.best = {name: t.clone() for name, t in self.network.state_dict().items()}
        self.trainer.should_stop = since_best >= self.settings.patience
        self._swap_average()

    def _swap_average(self) -> None:
        for i, average in enumerate(self.average):
            self.live[i].data, self.average[i] = average, self.live[i].data

    def _loss(self, batch: Batch, name: str) -> Tensor:
        numbers, codes, y, weights = batch
        fast = self.network.half_precision and has_bfloat16(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=fast):
            logits = self.network(numbers, codes)
        # Validation always judges the classes, whatever training maximises.
        joint = self.network.generative and self.training
        log_p = logits.float() if joint else logits.float().log_softmax(-1)
        log_p = log_p.take_along_dim(y[:, None, None], -1)[..., 0]
        if gamma := self.settings.focal_gamma:
            log_p = log_p * (1 - log_p.exp()).clamp(min=1e-6) ** gamma
        losses = -log_p.mean(1) * weights
        self.losses[name].append(losses.detach())
        return losses.mean()


def fit_network(
    network: Network, settings: NetworkClassifier, rows: Batch, validation: Batch, bank: Batch
) -> dict[str, list[float]]:
    """Train on the device that holds `rows`, and return the learning curves."""
    learner = Learner(network, settings, bank)
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")  # advice on loaders and devices
        lightning.Trainer(
            accelerator=rows[0].device.type,
            devices=1,
            max_epochs=settings.max_epochs,
            gradient_clip_val=CLIP,
            barebones=True,  # No logger: Lightning's would create ./mlruns or ./lightning_logs.
        ).fit(
            learner,
            Batches(rows, settings.batch_size, shuffle=True),
            Batches(validation, max(settings.batch_size, 256), shuffle=False),
        )
    if not math.isfinite(min(learner.curves["validation_loss"])):
        raise InputError(f"training diverged at a learning_rate of {settings.learning_rate:g}.")
    network.load_state_dict(learner.best)
    return learner.curves
