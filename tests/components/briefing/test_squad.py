"""A league's briefing is of one club."""

import pandas as pd
import pytest

from clubs import calendar_of, records_of, simulated_club
from matchfit.briefing.assess import assess
from matchfit.briefing.model_in_use import ModelInUse
from matchfit.briefing.pages import coach_page
from matchfit.briefing.squad import briefed_club
from matchfit.briefing.what_if import before_plan, plan_risks
from matchfit.config.briefing import BriefingParams
from matchfit.config.candidates import Candidate
from matchfit.config.club import ClubSimulation
from matchfit.dataset.splits import NO_ROWS, Fold
from matchfit.errors import InputError
from matchfit.studies.club.scoring import probabilities
from matchfit.studies.club.simulated_league import simulate_league
from matchfit.studies.club.tables import Club
from matchfit.training.cross_validation import recipe_for
from studies import preset_params

DAY = pd.Timedelta(days=1)


def later(club, days):
    return {
        kind: table.assign(**table.select_dtypes("datetime") + days * DAY)
        for kind, table in vars(club).items()
    }


def league_of(**clubs):
    def placed(name, kind):
        table = clubs[name][kind]
        if "athlete" in table:
            table = table.assign(athlete=f"{name} " + table["athlete"])
        return table.assign(club=name) if kind in ("sessions", "fixtures", "days_off") else table

    kinds = next(iter(clubs.values()))
    return Club.of({k: pd.concat([placed(n, k) for n in clubs], ignore_index=True) for k in kinds})


def test_it_is_the_briefing_that_the_club_would_have_by_itself(tmp_path):
    own = later(simulated_club(days=150, seed=1), 0)
    plays_on_other_days = later(simulated_club(days=150, seed=2), 3)
    league = league_of(North=own, South=plays_on_other_days)
    params = preset_params(tmp_path, "club", {"briefing": {"club": "north"}})
    for morning in pd.date_range(end=own["sessions"]["date"].max(), periods=4, freq="2D"):
        alone = assess(league_of(North=own), morning, params, None)
        assert assess(league, morning, params, None) == alone
    assert "<strong>North.</strong>" in coach_page(alone)


def test_an_athlete_who_transfers_is_in_the_briefing_of_their_club_on_that_morning():
    simulation = ClubSimulation(clubs=2, athletes=8, days=400, variables=3)
    league = simulate_league(simulation, horizon=7)[0]
    first, last = league.sessions["date"].agg(["min", "max"])

    def squad(name, morning):
        return set(briefed_club(league, BriefingParams(club=name), morning).sessions["athlete"])

    before = squad("Club 01", first + 100 * DAY)
    [gone] = before - squad("Club 01", last)
    assert gone in squad("Club 02", last)
    assert len(before) == len(squad("Club 01", last)) == 8


@pytest.mark.parametrize(
    ("name", "message"),
    [(None, "of 2 clubs.*briefing.club.*North, South"), ("Nort", "briefing.club.*mean 'North'")],
)
def test_the_club_is_never_guessed(name, message):
    tables = later(simulated_club(days=60), 0)
    league = league_of(North=tables, South=tables)
    with pytest.raises(InputError, match=message):
        briefed_club(league, BriefingParams(club=name), league.sessions["date"].max())


def test_a_model_knows_the_next_fixture_in_a_briefing_and_a_plan_as_it_did_in_training(tmp_path):
    club = simulated_club()
    settings = {"features": ["rest"], "target": {"kind": "next_match"}}
    dataset = records_of(club, **settings)
    fixtures = club.fixtures["date"]
    morning = fixtures[fixtures.shift(-1) - fixtures == 3 * DAY].iloc[-1]  # before a short week
    params = preset_params(tmp_path, "nfl")
    recipe = recipe_for(params, Candidate(model="logistic", balance="none"))
    rows = (dataset.keys["time"] < morning - 7 * DAY).to_numpy().nonzero()[0]
    model = recipe.fit(recipe.prepare(dataset, Fold(rows, NO_ROWS, NO_ROWS)), {}, 0)
    in_use = ModelInUse(model, "1", "logistic", morning - 7 * DAY, [0.9, 0.1])

    briefing = assess(club, morning, params, in_use)
    calendar = calendar_of(club, **settings)
    eves = calendar.rows_on(morning - DAY)
    risks = {entry.athlete: entry.risk for entry in briefing.athletes if entry.risk}
    studied = probabilities(model, calendar, eves[list(risks)].to_numpy())[:, 1]
    assert len(risks) > 5
    assert list(risks.values()) == pytest.approx(studied, abs=1e-4)

    eve = morning - DAY
    plan = pd.DataFrame({"athlete": list(risks), "date": eve, calendar.settings.load: 100.0})
    planned = plan_risks(in_use, before_plan(club, eve), params, eve, {"risk": plan})
    assert planned["risk"].tolist() == pytest.approx(studied, abs=1e-4)
