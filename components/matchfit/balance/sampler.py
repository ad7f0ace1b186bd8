"""What samplers share: imbalanced-learn's contract, on tables with blanks and text."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from matchfit.errors import InputError

FEW_VALUES = 10  # A number with no more values than this is generated as a category.


@dataclass(frozen=True)
class Matrix:
    """A table as a sampler sees it. The label is the last column of `codes`."""

    numbers: np.ndarray  # (n_rows, n_continuous), standardised
    codes: np.ndarray  # (n_rows, n_discrete + 1)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def y(self) -> np.ndarray:
        return self.codes[:, -1]

    def take(self, rows: np.ndarray) -> "Matrix":
        return Matrix(self.numbers[rows], self.codes[rows])

    @staticmethod
    def stack(parts: "list[Matrix]") -> "Matrix":
        return Matrix(np.vstack([p.numbers for p in parts]), np.vstack([p.codes for p in parts]))


class Schema:
    """Turns a frame into a `Matrix`, and a generated `Matrix` into rows like the frame's."""

    def __init__(self, X: pd.DataFrame, classes: np.ndarray) -> None:
        self.columns, self.dtypes, self.classes = X.columns, list(X.dtypes), classes
        self.continuous = np.flatnonzero([pd.api.types.is_numeric_dtype(t) for t in self.dtypes])
        ordered = np.sort(self._numbers(X).T)
        self.continuous = self.continuous[(ordered[:, 1:] > ordered[:, :-1]).sum(1) >= FEW_VALUES]
        # In a discrete column a blank is one more value.
        discrete = np.setdiff1d(np.arange(X.shape[1]), self.continuous)
        self.values = {int(i): pd.Index(X.iloc[:, i].unique()) for i in discrete}
        numbers = self._numbers(X)
        if np.isinf(numbers).any():
            raise InputError("X contains infinity; use NaN for a missing value")
        self.mean, self.spread = np.nanmean(numbers, axis=0), np.nanstd(numbers, axis=0)
        self.low, self.high = np.nanmin(numbers, axis=0), np.nanmax(numbers, axis=0)
        self.whole = ~(numbers % 1 > 0).any(axis=0)
        self.cardinalities = [*map(len, self.values.values()), len(classes)]

    def encode(self, X: pd.DataFrame, y: np.ndarray, rng: np.random.Generator) -> Matrix:
        """A blank number takes a random value of its class. A median would be a false mode."""
        numbers = (self._numbers(X) - self.mean) / self.spread
        labels = pd.Index(self.classes).get_indexer(y)
        for i in np.flatnonzero(np.isnan(numbers).any(axis=0)):
            column = numbers[:, i]
            blank = np.isnan(column)
            for label in np.unique(labels[blank]):
                known, holes = column[~blank & (labels == label)], blank & (labels == label)
                column[holes] = rng.choice(known, holes.sum()) if len(known) else 0
        codes = [values.get_indexer(X.iloc[:, i]) for i, values in self.values.items()]
        return Matrix(numbers, np.column_stack([*codes, labels])).take(labels >= 0)

    def possible(self, rows: Matrix) -> Matrix:
        """Within the range of the real rows, and whole where those are."""
        return Matrix((self._in_units(rows) - self.mean) / self.spread, rows.codes)

    def decode(self, rows: Matrix) -> pd.DataFrame:
        texts = {i: v[c] for (i, v), c in zip(self.values.items(), rows.codes.T, strict=False)}
        parts = [pd.DataFrame(self._in_units(rows), columns=self.continuous), pd.DataFrame(texts)]
        table = pd.concat(parts, axis=1).sort_index(axis=1)
        for i, (dtype, wanted) in enumerate(zip(table.dtypes, self.dtypes, strict=True)):
            if dtype != wanted:
                table[i] = table[i].astype(wanted)
        return table.set_axis(self.columns, axis=1)

    def _in_units(self, rows: Matrix) -> np.ndarray:
        numbers = (rows.numbers * self.spread + self.mean).clip(self.low, self.high)
        return np.where(self.whole, numbers.round(), numbers)

    def _numbers(self, X: pd.DataFrame) -> np.ndarray:
        return X.iloc[:, self.continuous].to_numpy("float64", na_value=np.nan)


class Sampler(BaseEstimator):
    """Raises every class to the count of the largest. A subclass supplies `_generate`."""

    random_state: int | None

    def _generate(
        self, real: Matrix, wanted: np.ndarray, validation: Matrix | None, rng: np.random.Generator
    ) -> Matrix:
        """`wanted[c]` new rows of each class c."""
        raise NotImplementedError

    def fit_resample(
        self, X: Any, y: ArrayLike, validation: tuple[Any, ArrayLike] | None = None
    ) -> tuple[Any, Any]:
        """The real rows, unchanged and first, then the new ones, in the types of `X` and `y`."""
        X_new, y_new = self.synthesize(X, y, validation)
        X_all = pd.concat([pd.DataFrame(X), X_new], ignore_index=True)
        y_all = np.concatenate([column_or_1d(y), y_new])
        return (
            X_all if isinstance(X, pd.DataFrame) else X_all.to_numpy(),
            pd.Series(y_all, name=y.name, dtype=y.dtype) if isinstance(y, pd.Series) else y_all,
        )

    def fit(self, X: Any, y: ArrayLike) -> "Sampler":
        """As in imbalanced-learn, this only checks the input and counts the rows to make."""
        labels = column_or_1d(y)
        check_consistent_length(X, labels)
        check_classification_targets(labels)
        classes, counts = np.unique(labels, return_counts=True)
        if len(classes) < 2:
            raise InputError(f"y must hold at least two classes, got {classes.tolist()}")
        self.sampling_strategy_ = dict(
            zip(classes.tolist(), (counts.max() - counts).tolist(), strict=True)
        )
        self.schema_ = Schema(pd.DataFrame(X), classes)
        return self

    def synthesize(
        self, X: Any, y: ArrayLike, validation: tuple[Any, ArrayLike] | None = None
    ) -> tuple[pd.DataFrame, np.ndarray]:
        """Only the new rows."""
        schema = self.fit(X, y).schema_
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

        def encode(X: Any, y: ArrayLike) -> Matrix:
            return schema.encode(pd.DataFrame(X), column_or_1d(y), rng)

        real, wanted = encode(X, y), np.array(list(self.sampling_strategy_.values()))
        rows = real.take(np.arange(0))
        if wanted.any():
            rows = self._generate(real, wanted, encode(*validation) if validation else None, rng)
        return schema.decode(rows), schema.classes[rows.y]
