"""Training epochs at the paper's size, beside the same branches from stock encoder layers."""

import time

import numpy as np
import torch
from sklearn.metrics import log_loss
from torch import Tensor, nn

from matchfit.models import GANFormerClassifier
from matchfit.models.ganformer_network import GANFormer

N_ROWS, N_FEATURES, EPOCHS, SEEDS = 2560, 31, 3, 3


class StockBranch(nn.Module):
    def __init__(self, n_layers: int) -> None:
        super().__init__()
        layers = [
            nn.TransformerEncoderLayer(64, 4, 128, batch_first=True, norm_first=True)
            for _ in range(n_layers)
        ]
        self.layers = nn.Sequential(*layers, nn.LayerNorm(64))

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x)[:, 0]


class Stock(GANFormerClassifier):
    """Our tokeniser, head and training loop, around stock layers at their defaults in float32."""

    def _build(self, n_numbers: int, cardinalities: list[int], n_classes: int) -> GANFormer:
        network = super()._build(n_numbers, cardinalities, n_classes)
        for name, branch in network.branches.items():
            network.branches[name] = StockBranch(len(branch.blocks))
        network.half_precision = False
        return network


def main() -> None:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2 * N_ROWS, N_FEATURES))
    y = np.digitize(X[:, 0] + X[:, 1] * X[:, 2] + rng.logistic(size=len(X)), [0.8, 2.2])
    held = X[N_ROWS : N_ROWS + 256], y[N_ROWS : N_ROWS + 256]
    GANFormerClassifier(max_epochs=1).fit(*held)  # Pays for the imports.
    seconds = {}
    for model in (Stock, GANFormerClassifier):
        times, losses = [], []
        for seed in range(SEEDS):
            start = time.perf_counter()
            fitted = model(max_epochs=EPOCHS, random_state=seed).fit(X[:N_ROWS], y[:N_ROWS], held)
            times.append((time.perf_counter() - start) / EPOCHS)
            losses.append(log_loss(y[N_ROWS + 256 :], fitted.predict_proba(X[N_ROWS + 256 :])))
        seconds[model] = np.median(times)
        print(
            f"{model.__name__:20} {seconds[model]:.2f} s an epoch, test loss {np.mean(losses):.3f}"
        )
    ratio = seconds[Stock] / seconds[GANFormerClassifier]
    print(f"{ratio:.1f}x on {torch.get_num_threads()} threads")


if __name__ == "__main__":
    main()
