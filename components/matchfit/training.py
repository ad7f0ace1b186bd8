"""One candidate through one fold: tune, fit, and predict the held-out rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from matchfit import tuning
from matchfit.data.records import Records
from matchfit.errors import InputError
from matchfit.evaluation.metrics import loss_of
from matchfit.evaluation.permutation import shuffle_labels
from matchfit.features.history import history
from matchfit.features.preprocessing import Preprocessor, feature_names
from matchfit.models.registry import model_class
from matchfit.params import Candidate, Split, Training
from matchfit.risk_model import RiskModel
from matchfit.splits import Fold, inner_folds, study_folds


@dataclass(frozen=True)
class Recipe:
    """All that decides what a candidate learns from given records."""

    candidate: Candidate
    split: Split
    training: Training
    device: str = "auto"

    def history(self, records: Records, fold: Fold) -> pd.DataFrame:
        """Under a random split a held-out row may precede a fitted one, so it stays unseen."""
        return history(records, visible=fold.fit if self.split.by == "random" else None)

    def fit(
        self, records: Records, past: pd.DataFrame, fold: Fold, tuned: dict[str, Any], seed: int
    ) -> RiskModel:
        # A permutation or an inner fold may leave a rare class out, and so nothing to learn.
        if len(np.unique(records.y[fold.fit])) < 2:
            raise OneClassError
        classifier = model_class(self.candidate.model)(**self.candidate.settings, **tuned)
        classifier.set_params(random_state=seed)
        if "device" in classifier.get_params():
            classifier.set_params(device=self.device)
        features = feature_names(records.layout, self.candidate.drop)
        model = RiskModel(Preprocessor(records.layout, features), classifier)
        return model.fit(records, past, fold)

    def test_loss(self, records: Records, fold: Fold, tuned: dict[str, Any]) -> float:
        past = self.history(records, fold)
        try:
            model = self.fit(records, past, fold, tuned, self.training.seeds[0])
        except OneClassError:
            return np.nan
        p = model.predict_proba(records.X.iloc[fold.test], past.iloc[fold.test])
        return loss_of(self.training.metric, records.y[fold.test], p)

    def tune(
        self, records: Records, fold: Fold, journal: Path | None = None
    ) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The best settings by cross-validation inside the fold's `fit` rows, and every trial."""
        if not self.candidate.trials:
            return {}, []
        folds = inner_folds(records, fold, self.split, self.training.inner_folds)

        def losses(settings: dict[str, Any]) -> Iterator[float]:
            return (self.test_loss(records, inner, settings) for inner in folds)

        space = tuning.search_space(model_class(self.candidate.model), self.candidate.search)
        trials = tuning.sweep(losses, space, self.candidate.trials, self.training.seeds[0], journal)
        return tuning.best_settings(trials), [
            {"trial": t.number, "state": t.state.name.lower(), "loss": t.value, **t.params}
            for t in trials
        ]


class OneClassError(InputError):
    """The rows to fit hold one class."""


def run_fold(
    recipe: Recipe, records: Records, fold: Fold, number: int, journal: Path | None = None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Predictions for the validation and test rows under each seed, and a log of the fits."""
    tuned, trials = recipe.tune(records, fold, journal)
    past = recipe.history(records, fold)
    frames, diagnostics = [], {}
    for seed in recipe.training.seeds:
        model = recipe.fit(records, past, fold, tuned, seed)
        diagnostics[str(seed)] = model.classifier.diagnostics()
        for part, rows in (("validation", fold.validation), ("test", fold.test)):
            p = model.predict_proba(records.X.iloc[rows], past.iloc[rows])
            frames.append(
                _identify(records.take(rows)).assign(
                    part=part,
                    fold=number,
                    seed=seed,
                    y=records.y[rows],
                    **{f"p_{i}": column for i, column in enumerate(p.T)},
                )
            )
    flagged = model.preprocessor.unusual(records.X.iloc[fold.test]).any(axis=1)
    log = {
        "fold": number,
        "tuned": tuned,
        "trials": trials,
        "diagnostics": diagnostics,
        "unusual_test_rows": int(flagged.sum()),
    }
    return pd.concat(frames, ignore_index=True), log


def null_loss(recipe: Recipe, records: Records, draw: int) -> float:
    """The mean test loss of the whole pipeline, splits and sweeps included, on shuffled labels."""
    rng = np.random.default_rng([recipe.training.seeds[0], draw])
    records = records.relabel(next(shuffle_labels(records.keys, rng)))
    losses = pd.Series(
        recipe.test_loss(records, fold, recipe.tune(records, fold)[0])
        for fold in study_folds(records, recipe.split)
    )
    return float(losses.mean())


def _identify(records: Records) -> pd.DataFrame:
    keys = records.keys
    ids = pd.DataFrame({"row": keys.index, "athlete": keys.get("athlete")}, index=keys.index)
    if "time" in keys and pd.api.types.is_datetime64_any_dtype(keys["time"]):
        ids["date"] = keys["time"]
    return ids
