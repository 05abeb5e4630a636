"""WAV sound files."""

import contextlib
import warnings
from dataclasses import replace
from pathlib import Path

from ....registry import register_format
from ..layout import HEAD_ROWS
from ..samples import FEWER_SAMPLES, Samples, Wanted


@register_format("wav", suffixes=".wav")
def read_wav(path: Path, wanted: Wanted) -> Samples:
    """Sound. Whole-number samples become shares of full scale, so that files of different bit depths agree."""
    from scipy.io import wavfile

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if wanted.peek:
            with contextlib.suppress(ValueError):  # 24-bit samples cannot be mapped
                rate, sound = wavfile.read(path, mmap=True)
                return Samples.of(sound[:HEAD_ROWS].T.copy(), rate)
        rate, sound = wavfile.read(path)
    if sound.dtype.kind != "f":
        middle = 1 if sound.dtype.kind == "u" else 0
        sound = sound / 2.0 ** (8 * sound.itemsize - 1) - middle
    samples = Samples.of(sound.T, rate)
    if any("EOF" in str(warning.message) for warning in caught):
        return replace(samples, oddities=((FEWER_SAMPLES, f"{len(sound):,} are there"),))
    return samples
