import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmark import BenchError, Features, Windowing
from benchmark.plugins import load_installed
from benchmark.signals.steady import steady_cut
from benchmark.signals.windows import cut_windows
from benchmark_datasets.demo import demo


@pytest.fixture(scope="module")
def data():
    return demo()


@pytest.fixture(scope="module")
def views(data):
    cuts = [signal[:, slice(*steady_cut(signal))] for signal in data.signals.sources]
    windows = [cut_windows(cut, 256, 128) for cut in cuts]
    load_installed()
    windowing = Windowing(data.signals.rate, 256, 128)
    return {
        "statistics": np.array([Features().compute(cut, windowing).ravel() for cut in cuts]),
        "spectra": np.array([np.log(np.abs(np.fft.rfft(w)).mean(axis=0)).ravel() for w in windows]),
    }


def held_out(model, x, y, tools):
    known = ~np.isnan(y)
    model = make_pipeline(StandardScaler(), model)
    return y[known], cross_val_predict(model, x[known], y[known], groups=tools[known], cv=LeaveOneGroupOut())


def test_it_is_labelled_as_simulated(data):
    assert data.simulated
    assert demo.__doc__.startswith("Simulated")


def test_each_of_four_conditions_has_two_tools_with_lives_of_their_own(data):
    assert data.table.groupby("condition")["tool"].nunique().tolist() == [2] * 4
    assert data.table.groupby("tool").size().nunique() > 2
    assert 0 < data.table["wear"].isna().mean() < 0.1
    assert data.inputs == ("sensors", "settings", "clock", "history")
    assert data.tasks == ("wear", "state", "fault", "rul")


@pytest.mark.parametrize("task", ["state", "fault"])
def test_every_tool_has_every_class(data, task):
    assert data.table.assign(y=data.labels(task)).groupby("tool")["y"].nunique().eq(3).all()
    assert min(np.mean(data.labels(task) == index) for index in range(3)) > 0.2


def test_wear_is_slowest_in_mid_life():
    for _, tool in demo(recordings=60, samples=16).table.dropna(subset="wear").groupby("tool"):
        early, middle, late = np.diff(
            np.interp([0, 0.2, 0.4, 0.6, 0.8, 1], np.linspace(0, 1, len(tool)), tool["wear"])
        )[::2]
        assert early > middle < late


def test_a_seed_fixes_everything(data):
    assert demo().table.equals(data.table)
    np.testing.assert_array_equal(demo().signals.sources, data.signals.sources)
    assert not np.array_equal(demo(seed=1).signals.sources[0], data.signals.sources[0])


def test_every_recording_has_an_entry_and_an_exit(data):
    for signal in data.signals.sources:
        start, stop = steady_cut(signal)
        assert 0.1 < start / signal.shape[1] < 0.25
        assert 0.75 < stop / signal.shape[1] < 0.9


@pytest.mark.parametrize("view", ["statistics", "spectra"])
@pytest.mark.parametrize("model", [Ridge(10), KNeighborsRegressor()], ids=["ridge", "knn"])
def test_sensors_tell_the_wear_of_an_unseen_tool(data, views, view, model):
    wear, predicted = held_out(model, views[view], data.labels("wear"), data.table["tool"].to_numpy())
    assert np.sqrt(np.mean((predicted - wear) ** 2)) < 0.5 * wear.std()


def test_sensors_tell_the_fault_of_an_unseen_tool(data, views):
    faults, found = held_out(LogisticRegression(), views["statistics"], data.labels("fault"), data.table["tool"])
    assert data.classes[0] == "normal"
    assert np.mean(found == faults) > 0.9


def test_the_other_tool_of_a_condition_helps(data, views):
    wear, table = data.labels("wear"), data.table
    x, known = StandardScaler().fit_transform(views["statistics"]), ~np.isnan(wear)

    def rmse(unseen):
        errors = []
        for _, tool in table[known].groupby("tool"):
            train = known & (table[unseen] != tool[unseen].iloc[0])
            errors.extend(KNeighborsRegressor(3).fit(x[train], wear[train]).predict(x[tool.index]) - tool["wear"])
        return np.sqrt(np.mean(np.square(errors)))

    assert rmse(unseen="tool") < 0.85 * rmse(unseen="condition")


def test_sizes_can_be_chosen():
    data = demo(tools=11, recordings=2, samples=100, sensors=7)
    assert data.table["tool"].nunique() == 11
    assert len(set(data.signals.channels)) == 7
    assert {signal.shape for signal in data.signals.sources} == {(7, 100)}


@pytest.mark.parametrize(("option", "value"), [("tools", 0), ("seed", -1), ("sensors", 0), ("samples", 10**10)])
def test_an_impossible_size_is_refused(option, value):
    with pytest.raises(BenchError, match=option):
        demo(**{option: value})
