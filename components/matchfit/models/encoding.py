"""Any table to the arrays that models work on."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

FARTHEST = 1e4  # standard deviations; keeps a wild cell from overflowing float32 arithmetic
NO_ATHLETE = 0  # the digest of a row that names nobody


@dataclass(frozen=True)
class Rows:
    """A table as models see it."""

    numbers: np.ndarray  # (n_rows, n_numbers), standardised, no blanks
    codes: np.ndarray  # (n_rows, n_categories); 0 is blank or out of vocabulary (Eq. 9)
    cardinalities: list[int]  # per category column, counting code 0
    y: np.ndarray  # (n_rows,) class indices; zeros when predicting
    weights: np.ndarray  # (n_rows,) each row's part in the loss
    real: np.ndarray  # (n_rows,) False for a synthetic row
    scores: np.ndarray | None = None  # (n_rows,) the numbers behind graded classes
    athletes: np.ndarray | None = None  # (n_rows,) from `athlete_digests`
    # Where labels look `horizon` days ahead: (n_rows,) whether an injury begins on the first.
    onsets: np.ndarray | None = None
    horizon: int = 1
    days: np.ndarray | None = None  # (n_rows,) whole numbers, if the horizon is longer than 1
    # What was worked out from `numbers` and `codes`. Rows that differ only in labels share it.
    cache: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, positions: np.ndarray) -> "Rows":
        arrays = {
            name: value[positions]
            for name, value in vars(self).items()
            if isinstance(value, np.ndarray)
        }
        return replace(self, cache={}, **arrays)

    def with_synthetic(self, other: "Rows") -> "Rows":
        return Rows(
            numbers=np.vstack([self.numbers, other.numbers]),
            codes=np.vstack([self.codes, other.codes]),
            cardinalities=self.cardinalities,
            y=np.concatenate([self.y, other.y]),
            weights=np.concatenate([self.weights, other.weights]),
            real=np.concatenate([self.real, np.zeros(len(other), bool)]),
        )

    def one_hot(self) -> np.ndarray:
        """A flag per known category; an unknown category sets none."""
        flags = [self.codes[:, [i]] == np.arange(1, n) for i, n in enumerate(self.cardinalities)]
        return np.hstack([np.empty((len(self), 0), bool), *flags])

    def dense(self) -> np.ndarray:
        """The numbers, then the one-hot categories: (n_rows, n_numbers + n_flags)."""
        if "dense" not in self.cache:
            flags = self.one_hot()
            self.cache["dense"] = np.hstack([self.numbers, flags]) if flags.size else self.numbers
        return self.cache["dense"]


class Encoder:
    """Medians, means, spreads and vocabularies. Columns that are not numbers are categories."""

    def fit(self, X: pd.DataFrame) -> Self:
        self.numeric_ = np.array([pd.api.types.is_numeric_dtype(dtype) for dtype in X.dtypes])
        self.number_names_ = [str(name) for name in X.columns[self.numeric_]]
        self.text_names_ = [str(name) for name in X.columns[~self.numeric_]]
        values = self._numbers(X)
        self.medians_ = fill_values(values)
        values = self._filled(values)
        self.means_ = values.mean(axis=0)
        self.spreads_ = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1)
        self.vocabularies_ = [sorted(text.dropna().unique()) for text in self._texts(X)]
        return self

    def transform(self, X: pd.DataFrame, y: np.ndarray | None = None) -> Rows:
        return self.encode(self._numbers(X), [text.tolist() for text in self._texts(X)], y)

    def encode(self, X: np.ndarray, texts: list[list[Any]], y: np.ndarray | None = None) -> Rows:
        """From a table's numbers, and its columns of text."""
        values = self._filled(X) - self.means_
        values /= self.spreads_
        codes = np.empty((len(X), len(self.vocabularies_)), "int64")
        for i, (text, words) in enumerate(zip(texts, self.vocabularies_, strict=True)):
            known = {word: code for code, word in enumerate(words, start=1)}
            found = {word: known.get(word) or known.get(concealed(word), 0) for word in set(text)}
            codes[:, i] = [found[word] for word in text]
        return Rows(
            numbers=values.clip(-FARTHEST, FARTHEST, out=values),
            codes=codes,
            cardinalities=[len(words) + 1 for words in self.vocabularies_],
            y=np.zeros(len(X), "int64") if y is None else y,
            weights=np.ones(len(X)),
            real=np.ones(len(X), bool),
        )

    def _numbers(self, X: pd.DataFrame) -> np.ndarray:
        values = X.iloc[:, self.numeric_].to_numpy("float64", na_value=np.nan)
        if np.isinf(values).any():
            raise ValueError("X contains infinity; use NaN for a missing value")
        return values

    def _filled(self, values: np.ndarray) -> np.ndarray:
        blank = np.isnan(values)
        return np.where(blank, self.medians_, values) if blank.any() else values

    def _texts(self, X: pd.DataFrame) -> list[pd.Series]:
        return [X.iloc[:, i].astype("str") for i in np.flatnonzero(~self.numeric_)]


def concealed(word: Any) -> str:
    """What a saved model keeps of a category, which may be a name: enough to know it again."""
    return "#" + hashlib.sha256(str(word).encode()).hexdigest()[:16]


def athlete_digests(names: pd.Series) -> np.ndarray:
    """A number for each name, by which a model can know an athlete again without holding it."""
    codes, distinct = pd.factorize(names)
    digests = [int(concealed(name)[1:], 16) for name in distinct]
    return np.array([*digests, NO_ATHLETE], "uint64")[codes]


def fill_values(values: np.ndarray) -> np.ndarray:
    """Each column's median (Eq. 4), or 0 for a column with no value at all."""
    # Sorting is faster than `np.nanmedian`: see benchmarks/hand_written.py.
    ordered = np.sort(values.T)  # Blanks go last.
    n_known = (~np.isnan(ordered)).sum(axis=1)
    columns = np.arange(len(ordered))
    lower = ordered[columns, (n_known - 1) // 2]
    upper = ordered[columns, n_known // 2]
    return np.nan_to_num((lower + upper) / 2)
