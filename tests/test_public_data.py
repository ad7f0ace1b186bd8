import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from matchfit.data.ingest import study_columns, study_records
from matchfit.data.sheet import read_sheet
from matchfit.params import Split
from matchfit.splits import study_folds
from matchfit.training import run_fold
from studies import PARAMS, PUBLIC_DATA, recipe, simulated

FILE = PUBLIC_DATA / "multimodal/multimodal_sports_injury_dataset.csv"
pytestmark = pytest.mark.skipif(not FILE.exists(), reason=f"no {FILE}; set MATCHFIT_PUBLIC_DATA")


@pytest.fixture(scope="module")
def public():
    return study_records(read_sheet(FILE, study_columns(PARAMS.data.columns)), PARAMS.data.columns)[
        0
    ]


def test_the_simulator_has_the_same_columns():
    assert set(simulated()) == set(pd.read_csv(FILE, nrows=1))


def test_the_papers_split_has_the_papers_counts(public):
    [fold] = study_folds(public, Split(by="random", folds=1))
    assert np.bincount(public.y[fold.test]) == pytest.approx([1974, 647, 463], abs=1)
    assert len(fold.fit) + len(fold.validation) == 12_336


def test_logistic_regression_lands_near_an_independent_fit(public):
    folds = enumerate(study_folds(public, PARAMS.split))
    rows = pd.concat(run_fold(recipe("logistic"), public, fold, i)[0] for i, fold in folds)
    rows = rows[rows["part"] == "test"]
    y, p = rows["y"], rows.filter(like="p_").to_numpy()
    assert (p.argmax(axis=1) == y).mean() == pytest.approx(0.674, abs=0.01)
    assert roc_auc_score(y, p, multi_class="ovr") == pytest.approx(0.707, abs=0.01)
    assert roc_auc_score(y == 2, p[:, 2]) == pytest.approx(0.894, abs=0.01)
    assert average_precision_score(y == 2, p[:, 2]) == pytest.approx(0.578, abs=0.02)
