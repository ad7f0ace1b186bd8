"""SciPy's statistics load late in our processes, and work as ever."""

import subprocess
import sys

import pytest

START = """
import sys
from matchfit_flows.workspace.start_up import prepare_process
prepare_process()
import matchfit.training.saved_model, matchfit.models.baselines.logistic
assert "sklearn.base" in sys.modules and "scipy.stats._stats_py" not in sys.modules
"""


@pytest.mark.parametrize(
    "use",
    [
        "from scipy.stats import rankdata; print(rankdata([5, 9]).max())",
        "import scipy.stats; print(scipy.stats.rankdata([5, 9]).max())",
        "from scipy import stats; print(stats.rankdata([5, 9]).max())",
        "from scipy.stats.mstats import rankdata; print(rankdata([5, 9]).max())",
        "from sklearn.metrics import roc_auc_score; print(2 * roc_auc_score([0, 1], [5, 9]))",
    ],
)
def test_loading_a_model_does_not_wait_for_scipys_statistics_and_a_later_use_gets_them(use):
    assert float(subprocess.check_output([sys.executable, "-c", START + use])) == 2
