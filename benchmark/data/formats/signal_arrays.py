"""Finds the samples among the variables of a MAT, HDF5, NumPy, TDMS or WAV file."""

from __future__ import annotations

import math
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array
from ...errors import BenchError, did_you_mean, import_extra
from ..archives import MAX_VALUES, refuse_many_values, refuse_oversized
from ..names import matches
from ..wording import some

ARRAY_FILES = (".mat", ".h5", ".hdf5", ".hdf", ".npy", ".npz", ".tdms", ".wav")


def read_arrays(path: Path, variable: str | None, wanted: Sequence[str], count: int) -> dict[str, Array] | Array:
    """Channels by name or, from a matrix, channels × samples. `count` is how many the card lists."""
    with _variables(path) as tree:
        found = dict(_flatten(tree))
        if variable is not None:
            found = _under(path, variable, found)
        vectors = {name: array for name, array in found.items() if np.prod(array.shape) == max(array.shape)}
        leaves = [name.rpartition("/")[2] for name in vectors]
        names = leaves if len(set(leaves)) == len(leaves) else list(vectors)
        if vectors and ((wanted and all(matches(name, names) for name in wanted)) or len(found) == len(vectors) > 1):
            return {name: _values(path, array).ravel() for name, array in zip(names, vectors.values(), strict=True)}
        matrices = [array for name, array in found.items() if name not in vectors] or list(vectors.values())
        if len(matrices) != 1:
            raise BenchError(
                f"{path} holds {some(found) or 'no array of numbers'}. "
                "Name the one with the samples in the card's signals, with variable:."
            )
        matrix = np.atleast_2d(_values(path, matrices[0]).squeeze())
    if matrix.ndim > 2:
        raise BenchError(f"{path} holds an array of shape {matrix.shape}. Save one recording in each, as a matrix.")
    rows, columns = matrix.shape
    return matrix if (rows == count != columns) or (columns != count and rows < columns) else matrix.T


def wav_rate(path: Path) -> float:
    from scipy.io import wavfile

    return float(wavfile.read(path)[0])


@contextmanager
def _variables(path: Path) -> Iterator[Mapping[str, Any]]:
    """A file's variables, nested as they are there. Nothing is unpickled."""
    suffix = path.suffix.lower()
    if suffix == ".npy":
        yield {"array": np.lib.format.open_memmap(path, mode="r")}
    elif suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            refuse_oversized(path, archive.infolist(), 8 * MAX_VALUES)
        with np.load(path, allow_pickle=False) as arrays:
            yield arrays
    elif suffix == ".tdms":
        groups = import_extra("nptdms", "formats").TdmsFile.read(path).groups()
        yield {group.name: {channel.name: channel[:] for channel in group.channels()} for group in groups}
    elif suffix == ".wav":
        yield {"sound": _wav(path)}
    else:
        import h5py
        from scipy.io import loadmat, whosmat

        if suffix == ".mat" and not h5py.is_hdf5(path):  # v7.3 is HDF5
            refuse_many_values(path, max((math.prod(shape) for _, shape, _ in whosmat(path)), default=0))
            yield loadmat(path, simplify_cells=True)
            return
        with h5py.File(path) as file:
            found: dict[str, Any] = {}

            def note(name: str, item: Any) -> None:  # links are not visited, so no other file is opened
                text = item.attrs.get("MATLAB_class") == b"char" or name.startswith("#")
                if isinstance(item, h5py.Dataset) and not (text or item.external or item.is_virtual):
                    found[name] = item

            file.visititems(note)
            yield found


def _wav(path: Path) -> Array:
    """Whole-number samples as shares of full scale, so that files of different bit depths agree."""
    from scipy.io import wavfile

    samples: Array = wavfile.read(path)[1]
    if samples.dtype.kind == "f":
        return samples
    full_scale = 2.0 ** (8 * samples.itemsize - 1)
    return np.asarray(samples / full_scale - (samples.dtype.kind == "u"))


def _flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every array of two or more numbers, by its path."""
    for name, item in tree.items():
        dtype = getattr(item, "dtype", None)
        if isinstance(item, Mapping):
            yield from _flatten(item, f"{prefix}{name}/")
        elif dtype is None or name.startswith("__") or not (item.size or 0) > 1:
            continue
        elif dtype.names and item.size <= MAX_VALUES:
            yield from _flatten({field: item[field] for field in dtype.names}, f"{prefix}{name}/")
        elif dtype.kind in "fiub":
            yield prefix + name, item


def _under(path: Path, variable: str, found: dict[str, Any]) -> dict[str, Any]:
    """The arrays in a variable or group. A MATLAB field may follow a dot."""
    names = list(found)
    for spelling in (variable.strip("/"), variable.replace(".", "/")):
        if places := matches(spelling, names) or matches(f"{spelling}/*", names):
            return {names[place]: found[names[place]] for place in places}
    raise BenchError(f'{path}: no variable "{variable}".{did_you_mean(variable, names)} It holds {some(names)}.')


def _values(path: Path, array: Any) -> Array:
    refuse_many_values(path, array.size)
    return np.array(array[...], dtype=float)
