"""One athlete's days, beside those of their position, and their return from an injury."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from matchfit.studies.club.calendar import Calendar
from matchfit.studies.club.squad_days import in_squad
from matchfit.studies.club.workload import ACUTE, CHRONIC, Workload

LEAST_PEERS = 3
QUARTILES = {"low": 0.25, "high": 0.75}
WEEKS_AFTER_RETURN = 4


@dataclass(frozen=True)
class Peers:
    """The others of an athlete's position or, where those are too few, of the squad."""

    position: str | None
    rows: np.ndarray  # of the calendar: their days in the squad while not injured

    @classmethod
    def of(cls, calendar: Calendar, athlete: str) -> "Peers":
        days = calendar.availability.days
        is_own = days["athlete"] == athlete
        others = ~is_own & in_squad(calendar) & ~calendar.availability.injured
        position = next(iter(calendar.positions[is_own].dropna()), None)
        alike = others & (calendar.positions == position)
        if days["athlete"][alike].nunique() >= LEAST_PEERS:
            return cls(position, np.flatnonzero(alike))
        return cls(None, np.flatnonzero(others))


def beside_peers(
    calendar: Calendar, values: pd.Series, athlete: str, peers: Peers, zeros_count: bool = False
) -> pd.DataFrame:
    """By date, the athlete's `value`, and the `low` and `high` of the middle half of their peers.

    `values` has the calendar's rows. A load of 0 is rest, so it is no part of a range.
    """
    days = calendar.availability.days
    theirs = values.iloc[peers.rows].dropna()
    if not zeros_count:
        theirs = theirs[theirs != 0]
    by_date = theirs.groupby(days["date"].loc[theirs.index])
    is_enough = by_date.size() >= LEAST_PEERS
    ends = {end: by_date.quantile(share)[is_enough] for end, share in QUARTILES.items()}
    is_own = days["athlete"] == athlete
    return pd.DataFrame({"value": values[is_own].set_axis(days["date"][is_own])}).assign(**ends)


def weeks_of(calendar: Calendar, variable: str) -> pd.Series:
    """For each row, the load of the 7 days that end with it, combined by its rule."""
    workload = Workload(calendar.loads[[variable]].to_numpy(), calendar.workload.age)
    [(_, weeks)] = workload.by_rule([ACUTE], [calendar.settings.aggregate[variable]])
    return pd.Series(weeks[:, 0], calendar.loads.index)


def return_to_load(
    calendar: Calendar, athlete: str, onset: pd.Timestamp, back: pd.Timestamp, last: pd.Timestamp
) -> pd.DataFrame:
    """Each load of the weeks after an injury, as a share of what it was in the 28 days before.

    A row is a week, by its last day. They follow each other from the day after the onset to four
    weeks after the return, and an unfinished week gives way to the 7 days that end on `last`.
    """
    days = calendar.availability.days
    is_own = (days["athlete"] == athlete).to_numpy()
    workload = Workload(calendar.loads[is_own].to_numpy(), days["age"][is_own].to_numpy())
    over = {
        window: pd.DataFrame(values, days["date"][is_own], calendar.loads.columns)
        for window, values in workload.by_rule([ACUTE, CHRONIC], calendar.rules)
    }
    week = pd.Timedelta(days=ACUTE)
    before = over[CHRONIC].reindex([onset - pd.Timedelta(days=1)]).iloc[0]
    before = before.mask(np.equal(calendar.rules, "sum"), before * ACUTE / CHRONIC)
    end = last if pd.isna(back) else min(last, back + WEEKS_AFTER_RETURN * week)
    ends = pd.date_range(onset + week, end, freq=week, unit="us")
    if end == last and len(ends):
        ends = ends.union([last])
    return over[ACUTE].reindex(ends) / before.where(before > 0)
