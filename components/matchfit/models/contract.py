"""The one estimator contract: scikit-learn's, plus validation rows that the caller may supply."""

from collections.abc import Sequence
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
Start: TypeAlias = tuple[Rows, Rows | None, int]  # what `_fit` is given
VALIDATION_EVERY = 5  # one row in five, when a model needs validation rows and is given none


class Classifier(ClassifierMixin, BaseEstimator):
    """A model is a dataclass of annotated settings, with `_fit` and `_predict_proba`.

    It takes arrays or data frames, with blanks, and with categories as text.
    """

    needs_validation: ClassVar[bool] = False
    needs_calibration: ClassVar[bool] = True
    takes_balancing: ClassVar[bool] = True
    stored_types: ClassVar[tuple[str, ...]] = ()  # in a fitted model, and unknown to skops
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
        scores: ArrayLike | None = None,
    ) -> Self:
        """Fit on (X, y). `validation` rows are used only to stop early and to calibrate.

        `synthetic` rows are learned from too, and `balanced` weights the classes equally. Either
        shifts the prior, and the predicted probabilities are shifted back to that of `y`.
        `scores` are the numbers behind graded classes, for the models that regress.
        """
        table = self._frame(X, reset=True)
        labels = column_or_1d(y, warn=True)
        check_consistent_length(table, labels)
        check_classification_targets(labels)
        classes = np.unique(labels)
        if len(classes) < 2:
            raise InputError(f"y holds only one class, {classes[0]!r}")
        encoder = Encoder().fit(table)

        def encoded(X: Table, y: ArrayLike) -> Rows | None:
            if not len(labels := column_or_1d(y)):
                return None
            check_consistent_length(X, labels)
            codes = pd.Index(classes).get_indexer(labels)
            return encoder.transform(self._frame(X, reset=False), codes)

        rows = encoder.transform(table, np.searchsorted(classes, labels))
        rows = replace(rows, scores=None if scores is None else np.asarray(scores))
        held, made = (encoded(*part) if part else None for part in (validation, synthetic))
        self.fit_encoded([self], encoder, rows, held, made, balanced)
        self.classes_ = classes
        return self

    @classmethod
    def fit_encoded(
        cls,
        models: Sequence[Self],
        encoder: Encoder,
        rows: Rows,
        validation: Rows | None,
        synthetic: Rows | None,
        balanced: bool,
    ) -> None:
        """`fit` for models that differ only in their seed, on rows that many fits may share."""
        starts = [model._start(encoder, rows, validation, synthetic, balanced) for model in models]
        cls._fit_each(models, starts)

    @classmethod
    def _fit_each(cls, models: Sequence[Self], starts: Sequence[Start]) -> None:
        for model, start in zip(models, starts, strict=True):
            model._fit(*start)

    def _start(
        self, encoder: Encoder, rows: Rows, held: Rows | None, made: Rows | None, balanced: bool
    ) -> Start:
        for name in self._adapters():
            self.check_setting(name, getattr(self, name))
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        self.encoder_, self.classes_ = encoder, np.unique(rows.y)
        rows = self._known(rows)
        if held is not None:
            held = self._known(held)
        elif self.needs_validation:
            rows, held = _hold_out(rows, seed)
        prior = np.bincount(rows.y) / len(rows)
        if made and self.takes_balancing:
            rows = rows.with_synthetic(self._known(made))
        if balanced and self.takes_balancing:
            rows = replace(rows, weights=len(rows) / len(prior) / np.bincount(rows.y)[rows.y])
        self.shift_ = np.bincount(rows.y, rows.weights) / rows.weights.sum() / prior
        # Validation rows are weighted to the prior that the model is trained under.
        return rows, replace(held, weights=self.shift_[held.y]) if held else None, seed

    def predict_proba(self, X: Table) -> np.ndarray:
        return self.predict_encoded(self._rows(X))

    def predict_encoded(self, rows: Rows) -> np.ndarray:
        p = self._predict_proba(rows) / self.shift_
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

    def _known(self, rows: Rows) -> Rows:
        """Labels as places in `classes_`. A row of a class that is not there is left out."""
        matches = rows.y[:, None] == self.classes_
        rows, known = replace(rows, y=matches.argmax(axis=1)), matches.any(axis=1)
        return rows if known.all() else rows.take(np.flatnonzero(known))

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
