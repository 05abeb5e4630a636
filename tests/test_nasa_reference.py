"""The whole job on NASA's real signals, against figures worked out without wearbench."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from benchmark.cli.main import main


@pytest.fixture(scope="module")
def out(data_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nasa")
    study = "run --datasets nasa --tasks wear state --methods knn svm --splits loco case mixed mixed-windows --trials 5"
    assert main([*study.split(), "--data-dir", str(data_dir), "--out", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def wear(out):
    return pd.read_csv(out / "leaderboard.csv").query("task == 'wear'").set_index(["split", "method"]).sort_index()


def test_the_measured_runs_alone_are_scored(wear):
    assert set(wear.loc[["loco", "case", "mixed"], "n"]) == {145}
    assert wear.loc[("loco", "dummy"), "rmse"] == pytest.approx(0.264, abs=5e-4)


def test_mixing_windows_flatters_and_is_flagged(wear):
    assert wear.loc[("mixed-windows", "knn"), "rmse"] < wear.loc[("loco", "knn"), "rmse"] / 2.5
    assert wear["leaky"].groupby("split").all().to_dict() == {"loco": 0, "case": 0, "mixed": 1, "mixed-windows": 1}


def test_no_sensor_method_is_too_good_to_be_true(wear):
    assert wear.loc["loco"].query("inputs == 'sensors'")["rmse"].min() > 0.10
    assert wear.loc[("loco", "clock"), "rmse"] < 0.123  # gradient boosting on the same inputs


def test_every_figure_can_be_recomputed_from_the_predictions(out):
    table = pd.read_csv(out / "leaderboard.csv").set_index(["task", "split", "method"])
    for key, rows in pd.read_parquet(out / "predictions.parquet").groupby(["task", "split", "method"]):
        pair = rows["y_true"], rows["y_pred"]
        if key[0] == "wear":
            expected = {
                "rmse": metrics.root_mean_squared_error(*pair),
                "mae": metrics.mean_absolute_error(*pair),
                "r2": metrics.r2_score(*pair),
            }
        else:
            expected = {
                "accuracy": metrics.accuracy_score(*pair),
                "macro_f1": metrics.f1_score(*pair, average="macro"),
                "kappa": metrics.cohen_kappa_score(*pair),
                "auroc": metrics.roc_auc_score(pair[0], rows[["p_0", "p_1", "p_2"]], multi_class="ovr"),
                "severe_miss": np.mean(pair[1][pair[0] == 2] != 2),
            }
        assert table.loc[key, [*expected, "n"]].to_dict() == pytest.approx(expected | {"n": len(rows)})


def test_the_record_names_the_channels_files_and_hyperparameters(out):
    record = json.loads((out / "run.json").read_text())
    assert "smcAC" in record["datasets"]["nasa"]["channels"]
    assert len(record["datasets"]["nasa"]["files"]["mill.mat"]) == 64
    assert {"scikit-learn", "numpy", "optuna"} <= set(record["versions"])
    assert set(record["entries"][0]["hyperparameters"][0]["params"]) == {"k", "weights"}
