"""Athletes who have gone, though no roster says so."""

import pytest

from clubs import calendar_of, club_of, day
from matchfit.briefing.assess import assess
from matchfit.briefing.pages import coach_page
from matchfit.briefing.timeline import Peers
from matchfit.config.club import ClubData
from matchfit.studies.club.injury_log import injury_log, weekly_availability
from matchfit.studies.club.squad_days import is_away
from studies import preset_params


def squad(days_of, **tables):
    rows = [f"{athlete},{n},300" for athlete, days in days_of.items() for n in days]
    return club_of(sessions="\n".join(["athlete,date,srpe", *rows]), **tables)


def days_away(club):
    calendar = calendar_of(club)
    return calendar.availability.days["athlete"][is_away(calendar)].value_counts().to_dict()


@pytest.mark.parametrize(
    ("days", "tables", "n_away"),
    [
        (range(110), {}, 90),
        (range(111), {}, 0),
        ([*range(20), *range(150, 200)], {}, 130),
        (range(50), {"injuries": "athlete,date / Bo,49"}, 0),
        (range(50), {"injuries": "athlete,date,return_date / Bo,49,100"}, 100),
        (range(50), {"wellness": "athlete,date,sleep / Bo,120,4"}, 0),
        (range(50), {"roster": "athlete,joined / Bo,180"}, 0),
    ],
    ids=["gone", "not yet", "on loan", "injured", "gone once fit", "sends forms", "joins again"],
)
def test_an_athlete_is_away_after_90_days_without_a_trace(days, tables, n_away):
    club = squad({"Ana": range(200), "Bo": days, "Cy": range(200)}, **tables)
    assert days_away(club) == ({"Bo": n_away} if n_away else {})


@pytest.mark.parametrize(("n_missed", "away"), [(9, {}), (10, {"Bo": 160})])
def test_an_off_season_sends_nobody_away(n_missed, away):
    club = squad({"Ana": [*range(50), *range(200, 200 + n_missed)], "Bo": range(50)})
    assert days_away(club) == away


def test_those_who_have_gone_are_neither_available_nor_peers_nor_in_the_briefing(tmp_path):
    club = squad(
        {"Ana": range(200), "Hurt": range(150), "Gone": range(50)},
        injuries="athlete,date / Hurt,150",
    )
    calendar = calendar_of(club)
    weeks = weekly_availability(calendar, injury_log(club, ClubData()), day(160), day(199))
    assert set(weeks["share"]) == {0.5}
    peers = calendar.availability.days.iloc[Peers.of(calendar, "Ana").rows]
    assert peers["athlete"].value_counts().to_dict() == {"Hurt": 150, "Gone": 50}

    params = preset_params(tmp_path, "club")
    briefing = assess(club, day(200), params, None)
    assert [entry.athlete for entry in briefing.athletes] == ["Ana", "Hurt"]
    assert "1 athlete is not shown, after 90 days" in coach_page(briefing)
    assert len(assess(club, day(130), params, None).athletes) == 3
