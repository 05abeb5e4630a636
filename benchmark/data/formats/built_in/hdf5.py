"""HDF5."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ....arrays import Array
from ....registry import register_format
from ..reading import kept
from ..samples import Samples, Wanted
from ..variables import Variables, choose


@register_format("hdf5", suffixes=[".h5", ".hdf5", ".hdf"])
def read_hdf5(path: Path, wanted: Wanted) -> Samples:
    """Arrays in the groups of an HDF5 file. An attribute such as `fs` gives their rate."""
    return choose(path, kept(hdf5_variables, path), wanted)


@dataclass(frozen=True)
class _Stored:
    """An array that stays in the file until its values are asked for."""

    path: Path
    name: str
    shape: tuple[int, ...]
    size: int
    dtype: np.dtype[Any]
    field: str | None = None

    def __getitem__(self, field: str) -> _Stored:
        return replace(self, dtype=self.dtype[field], field=field)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        import h5py

        with h5py.File(self.path) as file:
            stored = file[self.name]
            return np.asarray(stored[...] if self.field is None else stored[self.field], dtype=dtype)


def hdf5_variables(path: Path) -> Variables:
    import h5py

    found: dict[str, Any] = {}

    def note(name: str, item: Any) -> None:  # links are not visited, so no other file is opened
        if name.startswith("#") or item.attrs.get("MATLAB_class") == b"char" or "MATLAB_object_decode" in item.attrs:
            return  # MATLAB keeps text and its objects' handles as numbers
        if isinstance(item, h5py.Dataset) and item.shape is not None and not (item.external or item.is_virtual):
            found[name] = _Stored(path, name, item.shape, item.size, item.dtype)
        for key in item.attrs:
            attribute = item.attrs.get_id(key)
            if attribute.dtype.kind in "fiu" and attribute.shape in ((), (1,)):
                found[f"{name}/{key}".lstrip("/")] = np.asarray(item.attrs[key])

    with h5py.File(path) as file:
        note("", file)
        file.visititems(note)
    return Variables.of(found)
