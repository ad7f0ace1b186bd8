"""A support vector machine with a radial kernel."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy.special import softmax
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from matchfit.models.contract import Classifier
from matchfit.models.encoding import Rows
from matchfit.models.logistic import fit_logits


@dataclass(repr=False, eq=False, kw_only=True)
class SVMClassifier(Classifier):
    """Probabilities are a logistic fit to the decision function on validation rows.

    The kernel is exp(-gamma * mean squared difference of columns), so `gamma` needs no change
    with the number of columns. An exact fit grows quadratically, so past `max_exact_rows` the
    kernel is approximated through `n_landmarks` rows (Nystroem), with a squared hinge loss.
    """

    C: PositiveFloat = 1.0
    gamma: PositiveFloat = 1.0
    max_exact_rows: PositiveInt = 5000
    n_landmarks: PositiveInt = 300
    random_state: int | None = None

    needs_validation = True

    def _fit(self, rows: Rows, validation: Rows | None, seed: int) -> None:
        X = rows.dense()
        gamma = self.gamma / max(X.shape[1], 1)
        if len(rows) <= self.max_exact_rows:
            machine = SVC(C=self.C, gamma=gamma, decision_function_shape="ovo")
            self.machine_ = machine.fit(X, rows.y, rows.weights)
        else:
            self.machine_ = make_pipeline(
                Nystroem(gamma=gamma, n_components=self.n_landmarks, random_state=seed),
                LinearSVC(C=self.C, dual=False, tol=1e-3),
            ).fit(X, rows.y, linearsvc__sample_weight=rows.weights)
        if not validation or len(np.unique(validation.y)) < len(self.classes_):
            validation = rows  # A class too rare to hold out can only be scaled in sample.
        self.weights_, self.biases_ = fit_logits(self._margins(validation), validation, C=10)

    def _predict_proba(self, rows: Rows) -> np.ndarray:
        return softmax(self._margins(rows) @ self.weights_ + self.biases_, axis=1)

    def _margins(self, rows: Rows) -> np.ndarray:
        return self.machine_.decision_function(rows.dense()).reshape(len(rows), -1)
