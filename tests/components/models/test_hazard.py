"""The hazard model against statsmodels, and against effects that were planted."""

from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

from matchfit.dataset.splits import study_folds
from matchfit.dataset.windows import fading_sum
from matchfit.models import HazardClassifier
from matchfit.models.encoding import Encoder, athlete_digests, concealed
from matchfit.models.hazard.classifier import INTERCEPT_SD, USUAL_HAZARD
from matchfit.models.hazard.fading import Fading
from studies import recipe, run_folds

FIXED = 1e12  # a confidence that the rows cannot move


def squad(seed=0, athletes=30, days=200, frailty=0.5, effect=0.6, level=-3):
    """Columns in awkward units, each row's athlete, the events, and their true chances."""
    rng = np.random.default_rng(seed)
    athlete = np.arange(athletes).repeat(days)
    z = rng.uniform(-1.7, 1.7, (len(athlete), 2))
    X = pd.DataFrame({"metres": 30_000 + 6000 * z[:, 0], "sleep": 7 + z[:, 1] / 2})
    chance = expit(level + effect * z[:, 0] + rng.normal(0, frailty, athletes)[athlete])
    return X, pd.Series(athlete), (rng.random(len(X)) < chance).astype(int), chance


def fitted(X, athletes, y, onsets=None, horizon=1, **settings):
    encoder = Encoder().fit(X)
    rows = replace(
        encoder.transform(X, y), athletes=athlete_digests(athletes), onsets=onsets, horizon=horizon
    )
    model = HazardClassifier(**settings)
    model.fit_encoded([model], encoder, rows, None, None, False)
    return model, rows


def test_under_a_flat_prior_it_is_statsmodels_logistic_regression(monkeypatch):
    monkeypatch.setattr("matchfit.models.hazard.classifier.INTERCEPT_SD", 1e4)
    X, _, y, _ = squad()
    X["doubtful"] = 3.0 * (np.arange(len(X)) % 40 == 0)  # a flag at over 4 standard deviations
    model = HazardClassifier(term_sd=1e4, confidence=FIXED).fit(X, y)
    oracle = sm.Logit(y, sm.add_constant(X)).fit(disp=False)
    np.testing.assert_allclose(model.coefficients().mean, oracle.params, rtol=1e-4)
    np.testing.assert_allclose(model.coefficients().covariance, oracle.cov_params(), rtol=2e-3)
    table = model.coefficients().table()
    np.testing.assert_allclose(table[["low", "high"]], oracle.conf_int(), rtol=2e-3)
    expected = oracle.get_prediction().conf_int(alpha=0.1)
    interval = model.interval_encoded(model.encoder_.transform(X), 0.9)
    np.testing.assert_allclose(interval, expected, rtol=2e-3)


def test_with_frailties_it_is_statsmodels_ridge_with_a_column_for_each_athlete():
    X, athletes, y, _ = squad(athletes=12)
    model, rows = fitted(X, athletes, y, term_sd=0.2, frailty_sd=0.5, confidence=FIXED)
    design = np.column_stack([np.ones(len(X)), rows.numbers, pd.get_dummies(athletes)])
    precision = np.r_[INTERCEPT_SD, 0.2, 0.2, [0.5] * 12] ** -2.0
    offset = np.full(len(X), np.log(USUAL_HAZARD / (1 - USUAL_HAZARD)))
    glm = sm.GLM(y, design, sm.families.Binomial(), offset=offset)
    mode = glm.fit_regularized(alpha=precision / len(X), L1_wt=0, cnvrg_tol=1e-9).params
    np.testing.assert_allclose(model.predict_encoded(rows)[:, 1], glm.predict(mode), rtol=5e-3)

    covariance = np.linalg.inv(np.diag(precision) - glm.hessian(mode))
    sd = np.sqrt(((design @ covariance) * design).sum(axis=1))
    expected = expit((offset + design @ mode)[:, None] + sd[:, None] * [-1.959964, 1.959964])
    np.testing.assert_allclose(model.interval_encoded(rows, 0.95), expected, rtol=5e-3)


