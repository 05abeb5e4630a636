import functools
import inspect

import numpy as np
import pytest
import pywt

from benchmark import NotApplicable, Scalograms, Windowing
from benchmark.signals.scalograms import picture, scalograms, wavelet_scales, wavelet_transform

NOISE = np.random.default_rng(0).standard_normal((3, 1000))
DARK_BLUE, WHITE = (0, 0, 128), (255, 255, 255)


@functools.cache
def reference(scales):
    """PyWavelets reads its wavelet from a table. At the default precision, the steps show at long scales."""
    if "precision" not in inspect.signature(pywt.cwt).parameters:
        pytest.skip("this PyWavelets has no choice of precision")
    return pywt.cwt(NOISE[0], scales, "cmor1.5-1.0", method="fft", precision=22)[0]


def tone(period, samples=1000):
    return np.sin(2 * np.pi * np.arange(samples) / period)


def painted(image, colour):
    return (image == np.reshape(colour, (3, 1, 1))).all(axis=0)


@pytest.mark.parametrize("step", [1, 5, 25])
def test_coefficients_match_pywavelets_at_the_kept_columns(step):
    scales = (2.0, 3.0, 8.0, 33.0, 250.0)
    expected = reference(scales)[:, step // 2 :: step]
    np.testing.assert_allclose(wavelet_transform(NOISE[0], scales, 1000 // step), expected, atol=1e-3)


@pytest.mark.parametrize("spacing", ["log", "linear"])
def test_a_scalogram_matches_pywavelets_and_a_resize(spacing):
    # Between whole scales PyWavelets' columns shift by up to a sample, which shows in noise at the shortest ones.
    full = np.abs(reference(wavelet_scales(1000, 56, spacing)))
    times = (np.arange(224) + 0.5) * 1000 / 224 - 0.5
    expected = np.array([np.interp(times, np.arange(1000), row) for row in full])
    found = scalograms(NOISE[:1], 56, 224, spacing)[0]
    np.testing.assert_allclose(found.mean(axis=1), expected.mean(axis=1), rtol=0.03)
    assert np.corrcoef(found.ravel(), expected.ravel())[0, 1] > 0.99


@pytest.mark.parametrize(("spacing", "row"), [("log", np.log(20) / np.log(125)), ("linear", 38 / 248)])
def test_a_tone_lies_in_the_row_of_its_period(spacing, row):
    brightest = scalograms(tone(40)[None], 224, 224, spacing)[0, :, 112].argmax()
    assert brightest == pytest.approx(223 * row, abs=1.5)


def test_an_impact_between_the_columns_of_a_long_window_is_seen():
    for position in range(5000, 5200, 23):
        image = scalograms(np.eye(1, 20_000, position), 32, 32)[0]
        assert image[3].argmax() == position * 32 // 20_000
        assert image[3].max() > 1e-3


def test_a_picture_ignores_each_channels_unit_and_offset():
    other = NOISE * [[1e-30], [1e30], [3]] + [[0], [0], [1e4]]
    assert np.mean(picture(NOISE, 224, edges=True) != picture(other, 224, edges=True)) < 1e-3


@pytest.mark.parametrize("channels", [1, 2, 5, 8, 9, 40])
def test_each_channel_has_a_tile_of_its_own(channels):
    tiles = [~painted(picture(np.eye(channels)[:, [i]] * NOISE[0] + 0.1, 64), DARK_BLUE) for i in range(channels)]
    assert np.sum(tiles, axis=0).max() == 1
    assert min(tile.sum() for tile in tiles) > 0.7 * 64**2 / channels


def test_too_many_channels_for_the_picture_name_the_remedy():
    with pytest.raises(NotApplicable, match="option size"):
        picture(np.zeros((200, 16)), 32)


def test_edges_outline_a_band_and_change_nothing_else():
    plain, edged = (picture(tone(20)[None], 224, edges=edges) for edges in (False, True))
    above, below = np.flatnonzero(painted(edged, WHITE)[:, 112])
    assert above < 223 * np.log(10) / np.log(125) < below
    np.testing.assert_array_equal((plain != edged).any(axis=0), painted(edged, WHITE))


@pytest.mark.parametrize(("samples", "recut", "count"), [(1000, False, 4), (1000, True, 19), (3, False, 1)])
def test_the_view_caps_windows_except_where_each_is_a_row(samples, recut, count):
    items = Scalograms(size=32, most=4).compute(NOISE[:, :samples], Windowing(1000, 100, 50, recut))
    assert (items.shape, items.dtype) == ((count, 3, 32, 32), np.uint8)


def test_the_views_windows_are_spread_over_the_recording():
    every, some = (Scalograms(size=32, most=most).compute(NOISE, Windowing(1000, 100, 100)) for most in (None, 2))
    np.testing.assert_array_equal(some, every[[2, 7]])
