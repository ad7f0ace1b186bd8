"""A fitted `logistic` or `hazard` model as an equation in the user's own units."""

from collections.abc import Collection

import numpy as np

from matchfit.dataset.dataset import Dataset
from matchfit.evaluation.effects.results import Equation, Term
from matchfit.evaluation.subgroups import masked
from matchfit.models.baselines.logistic import LogisticClassifier
from matchfit.models.encoding import concealed
from matchfit.models.hazard.classifier import HazardClassifier
from matchfit.models.hazard.coefficients import INTERCEPT
from matchfit.models.hazard.terms import categories
from matchfit.training.coefficients import scaling
from matchfit.training.risk_model import RiskModel


def equation(
    model: RiskModel, dataset: Dataset, show: Collection[str], is_saved_model: bool
) -> Equation | None:
    """None for any other model, and for one whose inputs are principal components.

    The categories of columns that are not in `show` are masked, as they may be names.
    """
    classifier = model.classifier
    if model.preprocessor.projection or not isinstance(
        classifier, LogisticClassifier | HazardClassifier
    ):
        return None
    encoder = classifier.encoder_
    names = encoder.number_names_
    offsets, units = np.reshape([scaling(model.preprocessor, name) for name in names], (-1, 2)).T
    centres = offsets + units * encoder.means_
    spreads = units * encoder.spreads_
    limits = np.tile([-np.inf, np.inf], (len(names), 1))
    if isinstance(classifier, HazardClassifier):
        terms = classifier.terms_
        limits = (centres + spreads * np.array([terms.lowest, terms.highest])).T
        spreads = spreads * terms.steps
        weights = classifier.fading_.slope * classifier.posteriors_[0].mean[:, None]
        weights[0] += classifier.fading_.intercept
    else:
        weights = np.vstack([classifier.biases_, classifier.weights_])
        weights = weights[:, 1:] - weights[:, :1]  # Each class against the first.
    of_numbers = weights[1 : 1 + len(names)] / spreads[:, None]
    flags = zip(_flag_names(model, dataset, show), weights[1 + len(names) :], strict=True)
    calibration = model.calibration
    return Equation(
        model="hazard" if isinstance(classifier, HazardClassifier) else "logistic",
        is_saved_model=is_saved_model,
        classes=[model.schema.classes[c] for c in classifier.classes_],
        terms=[
            Term(name=INTERCEPT, coefficients=(weights[0] - centres @ of_numbers).tolist()),
            *(_number(model, *own) for own in zip(names, of_numbers, limits, strict=True)),
            *(Term(name=name, coefficients=own.tolist()) for name, own in flags),
        ],
        days=getattr(classifier, "horizon_", 1),
        slopes=calibration.slopes.tolist() if calibration else [],
        offsets=calibration.offsets.tolist() if calibration else [],
    )


def _number(model: RiskModel, name: str, coefficients: np.ndarray, limits: np.ndarray) -> Term:
    schema = model.schema
    lowest, highest = np.clip(limits, *schema.columns.limits.get(name, (None, None)))
    is_predictor = name in schema.numeric
    return Term(
        name=schema.header(name),
        coefficients=coefficients.tolist(),
        blank=model.preprocessor.medians_[schema.numeric.index(name)] if is_predictor else None,
        lowest=lowest if np.isfinite(lowest) else None,
        highest=highest if np.isfinite(highest) else None,
    )


def _flag_names(model: RiskModel, dataset: Dataset, show: Collection[str]) -> list[str]:
    """A saved model knows its categories only by their digests."""
    shown = {}
    for column in model.preprocessor.texts_:
        values = dataset.X[column].dropna()
        labels = values if column in show else masked(values)
        for word, label in labels.groupby(values).first().items():
            shown[column, word] = shown[column, concealed(word)] = label
    return [
        f"{model.schema.header(column)}={shown[column, word]}"
        for column, word in categories(model.classifier.encoder_)
    ]
