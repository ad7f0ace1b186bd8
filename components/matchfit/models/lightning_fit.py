"""The one Lightning wrapper: it trains any classifier network on rows that fit in memory."""

import logging
import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import lightning
import torch
from torch import Tensor, nn

Batch = tuple[Tensor, ...]  # the network's inputs, then the labels


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    weight_decay: float
    batch_size: int
    max_epochs: int
    patience: int
    clip: float = 1.0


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

    def __init__(self, network: nn.Module, schedule: Schedule, refresh: Callable[[], None]) -> None:
        super().__init__()
        self.network, self.schedule, self.refresh = network, schedule, refresh
        self.curves: dict[str, list[float]] = {"train_loss": [], "validation_loss": []}
        self.losses: dict[str, list[Tensor]] = {name: [] for name in self.curves}
        self.best: dict[str, Tensor] = {}

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(
            self.parameters(),
            lr=self.schedule.learning_rate,
            weight_decay=self.schedule.weight_decay,
            fused=True,
        )

    def training_step(self, batch: Batch) -> Tensor:
        return self._loss(batch, "train_loss")

    def on_validation_epoch_start(self) -> None:
        self.refresh()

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
        self.trainer.should_stop = since_best >= self.schedule.patience

    def _loss(self, batch: Batch, name: str) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=has_bfloat16(self.device)):
            logits = self.network(*batch[:-1])
        losses = nn.functional.cross_entropy(logits.float(), batch[-1], reduction="none")
        self.losses[name].append(losses.detach())
        return losses.mean()


def has_bfloat16(device: torch.device) -> bool:
    """Where the hardware lacks it, bfloat16 is emulated and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fit_network(
    network: nn.Module,
    rows: Batch,
    validation: Batch,
    schedule: Schedule,
    refresh: Callable[[], None] = lambda: None,
) -> dict[str, list[float]]:
    """Train on the device that holds `rows`, and return the learning curves.

    `refresh` is called before each validation pass, to update what derives from the weights.
    """
    device = rows[0].device
    learner = Learner(network, schedule, refresh)
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")  # advice on loaders and devices
        lightning.Trainer(
            accelerator=device.type,
            devices=[device.index or 0] if device.type == "cuda" else 1,
            max_epochs=schedule.max_epochs,
            gradient_clip_val=schedule.clip,
            barebones=True,  # No logger: Lightning's would create ./mlruns or ./lightning_logs.
        ).fit(
            learner,
            Batches(rows, schedule.batch_size, shuffle=True),
            Batches(validation, max(schedule.batch_size, 256), shuffle=False),
        )
    if not math.isfinite(min(learner.curves["validation_loss"])):
        raise FloatingPointError("training diverged; lower the learning rate")
    network.load_state_dict(learner.best)
    return learner.curves
