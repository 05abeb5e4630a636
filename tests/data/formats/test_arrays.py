"""Each format gives back the samples that its own library wrote."""

import h5py
import numpy as np
import pandas as pd
import pytest
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat, wavfile

from benchmark import BenchError, read_channels, resample
from benchmark.data.formats.layout import Layout

CHANNELS = ("fx", "fy", "fz")
SIGNAL = np.random.default_rng(0).integers(-500, 500, size=(3, 40)) / 512
NAMED = dict(zip(CHANNELS[::-1], SIGNAL[::-1], strict=True))


def hdf5(path, arrays, **options):
    with h5py.File(path, "w", **options) as file:
        file.update(arrays)


def mat73(path):
    """As MATLAB writes it: HDF5 after a 512-byte header, with matrices transposed and text as numbers."""
    with h5py.File(path, "w", userblock_size=512) as file:
        file["run/force"] = SIGNAL
        file["run/rate"] = [[1000.0]]
        file["run/note"] = np.frombuffer("cut".encode("utf-16-le"), np.uint16)[:, None]
        file["run/note"].attrs["MATLAB_class"] = np.bytes_("char")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def tdms(path):
    with TdmsWriter(path) as writer:
        writer.write_segment([ChannelObject("Measured", name, values) for name, values in NAMED.items()])


WRITERS = {
    "columns.npy": lambda path: np.save(path, SIGNAL.T),
    "rows.npy": lambda path: np.save(path, SIGNAL.astype(">f4")),
    "fields.npy": lambda path: np.save(path, pd.DataFrame(NAMED).to_records()),
    "named.npz": lambda path: np.savez(path, **NAMED),
    "matrix.mat": lambda path: savemat(path, {"data": SIGNAL.T, "fs": 1000, "note": "cut"}),
    "struct.MAT": lambda path: savemat(path, {"run": NAMED}, appendmat=False),
    "v73.mat": mat73,
    "matrix.h5": lambda path: hdf5(path, {"a/data": SIGNAL.T, "a/time": np.arange(40)}),
    "named.hdf5": lambda path: hdf5(path, NAMED),
    "cut.parquet": lambda path: pd.DataFrame(NAMED).to_parquet(path),
    "cut.xlsx": lambda path: pd.DataFrame(NAMED).to_excel(path),
    "cut.tdms": tdms,
    "float.wav": lambda path: wavfile.write(path, 1000, SIGNAL.T.astype(np.float32)),
    "int16.wav": lambda path: wavfile.write(path, 1000, (SIGNAL.T * 2**15).astype(np.int16)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_samples_come_back_and_a_damaged_file_is_named(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    np.testing.assert_array_equal(read_channels(path, CHANNELS), SIGNAL)
    path.write_bytes(path.read_bytes()[:30])
    with pytest.raises(BenchError, match=name):
        read_channels(path, CHANNELS)


def test_one_of_several_variables_must_be_named(tmp_path):
    savemat(path := tmp_path / "cut.mat", {"run": {"force": SIGNAL.T, "idle": SIGNAL.T * 0}})
    with pytest.raises(BenchError, match=r"run/force, run/idle.*variable:"):
        read_channels(path, CHANNELS)
    np.testing.assert_array_equal(read_channels(path, CHANNELS, Layout(variable="run.force")), SIGNAL)


def test_a_wav_file_at_another_rate_than_the_cards_is_refused(tmp_path):
    WRITERS["float.wav"](path := tmp_path / "cut.wav")
    with pytest.raises(BenchError, match="recorded at 1000 Hz"):
        read_channels(path, CHANNELS, rate=2000, to_rate=2000)


@pytest.mark.parametrize("name", ["cut.npy", "cut.npz"])
def test_reading_never_unpickles(tmp_path, name):
    class MakesAFolder:
        def __reduce__(self):
            return (tmp_path / "unpickled").mkdir, ()

    (np.save if name == "cut.npy" else np.savez)(tmp_path / name, np.array([MakesAFolder()] * 2))
    with pytest.raises(BenchError, match=name):
        read_channels(tmp_path / name, ["fx"])
    assert not (tmp_path / "unpickled").exists()


def test_a_small_file_that_declares_a_huge_array_is_refused_unread(tmp_path):
    with h5py.File(path := tmp_path / "cut.h5", "w") as file:
        file.create_dataset("data", (10**11, 3), float, chunks=(100, 3))
    with pytest.raises(BenchError, match="The limit is"):
        read_channels(path, CHANNELS)


def test_resampling_keeps_a_low_tone_and_gaps_and_removes_a_high_tone():
    time = np.arange(4800) / 48_000
    signal = np.array([np.sin(2 * np.pi * 200 * time) + np.sin(2 * np.pi * 20_000 * time), np.full(4800, 0.3)])
    signal[1, 400] = np.nan
    result = resample(signal, 48_000, 12_000)
    np.testing.assert_allclose(result[0, 20:-20], np.sin(2 * np.pi * 200 * time[::4])[20:-20], atol=0.01)
    assert np.flatnonzero(result[1] != 0.3).tolist() == [100]
