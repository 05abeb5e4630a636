import numpy as np

from benchmark.signals.gaps import fill_gaps


def test_gaps_are_interpolated_within_their_channel_and_the_input_is_untouched():
    signal = np.array([[np.nan, 1, np.inf, np.nan, 4, -np.inf], [np.nan] * 6, [5, 4, 3, 2, 1, 0]])
    before = signal.copy()
    assert fill_gaps(signal).tolist() == [[1, 1, 2, 3, 4, 4], [0] * 6, [5, 4, 3, 2, 1, 0]]
    np.testing.assert_array_equal(signal, before)
