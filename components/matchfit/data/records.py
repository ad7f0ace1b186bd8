"""Records: the labelled rows of a study, whatever kind of data they were made from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from matchfit.data.diary import Diary
from matchfit.data.params import ClubData, Columns, IndicatorData
from matchfit.errors import InputError, suggest


def positions(table: pd.DataFrame, columns: list[str]) -> list[int]:
    """Several times faster than pandas' own look-up, which one record would wait for."""
    places = {name: i for i, name in enumerate(table.columns.tolist())}
    return [places[name] for name in columns]


@dataclass(frozen=True)
class Records:
    """Predictors apart from ids and label, so that no model is handed the latter.

    Both frames are indexed by `row`, the 0-based data row of the input file or, for a club, of its
    calendar. A club's keys also hold `injury`, the onset in the horizon or -1, and
    those of indicators hold the `score` behind the grade.
    """

    X: pd.DataFrame  # floats, and text for categories
    keys: pd.DataFrame  # y (class index; NaN if unknown) and, where named, athlete and time
    layout: "Layout"
    diary: Diary | None = None  # of a club, from which its labels can be made anew

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def y(self) -> np.ndarray:
        return self.keys["y"].to_numpy()

    @property
    def n_classes(self) -> int:
        return len(self.layout.classes)

    def take(self, positions: np.ndarray) -> Self:
        return replace(self, X=self.X.iloc[positions], keys=self.keys.iloc[positions])

    def only(self, features: list[str]) -> Self:
        """With just these feature sets and predictors; with all, if none is named."""
        if not features:
            return self
        layout = self.layout
        if not layout.sets:
            raise InputError("params.yaml: records have no sets of features. Use drop instead.")
        known = {column: [column] for column in layout.predictors} | layout.sets
        for name in features:
            if name not in known:
                choices = suggest(name, layout.sets)
                raise InputError(f"params.yaml: there are no features {name!r}. {choices}")
        kept = {column for name in features for column in known[name]}
        layout = replace(
            layout,
            numeric=[column for column in layout.numeric if column in kept],
            categorical=[column for column in layout.categorical if column in kept],
        )
        return replace(self, X=self.X[layout.predictors], layout=layout)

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
    sets: dict[str, list[str]] = field(default_factory=dict)  # named groups of predictors
    reach: float = 0  # how long after a row's time its label is settled
    club: ClubData | None = None  # how a club's tables became these predictors
    indicators: IndicatorData | None = None  # or how marks did

    @property
    def predictors(self) -> list[str]:
        return self.numeric + self.categorical

    def numbers(self, X: pd.DataFrame) -> np.ndarray:
        """The numeric predictors, with physically impossible values moved to the nearest limit."""
        values = X.take(positions(X, self.numeric), axis=1).to_numpy("float64", copy=True)
        for column, (low, high) in self.columns.limits.items():
            i = self.numeric.index(column)
            values[:, i] = np.clip(values[:, i], low, high)
        return values
