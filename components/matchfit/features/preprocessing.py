"""The paper's preprocessing (Eq. 4-10), learned from the rows of one fit."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from matchfit.data.records import Layout
from matchfit.errors import InputError, suggest
from matchfit.features import indicators


def feature_names(layout: Layout, drop: list[str]) -> list[str]:
    """The predictors and indicators that a candidate's model is given."""
    derived = indicators.available(layout.columns)
    if clash := set(derived) & set(layout.predictors):
        raise InputError(
            f"The data has a column {min(clash)!r}, which is the name of an indicator. Rename it, "
            "or list it in params.yaml under data.columns.ignore."
        )
    names = layout.numeric + derived + layout.categorical
    for name in drop:
        if name not in names:
            raise InputError(f"params.yaml: cannot drop {name!r}. {suggest(name, names)}")
    if set(names) <= set(drop):
        raise InputError("params.yaml: a candidate drops every feature.")
    return [name for name in names if name not in drop]


def fill_values(values: np.ndarray) -> np.ndarray:
    """Each column's median (Eq. 4), or 0 for a column with no value at all."""
    return np.nanmedian(np.where(np.isnan(values).all(axis=0), 0, values), axis=0)


@dataclass(eq=False)
class Preprocessor:
    """Raw predictors to features: limits, medians, the five indicators, then min-max.

    Categories pass through as text; each model encodes them in its own way.
    """

    layout: Layout
    features: list[str]

    def fit(self, X: pd.DataFrame, history: pd.DataFrame) -> Self:
        values = self._possible(X)
        self.medians_ = fill_values(values)
        values = np.where(np.isnan(values), self.medians_, values)
        q1, q3 = np.quantile(values, [0.25, 0.75], axis=0)
        self.fences_ = np.stack([q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1)])  # Eq. 6-8
        self.raw_range_ = _range(values)
        self.range_ = _range(self._with_indicators(values, history))
        return self

    def transform(self, X: pd.DataFrame, history: pd.DataFrame) -> pd.DataFrame:
        values = self._possible(X)
        values = np.where(np.isnan(values), self.medians_, values)
        scaled = _scale(self._with_indicators(values, history), self.range_)
        names = self.layout.numeric + indicators.available(self.layout.columns)
        table = pd.DataFrame(scaled, index=X.index, columns=names)
        return pd.concat([table, X[self.layout.categorical]], axis=1)[self.features]

    def unusual(self, X: pd.DataFrame) -> pd.DataFrame:
        """Cells beyond the IQR limits. They are flagged and kept: extremes carry the signal."""
        numbers = X[self.layout.numeric]
        return (numbers < self.fences_[0]) | (numbers > self.fences_[1])

    def _possible(self, X: pd.DataFrame) -> np.ndarray:
        """Numbers, with the physically impossible ones moved to the nearest limit."""
        values = X[self.layout.numeric].to_numpy("float64", copy=True)
        for column, (low, high) in self.layout.columns.limits.items():
            i = self.layout.numeric.index(column)
            values[:, i] = np.clip(values[:, i], low, high)
        return values

    def _with_indicators(self, values: np.ndarray, history: pd.DataFrame) -> np.ndarray:
        at = {role: self.layout.numeric.index(c) for role, c in self.layout.columns.roles if c}
        raw = {role: values[:, i] for role, i in at.items()}
        scaled = {role: _scale(values[:, i], self.raw_range_[:, i]) for role, i in at.items()}
        # A floor tied to the column's own range guards a ratio in any unit.
        divisor = {r: np.maximum(values[:, i], self.raw_range_[1, i] / 100) for r, i in at.items()}
        injuries = history["earlier_injuries"].to_numpy()
        derived = [
            indicators.indicator(name, raw, scaled, divisor, injuries)
            for name in indicators.available(self.layout.columns)
        ]
        return np.column_stack([values, *derived])


def _range(values: np.ndarray) -> np.ndarray:
    """Each column's minimum and span, (2, n_columns). A constant column has span 1."""
    span = np.ptp(values, axis=0)
    return np.stack([values.min(axis=0), np.where(span > 0, span, 1)])


def _scale(values: np.ndarray, range_: np.ndarray) -> np.ndarray:
    return (values - range_[0]) / range_[1]  # Eq. 10
