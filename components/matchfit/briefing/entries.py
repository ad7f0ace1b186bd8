"""Each athlete's entry in a briefing, as far as it needs no model."""

from typing import get_args

import pandas as pd

from matchfit.briefing.drift import RECENT
from matchfit.briefing.facts import Entry, Reason, State
from matchfit.briefing.forms import judge_forms
from matchfit.briefing.loads import AthleteLoads, SquadLoads
from matchfit.briefing.usual import UNUSUAL
from matchfit.studies.club.calendar import Calendar
from matchfit.studies.club.missing_days import DAY
from matchfit.studies.club.open_injuries import unended_injuries
from matchfit.studies.club.squad_days import is_away
from matchfit.studies.club.tables import Club

JUST_BACK = 7  # days


def squad_entries(
    club: Club,
    calendar: Calendar,
    as_of: pd.Timestamp,
    units: dict[str, str],
    with_tables: bool = True,
) -> list[Entry]:
    """For everyone who is at the club that morning. Nobody is marked for discussion yet."""
    squad = SquadLoads(calendar, club.days_off["date"], units)
    stale = is_stale(calendar, as_of)
    entries = _without_sessions(club, as_of)
    for athlete, row in calendar.rows_on(as_of).items():
        loads = AthleteLoads(squad, row)
        days_back = calendar.availability.since_return[row]
        entries[athlete] = _with_sessions(athlete, loads, days_back, stale)
        if with_tables and not stale:
            entries[athlete].loads = loads.table()
    for injury in unended_injuries(calendar).itertuples():
        entries[injury.athlete].question = (
            f"The injury of {injury.date:%Y-%m-%d} has no return date, but they have had "
            f"{'a session' if injury.n_days == 1 else f'sessions on {injury.n_days} days'} since. "
            "Are they back?"
        )
    roster = club.roster
    for athlete in roster["athlete"][(roster["left"] < as_of) | (roster["joined"] > as_of)]:
        entries.pop(athlete, None)
    for athlete in athletes_away(calendar, as_of):
        entries.pop(athlete, None)

    forms = judge_forms(club, as_of)
    with_form = set(club.wellness["athlete"][club.wellness["date"] == as_of])
    sessions = club.sessions
    in_last_session = set(sessions["athlete"][sessions["date"] == sessions["date"].max()])
    for athlete, entry in entries.items():
        if own := forms.get(athlete):
            entry.wellness = own.answers
            entry.remarks = own.remarks
            entry.reasons = [*own.reasons, *entry.reasons]
        entry.reasons.sort(key=lambda reason: -reason.size)
        if entry.state == "usual" and entry.reasons:
            entry.state = "watch"
        entry.form_missing = len(club.wellness) > 0 and athlete not in with_form
        entry.session_missing = athlete not in in_last_session and entry.state != "injured"
    return list(entries.values())


def ranked(entries: list[Entry], most_discussed: int) -> list[Entry]:
    """In the page's order, with the model's alerts and the strongest signals to be discussed."""

    def urgency(entry: Entry) -> tuple[float, float]:
        if entry.state == "injured":
            return 0, 0
        alerted_risk = entry.risk if entry.alert and entry.risk else 0
        return alerted_risk, max((reason.size for reason in entry.reasons), default=0)

    entries = sorted(entries, key=lambda entry: entry.athlete)
    entries.sort(key=urgency, reverse=True)
    for place, entry in enumerate(entries):
        if entry.alert or (place < most_discussed and any(urgency(entry))):
            entry.state = "discuss"
    return sorted(entries, key=lambda entry: get_args(State).index(entry.state))


def athletes_away(calendar: Calendar, as_of: pd.Timestamp) -> pd.Index:
    rows = calendar.rows_on(as_of)
    return rows.index[is_away(calendar)[rows]]


def is_stale(calendar: Calendar, as_of: pd.Timestamp) -> bool:
    return as_of - DAY in calendar.missing_days


def _with_sessions(athlete: str, loads: AthleteLoads, days_back: float, stale: bool) -> Entry:
    entry = Entry(athlete=athlete)
    if days_back < 0:
        entry.state = "injured"
        return entry
    if days_back < JUST_BACK:
        text = "just back from injury"
        if days_back > 1:
            text = f"back from injury {days_back:.0f} days ago"
        entry.reasons.append(Reason(text=text, medical=True, size=UNUSUAL))
    if not stale:
        entry.reasons += loads.signals()
    if obstacle := "the loads are out of date" if stale else loads.obstacle():
        entry.state = "not enough data"
        entry.reasons.append(Reason(text=obstacle))
    return entry


def _without_sessions(club: Club, as_of: pd.Timestamp) -> dict[str, Entry]:
    """As if none of those on the roster, with a recent form or with an injury had a session."""
    injuries = club.injuries
    out = set(injuries["athlete"][~(injuries["return_date"] <= as_of)])
    with_form = club.wellness["athlete"][club.wellness["date"] > as_of - RECENT].unique()
    return {
        athlete: Entry(
            athlete=athlete,
            state="injured" if athlete in out else "not enough data",
            reasons=[Reason(text="no session yet")],
        )
        for athlete in {*club.roster["athlete"], *with_form, *out}
    }
