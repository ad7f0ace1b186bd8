"""The microcycle, match demands, top speeds, units and availability, against hand-worked values."""

from dataclasses import replace

import pandas as pd
import pytest

from clubs import club_of, day
from matchfit.briefing import sparklines
from matchfit.briefing.assess import assess
from matchfit.briefing.demands import last_sprints, match_demands
from matchfit.briefing.microcycle import Microcycle
from matchfit.briefing.pages import briefing_table, coach_page, staff_page
from matchfit.briefing.units import shown_units
from matchfit.config.briefing import BriefingParams
from matchfit.config.club import ClubData
from matchfit.studies.club.calendar import build_calendar
from squads import MORNING, steady


def text_table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def cycle_of(club, today):
    return Microcycle(
        build_calendar(club, ClubData(), day(today)), club.fixtures["date"], day(today)
    )


def test_a_day_is_named_by_its_nearest_match_or_else_its_weekday():
    club = club_of(sessions="athlete,date,srpe / Ana,0,1", fixtures="date / 10 / 14 / 17")
    names = [cycle_of(club, 1).name(day(n)) for n in range(3, 21)]
    assert names == [
        *("Sunday", "MD-6", "MD-5", "MD-4", "MD-3", "MD-2", "MD-1"),
        *("MD", "MD+1", "MD-2", "MD-1", "MD", "MD+1", "MD-1", "MD", "MD+1", "MD+2", "Wednesday"),
    ]


def test_a_few_athletes_in_a_reserve_match_make_no_match_day():
    def kind(athlete, n):
        return "match" if n == 5 or (n, athlete) == (9, "A") else "training"

    rows = [(athlete, n, kind(athlete, n), 100) for athlete in "ABCD" for n in range(12)]
    cycle = cycle_of(club_of(sessions=text_table("athlete,date,type,srpe", rows)), 12)
    assert list(cycle.matches) == [day(5)]


def test_yesterday_is_set_beside_the_athletes_own_days_like_it(store):
    matches = range(7, 50, 7)
    third_days_before = {4: 500, 11: 900, 18: 700, 25: "", 32: 600, 39: 9000, 46: 1300}
    rows = [("Ana", n, third_days_before.get(n, 100)) for n in range(47)]
    club = club_of(
        sessions=text_table("athlete,date,srpe", rows),
        fixtures=text_table("date", zip(matches)),
        injuries="athlete,date,return_date / Ana,38,41",
    )
    briefing = assess(club, day(47), store.workspace.params, None)
    assert (briefing.last_day_name, briefing.day_name) == ("MD-3", "MD-2")
    # Without the unknown day, the injured day and yesterday itself: 500, 600, 700 and 900.
    assert briefing.athletes[0].loads["srpe"].usual_day == 650
    assert "200% of 650" in staff_page(briefing)


@pytest.mark.parametrize(("played_last", "usual"), [(True, 150), (False, 500)])
def test_the_day_after_a_match_depends_on_whether_they_played(played_last, usual):
    rows = []
    for week, played in enumerate([True, False] * 3 + [played_last]):
        rows += [("Ana", 7 * week, "match" if played else "training", 300)]
        rows += [("Ana", 7 * week + 1, "training", 150 if played else 500)]
    club = club_of(
        sessions=text_table("athlete,date,type,srpe", rows),
        fixtures=text_table("date", zip(range(0, 43, 7))),
    )
    assert cycle_of(club, 44).usual_session(day(43)).loc["Ana", "srpe"] == usual


def test_match_demands_are_of_full_matches_and_else_of_the_position():
    matches = {
        "Starter": [(90, 10_000), (90, 11_000), (85, 10_400), (20, 2_500)],
        "Keeper": [(90, 4_000), (90, 4_200), (90, 4_400), (90, 4_600)],
        "Substitute": [(15, 1_800), (20, 2_200), (10, 1_000), (25, 3_000)],
        "Unplaced": [(5, 500)],
    }
    rows = [
        (athlete, n, "match", *match)
        for athlete, own in matches.items()
        for n, match in enumerate(own)
    ]
    club = club_of(
        sessions=text_table("athlete,date,type,minutes,distance", rows),
        roster="athlete,position / Starter,wing / Substitute,Wing / Keeper,goal",
    )
    demands = match_demands(build_calendar(club, ClubData(), day(5)), club.sessions, day(5))
    assert demands["distance"].to_dict() == {
        "Starter": 10_400,
        "Keeper": 4_300,
        "Substitute": 10_400,
        "Unplaced": 4_600,  # the median of all seven full matches
    }


