import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from benchmark.report.write import write_report
from benchmark.scoring import metrics
from tests.report.made_up import made_up

MACRO = {"average": "macro", "zero_division": 0}
BY_SCIKIT_LEARN = {
    "wear": {"rmse": reference.root_mean_squared_error, "mae": reference.mean_absolute_error, "r2": reference.r2_score},
    "state": {
        "accuracy": reference.accuracy_score,
        "macro_f1": lambda *labels: reference.f1_score(*labels, **MACRO),
        "precision": lambda *labels: reference.precision_score(*labels, **MACRO),
        "recall": lambda *labels: reference.recall_score(*labels, **MACRO),
        "kappa": reference.cohen_kappa_score,
    },
}


@pytest.mark.parametrize(("true", "predicted"), [([0, 1, 2], [0, 1, 2]), ([0, 3], [0, 1, 3]), ([0, 1, 4], [1])])
def test_class_metrics_match_scikit_learn_whichever_classes_are_absent(true, predicted):
    rng = np.random.default_rng(0)
    labels = rng.choice(true, 40).astype(float), rng.choice(predicted, 40).astype(float)
    for name, expected in BY_SCIKIT_LEARN["state"].items():
        assert getattr(metrics, name)(*labels) == pytest.approx(expected(*labels), abs=1e-12)


@pytest.mark.parametrize("classes", [2, 4])
def test_auroc_matches_scikit_learn_with_tied_scores(classes):
    rng = np.random.default_rng(1)
    y, chances = rng.integers(classes, size=90), rng.multinomial(5, np.ones(classes) / classes, 90) / 5
    expected = reference.roc_auc_score(y, chances[:, 1] if classes == 2 else chances, multi_class="ovr")
    assert metrics.auroc(y, y, chances) == pytest.approx(expected, abs=1e-12)


def test_auroc_leaves_out_a_class_that_never_occurs():
    y, chances = np.array([0, 0, 2, 2]), np.array([[0.8, 0.1, 0.1], [0.6, 0.2, 0.2], [0.1, 0.6, 0.3], [0.2, 0.1, 0.7]])
    assert metrics.auroc(y, y, chances) == 1


def test_undefined_metrics_are_nan_and_raise_no_warning():
    same, unknown = np.ones(4), np.full(4, np.nan)
    with warnings.catch_warnings(action="error"):
        values = [
            metrics.r2(same * 0.1, same),
            metrics.kappa(same, same),
            metrics.auroc(same, same, np.full((4, 2), 0.5)),
            metrics.auroc(np.arange(4) % 2, same, np.full((4, 2), np.nan)),
            metrics.severe_miss(same, same, ("low", "middle", "high")),
            metrics.coverage(same, same, unknown, unknown),
            metrics.width(same, same, unknown, unknown),
        ]
    assert np.isnan(values).all()


def test_severe_miss_counts_only_the_most_worn_state():
    assert metrics.severe_miss(np.array([2, 2, 2, 2, 1, 0]), np.array([2, 2, 2, 0, 0, 2]), "abc") == 0.25


def test_every_figure_of_the_csv_files_follows_from_the_predictions(tmp_path):
    write_report(made_up(tasks=("wear", "state"), seeds=2, repeats=2, noise=(10,)), tmp_path)
    for scores, source in (("leaderboard", "predictions"), ("robustness", "noisy")):
        predictions = pd.read_parquet(tmp_path / f"{source}.parquet")
        for row in pd.read_csv(tmp_path / f"{scores}.csv").to_dict("records"):
            own = predictions[(predictions["task"] == row["task"]) & (predictions["method"] == row["method"])]
            runs = [run for _, run in own.groupby(["seed", "repeat"])]
            expected = {
                name: [metric(run["y_true"], run["y_pred"]) for run in runs]
                for name, metric in BY_SCIKIT_LEARN[row["task"]].items()
            }
            if row["task"] == "state":
                chances = ["p_0", "p_1", "p_2"]
                expected["auroc"] = [reference.roc_auc_score(r["y_true"], r[chances], multi_class="ovr") for r in runs]
            elif scores == "leaderboard":
                expected["coverage"] = own["y_true"].between(own["y_low"], own["y_high"])
                expected["width"] = own["y_high"] - own["y_low"]
            assert row["n"] == len(runs[0])
            for name, values in expected.items():
                assert row[name] == pytest.approx(np.mean(values), abs=1e-12), name
