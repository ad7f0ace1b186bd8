from itertools import islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.signal import lfilter
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests

from matchfit.evaluation import curves
from matchfit.evaluation.bootstrap import Resamples, interval
from matchfit.evaluation.comparison import choose, judge, paired_comparisons
from matchfit.evaluation.metrics import Scorer
from matchfit.evaluation.permutation import permutation_p, shuffle_labels
from matchfit.evaluation.significance import corrected_t_test, holm
from matchfit.params import Evaluation
from matchfit.splits import study_folds
from matchfit.training import null_loss
from studies import recipe


def squad(rng, n=30, length=20):
    """Labels that run in streaks and differ between athletes, and an unrelated score that does."""

    def series():
        drift = lfilter([0.5], [1, -0.9], rng.normal(size=(n, length)), axis=1)
        return (drift + rng.normal(size=(n, 1))).ravel()

    keys = {"athlete": np.arange(n).repeat(length), "time": np.tile(np.arange(length), n)}
    return pd.DataFrame(keys | {"y": (series() > 0.5).astype(int)}), expit(series())


def stored(keys, test_risk, validation_risk=None):
    parts = {
        "test": test_risk,
        "validation": test_risk if validation_risk is None else validation_risk,
    }
    rows = keys.assign(row=keys.index, fold=keys["athlete"] % 3, seed=0)
    return pd.concat(rows.assign(part=part, p_0=1 - p, p_1=p) for part, p in parts.items())


def judged(keys, predictions, nulls=()):
    evaluation = Evaluation(bootstraps=200, permutations=19)
    return judge(
        predictions, list(nulls), keys, Resamples.draw(keys, 200, 0), "log_loss", evaluation
    )


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_agrees_with_statsmodels(p):
    adjusted = holm(np.array([np.nan, *p]))
    np.testing.assert_allclose(adjusted, [np.nan, *multipletests(p, method="holm")[1]])


def test_the_corrected_t_test_widens_scipys():
    differences = np.array([0.02, 0.01, 0.04, -0.01, 0.03])
    uncorrected = stats.ttest_1samp(differences, 0)
    assert corrected_t_test(differences, 0) == pytest.approx(uncorrected.pvalue)
    expected = 2 * stats.t.sf(uncorrected.statistic / np.sqrt(1 + 5 * 0.25), 4)
    assert corrected_t_test(differences, 0.25) == pytest.approx(expected)
    assert np.isnan(corrected_t_test(differences[:1], 0.25))


def test_intervals_over_athletes_cover_and_those_over_rows_do_not():
    rng = np.random.default_rng(0)
    covered = {"athletes": 0, "rows within each class": 0}
    for seed in range(100):
        keys, risk = squad(rng, n=40)
        scorer = Scorer(keys["y"].to_numpy(), np.c_[1 - risk, risk])
        for units in (keys, keys[["y"]]):
            resamples = Resamples.draw(units, 200, seed)
            weights = resamples.counts[:, resamples.units].astype(float)
            auc = interval(scorer.ranking(weights)["roc_auc"])
            covered[resamples.method] += auc["low"] < 0.5 < auc["high"]
    assert covered["athletes"] >= 88
    assert covered["rows within each class"] < 70


def test_permutations_hold_their_level_on_repeated_measures_and_free_shuffles_do_not():
    rng = np.random.default_rng(0)
    rejected = {3: 0, 1: 0}
    for _ in range(300):
        keys, risk = squad(rng)
        for known in (keys, keys[["y"]]):
            nulls = np.array([-y @ risk for y in islice(shuffle_labels(known, rng), 39)])
            rejected[known.shape[1]] += permutation_p(-keys["y"] @ risk, nulls) <= 0.05
    assert 5 <= rejected[3] <= 26
    assert rejected[1] > 50


def test_shuffling_moves_whole_series_whatever_the_order_of_rows():
    keys = squad(np.random.default_rng(1))[0].iloc[7:].sample(frac=1, random_state=0)
    shuffled = keys.assign(y=next(shuffle_labels(keys, np.random.default_rng(0))))

    def rings(table):
        series = [tuple(rows["y"]) for _, rows in table.sort_values("time").groupby("athlete")]
        return sorted(min(s[i:] + s[:i] for i in range(len(s))) for s in series)

    assert rings(shuffled) == rings(keys)
    assert (shuffled["y"] != keys["y"]).mean() > 0.2


def test_refits_on_shuffled_labels_lose_to_the_real_ones(records):
    plan = recipe("logistic")
    real = np.mean(
        [
            plan.test_loss(plan.prepare(records, fold), {})
            for fold in study_folds(records, plan.split)
        ]
    )
    nulls = np.array([null_loss(plan, records, draw) for draw in range(9)])
    assert len(set(nulls)) == 9
    assert permutation_p(real, nulls) == 0.1


def test_rank_metrics_are_averaged_within_folds_and_one_class_folds_left_out():
    keys, risk = squad(np.random.default_rng(2))
    keys.loc[keys["athlete"] % 3 == 2, "y"] = 0
    predictions = stored(keys, risk)
    judgement = judged(keys, predictions)
    folds = [keys["athlete"] % 3 == fold for fold in (0, 1)]
    expected = np.mean([roc_auc_score(keys["y"][rows], risk[rows]) for rows in folds])
    assert judgement.intervals()["roc_auc"]["value"] == pytest.approx(expected)
    assert np.isnan(judgement.details()["by_fold"]["roc_auc"][2])
    x, y = curves.roc(predictions)
    assert np.trapezoid(y, x) == pytest.approx(expected, abs=0.01)
    precision = judgement.intervals()["average_precision"]["value"]
    assert curves.precision_recall(predictions)[1].mean() == pytest.approx(precision, abs=0.01)


def test_the_choice_is_made_on_validation_rows_and_differences_are_paired():
    keys, noise = squad(np.random.default_rng(3))
    good = 0.9 * noise + 0.1 * keys["y"].to_numpy()
    judgements = {
        "lucky": judged(keys, stored(keys, good, noise), nulls=[0.01, 9, 9]),
        "sound": judged(keys, stored(keys, noise, good)),
    }
    assert choose(judgements) == "sound"
    assert judgements["lucky"].permutation["p"] == 0.5

    pairs = [("lucky", "sound"), ("sound", "sound")]
    better, same = paired_comparisons(judgements, pairs, ["roc_auc"], 0.5)
    lucky, sound = (judgement.intervals()["roc_auc"] for judgement in judgements.values())
    assert lucky["low"] < sound["high"]  # The intervals overlap, yet the pairing tells them apart.
    assert better["low"] > 0
    assert better["p_holm"] == pytest.approx(2 * 2 / 201)
    assert (same["value"], same["p_holm"], same["t_p_holm"]) == (0, 1, 1)
