import os

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

from benchmark.data.load import load_dataset
from benchmark.signals.steady import join_spans, steady_cut, steady_spans

SAMPLES = 6400


def engagement(*corners):
    """0 at idle and 1 in the cut, with ramps between these four samples."""
    return np.interp(np.arange(SAMPLES), corners, [0, 1, 1, 0])


def noise(channels=1, samples=SAMPLES):
    return np.random.default_rng(0).standard_normal((channels, samples))


SENSORS = {
    "vibration": lambda cut: (0.1 + cut) * noise(),
    "vibration on a large offset": lambda cut: 1e9 + (0.1 + cut) * noise(),
    "direct current": lambda cut: 1 + 5 * cut + 0.1 * noise(),
    "negative force": lambda cut: -300 * cut + 5 * noise(),
    "tiny unit": lambda cut: 1e-12 * (cut + 0.02 * noise()),
    "no noise": lambda cut: cut[None],
    "among dead channels": lambda cut: np.vstack([noise(3), np.zeros(SAMPLES), cut + 0.02 * noise()]),
}


@pytest.mark.parametrize("sensor", SENSORS)
@pytest.mark.parametrize(
    "corners", [(600, 1200, 5000, 5800), (2000, 2200, 4200, 4400), (1000, 1600, 7000, 8000), (-2, -1, 4500, 5200)]
)
def test_the_cut_lies_between_entry_and_exit(sensor, corners):
    cut = engagement(*corners)
    start, stop = steady_cut(SENSORS[sensor](cut))
    assert type(start) is type(stop) is int
    assert cut[start:stop].min() > 0.7
    assert (cut[start:stop] == 1).sum() > 0.85 * (cut == 1).sum()


IDLE = 0.05
PROFILES = {  # shares of the recording, with their levels
    "three passes": [(0.1, IDLE), *[(0.2, 1), (0.1, IDLE)] * 3],
    "a short cut": [(0.4, IDLE), (0.08, 1), (0.52, IDLE)],
    "a pause alone": [(0.4, 1), (0.2, IDLE), (0.4, 1)],
    "late chatter": [(0.1, IDLE), (0.65, 1), (0.15, 4), (0.1, IDLE)],
    "late chatter with no idle": [(0.8, 1), (0.2, 4)],
    "early chatter with no idle": [(0.3, 1), (0.7, 3)],
    "a finishing pass with no idle": [(0.6, 1), (0.4, 0.3)],
    "a chip": [(0.1, IDLE), (0.65, 1), (0.15, 1.6), (0.1, IDLE)],
    "a chip with no idle": [(0.3, 1), (0.7, 1.6)],
    "a fault that comes and goes": [(0.33, 1), (0.34, 2), (0.33, 1)],
    "a finishing pass": [(0.05, IDLE), (0.4, 1), (0.1, IDLE), (0.4, 0.2), (0.05, IDLE)],
    "a finishing pass with no pause": [(0.05, IDLE), (0.7, 1), (0.15, 0.25), (0.1, IDLE)],
    "a breakage": [(0.1, IDLE), (0.4, 1), (0.015, 8), (0.485, IDLE)],
    "a breakage at the entry": [(0.3, IDLE), (0.015, 8), (0.585, 1), (0.1, IDLE)],
}


def kept_samples(signal):
    kept = np.zeros(signal.shape[1], bool)
    for start, stop in steady_spans(signal):
        kept[start:stop] = True
    return kept


@pytest.mark.parametrize("samples", [8000, 100_000])
@pytest.mark.parametrize("sensor", ["vibration", "force"])
@pytest.mark.parametrize("profile", PROFILES)
def test_only_idle_running_is_dropped(profile, sensor, samples):
    level = np.concatenate([np.full(round(share * samples), value) for share, value in PROFILES[profile]])
    kept = kept_samples(level * noise(3, samples) if sensor == "vibration" else level + 0.03 * noise(2, samples))
    for value in set(level) - {IDLE}:
        assert kept[level == value].mean() > 0.8
    assert np.mean(level[kept] == IDLE) < 0.05


def test_an_impact_that_one_sensor_hears_in_the_exit_is_kept_without_a_step():
    force = 10 * engagement(500, 700, 4500, 5800) + 0.1 * noise()[0]
    emission = noise(2)[1]
    emission[5500:5510] = 30
    signal = np.vstack([force, emission])
    steady = join_spans(signal, steady_spans(signal))
    assert steady[1].max() == 30
    assert steady[0].min() > 8


