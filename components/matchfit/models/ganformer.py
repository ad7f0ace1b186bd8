"""PTI-GANFormer's classifier as an estimator. Torch is imported to fit or predict, not before."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from scipy.special import softmax

from matchfit.errors import InputError
from matchfit.models.contract import Classifier
from matchfit.models.encoding import Rows

if TYPE_CHECKING:
    from torch import Tensor

    from matchfit.models.ganformer_network import GANFormer

PREDICTION_BATCH = 256
# Fitted state is plain arrays, which are safe to store. The modules built from it wait here.
_NETWORKS: "WeakKeyDictionary[GANFormerClassifier, GANFormer]" = WeakKeyDictionary()


@dataclass(repr=False, eq=False, kw_only=True)
class GANFormerClassifier(Classifier):
    """The three-branch transformer. The defaults are the paper's.

    The contextual branch has `n_layers` + 1 layers, and feed-forward layers are `hidden_ratio`
    times `d_model` wide. `bank_size` training rows form the memory bank. Training stops after
    `patience` epochs without a better validation loss, and keeps the best epoch.

    `device` is where it trains: `auto` takes a CUDA GPU if there is one. It predicts on the CPU
    in float32, so that a saved model gives the same answers on any machine.
    """

    d_model: PositiveInt = 64
    n_heads: PositiveInt = 4
    n_layers: PositiveInt = 2
    hidden_ratio: PositiveInt = 2
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    bank_size: PositiveInt = 256
    learning_rate: PositiveFloat = 3e-4
    weight_decay: NonNegativeFloat = 0.01
    batch_size: Annotated[int, Field(ge=2)] = 64
    max_epochs: PositiveInt = 100
    patience: PositiveInt = 12
    device: Literal["auto", "cpu", "cuda"] = "auto"
    random_state: int | None = None

    needs_validation = True

    def _fit(self, rows: Rows, validation: Rows | None, seed: int) -> None:
        import torch

        from matchfit.models.ganformer_network import GANFormer
        from matchfit.models.lightning_fit import Schedule, fit_network

        if self.d_model % self.n_heads:
            raise InputError(
                f"d_model ({self.d_model}) must be a multiple of n_heads ({self.n_heads})."
            )
        if self.device == "cuda" and not torch.cuda.is_available():
            raise InputError("device is 'cuda', but torch finds no CUDA GPU. Use 'auto' or 'cpu'.")
        device = "cuda" if self.device != "cpu" and torch.cuda.is_available() else "cpu"
        bank = rows.take(np.random.default_rng(seed).permutation(len(rows))[: self.bank_size])
        self.architecture_: dict = {
            "n_numbers": rows.numbers.shape[1],
            "cardinalities": rows.cardinalities,
            "n_classes": len(self.classes_),
            "d_model": self.d_model,
            "n_heads": self.n_heads,
            "n_layers": self.n_layers,
            "d_hidden": self.hidden_ratio * self.d_model,
            "dropout": self.dropout,
            "bank_size": len(bank),
        }
        schedule = Schedule(
            self.learning_rate, self.weight_decay, self.batch_size, self.max_epochs, self.patience
        )
        with torch.random.fork_rng(devices=[0] if device == "cuda" else []):
            torch.manual_seed(seed)
            network = GANFormer(**self.architecture_).to(device)
            bank_inputs = _tensors(bank, device)[:-1]
            self.diagnostics_ = fit_network(
                network,
                _tensors(rows, device),
                _tensors(validation or rows, device),
                schedule,
                refresh=lambda: network.remember(*bank_inputs),
            )
        self.weights_ = {name: t.cpu().numpy() for name, t in network.state_dict().items()}
        _NETWORKS.pop(self, None)

    def _predict_proba(self, rows: Rows) -> np.ndarray:
        import torch

        network = self._network()
        numbers, codes, _ = (t.split(PREDICTION_BATCH) for t in _tensors(rows, "cpu"))
        with torch.inference_mode():
            logits = torch.cat([network(*batch) for batch in zip(numbers, codes, strict=True)])
        return softmax(logits.double().numpy(), axis=1)

    def _network(self) -> "GANFormer":
        import torch

        from matchfit.models.ganformer_network import GANFormer

        if self not in _NETWORKS:
            with torch.random.fork_rng(devices=[]):
                network = GANFormer(**self.architecture_)
            network.load_state_dict({name: torch.tensor(w) for name, w in self.weights_.items()})
            _NETWORKS[self] = network.eval()
        return _NETWORKS[self]


def _tensors(rows: Rows, device: str) -> "tuple[Tensor, ...]":
    import torch

    arrays = rows.numbers.astype("float32"), rows.codes, rows.y
    return tuple(torch.as_tensor(np.ascontiguousarray(array), device=device) for array in arrays)