@pytest.mark.parametrize("frailty", [0, 0.4, 0.9])
def test_the_spread_of_frailties_is_learned_and_intervals_cover_the_truth(frailty):
    X, athletes, y, chance = squad(athletes=400, days=100, frailty=frailty)
    model, rows = fitted(X, athletes, y)
    assert model.posteriors_[0].frailty_variance ** 0.5 == pytest.approx(frailty, abs=0.15)
    low, high = model.interval_encoded(rows, 0.9).T
    assert np.mean((low < chance) & (chance < high)) > 0.85


def test_each_injury_counts_once_and_the_risk_follows_from_the_daily_hazard():
    X, athletes, onsets, _ = squad(level=-5)
    within_a_week = pd.Series(onsets)[::-1].rolling(7, 1).max()[::-1].to_numpy(int)
    daily, days = fitted(X, athletes, onsets)
    weekly, weeks = fitted(X, athletes, within_a_week, onsets.astype(bool), horizon=7)
    assert weekly.coefficients() == daily.coefficients()
    fit_all_week = daily.predict_encoded(days)[:, 0] ** 7
    np.testing.assert_allclose(weekly.predict_encoded(weeks)[:, 0], fit_all_week)


def test_without_any_injury_the_priors_rank_and_each_fit_day_lowers_the_risk():
    risks = []
    for days in (2, 20, 200):
        X, athletes, y, _ = squad(days=days)
        model, rows = fitted(X, athletes, 0 * y, rising=["metres"])
        risk = model.predict_encoded(rows)[:, 1]
        assert np.corrcoef(risk, X["metres"])[0, 1] > 0.9
        risks.append(risk.mean())
    assert USUAL_HAZARD > risks[0] > risks[1] > risks[2] > 0


def test_a_wild_value_counts_as_four_standard_deviations():
    X, _, y, _ = squad()
    model = HazardClassifier().fit(X, y)
    far = X["metres"].mean() + X["metres"].std() * np.array([3.9, 4.1, 1e6])
    risk = model.predict_proba(pd.DataFrame({"metres": far, "sleep": 7.0}))[:, 1]
    assert risk[0] < risk[1] == risk[2]


def test_a_prior_is_matched_by_name_whatever_the_rows_spread_and_gives_way_to_them():
    def club(seed, days, **truth):
        X, _, y, _ = squad(seed, days=days, frailty=0, **truth)
        back = np.arange(len(X)) % 2 == 0
        also = back & (np.random.default_rng(seed).random(len(X)) < 0.05)
        return X.assign(position=np.where(back, "back", "forward")), y | also

    league = HazardClassifier().fit(*club(0, days=1000))
    league.encoder_.vocabularies_ = [[*map(concealed, w)] for w in league.encoder_.vocabularies_]
    theirs = league.coefficients().table()["coefficient"]

    X, y = club(1, days=2)
    X = X.assign(metres=X["metres"] / 3, gym=X["sleep"] ** 2)[["gym", "position", "metres"]]
    own = HazardClassifier(prior=league.coefficients()).fit(X, y).coefficients().table()
    assert own.loc["metres", "coefficient"] == pytest.approx(theirs["metres"], rel=0.2)
    assert own.loc["position=back", "coefficient"] == pytest.approx(theirs.iloc[3], abs=0.05)

    unlike = HazardClassifier(prior=league.coefficients()).fit(*club(2, days=500, effect=-0.6))
    slope = unlike.coefficients().table().loc["metres", "coefficient"]
    assert slope == pytest.approx(-theirs["metres"], rel=0.25)


def test_without_athletes_everyone_is_new():
    X, athletes, y, _ = squad()
    model, rows = fitted(X, athletes, y)
    strangers = replace(rows, athletes=athlete_digests(athletes + 1000))
    bare = model.without_athletes()
    np.testing.assert_array_equal(bare.predict_encoded(rows), model.predict_encoded(strangers))
    assert not np.allclose(bare.predict_encoded(rows), model.predict_encoded(rows))
    [posterior] = bare.posteriors_
    assert not (bare.athletes_.size or posterior.frailties.size or posterior.shifts.size)
    widths = [np.diff(np.log(m.interval_encoded(rows, 0.9))).mean() for m in (model, bare)]
    assert widths[0] < widths[1]


