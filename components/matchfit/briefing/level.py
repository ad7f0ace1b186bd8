"""A model's level of risk, against the club's recent rate of injury.

The gate only asks who is at more risk than whom. The level can be wrong all the same: in another
club's model, or after a club has begun to log injuries that it once left out.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit, xlogy

from matchfit.briefing.model_in_use import ModelInUse
from matchfit.studies.club.calendar import Calendar
from matchfit.studies.club.cohort import scored_days
from matchfit.studies.club.scoring import probabilities
from matchfit.training.calibration import FLOOR, Calibration

RECENT = pd.Timedelta(weeks=26)
WRONG_FROM = 6.63  # a Poisson deviance that a right level passes once in 100 times
WIDEST_SHIFT = 60  # of the log odds


def at_recent_rate(model: ModelInUse, calendar: Calendar, as_of: pd.Timestamp) -> ModelInUse:
    """If it expects clearly more or fewer injuries than the last 26 weeks had, a copy with every
    athlete's odds multiplied by the one factor that mends that. No ranking changes."""
    target = calendar.settings.target
    keys = scored_days(calendar).dropna(subset="y")
    settled = keys["time"] + pd.Timedelta(days=target.reach)
    starts_a_horizon = (keys["time"] - pd.Timestamp(0)).dt.days % target.days == 0
    keys = keys[(settled < as_of) & (settled >= as_of - RECENT) & starts_a_horizon]
    if keys.empty:
        return model
    risks = probabilities(model.model, calendar, keys.index.to_numpy())[:, -1].clip(
        FLOOR, 1 - FLOOR
    )
    observed = (keys["y"] == len(target.classes) - 1).sum()
    expected = risks.sum()
    deviance = 2 * (xlogy(observed, observed / expected) - (observed - expected))
    if not deviance >= WRONG_FROM:
        return model
    from scipy.optimize import brentq  # It is slow to load, and few mornings need it.

    rate = (observed + 0.5) / (len(risks) + 1)  # never 0
    shift = brentq(lambda by: expit(logit(risks) + by).mean() - rate, -WIDEST_SHIFT, WIDEST_SHIFT)
    return _shifted(model, shift)


def with_odds_times(risks: np.ndarray, factor: float) -> np.ndarray:
    return factor * risks / (1 + (factor - 1) * risks)


def _shifted(model: ModelInUse, shift: float) -> ModelInUse:
    n_classes = len(model.class_shares)
    offsets = shift * (np.arange(n_classes) == n_classes - 1)
    own = model.model.calibration or Calibration(np.ones(n_classes), np.zeros(n_classes))
    shares = Calibration(np.ones(n_classes), offsets)(np.array([model.class_shares]))[0].tolist()
    calibration = Calibration(own.slopes, own.offsets + offsets)
    rescaled = replace(model.model, calibration=calibration, base_rate=shares[-1])
    return replace(model, model=rescaled, class_shares=shares, odds_factor=float(np.exp(shift)))
