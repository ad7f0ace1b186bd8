"""Records: a flat table with one labelled row per session."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from matchfit.params import Columns


@dataclass(frozen=True)
class Records:
    """Predictors apart from ids and label, so that no model is handed the latter.

    Both frames are indexed by `row`, the 0-based data row of the input file.
    """

    X: pd.DataFrame  # floats, and text for categories
    keys: pd.DataFrame  # y (class index; NaN if unknown) and, where named, athlete and time
    layout: "Layout"

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def y(self) -> np.ndarray:
        return self.keys["y"].to_numpy()

    @property
    def n_classes(self) -> int:
        return len(self.layout.classes)

    def take(self, positions: np.ndarray) -> Self:
        return replace(self, X=self.X.iloc[positions], keys=self.keys.iloc[positions])

    def relabel(self, y: np.ndarray) -> Self:
        return replace(self, keys=self.keys.assign(y=y))

    def repeats(self) -> np.ndarray:
        """Rows equal to an earlier one in ids, predictors and label (Eq. 5)."""
        return pd.concat([self.keys, self.X], axis=1, ignore_index=True).duplicated().to_numpy()


@dataclass(frozen=True)
class Layout:
    """What a study's file turned out to hold. New rows are read against it."""

    columns: Columns
    numeric: list[str]
    categorical: list[str]
    classes: list[str]  # from healthy to injured
    headers: dict[str, str]  # each column's name as the file wrote it

    @property
    def predictors(self) -> list[str]:
        return self.numeric + self.categorical

    def numbers(self, X: pd.DataFrame) -> np.ndarray:
        """The numeric predictors, with physically impossible values moved to the nearest limit."""
        values = X[self.numeric].to_numpy("float64", copy=True)
        for column, (low, high) in self.columns.limits.items():
            i = self.numeric.index(column)
            values[:, i] = np.clip(values[:, i], low, high)
        return values
