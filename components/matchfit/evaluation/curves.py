"""Curves for the injured class, and the confusion matrix, from a candidate's test predictions."""

import numpy as np
import pandas as pd
from sklearn import metrics

from matchfit.evaluation.metrics import Scorer
from matchfit.evaluation.predictions import arrays, mean_defined, runs

GRID = np.linspace(0, 1, 201)
CALIBRATION_BINS = 10


def roc(
    predictions: pd.DataFrame, c: int = -1, part: str = "test"
) -> tuple[np.ndarray, np.ndarray]:
    """True-positive rate over false-positive rate, averaged over folds like the AUC."""
    curves = [metrics.roc_curve(y, p)[:2] for y, p in _two_class_runs(predictions, c, part)]
    x, y = _averaged([np.interp(GRID, *curve) for curve in curves])
    return np.r_[0, x], np.r_[0, y]


def precision_recall(
    predictions: pd.DataFrame, part: str = "test"
) -> tuple[np.ndarray, np.ndarray]:
    """Precision at the first threshold to reach each recall: steps, never a trapezoid."""
    curves = []
    for y, p in _two_class_runs(predictions, -1, part):
        precision, recall, _ = (part[-2::-1] for part in metrics.precision_recall_curve(y, p))
        curves.append(precision[np.searchsorted(recall, np.maximum(GRID, 1e-9))])
    return _averaged(curves)


def calibration(predictions: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Observed over predicted risk, in ten bins of equally many rows."""
    y, p = arrays(predictions[predictions["part"] == "test"])
    table = pd.DataFrame({"predicted": p[:, -1], "observed": y == p.shape[1] - 1})
    bins = np.ceil(table["predicted"].rank(pct=True) * CALIBRATION_BINS)
    means = table.groupby(bins).mean()
    return means["predicted"].to_numpy(), means["observed"].to_numpy()


def net_benefit(predictions: pd.DataFrame, thresholds: np.ndarray) -> np.ndarray:
    """The decision curve: true alerts less false ones at the threshold's odds, per row."""
    y, p = arrays(predictions[predictions["part"] == "test"])
    ones = np.ones((1, len(y)))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.array([Scorer(y, p, t).decisions(ones)["net_benefit"][0] for t in thresholds])


def confusion(predictions: pd.DataFrame) -> np.ndarray:
    """Test rows by true class (down) and most probable class (across), each counted once."""
    test = predictions[predictions["part"] == "test"]
    y, p = arrays(test)
    counts = metrics.confusion_matrix(y, p.argmax(axis=1), labels=range(p.shape[1]))
    return counts * test["row"].nunique() / len(test)


def _two_class_runs(
    predictions: pd.DataFrame, c: int, part: str
) -> list[tuple[np.ndarray, np.ndarray]]:
    pairs = [(y == c % p.shape[1], p[:, c]) for y, p in map(arrays, runs(predictions, part))]
    return [(injured, risk) for injured, risk in pairs if 0 < injured.mean() < 1]


def _averaged(curves: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    return GRID, mean_defined(np.reshape(curves, (-1, len(GRID))))
