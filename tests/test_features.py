import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from matchfit.data.records import Records
from matchfit.errors import InputError
from matchfit.features.history import history
from matchfit.features.preprocessing import Preprocessor, feature_names
from matchfit.params import Columns, Roles
from studies import to_records


def fitted(records):
    preprocessor = Preprocessor(records.layout, feature_names(records.layout, []))
    return preprocessor.fit(records.X, history(records))


def test_features_are_26_predictors_and_the_papers_5_indicators(records):
    features = fitted(records).transform(records.X, history(records))
    numbers = records.X[records.layout.numeric]
    scaled = make_pipeline(SimpleImputer(strategy="median"), MinMaxScaler())
    scaled = scaled.set_output(transform="pandas").fit_transform(numbers)
    load, injuries = numbers["training_load"], history(records)["earlier_injuries"]
    indicators = pd.DataFrame(
        {
            "recovery_index": (scaled["sleep_quality"] + scaled["recovery_score"]) / 2,
            "fatigue_ratio": load / numbers["recovery_score"],
            "fatigue_level": scaled["training_load"] - scaled["recovery_score"],
            "biomechanical_strain_index": load * injuries / numbers["age"],
            "training_stress_index": load * numbers["training_duration"],
        }
    )
    assert features.shape[1] == 31
    np.testing.assert_allclose(features[scaled.columns], scaled, atol=1e-12)
    expected = MinMaxScaler().fit_transform(indicators)
    np.testing.assert_allclose(features[indicators.columns], expected, atol=1e-12)


def test_extremes_are_flagged_and_kept_but_the_impossible_is_limited(records):
    preprocessor = fitted(records)
    rows = records.X.iloc[[0, 0]].reset_index(drop=True)
    rows = rows.assign(fatigue_index=[270, 540], training_duration=[-5, 0], recovery_score=0.0)
    features = preprocessor.transform(rows, history(records).iloc[[0, 0]])
    assert 1 < features["fatigue_index"][0] < features["fatigue_index"][1]
    assert preprocessor.unusual(rows)["fatigue_index"].all()
    assert features["training_duration"].nunique() == 1
    assert np.isfinite(features["fatigue_ratio"]).all()


def test_an_indicator_goes_when_its_role_does(table):
    roles = Roles(load="training_load", duration="training_duration")
    layout = to_records(table, Columns(label="injury_occurred", roles=roles)).layout
    assert set(feature_names(layout, [])) - set(layout.predictors) == {"training_stress_index"}
    with pytest.raises(InputError, match="cannot drop 'bmy'"):
        feature_names(layout, ["bmy"])


ROWS = st.tuples(st.sampled_from("ab"), st.integers(0, 6), st.sampled_from([0, 1, 2, np.nan]))


@given(rows=st.lists(ROWS, min_size=1, max_size=30), hide=st.integers(2, 9))
def test_history_counts_visible_injuries_strictly_before_the_row(records, rows, hide):
    keys = pd.DataFrame(rows, columns=["athlete", "time", "y"])
    visible = [i for i in range(len(rows)) if i % hide]
    counts = history(Records(keys[[]], keys, records.layout), np.array(visible))
    assert counts["earlier_injuries"].tolist() == [
        sum(rows[i][0] == athlete and rows[i][1] < time and rows[i][2] == 2 for i in visible)
        for athlete, time, _ in rows
    ]