def test_a_sensor_that_drops_out_is_outvoted():
    signal = engagement(500, 600, 5900, 6000) + 0.02 * noise(5)
    signal[0, :3500] = 0
    assert steady_spans(signal) == [(600, 5900)]


@pytest.mark.parametrize(
    "signal",
    [
        np.zeros((2, SAMPLES)),
        np.full((2, SAMPLES), 0.1),
        np.sin(np.arange(SAMPLES) / 40)[None],
        noise() + np.linspace(100, 110, SAMPLES),
        noise() * (0.1 + engagement(3000, 3010, 3100, 3110)),
        noise() * (0.1 + (np.arange(SAMPLES) // 100) % 2),
    ],
    ids=["zero", "constant", "slow sine", "drift", "an impact", "interrupted cutting"],
)
def test_a_recording_without_idle_running_is_kept_whole(signal):
    assert steady_cut(signal) == (0, SAMPLES)


@pytest.mark.parametrize("samples", [1, 2, 7, 100, 256, 300, 1001, 9000])
def test_stationary_noise_is_kept_whole(samples):
    assert {steady_cut(signal) for signal in noise(90, samples).reshape(30, 3, -1)} == {(0, samples)}


def test_cwru_and_bosch_are_kept_whole(data_dir):
    signals = [
        np.array([values[:, 0] for name, values in loadmat(path).items() if name.endswith("_time")])
        for path in data_dir.glob("cwru/*.mat")
    ]
    for path in data_dir.glob("bosch/*/*/*/*.h5"):
        with h5py.File(path) as file:
            signals.append(file["vibration_data"][:].T.astype(float))
    assert len(signals) > 100
    assert [steady_cut(signal) for signal in signals] == [(0, signal.shape[1]) for signal in signals]


@pytest.fixture(scope="module")
def nasa_runs(data_dir):
    runs = loadmat(data_dir / "nasa/mill.mat", squeeze_me=True)["mill"]
    marks = pd.read_csv(data_dir / "nasa/steady-windows.csv")
    return [(runs[row.Index], row.window_start, row.window_end) for row in marks.drop([17, 94]).itertuples()]


def test_nasa_cuts_agree_with_von_hahns_table(nasa_runs):
    shares = []
    for run, first, last in nasa_runs:
        channels = ("smcAC", "smcDC", "vib_table", "vib_spindle", "AE_table")
        kept = kept_samples(np.array([run[name] for name in channels], dtype=float))
        # The table's windows are cautious, so the spindle current says whether the rest is cutting too.
        current = pd.Series(run["smcDC"]).rolling(201, center=True, min_periods=1).mean().to_numpy()
        load = ((current - current[0]) / (np.median(current[first:last]) - current[0]))[kept]
        shares.append((kept[first:last].mean(), np.mean(load < 0.9), np.mean(load < 0.3)))
    covered, ramp, idle = np.mean(shares, axis=0)
    print(f"\ncovered {covered:.1%}, under 90% load {ramp:.1%}, under 30% load {idle:.1%}")
    assert covered > 0.99
    assert ramp < 0.08  # most of it holds an impact at the entry or the exit, which is louder than the cut
    assert idle < 0.03


def test_the_regular_cuts_of_the_deep_ensemble_paper_agree_with_von_hahns_table(nasa_runs, data_dir):
    data = load_dataset("nasa:paper=del", data_dir, os.environ["BENCH_CACHE"])
    marked = dict(zip(data.table["recording"], data.signals.marked, strict=True))
    covered, lightest = [], []
    for run, first, last in nasa_runs:
        if span := marked.get(f"case{run['case']}-run{run['run']}"):
            start, stop = span
            covered.append((min(stop, last) - max(start, first)) / (last - first))
            rise = np.median(run["smcDC"][first:last]) - run["smcDC"][0]
            ends = run["smcDC"][start : start + 100], run["smcDC"][stop - 100 : stop]
            lightest.append((min(map(np.mean, ends)) - run["smcDC"][0]) / rise)
    assert len(covered) == len(marked)
    assert np.mean(covered) > 0.99
    assert min(lightest) > 0.8
