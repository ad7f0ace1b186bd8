"""A fold's rows, ready to learn from. A candidate's trials, seeds and variants share them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from matchfit.dataset.dataset import Dataset
from matchfit.dataset.splits import Fold
from matchfit.evaluation.results import PreparationLog
from matchfit.models.encoding import Encoder, Rows, athlete_digests
from matchfit.training.preprocessing import Preprocessor


class Labelled(NamedTuple):
    features: pd.DataFrame
    y: np.ndarray


@dataclass
class _Encoded:
    encoder: Encoder | None = None
    parts: dict[str, Rows] = field(default_factory=dict)


@dataclass(frozen=True)
class PreparedFold:
    dataset: Dataset
    fold: Fold
    preprocessor: Preprocessor
    features: pd.DataFrame  # of every row of the dataset
    synthetic: Labelled | None
    log: PreparationLog
    blocks: list["PreparedFold"] = field(default_factory=list, init=False)  # once cross-fitted
    tuning_folds: list["PreparedFold"] = field(default_factory=list, init=False)  # once tuned
    _encoded: _Encoded = field(default_factory=_Encoded, init=False)

    @property
    def encoder(self) -> Encoder:
        if not self._encoded.encoder:
            self._encoded.encoder = Encoder().fit(self._features_of("fit"))
        return self._encoded.encoder

    def rows(self, part: str) -> Rows:
        """The `fit`, `validation` or `test` rows. They are encoded once, for all fits."""
        parts = self._encoded.parts
        if part not in parts:
            encoded = self.encoder.transform(self._features_of(part))
            parts[part] = replace(encoded, athletes=self._athletes_of(part))
        horizon = self.dataset.schema.data.label_days
        times = self._key_of("time", part) if horizon > 1 else None
        return replace(
            parts[part],
            y=self._labels_of(part),
            scores=self._key_of("score", part),
            onsets=self._key_of("onset", part),
            horizon=horizon,
            days=None if times is None else times.astype("datetime64[D]").astype("int64"),
        )

    @property
    def validation_rows(self) -> Rows | None:
        """The rows that stop the training and calibrate."""
        return self.rows("validation")

    @cached_property
    def synthetic_rows(self) -> Rows | None:
        return self.encoder.transform(*self.synthetic) if self.synthetic else None

    @property
    def n_synthetic(self) -> int:
        return len(self.synthetic.y) if self.synthetic else 0

    @property
    def one_class(self) -> bool:
        """A permutation or an inner fold may leave a rare class out, and so nothing to learn."""
        return len(np.unique(self.dataset.y[self.fold.fit])) < 2

    def with_labels(self, dataset: Dataset) -> Self:
        """For the same rows with other labels, if no step of the preparation read them."""
        relabelled = replace(self, dataset=dataset)
        object.__setattr__(relabelled, "_encoded", self._encoded)
        return relabelled

    def with_rows(self, fit: np.ndarray, synthetic: np.ndarray) -> Self:
        """With other real rows to fit, and these of the synthetic ones."""
        kept = None
        if self.synthetic:
            kept = Labelled(self.synthetic.features.iloc[synthetic], self.synthetic.y[synthetic])
        return replace(self, fold=replace(self.fold, fit=fit), synthetic=kept)

    def _features_of(self, part: str) -> pd.DataFrame:
        return self.features.iloc[getattr(self.fold, part)]

    def _key_of(self, key: str, part: str) -> np.ndarray | None:
        keys = self.dataset.keys
        return keys[key].to_numpy()[getattr(self.fold, part)] if key in keys else None

    def _athletes_of(self, part: str) -> np.ndarray | None:
        keys = self.dataset.keys
        if "athlete" not in keys:
            return None
        return athlete_digests(keys["athlete"].iloc[getattr(self.fold, part)])

    def _labels_of(self, part: str) -> np.ndarray:
        return self.dataset.y[getattr(self.fold, part)]
