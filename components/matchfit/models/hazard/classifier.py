"""The chance of an onset tomorrow, and from it the risk over a horizon."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import InstanceOf, NonNegativeFloat, PositiveFloat
from scipy.special import expit, log_expit, logit, ndtri

from matchfit.dataset.feature_name import FeatureName
from matchfit.models.contract import Classifier, FitArguments
from matchfit.models.encoding import NO_ATHLETE, Encoder, Rows
from matchfit.models.hazard.coefficients import Coefficients
from matchfit.models.hazard.fading import Fading
from matchfit.models.hazard.posterior import Posterior, fit_posterior
from matchfit.models.hazard.prior import Prior
from matchfit.models.hazard.terms import Terms, categories, places_among, term_names

USUAL_HAZARD = 0.01  # of one day or match, until the rows say otherwise
INTERCEPT_SD = 2.0
BETWEEN_CLUBS = 0.5  # how far a coefficient may be from the `prior`'s, as a share of `term_sd`


@dataclass(repr=False, eq=False, kw_only=True)
class HazardClassifier(Classifier):
    """A Bayesian logistic model with shrunken terms and a frailty for each athlete.

    In a club's study it learns from whether an injury began on the next day, so that each injury
    counts once, and its risk over the horizon follows from that daily hazard and from how fast it
    fades. On other rows it learns from the label itself. With more than two classes, further
    models of the same terms say whether a row that reaches one class goes on to the next.

    Args:
        term_sd: The expected size of a term's effect, in log odds for a standard deviation.
        frailty_sd: The expected spread of athletes' own log odds. With 0 there are no frailties.
        confidence: How firmly those two sizes are held against the rows, as a number of known
            effects. The terms of each variable learn their own size.
        rising: Columns, or measures as in `VARIABLE@MEASURE`, that are expected to raise the
            hazard. They start from half of `term_sd`, and the others from 0.
        prior: Another model's `coefficients()`, from which the terms of the same names start.
        random_state: Not used, as the fit has no randomness.

    Example:
        >>> from sklearn.datasets import load_breast_cancer
        >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
        >>> model = HazardClassifier().fit(X[["mean radius", "mean texture"]], y)
        >>> list(model.coefficients().table().index)
        ['intercept', 'mean radius', 'mean texture']
    """

    term_sd: PositiveFloat = 0.12
    frailty_sd: NonNegativeFloat = 0.3
    confidence: PositiveFloat = 1.0
    rising: list[str] | None = None
    prior: InstanceOf[Coefficients] | None = None
    random_state: int | None = None

    needs_calibration = False
    takes_balancing = False
    needs_both_classes = False
    refits_with_validation = True
    fading_ = Fading()  # of a saved model that holds none

    def coefficients(self) -> Coefficients:
        """Of the hazard, for each unit of the columns that `fit` was given."""
        posterior = self.posteriors_[0]
        standardised = Coefficients(
            terms=term_names(self.encoder_),
            mean=posterior.mean.tolist(),
            covariance=posterior.covariance.tolist(),
        )
        return standardised.for_inputs(*self.terms_.scaling(self.encoder_))

    def interval_encoded(self, rows: Rows, level: float) -> np.ndarray:
        """The credible interval of the last class's probability, as (n_rows, 2).

        With more than two classes, the later models' uncertainty is added on the log scale.
        """
        design = self.terms_.design(rows)
        athletes = self._places(rows)
        margin = ndtri((1 + level) / 2)
        log_odds = self._log_odds(design, athletes)
        sd = np.column_stack([p.log_odds_sd(design, a) for p, a in self._stages(athletes)])
        sd[:, 0] = self.fading_.widened(sd[:, 0])
        centre = np.log(self._onward(log_odds))
        below, above = (
            np.linalg.norm(np.log(self._onward(log_odds + side * margin * sd)) - centre, axis=1)
            for side in (-1, 1)
        )
        return np.exp(centre.sum(axis=1)[:, None] + np.column_stack([-below, above])).clip(max=1)

    def without_athletes(self) -> Self:
        """A copy that holds nothing of any athlete, and takes each for a new one."""
        model = copy(self)
        model.athletes_ = self.athletes_[:0]
        model.posteriors_ = [posterior.without_frailties() for posterior in self.posteriors_]
        return model

    def _prepare_fit(
        self,
        encoder: Encoder,
        rows: Rows,
        validation: Rows | None,
        synthetic: Rows | None,
        balanced: bool,
    ) -> FitArguments:
        """Rows without an injury still say that the hazard is low."""
        arguments = super()._prepare_fit(encoder, rows, validation, synthetic, balanced)
        self.classes_ = np.union1d(self.classes_, [0] if rows.y.any() else [0, 1])
        self.shift_ = np.ones(len(self.classes_))
        return arguments._replace(rows=self._with_class_indices(rows))

    def _fit(self, rows: Rows, validation: Rows | None, seed: int) -> None:
        self.terms_ = Terms.fit(rows)
        self.horizon_ = rows.horizon
        self.athletes_ = np.empty(0, "uint64")
        if rows.athletes is not None and self.frailty_sd:
            self.athletes_ = np.unique(rows.athletes[rows.athletes != NO_ATHLETE])
        design = self.terms_.design(rows)
        y = rows.y if rows.onsets is None else rows.y * rows.onsets

        prior = self._prior(self.frailty_sd if len(self.athletes_) else 0)
        prior = replace(prior, mean=self._expected_coefficients())
        if self.prior:
            prior = self._started(prior, self.prior)
        athletes = self._places(rows)
        hazard = fit_posterior(design, y > 0, athletes, prior)
        self.posteriors_ = [hazard]
        self.fading_ = Fading()
        if rows.days is not None and rows.athletes is not None:
            log_odds = hazard.log_odds(design, athletes)
            self.fading_ = Fading.fit(log_odds, rows.athletes, rows.days, rows.horizon)
        for reached in range(1, len(self.classes_) - 1):
            own = y >= reached
            nobody = np.full(own.sum(), -1)
            onward = fit_posterior(design[own], y[own] > reached, nobody, self._prior(frailty_sd=0))
            self.posteriors_.append(onward)

    def _predict_proba(self, rows: Rows) -> np.ndarray:
        log_odds = self._log_odds(self.terms_.design(rows), self._places(rows))
        reached = self._onward(log_odds).cumprod(axis=1)
        return -np.diff(reached, prepend=1, append=0)

    def _log_odds(self, design: np.ndarray, athletes: np.ndarray) -> np.ndarray:
        """(n_rows, n_classes - 1)"""
        return np.column_stack([p.log_odds(design, a) for p, a in self._stages(athletes)])

    def _stages(self, athletes: np.ndarray) -> list[tuple[Posterior, np.ndarray]]:
        nobody = np.full(len(athletes), -1)
        hazard, *later = self.posteriors_
        return [(hazard, athletes), *((posterior, nobody) for posterior in later)]

    def _onward(self, log_odds: np.ndarray) -> np.ndarray:
        """The chance of going on from each class to the next. For the first, that is the chance
        of an onset on any day of the horizon."""
        onward = expit(log_odds)
        onward[:, 0] = -np.expm1(self.horizon_ * log_expit(-self.fading_(log_odds[:, 0])))
        return onward

    def _places(self, rows: Rows) -> np.ndarray:
        """Each row's athlete among `athletes_`, or -1."""
        if rows.athletes is None:
            return np.full(len(rows), -1)
        return pd.Index(self.athletes_).get_indexer(rows.athletes)

    def _expected_coefficients(self) -> np.ndarray:
        rising = set(self.rising or [])
        names = term_names(self.encoder_)[1:]
        rises = [bool(rising & {name, FeatureName.parse(name).measure}) for name in names]
        return np.r_[logit(USUAL_HAZARD), np.where(rises, self.term_sd / 2, 0)]

    def _prior(self, frailty_sd: float) -> Prior:
        """Around 0, with a variance to learn for each variable."""
        variables = [FeatureName.parse(name).variable for name in self.encoder_.number_names_]
        variables += [column for column, _ in categories(self.encoder_)]
        group, groups = pd.factorize(np.array(variables, object))
        is_intercept = np.arange(1 + len(variables)) == 0
        variances = np.r_[np.full(len(groups), self.term_sd), frailty_sd] ** 2
        return Prior(
            mean=np.zeros(len(is_intercept)),
            known=np.diag(INTERCEPT_SD**2 * is_intercept),
            groups=(np.r_[-1, group][:, None] == np.arange(len(groups))).astype("float64"),
            expected=variances,
            confidence=self.confidence,
            variances=variances,
        )

    def _started(self, prior: Prior, other: Coefficients) -> Prior:
        """With the other model's posterior for the terms that both have."""
        places = places_among(other.terms, self.encoder_)
        shared = np.flatnonzero(places >= 0)
        theirs = places[shared]
        units = self.terms_.scaling(self.encoder_)[1][shared - 1]
        mean = prior.mean.copy()
        mean[shared] = np.array(other.mean)[theirs] * units
        known = prior.known.copy()
        covariance = np.array(other.covariance)[np.ix_(theirs, theirs)]
        known[np.ix_(shared, shared)] = covariance * np.outer(units, units)
        groups = prior.groups * np.where(places >= 0, BETWEEN_CLUBS**2, 1)[:, None]
        return replace(prior, mean=mean, known=known, groups=groups)
