"""The morning's briefing."""

import hashlib
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from matchfit.briefing import drift
from matchfit.briefing.context import add_availability, add_context
from matchfit.briefing.entries import athletes_away, is_stale, ranked, squad_entries
from matchfit.briefing.facts import Briefing, Entry, ModelNote, Stretch
from matchfit.briefing.loads import WINDOWS
from matchfit.briefing.microcycle import Microcycle
from matchfit.briefing.model_in_use import LEFT_OUT, ModelInUse
from matchfit.briefing.shown import shown_calendar
from matchfit.briefing.squad import briefed_club
from matchfit.briefing.units import shown_units
from matchfit.config.params import Params
from matchfit.errors import InputError
from matchfit.studies.club.missing_days import DAY, runs
from matchfit.studies.club.tables import Club
from matchfit.studies.club.workload import CHRONIC


def assess(club: Club, as_of: pd.Timestamp, params: Params, model: ModelInUse | None) -> Briefing:
    """Yesterday's states are worked out anew, so that nothing but rows and model matter."""
    club = briefed_club(club, params.briefing, as_of)
    fixtures = club.fixtures  # They are known ahead, to the microcycle and to a model.
    club = _known_on(club, as_of).named()
    if club.sessions.empty:
        raise InputError(
            f"The club has no sessions before {as_of:%Y-%m-%d}. Add some with `matchfit import "
            "sessions FILE`."
        )
    calendar = shown_calendar(club, params, as_of)
    units = shown_units(club, params.briefing)
    cycle = Microcycle(calendar, fixtures["date"], as_of)
    entries = squad_entries(club, calendar, as_of, units)
    add_availability(entries, club, params.club, as_of)
    add_context(entries, club, calendar, cycle, as_of)
    warnings = []
    note = None
    if model:
        try:
            ahead = replace(club, fixtures=fixtures)
            entries, note = _with_risks(model, entries, ahead, as_of, params, explain=True)
        except InputError as obstacle:
            warnings.append(str(obstacle))
            model = None
    entries = ranked(entries, params.briefing.most_discussed)
    yesterday = _yesterday(club, fixtures, as_of, params, model)
    states = {entry.athlete: entry.state for entry in yesterday}
    for entry in entries:
        entry.yesterday = states.get(entry.athlete)

    if model:
        learned = None if model.origin else model.seen_through
        warnings += drift.changes(club.sessions, model.settings.variables, units, learned)
    else:
        warnings += drift.changes(club.sessions, calendar.settings.variables, units)
    matches = club.fixtures["date"][club.fixtures["date"] >= as_of]
    days_off = _stretches(pd.DatetimeIndex(club.days_off["date"].unique()).sort_values())
    return Briefing(
        as_of=as_of,
        club=club.sessions["club"].dropna().iloc[-1] if club.n_clubs else "",
        simulated=not params.data.file,
        data_version=data_version(club),
        model=note,
        evidence=model.evidence_note(as_of.date()) if model else None,
        last_session=club.sessions["date"].max(),
        last_form=club.wellness["date"].max() if len(club.wellness) else None,
        stale=is_stale(calendar, as_of),
        missing=_stretches(calendar.missing_days),
        days_off=[off for off in days_off if (as_of.date() - off.last).days <= CHRONIC],
        match=matches.min() if len(matches) else None,
        day_name=cycle.name(as_of),
        last_day_name=cycle.name(as_of - DAY),
        warnings=warnings,
        windows=WINDOWS,
        rules={load: rule for load, rule in calendar.settings.aggregate.items() if rule != "sum"},
        units=units,
        athletes=entries,
        n_away=len(athletes_away(calendar, as_of)),
    )


def data_version(club: Club) -> str:
    """The same for the same rows, in any order."""
    hashes = (pd.util.hash_pandas_object(t, index=False).sort_values() for t in vars(club).values())
    return hashlib.sha256(b"".join(h.to_numpy().tobytes() for h in hashes)).hexdigest()[:12]


def _known_on(club: Club, morning: pd.Timestamp) -> Club:
    """Also without later days off, and without what was said of columns that came later."""
    club = club.known_on(morning)
    in_use = club.columns["column"].isin([*club.sessions, *club.wellness])
    days_off = club.days_off[club.days_off["date"] < morning]
    return replace(club, days_off=days_off, columns=club.columns[in_use])


def _yesterday(
    club: Club,
    fixtures: pd.DataFrame,
    as_of: pd.Timestamp,
    params: Params,
    model: ModelInUse | None,
) -> list[Entry]:
    morning = as_of - DAY
    club = _known_on(club, morning)
    if club.sessions.empty:
        return []
    calendar = shown_calendar(club, params, morning)
    entries = squad_entries(club, calendar, morning, units={}, with_tables=False)
    if model:
        with suppress(InputError):
            ahead = replace(club, fixtures=fixtures)
            entries = _with_risks(model, entries, ahead, morning, params, explain=False)[0]
    return ranked(entries, params.briefing.most_discussed)


def _with_risks(
    model: ModelInUse,
    entries: list[Entry],
    club: Club,
    as_of: pd.Timestamp,
    params: Params,
    explain: bool,
) -> tuple[list[Entry], ModelNote]:
    """Raises an InputError that says why the model is left out, if it must be."""
    from matchfit.briefing.risks import with_risks  # Scoring needs scikit-learn, which is slow.

    if obstacle := model.obstacle(club, as_of):
        raise InputError(obstacle)
    try:
        return with_risks(entries, model, club, as_of, params, explain)
    except Exception as error:  # A model may be a user's code, and must not cost the page.
        raise InputError(f"{LEFT_OUT} {model.failure(error)}") from None


def _stretches(days: pd.DatetimeIndex) -> list[Stretch]:
    return [Stretch(first=first, last=last) for first, last in runs(days)]
