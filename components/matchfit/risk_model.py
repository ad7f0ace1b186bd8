"""One fitted object from raw columns to calibrated probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from matchfit.calibration import Calibration
from matchfit.data.records import Layout, Records
from matchfit.features.preprocessing import Preprocessor
from matchfit.models.contract import Classifier
from matchfit.splits import Fold

UNSEEN_CLASS = 1e-3  # the probability of a class that the rows of a fit did not hold


@dataclass(eq=False)
class RiskModel:
    preprocessor: Preprocessor
    classifier: Classifier

    @property
    def layout(self) -> Layout:
        return self.preprocessor.layout

    def fit(
        self,
        records: Records,
        history: pd.DataFrame,
        fold: Fold,
        synthetic: pd.DataFrame | None = None,
        balanced: bool = False,
    ) -> Self:
        """Learn from the fold's `fit` and `validation` rows; its test rows are never read.

        `synthetic` rows hold predictors, history and `@y`. They reach the classifier alone:
        preprocessing and calibration see only real rows.
        """
        X, X_held = records.X.iloc[fold.fit], records.X.iloc[fold.validation]
        past, past_held = history.iloc[fold.fit], history.iloc[fold.validation]
        y, y_held = records.y[fold.fit], records.y[fold.validation]

        features = self.preprocessor.fit(X, past).transform(X, past)
        held = self.preprocessor.transform(X_held, past_held)
        extra = None
        if synthetic is not None and len(synthetic):
            extra = self.preprocessor.transform(synthetic, synthetic), synthetic["@y"]
        self.classifier.fit(features, y, (held, y_held), extra, balanced)
        self.calibration_ = (
            Calibration.fit(self._scores(held), y_held)
            if self.classifier.needs_calibration
            else None
        )
        return self

    def predict_proba(self, X: pd.DataFrame, history: pd.DataFrame) -> np.ndarray:
        return self.from_features(self.preprocessor.transform(X, history))

    def from_features(self, features: pd.DataFrame) -> np.ndarray:
        p = self._scores(features)
        return self.calibration_(p) if self.calibration_ else p

    def _scores(self, features: pd.DataFrame) -> np.ndarray:
        p = np.full((len(features), len(self.layout.classes)), UNSEEN_CLASS)
        p[:, self.classifier.classes_] = self.classifier.predict_proba(features)
        return p / p.sum(axis=1, keepdims=True)
