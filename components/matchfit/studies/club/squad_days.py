"""Who belongs to the squad on a day. Few clubs' rosters say when an athlete left."""

import pandas as pd

from matchfit.studies.club.calendar import Calendar

AWAY_DAYS = 90
AWAY_SESSIONS = 10  # days with the squad's sessions, so that an off-season is not enough


def is_away(calendar: Calendar) -> pd.Series:
    """By row, whether the day is in a long stretch without a load, a form or an injury.

    A stretch is judged whole, with its later days. So it describes, and is never a feature.
    """
    days = calendar.availability.days
    has_load = days["idle"] == 0
    has_form = calendar.wellness.notna().any(axis=1)
    is_silent = days["present"] & ~(has_load | has_form | calendar.availability.injured)
    squad_trained = days["date"].isin(days["date"][has_load])
    stretch = (~is_silent | (days["age"] == 0)).cumsum()
    n_days = is_silent.groupby(stretch).transform("sum")
    n_missed = (is_silent & squad_trained).groupby(stretch).transform("sum")
    return is_silent & (n_days >= AWAY_DAYS) & (n_missed >= AWAY_SESSIONS)


def in_squad(calendar: Calendar) -> pd.Series:
    """By row, whether the athlete is at the club by the roster, and not away."""
    return calendar.availability.days["present"] & ~is_away(calendar)
