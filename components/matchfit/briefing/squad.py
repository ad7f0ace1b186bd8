"""Whose morning it is, where the tables are a league's."""

from dataclasses import replace

import pandas as pd

from matchfit.config.briefing import BriefingParams
from matchfit.errors import InputError, suggest
from matchfit.io.cells import name_key
from matchfit.studies.club.league import with_clubs
from matchfit.studies.club.tables import Club


def briefed_club(league: Club, params: BriefingParams, morning: pd.Timestamp) -> Club:
    """The tables that the club `briefing.club` would have by itself, with the athletes whose last
    session before `morning` was there. Match days, days off and teammates are each club's own."""
    if league.n_clubs < 2:
        return league
    league = with_clubs(league.named())
    name = _chosen(sorted(league.sessions["club"].unique()), params.club)
    earlier = league.sessions[league.sessions["date"] < morning].sort_values("date", kind="stable")
    last_clubs = earlier.groupby("athlete")["club"].last()
    athletes = last_clubs.index[last_clubs == name]

    tables = {}
    for kind, table in vars(league).items():
        if kind in ("sessions", "fixtures", "days_off"):
            table = table[table["club"] == name]
        tables[kind] = table[table["athlete"].isin(athletes)] if "athlete" in table else table
    return replace(league, **tables)


def _chosen(clubs: list[str], written: str | None) -> str:
    if not written:
        raise InputError(
            f"The sessions are of {len(clubs)} clubs, and a briefing is of one. Name it as "
            f"briefing.club in params.yaml. {suggest('', clubs)}"
        )
    if found := [club for club in clubs if name_key(club) == name_key(written)]:
        return found[0]
    raise InputError(
        f"params.yaml, briefing.club: no session is of {written!r}. {suggest(written, clubs)}"
    )
