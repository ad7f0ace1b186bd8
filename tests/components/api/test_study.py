import os
import pickle
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_info

import matchfit
from matchfit.api import threads
from matchfit.errors import InputError
from matchfit.models.neural.lightning_fit import Learner
from matchfit.models.registry import model_class
from studies import SMALL
from tables import CASES


def with_params(arguments, **sections):
    return arguments | {"params": arguments["params"] | sections}


def test_importing_the_package_loads_no_library():
    program = "import sys, matchfit; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_the_predictions_are_the_held_out_rows_behind_the_metrics(results, squad):
    predictions = results.predictions
    assert sorted(predictions["row"]) == list(range(len(squad())))
    assert list(predictions["y"]) == list(squad()["Hurt"].iloc[predictions["row"]])
    value, low, high = results.metrics.loc[("logistic_row", "log_loss")]
    assert value == pytest.approx(log_loss(predictions["y"], predictions["p_1"]))
    assert low < value < high


def test_a_file_gives_the_results_of_its_data_frame(results, squad, quick, tmp_path):
    squad().to_csv(tmp_path / "squad.csv", index=False, sep=";")
    assert matchfit.study(str(tmp_path / "squad.csv"), **quick).metrics.equals(results.metrics)


def test_folds_in_threads_give_the_results_of_folds_in_turn(squad, quick, monkeypatch):
    candidates = {name: {"model": name, "balance": "none"} for name in sorted(threads.THREAD_SAFE)}
    arguments = with_params(quick, **{"candidates!": candidates}) | {"candidates": None}
    found = []
    for n_cores in (1, 4):
        monkeypatch.setattr(threads, "cpu_count", lambda n=n_cores: n)
        found.append(matchfit.study(squad(), **arguments))
    assert set(found[0].predictions["candidate"]) == threads.THREAD_SAFE
    assert found[0].predictions.equals(found[1].predictions)
    assert found[0].metrics.equals(found[1].metrics)


def test_each_thread_keeps_to_the_studys_limit():
    model_class("lightgbm")  # It loads OpenMP.

    def openmp_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"}

    assert list(threads.side_by_side([openmp_threads] * 2, jobs=2, n_threads=3)) == [{3}, {3}]


def in_oslo(table):
    return table.assign(Day=table["Day"].dt.tz_localize("Europe/Oslo"))


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.convert_dtypes(),
        lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
        lambda table: table.astype(object),
        lambda table: table.astype({"Player": "category", "Hurt": "category"}),
        lambda table: table.set_index(["Player", "Day"]),
        lambda table: table.set_axis(pd.Index([7] * len(table), name="id")),
        lambda table: table.assign(Day=table["Day"].dt.to_period("D")),
        lambda table: table.assign(Day=table["Day"].dt.date),
        in_oslo,
        lambda table: in_oslo(table).convert_dtypes(dtype_backend="pyarrow"),
    ],
)
def test_dtypes_and_indexes_change_nothing(results, squad, quick, change):
    table = change(squad())
    untouched = table.copy()
    own = matchfit.study(table, **quick)
    pd.testing.assert_frame_equal(own.predictions, results.predictions)
    assert (own.model.predict_proba(table) == results.model.predict_proba(squad())).all()
    assert own.model.predict(table).index.equals(table.index)
    pd.testing.assert_frame_equal(table, untouched)


@pytest.mark.parametrize("names", [range(7), [("week", letter) for letter in "abcdefg"]])
def test_columns_need_not_be_named_by_text(results, squad, quick, names):
    table = squad()[["Hurt", "Player", "Day", "Load", "Sleep", "Surface", "Travelled"]]
    table.columns = pd.Index(names)
    named = dict(zip(["label", "athlete", "time"], names, strict=False))
    own = matchfit.study(table, **quick | named)
    assert own.model.predict_proba(table) == pytest.approx(results.model.predict_proba(squad()))


def test_a_categorical_says_what_is_no_number_and_which_class_is_injured(squad, quick):
    table = squad().astype({"Surface": "category"})
    outcomes = pd.CategoricalDtype(["well", "sore", "out"], ordered=True)
    table["Hurt"] = table["Hurt"].map({False: "well", True: "out"}).astype(outcomes)
    model = matchfit.study(table, **quick).model
    assert model.classes == ["well", "out"]
    assert "surface" in model.fitted.schema.categorical


