import os
import shutil

import pytest

from matchfit_flows.stages import parallel
from matchfit_flows.workspace.folder import SHARING, Workspace
from studies import ROOT


@pytest.mark.parametrize(
    ("may_be_quick", "worth_seconds", "ran_here"),
    [(True, 600, [True] * 4), (True, 0, [True, False, False, False]), (False, 600, [False] * 4)],
)
def test_jobs_start_only_where_they_pay(
    tmp_path, monkeypatch, may_be_quick, worth_seconds, ran_here
):
    shutil.copy(ROOT / "params.yaml", tmp_path)
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/settings.yaml").write_text("jobs: 2\n")
    monkeypatch.setattr(parallel, "WORTH_JOBS_SECONDS", worth_seconds)
    tasks = [lambda number=number: (number, os.getpid()) for number in range(4)]
    results = parallel.spread(Workspace(tmp_path), tasks, "folds", [], may_be_quick)
    assert [number for number, _ in results] == [0, 1, 2, 3]
    assert [pid == os.getpid() for _, pid in results] == ran_here


def test_a_stage_takes_the_cores_that_another_leaves(tmp_path, monkeypatch):
    shutil.copy(ROOT / "params.yaml", tmp_path)
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/settings.yaml").write_text("parallel_stages: 2\n")
    (n_stages := tmp_path / "sharing").write_text("2")
    monkeypatch.setenv(SHARING, str(n_stages))
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    monkeypatch.setattr(parallel, "WORTH_JOBS_SECONDS", 0)

    def other_stage_ends():
        n_stages.write_text("1")
        return os.getpid()

    pids = parallel.spread(
        Workspace(tmp_path), [os.getpid, other_stage_ends, *[os.getpid] * 2], "folds", []
    )
    assert [pid == os.getpid() for pid in pids] == [True, True, False, False]
