"""The injury log as the medical staff keep it: who is out, who is modified, and since when."""

import numpy as np
import pandas as pd

from matchfit.config.club import ClubData
from matchfit.studies.club.calendar import Calendar, build_calendar
from matchfit.studies.club.squad_days import in_squad
from matchfit.studies.club.tables import Club

AVAILABLE = "available"
MODIFIED = "modified"
OUT = "out"


def injury_log(club: Club, settings: ClubData) -> pd.DataFrame:
    """The club's injuries, with `back`: the return date or, where the club says that a session
    ends an injury, that session's date. It is blank while the injury is open."""
    log = club.named().injuries
    log = log.assign(back=log["return_date"])
    if not settings.back_at_next_session or club.sessions.empty:
        return log
    spells = onsets(build_calendar(club, settings))
    spells = spells[np.isfinite(spells["days_out"])]
    found = log[["athlete", "date"]].merge(spells, how="left").set_axis(log.index)
    return log.assign(
        back=log["back"].fillna(log["date"] + pd.to_timedelta(found["days_out"], "D"))
    )


def onsets(calendar: Calendar) -> pd.DataFrame:
    """The calendar's row for the day of each injury, with its `days_out`."""
    days = calendar.availability.days.reset_index()
    return days.merge(calendar.availability.injuries, on="key")


def open_on(log: pd.DataFrame, day: pd.Timestamp) -> pd.DataFrame:
    """The injuries that hold on that day, each with its `state`.

    A return date that still lies ahead serves as the expected return, where there is no other.
    """
    log = log[(log["date"] <= day) & ~(log["back"] <= day)]
    return log.assign(
        state=np.where(log["modified_from"] <= day, MODIFIED, OUT),
        expected_return=log["expected_return"].fillna(log["return_date"]),
    )


def unavailable_on(club: Club, settings: ClubData, day: pd.Timestamp) -> pd.DataFrame:
    """By athlete, those who are out or modified on that day. Everyone else is available.

    An athlete with several injuries is out if any of them says so, and is expected back when the
    last of them ends. The columns are state, since, expected_return and sites.
    """
    injuries = open_on(injury_log(club, settings), day).groupby("athlete")
    return pd.DataFrame(
        {
            "state": injuries["state"].agg(lambda states: OUT if OUT in set(states) else MODIFIED),
            "since": injuries["date"].min(),
            "expected_return": injuries["expected_return"].max(skipna=False),
            "sites": injuries["site"].agg(lambda sites: ", ".join(sites.dropna().unique())),
        }
    )


def weekly_availability(
    calendar: Calendar, log: pd.DataFrame, first: pd.Timestamp, last: pd.Timestamp
) -> pd.DataFrame:
    """By each week's Monday, the squad's athlete-days that were available, modified and out,
    and the `share` that were available."""
    days = calendar.availability.days
    counted = in_squad(calendar) & days["date"].between(first, last)
    days = days.loc[counted, ["athlete", "date"]].rename(columns={"date": "day"})
    pairs = days.reset_index().merge(log[["athlete", "date", "back", "modified_from"]])
    pairs = pairs[(pairs["date"] <= pairs["day"]) & ~(pairs["back"] <= pairs["day"])]
    injured = days.index.isin(pairs["row"])
    out = days.index.isin(pairs.loc[~(pairs["modified_from"] <= pairs["day"]), "row"])
    states = pd.DataFrame({AVAILABLE: ~injured, MODIFIED: injured & ~out, OUT: out}, days.index)
    mondays = days["day"] - pd.to_timedelta(days["day"].dt.day_of_week, "D")
    weeks = states.groupby(mondays.rename("week")).sum()
    return weeks.assign(share=weeks[AVAILABLE] / weeks.sum(axis=1))