def test_a_label_in_runs_is_asked_about_and_never_feeds_on_itself(quick):
    columns = {"label": "injured_next_7d", "athlete": "Player", "time": "Day", "horizon": None}
    untuned = {"logistic": {"trials": 0, "search": {}}}
    arguments = with_params(quick, candidates=untuned) | columns | {"candidates": "logistic"}
    with pytest.warns(UserWarning, match="How far does it look.*horizon=7"):
        own = matchfit.study(CASES / "horizon_null.csv", **arguments)
    assert own.metrics.loc[("logistic", "roc_auc"), "low"] < 0.5
    with pytest.raises(InputError, match="How far does it look"):
        matchfit.study(CASES / "horizon_null.csv", **with_params(arguments, split={"by": "time"}))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"label": "Hurts"}, "Did you mean 'hurt'"),
        ({"label": None}, "Name the outcome's column"),
        ({"candidates": ["logistik"]}, "no candidate 'logistik'"),
        ({"horizon": -1}, "horizon: Input should be greater than or equal to 0"),
        ({"params": {"split": {"fold": 3}}}, "Did you mean 'folds'"),
        ({"data": np.zeros((3, 3))}, "of the type ndarray"),
        ({"data": "absent.csv"}, "absent.csv is not a file"),
        ({"data": {"injuries": pd.DataFrame()}}, "must include 'sessions'"),
        ({"data": pd.DataFrame(columns=["Hurt", "Player", "Day", "Load"])}, "only blanks"),
    ],
)
def test_a_wrong_argument_is_named(squad, quick, changes, message):
    with pytest.raises(InputError, match=message):
        matchfit.study(**{"data": squad()} | quick | changes)


@pytest.fixture
def with_network(quick):
    network = {"ganformer": {"settings": SMALL["ganformer"]}}
    arguments = with_params(quick, candidates=network, split={"folds": 1}, training={"threads": 2})
    return arguments | {"candidates": ["ganformer"]}


def test_a_study_leaves_its_process_as_it_was(squad, with_network, tmp_path, monkeypatch):
    def state():
        children = psutil.Process().children()
        return children, dict(os.environ), threadpool_info(), np.random.get_state()[1].tolist()

    monkeypatch.chdir(tmp_path)
    handlers = []
    monkeypatch.setattr(signal, "signal", lambda *handler: handlers.append(handler))
    before = state()
    matchfit.study(squad(), **with_network)
    assert state() == before
    assert not handlers
    assert not list(tmp_path.iterdir())


def test_an_interrupted_network_raises_and_can_be_interrupted_again(
    squad, with_network, monkeypatch
):
    monkeypatch.setattr(Learner, "training_step", lambda *_: signal.raise_signal(signal.SIGINT))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        matchfit.study(squad(), **with_network)
    assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler


def test_a_model_is_saved_and_pickled_without_its_athletes(results, squad, tmp_path):
    results.model.save(tmp_path / "model")
    pickled = pickle.dumps(results.model)
    assert b"Zqx" not in pickled
    for model in (matchfit.load_model(tmp_path / "model"), pickle.loads(pickled)):
        assert (model.predict_proba(squad(1)) == results.model.predict_proba(squad(1))).all()


def test_the_results_hold_the_planted_effect_and_save_the_report(results, tmp_path):
    ratios = results.tables["ratios_logistic_row"]
    assert ratios.iloc[:, 0].str.contains("Load").any()
    assert results.tables["importance_logistic_row"].iloc[0, 0] == "Load"
    assert "<svg" in results.figures["roc"]._repr_svg_()
    assert "600 rows of 30 athletes" in results.methods
    assert "logistic_row beats the base rate" in results._repr_html_()

    report = results.save(tmp_path / "paper")
    assert "Zqx" not in report.read_text(encoding="utf-8")
    assert {file.stem for file in tmp_path.glob("paper/tables/*.csv")} == set(results.tables)
    with pytest.raises(InputError, match="not empty"):
        results.save(tmp_path)


def test_a_learning_curve_ends_at_the_studys_own_score(results):
    curve = results.learning_curve(quiet=True).table
    assert curve["Training rows"].is_monotonic_increasing
    assert list(curve["Training rows"].iloc[-3:]) == [200, 300, 400]
    auc = curve.filter(regex="^ROC AUC").iloc[-1]
    assert list(auc) == list(results.metrics.loc[("logistic_row", "roc_auc")])
    with pytest.raises(InputError, match="no candidate 'svm'"):
        results.learning_curve("svm")
