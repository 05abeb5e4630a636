import numpy as np
import pandas as pd
import pytest

import benchmark
from benchmark import BenchError
from benchmark.cli.main import main
from benchmark.engine.planning.plan import make_plan
from benchmark.signals.faults import SensorFault
from benchmark.study import Study
from tests.engine.planning.lives import lives, ran
from tests.harness import InProcess, demo, fitted

METHODS = ["linear", "cwt-cnn"]
SCORES = ["method", "rank", "n", "rmse", "mae", "r2"]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The same study with noise and without."""
    root = tmp_path_factory.mktemp("noise")
    study = ["run", "--methods", *METHODS, "--splits", "case", "--budget", "quick", "--trials", "0", "--jobs", "1"]
    assert main([*study, "--out", str(root / "noisy"), "--noise", "60", "0", "-10"]) == 0
    assert main([*study, "--out", str(root / "clean")]) == 0
    return root / "clean", root / "noisy"


def planned(dataset, method, noise, split="tool"):
    study = Study.resolve(datasets=[dataset], methods=[method], splits=split, noise=noise, trials=0, budget="quick")
    return make_plan(study, InProcess()).contenders[0]


def test_noise_changes_no_clean_score_or_prediction(folders):
    pd.testing.assert_frame_equal(*(pd.read_csv(folder / "leaderboard.csv")[SCORES] for folder in folders))
    pd.testing.assert_frame_equal(*(pd.read_parquet(folder / "predictions.parquet") for folder in folders))
    assert not (folders[0] / "robustness.csv").exists()


@pytest.mark.parametrize("method", METHODS)
def test_faint_noise_leaves_a_score_and_loud_noise_spoils_it(folders, method):
    clean = pd.read_csv(folders[0] / "leaderboard.csv").set_index("method").loc[method]
    noisy = pd.read_csv(folders[1] / "robustness.csv").query("method == @method").set_index("snr_db")
    assert list(noisy.index) == [60, 0, -10]
    assert (noisy["n"] == clean["n"]).all()
    assert noisy.loc[60, "rmse"] == pytest.approx(clean["rmse"], rel=0.05)
    assert noisy.loc[-10, "rmse"] > 1.1 * clean["rmse"]
    np.testing.assert_allclose(noisy["change"], noisy["rmse"] - clean["rmse"], atol=1e-6)


def test_methods_that_read_no_signal_have_no_noisy_score(folders):
    assert set(pd.read_csv(folders[1] / "robustness.csv")["method"]) == set(METHODS)


@pytest.mark.parametrize("split", ["tool", "mixed-windows"])
def test_a_model_trains_on_clean_rows_and_is_tested_at_the_ratio_asked_for(split):
    entry = planned(demo(), "cnn1d", [20, 0], split)
    _, fit = fitted(entry, fold := entry.contest.folds[0])
    quiet = planned(demo(), "cnn1d", [], split).rows()
    np.testing.assert_array_equal(fit.train.sensors.items()[0], quiet.take(fold.train).sensors.items()[0])
    clean = fit.test.sensors.items()[0]
    for fault, rows in fit.noisy.items():
        assert not rows.labelled.any()
        np.testing.assert_array_equal(rows.recording, fit.test.recording)
        assert not np.array_equal(rows.sensors.items()[0], clean)
        whole = [entry.store.ready[each].take([0]).items()[0] for each in entry.all_requests()]
        added = whole[1 + entry.faults.index(fault)] - whole[0]
        np.testing.assert_allclose(10 * np.log10(whole[0].var(axis=0) / added.var(axis=0)), fault.amount, atol=0.7)


def test_a_recordings_noise_depends_on_no_other_recording_or_ratio():
    last = len(demo().table) - 1
    among_all = planned(demo(), "cnn1d", [30, 10]).rows(SensorFault("noise", 10.0)).sensors.take([last]).items()[0]
    fewer = planned(demo().take(np.arange(60, last + 1)), "cnn1d", [10]).rows(SensorFault("noise", 10.0)).sensors
    np.testing.assert_array_equal(fewer.take([last - 60]).items()[0], among_all)


@pytest.mark.parametrize("ratio", ["loud", "nan", "inf"])
def test_a_ratio_that_makes_no_sense_is_refused(ratio):
    with pytest.raises(BenchError, match="noise"):
        benchmark.run(methods="linear", trials=0, noise=[ratio], jobs=1)


def errors(results, method):
    """The method's RMSE under each fault, as a multiple of its RMSE with sound sensors."""
    clean, faulty = (rows[rows["method"] == method] for rows in (results.predictions, results.noisy))
    squared = (faulty["y_pred"] - faulty["y_true"]) ** 2 / ((clean["y_pred"] - clean["y_true"]) ** 2).mean()
    return np.sqrt(squared.groupby([faulty["fault"], faulty["channel"], faulty["amount"]]).mean())


def test_a_lost_or_drifted_sensor_harms_only_the_methods_that_read_it():
    methods = ["linear:channels=force", "linear:channels=current"]
    results = ran(demo(), methods, splits="tool:test=T1+T6", lost_sensor="force", gain_drift=["1.5", "all=1"])
    force, current = (errors(results, method) for method in methods)
    assert len(force) == 1 + 3 + 1
    assert min(force["lost", "force", 0], force["gain", "force", 1.5], current["gain", "current", 1.5]) > 1.5
    unharmed = [force["gain", "current", 1.5], force["gain", "", 1], current["lost", "force", 0]]
    assert unharmed == pytest.approx([1, 1, 1])


def test_ready_made_features_can_lose_a_sensor_but_have_no_gain():
    found = errors(ran(lives(), lost_sensor="each"), "linear")
    assert found["lost", "force", 0] > 5
    assert found["lost", "sound", 0] < 1.1
    with pytest.raises(BenchError, match="raw signals"):
        ran(lives(), gain_drift=1.2)
