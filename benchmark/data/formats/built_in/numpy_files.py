"""NumPy's NPY and NPZ. Nothing is unpickled."""

import zipfile
from pathlib import Path

import numpy as np

from ....registry import register_format
from ...archives import MAX_VALUES, refuse_oversized
from ..reading import kept
from ..samples import Samples, Wanted
from ..variables import Variables, choose


@register_format("npy", suffixes=".npy")
def read_npy(path: Path, wanted: Wanted) -> Samples:
    """One NumPy array."""
    return choose(path, Variables.of({"array": np.lib.format.open_memmap(path, mode="r")}), wanted)


@register_format("npz", suffixes=".npz")
def read_npz(path: Path, wanted: Wanted) -> Samples:
    """Named NumPy arrays."""
    return choose(path, kept(_variables, path) if wanted.layout.variable else _variables(path), wanted)


def _variables(path: Path) -> Variables:
    with zipfile.ZipFile(path) as archive:
        refuse_oversized(path, archive.infolist(), 8 * MAX_VALUES)
    with np.load(path, allow_pickle=False) as arrays:
        return Variables.of(arrays)
