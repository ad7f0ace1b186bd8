"""The hazard model in a club's study: its terms, its frailties, its units and its drivers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from clubs import calendar_of, club_of, daily, simulated_club
from matchfit.dataset.history import no_history
from matchfit.dataset.splits import NO_ROWS, Fold
from matchfit.studies.club.calendar import build_calendar
from matchfit.studies.club.cohort import club_dataset
from matchfit.studies.club.feature_words import in_words
from matchfit.studies.club.features import club_features
from matchfit.studies.club.scoring import probabilities, score_club
from matchfit.training.coefficients import coefficients, starting_from
from matchfit.training.cross_validation import recipe_for
from matchfit.training.model_file.archive import unzipped
from matchfit.training.saved_model import load_model, save_model
from studies import preset_params


@pytest.fixture(scope="module")
def params(tmp_path_factory):
    return preset_params(tmp_path_factory.mktemp("params"), "club")


def prepare(params, club):
    dataset = club_dataset(build_calendar(club, params.club))[0]
    recipe = recipe_for(params, params.candidates["hazard"])
    return recipe, recipe.prepare(dataset, Fold(np.arange(len(dataset)), NO_ROWS, NO_ROWS))


@pytest.fixture(scope="module")
def studied(params):
    club = simulated_club(days=300, frailty=1)
    recipe, prepared = prepare(params, club)
    return club, prepared, recipe.fit(prepared, {}, 0)


def terms_of(club):
    calendar = calendar_of(club, features=["recent_load", "usual_load"])
    return club_features(calendar, np.arange(len(calendar.loads)))[0]


def test_terms_are_weekly_amounts_and_shares_of_the_last_four_weeks():
    loads = [100] * 21 + [200] * 7 + [50] * 7
    terms = terms_of(club_of(sessions=daily(dict(enumerate(loads)))))
    terms.columns = [name.partition("@")[2] for name in terms]
    assert terms.loc[3, ["weekly7", "surge", "usual"]].isna().all()
    assert terms.loc[10, ["weekly7", "weekly56", "usual"]].tolist() == pytest.approx([700] * 3)
    shown = ["weekly7", "weekly14", "weekly28", "surge", "drop"]
    assert terms.loc[27, shown].tolist() == pytest.approx([1400, 1050, 875, 0.6, 0])
    assert terms.loc[34, shown].tolist() == pytest.approx([350, 875, 787.5, 0, 5 / 9])


def test_73_loads_give_no_more_terms_than_three():
    few, many = (terms_of(simulated_club(athletes=2, days=60, variables=n)) for n in (3, 73))
    assert list(many) == list(few)


def test_the_reference_is_hazard_without_recent_load(params):
    hazard, reference = params.candidates["hazard"], params.candidates["reference"]
    assert set(hazard.features) ^ set(reference.features) == {"recent_load"}
    assert hazard.settings | {"rising": []} == reference.settings | {"rising": []}


def test_each_injury_has_one_onset(studied):
    keys = studied[1].dataset.keys
    onsets = keys[keys["onset"]]
    assert onsets["injury"].is_unique
    logged = set(studied[0].injuries[["athlete", "date"]].itertuples(index=False, name=None))
    assert set(zip(onsets["athlete"], onsets["time"] + pd.Timedelta(days=1), strict=True)) <= logged
    assert len(onsets) > 0.9 * len(logged)


def test_coefficients_in_the_clubs_own_units_give_the_models_risk(studied):
    _, prepared, model = studied
    X = prepared.dataset.X[model.schema.predictors].dropna()
    X = X[(np.abs(model.encode(X, no_history(X.index)).numbers) < 4).all(axis=1)]
    slopes = coefficients(model).table()["coefficient"]
    terms = pd.get_dummies(X, prefix_sep="=", dtype=float).assign(intercept=1.0)
    fading = model.classifier.fading_
    assert 0.6 < fading.slope < 1
    log_odds = fading.intercept + fading.slope * (terms[slopes.index] @ slopes)
    hazard = 1 / (1 + np.exp(-log_odds))
    risk = model.predict_proba(X, no_history(X.index))[:, 1]
    np.testing.assert_allclose(risk, 1 - (1 - hazard) ** 7)


def test_a_saved_model_knows_its_athletes_without_their_names(studied, params, tmp_path):
    club, prepared, model = studied
    save_model(model, tmp_path / "model")
    members = unzipped((tmp_path / "model").read_bytes())
    assert all(name.endswith((".json", ".npy")) for name in members)
    assert not any(b"Athlete" in content for content in members.values())
    rows = prepared.dataset.keys.index.to_numpy()
    scored = probabilities(load_model(tmp_path / "model"), build_calendar(club, params.club), rows)
    np.testing.assert_allclose(scored, model.from_rows(prepared.rows("fit")))
    X = prepared.dataset.X
    assert not np.allclose(scored, model.predict_proba(X, no_history(X.index)), rtol=0.05)


def test_a_new_club_starts_from_anothers_posterior(studied, params, tmp_path):
    recipe, whole = prepare(params, simulated_club(seed=1))
    days = whole.dataset.keys["time"]
    first_weeks = np.flatnonzero(days < days.min() + pd.Timedelta(days=21))
    early = recipe.prepare(whole.dataset, Fold(first_weeks, NO_ROWS, NO_ROWS))
    started = recipe.fit(early, starting_from(studied[2], early.preprocessor), 0)
    save_model(started, tmp_path / "model")
    X = whole.dataset.X
    theirs, alone, ours = (
        np.log(model.predict_proba(X, no_history(X.index))[:, 1])
        for model in (studied[2], recipe.fit(early, {}, 0), load_model(tmp_path / "model"))
    )
    assert np.corrcoef(ours, theirs)[0, 1] > np.corrcoef(alone, theirs)[0, 1] + 0.1


def test_every_term_has_words_and_drivers_name_a_frailty(studied, params):
    club, prepared, model = studied
    X = prepared.dataset.X[model.schema.predictors].dropna()
    for row in X.sample(50, random_state=0).to_dict("records"):
        assert all(in_words(term, value, value) for term, value in row.items())

    answers = score_club(replace(model, load_adds=True), params.club, club, params.advice).dropna()
    assert answers["p_1"].between(answers["risk_low"], answers["risk_high"]).all()
    assert not answers["drivers"].str.contains("@").any()
    frail = answers[answers["drivers"].str.contains("more injuries so far")]
    counts = club.injuries["athlete"].value_counts()
    assert counts[frail["athlete"]].min() > counts.median()


@pytest.mark.parametrize(
    ("term", "value", "words"),
    [
        ("distance@weekly7", 41_000, "distance this week 41,000 m, squad usually 28,000 m"),
        ("distance@weekly28", 300, "distance a week over 28 days 300 m, squad usually 28,000 m"),
        ("srpe@surge", 0.4, "sRPE this week 40% above the 4-week mean"),
        ("srpe@surge", 1.0, "sRPE this week at least twice the 4-week mean"),
        ("srpe@drop", 0.25, "sRPE this week 25% below the 4-week mean"),
        ("injuries@last_months", np.exp(-9 / 90), "back from injury 9 days ago"),
        ("injuries@last_weeks", 0.0, "no earlier injury"),
    ],
)
def test_terms_in_words(term, value, words):
    assert in_words(term, value, 28_000) == words
