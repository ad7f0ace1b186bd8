"""Studies away from the defaults: experiments, a user's own table, and no signal."""

import json
import subprocess

import pandas as pd
import pytest

from matchfit_flows.workspace import read_yaml
from studies import dvc, edit, matchfit, mlflow_runs, simulated, tiny_workspace

pytestmark = pytest.mark.slow


def test_experiments_reach_mlflow_and_keep_edited_data(tmp_path):
    simulated().to_csv(tmp_path / "squad.csv", index=False)
    root = tiny_workspace(tmp_path / "study", tmp_path / "squad.csv", only=["logistic"])
    for key in ("name", "email"):
        subprocess.run(["git", "config", f"user.{key}", "test"], cwd=root, check=True)
    simulated(seed=1).to_csv(root / "data/squad.csv", index=False)
    edited = (root / "data/squad.csv").read_bytes()
    dvc(root, "exp", "run", "-S", "candidates.logistic.settings.C=0.001")
    dvc(root, "exp", "run", "--temp", "-S", "candidates.logistic.settings.C=2e-3")
    assert (root / "data/squad.csv").read_bytes() == edited
    tried = {run.data.params.get("settings.C") for run in mlflow_runs(root)[1]}
    assert tried == {None, "0.001", "0.002"}


@pytest.mark.parametrize("by", ["time", "random"])
def test_a_table_of_ones_own_with_two_classes_and_dates(tmp_path, by):
    table = simulated()
    days = pd.Timestamp("2026-01-01") + pd.to_timedelta(table["session_id"], unit="D")
    own = {
        "Player": table["athlete_id"],
        "Day": days.dt.strftime("%d/%m/%Y"),
        "Readiness (%)": table["recovery_score"],
        "Outcome": table["injury_occurred"].map({0: "fit", 1: "<b>$out$", 2: "<b>$out$"}),
    }
    pd.DataFrame(own).to_csv(tmp_path / "own.csv", sep=";", index=False)
    root = tiny_workspace(tmp_path / "study", tmp_path / "own.csv")
    params = read_yaml(root, "params.yaml")
    params["data"]["columns"] = {
        "label": "Outcome",
        "classes": ["fit", "<b>$out$"],
        "limits": {"Readiness (%)": [0, 100]},
    } | ({"athlete": "Player", "time": "Day"} if by == "time" else {"ignore": ["Player", "Day"]})
    params["split"] = {"by": by, "folds": 1}
    params["training"]["seeds"] = [0, 1]
    (root / "params.yaml").write_text(json.dumps(params))
    dvc(root, "repro")

    predictions = pd.read_parquet(root / "results/predictions/svm.parquet")
    assert set(predictions["seed"]) == {0, 1}
    if by == "time":
        assert list(predictions["date"]) == list(days[predictions["row"]])
        assert list(predictions["athlete"]) == list(table["athlete_id"][predictions["row"]])
    page = (root / "results/report.html").read_text()
    assert "&lt;b&gt;$out$" in page
    assert "<b>" not in page
    assert ("can flatter every score" in page) == (by == "random")
    assert "Scored 600 rows" in matchfit(root, "predict", tmp_path / "own.csv", "--out", "out.csv")


def test_without_signal_the_verdict_says_so(tmp_path):
    root = tiny_workspace(tmp_path / "study", only=["logistic", "lightgbm", "base_rate"])
    edit(root, {"data": {"simulation": {"signal": 0}}})
    dvc(root, "repro")
    headline = (root / "results/report.html").read_text().partition("<h1>")[2].partition("<")[0]
    assert headline.startswith("No better than the base rate")
    assert "simulated" in headline
