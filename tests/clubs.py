"""Small clubs for tests."""

import io

import pandas as pd

from matchfit.cohort import club_records
from matchfit.data.calendar import build_calendar
from matchfit.data.params import ClubData, ClubSimulation
from matchfit.data.sheet import Sheet
from matchfit.data.simulate_club import simulate_club
from matchfit.data.tables import Club, typed_table

DAY_0 = pd.Timestamp("2026-01-01")
ALL_SETS = ["day", "footprint", "coupled", "uncoupled", "ewma", "monotony", "acwr_zone"]
ALL_SETS += ["wellness", "injuries"]


def day(n):
    return DAY_0 + pd.Timedelta(days=n)


def table(kind, text):
    """From CSV text in which a date may be a day's number."""
    frame = pd.read_csv(io.StringIO(text.strip().replace(" / ", "\n")), dtype="str")
    for column in frame.columns.intersection(["date", "return_date", "joined", "left"]):
        frame[column] = frame[column].map(lambda n: str(day(int(n))), na_action="ignore")
    return typed_table(kind, Sheet.from_frame(frame, kind))


def club_of(**texts):
    return Club.of({kind: table(kind, text) for kind, text in texts.items()})


def daily(loads, athlete="Ana"):
    """Sessions from {day: load}."""
    rows = [f"{athlete},{n},{load}" for n, load in loads.items()]
    return "\n".join(["athlete,date,srpe", *rows])


def simulated_club(**changes):
    usual = {"athletes": 12, "days": 240, "variables": 5, "injuries_a_year": 8}
    return simulate_club(ClubSimulation(**usual | changes), horizon=7)[0]


def calendar_of(club, **settings):
    return build_calendar(club, ClubData(**{"features": ALL_SETS, "least_injuries": 3} | settings))


def records_of(club, **settings):
    return club_records(calendar_of(club, **settings))[0]
