"""Tests that fit a candidate again and again: on permuted labels, and on bootstrap samples."""

from typing import Any

import numpy as np
import pandas as pd

from matchfit.cohort import permuted
from matchfit.data.records import Records
from matchfit.evaluation.metrics import as_loss, loss_of
from matchfit.lessons import Lesson
from matchfit.splits import study_folds
from matchfit.training import Recipe


def mean_scores(recipe: Recipe, records: Records) -> dict[str, float]:
    """The whole pipeline, splits and sweeps included: its metric, ROC AUC and average precision."""
    metrics = list(dict.fromkeys([recipe.training.metric, "roc_auc", "average_precision"]))
    folds = [
        recipe.test_scores(lesson, recipe.tune(lesson)[0])
        for lesson in recipe.lessons(records, study_folds(records, recipe.split))
        if not lesson.one_class
    ]
    return {
        metric: as_loss(metric, pd.Series([loss_of(metric, *f) for f in folds], dtype=float).mean())
        for metric in metrics
    }


def null_scores(recipe: Recipe, records: Records, draw: int) -> dict[str, float]:
    rng = np.random.default_rng([recipe.training.seeds[0], draw])
    return mean_scores(recipe, permuted(records, rng))


def bias_variance(recipe: Recipe, lesson: Lesson, tuned: dict[str, Any]) -> dict[str, float]:
    """The 0-1 loss on the test rows over bootstrap refits of the classifier.

    Bias is the error of each row's modal prediction, and variance the disagreement with it. Real
    rows are drawn within their class, so that every refit has every class.
    """
    rng = np.random.default_rng(recipe.seeds[0])
    fit, y = lesson.fold.fit, lesson.records.y
    classes = [fit[y[fit] == c] for c in np.unique(y[fit])]
    called = []
    for _ in range(recipe.candidate.bias_variance):
        real = np.concatenate([rng.choice(own, len(own)) for own in classes])
        made = rng.integers(max(lesson.n_synthetic, 1), size=lesson.n_synthetic)
        called.append(recipe.test_scores(lesson.taught(real, made), tuned)[1].argmax(axis=1))
    return decompose(y[lesson.fold.test], np.array(called))


def decompose(y: np.ndarray, called: np.ndarray) -> dict[str, float]:
    """`called` is (n_refits, n_rows)."""
    modal = np.array([np.bincount(column).argmax() for column in called.T])
    return {
        "refits": len(called),
        "loss": float((called != y).mean()),
        "bias": float((modal != y).mean()),
        "variance": float((called != modal).mean()),
    }
