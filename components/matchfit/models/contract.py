"""The one estimator contract: scikit-learn's, plus validation rows that the caller may supply."""

from dataclasses import replace
from functools import cache
from inspect import signature
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import TypeAdapter, ValidationError
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from matchfit.errors import InputError, suggest
from matchfit.models.encoding import Encoder, Rows

Table: TypeAlias = ArrayLike | pd.DataFrame
VALIDATION_EVERY = 5  # one row in five, when a model needs validation rows and is given none


class Classifier(ClassifierMixin, BaseEstimator):
    """A model is a dataclass of annotated settings, with `_fit` and `_predict_proba`.

    It takes arrays or data frames, with blanks, and with categories as text.
    """

    needs_validation: ClassVar[bool] = False
    needs_calibration: ClassVar[bool] = True
    random_state: int | None

    def _fit(self, rows: Rows, validation: Rows | None, seed: int) -> None:
        raise NotImplementedError

    def _predict_proba(self, rows: Rows) -> np.ndarray:
        raise NotImplementedError

    def fit(
        self,
        X: Table,
        y: ArrayLike,
        validation: tuple[Table, ArrayLike] | None = None,
        synthetic: tuple[Table, ArrayLike] | None = None,
        balanced: bool = False,
    ) -> Self:
        """Fit on (X, y). `validation` rows are used only to stop early and to calibrate.

        `synthetic` rows are learned from too, and `balanced` weights the classes equally. Either
        shifts the prior, and the predicted probabilities are shifted back to that of `y`.
        """
        for name, value in self.get_params().items():
            self.check_setting(name, value)
        table = self._frame(X, reset=True)
        labels = column_or_1d(y, warn=True)
        check_consistent_length(table, labels)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"y holds only one class, {self.classes_[0]!r}")
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))

        self.encoder_ = Encoder().fit(table)
        rows, held = self.encoder_.transform(table, codes), None
        if validation is not None:
            held = self._labelled(*validation)
        elif self.needs_validation:
            rows, held = _hold_out(rows, seed)
        prior = np.bincount(rows.y) / len(rows)
        if synthetic is not None and len(column_or_1d(synthetic[1])):
            rows = rows.with_synthetic(self._labelled(*synthetic))
        if balanced:
            rows = replace(rows, weights=len(rows) / len(prior) / np.bincount(rows.y)[rows.y])
        self.shift_ = np.bincount(rows.y, rows.weights) / rows.weights.sum() / prior
        # Validation rows are weighted to the prior that the model is trained under.
        self._fit(rows, replace(held, weights=self.shift_[held.y]) if held else None, seed)
        return self

    def predict_proba(self, X: Table) -> np.ndarray:
        p = self._predict_proba(self._rows(X)) / self.shift_
        return p / p.sum(axis=1, keepdims=True)

    def predict(self, X: Table) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def diagnostics(self) -> dict[str, list[float]]:
        """Series that describe the fit, such as learning curves."""
        return getattr(self, "diagnostics_", {})

    @classmethod
    def check_setting(cls, name: str, value: Any) -> Any:
        """The value, if the setting's annotation admits it."""
        adapters = cls._adapters()
        if name not in adapters:
            raise InputError(f"unknown parameter {name!r}. {suggest(name, adapters)}")
        try:
            plain = value.item() if isinstance(value, np.generic) else value
            return adapters[name].validate_python(plain, strict=True)
        except ValidationError as error:
            raise InputError(f"{name} is {value!r}. {error.errors()[0]['msg']}.") from None

    @classmethod
    @cache
    def _adapters(cls) -> dict[str, TypeAdapter]:
        settings = signature(cls).parameters
        return {name: TypeAdapter(setting.annotation) for name, setting in settings.items()}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _rows(self, X: Table) -> Rows:
        check_is_fitted(self)
        return self.encoder_.transform(self._frame(X, reset=False))

    def _labelled(self, X: Table, y: ArrayLike) -> Rows:
        """Further rows, less any of a class that the model does not know."""
        codes = pd.Index(self.classes_).get_indexer(column_or_1d(y))
        rows = self.encoder_.transform(self._frame(X, reset=False), codes)
        check_consistent_length(rows.numbers, codes)
        return rows.take(np.flatnonzero(codes >= 0))

    def _frame(self, X: Table, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame) and X.size:
            return validate_data(self, X, reset=reset, skip_check_array=True)
        return pd.DataFrame(
            validate_data(self, X, reset=reset, dtype="float64", ensure_all_finite="allow-nan")
        )


def _hold_out(rows: Rows, seed: int) -> tuple[Rows, Rows]:
    """Every fifth row of each class, so that even a class of one keeps a row to fit on."""
    y = pd.Series(rows.y).sample(frac=1, random_state=seed)
    held = (y.groupby(y).cumcount() % VALIDATION_EVERY == VALIDATION_EVERY - 1).sort_index()
    return rows.take(np.flatnonzero(~held)), rows.take(np.flatnonzero(held))
