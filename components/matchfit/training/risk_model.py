"""One fitted object from raw columns to calibrated probabilities."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from matchfit.dataset.history import ATHLETE
from matchfit.dataset.schema import Schema
from matchfit.dataset.splits import LEAST_EVENTS
from matchfit.models.baselines.scores import ScoreClassifier
from matchfit.models.contract import Classifier
from matchfit.models.encoding import Rows, athlete_digests, concealed
from matchfit.models.hazard.classifier import HazardClassifier
from matchfit.training.calibration import Calibration
from matchfit.training.forecast import Forecast
from matchfit.training.preprocessing import Preprocessor

ROWS_AT_ONCE = 2048  # whose features stay in the processor's cache
UNSEEN_CLASS = 1e-3  # the probability of a class that the rows of a fit did not hold
INTERVAL_LEVEL = 0.9


@dataclass(eq=False)
class RiskModel:
    preprocessor: Preprocessor
    classifier: Classifier
    calibration: Calibration | None = None
    forecast: Forecast | None = None
    base_rate: float | None = None  # the last class's share of the rows that it learned from
    load_adds: bool = False  # whether a club's gate found that load adds to knowing the athletes

    @property
    def schema(self) -> Schema:
        return self.preprocessor.schema

    @property
    def has_intervals(self) -> bool:
        """Only `hazard` has any, and only once it has seen a row of the last class."""
        classifier = self.classifier
        has_last_class = classifier.classes_[-1] == len(self.schema.classes) - 1
        return isinstance(classifier, HazardClassifier) and bool(has_last_class)

    def calibrate(self, p: np.ndarray, y: np.ndarray, events: int) -> None:
        """On probabilities for real rows that were held out, if those hold enough `events` of the
        rarest class. A few athletes who happened to stay fit would else drive every risk to 0."""
        if self.classifier.needs_calibration and events >= LEAST_EVENTS:
            self.calibration = Calibration.fit(p, y)

    def validate(self, rows: Rows, events: int) -> None:
        """Calibrate on validation rows and, for graded classes, learn to read the score off."""
        self.calibrate(self._uncalibrated(rows), rows.y, events)
        if rows.scores is not None:
            self.forecast = Forecast.fit(self._readings(rows), rows.scores)

    def conceal_categories(self) -> None:
        """Keep digests in place of the values of text columns. No prediction changes."""
        encoder = self.classifier.encoder_
        encoder.vocabularies_ = [[*map(concealed, words)] for words in encoder.vocabularies_]
        modes = self.preprocessor.modes_
        self.preprocessor.modes_ = {name: word and concealed(word) for name, word in modes.items()}

    def encode(self, X: pd.DataFrame, history: pd.DataFrame) -> Rows:
        rows = self.classifier.encoder_.encode(*self.preprocessor.arrays(X, history))
        if ATHLETE not in history:
            return rows
        return replace(rows, athletes=athlete_digests(history[ATHLETE]))

    def predict_proba(self, X: pd.DataFrame, history: pd.DataFrame) -> np.ndarray:
        if len(X) <= ROWS_AT_ONCE:
            return self.from_rows(self.encode(X, history))
        parts = (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(X), ROWS_AT_ONCE))
        return np.vstack([self.predict_proba(X.iloc[part], history.iloc[part]) for part in parts])

    def risk_interval(
        self, X: pd.DataFrame, history: pd.DataFrame, level: float = INTERVAL_LEVEL
    ) -> np.ndarray | None:
        """The credible interval of each row's risk, as (n_rows, 2), if the model has one."""
        if not self.has_intervals:
            return None
        return self.classifier.interval_encoded(self.encode(X, history), level)

    def from_rows(self, rows: Rows) -> np.ndarray:
        p = self._uncalibrated(rows)
        return self.calibration(p) if self.calibration else p

    def scores(self, rows: Rows) -> pd.DataFrame:
        """`score_hat`, `low` and `high`; no columns unless the classes are grades."""
        return self.forecast(self._readings(rows)) if self.forecast else pd.DataFrame()

    def _readings(self, rows: Rows) -> np.ndarray:
        if isinstance(self.classifier, ScoreClassifier):
            return self.classifier.score_encoded(rows)
        return self._uncalibrated(rows)

    def _uncalibrated(self, rows: Rows) -> np.ndarray:
        p = np.full((len(rows), len(self.schema.classes)), UNSEEN_CLASS)
        p[:, self.classifier.classes_] = self.classifier.predict_encoded(rows)
        return p / p.sum(axis=1, keepdims=True)
