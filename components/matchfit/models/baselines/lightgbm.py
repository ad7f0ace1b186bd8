"""Gradient-boosted trees from LightGBM."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from matchfit.models.baselines.lightgbm_library import load_lightgbm
from matchfit.models.contract import Classifier
from matchfit.models.encoding import Rows

lightgbm = load_lightgbm()
# Without its filter of columns, the bins do not depend on a trial's `min_child_samples`.
BINNING = {"max_bin": 63, "feature_pre_filter": False, "data_random_seed": 0, "verbosity": -1}


@dataclass(repr=False, eq=False, kw_only=True)
class LightGBMClassifier(Classifier):
    """Gradient-boosted trees, grown leaf by leaf.

    Args:
        max_rounds: The most rounds of boosting.
        patience: Boosting stops after this many rounds without a better validation loss.
        learning_rate: The weight of each new tree.
        num_leaves: The most leaves in a tree.
        min_child_samples: The fewest rows in a leaf.
        feature_fraction: The share of columns that each tree may use.
        reg_lambda: The ridge penalty on the leaves' values.
        random_state: The seed.

    Example:
        >>> from sklearn.datasets import load_wine
        >>> X, y = load_wine(return_X_y=True)
        >>> model = LightGBMClassifier(max_rounds=20, random_state=0).fit(X, y)
        >>> model.predict_proba(X).shape
        (178, 3)
    """

    max_rounds: PositiveInt = 1000
    patience: PositiveInt = 20
    learning_rate: PositiveFloat = 0.05
    num_leaves: Annotated[int, Field(ge=2, le=4096)] = 15
    min_child_samples: PositiveInt = 20
    feature_fraction: Annotated[float, Field(gt=0, le=1)] = 0.8
    reg_lambda: NonNegativeFloat = 1.0
    random_state: int | None = None

    needs_validation = True

    def _fit(self, rows: Rows, validation: Rows | None, seed: int) -> None:
        params = {
            "objective": "multiclass",
            "num_class": len(self.classes_),
            "learning_rate": self.learning_rate,
            "num_leaves": self.num_leaves,
            "min_child_samples": self.min_child_samples,
            "feature_fraction": self.feature_fraction,
            "reg_lambda": self.reg_lambda,
            **BINNING,
            "seed": seed,
            # Left to itself, LightGBM picks a histogram layout by timing both.
            "force_col_wise": True,
            "deterministic": True,
        }
        train = _binned(rows)
        curves: dict[str, Any] = {}
        stopping: dict[str, Any] = {}
        if validation:
            stopping["valid_sets"] = [_binned(validation, like=train)]
            stopping["callbacks"] = [
                lightgbm.early_stopping(self.patience, verbose=False),
                lightgbm.record_evaluation(curves),
            ]
        self.booster_ = lightgbm.train(params, train, self.max_rounds, **stopping)
        losses = curves["valid_0"]["multi_logloss"] if validation else []
        self.diagnostics_ = {"validation_loss": [float(loss) for loss in losses]}

    def _predict_proba(self, rows: Rows) -> np.ndarray:
        return np.asarray(self.booster_.predict(_matrix(rows)))


def _binned(rows: Rows, like: Any = None) -> Any:
    """A LightGBM `Dataset`, which trials on the same rows, labels and weights share.

    Validation rows take the bins of the training set that they are `like`.
    """
    key = like, rows.y.tobytes(), rows.weights.tobytes()
    if rows.cache.get("binned_for") != key:
        X = _matrix(rows)
        categories = list(range(rows.numbers.shape[1], X.shape[1]))
        rows.cache["binned"] = lightgbm.Dataset(
            X, rows.y, like, rows.weights, categorical_feature=categories, params=BINNING
        )
        rows.cache["binned_for"] = key
    return rows.cache["binned"]


def _matrix(rows: Rows) -> np.ndarray:
    return np.hstack([rows.numbers, rows.codes])