def test_days_since_90_percent_of_a_top_speed_that_another_day_confirms():
    speeds = {
        "Ana": [9.0, 8.8, 7.0, 8.11, 8.09, 7.0, 7.0, 7.0],
        "Faulty": [9.0, 12.4, 8.9, 7.0, 7.0, 8.2, "", 7.0],
        "New": ["", "", "", 9.0, 9.0, 9.0, 9.0, 9.0],
    }
    rows = [(name, n, 100, speed) for name, own in speeds.items() for n, speed in enumerate(own)]
    sessions = club_of(sessions=text_table("athlete,date,srpe,top_speed", rows)).sessions
    found = {name: one.model_dump() for name, one in last_sprints(sessions, day(8)).items()}
    assert found == {
        "Ana": {"top_speed": 9.0, "days_ago": 5, "at_most": False},
        "Faulty": {"top_speed": 9.0, "days_ago": 3, "at_most": True},
    }


def test_speeds_show_in_the_unit_of_the_latest_export_and_are_stored_in_ours(store):
    club = steady("Ana")
    club.sessions["top_speed"] = [5.0] * 69 + [10.0]
    assert shown_units(club, BriefingParams())["top_speed"] == "m/s"
    club.sessions["source"] = ["old (yd, mph)"] * 30 + ["new (m, km/h)"] * 39 + ["gym (min)"]
    assert shown_units(club, BriefingParams(speed_unit="mph"))["top_speed"] == "mph"
    briefing = assess(club, MORNING, store.workspace.params, None)
    assert [r.text for r in briefing.athletes[0].reasons] == ["top speed 36 km/h, usually 18 km/h"]
    assert "m/s" not in staff_page(briefing)
    assert briefing_table(briefing).loc[0, "top_speed_last_day"] == 10


def test_an_injury_of_another_year_shows_that_year(store):
    club = steady("Ana", "Hurt", injuries="athlete,date,site / Hurt,-305,knee")
    briefing = assess(club, MORNING, store.workspace.params, None)
    assert "knee, since Sun 2 Mar 2025" in staff_page(briefing)


def test_availability_reaches_the_coach_without_the_diagnosis(store):
    injuries = (
        "athlete,date,site,expected_return,modified_from / "
        "Hurt,60,hamstring,2026-03-22, / Easy,60,calf,,2026-03-07"
    )
    club = steady("Ana", "Bo", "Easy", "Hurt", injuries=injuries)
    briefing = assess(club, MORNING, store.workspace.params, None)
    states = {entry.athlete: entry.availability for entry in briefing.athletes}
    assert states == {"Ana": "available", "Bo": "available", "Easy": "modified", "Hurt": "out"}
    assert "hamstring, since Mon 2 Mar, expected back Sun 22 Mar" in staff_page(briefing)
    coach = coach_page(briefing, {"Bo": -0.25}).partition("<body>")[2]
    assert "<small>expected back Sun 22 Mar</small>" in coach
    assert "Bo <small>25% less load</small>" in coach
    assert "2</span> modified" in coach
    assert not any(word in coach for word in ("hamstring", "calf", "injur", "sleep"))


def test_four_weeks_keep_unknown_days_apart_from_rest(store):
    club = steady("Ana", "Bo", changes={("Ana", 67): "", ("Ana", 68): None})
    club = replace(club, wellness=club.wellness[club.wellness["date"] != day(68)])
    ana = assess(club, MORNING, store.workspace.params, None).athletes[0]
    assert ana.athlete == "Ana"
    loads = ana.loads["sprint_distance"].recent
    assert (len(loads), loads[-4:]) == (28, [170, None, 0, 170])
    assert ana.wellness["sleep"].recent[-4:] == [4, None, 4, None]
    assert pd.Series(loads).isna().sum() == 1


def test_sparklines_draw_loads_matches_and_gaps():
    assert sparklines.bars([100, 0, None, 50], played_days_ago=[4]) == {
        "load": "M2 22v-17.0M14 22v-8.5",
        "match": "M2 1.5h0",
        "unknown": "M10 22V4",
    }
    assert sparklines.line([1, 5, None, 3])["answers"] == "M2 19.0L6 3.0M14 11.0"
