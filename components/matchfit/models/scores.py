"""Models that predict the score behind the grades, and grade it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PositiveFloat
from scipy.special import softmax
from sklearn.linear_model import Ridge
from sklearn.utils import Tags

from matchfit.models.contract import Classifier, Table
from matchfit.models.encoding import Rows
from matchfit.models.logistic import fit_logits


class ScoreClassifier(Classifier):
    """A score that is linear in the columns, and class probabilities from a logistic fit to it.

    Without `scores`, each class's place in the order stands in. Synthetic rows have no score, and
    balancing has nothing to add to a regression, so both are ignored.
    """

    def _line(self, rows: Rows, scores: np.ndarray) -> tuple[np.ndarray, float]:
        """Slopes on `rows.dense()`, and the intercept."""
        raise NotImplementedError

    def fit(
        self,
        X: Table,
        y: ArrayLike,
        validation: tuple[Table, ArrayLike] | None = None,
        synthetic: tuple[Table, ArrayLike] | None = None,
        balanced: bool = False,
        scores: ArrayLike | None = None,
    ) -> Self:
        rows = super().fit(X, y)._labelled(X, y)
        self.slopes_, self.intercept_ = self._line(
            rows, rows.y if scores is None else np.asarray(scores)
        )
        own = self._score(rows)
        self.scale_ = own.mean(), own.std() or 1.0
        self.weights_, self.biases_ = fit_logits(self._standard(rows), rows, C=1e4)
        return self

    def predict_score(self, X: Table) -> np.ndarray:
        return self._score(self._rows(X))

    def _fit(self, rows: Rows, validation: Rows | None, seed: int) -> None:
        """`fit` does the work, as only it has the scores."""

    def _predict_proba(self, rows: Rows) -> np.ndarray:
        return softmax(self._standard(rows) @ self.weights_ + self.biases_, axis=1)

    def _score(self, rows: Rows) -> np.ndarray:
        return rows.dense() @ self.slopes_ + self.intercept_

    def _standard(self, rows: Rows) -> np.ndarray:
        return (self._score(rows)[:, None] - self.scale_[0]) / self.scale_[1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on classes that have no order
        return tags


@dataclass(repr=False, eq=False, kw_only=True)
class RegressionClassifier(ScoreClassifier):
    """Multivariate regression, with ridge penalty `alpha`."""

    alpha: PositiveFloat = 1e-3
    random_state: int | None = None

    def _line(self, rows: Rows, scores: np.ndarray) -> tuple[np.ndarray, float]:
        ridge = Ridge(self.alpha).fit(rows.dense(), scores)
        return ridge.coef_, float(ridge.intercept_)


@dataclass(repr=False, eq=False, kw_only=True)
class MeanClassifier(ScoreClassifier):
    """The mean of the numbers. On a cycle's marks that is its exact score and, as a forecast,
    "the same as last cycle"."""

    random_state: int | None = None

    def _line(self, rows: Rows, scores: np.ndarray) -> tuple[np.ndarray, float]:
        n = max(rows.numbers.shape[1], 1)
        slopes = np.r_[self.encoder_.spreads_ / n, np.zeros(rows.one_hot().shape[1])]
        return slopes, float(self.encoder_.means_.sum() / n)
