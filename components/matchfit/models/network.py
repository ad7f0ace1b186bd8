"""What all network classifiers share. Torch is imported to fit or predict, not before."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from matchfit.errors import InputError
from matchfit.models.contract import Classifier
from matchfit.models.encoding import Rows
from matchfit.params import Device

if TYPE_CHECKING:
    from torch import Tensor

    from matchfit.models.torch_network import Network

Fraction = Annotated[float, Field(ge=0, lt=1)]
PREDICTION_BATCH = 256
# Fitted state is plain arrays, which are safe to store. The modules built from it wait here.
_BUILT: "WeakKeyDictionary[NetworkClassifier, tuple[dict, Network]]" = WeakKeyDictionary()


def torch_device(device: str) -> str:
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("device is 'cuda', but torch finds no CUDA GPU. Use 'auto' or 'cpu'.")
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"


@dataclass(repr=False, eq=False, kw_only=True)
class NetworkClassifier(Classifier):
    """A subclass adds its sizes, and `_build`.

    Training stops after `patience` epochs without a better validation loss, and keeps the best
    epoch. With `averaging` above 0 the weights that are judged and kept are a moving average that
    forgets at that rate per step: an ensemble along the path, at the cost of one model.
    `focal_gamma` above 0 turns cross-entropy into the focal loss.

    `device` is where it trains: `auto` takes a CUDA GPU if there is one. It predicts on the CPU
    in float32, so that a saved model gives the same answers on any machine.
    """

    learning_rate: PositiveFloat = 3e-4
    weight_decay: NonNegativeFloat = 0.01
    batch_size: Annotated[int, Field(ge=2)] = 64
    max_epochs: PositiveInt = 100
    patience: PositiveInt = 12
    averaging: Fraction = 0.0
    focal_gamma: NonNegativeFloat = 0.0
    device: Device = "auto"
    random_state: int | None = None

    needs_validation = True

    def _build(self, n_numbers: int, cardinalities: list[int], n_classes: int) -> "Network":
        raise NotImplementedError

    def _fit(self, rows: Rows, validation: Rows | None, seed: int) -> None:
        import torch

        from matchfit.models.lightning_fit import fit_network

        device = torch_device(self.device)
        self.shape_: dict[str, Any] = {
            "n_numbers": rows.numbers.shape[1],
            "cardinalities": rows.cardinalities,
            "n_classes": len(self.classes_),
        }
        real = rows.take(np.random.default_rng(seed).permutation(np.flatnonzero(rows.real)))
        with torch.random.fork_rng(devices=[0] if device == "cuda" else []):
            torch.manual_seed(seed)
            network = self._build(**self.shape_).to(device)
            bank = real.take(np.arange(network.bank_size) % len(real))
            batches = (_tensors(part, device) for part in (rows, validation or rows, bank))
            self.diagnostics_ = fit_network(network, self, *batches)
        self.weights_ = {name: t.cpu().numpy() for name, t in network.state_dict().items()}

    def _predict_proba(self, rows: Rows) -> np.ndarray:
        import torch

        network = self.network()
        numbers, codes = (t.split(PREDICTION_BATCH) for t in _tensors(rows, "cpu")[:2])
        with torch.inference_mode():
            logits = torch.cat([network(*batch) for batch in zip(numbers, codes, strict=True)])
        return logits.double().softmax(-1).mean(1).numpy()

    def network(self) -> "Network":
        """The fitted module, on the CPU."""
        import torch

        if self not in _BUILT or _BUILT[self][0] is not self.weights_:
            with torch.random.fork_rng(devices=[]):
                network = self._build(**self.shape_)
            network.load_state_dict({name: torch.tensor(w) for name, w in self.weights_.items()})
            _BUILT[self] = self.weights_, network.eval()
        return _BUILT[self][1]


def _tensors(rows: Rows, device: str) -> "tuple[Tensor, ...]":
    import torch

    arrays = rows.numbers.astype("float32"), rows.codes, rows.y, rows.weights.astype("float32")
    return tuple(torch.as_tensor(np.ascontiguousarray(array), device=device) for array in arrays)
