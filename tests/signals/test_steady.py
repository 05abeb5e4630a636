import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

from benchmark.signals.steady import steady_cut

SAMPLES = 6400


def engagement(*corners):
    """0 at idle and 1 in the cut, with ramps between these four samples."""
    return np.interp(np.arange(SAMPLES), corners, [0, 1, 1, 0])


def noise(channels=1, samples=SAMPLES):
    return np.random.default_rng(0).standard_normal((channels, samples))


SENSORS = {
    "vibration": lambda cut: (0.1 + cut) * noise(),
    "vibration on a large offset": lambda cut: 1e9 + (0.1 + cut) * noise(),
    "direct current": lambda cut: 2 + 5 * cut + 0.1 * noise(),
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


def test_an_overshoot_at_the_entry_is_left_out():
    level = np.interp(np.arange(SAMPLES), [500, 700, 1400, 1500], [0, 2, 2, 1])
    assert steady_cut(level + 0.02 * noise()) == (1500, SAMPLES)


def test_a_sensor_that_drops_out_is_outvoted():
    signal = engagement(500, 600, 5900, 6000) + 0.02 * noise(5)
    signal[0, :3500] = 0
    assert steady_cut(signal) == (600, 5900)


@pytest.mark.parametrize(
    "signal",
    [
        np.zeros((2, SAMPLES)),
        np.full((2, SAMPLES), 0.1),
        np.sin(np.arange(SAMPLES) / 40)[None],
        noise() + np.linspace(100, 110, SAMPLES),
        noise() * (0.1 + engagement(3000, 3010, 3400, 3410)),
        noise() * (0.1 + (np.arange(SAMPLES) // 800) % 2),
    ],
    ids=["zero", "constant", "slow sine", "drift", "burst", "several passes"],
)
def test_a_recording_that_is_not_one_cut_is_kept_whole(signal):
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


@pytest.mark.parametrize(
    ("channels", "least_inside", "most_ramp"),
    [
        ("smcAC smcDC vib_table vib_spindle AE_table", 0.8, 0.02),
        ("smcAC", 0.75, 0.02),
        ("smcDC", 0.75, 0.02),
        ("vib_table", 0.7, 0.1),
        ("AE_table", 0.7, 0.1),
    ],
)
def test_nasa_cuts_agree_with_von_hahns_table(nasa_runs, channels, least_inside, most_ramp):
    shares = []
    for run, first, last in nasa_runs:
        start, stop = steady_cut(np.array([run[name] for name in channels.split()], dtype=float))
        shared = max(0, min(stop, last) - max(start, first))
        # The table's windows are cautious, so the spindle current says whether the rest is steady too.
        current = pd.Series(run["smcDC"]).rolling(201, center=True, min_periods=1).mean().to_numpy()
        load = (current - current[0]) / (np.median(current[first:last]) - current[0])
        shares.append((shared / (last - first), shared / (stop - start), np.mean(load[start:stop] < 0.9)))
    covered, inside, ramp = np.mean(shares, axis=0)
    print(f"\n{channels}: covered {covered:.1%}, inside {inside:.1%}, under 90% load {ramp:.1%}")
    assert covered > 0.93
    assert inside > least_inside
    assert ramp < most_ramp
