"""Times signals to finished scalograms, against `pywt.cwt` and a resize, in CPU time on one thread.

    python tests/perf/scalograms.py

Both sides remove the mean, transform each channel on the scales of its tile, scale the tiles and colour them.
PyWavelets gets its FFT method. "Plain" calls it on each window as it comes; "tuned" is its fastest use, with float32
and all windows in one call. With edges, both sides run the same Canny filter.
"""

import time

import numpy as np
import pywt
from skimage.feature import canny

from benchmark.signals.scalograms import EDGE_SIGMA, _jet, picture, wavelet_scales

SIZE, WINDOWS, REPEATS = 224, 8, 3
SHAPES = {"one channel": (1, 1000), "nasa": (5, 1000), "cwru": (2, 2048), "long": (1, 8192)}


def plain(windows, edges):
    return [by_pywavelets(window[None], edges) for window in windows]


def tuned(windows, edges):
    return by_pywavelets(windows.astype(np.float32), edges)


def by_pywavelets(windows, edges):
    _, channels, samples = windows.shape
    centred = windows - windows.mean(axis=2, keepdims=True)
    full = np.abs(pywt.cwt(centred, wavelet_scales(samples, SIZE // channels), "cmor1.5-1.0", method="fft")[0])
    left, share = np.divmod((np.arange(SIZE) + 0.5) * samples / SIZE - 0.5, 1)
    left, share = left.astype(int), share.astype(np.float32)
    tiles = (full[..., left] * (1 - share) + full[..., left + 1] * share).transpose(1, 2, 0, 3)
    images = []
    for levels in (tiles / tiles.max(axis=(2, 3), keepdims=True)).reshape(len(windows), -1, SIZE):
        images.append(_jet().take((levels * 255 + 0.5).astype(np.uint8), axis=1))
        if edges:
            images[-1] |= canny(levels, EDGE_SIGMA, mode="nearest") * np.uint8(255)
    return images


def ours(windows, edges):
    return [picture(window, SIZE, edges=edges) for window in windows]


def milliseconds(draw, windows, edges):
    times = []
    for _ in range(REPEATS):
        started = time.process_time()
        draw(windows, edges)
        times.append(time.process_time() - started)
    return 1000 * min(times) / len(windows)


if __name__ == "__main__":
    print(f"{'window':24} {'edges':6} {'ours, ms':>8} {'plain':>7} {'tuned':>7}")
    for name, shape in SHAPES.items():
        windows = np.random.default_rng(0).standard_normal((WINDOWS, *shape))
        for edges in (False, True):
            own, *peers = (milliseconds(draw, windows, edges) for draw in (ours, plain, tuned))
            ratios = " ".join(f"{peer / own:6.1f}×" for peer in peers)
            print(f"{f'{name}, {shape[0]} × {shape[1]}':24} {edges!s:6} {own:8.2f} {ratios}")