def test_the_interval_of_a_third_class_holds_its_probability():
    X, athletes, y, _ = squad()
    model, rows = fitted(X, athletes, y * (1 + (X["sleep"] < 7).to_numpy()))
    p = model.predict_encoded(rows)
    low, high = model.interval_encoded(rows, 0.9).T
    assert ((low < p[:, 2]) & (p[:, 2] < high)).all()
    assert (p[:, 2] > p[:, 1])[X["sleep"] < 6.8].all()


def test_it_scores_validation_rows_unseen_and_then_learns_from_them(records):
    plan = recipe("hazard", drop=["history", "indicators"])
    fold = study_folds(records, plan.split)[0]
    y = records.y.copy()
    y[fold.validation] = 2 - y[fold.validation]
    before, after = (run_folds(plan, data, [fold]) for data in (records, records.relabel(y)))
    validation = before["part"] == "validation"
    assert validation.sum() == len(fold.validation)
    np.testing.assert_array_equal(before["p_2"][validation], after["p_2"][validation])
    assert after["p_2"][~validation].mean() > before["p_2"][~validation].mean() + 0.03


def passing_surges(seed, memory, athletes=60, days=500):
    """A daily load that keeps `memory` of yesterday's, and the weeks' true and observed risks."""
    rng = np.random.default_rng(seed)
    load = fading_sum(rng.normal(size=(days + 6, athletes)), memory) * (1 - memory**2) ** 0.5
    hazard = expit(-4.5 + 0.7 * load)
    onsets = rng.random(hazard.shape) < hazard
    weeks = np.lib.stride_tricks.sliding_window_view(np.stack([hazard, onsets]), 7, axis=1)
    risk, y = (1 - (1 - weeks).prod(axis=-1)).reshape(2, -1)
    X = pd.DataFrame({"load": load[:days].ravel()})
    day, athlete = np.divmod(np.arange(len(X)), athletes)
    encoder = Encoder().fit(X)
    rows = replace(
        encoder.transform(X, y.astype(int)),
        athletes=athlete_digests(pd.Series(athlete)),
        onsets=onsets[:days].ravel(),
        horizon=7,
        days=day,
    )
    model = HazardClassifier(term_sd=1, frailty_sd=0)
    model.fit_encoded([model], encoder, rows, None, None, False)
    return model, rows, risk


@pytest.mark.parametrize("memory", [0.5, 0.8, 0.95, 0.999])
def test_a_weeks_risk_allows_for_a_load_that_passes(memory):
    ratios = []
    covered = []
    for seed in range(40):
        model, rows, truth = passing_surges(seed, memory)
        risk = model.predict_encoded(rows)[:, 1]
        highest = risk > np.quantile(risk, 0.95)
        ratios.append(risk[highest].mean() / truth[highest].mean())
        low, high = model.interval_encoded(rows, 0.9).T
        covered.append(np.mean((low < truth) & (truth < high)))
    assert np.mean(ratios) == pytest.approx(1, abs=0.1)
    assert np.mean(covered) > 0.85


def test_fading_ignores_the_order_of_rows_and_never_joins_two_athletes():
    athletes, days = np.divmod(np.arange(300), 100)
    steady = np.array([-6.0, -3.0, -5.0])[athletes]
    assert astuple(Fading.fit(steady, athletes, days, 7)) == pytest.approx((0, 1, 0), abs=1e-6)

    rng = np.random.default_rng(0)
    moving = steady + rng.normal(size=300)
    order = rng.permutation(np.r_[:300, :50])
    shuffled = Fading.fit(moving[order], athletes[order], days[order], 7)
    assert astuple(shuffled) == pytest.approx(astuple(Fading.fit(moving, athletes, days, 7)))
