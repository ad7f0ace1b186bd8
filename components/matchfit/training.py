"""One candidate through one fold: tune, fit, and predict the held-out rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from matchfit import tuning
from matchfit.augmenting import augment, synthesize
from matchfit.balance.smote import SMOTESampler
from matchfit.data.records import Records
from matchfit.evaluation.metrics import loss_of
from matchfit.evaluation.permutation import shuffle_labels
from matchfit.features.history import fold_history
from matchfit.features.preprocessing import Preprocessor, feature_names
from matchfit.models.registry import model_class
from matchfit.params import CTGAN, Candidate, Device, History, Params, Split, Training
from matchfit.risk_model import RiskModel
from matchfit.splits import Fold, inner_folds, partition, study_folds


@dataclass(frozen=True)
class Recipe:
    """All that decides what a candidate learns from given records."""

    candidate: Candidate
    windows: History
    split: Split
    training: Training
    ctgan: CTGAN
    device: Device = "auto"

    @classmethod
    def of(cls, params: Params, candidate: Candidate, device: Device = "auto") -> Self:
        return cls(candidate, params.history, params.split, params.training, params.ctgan, device)

    @property
    def seeds(self) -> list[int]:
        return self.training.seeds[: self.candidate.n_seeds]

    def prepare(
        self, records: Records, fold: Fold, generated: pd.DataFrame | None = None
    ) -> "Lesson":
        """What every trial and seed of a fold shares. CTGAN is fitted unless its rows are given."""
        windows = History() if "history" in self.candidate.drop else self.windows
        past = fold_history(records, fold, windows, self.split)
        synthetic = None
        if self.candidate.balance == "smote" and not _one_class(records, fold):
            synthetic = synthesize(SMOTESampler(random_state=self.split.seed), records, past, fold)
        elif self.candidate.balance == "ctgan" and not _one_class(records, fold):
            synthetic = generated
            if generated is None:
                synthetic, _ = augment(
                    records, fold, self.windows, self.split, self.ctgan, self.device
                )
        if share := self.candidate.subsample:
            rng = np.random.default_rng(self.split.seed)
            [(_, fit)] = partition(
                records, fold.fit, Split(by="random", seed=self.split.seed), 1, share
            )
            fold = replace(fold, fit=fit)
            synthetic = (
                None if synthetic is None else synthetic.sample(frac=share, random_state=rng)
            )
        return Lesson(records, fold, windows, past, synthetic)

    def fit(self, lesson: "Lesson", tuned: dict[str, Any], seed: int) -> RiskModel:
        classifier = model_class(self.candidate.model)(**self.candidate.settings, **tuned)
        classifier.set_params(random_state=seed)
        if "device" in classifier.get_params():
            classifier.set_params(device=self.device)
        layout = lesson.records.layout
        features = feature_names(layout, lesson.windows, self.candidate.drop)
        model = RiskModel(Preprocessor(layout, lesson.windows, features), classifier)
        balanced = self.candidate.balance == "weights"
        return model.fit(lesson.records, lesson.past, lesson.fold, lesson.synthetic, balanced)

    def test_loss(self, lesson: "Lesson", tuned: dict[str, Any]) -> float:
        # A permutation or an inner fold may leave a rare class out, and so nothing to learn.
        if _one_class(lesson.records, lesson.fold):
            return np.nan
        p = lesson.predict(self.fit(lesson, tuned, self.seeds[0]), lesson.fold.test)
        return loss_of(self.training.metric, lesson.records.y[lesson.fold.test], p)

    def tune(
        self, lesson: "Lesson", journal: Path | None = None
    ) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The best settings by cross-validation inside the fold's `fit` rows, and every trial.

        CTGAN has seen all the `fit` rows, so its candidates are scored on the validation rows.
        """
        if not self.candidate.trials:
            return {}, []
        records, fold = lesson.records, lesson.fold
        if self.candidate.balance == "ctgan":
            lessons = [replace(lesson, fold=replace(fold, test=fold.validation))]
        else:
            whole = replace(self, candidate=self.candidate.model_copy(update={"subsample": None}))
            folds = inner_folds(records, fold, self.split, self.training.inner_folds)
            lessons = [whole.prepare(records, inner) for inner in folds]

        def losses(settings: dict[str, Any]) -> Iterator[float]:
            return (self.test_loss(inner, settings) for inner in lessons)

        space = tuning.search_space(model_class(self.candidate.model), self.candidate.search)
        trials = tuning.sweep(losses, space, self.candidate.trials, self.seeds[0], journal)
        return tuning.best_settings(trials), [
            {"trial": t.number, "state": t.state.name.lower(), "loss": t.value, **t.params}
            for t in trials
        ]


@dataclass(frozen=True)
class Lesson:
    """A fold's rows, ready for a candidate to learn from."""

    records: Records
    fold: Fold
    windows: History
    past: pd.DataFrame
    synthetic: pd.DataFrame | None

    def predict(self, model: RiskModel, rows: np.ndarray) -> np.ndarray:
        return model.predict_proba(self.records.X.iloc[rows], self.past.iloc[rows])


def run_fold(
    recipe: Recipe,
    records: Records,
    fold: Fold,
    number: int,
    generated: pd.DataFrame | None = None,
    journal: Path | None = None,
) -> tuple[pd.DataFrame, dict[str, Any], RiskModel]:
    """Predictions for the validation and test rows under each seed, a log, and the first model."""
    lesson = recipe.prepare(records, fold, generated)
    tuned, trials = recipe.tune(lesson, journal)
    models = {seed: recipe.fit(lesson, tuned, seed) for seed in recipe.seeds}
    predictions = pd.concat(
        _identify(records.take(rows)).assign(
            part=part,
            fold=number,
            seed=seed,
            y=records.y[rows],
            **{f"p_{i}": column for i, column in enumerate(lesson.predict(model, rows).T)},
        )
        for seed, model in models.items()
        for part, rows in (("validation", fold.validation), ("test", fold.test))
    )
    first = models[recipe.seeds[0]]
    log = {
        "fold": number,
        "tuned": tuned,
        "trials": trials,
        "diagnostics": {str(seed): m.classifier.diagnostics() for seed, m in models.items()},
        "unusual_test_rows": int(
            first.preprocessor.unusual(records.X.iloc[fold.test]).any(axis=1).sum()
        ),
    }
    return predictions.reset_index(drop=True), log, first


def null_loss(recipe: Recipe, records: Records, draw: int) -> float:
    """The mean test loss of the whole pipeline, splits and sweeps included, on shuffled labels."""
    rng = np.random.default_rng([recipe.training.seeds[0], draw])
    records = records.relabel(next(shuffle_labels(records.keys, rng)))
    lessons = (recipe.prepare(records, fold) for fold in study_folds(records, recipe.split))
    return float(pd.Series(recipe.test_loss(one, recipe.tune(one)[0]) for one in lessons).mean())


def _one_class(records: Records, fold: Fold) -> bool:
    return len(np.unique(records.y[fold.fit])) < 2


def _identify(records: Records) -> pd.DataFrame:
    keys = records.keys
    ids = pd.DataFrame({"row": keys.index, "athlete": keys.get("athlete")}, index=keys.index)
    if "time" in keys and pd.api.types.is_datetime64_any_dtype(keys["time"]):
        ids["date"] = keys["time"]
    return ids
