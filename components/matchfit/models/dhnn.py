"""DHNN-WF: classification by the dynamics of a discrete Hopfield network."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from scipy.special import softmax

from matchfit.features.reduction import most_telling
from matchfit.models.contract import Classifier, Table
from matchfit.models.encoding import Rows
from matchfit.models.hopfield import Hopfield, hebb, projection, wavelet_threshold
from matchfit.models.logistic import fit_logits


@dataclass(repr=False, eq=False, kw_only=True)
class DHNNClassifier(Classifier):
    """Input neurons are clamped to a row's code, and one neuron per class settles.

    A number is coded by up to `width` thermometer neurons at its quantiles, and a category by
    one neuron per value. Of more than `max_columns` numbers, those whose class means differ most
    are kept. Probabilities are a softmax of the label states' negative energies.

    `rule` sets the weights: `pseudolikelihood` maximises the likelihood of the label neurons
    given the inputs, with ridge penalty 1 / `C`; `projection` and `hebb` store one prototype per
    class. The wavelet threshold at `alpha` is scaled by `gain` and the spread of each neuron's
    field; gain 0 removes it.
    """

    width: PositiveInt = 8
    max_columns: PositiveInt = 48
    rule: Literal["pseudolikelihood", "projection", "hebb"] = "pseudolikelihood"
    C: PositiveFloat = 0.1
    alpha: Annotated[float, Field(ge=0, le=6.2832)] = 0.0
    gain: NonNegativeFloat = 0.01
    max_steps: PositiveInt = 100
    random_state: int | None = None

    def _fit(self, rows: Rows, validation: Rows | None, seed: int) -> None:
        levels = np.arange(1, self.width + 1) / (self.width + 1)
        steps = np.quantile(rows.numbers, levels, axis=0, method="lower").T
        # A step at the top is moved below it, so that a rare highest value gets a neuron too.
        top = rows.numbers.max(axis=0)
        below_top = np.where(rows.numbers < top, rows.numbers, -np.inf).max(axis=0)
        self.steps_ = [
            np.unique(np.minimum(column, below))
            for column, below in zip(steps, below_top, strict=True)
        ]
        kept = most_telling(rows.numbers, rows.y, self.max_columns)
        self.steps_ = [s if i in kept else np.empty(0) for i, s in enumerate(self.steps_)]
        inputs = self._inputs(rows)
        labels = self._label_states()

        if self.rule == "pseudolikelihood":
            centre = inputs.mean(axis=0)  # Centred codes converge in far fewer iterations.
            couplings, biases = fit_logits((inputs - centre).astype("float32"), rows, self.C)
            couplings[-1] += biases - centre @ couplings
            # Two label states differ in two neurons, so each weight carries half a logit.
            couplings /= 2
            weights = np.zeros((inputs.shape[1] + len(labels),) * 2)
        else:
            usual = [inputs[rows.y == c].mean(axis=0) for c in range(len(labels))]
            prototypes = np.where(usual >= inputs.mean(axis=0), 1.0, -1.0)
            weights = {"hebb": hebb, "projection": projection}[self.rule](
                np.hstack([prototypes, labels])
            )
            couplings = weights[: -len(labels), -len(labels) :]
            couplings = couplings - couplings.mean(axis=1, keepdims=True)

        thresholds = self.gain * wavelet_threshold(self.alpha) * (inputs @ couplings).std(axis=0)
        # Thresholds also undo a shifted prior, so that the dynamics decide under the real one.
        thresholds += (np.log(self.shift_) - np.log(self.shift_).mean()) / 2
        self.network_ = _with_label_layer(weights, couplings, thresholds)
        settled, converged = self._settle(self._inputs(validation or rows))
        self.diagnostics_ = {
            "neurons": [float(len(weights))],
            "spurious_share": [float(((settled > 0).sum(axis=1) != 1).mean())],
            "unconverged_share": [float((~converged).mean())],
        }

    def _predict_proba(self, rows: Rows) -> np.ndarray:
        p = softmax(-self._label_energies(self._inputs(rows)), axis=1)
        return p * self.shift_  # The caller takes the shift out.

    def predict(self, X: Table) -> np.ndarray:
        """The label neuron left on. A spurious state goes to the label state of least energy."""
        inputs = self._inputs(self._rows(X))
        on = self._settle(inputs)[0] > 0
        best, spurious = on.argmax(axis=1), on.sum(axis=1) != 1
        best[spurious] = self._label_energies(inputs[spurious]).argmin(axis=1)
        return self.classes_[best]

    def _inputs(self, rows: Rows) -> np.ndarray:
        """Input neurons, (n_rows, n_inputs). The last is always on, and carries the biases."""
        on = [rows.numbers[:, [i]] > steps for i, steps in enumerate(self.steps_)]
        return np.hstack([*on, rows.one_hot(), np.ones((len(rows), 1), bool)]) * 2.0 - 1

    def _label_states(self) -> np.ndarray:
        return 2 * np.eye(len(self.classes_)) - 1

    def _label_energies(self, inputs: np.ndarray) -> np.ndarray:
        """Each label state's energy, less the terms that all of a row's label states share."""
        n = inputs.shape[1]
        net = inputs @ self.network_.weights[:n, n:] - self.network_.thresholds[n:]
        return -net @ self._label_states()

    def _settle(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        states = np.hstack([inputs, -np.ones((len(inputs), len(self.classes_)))])
        free = np.arange(inputs.shape[1], states.shape[1])
        states, converged = self.network_.settle(states, free, self.max_steps)
        return states[:, free], converged


def _with_label_layer(
    weights: np.ndarray, couplings: np.ndarray, thresholds: np.ndarray
) -> Hopfield:
    """Join label neurons to the inputs, inhibiting each other so that at most one stays on."""
    n, n_classes = couplings.shape
    inhibition = np.abs(couplings).sum(axis=0).max() + np.abs(thresholds).max()
    weights = weights.copy()
    weights[:n, n:] = couplings
    weights[n - 1, n:] -= inhibition * (n_classes - 1)  # With all off, inhibition nets to 0.
    weights[n:, :n] = weights[:n, n:].T
    weights[n:, n:] = inhibition * (np.eye(n_classes) - 1)
    return Hopfield(weights, np.concatenate([np.zeros(n), thresholds]))
