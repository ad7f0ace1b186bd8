"""A club's tables in, each athlete's risk after the last day out."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from matchfit.advice.drivers import drivers
from matchfit.advice.engine import NO_LEVEL, choose_actions, risk_levels
from matchfit.config.advice import Action, Advice
from matchfit.config.club import ClubData
from matchfit.dataset.history import no_history, with_athletes
from matchfit.studies.answers import listed, outcome
from matchfit.studies.club.calendar import Calendar, build_calendar
from matchfit.studies.club.cohort import exclusions
from matchfit.studies.club.feature_words import in_words
from matchfit.studies.club.features import club_features
from matchfit.studies.club.load_advice import load_features, why_no_load_advice
from matchfit.studies.club.tables import Club
from matchfit.training.risk_model import RiskModel

NOT_SCORED = {
    "at the club": "not at the club",
    "in an included position": "in a position left out",
    "not injured": "injured or just back",
    "with a recent load": "no recent load",
}


def score_club(
    model: RiskModel, settings: ClubData, club: Club, advice: Advice | None = None
) -> pd.DataFrame:
    """A row per athlete. One who is unlike the model's rows gets a `status` and no risk."""
    calendar = build_calendar(club, settings)
    days = calendar.availability.days
    last = calendar.rows_on(days["date"].max()).to_numpy()
    answers = days.iloc[last][["athlete", "date"]].assign(status=statuses(calendar, last))
    rows = last[answers["status"] == "scored"]
    return answers.join(score_rows(model, calendar, rows, advice)) if len(rows) else answers


def statuses(calendar: Calendar, rows: np.ndarray) -> np.ndarray:
    tests = exclusions(calendar)
    failed = [~passed[rows] for passed in tests.values()]
    return np.select(failed, [NOT_SCORED[test] for test in tests], "scored")


def probabilities(model: RiskModel, calendar: Calendar, rows: np.ndarray) -> np.ndarray:
    X = _features(model, calendar, rows)
    return model.predict_proba(X, _history(calendar, X.index))


def risk_intervals(model: RiskModel, calendar: Calendar, rows: np.ndarray) -> np.ndarray | None:
    if not model.has_intervals:
        return None
    X = _features(model, calendar, rows)
    return model.risk_interval(X, _history(calendar, X.index))


def score_rows(
    model: RiskModel,
    calendar: Calendar,
    rows: np.ndarray,
    advice: Advice | None,
    units: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Rows of one day. An action's risk is the model's, had the week's loads been changed by it."""
    settings = calendar.settings
    X = _features(model, calendar, rows)
    past = _history(calendar, X.index)
    p = model.predict_proba(X, past)
    known = ~np.isnan(calendar.workload.chronic[rows, settings.variables.index(str(settings.load))])
    scored = outcome(model, p).set_axis(X.index)
    if (interval := model.risk_interval(X, past)) is not None:
        scored[["risk_low", "risk_high"]] = interval
    scored["history"] = np.where(known, "used", "short")
    scored["blank"] = listed(X.isna())
    if not advice:
        return scored

    def respond(action: Action, among: np.ndarray) -> np.ndarray:
        changed = calendar.with_week(calendar.availability.days["date"][rows[0]], 1 + action.load)
        return probabilities(model, changed, rows[among])[:, -1]

    words = partial(in_words, rules=settings.aggregate, units=units)
    withheld = why_no_load_advice(model)
    leave_out = load_features(model.schema) if withheld else []
    scored["drivers"] = drivers(model, X, past, p[:, -1], words, leave_out)
    levels = risk_levels(p, advice, model.base_rate)
    levels[~known & (levels == "low")] = NO_LEVEL
    if withheld:
        return scored.join(_without_actions(levels, withheld).set_axis(X.index))
    return scored.join(choose_actions(respond, levels, known, p, advice).set_axis(X.index))


def _without_actions(levels: np.ndarray, why: str) -> pd.DataFrame:
    """The columns of `choose_actions`, with the reason in place of any change of load."""
    return pd.DataFrame(
        {
            "level": levels,
            "action": f"no advice on load: {why}",
            "load_change": np.nan,
            "risk_after": np.nan,
            "review": np.where(np.isin(levels, ["high", NO_LEVEL]), "mandatory", "routine"),
            "approval": "pending",
        }
    )


def _history(calendar: Calendar, rows: pd.Index) -> pd.DataFrame:
    """A club's features hold the history already, and only the athlete is left to name."""
    return with_athletes(no_history(rows), calendar.availability.days["athlete"].loc[rows])


def _features(model: RiskModel, calendar: Calendar, rows: np.ndarray) -> pd.DataFrame:
    """Other athletes' days, and sets that the model does not read, are not worked out."""
    predictors = model.schema.predictors
    unread = [name for name, own in model.schema.sets.items() if set(own).isdisjoint(predictors)]
    athletes = calendar.availability.days["athlete"]
    needed = np.flatnonzero(athletes.isin(athletes.iloc[rows].unique()))
    features = club_features(calendar.of_rows(needed), np.searchsorted(needed, rows), unread)[0]
    return features.reindex(columns=predictors)
