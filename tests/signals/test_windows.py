import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmark.signals.windows import count_windows, cut_windows


@given(st.integers(1, 60), st.integers(1, 30), st.integers(1, 30))
def test_windows_are_plain_slices_and_copy_nothing(samples, window, stride):
    signal = np.arange(2.0 * samples).reshape(2, -1)
    slices = [signal[:, start : start + window] for start in range(0, samples - window + 1, stride)] or [signal]
    windows = cut_windows(signal, window, stride)
    np.testing.assert_array_equal(windows, slices, strict=True)
    assert np.shares_memory(windows, signal)
    assert count_windows(samples, window, stride) == len(slices)


def test_windows_are_counted_for_many_recordings_at_once():
    assert count_windows(np.array([3, 1000, 1499, 1500], dtype=np.uint16), 1000, 500).tolist() == [1, 1, 1, 2]
    assert type(count_windows(9000, 1000, 500)) is int
